import numpy as np
import pytest
import skgstat


@pytest.fixture(scope="session")
def meuse():
    """The coordinates and zinc of the Meuse samples, which scikit-gstat ships."""
    coordinates, zinc = skgstat.data.meuse(variable="zinc")["sample"]
    return coordinates.astype(float), zinc.ravel().astype(float)


@pytest.fixture
def gaussian_field():
    """Draws a field with a known variogram at given places."""
    from orefield.engine.geostats.covariance import semivariances

    def draw(variogram, places, seed=0):
        lags = (places[:, None] - places).reshape(-1, places.shape[1])
        covariances = variogram.sill - semivariances(variogram, lags).reshape(len(places), -1)
        factor = np.linalg.cholesky(covariances + 1e-9 * np.eye(len(places)))
        return factor @ np.random.default_rng(seed).normal(size=len(places))

    return draw
