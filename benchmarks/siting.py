"""The simulation's image against the truth, for each way of siting samples and each SITING."""

import numpy as np

from ..engine.district import District
from ..engine.map_area import MapArea
from ..engine.samples import Samples
from ..engine.simulation.simulation import Simulation
from ..engine.synthetic import make_district
from .timing import header, row

_SEEDS = range(10, 18)


def sited_by_eye(district: District) -> Samples:
    return Samples("Cu", district.sample_coordinates, district.sample_values)


def sited_from_assays(district: District) -> Samples:
    """The regional samples, and six more round each of their 30 highest assays."""
    regional, rng = ~district.is_follow_up, np.random.default_rng(0)
    places, assays = district.sample_coordinates[regional], district.sample_values[regional]
    more = places[np.argsort(assays)[-30:]].repeat(6, axis=0) + rng.normal(0, 400, (180, 2))
    cells = district.grid.cells_of(more)
    inside = ((cells >= 0) & (cells < district.grid.shape)).all(axis=1)
    found = district.truth[tuple(cells[inside].T)] * rng.lognormal(0, 0.12, inside.sum())
    return Samples("Cu", np.vstack([places, more[inside]]), np.append(assays, found))


def biases(district: District, samples: Samples, by_eye: bool) -> tuple[float, float]:
    """Of the mean and the 99th percentile, as shares of the truth's."""
    image = Simulation(sited_by_eye=by_eye).prepare(MapArea(district.grid), samples).image.values
    ours, true = (
        np.array([each.mean(), np.quantile(each, 0.99)]) for each in (image, district.truth)
    )
    return tuple(ours / true - 1)


def main() -> None:
    header("Follow-up was sited", "`SITING`", "Mean", "P99", "Worst P99")
    districts = list(map(make_district, _SEEDS))
    for title, sample in [("From assays", sited_from_assays), ("By eye", sited_by_eye)]:
        for option in ("plan", "eye"):
            found = np.array([biases(each, sample(each), option == "eye") for each in districts])
            shares = *found.mean(axis=0), max(found[:, 1], key=abs)
            row(title, f"`{option}`", *(f"{share:+.0%}" for share in shares))
