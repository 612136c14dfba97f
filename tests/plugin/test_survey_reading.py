"""What the reader keeps of a survey's censored values, and which points it won't flatten."""

import re
from pathlib import Path

import pytest

from orefield.tests.plugin.support import run, write_csv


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
