"""Writes one bench or one vertical section of a block model as a map."""

from dataclasses import replace

import numpy as np

from ....engine.resources.section import SectionLine, bench_at
from ....engine.runtime.arrays import Floats
from ...framework.crs import Crs
from ...framework.job import Job
from ...framework.request import Request
from ...read.holes.block_model import BlockModel
from ..geotiff import Layout
from ..outputs import Outputs
from ..rasters import Map, RasterOutput
from .block_models import block_layout

_STYLES = {
    "domain": "classes",
    "class": "confidence",
    "probability": "probability",
    "share": "probability",
}


def write_slice(
    request: Request, job: Job, outputs: Outputs, model: BlockModel, vertices: Floats | None
) -> None:
    grid, elevation = model.grid, request.optional("Double", "ELEVATION")
    if vertices is not None:
        line = SectionLine.through(grid, vertices)
        values = np.array([line.across(bench) for bench in model.benches()])
        layout = Layout((0, line.step, 0, grid.corner[2], 0, -grid.size[2]), *values.shape)
        crs, title = Crs(), "section"
    else:
        counts = (np.isfinite(bench).sum() for bench in model.benches())
        number = int(np.argmax(list(counts))) if elevation is None else bench_at(grid, elevation)
        benches, values = block_layout(grid), model.bench(number)
        layout = replace(benches, bands=(), levels=())
        crs, title = model.crs, f"bench {benches.bands[number]}"
    rasters = RasterOutput(request, job, outputs, layout, crs)
    planned = Map(model.quantity, f"{model.title}, {title}", _STYLES.get(model.quantity, "grade"))
    rasters.plan({"OUTPUT": planned})[planned.key][:, :] = values
    rasters.write(tuple(model.class_names))
    request.note(f"This is {planned.title}.")
