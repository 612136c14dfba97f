"""The engine as a library."""

import doctest
import importlib
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score

from orefield.engine.estimators import KrigingRegressor, RegressionKrigingRegressor, SpatialKFold


@pytest.mark.parametrize(
    "name", ["estimators", "geostats.kriging", "geostats.variogram_text", "drillholes.desurvey"]
)
def test_the_examples_in_docstrings_run(name):
    failed, attempted = doctest.testmod(importlib.import_module(f"orefield.engine.{name}"))
    assert attempted and not failed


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


def test_the_examples_in_the_manual_run():
    manual = (Path(__file__).parents[2] / "docs" / "engine.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["scores"].r2 > 0.8
