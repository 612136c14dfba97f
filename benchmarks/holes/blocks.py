"""The grade model's hot paths: the swarm's search, and predicting blocks."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from ...engine.datasets.synthetic_porphyry import make_porphyry
from ...engine.grades.domain_stage import DomainStage
from ...engine.grades.forest_estimates import Forests
from ...engine.grades.grade_model import FittedGradeModel, GradeModel
from ...engine.grades.grade_stage import GradeTuning
from ...engine.grades.protocols import PUBLISHED
from ...engine.grades.splits import hole_folds
from ...engine.grades.training import Training
from ...engine.learners.forest_search import SharedForests
from ...engine.learners.lattice_evaluation import Lattice, LatticeTrees
from ...engine.parallel import parallel_map
from ...engine.resources.block_grid import BlockGrid
from ...engine.resources.shapes.geology import Geology
from ...engine.samples import Samples
from ..support.scikit_forests import from_scikit, scikit_twin
from ..support.timing import header, row, timed
from .deposits import composites_of

_PAPERS_COMPOSITES, _SWARMS = 4526, 10


def main() -> None:
    samples = composites_of(make_porphyry(5)).subset(slice(_PAPERS_COMPOSITES))
    _swarm(samples)
    print()
    _prediction(samples)


def _swarm(samples: Samples) -> None:
    training, folds = Training(samples, PUBLISHED, None), hole_folds(samples.holes, 3, 0)
    stage = DomainStage(training)
    shares = stage.tune(folds, "balanced accuracy", 0)[1]
    stages: dict[str, Callable[[], SharedForests]] = {
        field.name.capitalize(): partial(stage.shared_forests, n, folds, "balanced accuracy", 0)
        for n, field in enumerate(samples.fields)
    }
    stages["Grade"] = partial(GradeTuning(training, folds, shares).shared_forests, 0)
    header(
        "Stage",
        "Shared forests",
        "With the swarm",
        "Ratio",
        f"Worst of {_SWARMS} swarms, below the best",
    )
    for name, grow in stages.items():
        growing, forests = timed(grow, 1)
        searching = timed(partial(forests.search, PUBLISHED.swarm, 0), 1)[0]
        worst = min(forests.search(PUBLISHED.swarm, seed).history[-1] for seed in range(_SWARMS))
        space = PUBLISHED.search_space(3 + len(samples.fields) * (name == "Grade"))
        best = max(forests.scores(*limits).max() for limits in itertools.product(*space[1:]))
        total = growing + searching
        row(
            name,
            f"{growing:.1f} s",
            f"{total:.1f} s",
            f"{total / growing:.2f}×",
            f"{1 - worst / best:.2%}",
        )


def _prediction(samples: Samples) -> None:
    header(
        "Model", "OreField", "scikit-learn's predict(n_jobs=2)", "Speed-up", "Largest difference"
    )

    def compare(job: str, ours: Callable[[], np.ndarray], theirs: Callable[[], np.ndarray]) -> None:
        (quick, own), (slow, reference) = timed(ours, 2), timed(theirs, 1)
        difference = np.abs(own.ravel() - reference.ravel()).max()
        row(job, f"{quick:.2f} s", f"{slow:.2f} s", f"{slow / quick:.1f}×", f"{difference:.0e}")

    places = samples.coordinates - samples.coordinates.min(axis=0)
    forest = RandomForestRegressor(200, n_jobs=2, random_state=0).fit(places, samples.values)
    trees = LatticeTrees(from_scikit(forest.estimators_))
    lattice = Lattice(np.zeros(3), np.diag(places.max(axis=0) / 100)[::-1], (100, 100, 100))
    plain = "200 trees on x, y, z: 1,000,000 centroids"
    compare(plain, partial(trees.means, lattice), partial(forest.predict, lattice.features()))

    fitted = GradeModel().fit(samples)
    twin = scikit_twin(fitted)
    low, high = samples.coordinates.min(axis=0), samples.coordinates.max(axis=0)
    shape = (32, 64, 100)
    grid = BlockGrid((low[0], high[1], high[2]), tuple((high - low) / shape[::-1]), shape)

    assert isinstance(fitted.shapes, Geology)
    everywhere = grid.centres(np.argwhere(np.ones(shape)))
    shares = fitted.shapes.geometry.shares(everywhere, grid.steps).reshape(*shape, -1)

    def blocks(which: FittedGradeModel, each: Callable) -> np.ndarray:
        def predict(tile: tuple[slice, ...]) -> np.ndarray:
            first, size = np.array([(part.start, part.stop - part.start) for part in tile]).T
            centres = Lattice(grid.centres(first), grid.steps, tuple(size))
            inside = np.ones(size, dtype=bool)
            assert isinstance(which.estimator, Forests)
            return which.estimator.by_variable[0].in_blocks(
                centres, inside, shares[tile].reshape(inside.size, -1)
            )

        return np.concatenate(list(each(predict, grid.tiles())))

    default = "The default grades, in two domain fields: 204,800 blocks of eight points"
    compare(default, partial(blocks, fitted, parallel_map), partial(blocks, twin, map))
