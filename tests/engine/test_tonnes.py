"""Tonnes and metal against the truth, for one seed of each kind of made-up deposit.

The benchmark `tonnes` holds the figures over many seeds.
"""

import numpy as np
import pytest

from orefield.benchmarks.known_truth import Truth, through_engine
from orefield.engine.datasets.drilling import Programme, drill
from orefield.engine.datasets.ground import make_deposit
from orefield.engine.drillholes.compositing import composite_holes

SEED = 200


@pytest.mark.parametrize(
    ("kind", "programme"),
    [
        ("dipping sheet", Programme("wide", "ore", "ore")),
        ("dipping sheet", Programme("wide", "ore", "none")),
        ("flat sheet", Programme("wide", "all", "none")),
        ("folded sheet", Programme("wide", "all", "all")),
        ("stacked sheets", Programme("wide", "ore", "all")),
        ("pinching sheet", Programme("infill", "all", "ore")),
        ("steep vein", Programme("fans", "ore", "ore")),
        ("pipe", Programme("wide", "ore", "none")),
        ("porphyry", Programme("infill", "all", "all")),
        ("stockwork", Programme("wide", "all", "none")),
        ("nuggety gold", Programme("infill", "all", "none")),
        ("veinlets", Programme("wide", "ore", "none")),
        ("sharp contact", Programme("wide", "all", "none")),
    ],
    ids=str,
)
def test_tonnes_and_metal_are_near_the_truth(kind, programme):
    truth = Truth(make_deposit(kind, SEED))
    reported = through_engine(truth, programme, SEED)
    found = truth.score(reported)
    assert abs(found.tonnes - 1) < 0.2 or found.holds_tonnes
    assert abs(found.metal - 1) < 0.2 or found.holds_metal
    for figure, low, high in (reported.tonnes, reported.metal):
        assert figure / 2 < low < figure < high < 1.6 * figure
    assert found.in_ore > 0.75 and not found.in_waste < 0.8


def test_the_truth_of_a_sheet_is_what_its_core_shows():
    deposit, rng = make_deposit("flat sheet", SEED), np.random.default_rng(0)
    places = rng.uniform([500_100, 7_000_100, 370], [500_500, 7_000_500, 430], (400_000, 3))
    by_points = deposit.shares(places, 1e-2)[1].mean() * 400 * 400 * 60
    assert deposit.true_blocks()[0][1].sum() * 1000 == pytest.approx(by_points, rel=0.03)


def test_barren_holes_count_round_a_pipe_whose_own_holes_are_ore_throughout():
    tables = drill(make_deposit("pipe", 19), Programme("wide", "ore", "none"), 19)
    assert len(set(tables.assays.rows.holes)) == 5
    assert len(set(composite_holes(tables, 2.0).composites.holes)) == 49
