"""Writes the synthetic porphyry as a drill-hole database would export it."""

from dataclasses import replace

import numpy as np
from qgis.core import Qgis

from ...engine.datasets.porphyry import Porphyry
from ...engine.tables.labels import as_labels
from .holes.block_models import block_details, block_layout
from .records import as_points
from .sample_files import SampleFolder

CONTENTS = """\
synthetic_collars.gpkg         the collars of a porphyry's drill holes
synthetic_surveys.csv          their down-hole surveys
synthetic_assays.csv           their assays, with Cu_pct
synthetic_alteration.csv       their alteration log
synthetic_mineralization.csv   their log of leached, oxide, supergene and hypogene zones
synthetic_topography.tif       the ground over them
synthetic_true_blocks.tif      the true average grade of each 10 m block, to check models against
"""


def write_porphyry(folder: SampleFolder, porphyry: Porphyry) -> None:
    tables, layout = porphyry.tables, block_layout(porphyry.grid)
    ids, surveys, places = np.array(tables.hole_names), tables.surveys, tables.collars.positions
    (grade,) = tables.assays.columns
    folder.raster("true_blocks", porphyry.truth, layout, **block_details(grade))
    folder.raster("topography", porphyry.ground, replace(layout, bands=(), levels=()))
    collars = {"hole_id": ids, **dict(zip("xyz", places.T, strict=True))}
    folder.vector("collars.gpkg", collars, as_points(places), Qgis.WkbType.PointZ)
    if surveys:
        angles = {"depth": surveys.depths, "azimuth": surveys.azimuths, "dip": surveys.dips}
        folder.vector("surveys.csv", {"hole_id": ids[surveys.rows.holes], **angles})
    for log in (tables.assays, *tables.geology):
        columns = {"hole_id": ids[log.rows.holes], "from": log.starts, "to": log.ends}
        for name, values in log.columns.items():
            columns[name] = (
                values if name == grade else as_labels(values, porphyry.class_names[name])
            )
        folder.vector(f"{log.rows.table}.csv", columns)
