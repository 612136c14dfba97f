"""The engine as a library."""

import doctest
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score

from orefield import engine
from orefield.engine import jobs
from orefield.engine.estimators import KrigingRegressor, RegressionKrigingRegressor, SpatialKFold

TESTS = Path(__file__).parents[1]


def examples(name):
    if "." in name:
        return doctest.DocTestFinder().find(importlib.import_module(f"orefield.engine.{name}"))
    return doctest.DocTestFinder(recurse=False).find(getattr(engine, name))


@pytest.mark.parametrize(
    "name", [*engine.__all__, "geostats.variogram_text", "drillholes.desurvey"]
)
def test_the_examples_in_docstrings_run_and_each_public_class_has_one(name):
    results = [doctest.DocTestRunner().run(example) for example in examples(name)]
    assert not any(result.failed for result in results)
    assert any(result.attempted for result in results) or name in filter(
        str.islower, engine.__all__
    )


def test_importing_the_engine_loads_no_library():
    program = "import sys, orefield.engine; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


JOBS = pkgutil.walk_packages(jobs.__path__, "orefield.engine.jobs.")


@pytest.mark.parametrize("job", [m.name for m in JOBS if not m.ispkg and "notes" not in m.name])
def test_each_job_gives_what_its_spec_promises(job):
    hints = get_type_hints(importlib.import_module(job).run)
    (promised,) = get_args(hints["spec"].__orig_bases__[0])
    assert hints["return"] == promised


def test_kriging_can_be_tuned_by_scikit_learn(meuse):
    grid = {"variogram": ["1 nugget", "0.05 nugget + 0.59 spherical(897)"]}
    search = GridSearchCV(KrigingRegressor(), grid, cv=SpatialKFold(5, "blocks"))
    best = search.fit(meuse[0], np.log(meuse[1])).best_estimator_
    assert "spherical" in best.variogram
    assert best.predict_with_std(meuse[0][:3])[1] == pytest.approx(0, abs=1e-6)


def test_regression_kriging_learns_classes_on_new_ground(rng):
    X = np.column_stack([rng.uniform(0, 100, (150, 2)), rng.integers(0, 3, 150)])
    y = np.array([5.0, 50, 20])[X[:, 2].astype(int)] + rng.random(150)
    model = RegressionKrigingRegressor(class_columns=[2])
    assert cross_val_score(model, X, y, cv=SpatialKFold(3)).min() > 0.95


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual, names = (TESTS.parent / "docs" / "engine.md").read_text(encoding="utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["scores"].r2 > 0.8
    x = names["grid"].centres()[..., 0]
    assert np.corrcoef(names["copper"].ravel(), np.sin(x / 200).ravel())[0, 1] > 0.7
    # The ore is a level layer, 12 m thick. The model reaches 35 m past the outer holes.
    (row,) = names["rows"]
    assert row["tonnes_low"] < row["tonnes"] < row["tonnes_high"] and row["metal_unit"] == "t"
    assert row["tonnes"] == pytest.approx((150 + 2 * 35) ** 2 * 12 * 2.7, rel=0.1)
    assert row["grade"] == pytest.approx(1.5, rel=0.1)


@pytest.mark.parametrize("script", sorted(TESTS.glob("released/*/engine.txt")))
def test_the_released_manuals_examples_still_run(script):
    exec(script.read_text(encoding="utf-8"), names := {})
    assert names["scores"].r2 > 0.8 and np.isfinite(names["realisation"]).all()
    assert np.corrcoef(names["grades"], names["composites"].values)[0, 1] > 0.8


def test_a_file_and_a_data_frame_give_the_same_samples(tmp_path):
    path = tmp_path / "soils.csv"
    path.write_text("Easting;Northing;Cu\n0;1,5;<4\n\n10;2;n.d.\n20;3\n30;4;7,5\n", "utf-8-sig")
    cells = {
        "Easting": [0, 10, 20, 30],
        "Northing": [1.5, 2, 3, 4],
        "Cu": ["<4", pd.NA, np.nan, 7.5],
    }
    for source in (path, pd.DataFrame(cells)):
        samples = engine.read_samples(source, "Cu")
        assert samples.coordinates.tolist() == [[0, 1.5], [30, 4]]
        assert (samples.values.tolist(), samples.censored.tolist()) == ([2, 7.5], [-1, 0])
    with pytest.raises(engine.InputError, match="degrees"):
        engine.read_samples({"Long": [27], "Lat": [63], "Cu": [1]}, "Cu")
