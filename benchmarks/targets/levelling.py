"""How much of a planted bias levelling removes, and how much real trend it takes for one."""

import numpy as np

from ...engine import level_surveys, read_elements
from ...engine.datasets.surveys import make_survey
from ..support.timing import header, row
from .ground import FIRST_UNSEEN_SEED

KINDS = ("skewed", "infill", "censored", "anisotropic", "contact", "hot spots")
_SEEDS = 20


def trial(kind: str, seed: int, bias: float) -> tuple[float, float]:
    """The step in logarithms that is removed, by OreField and by matching medians."""
    samples = make_survey(kind, seed).samples
    x, y = (samples.coordinates - samples.coordinates.mean(axis=0)).T
    is_new = x > 1000
    # The ground itself rises threefold from west to east.
    values = samples.values * np.exp(x / 9000) * np.where(is_new, bias, 1)
    below = samples.censored < 0
    cells = np.where(
        below,
        np.char.mod("<%.4g", 2 * samples.values * np.where(is_new, bias, 1)),
        values.astype(str),
    )
    table = {"x": x, "y": y, "Cu": cells, "survey": np.where(is_new, "new", "old")}
    found = level_surveys(read_elements(table, ["Cu"], ["survey"]).samples, "old")
    medians = np.median(values[is_new]) / np.median(values[~is_new])
    return -float(np.log(found.rows()[0]["factor"])), float(np.log(medians))


def main() -> None:
    header("Ground", "Removed of a bias of 2", "Of 3", "False step", "That of matching medians")
    for kind in KINDS:
        seeds = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + _SEEDS)
        steps = {b: np.array([trial(kind, seed, b) for seed in seeds]) for b in (1, 2, 3)}
        removed = (1 - np.abs(steps[b][:, 0] / np.log(b) - 1).mean() for b in (2, 3))
        row(kind, *map("{:.0%}".format, removed), *np.abs(steps[1]).mean(axis=0).round(2))
