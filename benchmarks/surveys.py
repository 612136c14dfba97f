"""The data that benchmarks run on: made-up surveys of any size, and real public ones."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ..engine.arrays import Floats
from ..engine.covariate import Covariate
from ..engine.mapping.points import Points

SIDE = 10_000.0


def random_survey(count: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Skewed values with structure at several scales, in a square of `SIDE`."""
    rng = np.random.default_rng(seed)
    places = rng.uniform(0, SIDE, (count, 2))
    waves = rng.normal(size=(2, 40)) * np.geomspace(1 / 2000, 1 / 150, 40)
    field = np.cos(places @ waves + rng.uniform(0, 7, 40)).sum(axis=1) / 20**0.5
    return places, 30 * np.exp(0.6 * field + 0.2 * rng.normal(size=count))


def write_survey(path: Path, count: int) -> str:
    table = np.column_stack(random_survey(count))
    np.savetxt(path, table, "%.3f", ",", header="x,y,value", comments="")
    return str(path)


def write_faults(path: Path, count: int) -> str:
    rng = np.random.default_rng(0)
    walks = rng.uniform(0, SIDE, (count, 1, 2)) + rng.normal(15, 15, (count, 21, 2)).cumsum(axis=1)
    lines = (",".join(f"{x:.1f} {y:.1f}" for x, y in walk) for walk in walks)
    path.write_text("WKT,id\n" + "".join(f'"LINESTRING({line})",1\n' for line in lines))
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


def paper_sized_survey() -> tuple[Points, Floats]:
    """As the paper's: 272 samples, five measured covariates, and 30 classes of rock."""
    places, values = random_survey(272)
    rng = np.random.default_rng(1)
    measured = np.log(values)[:, None] * np.linspace(0, 1, 5) + rng.normal(size=(272, 5))
    rock = KDTree(rng.uniform(0, SIDE, (30, 2))).query(places)[1]
    covariates = (
        *(Covariate(f"covariate {i}") for i in range(5)),
        Covariate("rock", is_class=True),
    )
    return Points(places, np.column_stack([measured, rock]), covariates), values
