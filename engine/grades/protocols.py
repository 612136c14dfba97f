"""The two protocols, as settings of one pipeline."""

from dataclasses import dataclass, field, replace

from ..learners.forest_search import SearchSpace
from ..learners.learner import Settings
from ..learners.swarm import Swarm
from ..runtime import limits


@dataclass(frozen=True)
class GradeProtocol:
    swarm: Swarm
    space: SearchSpace  # with no features per split, every number of them is searched
    forest: Settings = field(default_factory=dict)
    final_trees: int | None = None  # None keeps the tuned number
    most_samples: int | None = None  # above this, or many per hole, neighbours are merged
    most_composites: int = limits.MAX_SAMPLES
    has_one_split: bool = False  # of a fifth of the holes, in place of five folds
    oblique: bool = False  # location in many directions, fitted to the grades' continuity
    shaped: bool = False  # domains are sheets and bodies with shares of blocks, found if unlogged
    blended: bool = False  # skewed grades are tamed, and kriging joins the forest

    def search_space(self, features: int) -> SearchSpace:
        return self.space._replace(max_features=self.space.max_features or range(1, features + 1))

    def final(self, tuned: Settings) -> Settings:
        return tuned | {"n_estimators": self.final_trees or tuned["n_estimators"]}


PUBLISHED = GradeProtocol(
    Swarm(particles=50, iterations=1000),
    SearchSpace(range(10, 201), range(5, 31), range(2, 11), ()),
    {"bootstrap": True},
    most_composites=limits.MAX_PUBLISHED_COMPOSITES,
    has_one_split=True,
)
# More trees are never worse, so their number isn't searched: a few tune, and many predict.
RECOMMENDED = GradeProtocol(
    Swarm(particles=12, iterations=100, patience=8, flights=1),
    SearchSpace([25], [5, 7, 10, 14, 19, 25, 35, 60], [4, 6, 9, 14, 20, 30, 50, 80, 140], [4, 10]),
    {"bootstrap": False, "splitter": "random"},
    final_trees=150,
    most_samples=20_000,
    oblique=True,
    shaped=True,
    blended=True,
)
PROTOCOLS = {"recommended": RECOMMENDED, "published": PUBLISHED}
PLAIN_FOREST = replace(
    RECOMMENDED,
    space=RECOMMENDED.space._replace(max_features=()),
    forest=PUBLISHED.forest,
    oblique=False,
    shaped=False,
    blended=False,
)
