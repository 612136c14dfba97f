"""The report of orefield:validatesimulation."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..samples import ReportRequest, Samples
from ..simulation.hold_out import KRIGING, HoldOut
from .figures import BLUE, GREY, PAGE_INCHES, embedded, short
from .page import write_page

_OURS, _PLAIN = "KD-ADS", "DS"


def write_report(
    request: ReportRequest, samples: Samples, splits: Sequence[HoldOut], rows: list[dict[str, Any]]
) -> None:
    by_name = {row["model"]: row for row in rows}
    write_page(
        request,
        "simulation_validation.html",
        samples=samples,
        splits=splits,
        rows=rows,
        ours=by_name[_OURS],
        plain=by_name[_PLAIN],
        kriging=by_name[KRIGING],
        count=len(splits[0].outcomes[_OURS].predicted),
        figure=_figure(samples.name, splits),
    )


@embedded
def _figure(name: str, splits: Sequence[HoldOut]) -> Figure:
    figure = Figure((PAGE_INCHES, 3.3))
    observed = np.concatenate([split.observed for split in splits])
    ours, kriged = (
        np.hstack([s.outcomes[key].predicted for s in splits]) for key in (_OURS, KRIGING)
    )
    *scatters, ranks = figure.subplots(1, 3)
    for axes, title, predicted in zip(
        scatters, (KRIGING, "Mean of KD-ADS"), (kriged, ours), strict=True
    ):
        axes.scatter(predicted.mean(axis=0), observed, 8, BLUE, alpha=0.5, linewidths=0)
        axes.axline((observed.mean(),) * 2, slope=1, color=GREY, linewidth=1)
        axes.set(title=title, xlabel="Predicted", ylabel=f"Held-out {short(name, 24)}")
    scatters[1].sharex(scatters[0])
    # Ties, such as assays at the detection limit, take a place among their equals at random.
    below, equal = (
        test(ours, observed.astype(np.float32)).sum(axis=0) for test in (np.less, np.equal)
    )
    places = (below + np.random.default_rng(0).random(len(below)) * (equal + 1)) / (len(ours) + 1)
    ranks.hist(places, np.linspace(0, 1, 11), color=BLUE)
    ranks.axhline(len(places) / 10, color=GREY)
    ranks.set(title="Rank among the realisations", xlabel="Lowest to highest", ylabel="Samples")
    return figure
