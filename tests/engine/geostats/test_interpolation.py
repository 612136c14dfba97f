"""Transforms, and the way back to a mean."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from orefield.engine.datasets.synthetic_district import make_district
from orefield.engine.errors import InputError
from orefield.engine.geostats.declustering import declustering_weights
from orefield.engine.geostats.interpolation import Interpolation
from orefield.engine.geostats.kriging import Kriging, block_points
from orefield.engine.geostats.variogram_text import parse_variogram

VARIOGRAM = parse_variogram("0.4 nugget + 0.6 spherical(12)")


@pytest.fixture
def lognormal(rng, gaussian_field):
    places = rng.uniform(0, 100, (1800, 2))
    return places, np.exp(gaussian_field(VARIOGRAM, places))


@pytest.mark.parametrize("transform", ["log", "normal score"])
def test_the_way_back_gives_the_mean_not_the_median(lognormal, transform):
    places, values = lognormal
    fitted = Interpolation(transform=transform).fit(places[:900], values[:900])
    estimate, variance = fitted.predict(places[900:])
    assert estimate.mean() == pytest.approx(values[900:].mean(), rel=0.08)
    assert variance.mean() == pytest.approx(np.mean((estimate - values[900:]) ** 2), rel=0.5)
    assert_allclose(fitted.predict(places[:50]).estimate, values[:50], rtol=1e-6)


def test_lognormal_data_gets_the_textbook_mean(lognormal):
    places, values = lognormal[0][:400], lognormal[1][:400]
    logs = Kriging(VARIOGRAM).fit(places, np.log(values)).predict(places + 1)
    estimate = Interpolation(VARIOGRAM, transform="log").fit(places, values).predict(places + 1)[0]
    assert_allclose(estimate, np.exp(logs.estimate + logs.variance / 2))


def test_many_zeros_do_not_inflate_the_mean_of_logs(lognormal):
    places, values = lognormal[0], np.maximum(np.log(lognormal[1]) + 0.5, 0)
    fitted = Interpolation(transform="log").fit(places[:900], values[:900])
    assert fitted.back_transform.factor < 0.7
    assert fitted.predict(places[900:]).estimate.mean() == pytest.approx(values.mean(), rel=0.1)


def test_transformed_blocks_average_grades(lognormal):
    places, values = lognormal[0][:300], lognormal[1][:300]
    fitted, centres = Interpolation(VARIOGRAM, transform="log").fit(places, values), places[:20] + 2
    points = np.mean([fitted.predict(centres + offset) for offset in block_points((8, 8))], axis=0)
    blocks = fitted.predict(centres, block=(8, 8))
    assert_allclose(blocks.estimate, points[0])
    assert (blocks.variance < 0.5 * points[1]).all()


def test_no_estimate_is_negative_when_no_sample_is(rng):
    places, targets = rng.uniform(0, 100, (80, 2)), rng.uniform(0, 100, (2000, 2))
    values, variogram = np.append(1000, np.zeros(79)), parse_variogram("0.01 nug + 1 gaussian(40)")
    assert Kriging(variogram).fit(places, values).predict(targets).estimate.min() < -1
    assert Interpolation(variogram).fit(places, values).predict(targets).estimate.min() == 0
    assert Interpolation(variogram).fit(places, values - 1).predict(targets).estimate.min() < -1


def test_logs_of_negative_values_are_refused(rng):
    with pytest.raises(InputError, match="normal-score"):
        Interpolation(transform="log").fit(rng.random((30, 2)), rng.normal(size=30))


def test_declustering_removes_most_of_a_sampling_bias():
    district = make_district()
    truth, values = district.truth.mean(), district.sample_values
    declustered = declustering_weights(district.sample_coordinates) @ values
    assert abs(declustered - truth) < 0.35 * (values.mean() - truth)
