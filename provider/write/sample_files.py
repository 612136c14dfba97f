"""The folder of synthetic sample data. Every file says that it is made up."""

import json
from collections.abc import Iterable
from pathlib import Path

from qgis.core import Qgis, QgsGeometry, QgsProcessingContext

from ...engine.runtime.arrays import Floats
from ..framework.crs import Crs
from ..framework.job import Job
from ..framework.request import Request
from .geotiff import Layout
from .outputs import Outputs
from .rasters import Map, RasterOutput
from .records import Columns, features_for, fields_for
from .styles import Style
from .vectors import VectorOutput

LABEL = "SYNTHETIC: made up by OreField. It describes no real place."
# Any metric CRS would do. In this one the data lies in the open Pacific.
_CRS = "EPSG:32710"


class SampleFolder:
    """Its layers load into a `group`, the last on top."""

    def __init__(self, request: Request, job: Job, outputs: Outputs, group: str) -> None:
        self._request, self._job, self._outputs, self._group = request, job, outputs, group
        self._folder = Path(outputs.destinations["OUTPUT"])

    def raster(self, name: str, values: Floats, layout: Layout, **details: str) -> None:
        path = self._booked(f"{name}.tif")
        output = RasterOutput(self._request, self._job, self._outputs, layout, Crs(_CRS))
        output.write_file(path, values, Map("grade", LABEL, "grade"), (), **details)

    def vector(
        self,
        name: str,
        columns: Columns,
        geometries: Iterable[QgsGeometry] = (),
        kind: Qgis.WkbType = Qgis.WkbType.NoGeometry,
        style: Style | None = None,
    ) -> None:
        path, fields = self._booked(name), fields_for(columns)
        features = features_for(fields, columns, geometries)
        VectorOutput(self._request, self._outputs).to_file(
            path, fields, kind, Crs(_CRS), features, LABEL
        )
        if style:
            self._outputs.present(str(path), path.stem, style)

    def readme(self, contents: str) -> None:
        text = f"{LABEL}\n\n{contents}\n{json.dumps(self._outputs.provenance(), indent=1)}\n"
        self._outputs.staged(self._folder / "synthetic_README.txt").write_text(
            text, encoding="utf-8"
        )

    def _booked(self, name: str) -> Path:
        path, context = self._folder / f"synthetic_{name}", self._request.context
        if context.project() is not None and self._request.read("Boolean", "LOAD"):
            details = QgsProcessingContext.LayerDetails(path.stem, context.project(), path.stem)
            details.groupName, details.forceName = self._group, True
            details.layerSortKey = len(context.layersToLoadOnCompletion())
            context.addLayerToLoadOnCompletion(str(path), details)
        return path
