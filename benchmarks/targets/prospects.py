"""The share of undiscovered deposits in a prospectivity map's best tenth, and what it claims."""

import numpy as np
from scipy.special import softmax

from ...engine import Covariate, Points, learn_prospectivity
from ..support.timing import header, row
from .ground import CELL, CELLS, FIRST_UNSEEN_SEED, smooth_fields

KINDS = ("one layer", "three layers", "two together", "a middle value", "none")
_LAYERS, _SEEDS = 8, 10


def trial(kind: str, seed: int, count: int = 30) -> tuple[float, float, float, bool]:
    """The true share, the claimed one, the true one of the layer that tests best, and any skill."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    first, second, third, *_ = layers = smooth_fields(rng, _LAYERS + 1, 2).reshape(_LAYERS + 1, -1)
    appeal = {
        "one layer": 1.8 * first,
        "three layers": first + second - third,
        "two together": 3.5 * ((first > 0.5) & (second > 0.5)),
        "a middle value": -3 * (first - 0.5) ** 2 + second,
        "none": 0 * first,
    }[kind]
    # Something that no layer shows makes the deposits cluster.
    chances = softmax(appeal + 0.8 * layers[-1])
    places = np.indices((CELLS, CELLS)).reshape(2, -1).T * CELL
    ground = Points(places, layers[:-1].T, tuple(Covariate(str(n)) for n in range(_LAYERS)))
    found = learn_prospectivity(
        ground.subset(rng.choice(len(places), count, False, chances)), ground
    )
    best = np.argmax([score.auc for score in found.scores[2:]])
    maps = found.of(ground.table), found.model.by_layer(ground.table)[:, best]
    own, alone = (float(chances[each >= np.quantile(each, 0.9)].sum()) for each in maps)
    return own, found.scores[0].in_best_tenth, alone, found.has_skill


def main() -> None:
    header("Deposits follow", "Known", "True share", "Claimed", "Best layer's", "Skill reported")
    for kind in KINDS:
        for count in (15, 60):
            seeds = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + _SEEDS)
            means = np.mean([trial(kind, seed, count) for seed in seeds], axis=0)
            row(kind, count, *map("{:.0%}".format, means))
