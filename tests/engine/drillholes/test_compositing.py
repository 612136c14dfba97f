"""Desurvey against analytic arcs, and compositing against its laws."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orefield.engine.drillholes.compositing import composite_holes
from orefield.engine.drillholes.desurvey import HolePath, directions
from orefield.engine.drillholes.drill_tables import Collars, DrillTables, Intervals, Rows, Surveys
from orefield.engine.errors import InputError

NAN = np.nan


def rows(holes):
    return Rows("table", np.arange(len(holes)) + 1, np.array(holes, dtype=int))


def intervals(records, *names):
    holes, starts, ends, *columns = np.array(records, dtype=float).T
    return Intervals(rows(holes), starts, ends, dict(zip(names, columns, strict=True)))


def composite(
    assays, log=(), stations=(), length=2, names=("Cu",), unsampled="missing", **settings
):
    """Holes 0 to 2 have collars at the origin, and hole 3 has none."""
    collars = Collars(rows([0, 1, 2]), np.zeros((3, 3)), *np.full((3, 3), NAN))
    surveys = None
    if stations:
        holes, *columns = np.array(stations, dtype=float).T
        surveys = Surveys(rows(holes), *columns)
    geology = (intervals(log, "rock"),) if log else ()
    tables = DrillTables(tuple("ABCD"), collars, surveys, intervals(assays, *names), geology)
    return composite_holes(tables, length, unsampled=unsampled, **settings)


def listed(made):
    composites = made.composites
    columns = composites.starts, composites.ends, composites.lengths, composites.grades["Cu"]
    return np.column_stack(columns).round(9).tolist()


def problems(made):
    columns = made.problems.columns()
    found = zip(columns["problem"].tolist(), columns["row"].tolist(), strict=True)
    return {pair for pair in found if pair[0] not in ("no survey", "unassayed")}


@pytest.mark.parametrize("stations", [2, 3, 17])
@pytest.mark.parametrize("tilt", [0, 0.6, np.pi / 2])
def test_desurvey_follows_a_circular_arc_in_any_plane(stations, tilt):
    radius, collar = 400.0, np.array([512_000.0, 7_009_000.0, 1200.0])
    start = np.array([-0.3, 0.4, -np.sqrt(0.75)])
    level = np.array([0.8, 0.6, 0])
    inward = np.cos(tilt) * level + np.sin(tilt) * np.cross(start, level)
    depths = np.linspace(0, radius * np.pi / 2, stations)
    turns = depths[:, None] / radius
    east, north, up = (np.cos(turns) * start + np.sin(turns) * inward).T
    angles = np.degrees([np.arctan2(east, north) % (2 * np.pi), np.arcsin(-up)])
    wanted = np.linspace(0, depths[-1], 101)
    turns = wanted[:, None] / radius
    arc = collar + radius * (np.sin(turns) * start + (1 - np.cos(turns)) * inward)
    np.testing.assert_allclose(
        HolePath(collar, depths, directions(*angles)).at(wanted), arc, 0, 1e-6
    )


@pytest.mark.parametrize(
    "stations",
    [
        [(0, 0, 90, -30)],
        [(0, 55, 90, -30)],
        [(0, 0, 90, 30), (0, 90000, 90, 30)],
        [(0, 80, 450, -30), (0, 0, -270, -30)],
        [(0, 0, 90, -30), (0, 40, 270, 30), (0, 80, 90, -30), (0, 80, 10, -5), (0, 90, 90, NAN)],
    ],
)
def test_odd_surveys_of_one_straight_hole_give_its_trace(stations):
    made = composite([(0, 99, 101, 1)], stations=stations)
    np.testing.assert_allclose(made.midpoints, [[100 * np.cos(np.pi / 6), 0, -50]], atol=1e-9)
    assert made.traces[0].depth == 101


def test_azimuths_pass_through_north_the_short_way():
    made = composite([(0, 99, 101, 1)], stations=[(0, 0, 350, -45), (0, 100, 10, -45)])
    assert made.midpoints[0, 0] == pytest.approx(0, abs=1e-9)
    assert made.midpoints[0, 1] > 69


def test_composites_are_weighted_by_length_and_stop_at_contacts():
    made = composite(
        [(0, 0, 1.5, 4), (0, 1.5, 6, 2)], log=[(0, 0, 3, 0), (0, 3, 4, 1), (0, 4, 9, 1)]
    )
    assert listed(made) == [[0, 2, 2, 3.5], [2, 3, 1, 2], [3, 5, 2, 2], [5, 6, 1, 2]]
    assert made.composites.domains["rock"].tolist() == [0, 0, 1, 1]


def test_missing_core_is_neither_grade_nor_length():
    made = composite([(0, 0, 1, 3), (0, 1, 3, NAN), (0, 3, 4, 5), (0, 20, 21, 7)], length=5)
    assert listed(made) == [[0, 4, 2, 4], [20, 21, 1, 7]]


def test_a_long_barren_stretch_has_contacts_and_a_short_gap_is_averaged_in():
    gaps = [(0, 5, 6, 4), (0, 6.5, 9, 2), (0, 11, 13, 1)]
    blanks = [*gaps, (0, 0, 5, NAN), (0, 6, 6.5, NAN), (0, 9, 11, NAN)]
    log = [(0, 5, 6, 1), (0, 6.5, 10, 1), (0, 10, 15.5, 0)]
    for assays in (gaps, blanks):
        made = composite(assays, log, unsampled="auto")
        own = made.composites.holes == 0
        assert listed(made)[: own.sum()] == [
            *[[0, 2, 2, 0], [2, 4, 2, 0], [4, 5, 1, 0], [5, 7, 2, 2.5], [7, 9, 2, 2]],
            *[[9, 10, 1, 0], [10, 11, 1, 0], [11, 13, 2, 1], [13, 15.5, 2.5, 0]],
        ]
        assert made.composites.unassayed[own].tolist() == [2, 2, 1, 0.5, 0, 1, 1, 0, 2.5]
        np.testing.assert_equal(made.composites.domains["rock"][own], [NAN] * 3 + [1] * 3 + [0] * 3)


def test_a_short_leftover_joins_its_neighbour_in_the_same_run_only():
    made = composite([(0, 0, 5.2, 1), (0, 9, 9.4, 3)], [(0, 0, 4.9, 0), (0, 4.9, 10, 1)])
    assert listed(made) == [[0, 2, 2, 1], [2, 4.9, 2.9, 1], [4.9, 5.2, 0.3, 1], [9, 9.4, 0.4, 3]]


def test_a_patchy_element_splits_no_composite_and_is_never_zero():
    assays = [(0, top, top + 1, 1, NAN if top % 2 else 5) for top in range(60)]
    assays += [(0, 60, 61, 1, NAN), (0, 61.5, 62, 1, NAN)]
    made = composite(assays, names=("Cu", "Au"), unsampled="auto").composites
    assert made.lengths.tolist() == [2] * 31 and list(made.grade_lengths) == ["Au"]
    np.testing.assert_equal(made.grades["Au"], [5] * 30 + [NAN])
    assert made.grade_lengths["Au"].tolist() == [1] * 30 + [0]


def test_a_density_is_no_assay_and_only_metals_become_zero():
    assays = [(0, 0, 2, NAN, NAN, 2.7), (0, 4, 6, 1, 30, 3.1), (0, 6, 8, NAN, 20, NAN)]
    made = composite(assays, names=("Cu", "SiO2", "SG"), unsampled="barren").composites
    found = np.column_stack(list(made.grades.values()))[made.holes == 0]
    np.testing.assert_equal(found, [[0, NAN, 2.7], [0, NAN, NAN], [1, 30, 3.1], [NAN, 20, NAN]])


@pytest.mark.parametrize(("station", "end"), [(1, 6), (30, 30), (999, 6), (90000, 6)])
def test_a_hole_ends_at_its_deepest_real_record(station, end):
    made = composite([(0, 0, 2, 1)], [(0, 0, 6, 0)], [(0, station, 0, -90)], unsampled="barren")
    assert made.composites.ends[made.composites.holes == 0].max() == made.traces[0].depth == end


def test_faulty_intervals_are_resolved_and_listed():
    assays = [(0, 0, 2, 1), (0, 0, 2, 3), (0, 2, 6, 1), (0, 4, 6, 9), (0, 8, 7, 5), (3, 0, 2, 5)]
    made = composite([*assays, (-1, 0, 2, 5), (0, NAN, 9, 5), (-1, NAN, NAN, NAN)])
    assert listed(made) == [[0, 2, 2, 2], [2, 4, 2, 1], [4, 6, 2, 9]]
    assert problems(made) == {
        *[("duplicate interval", 2), ("overlap", 3), ("from is not less than to", 5)],
        *[("no collar", 6), ("no hole id", 7), ("missing or negative depth", 8)],
    }


def test_depths_that_differ_by_rounding_make_no_slivers():
    edge = float(np.float32(133.3))
    made = composite(
        [(0, 131.3, 133.3, 1), (0, 133.3, 135.3, 2)], log=[(0, 0, edge, 0), (0, edge, 200, 1)]
    )
    assert listed(made) == [[131.3, 133.3, 2, 1], [133.3, 135.3, 2, 2]]


depth = st.integers(0, 400).map(lambda tenths: tenths / 10)
grade = st.one_of(st.just(NAN), st.floats(0, 100))
hole = st.integers(0, 2)


@given(
    st.lists(st.tuples(hole, depth, depth, grade, grade), max_size=25),
    st.lists(st.tuples(hole, depth, depth, st.integers(0, 2)), max_size=8),
    st.floats(0.07, 30),
    st.sampled_from(["auto", "barren", "missing"]),
)
def test_any_intervals_keep_their_metal_once(assays, log, length, unsampled):
    assays, log = [*assays, (0, 50, 51, 1, 1)], [*log, (0, 60, 61, 0)]
    made = composite(assays, log, (), length, ("Cu", "Au"), unsampled).composites
    assert (made.lengths <= made.ends - made.starts + 1e-9).all()
    assert (made.unassayed <= made.lengths + 1e-9).all()
    assert (made.ends - made.starts < 1.5 * length).all()
    for place, name in [(3, "Cu"), (4, "Au")]:
        metal = 0.0
        for number, middle in np.ndindex(3, 510):
            over = [a for a in assays if a[0] == number and a[1] < middle / 10 + 0.05 < a[2]]
            over = [(round(a[2] - a[1], 6), a[place]) for a in over if not np.isnan(a[place])]
            if over:
                metal += np.mean([value for size, value in over if size == min(over)[0]]) / 10
        lengths = made.grade_lengths.get(name, made.lengths)
        assert np.nansum(lengths * made.grades[name]) == pytest.approx(metal, rel=1e-9)


@pytest.mark.parametrize(
    ("assays", "length", "cause"),
    [
        ([(3, 0, 2, 1)], 2, r"No hole of 'table' \(D\) has a collar"),
        ([(0, 2, 0, 1)], 2, "no interval has a from that is less"),
        ([(0, 0, 2, NAN)], 2, "has a value of Cu"),
        ([(0, 0, 5000, 1)], 0.001, "5,000,000 composites"),
        ([(0, 0, 2, 1)], 0, "above zero"),
    ],
)
def test_tables_that_give_nothing_are_refused(assays, length, cause):
    with pytest.raises(InputError, match=cause):
        composite(assays, length=length)
