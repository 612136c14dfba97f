"""A simulation's totals and targets. The benchmark has many more seeds."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from orefield.benchmarks.maps_and_targets import excess_over_inverse_distance, prepare, totals
from orefield.engine.covariate import Covariate, CovariateLayer
from orefield.engine.datasets.surveys import Survey, make_survey
from orefield.engine.datasets.synthetic_district import make_district
from orefield.engine.map_area import MapArea
from orefield.engine.samples import Samples
from orefield.engine.simulation.anomalies import find_anomalies
from orefield.engine.simulation.ensemble import simulate
from orefield.engine.simulation.local_distributions import LocalDistributions
from orefield.engine.simulation.simulation import Simulation


def targets(prepared, samples, layers=()):
    local = LocalDistributions(prepared, prepared.default_threshold, {})
    return find_anomalies(prepared, samples, layers, local, 0.5)


@pytest.mark.parametrize("kind", ["infill", "sited by eye"])
def test_the_ranges_hold_the_totals_and_the_targets_beat_inverse_distance(kind):
    surveys = [make_survey(kind, seed, 70) for seed in range(200, 210)]
    runs = [(survey, prepare(survey)) for survey in surveys]
    assert np.mean([totals(*run)[2:] for run in runs]) >= 0.8
    assert np.mean([excess_over_inverse_distance(*run) for run in runs]) > 1


def test_saying_that_samples_were_sited_by_eye_removes_their_bias():
    district = make_district(7)
    samples = Samples("Cu", district.sample_coordinates, district.sample_values)
    survey = Survey(district.grid, district.truth, samples)
    assert samples.values.mean() > 1.3 * district.truth.mean()
    as_planned, by_eye = (totals(survey, prepare(survey, flag))[0] for flag in (False, True))
    assert abs(by_eye) < 0.05 < as_planned


def test_each_realisation_takes_the_histogram_that_is_drawn_for_it(monkeypatch):
    survey, drawn = make_survey("outline", 200, 50), {}
    prepared, fields = prepare(survey), np.empty((3, 50, 50))
    draw, held = prepared.histograms.draw, prepared.data.values
    monkeypatch.setattr(
        prepared.histograms, "draw", lambda n, rng: drawn.setdefault(n, draw(n, rng))
    )
    tally = simulate(prepared, 3, fields, threshold=60)
    for number, field in enumerate(fields):
        assert_allclose(
            np.sort(field[prepared.inside]), np.sort(np.append(drawn[number], held)), 1e-6
        )
    assert_allclose(tally.means, np.nanmean(fields, axis=(1, 2)))
    assert_array_equal(tally.areas, (fields > 60).sum(axis=(1, 2)) * 200**2)
    assert len(set(tally.means)) == 3


@pytest.mark.parametrize("cells_a_side", [30, 200])
def test_targets_hold_every_high_sample_whatever_the_seed(cells_a_side):
    survey = make_survey("hot spots", 200, 100)
    grid = replace(
        survey.grid, cell_size=10_000 / cells_a_side, rows=cells_a_side, columns=cells_a_side
    )
    samples = survey.samples
    first, second = (Simulation(seed=seed).prepare(MapArea(grid), samples) for seed in (0, 1))
    ranks, columns = targets(first, samples)
    assert_array_equal(ranks, targets(second, samples).ranks)
    of_sample = ranks[tuple(grid.cells_of(samples.coordinates).T)]
    assert of_sample[samples.values > first.default_threshold].all()
    assert (np.diff(columns["excess"]) <= 0).all()
    peaks = grid.cells_of(np.column_stack([columns["x"], columns["y"]]))
    assert_array_equal(ranks[tuple(peaks.T)], columns["rank"])
    assert columns["samples"][0] == np.sum(of_sample == 1)
    assert columns["highest"][0] == samples.values[of_sample == 1].max()
    assert columns["area"][0] == pytest.approx(np.sum(ranks == 1) * grid.cell_size**2)


def test_an_unsampled_body_is_inferred_from_its_rock(rng):
    grid, rock = make_survey("skewed", 0, 50).grid, np.zeros((50, 50))
    rock[5:15, 5:15] = rock[35:40, 35:40] = 1
    cells = np.argwhere(np.ones((50, 28)))[rng.choice(1400, 400, replace=False)]
    at_samples = rock[tuple(cells.T)]
    samples = Samples("Cu", grid.centres_of(*cells.T), rng.lognormal(3 * at_samples, 0.3))
    layers = [CovariateLayer(Covariate("rock", True, ("Shale", "Skarn")), at_samples, rock)]
    ranks, columns = targets(
        Simulation().prepare(MapArea(grid), samples, None, layers), samples, layers
    )
    assert (ranks[10, 10], ranks[37, 37]) == (1, 2) and columns["geology"][1] == "Skarn (100%)"
    assert columns["basis"][:2].tolist() == ["sampled", "inferred from covariates"]


def test_a_threshold_above_every_sample_gives_no_target():
    survey = make_survey("skewed", 200, 30)
    prepared = prepare(survey)
    ranks, columns = find_anomalies(
        prepared, survey.samples, [], LocalDistributions(prepared, 1e9, {}), 0.5
    )
    assert not ranks.any() and {len(column) for column in columns.values()} == {0}
