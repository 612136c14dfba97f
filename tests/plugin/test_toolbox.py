"""The provider as QGIS, the modeler and qgis_process see it."""

import json
import subprocess
import sys

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsVectorLayer,
)

from orefield import engine
from orefield.provider.plugin import about
from orefield.scripts import reference
from orefield.tests.plugin.support import command_line, krige, open_raster, run, run_command_line

REQUIRED = {
    "importdata": {"FILES"},
    "kdads": {"OUTPUT"},
    "validatesimulation": {"INPUT", "FIELD", "SCORES"},
    "comparegrademodels": {"INPUT", "FIELD", "SCORES"},
    "composite": {"COLLARS", "OUTPUT"},
    "exportblocks": {"INPUT", "OUTPUT"},
    "grademodel": {"INPUT", "FIELD", "OUTPUT"},
    "gradetonnage": {"INPUT", "OUTPUT"},
    "section": {"INPUT"},
    "comparemodels": {"INPUT", "FIELD", "SCORES"},
    "explore": {"INPUT", "REPORT"},
    "associations": {"INPUT", "OUTPUT"},
    "blockcalculator": {"INPUT", "NAME", "EXPRESSION", "OUTPUT"},
    "checkassays": {"INPUT", "REPORT"},
    "domainmodel": {"INPUT", "OUTPUT"},
    "levelsurveys": {"INPUT", "SURVEY_FIELD", "OUTPUT"},
    "mapelements": {"INPUT", "OUTPUT"},
    "plansamples": {"INPUT", "FIELD", "OUTPUT"},
    "prospectivity": {"DEPOSITS", "OUTPUT"},
    "structuralcovariates": set(),
    "kriging": {"INPUT", "FIELD", "OUTPUT"},
    "regressionkriging": {"INPUT", "FIELD", "OUTPUT"},
    "sampledata": {"OUTPUT"},
    "setup": set(),
    "spatialfolds": {"INPUT", "OUTPUT"},
    "variogram": {"INPUT", "FIELD"},
}


def algorithms():
    return QgsApplication.processingRegistry().providerById("orefield").algorithms()


def test_every_algorithm_asks_for_little_and_explains_itself():
    assert {algorithm.name() for algorithm in algorithms()} == set(REQUIRED)
    for algorithm in algorithms():
        definitions = algorithm.parameterDefinitions()
        required = {d.name() for d in definitions if not d.checkValueIsAcceptable(None)}
        assert required == REQUIRED[algorithm.name()]
        assert all(d.help() and "<" not in d.help() for d in definitions)  # tooltips are HTML
        assert not algorithm.icon().pixmap(16).isNull()
        assert "<b>If" in algorithm.shortHelpString() or algorithm.name() == "sampledata"


def test_the_reference_is_that_of_todays_algorithms():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run dev.py reference"


def test_the_plugin_and_the_library_have_one_version():
    assert engine.__version__ == about.version()


def test_a_run_loads_no_heavy_library_into_qgis(survey_csv):
    script = f"""
import sys
from orefield.scripts.headless import start_qgis
from orefield.tests.plugin.support import run
start_qgis()
before = set(sys.modules)
run("sampledata", OUTPUT="TEMPORARY_OUTPUT")
run("regressionkriging", INPUT={str(survey_csv)!r}, FIELD="Cu", OUTPUT="TEMPORARY_OUTPUT", FOLDS=2)
heavy = {{"numba", "sklearn", "joblib"}} | ({{"scipy", "matplotlib", "pandas"}} - before)
print("loaded:", sorted(heavy & set(sys.modules)))
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "loaded: []" in finished.stdout, finished.stderr


@pytest.mark.parametrize("given", [1, "1", "log", "Logarithm", " LOGARITHM "])
def test_an_option_is_chosen_by_position_or_name(survey_csv, given):
    assert "variogram of ln(Cu)" in krige(survey_csv, TRANSFORM=given)["log"]


@pytest.mark.parametrize("given", ["Cubist", 99, -1, "-1", 1.5])
def test_an_unknown_option_is_refused(survey_csv, given):
    with pytest.raises(QgsProcessingException, match="no option of MODEL. Use 0 or 'Automatic'"):
        run(
            "regressionkriging",
            INPUT=survey_csv,
            FIELD="Cu",
            MODEL=given,
            OUTPUT="TEMPORARY_OUTPUT",
        )


def test_a_saved_model_feeds_the_variogram_into_kriging(survey_csv, tmp_path):
    source, model = QgsProcessingModelChildParameterSource, QgsProcessingModelAlgorithm()
    for name in ("variogram", "kriging"):
        child = QgsProcessingModelChildAlgorithm(f"orefield:{name}")
        child.setChildId(name)
        for parameter, value in {"INPUT": str(survey_csv), "FIELD": "Cu", "TRANSFORM": 1}.items():
            child.addParameterSources(parameter, [source.fromStaticValue(value)])
        if name == "kriging":
            child.addParameterSources(
                "VARIOGRAM", [source.fromChildOutput("variogram", "VARIOGRAM")]
            )
            output = QgsProcessingModelOutput("map")
            output.setChildId(name)
            output.setChildOutputName("OUTPUT")
            child.setModelOutputs({"map": output})
        model.addChildAlgorithm(child)
    model.toFile(str(tmp_path / "a.model3"))
    loaded = QgsProcessingModelAlgorithm()
    assert loaded.fromFile(str(tmp_path / "a.model3"))
    (destination,) = loaded.destinationParameterDefinitions()
    feedback = QgsProcessingFeedback()
    _, succeeded = loaded.run(
        {destination.name(): str(tmp_path / "map.tif")}, QgsProcessingContext(), feedback
    )
    assert succeeded, feedback.textLog()
    expected = run("variogram", INPUT=survey_csv, FIELD="Cu", TRANSFORM=1)["VARIOGRAM"]
    metadata = open_raster(tmp_path / "map.tif").GetMetadata()
    assert json.loads(metadata["OREFIELD_PARAMETERS"])["VARIOGRAM"] == expected


def test_qgis_process_gives_clean_json_and_writes_only_what_was_asked(survey_csv, tmp_path):
    folder = tmp_path / "Grès 鉱山 maps"
    inputs = {"INPUT": survey_csv, "FIELD": "Cu", "MODEL": "RF-OK", "CELL_SIZE": 50}
    results = run_command_line("regressionkriging", **inputs, OUTPUT=folder / "no suffix")
    assert results["R2"] > 0.5
    assert sorted(path.name for path in folder.iterdir()) == ["no suffix", "no suffix.qml"]
    assert "Random forest + ordinary" in str(open_raster(results["OUTPUT"]).GetMetadata())


def test_qgis_process_shows_a_refusal_without_a_traceback(survey_csv, tmp_path):
    command = command_line("kriging", INPUT=survey_csv, FIELD="Zn", OUTPUT=tmp_path / "a.tif")
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode != 0
    assert "has no field 'Zn'. Its fields are: x, y, Cu" in finished.stderr
    assert "Traceback" not in finished.stderr + finished.stdout


def test_headless_vector_outputs_get_a_style_that_qgis_finds(survey_csv, tmp_path):
    run("spatialfolds", INPUT=survey_csv, FOLDS=3, OUTPUT=tmp_path / "a.gpkg")
    assert sorted(path.name for path in tmp_path.glob("a.*")) == ["a.gpkg", "a.qml"]
    krige(survey_csv, OUTPUT=tmp_path / "a.tif")  # its style would have the same name
    assert len(QgsVectorLayer(str(tmp_path / "a.gpkg")).renderer().categories()) == 3
