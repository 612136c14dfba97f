"""The grade model's laws, on a small porphyry and with few trees."""

from dataclasses import replace

import numpy as np
import pytest

from orefield.benchmarks.holes.deposits import composites_of
from orefield.benchmarks.support.scikit_forests import scikit_twin
from orefield.engine.datasets.synthetic_porphyry import make_porphyry
from orefield.engine.drillholes.spacing import Reach
from orefield.engine.errors import InputError
from orefield.engine.geostats.variogram import Structure
from orefield.engine.grades.comparison import CASE_D, CEILING, compare_grade_models
from orefield.engine.grades.grade_model import GradeModel
from orefield.engine.grades.hole_kriging import fit_hole_variogram
from orefield.engine.grades.hole_validation import fit_and_validate
from orefield.engine.grades.protocols import PUBLISHED, RECOMMENDED
from orefield.engine.grades.splits import checked_holes, hole_folds, matched_split
from orefield.engine.grid import Extent
from orefield.engine.learners.lattice_evaluation import Lattice
from orefield.engine.parallel import limited_threads
from orefield.engine.resources.block_grid import BlockArea, plan_blocks
from orefield.engine.resources.footprint import BlockFootprint
from orefield.engine.resources.shapes.domains import OTHER, Domains

QUICK = {
    "recommended": GradeModel(
        replace(RECOMMENDED, space=RECOMMENDED.space._replace(n_estimators=[8]), final_trees=20)
    ),
    "published": GradeModel(
        replace(
            PUBLISHED,
            space=PUBLISHED.space._replace(n_estimators=range(4, 9), max_depth=[5, 9, 14]),
        )
    ),
}


@pytest.fixture(scope="module")
def porphyry():
    return make_porphyry(1)


@pytest.fixture(scope="module")
def samples(porphyry):
    return composites_of(porphyry, 20)


def test_domains_help_in_held_out_holes(samples):
    folds = hole_folds(samples.holes, 5, 0)
    with_domains, without = (
        fit_and_validate(QUICK["recommended"], some, folds)[1].held_out.scores.rmse
        for some in (samples, samples.with_fields([]))
    )
    assert with_domains < without


def test_held_out_grades_and_logs_reach_no_model(samples, rng):
    held_out = hole_folds(samples.holes, 3, 0)[0]
    values, domains = samples.values.copy(), samples.domains.copy()
    values[held_out] = rng.lognormal(3, 1, held_out.sum())
    domains[held_out] = rng.choice([0, 1, 2, np.nan], domains[held_out].shape)
    honest, changed = (
        compare_grade_models(QUICK["recommended"], some, [held_out]).held_out
        for some in (samples, replace(samples, values=values, domains=domains))
    )
    assert len(honest) == 9
    for name, predictions in honest.items():
        assert np.array_equal(predictions.grades, changed[name].grades) == (name != CEILING)
    np.testing.assert_array_equal(honest[CASE_D].domains, changed[CASE_D].domains)
    assert honest[CEILING].scores.rmse < honest[CASE_D].scores.rmse


@pytest.mark.parametrize("rotation", [0, 35])
@pytest.mark.parametrize("protocol", QUICK)
def test_blocks_have_scikit_learns_values(samples, rng, protocol, rotation):
    model, grid = QUICK[protocol], plan_blocks(samples.coordinates, 0, 45, 30, rotation=rotation)
    fitted = model.fit(samples)
    twin = scikit_twin(fitted)
    centres = Lattice(grid.centres(np.zeros(3)), grid.steps, grid.shape)
    inside = rng.random(grid.shape) < 0.8
    points = grid.centres(np.argwhere(inside))
    at_centres = fitted.predict(points)
    if protocol == "published":
        shares, probabilities = fitted.shapes.on(centres, inside)
        np.testing.assert_allclose(probabilities[1], at_centres.probabilities[1], 0, 1e-9)
        np.testing.assert_array_equal(twin.shapes.on(centres, inside)[0], shares)
    else:
        shares = fitted.shapes.geometry.shares(points)
    ours, theirs = (
        e.estimator.by_variable[0].in_blocks(centres, inside, shares) for e in (fitted, twin)
    )
    np.testing.assert_allclose(ours, theirs, 0, 1e-9)
    assert 0.95 < np.corrcoef(ours, at_centres.grades)[0, 1] < 1


def test_a_block_is_the_mean_of_its_points(samples):
    fitted = QUICK["published"].fit(samples.with_fields([]))
    grid = plan_blocks(samples.coordinates, 0, 90, 60, rotation=20)
    indices = np.argwhere(np.ones(grid.shape))
    corners = np.argwhere(np.ones((2, 2, 2))) / 2 - 0.25
    expected = np.mean([fitted.predict(grid.centres(indices + c)).grades for c in corners], axis=0)
    centres = Lattice(grid.centres(np.zeros(3)), grid.steps, grid.shape)
    inside, shares = np.ones(grid.shape, dtype=bool), np.ones((len(indices), 1))
    found = fitted.estimator.by_variable[0].in_blocks(centres, inside, shares)
    np.testing.assert_allclose(found, expected, 0, 1e-9)


def test_origin_grade_unit_row_order_and_threads_change_nothing(samples, rng):
    model, places = QUICK["recommended"], samples.coordinates[::7] + 9
    expected = model.fit(samples).predict(places).grades
    shift = -samples.coordinates[0]
    moved = replace(samples, coordinates=samples.coordinates + shift, values=samples.values * 1e4)
    with limited_threads(1):
        found = (
            model.fit(moved.subset(rng.permutation(len(samples)))).predict(places + shift).grades
        )
    np.testing.assert_allclose(found / 1e4, expected, 1e-6)
    with limited_threads(1):
        np.testing.assert_allclose(model.fit(samples).predict(places).grades, expected, 1e-9)


def test_a_cap_is_the_same_as_cutting_the_grades(samples):
    model, cut = QUICK["published"], replace(samples, values=np.minimum(samples.values, 0.5))
    capped = replace(model, cap=0.5).fit(samples).predict(samples.coordinates).grades
    np.testing.assert_array_equal(capped, model.fit(cut).predict(samples.coordinates).grades)


@pytest.mark.parametrize("protocol", QUICK)
def test_rare_classes_are_pooled_and_unlogged_grades_count(samples, protocol):
    logs, values, is_unlogged = samples.domains.copy(), samples.values.copy(), samples.holes == 20
    logs[:2, 1], logs[-1, 1], logs[is_unlogged], values[is_unlogged] = 4, 5, np.nan, 3
    alteration, zones = samples.fields
    fields = alteration, replace(zones, class_names=(*zones.class_names, "Dyke", "Vein"))
    patchy = replace(samples, domains=logs, values=values, fields=fields)
    assert Domains(patchy).names[1] == (*zones.class_names, OTHER)
    assert "pooled: Dyke, Vein" in " ".join(Domains(patchy).notes(patchy))
    assert QUICK[protocol].fit(patchy).predict(samples.coordinates[is_unlogged]).grades.mean() > 1


def test_splits_keep_holes_whole_and_differ_by_seed(samples):
    folds = hole_folds(samples.holes, 5, 0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert not any(np.array_equal(folds[0], other) for other in hole_folds(samples.holes, 5, 1))
    matched = matched_split(samples, 0)
    for split in (*folds, matched):
        assert not set(samples.holes[split]) & set(samples.holes[~split])
    assert samples.subset(matched).hole_count == 10
    assert samples.values[matched].mean() == pytest.approx(samples.values.mean(), rel=0.15)


def test_a_copy_of_a_hole_is_held_out_with_it(samples):
    twice = samples.subset(np.append(np.arange(len(samples)), np.flatnonzero(samples.holes == 0)))
    twice.holes[len(samples) :] = 99
    assert checked_holes(twice, RECOMMENDED).hole_count == samples.hole_count
    with pytest.raises(InputError, match="needs 6 that lie apart. There are 5"):
        checked_holes(samples.subset(samples.holes < 5), RECOMMENDED)


def test_the_variogram_finds_the_pole_of_dipping_layers(porphyry, rng):
    samples, pole = composites_of(porphyry, 4), np.array([0.5, 0.0, np.sqrt(0.75)])
    waves = rng.normal(0, 1 / 200, (200, 3)) + rng.normal(0, 1 / 25, (200, 1)) * pole
    values = np.cos(samples.coordinates @ waves.T).sum(axis=1) + rng.normal(0, 3, len(samples))
    structure = fit_hole_variogram(replace(samples, values=values)).structures[0]
    shortest = structure.to_unit_range()[2] * structure.ranges[2]
    assert abs(shortest @ pole) > np.cos(np.radians(8))
    assert structure.ranges[1] > 3 * structure.ranges[2]


def test_any_ellipsoid_has_an_azimuth_dip_and_roll(rng):
    for matrix in rng.normal(size=(20, 3, 3)):
        found = Structure.stretched("spherical", 1, matrix).to_unit_range()
        np.testing.assert_allclose(found.T @ found, matrix.T @ matrix, atol=1e-9)


def test_without_topography_no_block_is_in_the_air_or_far_from_a_hole(porphyry):
    samples, grid = composites_of(porphyry, 2), porphyry.grid
    footprint = BlockFootprint(samples, BlockArea(grid, Reach.everywhere(40)))
    inside = np.zeros(grid.shape, dtype=bool)
    for tile in grid.tiles():
        inside[tile] = footprint.inside(tile)
    assert np.isnan(porphyry.truth[inside]).mean() < 0.005
    centres = grid.centres(np.argwhere(inside))[::50]
    distances = np.linalg.norm(centres[:, None] - samples.coordinates, axis=2).min(axis=1)
    assert 38 < distances.max() <= 40.1


@pytest.mark.parametrize("rotation", [0, 30, -100])
def test_a_planned_grid_covers_its_points_and_round_trips(samples, rotation):
    grid = plan_blocks(samples.coordinates, 20, 12.5, 6, rotation=rotation)
    indices, inside = grid.indices(samples.coordinates + [0, 0, 1e-6])
    assert inside.all()
    np.testing.assert_array_equal(grid.indices(grid.centres(indices))[0], indices)
    assert np.degrees(np.arctan2(*-grid.steps[1, :2])) == pytest.approx(rotation)


def test_an_extent_sets_the_corner_and_a_wrong_unit_is_refused(samples):
    extent = Extent(512_103, 7_009_100, 512_300, 7_009_397)
    assert plan_blocks(samples.coordinates, 50, extent=extent).corner[:2] == (512_103, 7_009_397)
    with pytest.raises(InputError, match="blocks of 0.01 by 0.01 by 0.01, and the limit"):
        plan_blocks(samples.coordinates, 50, 0.01)
