"""Every destination is checked first, all outputs land or none, and other layers survive."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import numpy as np
import pytest
from osgeo import gdal, osr
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRemappingSinkDefinition,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from orefield.provider.framework.algorithm import OreFieldAlgorithm
from orefield.tests.plugin.support import (
    UTM,
    command_line,
    read_raster,
    read_table,
    run,
    run_command_line,
    write_csv,
    write_raster,
)
from orefield.tests.plugin.worker.test_faults import At, with_mounts

LONG_NAMES = ["Copper_total_pct", "Copper_total_soluble"]


@pytest.fixture
def holes(tmp_path):
    """The inputs of `composite`. Hole Z has no collar, so there is a problem to list."""
    collars = [["hole", "x", "y", "z"], ["A", 500_000, 7e6, 100], ["B", 500_050, 7e6, 100]]
    assays = [["hole", "from", "to", *LONG_NAMES], *([hole, 0, 2, 1.5, 0.5] for hole in "ABZ")]
    return {
        "COLLARS": write_csv(tmp_path / "collars.csv", collars),
        "ASSAYS": write_csv(tmp_path / "assays.csv", assays),
        "CRS": UTM,
    }


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "Mina São João").mkdir()
    return path


@pytest.fixture
def project(district, folder, tmp_path):
    """A user's GeoPackage, with two layers and a raster."""
    path = folder / "project.gpkg"
    with gdal.ExceptionMgr():
        raster = write_raster(tmp_path / "gravity.tif", np.eye(9), (5e5, 10, 0, 7e6, 0, -10))
        gdal.Translate(str(path), str(raster), creationOptions=["RASTER_TABLE=gravity"]).Close()
        for name in ("faults", "samples"):
            source = str(district / f"synthetic_{name}.gpkg")
            gdal.VectorTranslate(str(path), source, accessMode="update", layerName=name).Close()
    return path


def table(path, name):
    return f"ogr:dbname='{path}' table=\"{name}\" (geom)"


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return list(database.iterdump())


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def refused_at_once(message, folder, algorithm, **inputs):
    before, feedback, percents = snapshot(folder), QgsProcessingFeedback(), []
    feedback.progressChanged.connect(percents.append)
    with pytest.raises(QgsProcessingException, match=message) as refusal:
        run(algorithm, feedback, **inputs)
    assert not percents and "Traceback" not in str(refusal.value)
    assert snapshot(folder) == before


@contextmanager
def held_by_another_program(path, statement):
    script = (
        "import sqlite3, sys; database = sqlite3.connect(sys.argv[1], isolation_level=None);"
        "database.executescript(sys.argv[2]); print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path, statement], **pipes) as other:
        assert other.stdout.readline()
        yield


@pytest.fixture
def impatient():
    with gdal.config_option("SQLITE_BUSY_TIMEOUT", "50"):
        yield


@pytest.mark.parametrize("is_new", [False, True])
def test_tables_join_a_geopackage_in_either_spelling(holes, project, is_new):
    path = project.with_name("new.gpkg") if is_new else project
    outputs = {
        "OUTPUT": table(path, "Compósitos 2 m"),
        "TRACES": f"{path}|layername=traces",
        "PROBLEMS": f"{path.parent}/../{path.parent.name}/{path.name}|layername=problems",
    }
    for length, rows in [(1, 4), (2, 2)]:
        results = run("composite", **holes, **outputs, LENGTH=length)
        assert results["OUTPUT"] == f"{path}|layername=Compósitos 2 m"
        assert [len(read_table(results[name])) for name in ("OUTPUT", "TRACES")] == [rows, 2]
        assert "Z" in [row["hole_id"] for row in read_table(results["PROBLEMS"])]
        layer = QgsVectorLayer(results["OUTPUT"])
        assert layer.crs().authid() == UTM and layer.extent().xMaximum() == 500_050
        assert f'"LENGTH": "{length}"' in " ".join(layer.metadata().history())
    assert len(read_table(f"{project}|layername=samples")) == 600
    assert set(project.parent.iterdir()) == {project, path}
    assert "".join(dump(path)).count("orefield:composite") == len(outputs)


def test_a_plain_geopackage_keeps_its_other_layers(holes, project):
    gravity, files = read_raster(project), set(project.parent.iterdir())
    results = run_command_line("composite", **holes, OUTPUT=project)
    assert results["OUTPUT"] == f"{project}|layername=project"
    assert len(read_table(results["OUTPUT"])) == 2
    assert len(read_table(f"{project}|layername=samples")) == 600
    np.testing.assert_array_equal(read_raster(project), gravity)
    assert set(project.parent.iterdir()) == files


def test_a_geopackage_of_one_output_keeps_its_plain_name_and_a_users_fid(survey, folder, tmp_path):
    rows = [["fid", "x", "y", "Cu"], *(["same", *row] for row in survey)]
    samples, path = write_csv(tmp_path / "a.csv", rows), folder / "folds.gpkg"
    for folds in (3, 4):
        assert run("spatialfolds", INPUT=samples, FOLDS=folds, OUTPUT=path)["OUTPUT"] == str(path)
        written = read_table(path)
        assert len({row["fold"] for row in written}) == folds
        assert [row["fid"] for row in written] == ["same"] * 60


def test_edits_to_an_open_geopackage_are_saved_after_a_table_joins_it(holes, project):
    faults = QgsVectorLayer(f"{project}|layername=faults")
    assert faults.startEditing()
    assert faults.changeAttributeValue(1, faults.fields().lookupField("name"), "Edited")
    written = run("composite", **holes, OUTPUT=table(project, "composites"))["OUTPUT"]
    assert QgsVectorLayer(written).metadata().history()
    assert faults.commitChanges()
    del faults
    assert read_table(f"{project}|layername=faults")[0]["name"] == "Edited"
    assert len(read_table(written)) == 2


@pytest.mark.parametrize("spelling", ["table", "plain", "database"])
def test_a_table_loads_under_its_title(holes, project, spelling):
    given = {
        "table": table(project, "composites"),
        "plain": str(project),
        "database": spatialite(project.parent),
    }[spelling]
    context, destination = QgsProcessingContext(), QgsProject()
    context.setProject(destination)
    output = QgsProcessingOutputLayerDefinition(given, destination)
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("orefield:composite")
    inputs = {name: str(value) for name, value in holes.items()} | {"OUTPUT": output}
    results, _ = algorithm.run(inputs, context, QgsProcessingFeedback())
    ((source, details),) = context.layersToLoadOnCompletion().items()
    assert (source, details.name) == (results["OUTPUT"], "Composites") and details.postProcessor()


def spatialite(folder):
    path = folder / "holes.sqlite"
    with gdal.ExceptionMgr():
        gdal.GetDriverByName("SQLite").Create(str(path), 0, 0, 0, 0, ["SPATIALITE=YES"]).Close()
    return f"spatialite://dbname='{path}' table=\"composites\" (geom)"


@pytest.mark.parametrize("kind", ["GeoPackage", "database"])
def test_a_run_that_stops_at_its_second_output_leaves_the_first(holes, project, tmp_path, kind):
    first = table(project, "composites") if kind == "GeoPackage" else spatialite(project.parent)
    run("composite", **holes, OUTPUT=first, LENGTH=1)
    before, second = snapshot(project.parent), tmp_path / "traces.csv"
    feedback = At("Compositing", lambda _: second.mkdir())
    with pytest.raises(QgsProcessingException, match="traces.csv is a folder"):
        run("composite", feedback, **holes, OUTPUT=first, TRACES=second)
    assert snapshot(project.parent) == before


def test_a_file_that_cannot_land_takes_the_tables_back(holes, project):
    shapes, before = project.with_name("composites.shp"), dump(project)
    index = shapes.with_suffix(".shx")

    class InTheWay(QgsProcessingFeedback):
        def pushWarning(self, text):
            if "changes the names" in text:  # the shapefile is staged
                index.mkdir()

    with pytest.raises(QgsProcessingException, match="shx' can't be replaced.*are kept in"):
        run("composite", InTheWay(), **holes, OUTPUT=shapes, TRACES=table(project, "faults"))
    assert dump(project) == before
    (kept,) = set(project.parent.iterdir()) - {project, index}
    assert len(read_table(kept / shapes.name)) == len(read_table(kept / project.name)) == 2


def test_a_geopackage_of_rasters_alone_takes_a_table(holes, district, folder):
    path = folder / "grids.gpkg"
    with gdal.ExceptionMgr():
        gdal.Translate(str(path), str(district / "synthetic_gravity.tif")).Close()
    refused_at_once("holds a raster called 'grids'", folder, "composite", **holes, OUTPUT=path)
    assert len(read_table(run("composite", **holes, OUTPUT=table(path, "t"))["OUTPUT"])) == 2
    assert read_raster(path).size


@pytest.mark.parametrize("statement", ["BEGIN IMMEDIATE", "BEGIN; SELECT * FROM faults"])
def test_a_locked_geopackage_is_found_first(holes, project, impatient, statement):
    with held_by_another_program(project, statement):
        outputs = {"OUTPUT": table(project, "composites")}
        refused_at_once(
            "project.gpkg' can't be changed", project.parent, "composite", **holes, **outputs
        )


def test_a_geopackage_locked_during_the_work_costs_no_result(holes, project, impatient):
    folder, other = project.parent, shutil.copy(project, project.with_name("other.gpkg"))
    before, lock = dump(project), held_by_another_program(other, "BEGIN; SELECT * FROM faults")
    outputs = {
        "OUTPUT": table(project, "faults"),
        "TRACES": table(other, "traces"),
        "PROBLEMS": folder / "problems.csv",
    }
    with pytest.raises(QgsProcessingException, match="locked.*results are kept in"):
        run("composite", At("Compositing", lambda _: lock.__enter__()), **holes, **outputs)
    lock.__exit__(None, None, None)
    assert dump(project) == dump(other) == before and not outputs["PROBLEMS"].exists()
    (kept,) = folder.glob("orefield-results-*")
    assert len(read_table(kept / "project.gpkg")) == len(read_table(kept / "other.gpkg")) == 2


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"OUTPUT": "{t}", "TRACES": "{t}"}, "TRACES would overwrite OUTPUT"),
        ({"OUTPUT": "{t}", "TRACES": "{p}|layername=T"}, "TRACES would overwrite OUTPUT"),
        ({"OUTPUT": "{t}", "TRACES": "{p}"}, "TRACES would overwrite OUTPUT"),
        ({"OUTPUT": "{p}", "TRACES": "{t}"}, "TRACES would overwrite OUTPUT"),
        ({"OUTPUT": "{f}/a.csv", "TRACES": "{f}/A.CSV"}, "TRACES would overwrite OUTPUT"),
        ({"OUTPUT": "{f}/a.shp", "PROBLEMS": "{f}/a.dbf"}, "PROBLEMS would overwrite OUTPUT"),
        ({"OUTPUT": "{f}/a.csv", "TRACES": "{f}/a.csv/b.csv"}, "a.csv is a folder"),
        ({"OUTPUT": "{d}", "TRACES": "{d}"}, "TRACES would overwrite OUTPUT"),
        ({"OUTPUT": "{p}|layername=gravity"}, "holds a raster called 'gravity'"),
        ({"OUTPUT": "{p}|layername=gpkg_mine"}, "can't be written"),
        ({"OUTPUT": "{p}|layerid=0"}, "Give a file's name, or a table"),
        ({"OUTPUT": "{f}/a.csv|layername=t"}, "Give a file's name, or a table"),
        ({"OUTPUT": "{f}/notes.gpkg|layername=t"}, "is no GeoPackage"),
        ({"OUTPUT": "{f}/new/a.dxf"}, "a.dxf can't be written.*such as .gpkg"),
        ({"OUTPUT": "{f}/a.shp.zip"}, "can't be written"),
        ({"OUTPUT": "{f}/a.gpgk"}, "no format that ends in '.gpgk'"),
        ({"OUTPUT": "{f}/book.xlsx"}, "several layers or sheets .*faults.*samples"),
        ({"OUTPUT": "{f}/book.sqlite"}, "several layers or sheets .*faults.*samples"),
        ({"OUTPUT": "{f}/faults.dbf"}, "part of a shapefile"),
        ({"OUTPUT": "postgress://table=t"}, "no data provider 'postgress'"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(holes, project, outputs, message):
    folder = project.parent
    (folder / "notes.gpkg").write_text("mine")
    with gdal.ExceptionMgr():
        for name in ("book.xlsx", "book.sqlite"):
            gdal.VectorTranslate(str(folder / name), str(project)).Close()
        gdal.VectorTranslate(str(folder / "faults.shp"), str(project), layers=["faults"]).Close()
    places = {"p": project, "f": folder, "t": table(project, "t"), "d": spatialite(folder)}
    outputs = {name: text.format(**places) for name, text in outputs.items()}
    refused_at_once(message, folder, "composite", **holes, **outputs)


def test_maps_reports_and_folders_are_checked_before_the_work(district, project):
    samples = {"INPUT": district / "synthetic_samples.gpkg", "FIELD": "Cu_ppm"}
    for algorithm, inputs, message in [
        ("kriging", samples | {"OUTPUT": f"{project}|layername=map"}, "GeoTIFF"),
        ("explore", samples | {"REPORT": project}, "is no vector layer"),
        ("explore", samples | {"REPORT": project / "a.html"}, "can't be written"),
        ("sampledata", {"OUTPUT": project / "data"}, "can't be written"),
    ]:
        refused_at_once(message, project.parent, algorithm, **inputs)


def test_an_input_is_never_replaced_by_another_name_for_it(project):
    folder, samples = project.parent, f"{project}|layername=samples"
    with gdal.ExceptionMgr():
        gdal.VectorTranslate(str(folder / "a.shp"), str(project), layers=["samples"]).Close()
        database = spatialite(folder)
        options = {"layers": ["samples"], "layerName": "composites", "accessMode": "update"}
        gdal.VectorTranslate(str(folder / "holes.sqlite"), str(project), **options).Close()
    for source, output in [
        (f"{folder}/holes.sqlite|layername=composites", database),
        (database, database),
        (samples, f"{project}|layername=SAMPLES"),
        (samples, project),
        (folder / "a.shp", folder / "a.SHP"),
        (folder / "a.shp", folder / "a.dbf"),
    ]:
        refused_at_once("overwrite INPUT", folder, "spatialfolds", INPUT=source, OUTPUT=output)


def test_appending_is_refused_and_erases_nothing(holes, project):
    output = QgsProcessingOutputLayerDefinition(f"{project}|layername=samples")
    output.setRemappingDefinition(QgsRemappingSinkDefinition())
    refused_at_once("can't be appended", project.parent, "composite", **holes, OUTPUT=output)


ENDINGS = [*QgsVectorFileWriter.supportedFormatExtensions(), "SHP", "TAB", "GPKG", "dbf", "mif"]
MUST_WORK = {"gpkg", "shp", "tab", "mif", "dbf", "csv", "xlsx", "json", "fgb", "kml", "sqlite"}


@pytest.mark.parametrize("ending", [ending for ending in ENDINGS if ending not in ("sql", "gdb")])
@pytest.mark.parametrize("name", ["OUTPUT", "PROBLEMS"])
def test_every_format_is_written_twice_over_or_refused(holes, folder, name, ending):
    path = folder / f"p.{ending}"
    expected = read_table(run("composite", **holes, **{"OUTPUT": "memory:", name: "memory:"})[name])
    try:
        for _ in range(2):
            results = run("composite", **holes, **{"OUTPUT": "memory:", name: path})
    except QgsProcessingException as refusal:
        assert ending.lower() not in MUST_WORK and "can't be written" in str(refusal)
        assert "Traceback" not in str(refusal) and not list(folder.iterdir())
    else:
        assert results[name] == str(path) and path.exists()
        found, wanted = (
            sorted(r["hole_id"] for r in rows) for rows in (read_table(path), expected)
        )
        assert found == wanted


def test_a_shapefile_says_what_it_cuts(survey, folder, tmp_path):
    rows = [["x", "y", *LONG_NAMES, "log"], *([*row, 7, "é" * 128] for row in survey)]
    samples = write_csv(tmp_path / "a.csv", rows)
    log = run("spatialfolds", INPUT=samples, OUTPUT=folder / "a.shp")["log"]
    assert "'Copper_total_pct' is 'Copper_tot', 'Copper_total_soluble' is 'Copper_t_1'" in log
    assert "60 in 'log'" in log
    first = read_table(folder / "a.shp")[0]
    assert (float(first["Copper_tot"]), float(first["Copper_t_1"])) == (survey[0][2], 7)
    assert "The format" not in run("spatialfolds", INPUT=samples, OUTPUT=folder / "a.gpkg")["log"]


@pytest.fixture
def blocks(tmp_path, rng):
    path = write_raster(tmp_path / "b.tif", rng.random((1, 40, 40)), (0, 5, 0, 200, 0, -5))
    with gdal.ExceptionMgr(), gdal.Open(str(path), gdal.GA_Update) as dataset:
        dataset.GetRasterBand(1).SetMetadata({"Z_TOP": "5", "Z_BOTTOM": "0"})
    return path


@pytest.mark.parametrize("ending", ["gpkg", "shp", "csv", "xlsx", "geojson", "mif", "gml", "sql"])
def test_however_little_of_a_file_is_lost_the_earlier_one_stays(blocks, folder, ending):
    """As with a quota on a share, the disk seems to have room."""
    path = folder / f"a.{ending}"
    run("exportblocks", INPUT=blocks, OUTPUT=path)
    before = snapshot(folder)
    size = max(map(len, before.values()))
    for limit in (size // 3, size * 9 // 10, size - 3000, size - 20):
        with pytest.raises(QgsProcessingException, match="written"), files_no_larger_than(limit):
            run("exportblocks", INPUT=blocks, OUTPUT=path)
        assert snapshot(folder) == before


def test_a_geopackage_that_cannot_grow_stays_as_it_was(blocks, project):
    run("exportblocks", INPUT=blocks, OUTPUT=table(project, "ballast"))  # so staging has room
    roomy = shutil.copy(project, project.with_name("roomy.gpkg"))
    run("exportblocks", INPUT=blocks, OUTPUT=table(roomy, "faults"))
    before = dump(project)
    for limit in np.linspace(project.stat().st_size, roomy.stat().st_size - 30_000, 5).astype(int):
        refusal = pytest.raises(QgsProcessingException, match="Nothing was changed.*are kept in")
        with refusal, files_no_larger_than(int(limit)):
            run("exportblocks", INPUT=blocks, OUTPUT=table(project, "faults"))
        assert dump(project) == before


@contextmanager
def files_no_larger_than(size):
    resource = pytest.importorskip("resource")
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


@pytest.mark.parametrize("kilobytes", [400, 700])
def test_a_full_disk_keeps_a_good_geopackage(blocks, folder, tmp_path, kilobytes):
    run("exportblocks", INPUT=blocks, CUTOFF=0.9, OUTPUT=(earlier := tmp_path / "a.gpkg"))
    script = f'''mount -t tmpfs -o size={kilobytes}k none "$DISK"; cp "$EARLIER" "$DISK"
    "$@" >&2 || echo refused; ls -A "$DISK"; cmp "$EARLIER" "$DISK/a.gpkg"'''
    command = command_line("exportblocks", INPUT=blocks, OUTPUT=folder / "a.gpkg")
    finished = with_mounts(script, command, DISK=folder, EARLIER=earlier)
    assert finished.stdout.split() == ["refused", "a.gpkg"] and finished.returncode == 0
    assert "full" in finished.stderr and "Traceback" not in finished.stderr


def fail_by_ourselves():
    raise RuntimeError("dictionary changed size")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: gdal.Open("missing.tif"), "^A file could not be read or written: missing.tif"),
        (lambda: osr.SpatialReference().ImportFromEPSG(1), "^A CRS could not be used"),
        (fail_by_ourselves, "^Traceback"),
    ],
)
def test_only_trouble_with_a_file_is_called_so(action, message):
    class Failing(OreFieldAlgorithm):
        NAME = TITLE = GROUP = "failing"

        def declare(self):
            return []

        def perform(self, request, job, outputs):
            action()

    with pytest.raises(QgsProcessingException, match=message):
        Failing().run({}, QgsProcessingContext(), QgsProcessingFeedback(), {}, False)
