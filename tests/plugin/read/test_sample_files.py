"""Samples as people save them give the clean file's map, or a message that names the cause."""

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)

from orefield.tests.plugin.support import (
    SQUARE,
    UTM,
    krige,
    memory_layer,
    open_raster,
    point_layer,
    read_raster,
    write_csv,
)

HEADER = ["x", "y", "Cu"]


def mapped(source, **inputs):
    return read_raster(krige(source, **inputs)["OUTPUT"])


@pytest.fixture(scope="module")
def clean(survey):
    return mapped(point_layer(survey))


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Batch {number}")
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def with_commas(rows):
    return [[str(cell).replace(".", ",") for cell in row] for row in rows]


def reprojected(rows, crs):
    systems = map(QgsCoordinateReferenceSystem, (UTM, crs))
    transform = QgsCoordinateTransform(*systems, QgsProject.instance())
    return [[*transform.transform(x, y), value] for x, y, value in rows]


SAVED = {
    "plain": lambda p, rows: write_csv(p, [HEADER, *rows], lineterminator="\n"),
    "BOM and CRLF": lambda p, rows: write_csv(p, [HEADER, *rows], "utf-8-sig"),
    "tabs": lambda p, rows: write_csv(p, [HEADER, *rows], delimiter="\t"),
    "semicolons": lambda p, rows: write_csv(p, [HEADER, *with_commas(rows)], delimiter=";"),
    "quoted commas": lambda p, rows: write_csv(p, [HEADER, *with_commas(rows)]),
    "blank rows": lambda p, rows: write_csv(p, [HEADER, [], *rows[:9], [""] * 3, *rows[9:], []]),
    "empty first line": lambda p, rows: write_csv(p, [[], HEADER, *rows], delimiter="\t"),
    "empty first row": lambda p, rows: write_csv(p, [[""] * 3, HEADER, *rows]),
    "a column called 2019": lambda p, rows: write_csv(
        p, [[*HEADER, 2019], *([*r, 1] for r in rows)]
    ),
    "xlsx, empty first row": lambda p, rows: workbook(p.with_suffix(".xlsx"), [[], HEADER, *rows]),
    "Excel's hint": lambda p, rows: write_csv(p, [["sep=", ""], HEADER, *rows], delimiter=";"),
    "header": lambda p, rows: write_csv(p, [[" EASTING", "Northing ", " cu "], *rows]),
    "padding": lambda p, rows: write_csv(p, [HEADER, *([f" {c} " for c in r] for r in rows)]),
    "reversed": lambda p, rows: write_csv(p, [HEADER, *rows[::-1]]),
    "no place or no assay": lambda p, rows: write_csv(
        p, [HEADER, *rows, [0, 0, 900], ["", "", 900], [-9999, -9999, 900], [500500, 7000500, "NS"]]
    ),
    "repeats": lambda p, rows: write_csv(
        p, [HEADER, *([x, y, v + step] for x, y, v in rows for step in (-0.5, 0.5))]
    ),
    "xlsx": lambda p, rows: workbook(p.with_suffix(".xlsx"), [HEADER, *rows]),
    "xlsx as text": lambda p, rows: workbook(p.with_suffix(".xlsx"), [HEADER, *with_commas(rows)]),
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_another_way_gives_the_same_map(survey, clean, tmp_path, way):
    assert_allclose(mapped(SAVED[way](tmp_path / "a.csv", survey)), clean, rtol=1e-6)


@pytest.mark.parametrize("options", ["geomType=none", "xField=x&yField=y&crs=EPSG:32635"])
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_a_delimited_text_layer_gives_the_same_map(survey, clean, tmp_path, options, encoding):
    path = write_csv(tmp_path / "a.csv", [["Title"], HEADER, *survey], encoding, delimiter=";")
    source = f"{path.as_uri()}?delimiter=;&skipLines=1&encoding={encoding}&{options}"
    assert_array_equal(mapped(QgsVectorLayer(source, "a", "delimitedtext")), clean)


def test_lab_codes_give_the_map_of_their_values(survey, tmp_path):
    def saved(*cells):
        rows = [[x, y, cell] for (x, y, _), cell in zip(survey, cells, strict=False)]
        return write_csv(tmp_path / f"{cells[0]}.csv".strip("<"), [HEADER, *rows, *survey[5:]])

    given = {"VARIOGRAM": "4 nugget + 150 spherical(600)"}  # so that no censored value is drawn
    coded = krige(saved("<10", ">60", -4, -4, -9999), **given)
    plain = krige(saved(5, 60, 2, 2, ""), **given)
    assert_array_equal(read_raster(coded["OUTPUT"]), read_raster(plain["OUTPUT"]))
    assert "2 of 60 values are negative, taken as below detection" in coded["log"]


def test_the_log_names_the_sheet(survey, tmp_path):
    book = workbook(tmp_path / "a.xlsx", [["notes"], ["none"]], [HEADER, *survey])
    assert "Reading 'Batch 1'" in krige(f"{book}|layername=Batch 1")["log"]


def edited(path, rows, old, new):
    text = write_csv(path, rows).read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))
    return path


@pytest.mark.parametrize("title", [["Batch 7"], ["Batch 7", "May", ""]])
def test_titles_and_cover_sheets_are_passed_over(survey, survey_csv, tmp_path, title):
    rows = [title, HEADER, *survey]
    book = workbook(tmp_path / "a.xlsx", [["Cover"], ["Client", "None"]], rows)
    for source in (write_csv(tmp_path / "a.csv", rows), book, QgsVectorLayer(str(book))):
        assert_array_equal(mapped(source), mapped(survey_csv))


BROKEN = {
    "quote": (lambda p, r: edited(p, [HEADER, *r], f",{r[4][2]}", ',"1'), "line 6.*quote"),
    "comma": (lambda p, r: edited(p, [HEADER, *r], f",{r[4][2]}", ",1,25"), "line 6 has 4 cells"),
    "word": (lambda p, r: edited(p, [HEADER, *r], f",{r[4][2]}", ",lost"), "row 5: 'lost'"),
    "UTF-16": (lambda p, r: write_csv(p, [HEADER, *r], "utf-16"), "UTF-16"),
    "twice": (
        lambda p, r: write_csv(p, [[*HEADER, "Cu"], *(x + [1] for x in r)]),
        "2 fields called",
    ),
    "total": (lambda p, r: write_csv(p, [HEADER, *r, np.sum(r, axis=0)]), "row 61 lies"),
    "swapped": (lambda p, r: write_csv(p, [HEADER, [r[0][1], r[0][0], 5], *r]), "row 1 lies"),
    "no rows": (lambda p, r: write_csv(p, [HEADER]), "has no samples"),
    "two rows": (lambda p, r: write_csv(p, [HEADER, *r[:2]]), "Too few samples"),
    "constant": (lambda p, r: write_csv(p, [HEADER, *([*x[:2], "<1"] for x in r)]), "constant"),
    "no values": (
        lambda p, r: write_csv(p, [HEADER, *([*x[:2], ""] for x in r)]),
        "holds no values",
    ),
    "no coordinates": (lambda p, r: write_csv(p, [["a", "b", "Cu"], *r]), "X_FIELD"),
    "metres as degrees": (lambda p, r: write_csv(p, [["lon", "lat", "Cu"], *r]), "no longitude"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_is_refused_by_its_cause(survey, tmp_path, fault):
    save, cause = BROKEN[fault]
    with pytest.raises(QgsProcessingException, match=cause) as refusal:
        krige(save(tmp_path / "a.csv", survey), OUTPUT=tmp_path / "map.tif")
    assert "Traceback" not in str(refusal.value)
    assert len(list(tmp_path.iterdir())) == 1


def test_inch_marks_never_lose_rows_silently(survey, clean, tmp_path):
    lines = [f"{x},{y},{v},6{chr(34) * (i in (3, 20))} core" for i, (x, y, v) in enumerate(survey)]
    (tmp_path / "a.csv").write_text("\n".join(["x,y,Cu,note", *lines]))
    try:
        assert_array_equal(mapped(tmp_path / "a.csv"), clean)
    except QgsProcessingException as refusal:
        assert "quote" in str(refusal)


def test_multipoints_and_null_geometries(survey, clean):
    rows = [(f"MULTIPOINT(({x} {y}),({x} {y}))", value) for x, y, value in survey]
    results = krige(memory_layer("MultiPoint", "Cu:double", [*rows, (None, 900.0)]))
    assert_array_equal(read_raster(results["OUTPUT"]), clean)
    assert "1 of 61 rows have no coordinates" in results["log"]


def test_a_selection_and_a_filter_are_honoured(survey, clean):
    layer, context = point_layer([*survey, [500500, 7000500, 900.0]]), QgsProcessingContext()
    context.setProject(project := QgsProject())
    project.addMapLayer(layer)
    layer.selectByExpression("Cu < 900")
    selected = QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)
    assert_array_equal(mapped(selected, context=context), clean)
    layer.setSubsetString("Cu < 900")
    assert_array_equal(mapped(layer), clean)


def test_degrees_are_worked_in_metres(survey, clean, tmp_path):
    degrees = reprojected(survey, "EPSG:4326")
    for source in (
        point_layer(degrees, "EPSG:4326"),
        write_csv(tmp_path / "a.csv", [["Long", "Lat", "Cu"], *degrees]),
    ):
        results = krige(source, EXTENT=f"{SQUARE} [{UTM}]")
        assert "in metres, in EPSG:32635" in results["log"]
        assert_allclose(read_raster(results["OUTPUT"]), clean, rtol=1e-4)
    (west, south, _), (east, north, _) = np.min(degrees, axis=0), np.max(degrees, axis=0)
    assert 19 <= len(mapped(source, EXTENT=f"{west},{east},{south},{north}")) <= 21


def test_feet_stay_feet(survey, clean):
    feet = "PROJ:+proj=utm +zone=35 +datum=WGS84 +units=ft"
    layer = point_layer([[x / 0.3048, y / 0.3048, value] for x, y, value in survey])
    layer.setCrs(QgsCoordinateReferenceSystem(feet))
    results = krige(layer, EXTENT=f"{SQUARE} [{UTM}]", CELL_SIZE=50 / 0.3048)
    assert open_raster(results["OUTPUT"]).GetSpatialRef().GetLinearUnits() == pytest.approx(0.3048)
    assert_allclose(read_raster(results["OUTPUT"]), clean, rtol=1e-4)


def test_kilometres_and_tiny_values_give_the_same_map_scaled(survey, tmp_path):
    rows = (np.array(survey) - [500_000, 7_000_000, 0]) * [1e-3, 1e-3, 1e-6]
    defaults = {"EXTENT": None, "CELL_SIZE": None}
    small = mapped(write_csv(tmp_path / "a.csv", [HEADER, *rows.tolist()]), **defaults)
    assert_allclose(small * 1e6, mapped(point_layer(survey), **defaults), rtol=1e-4)
