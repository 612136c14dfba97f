"""The report of orefield:plansamples."""

import numpy as np
from matplotlib.figure import Figure

from ...geochemistry.planning import Plan
from ...runtime.arrays import Floats
from ...samples import ReportRequest, Samples
from ..figures import BLUE, INK, PAGE_INCHES, colour_bar, embedded
from ..page import write_page
from .dots import bare_map

_MOST_NUMBERED, _MOST_DRAWN = 10, 20_000


def write_report(request: ReportRequest, plan: Plan, samples: Samples, ground: Floats) -> None:
    write_page(
        request,
        "surveys/plan.html",
        plan=plan,
        samples=samples,
        settled=float(plan.gains.sum()),
        half=int(np.searchsorted(plan.gains.cumsum(), plan.gains.sum() / 2)) + 1,
        sites=_sites(plan, samples.thinned(_MOST_DRAWN), ground),
        curve=_curve(plan),
    )


@embedded
def _sites(plan: Plan, samples: Samples, ground: Floats) -> Figure:
    figure = Figure((PAGE_INCHES, 6.2))
    bare_map(axes := figure.add_subplot(), "")
    x, y = ground.T
    cells = axes.hexbin(x, y, plan.ground_chances, gridsize=55, cmap="YlOrRd", vmin=0, vmax=1)
    axes.plot(
        *samples.coordinates.T,
        ".",
        color=INK,
        markersize=min(80 / len(samples) ** 0.5, 3),
        markeredgewidth=0,
    )
    axes.plot(*plan.sites.T, "^", color="#00c8ff", markeredgecolor=INK, markersize=7)
    for rank, site in enumerate(plan.sites[:_MOST_NUMBERED].tolist(), 1):
        axes.annotate(str(rank), site, (4, 4), textcoords="offset points", weight="bold")
    colour_bar(figure, cells, shrink=0.7, label="Chance of being above the threshold")
    return figure


@embedded
def _curve(plan: Plan) -> Figure:
    figure = Figure((PAGE_INCHES, 2.8))
    axes = figure.add_subplot(xlabel="New samples", ylabel="Ground misjudged (%)")
    axes.plot(100 * (plan.doubt - np.append(0, plan.gains.cumsum())), color=BLUE)
    return figure
