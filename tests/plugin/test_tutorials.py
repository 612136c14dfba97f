"""Every command of the tutorials, today's and the released ones, runs, and gives what they say."""

import re
import shlex
import subprocess

import numpy as np
import pytest
from qgis.core import QgsPointXY, QgsRectangle, QgsVectorLayer

from orefield.benchmarks.two_pythons import in_engine
from orefield.provider.plugin import about
from orefield.tests.plugin.support import RELEASED, centres_of, column, read_raster, read_table

DOCS = about.PLUGIN_FOLDER / "docs"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorials")
    names = ("mapping", "grades", "simulation", "targets")
    pages = [DOCS / "tutorials" / f"{name}.md" for name in names]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    commands = re.findall(r"```sh\n(.*?)\n```", text, re.DOTALL)
    for released in sorted(RELEASED.glob("*/tutorials.txt")):
        commands += released.read_text(encoding="utf-8").splitlines()
    for command in dict.fromkeys(commands):
        finished = subprocess.run(shlex.split(command), cwd=folder, capture_output=True)
        assert finished.returncode == 0, finished.stderr
    return folder


def test_the_map_follows_the_truth(folder):
    truth = read_raster(folder / "data" / "synthetic_true_cu.tif")
    mapped = np.isfinite(estimate := read_raster(folder / "cu.tif"))
    assert mapped.mean() > 0.99 and np.corrcoef(estimate[mapped], truth[mapped])[0, 1] > 0.9
    assert len(read_table(folder / "scores.csv")) == 3


def test_the_export_adds_up_to_the_statement_whose_range_has_the_true_tonnes(folder):
    blocks, row = read_raster(folder / "blocks.tif"), read_table(folder / "tonnage.csv")[0]
    exported = column(read_table(folder / "ore.csv"), "tonnes").sum() * 2.6 / 2.7
    assert exported == pytest.approx(float(row["tonnes"]), rel=0.02)
    x, y, z = (axis[np.isfinite(blocks)] for axis in centres_of(folder / "blocks.tif"))
    cells = np.array([1250 - z, 7_009_600 - y, x - 512_000]).astype(int) // 10
    truth = read_raster(folder / "data" / "synthetic_true_blocks.tif")
    truth = truth[tuple(cells[:, ((cells.T >= 0) & (truth.shape > cells.T)).all(axis=1)])]
    assert float(row["tonnes_low"]) < np.sum(truth >= 0.2) * 2600 < float(row["tonnes_high"])
    assert np.nanmax(read_raster(folder / "section.tif")) > 1


def test_the_leading_targets_are_as_real_as_their_odds_say(folder):
    district = in_engine("engine.datasets.synthetic_district:make_district", 0)
    layer = QgsVectorLayer(str(folder / "targets.gpkg"))
    some = (slice(None, None, 2),) * 2
    places = [QgsPointXY(*place) for place in district.grid.centres(some).reshape(-1, 2).tolist()]
    found, expected = 0, 0
    for target in list(layer.getFeatures())[:10]:
        true_grades = district.truth[some].ravel()[list(map(target.geometry().contains, places))]
        found += np.sum(true_grades > 100)
        expected += target["probability"] * len(true_grades)
    assert found >= expected
    for x, y in district.deposits.tolist():
        near = QgsRectangle(x - 100, y - 100, x + 100, y + 100)
        assert any(target.geometry().intersects(near) for target in layer.getFeatures())


def test_the_lab_files_lead_to_targets_on_the_true_copper(folder):
    truth, ranks = map(
        read_raster, [folder / "data" / "synthetic_true_cu.tif", folder / "rank.tif"]
    )
    assert np.mean(truth[ranks > 0.95]) > 2 * truth.mean()
    assert read_table(folder / "prospects.gpkg")[0]["deposits"] > 0
    assert len(read_table(folder / "sites.gpkg")) == 50


def test_every_report_opens_with_its_answer_and_its_method(folder):
    reports = [path.read_text(encoding="utf-8") for path in folder.glob("*.html")]
    assert len(reports) == 16
    for opening in (report.partition("</h2>")[0] for report in reports):
        assert 'class="answer' in opening and opening.endswith("<h2>Method")


def test_no_table_in_the_docs_is_empty():
    for page in [*about.PLUGIN_FOLDER.glob("*.md"), *DOCS.rglob("*.md")]:
        assert not re.search(r"---\s?\|\n(?!\|)", page.read_text(encoding="utf-8")), page.name


def test_the_links_between_the_pages_lead_somewhere():
    for page in [*about.PLUGIN_FOLDER.glob("*.md"), *DOCS.rglob("*.md")]:
        for file, anchor in re.findall(
            r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            target = page.parent / file if file else page
            assert target.exists(), f"{file} in {page.name}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [title.lower().replace(" ", "-") for title in titles], page.name
