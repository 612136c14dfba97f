"""No hole goes into the sky, and no underground hole is turned."""

from dataclasses import replace

import numpy as np
import pytest

from orefield.engine.drillholes.compositing import composite_holes
from orefield.engine.drillholes.drill_tables import Surveys
from orefield.engine.errors import InputError
from orefield.engine.runtime.progress import Progress
from orefield.tests.engine.drilling import drill, fans, grid, holes, rows

EITHER_SIGN = pytest.mark.parametrize("sign", [1, -1])
LEVELS = [(0, north, up) for north in range(-150, 151, 25) for up in (-200, -260, -320)]


def everywhere(x, y, z):
    return np.isfinite(x)


def vein(x, y, z):
    return abs(x - 40 - 0.4 * (z + 260)) < 6


def desurveyed(drilled, signs=1, body=everywhere, **settings):
    """Asserts that each hole ends where it truly does, with its dip written times `signs`.

    Returns the holes listed as turned, and the warnings.
    """
    tables, _ = drill(drilled, body)
    surveys, said = replace(tables.surveys, dips=drilled.dips * signs), []
    progress = Progress(lambda kind, text: said.append(text) if kind == "warning" else None)
    made = composite_holes(replace(tables, surveys=surveys), 10, progress=progress, **settings)
    ends = drilled.collars[:, 2] + drilled.depths * np.sin(np.radians(drilled.dips))
    np.testing.assert_allclose([trace.vertices[-1, 2] for trace in made.traces], ends, atol=1e-6)
    found = made.problems.columns()
    return sorted(map(int, found["hole_id"][found["action"] == "Turned downwards"])), said


def drives(count, depth, seed=0):
    """Steep up-holes, each from its own spot on one level."""
    spots = np.random.default_rng(seed).uniform(-200, 200, (count, 2))
    return holes(np.column_stack([spots, np.full(count, -depth)]), dips=70, depths=12)


@EITHER_SIGN
@pytest.mark.parametrize("depth", [40, 250])
def test_thousands_of_underground_up_holes_do_not_outvote_the_surface(sign, depth):
    assert desurveyed(grid(5, 100, dips=-60) + drives(2000, depth), sign) == ([], [])


@EITHER_SIGN
def test_surface_holes_with_the_other_sign_are_turned_but_fans_are_not(sign):
    drilled = grid(5, 100, dips=-60) + fans(LEVELS, range(-30, 91, 30), depths=40)
    signs = np.full(len(drilled), sign)
    signs[[3, 12, 20]] *= -1
    assert desurveyed(drilled, signs) == ([3, 12, 20], [])


def test_a_table_of_both_signs_in_equal_parts_goes_down():
    assert len(desurveyed(grid(4, dips=-70), np.resize([1, -1], 16))[0]) == 8


@EITHER_SIGN
@pytest.mark.parametrize("depth", [10, 150])
def test_hills_neither_hide_a_wrong_sign_nor_turn_a_hole_drilled_up_into_them(sign, depth):
    def ground(x, y):
        return 0.5 * abs(x) + 30 * np.sin(y / 80)

    adits = holes([(25, 0, ground(25, 0)), (250, 20, ground(250, 20))], 90, 15, 100)
    drilled = grid(ground=ground, dips=-55, depths=depth) + adits
    signs = np.full(len(drilled), sign)
    signs[5:121:11] *= -1
    assert desurveyed(drilled, signs) == (list(range(5, 121, 11)), [])


@EITHER_SIGN
@pytest.mark.parametrize("dips", [range(-60, 61, 15), range(-30, 61, 10), (-45, 45)])
def test_with_no_surface_hole_the_ore_between_levels_settles_it(sign, dips):
    assert desurveyed(fans(LEVELS, dips, depths=100), sign, vein) == ([], [])


@pytest.mark.parametrize("dips", [range(-60, 61, 15), (-70, -50, 50), (-45, 45)])
@pytest.mark.parametrize("sites", [LEVELS, LEVELS[::3], LEVELS[:1]])
def test_fans_that_nothing_else_settles_are_left_as_written_with_a_warning(sites, dips):
    turned, (warning,) = desurveyed(fans(sites, dips))
    assert not turned and "negative downwards, as is usual" in warning


def test_the_top_level_of_a_mine_is_not_taken_for_the_surface():
    drilled = holes(LEVELS, dips=np.resize([60, -60], len(LEVELS)), depths=50)
    assert desurveyed(drilled)[0] == []


def test_what_nothing_settles_is_refused_until_it_is_given():
    drilled = fans(LEVELS[::3], range(-15, 76, 15))
    with pytest.raises(InputError, match="65 holes have positive dips and 13 have negative.*DIPS"):
        desurveyed(drilled)
    assert desurveyed(drilled, dips="negative") == ([], [])
    assert desurveyed(drilled, -1, dips="positive") == ([], [])


def test_a_convention_that_is_given_is_obeyed_and_holes_in_the_air_are_listed():
    tables, _ = drill(grid(2, dips=-60, depths=20), everywhere)
    made = composite_holes(tables, 2, "positive")
    assert (made.midpoints[:, 2] > 0).all()
    assert made.problems.columns()["action"].tolist() == ["Kept, as DIPS is set"] * 4


def test_a_sign_that_changes_down_a_surface_hole_is_mended():
    tables, _ = drill(grid(2, depths=100), everywhere)
    stations = np.array([0, 50] * 4), np.zeros(8), np.array([-40.0] * 7 + [40])
    made = composite_holes(replace(tables, surveys=Surveys(rows(np.arange(8) // 2), *stations)), 2)
    ends = [trace.vertices[-1, 2] for trace in made.traces]
    assert ends == pytest.approx([-100 * np.sin(np.radians(40))] * 4)
