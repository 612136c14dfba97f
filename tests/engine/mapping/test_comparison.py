from dataclasses import replace

import numpy as np
import pytest
import skgstat
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from orefield.engine.covariate import Covariate
from orefield.engine.errors import InputError
from orefield.engine.geostats.covariance import semivariances
from orefield.engine.geostats.inverse_distance import InverseDistance
from orefield.engine.geostats.kriging import Kriging
from orefield.engine.geostats.published import PublishedKriging, published_variogram
from orefield.engine.geostats.variogram import SHAPES, Structure, Variogram
from orefield.engine.learners import backbones, grids
from orefield.engine.mapping import trend
from orefield.engine.mapping.comparison import WINNER, Comparison, compare_models
from orefield.engine.mapping.cross_validation import CrossValidation, cross_validate
from orefield.engine.mapping.model_names import BACKBONES, MODELS
from orefield.engine.mapping.points import Points
from orefield.engine.mapping.protocols import PROTOCOLS
from orefield.engine.parallel import limited_threads
from orefield.engine.validation.intervals import HeldOut
from orefield.engine.validation.paired_tests import Spread, holm, paired_tests


@pytest.fixture
def survey(rng):
    places, patches = rng.uniform(0, 100, (60, 2)), rng.normal(size=(60, 1, 9, 9)).astype("f4")
    samples = Points(places, patches[:, :, 4, 4].astype(float), (Covariate("mag"),), patches)
    return samples, 10 + 2 * np.sin(places[:, 0] / 15) + samples.table[:, 0]


@pytest.fixture
def quick_grids(monkeypatch):
    """The same searches over less, in this process, where the change is seen."""
    for table in (grids.PUBLISHED, grids.RECOMMENDED):
        for name, grid in table.items():
            less = {"n_estimators": [3, 6], "most_steps": [1]}
            shrunk = {key: less.get(key, options[-1:]) for key, options in grid.items()}
            monkeypatch.setitem(
                table, name, shrunk | {"batch_size": [8]} if "batch_size" in grid else shrunk
            )
    monkeypatch.setattr("orefield.engine.learners.network_training._SAMPLES_BETWEEN_CHECKS", 16)
    with limited_threads(1):
        yield


@pytest.mark.usefixtures("quick_grids")
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_folds_own_values_never_reach_its_predictions_in_any_model(survey, protocol):
    samples, values = survey
    folds = np.arange(60) % 2
    before, after = (
        cross_validate(list(MODELS), samples, assays, folds, 0, PROTOCOLS[protocol])
        for assays in (values, np.where(folds == 0, 1000 - values**2, values))
    )
    for name in MODELS:
        first, second = before[name].held_out.predicted, after[name].held_out.predicted
        assert_array_equal(first[folds == 0], second[folds == 0], err_msg=name)
        assert not np.allclose(first[folds == 1], second[folds == 1]), name


@pytest.mark.usefixtures("quick_grids")
def test_a_backbone_is_fitted_once_for_its_three_models(survey, monkeypatch):
    fits = []
    monkeypatch.setattr(
        trend, "fit_backbone", lambda *a: fits.append(a[0]) or backbones.fit_backbone(*a)
    )
    cross_validate(list(MODELS), *survey, np.arange(60) % 2, 0)
    assert sorted(fits) == sorted(2 * list(BACKBONES))


def test_processes_give_what_one_thread_does(survey):
    names, folds = ["XGB-OK", "ResNet"], np.arange(60) % 2
    shared = cross_validate(names, *survey, folds, 3)
    with limited_threads(1):
        alone = cross_validate(names, *survey, folds, 3)
    for name in names:
        assert_allclose(shared[name].held_out.predicted, alone[name].held_out.predicted, rtol=1e-9)


@pytest.mark.usefixtures("quick_grids")
def test_what_cannot_run_is_left_out_by_default_and_refused_by_name(survey, monkeypatch):
    monkeypatch.setattr(backbones, "find_spec", lambda library: library != "xgboost")
    samples, values = replace(survey[0], patches=None), survey[1]
    comparison = compare_models(samples, values, folds=2)
    assert comparison.left_out["the library xgboost isn't installed"] == ["XGB", "XGB-OK", "XGB-UK"]
    assert len(comparison.ranked) == 23 - 9 and "UNet" not in comparison.ranked
    assert comparison.ranked[comparison.best].scores.r2 > 0.5
    with pytest.raises(InputError, match="'STN' can't be used: it reads patches"):
        compare_models(samples, values, ["OK", "STN"])


def test_holm_reproduces_the_papers_table_a3():
    t_tests = [
        0.785,
        0.771,
        0.656,
        0.594,
        0.232,
        0.194,
        0.317,
        0.138,
        0.0135,
        0.00155,
        0.733,
        0.669,
    ]
    wilcoxon = [
        0.75,
        0.625,
        0.375,
        0.557,
        0.557,
        0.232,
        0.322,
        0.492,
        0.0195,
        0.00391,
        0.695,
        0.432,
    ]
    assert_allclose(holm(np.array(t_tests)), [1] * 8 + [0.1486, 0.0186, 1, 1], atol=5e-4)
    assert_allclose(holm(np.array(wilcoxon)), [1] * 8 + [0.2148, 0.0469, 1, 1], atol=5e-4)
    assert_allclose(holm(np.array([0.04, 0.03, 0.01])), [0.06, 0.06, 0.03])


def test_paired_tests_equal_scipys(rng):
    scores = {"a": rng.normal(5, 1, 10), "b": rng.normal(4, 1, 10)}
    test, same = paired_tests(scores, [("a", "b"), ("a", "a")])
    t, wilcoxon = stats.ttest_rel(*scores.values()), stats.wilcoxon(*scores.values())
    assert_allclose(
        [test.t, test.p, test.low, test.high, test.wilcoxon_p, test.holm_p],
        [t.statistic, t.pvalue, *t.confidence_interval(), wilcoxon.pvalue, 2 * t.pvalue],
    )
    assert (same.p, same.wilcoxon_p) == (1, 1)
    assert_allclose(
        Spread.of(scores["a"])[2:], stats.ttest_1samp(scores["a"], 0).confidence_interval()
    )


def race(rng, error_sizes):
    """A comparison of made-up models whose errors have these sizes."""
    values, folds = rng.normal(size=200), np.arange(200) % 10
    runs = {
        str(name): CrossValidation(
            folds, HeldOut(values, values + rng.normal(0, size, 200), values)
        )
        for name, size in enumerate(error_sizes)
    }
    ranked = dict(sorted(runs.items(), key=lambda item: item[1].scores.rmse))
    return Comparison(None, values, False, ranked, ranked, {})


def test_a_lucky_winner_is_rarely_said_to_beat_anyone_and_a_true_one_is(rng):
    races = [race(rng, [1] * 8).tests(WINNER) for _ in range(60)]
    assert np.mean([min(test.holm_p for test in tests) < 0.05 for tests in races]) <= 0.1
    assert np.mean([min(test.p for test in tests) < 0.05 for tests in races]) > 0.3
    assert race(rng, [1, 1, 0.3, 1]).as_good_as_best() == []


def test_the_published_variogram_is_scikit_gstats_best(meuse):
    places, values = meuse[0], np.log(meuse[1])
    peers = [skgstat.Variogram(places, values, n_lags=10, use_nugget=True, model=s) for s in SHAPES]
    best = min(peers, key=lambda peer: peer.rmse)
    found = published_variogram(places, values).variogram
    lags = np.linspace([50, 0], [3000, 0], 20)
    assert_allclose(semivariances(found, lags), best.fitted_model(lags[:, 0]), rtol=0.01)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("universal", [False, True])
def test_pykrige_gets_the_variogram_that_it_was_meant_to(rng, shape, universal):
    places, targets = rng.uniform(0, 100, (80, 2)) + 7e6, rng.uniform(0, 100, (50, 2)) + 7e6
    values, variogram = (
        places[:, 0] + rng.normal(size=80),
        Variogram(1, (Structure(shape, 5, (30,)),)),
    )
    expected = Kriging(variogram, linear_drift=universal).fit(places, values).predict(targets)
    kriged = PublishedKriging(variogram, places, values, universal).predict(targets)
    assert_allclose(kriged, expected, rtol=0, atol=1e-6)


def test_inverse_distance_weights_by_the_square():
    model = InverseDistance(np.array([[0.0, 0], [3, 0], [9, 0]]), np.array([10.0, 20, 50]))
    estimates = model.predict(np.array([[0.0, 0], [1, 0]])).estimate
    assert_allclose(estimates, [10, (10 + 20 / 4 + 50 / 64) / (1 + 1 / 4 + 1 / 64)])
    assert model.leave_one_out().estimate[0] == pytest.approx(23)
