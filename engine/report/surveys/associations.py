"""The report of orefield:associations."""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure

from ...geochemistry.associations import Associations
from ...samples import ReportRequest, Samples
from ..figures import BLUE, ORANGE, PAGE_INCHES, colour_bar, embedded, short
from ..page import write_page
from .dots import draw_dots

_MOST_BARS, _MOST_DRAWN, _MOST_SUITES = 12, 4, 10


def write_report(request: ReportRequest, found: Associations, samples: Samples) -> None:
    anomalies = found.columns["anomaly"]
    enriched = (name for own in found.columns["enriched"] if own for name in own.split(", "))
    write_page(
        request,
        "surveys/associations.html",
        found=found,
        scored=int(np.sum(~np.isnan(anomalies))),
        anomalous=int(np.sum(anomalies > found.threshold)),
        background=samples.fields[0].name if samples.fields else "",
        suites=Counter(enriched).most_common(_MOST_SUITES),
        correlations=_correlations(found),
        loadings=_loadings(found),
        maps=_maps(found, samples) if samples.coordinates.size else None,
    )


@embedded
def _correlations(found: Associations) -> Figure:
    count, order = len(found.elements), found.order
    figure = Figure((PAGE_INCHES, float(np.clip(2 + 0.16 * count, 3.5, 8.6))), layout="compressed")
    axes, names = figure.add_subplot(), [short(found.elements[n], 16) for n in order]
    image = axes.imshow(found.correlations[np.ix_(order, order)], cmap="RdBu_r", vmin=-1, vmax=1)
    size = min(9, 450 / count)
    axes.set_xticks(range(count), names, rotation=90, fontsize=size)
    axes.set_yticks(range(count), names, fontsize=size)
    colour_bar(figure, image, shrink=0.6)
    return figure


@embedded
def _loadings(found: Associations) -> Figure:
    figure, components = Figure((PAGE_INCHES, 2.8)), found.components[:_MOST_DRAWN]
    for number, (_, _, loadings) in enumerate(components, 1):
        axes = figure.add_subplot(1, len(components), number, title=f"pc{number}")
        shown = sorted(np.argsort(-np.abs(loadings))[:_MOST_BARS], key=loadings.__getitem__)
        colours = [ORANGE if loadings[n] > 0 else BLUE for n in shown]
        axes.barh(range(len(shown)), loadings[shown], color=colours)
        axes.set_yticks(range(len(shown)), [short(found.elements[n], 14) for n in shown])
    return figure


@embedded
def _maps(found: Associations, samples: Samples) -> Figure:
    figure = Figure((PAGE_INCHES, 7.4))
    titles = {"anomaly": "anomaly"}
    titles |= {f"pc{n}": f"pc{n}: {c.name}" for n, c in enumerate(found.components[:3], 1)}
    for place, (name, title) in enumerate(titles.items(), 1):
        axes = figure.add_subplot(2, 2, place)
        draw_dots(axes, samples.coordinates, found.columns[name], short(title, 60))
    return figure
