"""Runs algorithms through the registry, and makes and reads files as other programs would."""

import csv
import json
import subprocess
from pathlib import Path

import numpy as np
from osgeo import gdal, osr
from qgis.core import QgsFeature, QgsGeometry, QgsProcessingFeedback, QgsVectorLayer

from orefield.provider.framework.request import plain

# What each release's documents told users to run, which must keep working.
RELEASED = Path(__file__).parents[1] / "released"
UTM = "EPSG:32635"
SQUARE = "500000,501000,7000000,7001000"


def _plain(value):
    if isinstance(value, list):
        return list(map(_plain, value))
    return str(value) if isinstance(value, Path) else value


def run(algorithm, feedback=None, context=None, **inputs):
    """The results, with the log under "log"."""
    import processing

    feedback = feedback or QgsProcessingFeedback()
    parameters = {name: _plain(value) for name, value in inputs.items()}
    results = processing.run(
        f"orefield:{algorithm}", parameters, feedback=feedback, context=context
    )
    return {**results, "log": feedback.textLog()}


def command_line(algorithm, **inputs):
    listed = {name: value if isinstance(value, list) else [value] for name, value in inputs.items()}
    options = [f"--{name}={value}" for name, values in listed.items() for value in values]
    return ["qgis_process", "--json", "run", f"orefield:{algorithm}", *options]


def run_command_line(algorithm, **inputs):
    finished = subprocess.run(command_line(algorithm, **inputs), capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)["results"]


def krige(source, **inputs):
    """A small kriged map of Cu in the square."""
    defaults = {"FIELD": "Cu", "EXTENT": SQUARE, "CELL_SIZE": 50, "OUTPUT": "TEMPORARY_OUTPUT"}
    return run("kriging", INPUT=source, **(defaults | inputs))


def write_csv(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def open_raster(path):
    with gdal.ExceptionMgr():
        return gdal.Open(str(path))


def read_raster(path):
    dataset = open_raster(path)
    values = dataset.ReadAsArray().astype(float)
    return np.where(values == dataset.GetRasterBand(1).GetNoDataValue(), np.nan, values)


def write_raster(path, bands, transform, crs=UTM, no_data=None, scale=1.0, offset=0.0):
    bands = np.array(bands, ndmin=3)
    with gdal.ExceptionMgr():
        driver = gdal.GetDriverByName("GTiff")
        dataset = driver.Create(str(path), *bands.shape[:0:-1], len(bands), gdal.GDT_Float32)
        dataset.SetGeoTransform(transform)
        if crs:
            dataset.SetProjection(osr.GetUserInputAsWKT(crs))
        for number, values in enumerate(bands, 1):
            band = dataset.GetRasterBand(number)
            band.WriteArray(values)
            band.SetScale(scale)
            band.SetOffset(offset)
            if no_data is not None:
                band.SetNoDataValue(no_data)
    return path


def memory_layer(kind, field, rows, crs=UTM):
    """`rows` are (WKT or None, value), and `field` is like "Cu:double"."""
    layer = QgsVectorLayer(f"{kind}?crs={crs}&field={field}", "scratch", "memory")
    for wkt, value in rows:
        feature = QgsFeature(layer.fields())
        feature.setAttributes([value])
        if wkt:
            feature.setGeometry(QgsGeometry.fromWkt(wkt))
        assert layer.dataProvider().addFeature(feature)
    return layer


def point_layer(rows, crs=UTM):
    return memory_layer("Point", "Cu:double", [(f"POINT({x} {y})", v) for x, y, v in rows], crs)


def box(left, bottom, right, top):
    return f"POLYGON(({left} {bottom},{right} {bottom},{right} {top},{left} {top},{left} {bottom}))"


def read_table(source):
    """A dict for each row, with NULL as None."""
    layer = source if isinstance(source, QgsVectorLayer) else QgsVectorLayer(str(source))
    names = layer.fields().names()
    return [dict(zip(names, map(plain, f.attributes()), strict=True)) for f in layer.getFeatures()]


def column(rows, name):
    return np.array([np.nan if row[name] in (None, "") else float(row[name]) for row in rows])


def centres_of(path):
    dataset = open_raster(path)
    bands = [dataset.GetRasterBand(n + 1).GetMetadata() for n in range(dataset.RasterCount)]
    z = np.array([(float(band["Z_BOTTOM"]) + float(band["Z_TOP"])) / 2 for band in bands])
    bench, row, place = np.indices((len(z), dataset.RasterYSize, dataset.RasterXSize))
    x0, xx, xy, y0, yx, yy = dataset.GetGeoTransform()
    return (
        x0 + xx * (place + 0.5) + xy * (row + 0.5),
        y0 + yx * (place + 0.5) + yy * (row + 0.5),
        z[bench],
    )
