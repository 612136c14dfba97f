"""The rules for users' data hold in each algorithm that reads it, not in kriging alone."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from orefield.tests.plugin.support import (
    SQUARE,
    UTM,
    column,
    read_raster,
    read_table,
    run,
    run_command_line,
    write_csv,
)

TEMPORARY = "TEMPORARY_OUTPUT"
# What each algorithm is run with, and the numbers that it must give alike.
SURVEY_RUNS = {
    "explore": ({"REPORT": TEMPORARY}, lambda r: r["DECLUSTERED_MEAN"]),
    "regressionkriging": (
        {"OUTPUT": TEMPORARY, "FOLDS": 2, "CELL_SIZE": 100},
        lambda r: read_raster(r["OUTPUT"]),
    ),
    "comparemodels": (
        {"SCORES": TEMPORARY, "FOLDS": 2, "MODELS": "OK,IDW"},
        lambda r: column(read_table(r["SCORES"]), "rmse"),
    ),
    "kdads": (
        {"OUTPUT": TEMPORARY, "REALISATIONS": 2, "CELL_SIZE": 40},
        lambda r: read_raster(r["OUTPUT"]),
    ),
    "validatesimulation": (
        {"SCORES": TEMPORARY, "REALISATIONS": 2, "CELL_SIZE": 40},
        lambda r: column(read_table(r["SCORES"]), "rmse"),
    ),
}
HOLE_RUNS = {
    "grademodel": (
        {"OUTPUT": TEMPORARY, "LOWER": TEMPORARY, "BLOCK_SIZE": 25, "REPORT": TEMPORARY},
        lambda r: read_raster(r["OUTPUT"]),
    ),
}
RUNS = SURVEY_RUNS | HOLE_RUNS
AREAS = dict.fromkeys(["regressionkriging", "kdads"], SQUARE)


def table_for(algorithm, survey):
    """A header and rows, with the grade last."""
    if algorithm in SURVEY_RUNS:
        return ["x", "y", "Cu"], [list(row) for row in survey]
    grades = iter(row[2] for row in survey)
    rows = [
        [hole % 3 * 40 + 500_000, hole // 3 * 40 + 7e6, -5.0 * z, f"DH{hole}", next(grades)]
        for hole, z in np.ndindex(6, 10)
    ]
    return ["x", "y", "z", "hole", "Cu"], rows


@pytest.mark.parametrize("algorithm", RUNS)
def test_a_lab_export_gives_the_clean_files_result(survey, tmp_path, algorithm):
    (header, rows), (inputs, numbers) = table_for(algorithm, survey), RUNS[algorithm]
    rows[0][-1], rows[1][-1], rows[2][-1] = "<10", ">60", ""
    clean = write_csv(tmp_path / "clean.csv", [header, *rows])
    rows[0][-1], rows[1][-1], rows[2][-1] = "< 10.0", "> 60", "n.d."
    typed = [
        [f" {cell} ".replace(".", ",") if cell != "n.d." else cell for cell in row] for row in rows
    ]
    lines = [[f"{name.upper()} " for name in header], [], *typed, [""] * len(header)]
    messy = write_csv(tmp_path / "Пробы é.csv", lines, "utf-8-sig", delimiter=";")
    expected, found = (
        run(algorithm, INPUT=path, FIELD="Cu", CRS=UTM, **inputs) for path in (clean, messy)
    )
    np.testing.assert_allclose(numbers(found), numbers(expected), 1e-6)


@pytest.mark.parametrize("algorithm", RUNS)
def test_the_clean_files_result_is_right(survey, tmp_path, algorithm):
    (header, rows), (inputs, numbers) = table_for(algorithm, survey), RUNS[algorithm]
    path, grades = write_csv(tmp_path / "a.csv", [header, *rows]), np.array(survey)[:, 2]
    found = numbers(
        run(algorithm, INPUT=path, FIELD="Cu", CRS=UTM, EXTENT=AREAS.get(algorithm), **inputs)
    )
    if "SCORES" in inputs:  # between the made-up noise and the spread of the grades
        assert 2 < found.min() <= found.max() < grades.std()
    elif algorithm in AREAS:
        y, x = np.mgrid[1 : 0 : -1 / found.shape[-1], 0 : 1 : 1 / found.shape[-1]] * 1000
        half = 500 / found.shape[-1]
        truth = 30 + 20 * np.sin((x + half) / 200) * np.cos((y - half) / 300)
        assert np.sqrt(np.mean((found - truth) ** 2)) < 0.6 * truth.std()
    else:
        assert np.nanmean(found) == pytest.approx(grades.mean(), rel=0.1)


ODD = {
    "two samples": lambda rows: rows[:2],
    "one place": lambda rows: [[*rows[0][:2], *row[2:]] for row in rows],
    "constant": lambda rows: [[*row[:-1], 3] for row in rows],
    "one line": lambda rows: [[row[0] + row[1] % 1000 * 3, rows[0][1], *row[2:]] for row in rows],
    "nearly all zero": lambda rows: [[*row[:-1], 100 * (n == 7)] for n, row in enumerate(rows)],
}


@pytest.mark.parametrize("odd", ODD)
@pytest.mark.parametrize("algorithm", RUNS)
def test_odd_samples_give_a_sound_result_or_a_message(survey, tmp_path, algorithm, odd):
    (header, rows), (inputs, numbers) = table_for(algorithm, survey), RUNS[algorithm]
    path = write_csv(tmp_path / "odd.csv", [header, *ODD[odd](rows)])
    try:
        found = np.array(numbers(run(algorithm, INPUT=path, FIELD="Cu", **inputs)), dtype=float)
    except QgsProcessingException as refusal:
        assert any(cause in str(refusal) for cause in ("Too few", "constant", "one line"))
        assert "Traceback" not in str(refusal)
    else:
        assert algorithm == "explore" or 0 <= np.nanmin(found) <= np.nanmax(found) < 200


def test_retyped_drill_tables_give_the_same_composites_through_qgis_process(district, tmp_path):
    def retyped(name, delimiter, header):
        lines = (district / f"synthetic_{name}.csv").read_text(encoding="utf-8").splitlines()[1:]
        rows = [line.lower().replace("syn-", "SYN -").split(",") for line in lines]
        rows = [[cell.replace(".", ",") for cell in row] for row in rows[::-1]]
        return write_csv(
            tmp_path / f"{name} 钻孔.csv", [header, [], *rows], "utf-8-sig", delimiter=delimiter
        )

    clean = {name.upper(): district / f"synthetic_{name}.csv" for name in ("surveys", "assays")}
    messy = {
        "SURVEYS": retyped("surveys", "\t", ["Скважина", "Глубина", "Азимут", " DIP "]),
        "ASSAYS": retyped("assays", ";", ["Furo", "De", "Até", "Cu_pct"]),
    }
    written = [
        run_command_line(
            "composite",
            COLLARS=district / "synthetic_collars.gpkg",
            **tables,
            OUTPUT=tmp_path / f"{n}.csv",
        )["OUTPUT"]
        for n, tables in enumerate([clean, messy])
    ]
    assert read_table(written[0]) == read_table(written[1]) != []


def test_collars_in_degrees_give_composites_in_metres(tmp_path):
    collars = write_csv(
        tmp_path / "c.csv", [["hole", "Lat", "Long", "Elev"], ["A", 63.1, 27.0, 100]]
    )
    assays = write_csv(tmp_path / "a.csv", [["hole", "from", "to", "Cu"], ["a", 0, 2, 1]])
    layer = run("composite", COLLARS=collars, ASSAYS=assays, OUTPUT=TEMPORARY)["OUTPUT"]
    (row,) = read_table(layer)
    assert (layer.crs().authid(), row["mid_x"], row["mid_z"]) == (UTM, pytest.approx(500_000), 99)
