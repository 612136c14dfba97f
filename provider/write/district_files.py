"""Writes the synthetic district as GIS files."""

import numpy as np
from qgis.core import Qgis, QgsGeometry, QgsLineString

from ...engine.datasets.district import Campaigns, District
from ..read.polygons import outlines
from .geotiff import Layout
from .records import as_points
from .sample_files import SampleFolder
from .styles import Categories, Graded, Plain

CONTENTS = """\
synthetic_samples.gpkg         soil samples of 8 elements: regional, and follow-up near highs
synthetic_magnetics.tif        magnetic anomaly, nT
synthetic_gravity.tif          gravity anomaly, mGal
synthetic_lithology.gpkg       the geological map, with the field "rock"
synthetic_faults.gpkg          faults
synthetic_deposits.gpkg        known deposits
synthetic_occurrences.gpkg     those deposits, and smaller copper occurrences
synthetic_lab_west.csv         the same samples as two laboratories reported them, with controls
synthetic_lab_east.csv         (EPSG:32710). The eastern one has a bias and two other faults.
synthetic_certified.csv        the standards' certified values
synthetic_true_cu.tif          the true copper field, in ppm, to check maps against
"""


def write_district(folder: SampleFolder, district: District, campaigns: Campaigns) -> None:
    def numbered(pattern: str, count: int) -> np.ndarray:
        return np.array([pattern.format(number) for number in range(1, count + 1)])

    layout, kinds = Layout.of(district.grid), Qgis.WkbType
    folder.raster("true_cu", district.truth, layout)
    folder.raster("gravity", district.gravity, layout)
    folder.raster("magnetics", district.magnetics, layout)
    shapes, rocks = outlines(district.lithology + 1, layout.transform), district.rock_names
    style = Categories("rock", district.rock_names)
    folder.vector("lithology.gpkg", {"rock": np.array(rocks)}, shapes, kinds.MultiPolygon, style)
    lines = [QgsGeometry(QgsLineString(*fault.T.tolist())) for fault in district.faults]
    folder.vector(
        "faults.gpkg",
        {"name": numbered("Fault {}", len(lines))},
        lines,
        kinds.LineString,
        Plain("#111111"),
    )
    names = numbered("Deposit {}", len(district.deposits))
    folder.vector(
        "deposits.gpkg",
        {"name": names},
        as_points(district.deposits),
        kinds.Point,
        Plain("#e31a1c"),
    )
    found = {"name": numbered("Occurrence {}", len(campaigns.occurrences))}
    points = as_points(campaigns.occurrences)
    folder.vector("occurrences.gpkg", found, points, kinds.Point, Plain("#ff7f00"))
    for name, batch in campaigns.batches.items():
        folder.vector(f"lab_{name}.csv", batch)
    folder.vector("certified.csv", campaigns.certified)
    samples = {
        "sample_id": numbered("SYN{:04}", len(district.sample_values)),
        "survey": np.where(district.is_follow_up, "follow-up", "regional"),
        "Cu_ppm": district.sample_values,
        **campaigns.assays,
    }
    folder.vector(
        "samples.gpkg",
        samples,
        as_points(district.sample_coordinates),
        kinds.Point,
        Graded.of("Cu_ppm", district.sample_values),
    )
