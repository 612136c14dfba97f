"""The default comparison of all models: its time, and its verdict on two real surveys."""

import tempfile
from functools import partial
from typing import Any

from qgis.core import QgsFeatureRequest, QgsVectorLayer

from ..scripts.demo import process
from ..scripts.headless import start_qgis
from .support.timing import header, row, timed
from .surveys import real_surveys


def main() -> None:
    start_qgis()
    with tempfile.TemporaryDirectory() as folder:
        outputs = {"SCORES": f"{folder}/scores.gpkg", "REPORT": f"{folder}/report.html"}
        header("Survey", "Time, through qgis_process")
        tables = {}
        for name, inputs in {
            "Synthetic, 272 samples": small_district(folder),
            **real_fields(),
        }.items():
            seconds, results = timed(partial(process, "comparemodels", **inputs, **outputs), 1)
            tables[name] = read_scores(results["SCORES"])
            row(name, f"{seconds:.0f} s")
    real = {name: tables[name] for name in real_fields()}
    print()
    header("Model", *(f"{name}: {what}" for name in real for what in ("RMSE", "R²", "new ground")))
    for model in next(iter(real.values()), {}):
        found = [table[model] for table in real.values()]
        row(model, *(f"{s['rmse']:.1f} | {s['r2']:.2f} | {s['rmse_new']:.1f}" for s in found))


def read_scores(path: str) -> dict[str, dict[str, Any]]:
    return {scores["model"]: scores.attributeMap() for scores in QgsVectorLayer(path).getFeatures()}


def real_fields() -> dict[str, dict[str, Any]]:
    """The first field of two of the real surveys, if they are there."""
    names, surveys = {"Meuse": "Meuse zinc", "Lapland": "Lapland Cu"}, real_surveys()
    return {names[s]: {**surveys[s][0], "FIELD": surveys[s][1][0]} for s in names if s in surveys}


def small_district(folder: str) -> dict[str, Any]:
    """The synthetic district, with as many samples as the paper has."""
    import processing

    process("sampledata", OUTPUT=folder)
    samples = QgsVectorLayer(f"{folder}/synthetic_samples.gpkg")
    fewer = {"INPUT": samples.materialize(QgsFeatureRequest().setLimit(272))}
    return {
        "INPUT": processing.run("native:savefeatures", {**fewer, "OUTPUT": f"{folder}/272.gpkg"})[
            "OUTPUT"
        ],
        "FIELD": "Cu_ppm",
        "COVARIATES": [f"{folder}/synthetic_{name}.tif" for name in ("magnetics", "gravity")],
        "LITHOLOGY": f"{folder}/synthetic_lithology.gpkg",
    }
