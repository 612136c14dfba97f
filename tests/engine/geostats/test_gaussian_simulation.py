"""Conditional simulation, against the covariances and the kriging that it must reproduce."""

import numpy as np
import pytest

from orefield.engine.geostats.covariance import semivariances
from orefield.engine.geostats.fitting.pair_fit import PairFit
from orefield.engine.geostats.gaussian_simulation import GaussianSimulation, SimpleKriging, Waves
from orefield.engine.geostats.variogram import Structure, Variogram
from orefield.engine.parallel import limited_threads

VARIOGRAM = Variogram(
    0,
    (
        Structure("exponential", 0.6, (90, 60, 20), azimuth=30, dip=20),
        Structure("gaussian", 0.4, (40,)),
    ),
)


def covariances(first, second):
    lags = (first[:, None] - second).reshape(-1, 3)
    return (1 - semivariances(VARIOGRAM, lags)).reshape(len(first), -1)


@pytest.fixture
def samples(rng):
    return rng.uniform(0, 100, (30, 3)), rng.normal(size=30), rng.uniform(0.05, 0.3, 30)


def test_the_weights_are_those_of_the_dense_equations(samples, rng):
    (places, _, noise), targets = samples, rng.uniform(0, 100, (200, 3))
    weights, variances = SimpleKriging(VARIOGRAM, places, noise).weights(targets)
    between = covariances(places, targets)
    expected = np.linalg.solve(covariances(places, places) + np.diag(noise), between)
    np.testing.assert_allclose(weights.toarray(), expected.T, atol=1e-6)
    np.testing.assert_allclose(variances, 1 - (expected * between).sum(axis=0), atol=1e-6)


def test_waves_have_the_variogram_in_every_direction(rng):
    lags = rng.normal(size=(12, 3)) * np.geomspace(1, 40, 12)[:, None]
    fields = Waves(VARIOGRAM, 4000, rng).at(np.vstack([np.zeros(3), lags]))
    found = ((fields[1:] - fields[0]) ** 2).mean(axis=1) / 2
    np.testing.assert_allclose(found, semivariances(VARIOGRAM, lags), rtol=0.15)


def test_a_block_is_the_mean_of_its_points(rng):
    edges, waves = np.array([[0, 0, -6], [8, 6, 0], [-6, 8, 0.0]]), Waves(VARIOGRAM, 300, rng)
    points = waves.at(((np.argwhere(np.ones((12, 12, 12))) + 0.5) / 12 - 0.5) @ edges)
    np.testing.assert_allclose(waves.at(np.zeros((1, 3)), edges)[0], points.mean(axis=0), atol=0.05)
    assert waves.variance_within(edges) == pytest.approx(points.var(axis=0).mean(), rel=0.08)


def test_realisations_have_the_kriged_mean_and_variance_on_any_threads(samples, rng):
    (places, scores, noise), targets = samples, rng.uniform(0, 100, (20_000, 3))
    kriging = SimpleKriging(VARIOGRAM, places, noise)
    simulation = GaussianSimulation(kriging, scores, 400, rng)
    fields, (weights, variances) = simulation.realise(targets), kriging.weights(targets)
    np.testing.assert_allclose(fields.mean(axis=1), weights @ scores, atol=1e-4)
    assert fields.var(axis=1).mean() == pytest.approx(variances.mean(), rel=0.05)
    with limited_threads(1):
        np.testing.assert_allclose(simulation.realise(targets[:99]), fields[:99], atol=1e-4)


def test_the_fit_finds_the_nugget_and_the_variance_within_a_block(rng):
    holes, depths = np.divmod(np.arange(6000), 60)
    places = np.column_stack([rng.uniform(0, 400, (100, 2))[holes], 2.0 * depths])
    scores = Waves(VARIOGRAM, 1, rng).at(places)[:, 0] + rng.normal(0, 0.5, len(places))
    ladder = (("exponential", 1), ("gaussian", 1), ("exponential", 6))
    fitted = PairFit(ladder, 0.5, hole_effect=False).fit(places, holes, scores)
    lags = np.array([[0, 0, 2], [0, 0, 6], [0, 0, 30], [30, 0, 0.0]])
    expected = 0.25 + semivariances(VARIOGRAM, lags)
    np.testing.assert_allclose(semivariances(fitted, lags), expected, rtol=0.15)
