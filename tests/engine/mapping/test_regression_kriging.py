import numpy as np
import pytest
from numpy.testing import assert_allclose

from orefield.engine.covariate import Covariate
from orefield.engine.datasets.synthetic_district import make_district
from orefield.engine.errors import InputError
from orefield.engine.mapping.models import fit_model
from orefield.engine.mapping.points import Points
from orefield.engine.mapping.regression_kriging import RegressionKriging
from orefield.engine.parallel import limited_threads
from orefield.engine.validation.intervals import ErrorModel, HeldOut

COVARIATES = (Covariate("magnetics"), Covariate("gravity"), Covariate("rock", is_class=True))


@pytest.fixture(scope="module")
def district():
    return make_district(seed=3)


def look_up(district, places):
    """The points with their covariates, and the true grade at each."""
    grid = district.grid
    columns, rows = ((places - [grid.left, grid.top]) * [1, -1] // grid.cell_size).astype(int).T
    layers = np.stack([district.magnetics, district.gravity, district.lithology], axis=-1)
    return Points(places, layers[rows, columns], COVARIATES), district.truth[rows, columns]


@pytest.fixture(scope="module")
def survey(district):
    return look_up(district, district.sample_coordinates)[0], district.sample_values


@pytest.fixture(scope="module")
def small_survey(survey):
    return survey[0].subset(np.arange(120)), survey[1][:120]


@pytest.fixture(scope="module")
def cells(district):
    return look_up(district, district.grid.centres(district.grid.thinned(5000)).reshape(-1, 2))


@pytest.fixture(scope="module")
def fitted(survey):
    return RegressionKriging().fit(*survey)


def rmse(errors):
    return np.sqrt(np.mean(errors**2))


def test_the_blend_is_nearer_the_truth_than_any_single_model(survey, cells):
    points, truth = cells
    models = ["Automatic", "RF", "RF-OK", "RF-UK", "OK", "UK", "IDW"]
    errors = {m: rmse(fit_model(m, *survey, 0).predict(points).estimate - truth) for m in models}
    assert min(errors, key=errors.get) == "Automatic"
    assert errors["RF-OK"] < errors["RF"]


def test_bounds_and_probabilities_hold_for_new_samples(fitted, cells, rng):
    points, truth = cells
    assays = truth * rng.lognormal(0, 0.12, len(truth))
    maps = fitted.maps(points, threshold=60)
    within = (maps["lower"] <= assays) & (assays <= maps["upper"])
    assert 0.86 <= within.mean() <= 0.95
    for key in (maps["estimate"], fitted.distance_to_samples(points.coordinates)):
        assert min(within[third].mean() for third in np.array_split(np.argsort(key), 3)) >= 0.82
    for low, high in [(0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)]:
        members = (low <= maps["exceedance"]) & (maps["exceedance"] <= high)
        happened = np.mean(assays[members] > 60)
        assert happened == pytest.approx(maps["exceedance"][members].mean(), abs=0.1)


def test_the_maps_agree_with_each_other(fitted, cells):
    maps = fitted.maps(cells[0])
    assert (maps["lower"] >= 0).all() and (maps["lower"] <= maps["estimate"]).all()
    assert (maps["estimate"] <= maps["upper"]).all()
    assert_allclose(maps["trend"] + maps["residual"], maps["estimate"])
    one = cells[0].subset([100])
    at_upper = fitted.maps(one, ["exceedance"], maps["upper"][100])["exceedance"]
    assert at_upper == pytest.approx(0.05, abs=0.02)


def test_new_classes_and_strange_values_are_mapped_but_outside_applicability(fitted, survey):
    known = survey[0].subset(np.arange(50))
    assert fitted.maps(known)["applicability"].all()
    for column, value in [(2, 99), (0, 1e5)]:
        values = known.table.copy()
        values[:, column] = value
        maps = fitted.maps(Points(known.coordinates, values, COVARIATES))
        assert not maps["applicability"].any()
        assert ((maps["estimate"] > 0) & (maps["estimate"] < survey[1].max())).all()


def test_samples_and_cells_without_covariates_still_count(survey, cells, rng):
    (samples, assays), (points, truth) = survey, cells

    def with_gaps(points):
        gaps = (points.coordinates[:, :1] < 506_000) | (rng.random(points.table.shape) < 0.1)
        return Points(points.coordinates, np.where(gaps, np.nan, points.table), COVARIATES)

    estimate = fit_model("Automatic", with_gaps(samples), assays, 0).predict(with_gaps(points))[0]
    alone = fit_model("OK", samples, assays, 0).predict(points).estimate
    assert rmse(estimate - truth) < rmse(alone - truth)


def test_importance_ranks_what_the_truth_depends_on(survey, rng):
    samples, values = survey
    noisy = np.column_stack([samples.table, rng.normal(size=len(values))])
    points = Points(samples.coordinates, noisy, (*COVARIATES, Covariate("noise")))
    shares = dict(RegressionKriging("RF", folds=2).fit(points, values).importances)
    assert max(shares, key=shares.get) == "magnetics" and shares["noise"] < 0.02


@pytest.mark.parametrize("repeats", [1, 2], ids=["single", "each sample twice"])
@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_scores_nothing(survey, seed, repeats):
    members = np.tile(np.arange(300), repeats)
    noise = np.random.default_rng(seed).normal(size=300)[members]
    fitted = RegressionKriging(folds=5).fit(survey[0].subset(members), noise)
    assert -0.1 < fitted.mapped_area.scores.r2 <= 0.02


def test_units_origin_row_order_and_threads_change_nothing(small_survey, cells, rng):
    (samples, values), points = small_survey, cells[0].subset(np.arange(0, 4000, 20))
    expected = RegressionKriging(folds=3).fit(samples, values).maps(points, threshold=50)

    def converted(points):
        return Points(points.coordinates / 1000 - 400, points.table * [1e-7, 1e5, 1], COVARIATES)

    order = rng.permutation(len(values))
    with limited_threads(1):
        fitted = RegressionKriging(folds=3).fit(
            converted(samples.subset(order)), values[order] * 1e-6
        )
        maps = fitted.maps(converted(points), threshold=50e-6)
    for name in ("estimate", "lower", "upper"):
        assert_allclose(maps[name] * 1e6, expected[name], rtol=1e-4)
    assert_allclose(maps["exceedance"], expected["exceedance"], atol=1e-4)


def test_one_assay_above_detection_gives_a_sound_map(small_survey, cells):
    values = np.append(9.0, np.full(119, 0.25))
    maps = RegressionKriging(folds=3).fit(small_survey[0], values).maps(cells[0])
    assert all(np.isfinite(values).all() for values in maps.values())
    assert np.median(maps["estimate"]) == pytest.approx(0.3, abs=0.1)


def test_negative_values_are_mapped_as_they_are(small_survey, cells):
    maps = RegressionKriging(folds=3).fit(small_survey[0], -small_survey[1]).maps(cells[0])
    assert np.corrcoef(maps["estimate"], -cells[1])[0, 1] > 0.7
    assert (maps["lower"] < maps["estimate"]).all()


def test_too_few_samples_are_refused(survey):
    with pytest.raises(InputError, match="at least 30"):
        RegressionKriging().fit(survey[0].subset(np.arange(20)), survey[1][:20])


def test_bounds_recover_a_known_spread_that_grows_with_level_and_distance(rng):
    predicted, distance = rng.uniform(10, 100, 20_000), rng.exponential(1, 20_000)
    spread = 0.1 * predicted * np.sqrt(1 + distance)
    model = ErrorModel(HeldOut(predicted + spread * rng.normal(size=20_000), predicted, distance))
    lower, upper = model.bounds(predicted, distance)
    assert np.quantile(np.abs((upper - lower) / (2 * 1.645 * spread) - 1), 0.9) < 0.12


@pytest.mark.parametrize("layout", ["one line", "a prospect and a few outposts"])
def test_awkward_layouts_give_a_sound_map(rng, layout):
    places = np.linspace([0, 0], [500, 200], 40)
    if layout != "one line":
        places = np.vstack([rng.uniform(0, 200, (34, 2)), rng.uniform(0, 200, (6, 2)) + 9000])
    samples, values = Points(places, np.empty((40, 0))), 5 + np.sin(places[:, 0] / 60)
    fitted = RegressionKriging(folds=2).fit(samples, values)
    assert_allclose(fitted.maps(samples)["estimate"], values, atol=0.3)
    assert np.isfinite(fitted.validate_on_new_ground().scores.rmse)
