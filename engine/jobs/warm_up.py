"""For orefield:setup. Small runs of each method compile every kernel, and try every library."""

import numpy as np

from ..contract.setting_up import WarmUpSpec
from ..covariate import Covariate
from ..drillholes.spacing import Reach
from ..geostats.kriging import AUTOMATIC_GLOBAL_SAMPLES, Kriging
from ..geostats.variogram_fit import fit_variogram
from ..grades.block_model import SimulatedFilling, fill_blocks
from ..grades.check_estimates import CheckEstimator
from ..grades.estimation import KRIGING, Estimation
from ..grades.grade_model import GradeModel
from ..grades.hole_samples import HoleSamples
from ..grades.pages import DomainPages
from ..grades.resource import Resource
from ..grid import Grid
from ..map_area import MapArea
from ..mapping.points import Points
from ..mapping.regression_kriging import RegressionKriging
from ..mapping.structures import distance_to
from ..parallel import on_cluster
from ..report.variogram_figures import overview
from ..resources.block_grid import BlockArea, plan_blocks
from ..resources.footprint import BlockFootprint
from ..resources.shapes.geology import Geology
from ..runtime.arrays import Floats
from ..runtime.progress import Progress
from ..samples import Samples
from ..simulation.simulation import Simulation

_GRID = Grid(0, 1000, 50, 20, 20)
_FEW = slice(60)


def run(spec: WarmUpSpec, progress: Progress) -> None:
    rng = np.random.default_rng(0)
    places = rng.uniform(0, 1000, (AUTOMATIC_GLOBAL_SAMPLES + 1, 2))
    values = np.exp(np.sin(places / 200).sum(axis=1) + rng.normal(0, 0.1, len(places)))
    steps = {"kriging": _krige, "mapping": _map, "grade models": _model, "simulation": _simulate}
    for number, (name, step) in enumerate(steps.items()):
        progress.stage(f"Compiling for {name}", number / len(steps), (number + 1) / len(steps))
        with on_cluster(None):
            step(places, values)


def _krige(places: Floats, values: Floats) -> None:
    fit = fit_variogram(places, values)
    for neighbours in (None, 8):
        Kriging(fit.variogram, neighbours).fit(places, values).predict(places[_FEW] + 1)
    overview(fit, "")  # matplotlib lists the fonts once


def _map(places: Floats, values: Floats) -> None:
    samples = Points(places[_FEW], values[_FEW, None], (Covariate(""),))
    RegressionKriging(folds=2).fit(samples, values[_FEW]).maps(samples)
    distance_to(places[:4].reshape(2, 4), _GRID.centres())


def _model(places: Floats, values: Floats) -> None:
    holes, depths = np.divmod(np.arange(80), 10)
    zones = (depths[:, None] >= 5).astype(float)
    composites = HoleSamples(
        np.column_stack([places[holes], -2.0 * depths]),
        values[: len(holes)] + zones[:, 0],
        holes,
        np.full(len(holes), 2.0),
        zones,
        (Covariate("zone"),),
    )
    reach = Reach.everywhere(100)
    grid = plan_blocks(composites.coordinates, 100, 100, 10)
    fitted, footprint = (
        GradeModel().fit(composites),
        BlockFootprint(composites, BlockArea(grid, reach)),
    )
    if isinstance(fitted.shapes, Geology):
        resource = Resource(fitted.shapes, footprint, 1, 10)
        filling = SimulatedFilling(fitted, resource.realisations, DomainPages(["", ""], np.ones(2)))
        fill_blocks(filling, footprint, {"lower": np.empty(grid.shape)})
        resource.estimated_parcels(CheckEstimator(fitted.training, Estimation(KRIGING)), 1)


def _simulate(places: Floats, values: Floats) -> None:
    prepared = Simulation().prepare(MapArea(_GRID), Samples("", places[_FEW], values[_FEW]))
    prepared.sampler().realise(prepared.generator(0))
