"""The steps from composites to realisations, each on ground where its answer is plain."""

from dataclasses import replace

import numpy as np
import pytest

from orefield.engine.covariate import Covariate
from orefield.engine.drillholes.runs import in_hole_order
from orefield.engine.drillholes.spacing import Reach, local_reach
from orefield.engine.grades.grade_model import GradeModel
from orefield.engine.grades.protocols import RECOMMENDED
from orefield.engine.grades.splits import checked_holes, outer_splits
from orefield.engine.resources.block_grid import BlockArea, BlockGrid
from orefield.engine.resources.checks import check_domains
from orefield.engine.resources.footprint import BlockFootprint
from orefield.engine.resources.realisations import Realisations
from orefield.engine.resources.shapes.grade_shell import shell_threshold
from orefield.engine.resources.shapes.populations import UNLOGGED_WASTE
from orefield.engine.resources.tonnage import Tally, Weighing
from orefield.engine.samples import DENSITY_UNIT, Samples, Variable

GRID = BlockGrid((-25.0, 275.0, 0.0), (10.0, 10.0, 10.0), (10, 30, 30))
SQUARE = np.argwhere(np.ones((6, 6))) * 50.0
AREA = 300 * 300


def drilled(grade_at, collars=SQUARE, class_at=None, step=1.0):
    """Vertical holes of 100 m. The functions take x, y and depth."""
    holes, steps = np.divmod(np.arange(len(collars) * round(100 / step)), round(100 / step))
    x, y, depths = *collars[holes].T, (steps + 0.5) * step
    logs = [class_at(x, y, depths)] if class_at else []
    return Samples(
        "Cu",
        np.column_stack([x, y, -depths]),
        grade_at(x, y, depths),
        holes=holes,
        lengths=np.full(len(holes), step),
        domains=np.array(logs, dtype=float).reshape(-1, len(holes)).T,
        fields=(Covariate("rock", True, ("Host", "Vein")),) * len(logs),
    )


def noisy(values, spread=0.2, seed=0):
    return values * np.random.default_rng(seed).lognormal(-(spread**2) / 2, spread, len(values))


def simulated(samples, grid=GRID):
    geology = GradeModel().fit_geology(samples)
    area = BlockArea(grid, Reach.everywhere(45), np.zeros(grid.shape[1:]))
    return geology, Realisations(geology, BlockFootprint(samples, area), 20, 0)


def curve(realisations, cutoff, diluted=False, grid=GRID):
    parcels, volume = realisations.parcels, np.array([np.prod(grid.size)])
    tally = Tally(
        np.array([cutoff]), Weighing(volume.item(), np.full(9, np.nan), None, 1), 0, diluted
    ).add(parcels)
    return tally.curves()[0]


def in_fold(x, y, depths, level=50, thickness=3):
    return np.abs(depths - level - 15 * np.sin(x / 60) - 0.05 * y) < thickness / 2


def vein_grades(x, y, depths):
    return noisy(np.where(in_fold(x, y, depths), 6, 0.05))


@pytest.mark.parametrize("size", [5, 10, 25])
def test_a_thin_folded_vein_keeps_its_volume_and_grade_in_any_blocks(size):
    grid = BlockGrid(GRID.corner, (size,) * 3, (100 // size, 300 // size, 300 // size))
    geology, realisations = simulated(drilled(vein_grades, class_at=in_fold), grid)
    ore = curve(realisations, 2, grid=grid)
    assert "Vein is modelled as 1 sheet." in geology.notes()
    assert ore.tonnes[0] == pytest.approx(3 * AREA, rel=0.03)
    assert ore.grades[0, 0] == pytest.approx(6, rel=0.05)


def test_whole_blocks_hold_the_same_metal_in_more_rock():
    realisations = simulated(drilled(vein_grades, class_at=in_fold))[1]
    in_place, whole = (curve(realisations, 0.5, diluted) for diluted in (False, True))
    assert whole.tonnes[0] > 3 * in_place.tonnes[0]
    assert whole.metal[0] == pytest.approx(in_place.metal[0], rel=0.06)
    assert curve(realisations, 0, True).metal == pytest.approx(curve(realisations, 0).metal)


def test_a_vein_is_followed_between_its_holes():
    geometry = GradeModel().fit_geology(drilled(vein_grades, class_at=in_fold)).geometry
    x, y = SQUARE[SQUARE.max(axis=1) < 250].T + 25
    middles = np.column_stack([x, y, -50 - 15 * np.sin(x / 60) - 0.05 * y])
    assert geometry.shares(middles)[:, 1].mean() > 0.7
    assert geometry.shares(middles + [0, 0, 6])[:, 1].max() < 0.02


def test_stacked_sheets_are_told_apart_where_one_ends():
    def in_stack(x, y, depths):
        lowest = in_fold(x, y, depths, 62) & (x < 120)
        return in_fold(x, y, depths, 25) | in_fold(x, y, depths, 44) | lowest

    samples = drilled(lambda *at: noisy(np.where(in_stack(*at), 6, 0.05)))
    geology, realisations = simulated(samples)
    assert sorted(len(s.thicknesses) for s in geology.geometry.sheets.sheets) == [18, 36, 36]
    assert curve(realisations, 2).tonnes[0] == pytest.approx(2.5 * 3 * AREA, rel=0.04)


def test_composites_that_straddle_a_shell_add_no_waste():
    def mixed(x, y, depths):
        middles = 50 + 0.037 * x + 0.011 * y
        overlaps = np.minimum(depths + 1, middles + 2.5) - np.maximum(depths - 1, middles - 2.5)
        return noisy(0.05 + 3 * overlaps.clip(0), 0.1)

    ore = curve(simulated(drilled(mixed, step=2.0))[1], 1)
    assert (ore.tonnes[0], ore.grades[0, 0]) == pytest.approx((5 * AREA, 6), rel=0.05)


@pytest.mark.parametrize(
    "grade_at",
    [
        lambda x, y, z: noisy(np.ones(len(z)), 1.5),
        lambda x, y, z: noisy(np.exp(3 * np.sin(x / 80 + z / 30))),
        lambda x, y, z: np.maximum(noisy(np.exp(3 * np.sin(x / 80 + z / 30))).round(), 0.005),
        lambda x, y, z: noisy(np.where(noisy(np.ones(len(z)), 1, 1) > 2, 8, 0.1)),
    ],
    ids=["nuggety", "fading", "rounded at the detection limit", "scattered spikes"],
)
def test_no_shell_is_made_where_ore_has_no_edge(grade_at):
    assert shell_threshold(in_hole_order(drilled(grade_at))) is None


def test_unlogged_barren_core_is_waste_and_unlogged_ore_is_ore():
    def logged(x, y, depths):
        return np.where(in_fold(x, y, depths) & ((x != 100) | (y != 100)), 1, np.nan)

    samples = drilled(lambda *at: noisy(6.0 * in_fold(*at)), class_at=logged)
    geology, realisations = simulated(samples)
    assert geology.geometry.logs.domains.names == [("Vein", UNLOGGED_WASTE)]
    assert curve(realisations, 1).tonnes[0] == pytest.approx(3 * AREA, rel=0.03)


@pytest.mark.parametrize(("step", "groups"), [(10, [0, 1]), (1, [0, 0])])
def test_a_contact_is_hard_only_if_grades_step_at_it(step, groups):
    def is_deep(x, y, depths):
        return depths > 30 + x / 8

    samples = drilled(lambda *at: noisy(np.where(is_deep(*at), step, 1.0)), class_at=is_deep)
    fitted = GradeModel().fit(samples)
    assert fitted.training.groups.tolist() == groups
    at_the_contact = np.array([[120, 120, -45.0]] * 2)
    assert fitted.within(at_the_contact, np.arange(2)) == pytest.approx([1, step], rel=0.12)


def test_a_by_product_that_is_assayed_only_in_rich_core_keeps_its_true_mean():
    samples = drilled(lambda x, y, z: noisy(np.exp(np.sin(x / 50 + z / 15) + np.cos(y / 40))))
    silver, density = noisy(10 * samples.values, 0.3, 1), 2.5 + 0.1 * samples.values
    others = (
        Variable("Ag", np.where(samples.values > 1.5, silver, np.nan)),
        Variable("SG", np.where(samples.holes % 4 == 0, density, np.nan), DENSITY_UNIT),
    )
    realisations = simulated(replace(samples, others=others))[1]
    means = curve(realisations, 0).grades[1:, 0]
    assert means == pytest.approx([silver.mean(), density.mean()], rel=0.06)
    copper, simulated_silver = realisations.parcels.grades[:2, 0]
    assert np.corrcoef(copper, simulated_silver)[0, 1] > 0.9


def test_a_sound_vein_passes_its_checks_and_a_biased_one_fails():
    samples = drilled(vein_grades, class_at=in_fold)
    fitted, realisations = GradeModel().fit(samples), simulated(samples)[1]

    def checks(estimate):
        return check_domains(fitted.shapes, realisations, estimate, ["Host", "Vein"])[0]

    vein, host = checks(fitted.within)
    assert (vein.name, vein.failures, host.matters) == ("Vein", [], False)
    assert (vein.nearest_mean, vein.nearest_volume) == pytest.approx((6, 0.03), rel=0.06)
    (failure,) = checks(lambda *where: 1.3 * fitted.within(*where))[0].failures
    assert failure.startswith("Vein: its blocks' estimates average +")


def estimated(collars):
    samples = drilled(vein_grades, collars, step=2.0)
    grid = BlockGrid((-200.0, 500.0, 0.0), (10.0,) * 3, (10, 70, 70))
    footprint = BlockFootprint(samples, BlockArea(grid, local_reach(samples)))
    return footprint.inside(tuple(map(slice, grid.shape)))


@pytest.mark.parametrize("corner", [105, -8])
def test_close_infill_takes_no_ground_away(corner, rng):
    wide = SQUARE + rng.normal(0, 4, SQUARE.shape)
    infill = corner + np.argwhere(np.ones((6, 8))) * 9.0
    before, after = estimated(wide), estimated(np.vstack([wide, infill]))
    assert before[5, 25:50, 20:45].all()
    assert (before & ~after).sum() <= 0.01 * before.sum()


def test_the_reach_spans_the_gap_between_fences_of_close_holes():
    fences = np.argwhere(np.ones((3, 25))) * [120.0, 10.0]
    assert estimated(fences)[5, 26:50, 20:44].all()


def test_twins_share_a_fold_and_the_holes_of_a_fan_do_not():
    twinned = checked_holes(drilled(vein_grades, np.vstack([SQUARE, SQUARE[:5] + 2])), RECOMMENDED)
    assert twinned.hole_count == 36
    for split in outer_splits(twinned, RECOMMENDED, 0):
        held_out = set(twinned.holes[split].tolist())
        assert all((hole in held_out) == (36 + hole in held_out) for hole in range(5))
    fans = drilled(vein_grades)
    fans.coordinates[:, 0] *= -fans.coordinates[:, 2] / 100
    assert checked_holes(fans, RECOMMENDED).hole_count == 36


def test_a_closely_drilled_erratic_pocket_does_not_smooth_the_rest(rng):
    def grades(x, y, depths):
        smooth = np.exp(np.sin(x / 40 + depths / 30) + np.cos(y / 35))
        return np.where(np.hypot(x - 130, y - 130) < 25, noisy(smooth, 2), noisy(smooth, 0.1))

    wide = np.argwhere(np.ones((12, 12))) * 25.0 - 12
    pocket = rng.uniform(115, 145, (160, 2))
    samples = drilled(grades, np.vstack([wide, pocket]), step=4.0)
    ((_, variogram),) = simulated(samples)[1].variograms()
    assert variogram.nugget < 0.15
