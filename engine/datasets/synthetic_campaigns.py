"""More elements for the made-up district, as two laboratories might have reported them."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from ..runtime.arrays import Columns, Floats
from .district import Campaigns, District

# The background in each rock, the power of copper's enrichment, and the detection limit.
_ELEMENTS = {
    "Mo_ppm": ((0.6, 1.6, 1.3, 0.9, 0.7), 0.9, 0.5),
    "Au_ppb": ((1.2, 2.2, 1.4, 2.4, 2.0), 1.1, 1.0),
    "As_ppm": ((4, 13, 3, 5, 3), 0.5, 1.0),
    "Pb_ppm": ((10, 21, 26, 11, 6), 0.2, 1.0),
    "Zn_ppm": ((28, 92, 48, 72, 98), 0.15, 2.0),
    "Ni_ppm": ((9, 52, 6, 28, 115), 0.0, 1.0),
    "Cr_ppm": ((32, 88, 12, 55, 190), 0.0, 2.0),
}
_LIMITS = np.array([1.0, *(limit for *_, limit in _ELEMENTS.values())])
_NAMES = ("Cu_ppm", *_ELEMENTS)
# The eastern laboratory's digestion gets more of the molybdenum and the arsenic.
_EASTERN_BIAS = np.array([1, 2.0, 1, 1.6, 1, 1, 1, 1])
_STANDARDS = {
    "STD-LOW": np.array([45, 4, 12, 14, 20, 70, 35, 60.0]),
    "STD-HIGH": np.array([480, 26, 95, 60, 55, 160, 80, 130.0]),
}
_CONTROL_EVERY, _OCCURRENCES, _ERROR = 8, 25, 0.03


def make_campaigns(district: District, seed: int = 0) -> Campaigns:
    """The eastern batch also has one dirty blank, and one standard in another's place."""
    rng, grid, places = np.random.default_rng([seed, 1]), district.grid, district.sample_coordinates
    at, rocks = tuple(grid.cells_of(places).T), district.lithology
    usual = np.array([np.median(district.truth[rocks == n]) for n in range(rocks.max() + 1)])
    enrichment = district.truth / gaussian_filter(usual[rocks], 2)
    columns = [district.sample_values]
    for backgrounds, power, _ in _ELEMENTS.values():
        patches = gaussian_filter(rng.normal(size=grid.shape), 14, mode="wrap")
        ground = gaussian_filter(np.array(backgrounds, float)[rocks], 2) * enrichment**power
        columns.append(
            (ground * np.exp(0.2 * patches / patches.std()))[at]
            * rng.lognormal(0, 0.12, len(places))
        )
    true, is_east = np.column_stack(columns), places[:, 0] > grid.left + 0.6 * grid.extent.width
    reported = true * np.where(is_east[:, None], _EASTERN_BIAS, 1)
    batches = {
        name: _batch(np.flatnonzero(own), places, reported, name == "east", rng)
        for name, own in {"west": ~is_east, "east": is_east}.items()
    }
    appeal = enrichment.ravel().clip(max=5) ** 6
    cells = rng.choice(appeal.size, _OCCURRENCES, replace=False, p=appeal / appeal.sum())
    occurrences = grid.centres().reshape(-1, 2)[cells]
    is_new = KDTree(district.deposits).query(occurrences)[0] > 2 * grid.cell_size
    assays = dict(zip(_NAMES[1:], reported.T[1:].round(2), strict=True))
    certified = dict(zip(_NAMES, np.transpose(list(_STANDARDS.values())), strict=True))
    return Campaigns(
        {"campaign": np.where(is_east, "east", "west")} | assays,
        batches,
        {"standard": np.array(list(_STANDARDS))} | certified,
        np.vstack([district.deposits, occurrences[is_new]]),
    )


def _batch(
    members: np.ndarray, places: Floats, reported: Floats, is_east: bool, rng: np.random.Generator
) -> Columns:
    def assayed(values: Floats) -> Floats:
        return values * rng.lognormal(0, _ERROR, len(values))

    rows, bias, nowhere = [], _EASTERN_BIAS if is_east else 1, np.full(2, np.nan)
    for number, sample in enumerate(members):
        rows.append((name := f"SYN{sample + 1:04}", "Soil", places[sample], reported[sample]))
        turn, due = divmod(number + 1, _CONTROL_EVERY)
        if due:
            continue
        if turn % 4 == 0:
            dirt = 40 * (is_east and turn == 12) * (np.arange(len(_NAMES)) == 0)
            rows.append(("BLANK", "Blank", nowhere, assayed(0.3 * _LIMITS + dirt)))
        elif turn % 4 == 2:
            rows.append((f"{name}-DUP", "Duplicate", nowhere, assayed(reported[sample])))
        else:
            label = list(_STANDARDS)[turn % 4 // 2]
            real = "STD-HIGH" if is_east and turn == 17 else label
            rows.append((label, "Standard", nowhere, assayed(_STANDARDS[real] * bias)))
    ids, types, where, values = map(np.array, zip(*rows, strict=True))
    texts = np.where(values < _LIMITS, np.char.mod("<%g", _LIMITS), np.char.mod("%.4g", values))
    columns = {"sample_id": ids, "sample_type": types, "easting": where[:, 0]}
    return columns | {"northing": where[:, 1]} | dict(zip(_NAMES, texts.T, strict=True))
