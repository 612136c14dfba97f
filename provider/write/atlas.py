"""Writes the folder of every element's map."""

import re
from collections.abc import Mapping
from pathlib import Path

from qgis.core import Qgis, QgsProcessingContext

from ...engine.contract.spec import Rows
from ...engine.runtime.grid_file import GridValues
from ..framework.crs import Crs
from ..framework.request import Request
from .outputs import Outputs
from .rasters import Map, RasterOutput
from .records import as_columns, features_for, fields_for
from .vectors import VectorOutput

_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def write_atlas(
    request: Request,
    outputs: Outputs,
    rasters: RasterOutput,
    maps: Mapping[str, GridValues],
    ranking: Rows,
) -> None:
    """The best map is added to an open project."""
    folder, context = Path(outputs.destinations["OUTPUT"]), request.context
    stems = dict(zip(maps, _file_stems(list(maps)), strict=True))
    for row in ranking:
        path = folder / f"{stems[name := str(row['element'])]}.tif"
        if row["rank"] == 1 and context.project() is not None:
            details = QgsProcessingContext.LayerDetails(name, context.project(), path.stem)
            context.addLayerToLoadOnCompletion(str(path), details)
        planned = Map("estimate", f"{name}, estimate", "grade")
        rasters.write_file(path, maps[name], planned, (), spearman=f"{row['spearman']:.3f}")
        row["file"] = path.name
    fields = fields_for(columns := as_columns(ranking))
    VectorOutput(request, outputs).to_file(
        folder / "ranking.csv",
        fields,
        Qgis.WkbType.NoGeometry,
        Crs(),
        features_for(fields, columns),
    )


def _file_stems(names: list[str]) -> list[str]:
    stems: list[str] = []
    for name in names:
        stem = re.sub(r"\W+", "_", name.replace("%", "pct")).strip("_")[:60] or "element"
        while stem.casefold() in map(str.casefold, stems) or _RESERVED_ON_WINDOWS.fullmatch(stem):
            stem += "_"
        stems.append(stem)
    return stems
