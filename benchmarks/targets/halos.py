"""Whether the anomaly score finds a weak pathfinder halo that no single element shows."""

import numpy as np

from ...engine import associate, read_elements
from ..support.timing import header, row
from .ground import CELL, CELLS, FIRST_UNSEEN_SEED, at, smooth_fields

_ELEMENTS = ("As", "Sb", "Bi", "W", "Cu", "Pb", "Zn", "Ni", "Co", "Cr", "V", "Mn")
_PATHFINDERS, _SAMPLES, _IN_THE_HALO, _SEEDS = 4, 1000, 20, 10


def trial(seed: int, enrichment: float = 2.0) -> tuple[float, float]:
    """The share of the halo among the highest 3%: of the score, and of the best element."""
    rng, count = np.random.default_rng(seed), len(_ELEMENTS)
    places = rng.uniform(0, CELLS * CELL, (_SAMPLES, 2))
    rock = np.digitize(at(smooth_fields(rng, 1, 8), places)[0], [-0.5, 0.5])
    logs = 3 + rng.normal(0, 0.6, (3, count))[rock] + rng.normal(0, 0.2, (_SAMPLES, count))
    logs += at(smooth_fields(rng, 2, 4), places).T @ rng.normal(0, 0.3, (2, count))
    logs += rng.normal(0, 0.4, (_SAMPLES, 1))  # dilution, as by quartz
    halo = np.argsort(np.linalg.norm(places - places[0], axis=1))[:_IN_THE_HALO]
    logs[halo, :_PATHFINDERS] += np.log(enrichment)
    table = dict(zip(_ELEMENTS, np.exp(logs.T), strict=True)) | {"rock": rock}
    scores = associate(read_elements(table, [], ["rock"], need_places=False).samples).columns

    def found(values: np.ndarray) -> float:
        return float(np.mean(values[halo] > np.quantile(values, 0.97)))

    return found(scores["anomaly"]), max(map(found, logs.T))


def main() -> None:
    header("Four elements enriched", "Found by the score", "By the best single element")
    for enrichment in (1.5, 2, 3):
        seeds = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + _SEEDS)
        shares = np.mean([trial(seed, enrichment) for seed in seeds], axis=0)
        row(f"{enrichment} times", *map("{:.0%}".format, shares))
