import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from orefield.engine.errors import InputError
from orefield.engine.geostats.covariance import semivariances
from orefield.engine.geostats.fitting import experimental
from orefield.engine.geostats.fitting.experimental import experimental_variogram
from orefield.engine.geostats.variogram import SHAPES, Structure, Variogram
from orefield.engine.geostats.variogram_fit import VariogramSettings, fit_variogram
from orefield.engine.geostats.variogram_text import parse_variogram


def test_meuse_lags_equal_gstats_published_ones(meuse):
    lags = np.array(experimental_variogram(meuse[0], np.log(meuse[1])).omnidirectional()).T
    published = [
        [57, 79.29244, 0.1234479],
        [299, 163.97367, 0.2162185],
        [419, 267.36483, 0.3027859],
        [415, 1543.20248, 0.5748227],
    ]
    assert len(lags) == 15
    assert_allclose(lags[[0, 1, 2, 14]], published, rtol=1e-6)


def test_the_default_fit_on_log_zinc_is_gstats(meuse):
    variogram = fit_variogram(meuse[0], np.log(meuse[1])).variogram
    (structure,) = variogram.structures
    assert structure.shape == "spherical"
    found = [variogram.nugget, structure.sill, *structure.ranges]
    assert_allclose(found, [0.05066243, 0.59060780, 897.0209], rtol=1e-3)


@pytest.mark.parametrize("first_azimuth", [0, 20])
def test_directions_hold_the_pairs_within_their_tolerance(rng, first_azimuth):
    places, values = rng.uniform(0, 100, (200, 2)), rng.normal(size=200)
    binned = experimental_variogram(places, values, 5, 40, first_azimuth)
    i, j = np.triu_indices(200, 1)
    east, north = (places[j] - places[i]).T
    for sector in (0, 3, 7, 11):
        off = (np.degrees(np.arctan2(east, north)) - binned.azimuths[sector] + 90) % 180 - 90
        lag = np.digitize(np.hypot(east, north), binned.edges) - 1
        kept = (np.abs(off) < 22.5) & (lag < len(binned.edges) - 1)
        pairs = np.bincount(lag[kept])
        lags = binned.directional(sector)
        assert_array_equal(lags.pairs, pairs)
        squares = np.bincount(lag[kept], (values[i] - values[j])[kept] ** 2)
        assert_allclose(lags.semivariance, squares / pairs / 2)


def test_a_share_of_the_pairs_stands_for_all(rng, monkeypatch):
    places = rng.uniform(0, 100, (4000, 2))
    values = np.sin(places[:, 0] / 5) + rng.normal(0, 0.3, 4000)
    whole = experimental_variogram(places, values).omnidirectional()
    monkeypatch.setattr(experimental, "_MOST_PAIRS", 2_000_000)
    part = experimental_variogram(places, values).omnidirectional()
    assert part.pairs.sum() < whole.pairs.sum() / 3
    assert_allclose(part.semivariance[-14:], whole.semivariance[-14:], rtol=0.06)


@pytest.mark.parametrize("azimuth", [30, 115])
def test_a_known_anisotropy_is_found(rng, gaussian_field, azimuth):
    truth = parse_variogram(f"0.05 nugget + 1 spherical(30, 8, azimuth={azimuth})")
    places = rng.uniform(0, 100, (800, 2))
    values = gaussian_field(truth, places)
    found = fit_variogram(places, values).variogram.structures[-1]
    assert found.azimuth == pytest.approx(azimuth, abs=8)
    assert 2.5 < found.ranges[0] / found.ranges[1] < 5.5
    assert fit_variogram(places, values, VariogramSettings(anisotropy=False)).variogram.is_isotropic


@pytest.mark.parametrize("seed", range(8))
def test_no_anisotropy_is_found_where_there_is_none(rng, gaussian_field, seed):
    truth, places = parse_variogram("0.2 nugget + 1 spherical(20)"), rng.uniform(0, 100, (400, 2))
    found = fit_variogram(places, gaussian_field(truth, places, seed)).variogram
    assert found.is_isotropic
    lags = np.array([[4.0, 0], [10, 0], [20, 0]])
    assert_allclose(semivariances(found, lags), semivariances(truth, lags), rtol=0.35)


def test_one_freak_assay_does_not_hide_the_structure(rng, gaussian_field):
    places = rng.uniform(0, 100, (500, 2))
    values = 10 + gaussian_field(parse_variogram("0.05 nugget + 1 spherical(30)"), places)
    places[0], values[0] = places[1] + 0.5, 40
    assert fit_variogram(places, values).variogram.structures[-1].ranges[0] > 15


def test_noise_is_nearly_all_nugget(rng):
    found = fit_variogram(rng.uniform(0, 100, (900, 2)), rng.normal(size=900)).variogram
    assert semivariances(found, np.array([[3.0, 0]]))[0] > 0.9


def test_the_fit_scales_with_the_units(meuse):
    plain = fit_variogram(*meuse).variogram
    scaled = fit_variogram(meuse[0] / 1000, meuse[1] * 1e-6).variogram
    lags = np.array([[50.0, 0], [400, 300]])
    assert_allclose(
        semivariances(scaled, lags / 1000) * 1e12, semivariances(plain, lags), rtol=1e-6
    )


@pytest.mark.parametrize(
    ("count", "constant", "cause"), [(9, False, "Too few samples"), (50, True, "constant")]
)
def test_hopeless_data_is_refused_by_its_cause(rng, count, constant, cause):
    with pytest.raises(InputError, match=cause):
        fit_variogram(rng.random((count, 2)), np.ones(count) if constant else rng.random(count))


@pytest.mark.parametrize("shape", SHAPES)
def test_ranges_are_practical_ranges(shape):
    at_range = semivariances(parse_variogram(f"1 nug + 1 {shape}(70)"), np.array([[0, 70.0]]))[0]
    assert at_range == pytest.approx(2 if shape == "spherical" else 2 - np.exp(-3), abs=1e-13)


sizes = st.floats(1e-9, 1e9).map(lambda size: float(f"{size:.6g}"))
structures = st.builds(
    Structure,
    st.sampled_from(SHAPES),
    sizes,
    st.lists(sizes, min_size=2, max_size=3).map(tuple),
    st.integers(-180, 360),
    st.integers(-90, 90),
)


@given(st.builds(Variogram, sizes, st.lists(structures, max_size=3).map(tuple)))
def test_text_round_trips(variogram):
    assert parse_variogram(str(variogram)) == variogram


@given(st.text("0123456789.,+-e ()=nugsphazimt", max_size=30))
def test_any_text_is_read_or_refused_plainly(text):
    try:
        assert parse_variogram(text).sill > 0
    except InputError as error:
        assert "variogram" in str(error) or "range" in str(error)


@pytest.mark.parametrize(
    "text", ["5e-2 NUG+5.9e-1*Sph( 8.97e+2 )", " 0.59 spherical(897) + 0.05 Nug(0) "]
)
def test_other_spellings(text):
    assert str(parse_variogram(text)) == "0.05 nugget + 0.59 spherical(897)"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 spherical(897,5)", "one number or two"),
        ("0,05 nugget + 1 spherical(9)", "decimal points"),
        ("1 cubic(5)", "none of"),
        ("1 spherical", "no range"),
        ("1 spherical(0)", "above zero"),
        ("-1 spherical(5)", "sill"),
        ("0 nugget", "add up to zero"),
        ("1 spherical(5, azimuth=40)", "two ranges"),
    ],
)
def test_bad_text_is_refused_by_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_variogram(text)


@pytest.mark.parametrize("apart", [2_000, 50_000])
def test_two_far_apart_prospects_give_the_variogram_within_them(rng, gaussian_field, apart):
    truth = parse_variogram("0.1 nugget + 1 spherical(25)")
    places = np.vstack([rng.uniform(0, 100, (150, 2)), rng.uniform(0, 100, (150, 2)) + apart])
    found = fit_variogram(places, gaussian_field(truth, places)).variogram
    lags = np.array([[5.0, 0], [12, 0], [30, 0]])
    assert_allclose(semivariances(found, lags), semivariances(truth, lags), rtol=0.4)
