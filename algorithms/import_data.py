from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterMultipleLayers,
)

from ..engine.errors import InputError
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.job import Job
from ..provider.framework.parameters import advanced, explained
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs
from ..provider.write.rasters import Map, RasterOutput
from ..provider.write.vectors import VectorOutput


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "importdata", "Import data", "Start"
    SUMMARY = (
        "Turns certificates and the trade's text files into a clean layer, or a grid into a raster."
    )
    HELP = """Reads laboratory certificates, spreadsheets, and GSLIB, Geosoft XYZ and H1000 files.
    Several files become one layer, with their columns and units matched. Assays become numbers,
    and one that is beyond a limit keeps that limit, with a flag beside it.

    Give the locations to place the samples by their ids. A Geosoft or GXF grid becomes a raster.

    <b>If samples find no partner,</b> they are listed. Standards and blanks have none, but others
    usually have a slip in their id."""

    def declare(self) -> list[Any]:
        kinds = Qgis.ProcessingSourceType
        return [
            explained(
                QgsProcessingParameterMultipleLayers("FILES", "Files", kinds.File),
                "Tables of samples, or one grid.",
            ),
            explained(
                QgsProcessingParameterFeatureSource(
                    "LOCATIONS", "Locations", [kinds.Vector], optional=True
                ),
                "Points, or a table with coordinates, that has the samples' ids.",
            ),
            advanced(parameters.text("ID_FIELD", "Sample id field"), "Found by name if empty."),
            *parameters.coordinates(of="LOCATIONS"),
            parameters.negatives(),
            parameters.table("OUTPUT", "Samples", "Points, if they have places.", by_default=True),
            parameters.table(
                "UNMATCHED", "Samples with no partner", "In the files or the locations."
            ),
            parameters.raster("RASTER", "Raster", "Of a grid.", by_default=True),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..provider.read.imported import RASTER_ENDINGS, read_grid, read_tables

        paths = list(map(Path, request.read("FileList", "FILES")))
        is_grid = any(path.suffix.lower() in RASTER_ENDINGS for path in paths)
        wanted = "RASTER" if is_grid else "OUTPUT"
        if wanted not in outputs.destinations or (is_grid and len(paths) > 1):
            raise InputError("Give tables and OUTPUT, or else one grid and RASTER.")
        unused = ["OUTPUT", "UNMATCHED"] if is_grid else ["RASTER"]
        outputs.drop(*unused, because="the files are of the other kind")
        if is_grid:
            values, layout, crs = read_grid(request, paths[0])
            RasterOutput(request, job, outputs, layout, crs).write_file(
                outputs.destinations["RASTER"], values, Map("values", paths[0].stem, "grade")
            )
            return {}
        imported, vectors = read_tables(request, paths), VectorOutput(request, outputs)
        if imported.places is None:
            vectors.layer("OUTPUT", imported.columns)
        else:
            vectors.points("OUTPUT", imported.places, imported.crs, imported.columns)
        vectors.table("UNMATCHED", imported.unmatched)
        return {}
