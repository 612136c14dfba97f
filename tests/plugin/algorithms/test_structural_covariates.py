"""Distances and densities against the geometry library that QGIS itself uses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from qgis.core import QgsGeometry, QgsPointXY, QgsProcessingException

from orefield.tests.plugin.support import SQUARE, UTM, box, memory_layer, read_raster, run

OUTPUTS = dict.fromkeys(["FAULT_DISTANCE", "FAULT_DENSITY", "DEPOSIT_DISTANCE"], "TEMPORARY_OUTPUT")
CENTRES = [
    QgsGeometry.fromPointXY(QgsPointXY(500_010 + 20 * column, 7_000_990 - 20 * row))
    for row in range(50)
    for column in range(50)
]


def measured(**inputs):
    return run("structuralcovariates", **({"EXTENT": SQUARE, "CELL_SIZE": 20} | OUTPUTS | inputs))


def layer(kind, shapes, crs=UTM):
    return memory_layer(kind, "id:int", [(wkt, 1) for wkt in shapes], crs)


def distances(shapes):
    geometries = [QgsGeometry.fromWkt(wkt) for wkt in shapes]
    return [min(geometry.distance(centre) for geometry in geometries) for centre in CENTRES]


@pytest.mark.parametrize("radius", [60, 700])
def test_faults_inside_and_outside_the_grid_are_measured_exactly(rng, radius):
    walks = rng.uniform(-600, 1600, (14, 1, 2)) + rng.normal(20, 60, (14, 12, 2)).cumsum(axis=1)
    lines = [",".join(f"{x} {y}" for x, y in walk + [500_000, 7_000_000]) for walk in walks]
    shapes = [f"MULTILINESTRING(({a}),({b}))" for a, b in zip(lines[::2], lines[1::2], strict=True)]
    results = measured(FAULTS=layer("MultiLineString", [*shapes, None]), RADIUS=radius)
    assert_allclose(read_raster(results["FAULT_DISTANCE"]).ravel(), distances(shapes), rtol=1e-6)
    circles = [centre.buffer(radius, 256) for centre in CENTRES[::41]]
    lengths = [
        sum(QgsGeometry.fromWkt(s).intersection(c).length() for s in shapes) for c in circles
    ]
    density = read_raster(results["FAULT_DENSITY"]).ravel()[::41]
    assert_allclose(density * np.pi * radius**2, lengths, rtol=1e-4, atol=0.05)
    assert "DEPOSIT_DISTANCE" not in results and "DEPOSIT_DISTANCE is not made" in results["log"]


@pytest.mark.parametrize(
    ("kind", "shapes"),
    [
        ("Point", ["POINT(560000 7090000)"]),
        ("MultiPoint", ["MULTIPOINT((500100 7000100),(501500 7000800))"]),
        (
            "Polygon",
            [box(500_203, 7_000_203, 500_607, 7_000_507), box(499e3, 7e6, 499.9e3, 7001e3)],
        ),
    ],
)
def test_deposits_may_be_points_or_outlines_anywhere(kind, shapes):
    found = read_raster(measured(DEPOSITS=layer(kind, shapes))["DEPOSIT_DISTANCE"])
    assert_allclose(found.ravel(), distances(shapes), rtol=1e-6)


def test_features_in_degrees_are_measured_in_metres():
    meridian = layer("LineString", ["LINESTRING(27 63,27 63.3)"], "EPSG:4326")
    found = read_raster(measured(FAULTS=meridian, EXTENT=f"{SQUARE} [{UTM}]")["FAULT_DISTANCE"])
    assert_allclose(found, np.tile(10 + 20 * np.arange(50), (50, 1)), atol=1e-3)


def test_nothing_to_measure_is_refused():
    with pytest.raises(QgsProcessingException, match="faults, deposits, or both"):
        measured()
    with pytest.raises(QgsProcessingException, match="Give an extent"):
        measured(DEPOSITS=layer("Point", ["POINT(1 2)"]), EXTENT=None)
