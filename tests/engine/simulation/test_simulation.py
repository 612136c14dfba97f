"""KD-ADS: its equations, worked by hand, and its laws."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from orefield.benchmarks import realisations
from orefield.engine.covariate import Covariate, CovariateLayer
from orefield.engine.errors import InputError
from orefield.engine.geostats.bounds import ensemble_bounds
from orefield.engine.geostats.variogram_text import parse_variogram
from orefield.engine.grid import Grid
from orefield.engine.map_area import MapArea
from orefield.engine.parallel import limited_threads
from orefield.engine.samples import Samples
from orefield.engine.simulation import neighbourhood, weights
from orefield.engine.simulation.ensemble import simulate
from orefield.engine.simulation.gaussian_field import GaussianField
from orefield.engine.simulation.grid_statistics import (
    Copying,
    connectivity,
    grid_variogram,
    jensen_shannon,
)
from orefield.engine.simulation.hold_out import random_fifth, simulate_held_out
from orefield.engine.simulation.settings import (
    FOR_CLASSES,
    PUBLISHED,
    RECOMMENDED,
    VARIANTS,
    WITH_AN_IMAGE,
)
from orefield.engine.simulation.simulation import Simulation
from orefield.engine.validation.hold_out import Split
from orefield.engine.validation.scores import fair_crps

GRID = Grid(1000, 2000, 10, 60, 50)
AREA = MapArea(GRID)
CENTRES = GRID.centres()


def test_equations_1_to_3():
    assert weights.spatial_weight(np.array([0, 1, 4.0]), PUBLISHED).tolist() == [1, 0.75, 0.01]
    # The least is 0, the median 4 and the upper quartile 6.
    found = weights.value_weight(np.array([0, 1, 2, 3, 4, 5, 6, 7, 80.0]), PUBLISHED)
    assert found[[0, 2, 4, 5, 6, 8]] == pytest.approx(
        [0.75, 0.307516, 0.144735, 0.8, 1.2, 5], abs=1e-6
    )
    assert weights.value_weight(np.array([0, 0, 0, 1.0]), PUBLISHED).tolist() == [1] * 4
    found = weights.structure_weight(np.array([799, 800, 0]), np.array([0.5, 0.5, 0]), 800)
    assert found == pytest.approx([2.055606, 1.4, 1], abs=1e-6)


def test_equation_4_and_the_path_that_it_draws(survey, rng):
    prepared = Simulation().prepare(AREA, survey[0])
    product = np.prod(list(prepared.path_weights.values()), axis=0)
    np.testing.assert_array_equal(prepared.sampler()._task.path_weights, product)
    paths = [weights.draw_path(np.array([1, 2, 5.0]), np.zeros(3), rng) for _ in range(4000)]
    assert np.bincount([path[0] for path in paths]) / 4000 == pytest.approx(
        [1 / 8, 2 / 8, 5 / 8], abs=0.02
    )
    assert np.mean([path.tolist() == [2, 1, 0] for path in paths]) == pytest.approx(
        5 / 8 * 2 / 3, abs=0.02
    )
    assert weights.draw_path(np.array([1e-9, 1e9]), np.array([1, 0]), rng).tolist() == [0, 1]


def test_equations_5_to_8():
    values = np.array([1, 2, 3, 10.0, 999])
    assert neighbourhood.local_statistics(values, 4) == pytest.approx((4, 12.5, 1.018234), abs=1e-6)
    assert neighbourhood.local_statistics(values, 5)[2] == pytest.approx(stats.skew(values))
    factors = [neighbourhood.variogram_factor(2.0, current) for current in (2.0, 1.0, 3.0, 0.0)]
    assert factors == pytest.approx([1, 1.380797, 0.619203, 1.482014], abs=1e-6)
    grounds = [(0.09, 3), (1.01, 3), (0.5, 3), (0.5, -3)]
    assert [neighbourhood.kind_of_ground(*ground, (0.1, 1.0)) for ground in grounds] == [0, 1, 2, 3]


def test_the_search_goes_out_octagon_by_octagon_and_visits_each_cell_once():
    offsets = neighbourhood.Offsets.of(replace(RECOMMENDED, radius=8))
    cells = list(zip(offsets.rows.tolist(), offsets.columns.tolist(), strict=True))
    assert len(set(cells)) == len(cells) and (np.diff(offsets.rings) >= 0).all()
    assert {(12, 4), (8, 8), (0, -12)} <= set(cells) and not {(12, 5), (9, 9), (0, 0)} & set(cells)


@pytest.fixture(scope="module")
def survey():
    """Samples of a lognormal field, of which the first two share a cell, and the field."""
    rng = np.random.default_rng(0)
    smooth = gaussian_filter(rng.normal(size=GRID.shape), 3)
    truth = np.exp(smooth / smooth.std())
    cells = rng.choice(truth.size, 150, replace=False)
    cells[1] = cells[0]
    places = CENTRES.reshape(-1, 2)[cells] + rng.uniform(-4, 4, (150, 2))
    return Samples("Cu", places, truth.ravel()[cells] * rng.uniform(0.9, 1.1, 150)), truth


def simulated(settings, samples, image=None, count=4, area=AREA, are_classes=False, **more):
    fields = np.empty((count, *GRID.shape))
    prepared = Simulation(settings, are_classes).prepare(area, samples, image, **more)
    simulate(prepared, count, fields)
    return fields, prepared


@pytest.mark.parametrize("settings", [RECOMMENDED, PUBLISHED, WITH_AN_IMAGE])
def test_realisations_honour_the_samples_and_the_mask_on_any_threads(survey, settings):
    (samples, truth), mask = survey, np.ones(GRID.shape, dtype=np.uint8)
    mask[:9, :20] = 0
    image = (
        np.where(mask[:37, :11], -truth[:37, :11], np.nan) if settings is WITH_AN_IMAGE else None
    )
    fields, prepared = simulated(settings, samples, image, area=MapArea(GRID, mask))
    expected = np.append([samples.values[:2].mean()] * 2, samples.values[2:])
    rows, columns = GRID.cells_of(samples.coordinates).T
    for field in fields:
        np.testing.assert_allclose(
            field[rows, columns], np.where(mask[rows, columns], expected, np.nan), 1e-6
        )
        np.testing.assert_array_equal(np.isnan(field), mask == 0)
    copied = np.delete(fields[0].ravel(), rows * GRID.columns + columns)
    copied = copied[~np.isnan(copied)]
    if settings is PUBLISHED:
        assert np.isin(copied, prepared.image.values.astype(np.float32)).all()
    else:
        assert expected.min() - 1e-6 <= copied.min() and copied.max() <= expected.max() + 1e-6
    with limited_threads(1):
        np.testing.assert_array_equal(
            simulated(settings, samples, image, 2, MapArea(GRID, mask))[0], fields[:2]
        )


def test_the_default_follows_the_truth_and_keeps_the_variance_that_kriging_loses(survey):
    samples, truth = survey
    fields, prepared = simulated(RECOMMENDED, samples, count=20)
    skills = [
        np.corrcoef(each.ravel(), truth.ravel())[0, 1]
        for each in (fields.mean(axis=0), prepared.kriged)
    ]
    assert skills[0] > skills[1] - 0.05
    assert fields.var(axis=(1, 2)).mean() > prepared.kriged.var()
    assert 0.8 < np.mean((fields.min(axis=0) <= truth) & (truth <= fields.max(axis=0))) < 0.99


def test_a_small_window_between_samples_keeps_its_uncertainty(survey):
    few = replace(survey[0], coordinates=survey[0].coordinates[:40], values=survey[0].values[:40])
    gaps = KDTree(few.coordinates).query(CENTRES[10:-10, 10:-10])[0]
    x, y = CENTRES[10:-10, 10:-10][np.unravel_index(gaps.argmax(), gaps.shape)]
    fields, prepared = simulated(
        RECOMMENDED, few, count=24, area=MapArea(Grid(x - 15, y + 12, 0.5, 60, 50))
    )
    spread = prepared.guide.scale.forward(fields).std(axis=0).mean()
    assert spread == pytest.approx(prepared.guide.deviation.mean(), rel=0.35)


def test_each_module_is_on_by_default_and_changes_the_result(survey):
    assert (
        VARIANTS["KD-ADS"] == (RECOMMENDED.knowledge_driven, RECOMMENDED.adaptive) == (True, True)
    )
    fields = [
        simulated(
            replace(RECOMMENDED, knowledge_driven=path, adaptive=adaptive), survey[0], count=1
        )[0]
        for path, adaptive in VARIANTS.values()
    ]
    assert all(np.mean(fields[i] != fields[j]) > 0.5 for i in range(4) for j in range(i))


def test_the_unit_and_the_origin_change_nothing(survey):
    samples = survey[0]
    expected, fields = simulated(RECOMMENDED, samples, count=1)[0], np.empty((1, *GRID.shape))
    moved = replace(samples, coordinates=samples.coordinates + 2**22, values=samples.values * 1e-6)
    area = MapArea(replace(GRID, left=GRID.left + 2**22, top=GRID.top + 2**22))
    simulate(Simulation().prepare(area, moved), 1, fields)
    np.testing.assert_allclose(fields * 1e6, expected, 1e-5)


def test_a_covariate_that_knows_the_field_guides_the_match(survey):
    samples, truth = survey
    few = replace(samples, coordinates=samples.coordinates[:50], values=samples.values[:50])
    layer = CovariateLayer(
        Covariate("magnetics"), truth[tuple(GRID.cells_of(few.coordinates).T)], truth
    )
    alone, guided = (
        simulated(RECOMMENDED, few, count=8, layers=layers)[0] for layers in ([], [layer])
    )
    assert (
        np.abs(guided.mean(axis=0) - truth).mean() < 0.7 * np.abs(alone.mean(axis=0) - truth).mean()
    )


def test_classes_keep_their_codes_and_their_pattern(rng):
    smooth = gaussian_filter(rng.normal(size=(120, 120)), 4)
    shells = np.array([7.0, -2, 30])[np.digitize(smooth / smooth.std(), [-0.5, 0.5])]
    samples = Samples("rock", CENTRES[[5, 5, 5, 30], [5, 5, 5, 6]], np.array([30, -2, -2, -2.0]))
    (field,), _ = simulated(FOR_CLASSES, samples, shells, 1, are_classes=True)
    assert set(field.ravel()) == {7, -2, 30} and field[5, 5] == -2
    alike = [np.mean(each[1:] == each[:-1]) for each in (field, shells)]
    assert alike[0] == pytest.approx(alike[1], abs=0.04)
    assert np.mean(field[1:] + field[:-1] == 37) < 0.002  # in the image, 7 never touches 30
    with pytest.raises(InputError, match="lacks these classes of the samples: -1"):
        simulated(
            FOR_CLASSES, replace(samples, values=samples.values + 1), shells, are_classes=True
        )


@pytest.mark.parametrize("settings", [RECOMMENDED, PUBLISHED])
def test_held_out_values_reach_no_prediction(survey, settings):
    samples = survey[0]
    held_out = random_fifth(AREA, samples, 0)
    assert held_out[0] == held_out[1] and held_out.sum() in (30, 31)
    changed = replace(samples, values=np.where(held_out, 1e3, samples.values))
    first, second = (
        simulate_held_out(Simulation(settings), AREA, Split(s, held_out), 2).outcomes
        for s in (samples, changed)
    )
    for name, outcome in first.items():
        np.testing.assert_array_equal(outcome.predicted, second[name].predicted)


def test_gaussian_fields_have_their_variogram(rng):
    field = GaussianField(
        parse_variogram("0.2 nugget + spherical(200, 50, azimuth=45)"), GRID.shape, 10
    )
    draws = np.array([field.draw(rng) for _ in range(40)])
    along, across = draws[:, 3:, :-3] - draws[:, :-3, 3:], draws[:, 3:, 3:] - draws[:, :-3, :-3]
    assert [np.mean(along**2) / 2, np.mean(across**2) / 2] == pytest.approx(
        [0.513, 1.167], rel=0.06
    )


def test_statistics_against_values_worked_by_hand(rng):
    field = np.array([[0, 1, 3], [2, np.nan, 3.0]])
    assert grid_variogram(field, np.array([1, 2, 5])) == pytest.approx(
        [9 / 8, 10 / 4, np.nan], nan_ok=True
    )
    assert connectivity(np.array([[1, 1, 1, 0, 1]]) > 0, np.array([2]), 1).tolist() == [0.5]
    assert [
        jensen_shannon(np.zeros(4), other) for other in (np.zeros(9), np.ones(9))
    ] == pytest.approx([0, 1])
    assert Copying.of(np.array([[11, 12, 5], [21, 90, -1]]), 10) == (0.6, 0.6)
    assert fair_crps(np.array([0.0]), np.array([[1.0], [3.0]])) == 1
    draws = rng.normal(size=(31, 20_000))
    lower, upper = ensemble_bounds(draws[1:])
    assert np.mean((lower < draws[0]) & (draws[0] < upper)) == pytest.approx(0.9, abs=0.012)


@pytest.mark.usefixtures("real_data")
class TestOnRealData:
    def test_walker_lake(self):
        found = realisations.walker_lake()
        assert (
            found["r of one"] >= 0.55 and found["RMSE of the mean"] <= 156 and found["CRPS"] <= 77.7
        )
        assert 0.86 <= found["Coverage"] <= 0.95 and found["Variogram error"] <= 0.25
        assert (found["Mean"], found["P99"]) == (
            pytest.approx(278, rel=0.04),
            pytest.approx(1010, rel=0.1),
        )

    def test_stone_wall(self):
        found = realisations.unconditional("ti_stonewall", False)
        assert found["Variogram error"] <= 0.15 and found["Largest copied patch"] <= 0.02

    def test_strebelle(self):
        found = realisations.unconditional("ti_strebelle", True)
        assert abs(found["Mean less the image's"]) <= 0.03
        assert found["Connectivity error"] <= 0.1 and found["Largest copied patch"] <= 0.02
