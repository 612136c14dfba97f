"""The paper's way of fitting and ranking models, and ours. docs/mapping.md compares them."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..learners import grids
from ..learners.learner import Settings
from ..runtime import limits


@dataclass(frozen=True)
class MapProtocol:
    title: str
    grids: Mapping[str, Settings]  # that each backbone is tuned over
    is_out_of_bag: bool  # the forest needs no inner folds
    ranks_on_new_ground: bool  # by K-means folds, and otherwise by kNNDM's
    uses_pykrige: bool  # and scikit-gstat, which hold every pair in memory
    draws_censored: bool
    most_samples: int


RECOMMENDED = MapProtocol(
    "recommended",
    grids.RECOMMENDED,
    is_out_of_bag=True,
    ranks_on_new_ground=False,
    uses_pykrige=False,
    draws_censored=True,
    most_samples=limits.MAX_REGRESSION_SAMPLES,
)
PUBLISHED = MapProtocol(
    "paper's",
    grids.PUBLISHED,
    is_out_of_bag=False,
    ranks_on_new_ground=True,
    uses_pykrige=True,
    draws_censored=False,
    most_samples=limits.MAX_PUBLISHED_SAMPLES,
)
PROTOCOLS = {"recommended": RECOMMENDED, "published": PUBLISHED}
