"""The report of orefield:levelsurveys."""

import numpy as np
from matplotlib.figure import Figure

from ...geochemistry.levelling import Levelling
from ...samples import ReportRequest, Samples
from ..figures import PAGE_INCHES, class_colours, embedded, short
from ..page import write_page
from .dots import bare_map, draw_dots

_MOST_MAPPED, _MOST_NAMED = 10, 12


def write_report(request: ReportRequest, found: Levelling) -> None:
    sizes = np.abs(found.removed).max(axis=1)
    changed = [n for n in np.argsort(-sizes, kind="stable").tolist() if sizes[n]]
    write_page(
        request,
        "surveys/levelling.html",
        found=found,
        changed=[found.before.variables[n].name for n in changed],
        surveys=_surveys(found.before),
        maps=[_before_and_after(found, n) for n in changed[:_MOST_MAPPED] or [0]],
    )


@embedded
def _surveys(samples: Samples) -> Figure:
    figure, names = Figure((PAGE_INCHES, 3.6)), samples.fields[0].class_names
    bare_map(axes := figure.add_subplot(), "")
    for code, (name, colour) in enumerate(zip(names, class_colours(len(names)), strict=True)):
        x, y = samples.coordinates[samples.domains[:, 0] == code].T
        axes.plot(x, y, ".", color=colour, markersize=2, label=f" {short(name, 50)}")
    if len(names) <= _MOST_NAMED:
        figure.legend(loc="outside right center", markerscale=5)
    return figure


@embedded
def _before_and_after(found: Levelling, number: int) -> Figure:
    figure = Figure((PAGE_INCHES, 4))
    stages = {"before": found.before, "after": found.after}
    for axes, (stage, samples) in zip(figure.subplots(1, 2), stages.items(), strict=True):
        own = samples.variables[number]
        draw_dots(axes, samples.coordinates, own.values, f"{short(own.name)}, {stage}")
    return figure
