"""The default maps of made-up surveys. The benchmark has many more seeds."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import spearmanr

from orefield.benchmarks.maps_and_targets import kriging, regression_kriging
from orefield.engine.datasets.surveys import make_survey
from orefield.engine.geostats.censoring import draw_censored
from orefield.engine.geostats.covariance import semivariances
from orefield.engine.geostats.interpolation import Interpolation
from orefield.engine.geostats.outliers import cap_outliers
from orefield.engine.geostats.threshold import default_threshold
from orefield.engine.geostats.variogram_fit import fit_variogram
from orefield.engine.mapping.cross_validation import cross_validate
from orefield.engine.mapping.models import fit_model
from orefield.engine.mapping.points import Points
from orefield.engine.report.colour_levels import colour_levels
from orefield.engine.samples import ABOVE_LIMIT, BELOW_LIMIT
from orefield.engine.validation.skill import Skill


def without_covariates(places, **more):
    return Points(places, np.empty((len(places), 0)), **more)


@pytest.mark.parametrize("method", [kriging, regression_kriging])
@pytest.mark.parametrize("kind", ["extreme sample", "infill", "censored"])
def test_the_mean_is_right_and_the_bounds_hold(method, kind):
    found = [method(make_survey(kind, seed, 60)) for seed in range(200, 204)]
    error, within, within_at_the_top = np.mean(found, axis=0)
    assert abs(error) < 0.05 and 0.85 <= within <= 0.95 and 0.85 <= within_at_the_top <= 0.95


def test_krigings_bounds_hold_where_most_assays_are_zero():
    survey = make_survey("skewed", 200, 60)
    cut = np.quantile(survey.truth, 0.6)
    samples = replace(survey.samples, values=survey.samples.values * (survey.samples.values > cut))
    zeroed = replace(survey, truth=survey.truth * (survey.truth > cut), samples=samples)
    assert 0.85 <= kriging(zeroed)[1] <= 0.97


def test_one_extreme_assay_leaves_the_rest_of_the_map_as_it_was():
    samples = make_survey("extreme sample", 200).samples
    places, values, others = (
        samples.coordinates,
        samples.values,
        samples.values < samples.values.max(),
    )
    assert_array_equal(cap_outliers(places, values) < values, ~others)
    with_it, without = (
        Interpolation().fit(places[some], values[some]).predict(places + 150).estimate
        for some in (slice(None), others)
    )
    assert spearmanr(with_it, without).statistic > 0.98 and with_it.min() > values.min() / 2


def test_skewed_assays_and_a_pair_of_highs_are_not_capped(rng):
    places, surveys = rng.uniform(0, 100, (300, 2)), rng.lognormal(0, 1.5, (100, 300))
    assert sum((cap_outliers(places, values) < values).any() for values in surveys) <= 3
    places[1], surveys[0, :2] = places[0] + 0.1, [1e5, 2e5]
    assert_array_equal(cap_outliers(places, surveys[0]), surveys[0])


def test_censored_assays_are_drawn_beyond_their_limits_and_follow_their_neighbours():
    samples = make_survey("skewed", 200).samples
    true, (low, high) = samples.values, np.quantile(samples.values, [0.6, 0.95])
    flags = BELOW_LIMIT * (true < low) + ABOVE_LIMIT * (true > high)
    draws = draw_censored(
        samples.coordinates, np.where(true < low, low / 2, true.clip(max=high)), flags
    )
    below, above = draws[:, true < low], draws[:, true > high]
    assert (
        (below <= low).all()
        and (above >= high).all()
        and (draws[:, flags == 0] == true[flags == 0]).all()
    )
    assert np.log(below).std() == pytest.approx(np.log(true[true < low]).std(), rel=0.25)
    assert spearmanr(below.mean(axis=0), true[true < low]).statistic > 0.2


def test_held_out_assays_reach_no_draw_of_a_censored_one():
    samples = make_survey("censored", 200, 40).samples
    points, folds = (
        without_covariates(samples.coordinates, censored=samples.censored),
        np.arange(len(samples)) % 2,
    )
    changed = np.where((folds == 0) & (samples.censored == 0), 9 * samples.values, samples.values)
    first, second = (
        cross_validate(["Automatic"], points, values, folds, 0)["Automatic"].held_out.predicted
        for values in (samples.values, changed)
    )
    assert_array_equal(first[folds == 0], second[folds == 0])


@pytest.mark.parametrize("count", [10, 40, 1200])
@pytest.mark.parametrize("ground", ["noise", "one high", "signed", "two values"])
def test_awkward_assays_are_kriged_soundly(rng, count, ground):
    places, noise = rng.uniform(0, 100, (count, 2)), rng.normal(size=count)
    values = {
        "noise": np.exp(noise),
        "one high": 50.0 * (noise == noise.max()),
        "signed": places[:, 0] - 50 + noise,
        "two values": 1.0 + (places[:, 0] > 50),
    }[ground]
    fitted = Interpolation().fit(places, values)
    found = fitted.interpolate(rng.uniform(-20, 120, (300, 2)), with_bounds=True)
    assert np.isfinite(found[:4]).all() and (found.lower <= found.upper).all()
    assert (found.lower <= found.estimate).all() and (found.estimate <= found.upper).all()
    assert np.abs(found.estimate - values.mean()).max() < 1.5 * np.ptp(values)
    assert_allclose(fitted.predict(places).estimate, values, atol=1e-3 * np.ptp(values))


def test_a_high_casts_no_ray_across_the_map(rng):
    places = rng.uniform(0, 100, (400, 2))
    values = rng.lognormal(0, 0.3, 400) + 30 * np.exp(-np.sum((places - 50) ** 2, axis=1) / 20)
    turns = np.linspace(0, 2 * np.pi, 360)
    ring = 50 + 150 * np.column_stack([np.sin(turns), np.cos(turns)])
    far = fit_model("Automatic", without_covariates(places), values, 0).predict(
        without_covariates(ring)
    )
    assert np.ptp(far.estimate) < 0.05 * far.estimate.mean()


def test_one_assay_condemns_no_good_map_and_noise_is_no_good(rng):
    truth = rng.lognormal(0, 1, 300)
    assays = np.append(1e4, (truth * rng.lognormal(0, 0.5, 300))[1:])
    skill = Skill.of(assays, truth)
    assert skill.r2 < 0.02 and skill.is_hidden_by_extremes and skill.log_r2 > 0.5
    assert skill.spearman == pytest.approx(spearmanr(assays, truth).statistic)
    assert (
        Skill.of(assays, rng.permutation(truth)).is_weak and Skill.of(assays, np.ones(300)).is_weak
    )


def test_the_plotted_lags_are_those_that_the_model_fits():
    samples = make_survey("extreme sample", 200).samples
    fit = fit_variogram(samples.coordinates, samples.values)
    lags = fit.fitted_to.omnidirectional()
    model = semivariances(fit.variogram, np.outer(lags.distance, [0, 1]))
    assert fit.ranked and np.median(np.abs(model / lags.semivariance - 1)) < 0.1


def test_skewed_maps_spread_over_the_colours(rng):
    for values in (rng.lognormal(0, 1.5, 5000), rng.lognormal(0, 1.5, 5000).round()):
        assert np.histogram(values, colour_levels(values, 9))[0].max() < 0.45 * len(values)
    assert_allclose(np.diff(colour_levels(rng.normal(50, 5, 5000), 9), 2), 0, atol=1e-9)
    assert (np.diff(colour_levels(np.full(9, np.nan), 9)) > 0).all()


def test_the_default_threshold_is_round_and_never_below_detection():
    assert default_threshold(np.linspace(0, 2.2345e-4, 101)) == 2.01e-4
    assert default_threshold(np.linspace(7000, 7001, 101)) == 7000.9
    values = np.append(np.full(95, 2.5), np.arange(6.0, 11))
    assert default_threshold(values, BELOW_LIMIT * (values < 5)) == 5
