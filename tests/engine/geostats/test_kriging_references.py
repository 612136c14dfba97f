"""Kriging against gstat's and PyKrige's answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pykrige import OrdinaryKriging, OrdinaryKriging3D, UniversalKriging, UniversalKriging3D

from orefield.engine.geostats.kriging import Kriging
from orefield.engine.geostats.solvers import far_field
from orefield.engine.geostats.variogram import SHAPES, Structure, Variogram
from orefield.engine.geostats.variogram_text import parse_variogram

# From gstat's vignette. Its exponential range is a third of the practical one.
LOG_ZINC = parse_variogram("0.05066243 nugget + 0.59060780 spherical(897.0209)")
LOG_ZINC_LESS_DRIFT = parse_variogram(f"0.05712231 nug + 0.17641559 exp({3 * 340.3201})")


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


def xy(rows):
    return np.column_stack([rows["x"], rows["y"]]).astype(float)


def pykrige_model(shape):
    # PyKrige's Gaussian reaches 1 - 1/e at 4/7 of its range, and ours at 1/√3.
    length = 40 * 7 / 4 / 3**0.5 if shape == "gaussian" else 40
    return {
        "variogram_model": shape,
        "variogram_parameters": {"psill": 2.0, "range": length, "nugget": 0.1},
    }


@pytest.mark.parametrize("kind", ["ok", "uk"])
def test_meuse_grid_and_leave_one_out_equal_gstat(real_data, kind):
    samples, grid = (table(real_data / "meuse" / name) for name in ("meuse.csv", "meuse_grid.csv"))
    at_samples, at_grid = (np.sqrt(t["dist"]) if kind == "uk" else None for t in (samples, grid))
    model = Kriging(LOG_ZINC if kind == "ok" else LOG_ZINC_LESS_DRIFT)
    fitted = model.fit(xy(samples), np.log(samples["zinc"]), at_samples)
    for kriged, name in [
        (fitted.predict(xy(grid), at_grid), "meuse_grid_kriged.csv"),
        (fitted.leave_one_out(), "meuse_loo.csv"),
    ]:
        gstat = table(real_data / "gstat_reference" / name)
        assert_allclose(kriged, [gstat[f"{kind}_pred"], gstat[f"{kind}_var"]], rtol=0, atol=1e-9)


def test_meuse_leave_one_out_scores_equal_gstat(meuse):
    places, zinc = meuse
    estimate, variance = Kriging(LOG_ZINC).fit(places, np.log(zinc)).leave_one_out()
    errors = estimate - np.log(zinc)
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(0.391804, abs=1e-6)
    assert np.mean(errors**2 / variance) == pytest.approx(0.8185, abs=1e-4)


def test_block_kriging_equals_gstats_published_test(meuse):
    fitted = Kriging(parse_variogram("2.42e4 nugget + 1.34e5 spherical(800)"), 40).fit(*meuse)
    kriged = fitted.predict(np.array([[181170, 333250]]), block=(40, 40))
    assert_allclose(np.ravel(kriged), [268.7324, 19568.76], rtol=3e-7)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("azimuth", [None, 35, 120])
@pytest.mark.parametrize("kind", ["global", "nearest", "universal"])
def test_two_dimensions_equal_pykrige(rng, shape, azimuth, kind):
    places, targets = rng.uniform(0, 100, (150, 2)), rng.uniform(-20, 120, (1500, 2))
    values = rng.normal(size=150)
    ranges = (40,) if azimuth is None else (40, 16)
    variogram = Variogram(0.1, (Structure(shape, 2, ranges, azimuth or 0),))
    options = pykrige_model(shape)
    if azimuth:
        options |= {"anisotropy_scaling": 40 / 16, "anisotropy_angle": 90 - azimuth}
    if kind == "universal":
        peer = UniversalKriging(*places.T, values, drift_terms=["regional_linear"], **options)
    else:
        peer = OrdinaryKriging(*places.T, values, **options)
    local = {"backend": "loop", "n_closest_points": 13} if kind == "nearest" else {}
    model = Kriging(variogram, local.get("n_closest_points"), kind == "universal")
    expected = peer.execute("points", *targets.T, **local)
    assert_allclose(model.fit(places, values).predict(targets), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", ["global", "nearest", "universal"])
def test_three_dimensions_equal_pykrige(rng, shape, kind):
    places, targets = rng.uniform(0, 60, (200, 3)), rng.uniform(0, 60, (800, 3))
    values = rng.normal(size=200)
    variogram = Variogram(0.1, (Structure(shape, 2, (40, 20, 10), azimuth=25),))
    options = pykrige_model(shape) | {
        "anisotropy_scaling_y": 2,
        "anisotropy_scaling_z": 4,
        "anisotropy_angle_z": 90 - 25,
    }
    if kind == "universal":
        peer = UniversalKriging3D(*places.T, values, drift_terms=["regional_linear"], **options)
    else:
        peer = OrdinaryKriging3D(*places.T, values, **options)
    local = {"backend": "loop", "n_closest_points": 20} if kind == "nearest" else {}
    model = Kriging(variogram, local.get("n_closest_points"), kind == "universal")
    expected = peer.execute("points", *targets.T, **local)
    assert_allclose(model.fit(places, values).predict(targets), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("neighbours", [0, 24])
def test_the_short_cuts_for_dense_grids_equal_pykrige(rng, monkeypatch, shape, neighbours):
    expansions, expand = [], far_field.expand
    monkeypatch.setattr(far_field, "expand", lambda *a: expansions.append(e := expand(*a)) or e)
    places, values = rng.uniform(0, 100, (400, 2)), rng.normal(size=400)
    axis = np.linspace(30, 55, 150)
    cells = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    model = Kriging(Variogram(0.1, (Structure(shape, 2, (40,)),)), neighbours)
    kriged = np.array(model.fit(places, values).predict(cells))
    peer = OrdinaryKriging(*places.T, values, **pykrige_model(shape))
    local = {"backend": "loop", "n_closest_points": neighbours} if neighbours else {}
    expected = peer.execute("points", *cells[::13].T, **local)
    assert_allclose(kriged[:, ::13], expected, rtol=0, atol=2e-9)
    assert any(expansions) == (neighbours == 0)
