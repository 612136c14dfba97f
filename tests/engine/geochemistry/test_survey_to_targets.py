"""Each step from a survey to targets, against what was planted in made-up ground."""

import numpy as np
import pytest
from scipy.linalg import helmert
from sklearn.decomposition import PCA

from orefield.benchmarks.targets import halos, laboratory, levelling, plans, prospects
from orefield.engine import (
    Covariate,
    InputError,
    Points,
    RegressionKriging,
    associate,
    learn_prospectivity,
    map_elements,
    plan_samples,
    read_elements,
)

SEEDS = range(200, 206)


def test_planted_faults_are_found_and_few_others():
    found, false = zip(*(laboratory.trial(seed, 0.03) for seed in SEEDS), strict=True)
    assert np.all(found) and np.mean(false) <= 1


def test_levelling_removes_a_bias_and_leaves_a_trend():
    biased, sound = (np.array([levelling.trial("contact", s, b) for s in SEEDS]) for b in (3, 1))
    assert np.mean(np.abs(biased[:, 0] / np.log(3) - 1)) < 1 / 3
    assert np.abs(sound[:, 0]).mean() < np.abs(sound[:, 1]).mean() / 3


def test_the_anomaly_score_finds_a_halo_that_no_element_shows():
    by_score, by_element = np.mean([halos.trial(seed, 3) for seed in SEEDS[:2]], axis=0)
    assert by_score > 0.9 and by_element < 0.7


def test_components_are_those_of_plain_log_ratios_whatever_the_dilution(rng):
    logs = rng.normal(size=(1500, 3)) * [1.2, 0.6, 0.3] @ helmert(6)[2:]
    logs += rng.normal(0, 0.05, logs.shape)
    reference = PCA(3).fit_transform(logs - logs.mean(axis=1, keepdims=True))
    diluted = np.exp(logs.T) * rng.uniform(0.1, 1, len(logs))
    table = dict(zip(("Cu", "Pb", "Zn", "Ni", "Co", "Cr"), diluted, strict=True))
    columns = associate(read_elements(table, need_places=False).samples).columns
    for number, scores in enumerate(reference.T, 1):
        assert abs(np.corrcoef(columns[f"pc{number}"], scores)[0, 1]) > 0.99


def test_prospectivity_finds_unknown_deposits_and_claims_no_skill_that_it_lacks():
    true, claimed, of_a_layer, has_skill = prospects.trial("three layers", 200, 60)
    assert has_skill and true > 1.3 * of_a_layer and claimed == pytest.approx(true, abs=0.15)
    assert not any(prospects.trial("none", seed)[-1] for seed in SEEDS[:3])


def test_few_deposits_are_refused_and_a_coordinate_is_no_evidence(rng):
    places = rng.uniform(0, 1000, (2000, 2))
    ground = Points(places, places[:, :1], (Covariate("easting"),))
    with pytest.raises(InputError, match="Too few deposits"):
        learn_prospectivity(ground.subset(slice(5)), ground)
    with pytest.raises(InputError, match="No evidence is left"):
        learn_prospectivity(ground.subset(slice(30)), ground)


def test_a_plan_cuts_the_misclassified_area_twice_as_much_as_a_grid():
    before, planned, regular = np.mean([plans.trial("contact", s) for s in SEEDS[:2]], axis=0)
    assert before - planned > max(2 * (before - regular), 0)


def test_a_plan_keeps_to_its_access_and_its_spacing(rng):
    places, ground = np.split(rng.uniform(0, 1000, (1560, 2)), [60])
    samples = read_elements({"x": places[:, 0], "y": places[:, 1], "Cu": places.sum(axis=1)})[0]
    sites = plan_samples(samples, ground, 12, 1000, ground[ground[:, 0] < 400], 40).sites
    gaps = np.linalg.norm(sites[:, None] - np.vstack([sites, places]), axis=2)
    assert len(sites) == 12 and sites[:, 0].max() < 400 and np.sort(gaps)[:, 1].min() >= 40


def test_helpers_fill_an_element_within_bounds_and_no_fold_sees_its_answers(rng):
    (x, y), (zinc, noise) = rng.uniform(0, 1000, (2, 400)), rng.normal(size=(2, 400))
    copper, is_hidden = np.exp(0.5 * zinc + 0.1 * noise), rng.random(400) < 0.7

    def fitted(helper):
        table = {"x": x, "y": y, "Cu": np.where(is_hidden, np.nan, copper), "Zn": np.exp(helper)}
        samples = Points.of(read_elements(table).samples)
        return RegressionKriging(folds=3).fit(samples, samples.values)

    helped = fitted(zinc)
    estimate, lower, upper = helped.filled()
    assert np.std(np.log(estimate / copper)[is_hidden]) < 0.13
    assert 0.8 < np.mean(((lower <= copper) & (copper <= upper))[is_hidden]) < 0.98
    assert estimate[~is_hidden] == pytest.approx(copper[~is_hidden])
    # The ground has no spatial structure, so only a leak could give a map of it any skill.
    assert helped.mapped_area.scores.r2 < 0.1


def test_the_atlas_tells_structure_from_noise(rng):
    x, y = rng.uniform(0, 1000, (2, 300))
    table = {"x": x, "y": y, "Cu": np.exp(np.sin(x / 150)), "Au": rng.lognormal(size=300)}
    atlas = map_elements(Points.of(read_elements(table).samples))
    assert [skill.is_weak for skill in atlas.skills] == [False, True]
    copper = atlas.maps(Points(np.array([[235.0, 500]]), np.empty((1, 0))))[0]
    assert copper == pytest.approx(np.e, rel=0.05)
