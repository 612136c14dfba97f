"""Tonnes and metal against the truth, for one seed of each kind of made-up deposit.

The benchmark `tonnes` holds the figures over many seeds.
"""

from functools import cache

import numpy as np
import pytest

from orefield.benchmarks.holes.known_truth import Truth, through_engine
from orefield.engine.datasets.drilling import Programme, drill
from orefield.engine.datasets.ground import make_deposit
from orefield.engine.drillholes.compositing import composite_holes

SEED = 200
PROGRAMMES = {
    "dipping sheet": Programme("wide", "ore", "ore"),
    "flat sheet": Programme("wide", "all", "none"),
    "folded sheet": Programme("wide", "all", "all"),
    "stacked sheets": Programme("wide", "ore", "all"),
    "pinching sheet": Programme("infill", "all", "ore"),
    "steep vein": Programme("fans", "ore", "ore"),
    "pipe": Programme("wide", "ore", "none"),
    "porphyry": Programme("infill", "all", "all"),
    "stockwork": Programme("wide", "all", "none"),
    "nuggety gold": Programme("infill", "all", "none"),
    "veinlets": Programme("wide", "ore", "none"),
    "sharp contact": Programme("wide", "all", "none"),
}


@cache
def scored(kind):
    truth = Truth(make_deposit(kind, SEED))
    reported = through_engine(truth, PROGRAMMES[kind], SEED)
    return reported, truth.score(reported)


@pytest.mark.parametrize("kind", PROGRAMMES)
def test_no_kind_is_far_from_the_truth(kind):
    """Holes can be unlucky: those of this dipping sheet show a third more metal than it has."""
    reported, found = scored(kind)
    assert (found.tonnes, found.metal) == pytest.approx((1, 1), abs=0.35)
    for figure, low, high in (reported.tonnes, reported.metal):
        assert figure / 2 < low < figure < high < 1.6 * figure


def test_together_they_are_unbiased_and_nine_in_ten_are_near_or_in_range():
    found = np.array([scored(kind)[1] for kind in PROGRAMMES], dtype=float)
    ratios, in_range, (in_ore, in_waste, _) = (
        found[:, :2],
        found[:, 2:4],
        np.nanmean(found[:, 4:], 0),
    )
    assert ratios.mean(axis=0) == pytest.approx([1, 1], abs=0.05)
    assert ((np.abs(ratios - 1) < 0.2) | (in_range > 0)).all(axis=1).mean() >= 0.9
    assert 0.85 <= in_ore <= 0.95 and in_waste >= 0.85


def test_the_truth_of_a_sheet_is_what_its_core_shows():
    deposit, rng = make_deposit("flat sheet", SEED), np.random.default_rng(0)
    places = rng.uniform([500_100, 7_000_100, 370], [500_500, 7_000_500, 430], (400_000, 3))
    by_points = deposit.shares(places, 1e-2)[1].mean() * 400 * 400 * 60
    assert deposit.true_blocks()[0][1].sum() * 1000 == pytest.approx(by_points, rel=0.03)


def test_barren_holes_count_round_a_pipe_whose_own_holes_are_ore_throughout():
    tables = drill(make_deposit("pipe", 19), Programme("wide", "ore", "none"), 19)
    assert len(set(tables.assays.rows.holes)) == 5
    assert len(set(composite_holes(tables, 2.0).composites.holes)) == 49
