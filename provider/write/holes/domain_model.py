"""Writes the blocks, the solids and the volumes of Domain model."""

import numpy as np
from qgis.core import Qgis, QgsGeometry

from ....engine.contract.grades import DomainModelResult
from ....engine.resources.block_grid import BlockGrid
from ....engine.resources.solids.mesh import Solid
from ....engine.resources.stored import DOMAIN
from ....engine.runtime.limits import MOST_SHARE_PAGES
from ...framework.crs import Crs
from ...framework.job import Job
from ...framework.request import Request
from ..outputs import Outputs
from ..rasters import Map, RasterOutput
from ..styles import Categories, InThreeDimensions
from ..vectors import VectorOutput
from .block_models import block_layout, write_pages

_POLYGON_Z, _MULTIPOLYGON_Z = 1003, 1006
_TRIANGLE = np.dtype([("order", "u1"), ("counts", "<u4", 3), ("ring", "<f8", (4, 3))])


class DomainModelWriter:
    """`grids` are for the engine to fill, and `solids_path` is as its spec takes it."""

    def __init__(
        self, request: Request, job: Job, outputs: Outputs, grid: BlockGrid, crs: Crs
    ) -> None:
        self._outputs, self._vectors, self._crs = outputs, VectorOutput(request, outputs), crs
        self._rasters = RasterOutput(request, job, outputs, block_layout(grid), crs)
        planned = {"OUTPUT": Map(DOMAIN, "Domains", "classes")}
        self.grids = self._rasters.plan(planned, MOST_SHARE_PAGES, MOST_SHARE_PAGES)
        is_wanted = "SOLIDS" in outputs.destinations
        self.solids_path = str(outputs.own_file("SOLIDS") or "") if is_wanted else None

    def write(self, result: DomainModelResult, metres: float | None) -> None:
        write_pages(
            self._rasters,
            result.blocks,
            "Domain",
            metres_per_unit=repr(metres or 0),
            pages_of=DOMAIN,
        )
        self._vectors.table("VOLUMES", result.volumes)
        if self.solids_path == "":
            names = tuple(solid.name for solid in result.solids)
            columns = {
                "domain": np.array(names),
                "volume": np.array([s.volume for s in result.solids]),
            }
            shapes, kind = map(_geometry, result.solids), Qgis.WkbType.MultiPolygonZ
            written = self._vectors.layer("SOLIDS", columns, shapes, kind, self._crs)
            self._outputs.present(written, "Solids", InThreeDimensions(Categories("domain", names)))


def _geometry(solid: Solid) -> QgsGeometry:
    """Through well-known binary, as there may be a million triangles."""
    triangles, geometry = np.empty(len(solid.triangles), _TRIANGLE), QgsGeometry()
    triangles["order"], triangles["counts"] = 1, (_POLYGON_Z, 1, 4)
    triangles["ring"] = solid.corners[:, [0, 1, 2, 0]]
    start = b"\x01" + np.array([_MULTIPOLYGON_Z, len(triangles)], "<u4").tobytes()
    geometry.fromWkb(start + triangles.tobytes())
    return geometry
