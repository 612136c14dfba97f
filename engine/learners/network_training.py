"""Trains a network on each inner fold, and predicts with the mean of them."""

import copy
import math
import threading
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ..runtime.arrays import Floats
from .grids import candidates_of
from .learner import Inputs, Settings
from .networks import NETWORKS
from .tuning import INNER_FOLDS, best_candidate, inner_folds

_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_WEIGHT_DECAY = 0.01
_SAMPLES_BETWEEN_CHECKS = 320
_CHECKS_WITHOUT_GAIN = 8
_FEWEST_EPOCHS_ALLOWED = 5
_ROWS_PER_BATCH = 1024
# A network would carry a freak value of a covariate on to a freak prediction.
_MOST_DEVIATIONS = 5.0
_seeding = threading.Lock()

# Cores are shared between folds and tiles. One thread also makes the sums' order repeatable.
torch.set_num_threads(1)


class TunedNetworks:
    """Each network stops early on the inner fold that it doesn't train on."""

    def __init__(
        self, name: str, grid: Settings, inputs: Inputs, values: Floats, seed: int
    ) -> None:
        candidates, folds = candidates_of(grid), inner_folds(len(values), seed)
        self._range = values.min(), values.max()
        out_of_fold = np.empty((len(candidates), len(values)))
        networks: list[list[nn.Module]] = []
        for row, candidate in zip(out_of_fold, candidates, strict=True):
            networks.append([])
            for fold in range(INNER_FOLDS):
                seen, unseen = folds != fold, folds == fold
                check = inputs.subset(unseen), values[unseen]
                network = _train(
                    name, candidate, (inputs.subset(seen), values[seen]), check, seed + fold
                )
                row[unseen] = _predict(network, check[0])
                networks[-1].append(network)
        best = best_candidate(out_of_fold, values, folds)
        self.settings, self.networks = candidates[best], networks[best]
        self.cross_fitted = np.clip(out_of_fold[best], *self._range)

    def predict(self, inputs: Inputs) -> Floats:
        mean = np.mean([_predict(network, inputs) for network in self.networks], axis=0)
        return np.clip(mean, *self._range)


def _train(
    name: str,
    settings: Settings,
    train: tuple[Inputs, Floats],
    check: tuple[Inputs, Floats],
    seed: int,
) -> nn.Module:
    tensors, target = (
        _tensors(train[0]),
        torch.tensor(train[1], dtype=torch.float32, device=_DEVICE),
    )
    with _seeding, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = NETWORKS[name](*(tensor.shape[1] for tensor in tensors)).to(_DEVICE)
    optimiser = torch.optim.AdamW(
        network.parameters(), settings["learning_rate"], weight_decay=_WEIGHT_DECAY, fused=True
    )
    size = settings["batch_size"]
    steps = max(settings["most_steps"], _FEWEST_EPOCHS_ALLOWED * len(target) // size)
    between_checks = max(_SAMPLES_BETWEEN_CHECKS, len(target) // 2) // size
    least, best, stale = math.inf, copy.deepcopy(network.state_dict()), 0
    for step, batch in zip(range(1, steps + 1), _batches(len(target), size, seed), strict=False):
        loss = nn.functional.mse_loss(network(*(t[batch] for t in tensors)), target[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if step % between_checks == 0:
            error, stale = float(np.mean((_predict(network, check[0]) - check[1]) ** 2)), stale + 1
            if error < least:
                least, best, stale = (
                    error,
                    {k: v.clone() for k, v in network.state_dict().items()},
                    0,
                )
            if stale == _CHECKS_WITHOUT_GAIN:
                break
    network.load_state_dict(best)
    return network


def _batches(count: int, size: int, seed: int) -> Iterator[Tensor]:
    rng = np.random.default_rng(seed)
    while True:
        yield from torch.from_numpy(rng.permutation(count)).chunk(max(count // size, 1))


def _predict(network: nn.Module, inputs: Inputs) -> Floats:
    starts = range(0, len(inputs.features), _ROWS_PER_BATCH)
    with torch.inference_mode():
        batches = (inputs.subset(slice(start, start + _ROWS_PER_BATCH)) for start in starts)
        return torch.cat([network(*_tensors(batch)) for batch in batches]).double().cpu().numpy()


def _tensors(inputs: Inputs) -> list[Tensor]:
    """Missing values count as the mean."""
    tensors = [torch.tensor(array, device=_DEVICE) for array in inputs if array is not None]
    return [tensor.nan_to_num_().clamp_(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) for tensor in tensors]
