"""The report of orefield:explore."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ..geochemistry.exploration import FEWEST_TO_TEST, Exploration, Grouping
from ..grades.first_look import Contact, DomainGrades, caps_as_text
from ..samples import ReportRequest
from .figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PAGE_INCHES,
    colour_bar,
    colour_scale,
    draw_probabilities,
    embedded,
    plain_scale,
    short,
)
from .holes.first_look import MOST_PLOTTED, contact_plots, probability_plots
from .page import write_page
from .variogram_figures import draw_omnidirectional

_MOST_BOXES = 25


def write_report(
    request: ReportRequest,
    exploration: Exploration,
    domains: Sequence[DomainGrades] = (),
    contacts: Sequence[Contact] = (),
    elements: Sequence[dict[str, object]] = (),
) -> None:
    """Composites have `domains`, and may have `contacts`."""
    name, varied = exploration.samples.name, [d for d in domains if np.ptp(d.values)]
    write_page(
        request,
        "exploration.html",
        found=exploration,
        elements=elements,
        distribution=_distribution(exploration),
        spatial=_spatial(exploration) if exploration.samples.coordinates.size else None,
        boxes=[_boxes(exploration, g) if g.groups else None for g in exploration.groupings],
        domains=domains,
        caps=caps_as_text(list(domains)),
        probability_plots=varied and probability_plots(varied[:MOST_PLOTTED], name),
        contact_plots=contacts and contact_plots(contacts, name),
        most_boxes=_MOST_BOXES,
        fewest_to_test=FEWEST_TO_TEST,
    )


def _scale(exploration: Exploration) -> str:
    return (
        "log" if exploration.summary.minimum > 0 and exploration.summary.skewness > 1 else "linear"
    )


@embedded
def _distribution(exploration: Exploration) -> Figure:
    values, name = exploration.samples.values, short(exploration.samples.name)
    figure = Figure((PAGE_INCHES, 3.4))
    histogram, probability = figure.subplots(1, 2)
    histogram.hist(values, bins=40, color=BLUE)
    histogram.axvline(exploration.summary.mean, color=ORANGE, label="Mean")
    if exploration.declustered_mean is not None:
        histogram.axvline(
            exploration.declustered_mean, color=INK, ls="--", label="Declustered mean"
        )
    histogram.set(title="Histogram", xlabel=name, ylabel="Samples")
    histogram.legend()
    draw_probabilities(probability, values, _scale(exploration))
    probability.set(title="Probability plot", ylabel=name)
    return figure


@embedded
def _spatial(exploration: Exploration) -> Figure:
    samples, fit = exploration.samples, exploration.variogram_fit
    figure = Figure((PAGE_INCHES, 3.9))
    axes = figure.add_subplot(1, 2 if fit else 1, 1, title="Samples", xticks=[], yticks=[])
    order, scale = np.argsort(samples.values), colour_scale(samples.values)
    x, y = samples.coordinates[order].T
    size = float(np.clip(9000 / len(x), 1, 25))
    dots = axes.scatter(x, y, size, samples.values[order], norm=scale, linewidths=0)
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[:].set_visible(False)
    colour_bar(figure, dots, extend="both", shrink=0.8)
    if fit:
        draw_omnidirectional(
            figure.add_subplot(1, 2, 2, title="Variogram"), fit, samples.length_unit
        )
    return figure


@embedded
def _boxes(exploration: Exploration, grouping: Grouping) -> Figure:
    groups = sorted(grouping.groups[:_MOST_BOXES], key=lambda group: group.summary.median)
    figure = Figure((PAGE_INCHES, 0.9 + 0.26 * len(groups)))
    axes = figure.add_subplot(xlabel=short(exploration.samples.name))
    axes.boxplot(
        [group.values for group in groups],
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        boxprops={"facecolor": "#cfe0f2", "edgecolor": BLUE},
        medianprops={"color": ORANGE},
        flierprops={"markersize": 3, "markeredgecolor": GREY},
    )
    labels = [f"{short(group.name)} ({len(group.values):,})" for group in groups]
    axes.set_yticks(range(1, len(groups) + 1), labels)
    plain_scale(axes, "x", _scale(exploration))
    return figure
