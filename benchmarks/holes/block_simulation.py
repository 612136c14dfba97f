"""Conditional simulation in 3D, beside gstat's. Neither time includes reading or writing."""

import tempfile
from pathlib import Path

import numpy as np
from scipy import fft

from ...engine.geostats.covariance import semivariances
from ...engine.geostats.gaussian_simulation import GaussianSimulation, SimpleKriging
from ...engine.geostats.variogram import Structure, Variogram
from ...engine.runtime.arrays import Floats
from ..support.gstat import gstat_seconds
from ..support.timing import header, row, timed

_SHAPE, _STEP, _HOLES, _REALISATIONS = (100, 100, 25), 4.0, 80, 50
# The R script has the same.
_VARIOGRAM = Variogram(
    0.15, (Structure("exponential", 0.45, (40,)), Structure("exponential", 0.4, (200,)))
)
_LAGS = (1, 3, 10)


def main() -> None:
    rng = np.random.default_rng(7)
    nodes, truth = _STEP * np.argwhere(np.ones(_SHAPE)), _true_field(rng)
    columns = rng.choice(_SHAPE[0] * _SHAPE[1], _HOLES, replace=False)
    drilled = (columns[:, None] * _SHAPE[2] + np.arange(_SHAPE[2])).ravel()
    places, scores = nodes[drilled] + 0.01, truth[drilled]

    def ours() -> Floats:
        kriging = SimpleKriging(_VARIOGRAM, places, np.full(len(places), _VARIOGRAM.nugget))
        fields = GaussianSimulation(kriging, scores, _REALISATIONS, rng).realise(nodes)
        nugget = rng.standard_normal(fields.shape, dtype=np.float32)
        return fields + np.float32(_VARIOGRAM.nugget**0.5) * nugget

    results = {"OreField": timed(ours), "gstat, nmax = 32": _gstat(places, scores, nodes)}
    print(f"{_REALISATIONS} realisations of {len(nodes):,} nodes, from {len(places):,} samples.\n")
    header(
        "Simulator", "Time", "Over ours", "RMSE of the mean", "90% bounds hold", "Variogram error"
    )
    for name, (seconds, fields) in results.items():
        low, high = np.quantile(fields, [0.05, 0.95], axis=1, method="weibull")
        cubes = fields.reshape(*_SHAPE, -1)
        found = [np.mean((cubes[lag:] - cubes[:-lag]) ** 2) / 2 for lag in _LAGS]
        wanted = semivariances(_VARIOGRAM, _STEP * np.outer(_LAGS, [1, 0, 0]))
        row(
            name,
            f"{seconds:.1f} s",
            f"{seconds / results['OreField'][0]:.0f}×",
            f"{np.sqrt(np.mean((fields.mean(axis=1) - truth) ** 2)):.3f}",
            f"{np.mean((low <= truth) & (truth <= high)):.1%}",
            f"{np.abs(found / wanted - 1).max():.0%}",
        )


def _true_field(rng: np.random.Generator) -> Floats:
    """By the Fourier transform, which neither simulator uses."""
    padded = (192, 192, 128)
    axes = np.meshgrid(*(fft.fftfreq(n, 1 / n) * _STEP for n in padded), indexing="ij")
    lags = np.column_stack([axis.ravel() for axis in axes])
    spectrum = fft.rfftn((1 - semivariances(_VARIOGRAM, lags)).reshape(padded)).real
    field = fft.irfftn(fft.rfftn(rng.normal(size=padded)) * np.sqrt(spectrum.clip(0)))
    return field[tuple(map(slice, _SHAPE))].ravel()


def _gstat(places: Floats, scores: Floats, nodes: Floats) -> tuple[float, Floats]:
    with tempfile.TemporaryDirectory() as scratch:
        fields = Path(scratch, "fields.bin")
        tables = {"x,y,z,score": np.column_stack([places, scores]), "x,y,z": nodes}
        seconds = gstat_seconds("gstat_simulation.R", tables, _REALISATIONS, fields)
        return seconds, np.fromfile(fields, np.float32).reshape(_REALISATIONS, -1).T
