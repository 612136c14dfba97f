"""What must hold for any data, in every kind of neighbourhood."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from orefield.engine.errors import InputError
from orefield.engine.geostats.covariance import as_axes, semivariances
from orefield.engine.geostats.kriging import Kriging, block_points
from orefield.engine.geostats.solvers.neighbour_search import nearest_along_path
from orefield.engine.geostats.variogram_text import parse_variogram
from orefield.engine.parallel import limited_threads

VARIOGRAM = parse_variogram("0.2 nugget + 1 spherical(30, 15, azimuth=60) + 0.5 exponential(80)")


@pytest.fixture(params=[(300, None), (300, 16), (1300, None)], ids=["global", "nearest", "patches"])
def problem(request, rng):
    count, neighbours = request.param
    places = np.vstack([rng.uniform(0, 100, (count - 100, 2)), rng.normal(30, 2, (100, 2))])
    return places, rng.normal(size=count), rng.uniform(-30, 130, (500, 2)), neighbours


def test_exact_at_samples(problem):
    places, values, _, neighbours = problem
    kriged = Kriging(VARIOGRAM, neighbours).fit(places, values).predict(places)
    assert_allclose(kriged, [values, 0 * values], atol=1e-10)


def test_unmoved_by_translation_units_and_row_order(problem, rng):
    places, values, targets, neighbours = problem
    expected = Kriging(VARIOGRAM, neighbours).fit(places, values).predict(targets)
    shift, order = np.array([6e5, 7.5e6]), rng.permutation(len(values))
    moved = Kriging(VARIOGRAM, neighbours).fit(places[order] + shift, values[order])
    assert_allclose(moved.predict(targets + shift), expected, atol=1e-6)
    tiny = parse_variogram("0.2 nug + 1 sph(0.03, 0.015, azimuth=60) + 0.5 exp(0.08)").scaled(1e-12)
    small = Kriging(tiny, neighbours).fit(places / 1000, values * 1e-6).predict(targets / 1000)
    assert_allclose([small.estimate * 1e6, small.variance * 1e12], expected, atol=1e-9)


def test_scaling_the_sill_changes_only_the_variance(problem):
    places, values, targets, neighbours = problem
    plain, scaled = (
        Kriging(VARIOGRAM.scaled(factor), neighbours).fit(places, values).predict(targets)
        for factor in (1, 7)
    )
    assert_allclose(scaled, [plain.estimate, 7 * plain.variance], atol=1e-10)


def test_universal_kriging_follows_a_plane_beyond_the_samples(problem):
    places, _, targets, neighbours = problem
    fitted = Kriging(VARIOGRAM, neighbours, linear_drift=True).fit(places, 5 + places @ [2, -3])
    assert_allclose(fitted.predict(targets).estimate, 5 + targets @ [2, -3], atol=1e-7)


def test_a_block_is_the_mean_of_its_points_and_surer_than_they_are(problem):
    places, values, targets, neighbours = problem
    fitted = Kriging(VARIOGRAM, neighbours).fit(places, values)
    block = fitted.predict(targets, block=(1, 1))
    points = np.mean([fitted.predict(targets + offset) for offset in block_points((1, 1))], axis=0)
    is_global = fitted.neighbourhood == "all samples"
    assert np.median(np.abs(block.estimate - points[0])) < (1e-10 if is_global else 5e-3)
    assert (block.variance < points[1]).all()


def test_any_number_of_threads_gives_the_same(problem, rng):
    places, values, _, neighbours = problem
    fitted, targets = (
        Kriging(VARIOGRAM, neighbours).fit(places, values),
        rng.uniform(0, 99, (9000, 2)),
    )
    with limited_threads(1):
        alone = fitted.predict(targets)
    assert_allclose(fitted.predict(targets), alone, atol=1e-9)


def test_leave_one_out_equals_leaving_one_out(problem):
    places, values, _, neighbours = problem
    fitted = Kriging(VARIOGRAM, neighbours).fit(places, values)
    left_out = np.array(fitted.leave_one_out())
    for i in (0, 50, len(values) - 1):
        rest = np.arange(len(values)) != i
        refitted = Kriging(VARIOGRAM, neighbours).fit(places[rest], values[rest])
        # Without the sample, its patches take in one more from their margin.
        tolerance = 2e-2 if "seamless" in fitted.neighbourhood else 1e-10
        assert_allclose(left_out[:, i], np.ravel(refitted.predict(places[[i]])), atol=tolerance)


def test_the_automatic_neighbourhood_has_no_seams_and_is_near_global(rng, gaussian_field):
    variogram, places = (
        parse_variogram("1 nugget + 1 exponential(40)"),
        rng.uniform(0, 100, (1500, 2)),
    )
    values = np.exp(gaussian_field(variogram, places))
    line = np.linspace([-10, 3], [110, 91], 60_000)
    automatic, whole, nearest = (
        Kriging(variogram, neighbours).fit(places, values).predict(line).estimate
        for neighbours in (None, 0, 32)
    )
    steps = [np.abs(np.diff(estimates)).max() for estimates in (automatic, whole, nearest)]
    assert steps[0] < 1.2 * steps[1]
    assert steps[2] > 10 * steps[1]
    assert np.std((automatic - whole)[5000:-5000]) < 0.05 * whole.std()


@pytest.mark.parametrize("apart", [0, 1e-3])
def test_samples_at_one_place_are_averaged(rng, apart):
    places, values = rng.uniform(0, 1000, (60, 2)) + 7e6, rng.normal(size=60)
    model, targets = Kriging(parse_variogram("1 gaussian(200)")), places[:9] + 20
    twice = model.fit(np.vstack([places, places + [apart, 0]]), np.append(values - 1, values + 1))
    assert_allclose(twice.predict(targets), model.fit(places, values).predict(targets), atol=1e-3)


def test_a_detailed_line_in_a_regional_survey_keeps_its_samples(rng):
    line = np.column_stack([np.arange(100) * 2.0, np.zeros(100)])
    places = np.vstack([rng.uniform(0, 5e5, (400, 2)), line])
    assert len(Kriging(VARIOGRAM).fit(places, rng.normal(size=500)).sites) == 500


@pytest.mark.parametrize("count", [50, 1200])
def test_samples_on_one_line_are_kriged_but_take_no_drift(count):
    places = np.linspace([0, 0], [300, 400], count)
    values = np.sin(places[:, 0] / 50)
    between = (places[1:] + places[:-1]) / 2
    fitted = Kriging(parse_variogram("1 spherical(300)")).fit(places, values)
    assert_allclose(fitted.predict(between).estimate, np.sin(between[:, 0] / 50), atol=0.01)
    with pytest.raises(InputError, match="one line"):
        Kriging(VARIOGRAM, linear_drift=True).fit(places, values)


def test_a_drift_that_the_nearest_samples_cannot_tell_drops_out():
    places = np.array([[x, y] for y in (0, 500) for x in range(40)], dtype=float)
    fitted = Kriging(VARIOGRAM, 8, linear_drift=True).fit(places, places[:, 0])
    assert_allclose(fitted.predict(np.array([[20.5, 3.0]])).estimate, 20.5, atol=1e-6)


def test_too_many_samples_at_once_are_refused(rng):
    with pytest.raises(InputError, match="10,001 samples to use at once"):
        Kriging(VARIOGRAM, 0).fit(rng.uniform(0, 1e4, (10_001, 2)), rng.normal(size=10_001))


def test_dip_points_the_first_axis_down_along_the_azimuth():
    variogram = parse_variogram("1 spherical(100, 20, 10, azimuth=90, dip=30)")
    down_east, up_east = np.array([[3**0.5, 0, -1], [3**0.5, 0, 1]]) * 25
    assert_allclose(semivariances(variogram, np.array([down_east, up_east])), [0.6875, 1])


@given(st.integers(0, 999), st.integers(1, 40), st.sampled_from([2, 3]), st.booleans())
def test_the_search_finds_the_nearest_and_breaks_ties_by_number(seed, count, dimensions, lattice):
    rng = np.random.default_rng(seed)
    samples, targets = rng.normal(0, 6, (120, dimensions)), rng.normal(0, 9, (300, dimensions))
    if lattice:
        samples, targets = samples.round(), targets.round()
    path, members = nearest_along_path(as_axes(samples), as_axes(targets), count)
    expected = np.argsort(cdist(targets, samples, "sqeuclidean"), kind="stable")[:, :count]
    assert_array_equal(np.sort(path), np.arange(300))
    assert_array_equal(np.sort(members), np.sort(expected[path]))
