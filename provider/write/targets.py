"""Writes ranked targets as outlines."""

from qgis.core import Qgis

from ...engine.grid import Grid
from ...engine.runtime.arrays import Integers
from ..framework.crs import Crs
from ..framework.request import Request
from ..read.polygons import outlines
from .geotiff import Layout
from .outputs import Outputs
from .records import Columns
from .styles import Outlined
from .vectors import VectorOutput


def write_targets(
    request: Request,
    outputs: Outputs,
    name: str,
    title: str,
    targets: tuple[Integers, Columns],
    grid: Grid,
    crs: Crs,
) -> None:
    """`targets` has each cell's rank or 0, and a row for each rank."""
    if name in outputs.destinations:
        shapes = outlines(targets[0], Layout.of(grid).transform)
        written = VectorOutput(request, outputs).layer(
            name, targets[1], shapes, Qgis.WkbType.MultiPolygon, crs
        )
        outputs.present(written, title, Outlined("rank"))
