import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal

from orefield.engine.grid import Grid
from orefield.engine.learners.backbones import fit_backbone
from orefield.engine.learners.learner import Inputs
from orefield.engine.mapping.patches import CovariatePatches, plan_patch_grid
from orefield.engine.validation.scores import Scores


def learn(name, inputs, values):
    """The learner, and its R² on samples that it never saw."""
    values = (values - values.mean()) / values.std()
    learner = fit_backbone(name, inputs.subset(slice(300)), values[:300], 0)
    return learner, Scores.of(values[300:], learner.predict(inputs.subset(slice(300, None)))).r2


@pytest.mark.parametrize("name", ["ResNet", "UNet", "STN"])
def test_each_network_learns_a_curved_signal(rng, name):
    features, patches = rng.normal(size=(500, 4)), rng.normal(0, 0.3, (500, 1, 9, 9))
    inputs = Inputs(features.astype("f4"), None if name == "ResNet" else patches.astype("f4"))
    assert learn(name, inputs, features[:, 0] ** 2 + features[:, 1] * features[:, 2])[1] > 0.8


@pytest.mark.parametrize("name", ["UNet", "STN"])
def test_the_convolutional_networks_learn_what_only_a_patchs_pattern_holds(rng, name):
    # Stripes of any phase, east-west or north-south. No cell, nor any linear mix, tells which.
    across, phases = rng.random(500) < 0.5, rng.uniform(0, 2 * np.pi, (500, 1, 1))
    stripes = np.sin(1.7 * np.arange(9) + phases) + rng.normal(0, 0.2, (500, 9, 9))
    patches = np.where(across[:, None, None], stripes, stripes.swapaxes(1, 2)).astype("f4")
    features, values = np.ascontiguousarray(patches[:, 4, 4:5]), across.astype(float)
    learner, r2 = learn(name, Inputs(features, patches[:, None]), values)
    assert r2 > 0.85
    assert learn("ResNet", Inputs(features), values)[1] < 0.05
    if name == "STN":
        assert not torch.allclose(learner.networks[0].warp.weight, torch.zeros(1), atol=1e-3)


def test_a_patch_is_the_cells_round_its_point(rng):
    places = rng.uniform(0, 3000, (200, 2))
    grid = plan_patch_grid(places, Grid(0, 3000, 100, 30, 30), Grid(5, 5, 10, 1, 1), None)
    centres = grid.centres()
    patches = CovariatePatches(grid, [centres[..., 0], centres[..., 1]]).at(places)
    own_x, own_y = (places / 10).round().T * 10
    steps = 10 * np.arange(-4, 5)
    assert_array_equal(patches[:, 0, 0, :], own_x[:, None] + steps)
    assert_array_equal(patches[:, 1, :, 0], own_y[:, None] - steps)
