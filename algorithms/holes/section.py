from dataclasses import replace
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsProcessingParameterFeatureSource, QgsProcessingParameterPoint

from ...engine.errors import InputError
from ...engine.resources.section import SectionLine, bench_at
from ...engine.runtime.arrays import Floats
from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.crs import Crs
from ...provider.framework.job import Job
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.read.locations import Frame
from ...provider.read.shapes import read_segments
from ...provider.read.table import Table
from ...provider.write.block_models import BlockModel, block_layout, domain_names
from ...provider.write.geotiff import Layout
from ...provider.write.outputs import Outputs
from ...provider.write.rasters import Map, RasterOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "section", "Bench or section", "Drill holes"
    SUMMARY = "Cuts one bench, or a vertical section along a line, from a block model."
    HELP = """Give an elevation for a bench, or a line or its two ends for a vertical section. It
    works on grades, bounds and domains alike.

    A section's x is the distance along the line, and its y is the elevation, so it doesn't lie on
    the map. <b>If you can't see it,</b> use <i>Zoom to Layer</i>."""

    def declare(self) -> list[Any]:
        lines = [Qgis.ProcessingSourceType.VectorLine]
        return [
            parameters.block_model(),
            explained(
                parameters.optional_number("ELEVATION", "Elevation of a bench"),
                "With no elevation and no line, the bench with the most blocks.",
            ),
            explained(
                QgsProcessingParameterFeatureSource(
                    "LINE", "Line of a section", lines, optional=True
                ),
                "One line, which may bend. Select it if the layer has several.",
            ),
            *(
                explained(
                    QgsProcessingParameterPoint(
                        end, f"{end.capitalize()} of a section", optional=True
                    ),
                    "In place of a line. Pick it on the map.",
                )
                for end in ("START", "END")
            ),
            parameters.raster("OUTPUT", "Bench or section", "One band."),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        model = BlockModel.of(request, "INPUT")
        grid, elevation = model.grid, request.optional("Double", "ELEVATION")
        given = [name for name in ("ELEVATION", "LINE", "START", "END") if request.is_given(name)]
        if given not in ([], ["ELEVATION"], ["LINE"], ["START", "END"]):
            raise InputError("Give an elevation, or a line, or both its start and its end.")
        if elevation is None and given:
            line = SectionLine.through(grid, _vertices(request, model.crs))
            values = np.array([line.across(bench) for bench in model.benches()])
            layout = Layout((0, line.step, 0, grid.corner[2], 0, -grid.size[2]), *values.shape)
            crs, title = Crs(), "section"
        else:
            counts = (np.isfinite(bench).sum() for bench in model.benches())
            number = (
                int(np.argmax(list(counts))) if elevation is None else bench_at(grid, elevation)
            )
            benches, values = block_layout(grid), model.bench(number)
            layout = replace(benches, bands=(), levels=())
            crs, title = model.crs, f"bench {benches.bands[number]}"
        style = {"domain": "classes", "probability": "probability"}.get(model.quantity, "grade")
        rasters = RasterOutput(request, job, outputs, layout, crs)
        planned = Map(model.quantity, f"{model.title}, {title}", style)
        rasters.plan({"OUTPUT": planned})[planned.key][:, :] = values
        rasters.write(domain_names(model.domains))
        request.note(f"This is {planned.title}.")
        return {}


def _vertices(request: Request, crs: Crs) -> Floats:
    if not request.is_given("LINE"):
        ends = (request.read("Point", name, crs) for name in ("START", "END"))
        return np.array([(point.x(), point.y()) for point in ends])
    table = Table(request, "LINE")
    segments = read_segments(request, table, Frame(crs, crs))
    if (segments[1:, :2] != segments[:-1, 2:]).any():
        raise InputError(
            f"'{table.name}' holds several lines. Select one, and tick 'Selected features only'."
        )
    return np.vstack([segments[:1, :2], segments[:, 2:]])
