"""All that the simulation's report shows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runtime.arrays import Floats, Integers
from .anomalies import Anomalies
from .ensemble import Tally
from .grid_statistics import connectivity, grid_variogram, jensen_shannon
from .local_distributions import LocalDistributions
from .simulation import PreparedSimulation

MEASURED_REALISATIONS = 8
_MOST_VALUES = 100_000


class Tails(NamedTuple):
    """`exceedance` is the share above the training image's 95th percentile, as in the paper."""

    mean: float
    p95: float
    p99: float
    maximum: float
    exceedance: float

    @classmethod
    def of(cls, values: Floats, image_p95: float, weights: Floats | None = None) -> Tails:
        order = np.argsort(values)
        values, shares = values[order], np.ones(len(order)) if weights is None else weights[order]
        shares = shares / shares.sum()
        p95, p99 = np.interp([0.95, 0.99], shares.cumsum() - shares / 2, values)
        return cls(
            float(shares @ values),
            p95,
            p99,
            float(values[-1]),
            float(shares @ (values > image_p95)),
        )


def some_values(field: Floats) -> Floats:
    """Its known values, or an even share of them that includes the greatest."""
    known = np.sort(field[~np.isnan(field)])[::-1]
    return known[:: len(known) // _MOST_VALUES + 1]


@dataclass(frozen=True)
class SimulationDiagnostics:
    """The curves are by name, with a row for each field that was measured."""

    prepared: PreparedSimulation
    local: LocalDistributions
    tally: Tally
    maps: dict[str, Floats]
    values: dict[str, Floats]
    tails: dict[str, Tails]
    divergences: Floats
    anomalies: Anomalies
    lags: Integers
    variograms: dict[str, Floats]
    cross_variograms: Floats | None
    connectivities: list[dict[str, Floats]]  # north to south, and west to east


def diagnose(
    prepared: PreparedSimulation,
    realisations: Floats,
    summaries: dict[str, Floats],
    local: LocalDistributions,
    tally: Tally,
    anomalies: Anomalies,
) -> SimulationDiagnostics:
    """`realisations` are the first few."""
    threshold = local.threshold
    image, data, are_classes = prepared.image.values[0], prepared.data, prepared.model.are_classes
    fields = {"Realisations": realisations, "Training image": image[None]}
    if data and not are_classes:
        fields["Kriged map"] = prepared.kriged[None]
    values: dict[str, Floats] = {
        name: np.concatenate(list(map(some_values, some))) for name, some in fields.items()
    }
    p95 = float(np.quantile(values["Training image"], 0.95))
    tails = {name: Tails.of(some, p95) for name, some in values.items()}
    if data:
        tails["Declustered samples"] = Tails.of(data.values, p95, prepared.sample_weights)
    longest = max(min(*image.shape, *prepared.inside.shape) // 3, 2)
    lags = np.unique(
        np.append(np.geomspace(1, longest, 8), np.linspace(1, longest, 10)).round().astype(int)
    )
    # The user's own image lies elsewhere, so realisations are then set against the kriged map.
    beside = image if prepared.is_own_image else fields.get("Kriged map", [None])[0]
    maps = {
        "Training image": image,
        **{f"Realisation {n + 1}": r for n, r in enumerate(realisations[:3])},
    }
    maps |= {name: fields[name][0] for name in fields if name == "Kriged map"}

    def curves(measure: Callable[[Floats], Floats]) -> dict[str, Floats]:
        return {name: np.array(list(map(measure, some))) for name, some in fields.items()}

    return SimulationDiagnostics(
        prepared,
        local,
        tally,
        maps | summaries,
        values,
        tails,
        np.array([jensen_shannon(some_values(r), values["Training image"]) for r in realisations]),
        anomalies,
        lags,
        curves(lambda field: grid_variogram(field, lags, are_classes=are_classes)),
        None
        if beside is None
        else np.array([grid_variogram(r, lags, beside) for r in realisations]),
        [
            curves(lambda field: connectivity(field > threshold, lags, 0)),
            curves(lambda field: connectivity(field > threshold, lags, 1)),
        ],
    )
