"""The hot paths, each beside the fastest Python peer, on the same input."""

import numpy as np
import skgstat
from pykrige import OrdinaryKriging
from sklearn.ensemble import RandomForestRegressor

from ..engine.geostats.fitting.experimental import experimental_variogram
from ..engine.geostats.kriging import Kriging
from ..engine.geostats.variogram_text import parse_variogram
from ..engine.learners.growing import grow_forest
from ..engine.runtime.arrays import Floats
from .support.scikit_forests import from_scikit
from .support.timing import header, row, timed
from .surveys import SIDE, random_survey


def main() -> None:
    header("Job", "OreField", "Peer", "Speed-up", "Largest difference")
    for shape in ("spherical", "exponential"):
        _kriging(shape, samples=2000, neighbours=32, side=500)
        _kriging(shape, samples=500, neighbours=0, side=500)
    _kriging("spherical", samples=2000, neighbours=32, side=1000)
    _variogram(5000)
    _forest()
    _growth(1500)
    _growth(10_000)


def _compare(job: str, peer: str, ours: tuple[float, Floats], theirs: tuple[float, Floats]) -> None:
    difference = np.abs(ours[1] - theirs[1]).max()
    ratio = theirs[0] / ours[0]
    row(job, f"{ours[0]:.2f} s", f"{peer} {theirs[0]:.2f} s", f"{ratio:.1f}×", f"{difference:.0e}")


def _kriging(shape: str, samples: int, neighbours: int, side: int) -> None:
    places, values = random_survey(samples)
    values, axis = np.log(values), np.linspace(0, SIDE, side)
    cells = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    model = Kriging(parse_variogram(f"0.05 nugget + 0.4 {shape}(3000)"), neighbours)

    def pykrige() -> Floats:
        peer = OrdinaryKriging(
            *places.T, values, shape, {"psill": 0.4, "range": 3000, "nugget": 0.05}
        )
        local = {"backend": "C", "n_closest_points": neighbours} if neighbours else {}
        return np.array(peer.execute("grid", axis, axis, **local)).reshape(2, -1)

    _compare(
        f"Kriging with variances, {shape}: {samples:,} samples, {neighbours or 'all'} neighbours, "
        f"{len(cells):,} cells",
        "PyKrige (C)" if neighbours else "PyKrige",
        timed(lambda: np.array(model.fit(places, values).predict(cells))),
        timed(pykrige, 2),
    )


def _variogram(samples: int) -> None:
    places, values = random_survey(samples)
    values = np.log(values)
    edges = experimental_variogram(places, values).edges[1:]
    _compare(
        f"Experimental variogram: {samples:,} samples",
        "scikit-gstat",
        timed(lambda: experimental_variogram(places, values).omnidirectional().semivariance),
        timed(
            lambda: skgstat.Variogram(places, values, bin_func=edges, fit_method=None).experimental,
            2,
        ),
    )


def _forest() -> None:
    places, values = random_survey(1000)
    rng = np.random.default_rng(0)
    features = np.column_stack([places, rng.normal(size=(len(places), 10))])
    forest = RandomForestRegressor(200, min_samples_leaf=3, max_features=1 / 3, n_jobs=-1)
    trees = from_scikit(forest.fit(features, values).estimators_)
    cells = np.column_stack([random_survey(500_000, 1)[0], rng.normal(size=(500_000, 10))])
    _compare(
        "Predicting with 200 trees: 500,000 cells",
        "scikit-learn",
        timed(lambda: trees.mean(cells)),
        timed(lambda: forest.predict(cells), 2),
    )


def _growth(samples: int) -> None:
    places, values = random_survey(samples)
    features = np.column_stack([places, np.random.default_rng(0).normal(size=(samples, 10))])
    settings = {
        "n_estimators": 200,
        "min_samples_leaf": 3,
        "max_features": 1 / 3,
        "bootstrap": True,
    }
    ours = timed(lambda: grow_forest(features, values, settings, 0))[0]
    theirs = timed(lambda: RandomForestRegressor(**settings, n_jobs=-1).fit(features, values))[0]
    job = f"Growing 200 trees: {samples:,} samples"
    row(job, f"{ours:.2f} s", f"scikit-learn {theirs:.2f} s", f"{theirs / ours:.1f}×", "")
