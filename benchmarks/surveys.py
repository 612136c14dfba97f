"""The data that benchmarks run on: made-up surveys of any size, and real public ones."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.grid import Grid
from ..engine.runtime.arrays import Floats

SIDE = 10_000.0
SQUARE = f"0,{SIDE},0,{SIDE}"
_WAVES, _NOISE = 40, 0.2


def random_survey(count: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Skewed values with structure at several scales, in a square of `SIDE`."""
    rng = np.random.default_rng([seed, 1])
    places = rng.uniform(0, SIDE, (count, 2))
    return places, true_values(places, seed) * rng.lognormal(-(_NOISE**2) / 2, _NOISE, count)


def true_values(places: Floats, seed: int) -> Floats:
    return 30 * np.exp(0.6 * _waves(places, seed, slice(None)) / (_WAVES / 2) ** 0.5)


def _waves(places: Floats, seed: int, which: slice) -> Floats:
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(2, _WAVES)) * np.geomspace(1 / 2000, 1 / 150, _WAVES)
    return np.cos(places @ numbers[:, which] + rng.uniform(0, 7, _WAVES)[which]).sum(axis=-1)


def write_survey(path: Path, count: int, seed: int = 0) -> str:
    table = np.column_stack(random_survey(count, seed))
    np.savetxt(path, table, "%.3f", ",", header="x,y,value", comments="")
    return str(path)


def write_meuse(path: Path) -> str:
    import skgstat

    table = np.hstack(skgstat.data.meuse(variable="zinc")["sample"])
    np.savetxt(path, table, "%d", ",", header="x,y,zinc", comments="")
    return str(path)


def write_covariates(folder: Path, cells: int, seed: int) -> list[str]:
    """Five rasters over the square. Each holds a tenth of the field's waves."""
    from osgeo import gdal

    size, paths = SIDE / cells, [str(folder / f"covariate{cells}_{n}.tif") for n in range(5)]
    centres = Grid(0, SIDE, size, cells, cells).centres()
    with gdal.ExceptionMgr():
        for number, path in enumerate(paths):
            file = gdal.GetDriverByName("GTiff").Create(path, cells, cells, 1, gdal.GDT_Float32)
            file.SetGeoTransform((0, size, 0, SIDE, 0, -size))
            file.WriteArray(_waves(centres, seed, slice(number, None, 10)))
            file.Close()
    return paths


def fault_lines(count: int) -> Floats:
    """By line, vertex, and x and y. Each has 20 segments."""
    rng = np.random.default_rng(0)
    steps = rng.normal(15, 15, (count, 21, 2))
    return (rng.uniform(0, SIDE, (count, 1, 2)) + steps.cumsum(axis=1)).round(1)


def write_faults(path: Path, count: int) -> str:
    from osgeo import gdal

    lines = (",".join(f"{x} {y}" for x, y in line) for line in fault_lines(count))
    text = path.with_suffix(".csv")
    text.write_text("WKT,id\n" + "".join(f'"LINESTRING({line})",1\n' for line in lines))
    with gdal.ExceptionMgr():
        gdal.VectorTranslate(
            str(path), str(text), options="-a_srs EPSG:32635 -nlt LINESTRING -select id"
        ).Close()
    return str(path)


def real_surveys() -> dict[str, tuple[dict[str, Any], list[str]]]:
    """Each survey's parameters and fields. It is empty unless OREFIELD_DATA names the data."""
    if not os.environ.get("OREFIELD_DATA"):
        return {}
    data = Path(os.environ["OREFIELD_DATA"])
    meuse, gtk, usgs = data / "meuse", data / "gtk_lapland", data / "usgs_ngs"
    usgs_rasters = ("globedem", "dTRI", "dairp", "nlights03", "sdroads")
    return {
        "Meuse": (
            {
                "INPUT": str(meuse / "meuse.csv"),
                "CRS": "EPSG:28992",
                "COVARIATES": [str(meuse / "meuse_dist.asc"), str(meuse / "ahn.asc")],
                "CATEGORICAL_COVARIATES": [
                    str(meuse / f"meuse_{n}.asc") for n in ("soil", "ffreq")
                ],
            },
            ["zinc", "copper", "lead", "cadmium"],
        ),
        "Lapland": (
            {
                "INPUT": str(gtk / "IOCG_CLB_Till_Geochem_reg_511p.gpkg"),
                "COVARIATES": sorted(map(str, gtk.glob("Rcls_*.tif"))),
                "CATEGORICAL_COVARIATES": [str(gtk / "Tectonic_Settings_100m.tif")],
                "LITHOLOGY": str(gtk / "IOCG_CLB_Lith_Asstn_1M.shp"),
                "LITHOLOGY_FIELD": "ROCK_NAME_",
            },
            # Mn and V had no part in choosing the method's settings.
            ["Cu_ppm_511", "Ni_ppm_511", "Mn_ppm_511", "V_ppm_511P"],
        ),
        "USGS": (
            {
                "INPUT": str(usgs / "geochem.shp"),
                "COVARIATES": [str(usgs / f"{name}.tif") for name in usgs_rasters],
                "CATEGORICAL_COVARIATES": [str(usgs / "geomap.tif")],
            },
            ["PB_ICP40", "MG_ICP40"],
        ),
    }
