"""What the reader keeps of a survey's censored values, and which points it won't flatten."""

import re
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from orefield.tests.plugin.support import krige, memory_layer, run, write_csv


def answer(results):
    page = Path(results["REPORT"]).read_text(encoding="utf-8")
    opening = page[page.index('class="answer') : page.index("<h2>Method")]
    return " ".join(re.sub("<[^>]*>", "", opening).split())


@pytest.mark.parametrize("algorithm", ["explore", "variogram"])
def test_marked_values_are_counted_in_the_headline(algorithm, survey, tmp_path):
    rows = [[x, y, 20, "<"] if cu < 20 else [x, y, cu, ""] for x, y, cu in survey]
    below = sum(row[3] == "<" for row in rows)
    rows += [["", "", 20, "<"], [*survey[0][:2], 99, ">"], [*survey[1][:2], 0, ""]]
    table = write_csv(tmp_path / "marked.csv", [["x", "y", "Cu_ppm", "Cu_flag"], *rows])
    results = run(algorithm, INPUT=table, FIELD="Cu_ppm", REPORT=tmp_path / "report.html")
    text = answer(results)
    assert (
        f"{below} of the 62 samples ({below / 62:.0%}) are below the detection limit of 20." in text
    )
    assert "1 of the 62 samples (2%) is above the upper limit of 99." in text
    assert "marked in Cu_flag" in results["log"]


def test_laplands_marked_zeros_are_censored_and_walker_lakes_are_real(real_data, tmp_path):
    def headline(path, field):
        report = tmp_path / f"{field}.html"
        return answer(run("explore", INPUT=real_data / path, FIELD=field, REPORT=report))

    zirconium = headline("gtk_lapland/IOCG_CLB_Till_Geochem_reg_511p.gpkg", "Zr_ppm_511")
    assert "182 of the 1,112 samples (16%) are below the detection limit of 1.14." in zirconium
    assert "limit" not in headline("walker_lake/walker_sample.csv", "V")


def runs(survey, dip, steps=6, spacing=2.0):
    """Shuffled rows of x, y, z, depth and Cu, along a line from each sample of the survey."""
    across, down = np.cos(np.radians(dip)), np.sin(np.radians(dip))
    rows = [
        [x + across * depth, y, cu - down * depth, depth, cu + depth]
        for x, y, cu in survey
        for depth in spacing * np.arange(steps)
    ]
    return np.random.default_rng(0).permutation(rows).round(2)


def as_points(rows):
    points = [(f"POINT Z({x} {y} {z})", cu) for x, y, z, _, cu in rows.tolist()]
    return memory_layer("PointZ", "Cu:double", points)


def as_table(rows, folder, third):
    columns = [0, 1, 2 if third == "RL" else 3, 4]
    return write_csv(folder / "table.csv", [["x", "y", third, "Cu"], *rows[:, columns]])


@pytest.mark.parametrize("algorithm", ["variogram", "kriging"])
@pytest.mark.parametrize(("dip", "third"), [(90, "Z"), (45, "Z"), (60, "RL"), (90, "From_m")])
def test_drill_holes_are_not_flattened(algorithm, dip, third, survey, tmp_path):
    rows = runs(survey, dip)
    source = as_points(rows) if third == "Z" else as_table(rows, tmp_path, third)
    with pytest.raises(QgsProcessingException, match=f"down drill holes.*{third}.*Grade model"):
        run(algorithm, INPUT=source, FIELD="Cu", OUTPUT=tmp_path / "map.tif")


def test_drill_holes_are_explored_without_a_variogram(survey, tmp_path):
    holes = as_points(runs(survey, 60))
    text = answer(run("explore", INPUT=holes, FIELD="Cu", REPORT=tmp_path / "report.html"))
    assert "360 samples average" in text and "no variogram. The samples lie down drill" in text


def test_surface_samples_with_a_third_coordinate_are_mapped(survey, tmp_path):
    hillside, horizons = runs(survey, 30), runs(survey, 90, steps=2, spacing=0.3)
    repeats = np.repeat(runs(survey, 0, steps=1), 3, axis=0)
    for source in map(as_points, (hillside, horizons, repeats)):
        assert krige(source)["OUTPUT"]
    assert krige(as_table(runs(survey, 0), tmp_path, "From_m"))["OUTPUT"]  # trenches
