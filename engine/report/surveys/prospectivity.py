"""The report of orefield:prospectivity."""

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from ...geochemistry.prospectivity import BEST_SHARE, Prospectivity, Score
from ...grid import Grid
from ...runtime.arrays import Columns, Floats
from ...samples import ReportRequest
from ..figures import BLUE, GREY, INK, ORANGE, PAGE_INCHES, colour_bar, embedded, short
from ..grid_figures import draw_map, map_height
from ..page import write_page

_MOST_LISTED = 15


def write_report(
    request: ReportRequest, found: Prospectivity, grid: Grid, ranks: Floats, targets: Columns
) -> None:
    layers = sorted(found.scores[2:], key=lambda score: -score.auc)
    listed = {name: column[:_MOST_LISTED] for name, column in targets.items()}
    write_page(
        request,
        "surveys/prospectivity.html",
        found=found,
        layers=layers,
        targets=listed,
        ranked=_map(found, grid, ranks, listed),
        curves=_curves([*found.scores[:2], layers[0]]),
    )


@embedded
def _map(found: Prospectivity, grid: Grid, ranks: Floats, targets: Columns) -> Figure:
    figure = Figure(
        (PAGE_INCHES, map_height(grid, PAGE_INCHES - 2.2, most=7.0) + 0.5), layout="compressed"
    )
    axes = figure.add_subplot()
    image = draw_map(axes, grid, ranks, cmap="YlOrRd", norm=PowerNorm(4, 0, 1))
    axes.plot(*found.deposits.coordinates.T, "^", color="white", markeredgecolor=INK)
    box = {"boxstyle": "circle,pad=0.15", "color": "white", "alpha": 0.85}
    for rank, x, y in zip(targets["rank"], targets["x"], targets["y"], strict=True):
        axes.annotate(str(rank), (x, y), (6, 6), textcoords="offset points", bbox=box)
    axes.locator_params(nbins=5)
    ticks = [0, 0.5, 0.75, 0.9, 0.95, 1]
    colour_bar(figure, image, shrink=0.8, ticks=ticks, label="Share of the ground that ranks lower")
    return figure


@embedded
def _curves(scores: list[Score]) -> Figure:
    figure = Figure((PAGE_INCHES, 3.4))
    axes = figure.add_subplot(xlabel="Best ground (%)", ylabel="Held-out deposits in it (%)")
    for score, colour in zip(scores, (ORANGE, BLUE, INK), strict=True):
        ground = np.concatenate([[0], np.sort(100 * (1 - score.ranks)), [100]])
        held = np.append(np.linspace(0, 100, len(ground) - 1), 100)
        axes.step(ground, held, where="post", color=colour, label=f" {short(score.name)}")
    axes.plot([0, 100], [0, 100], ":", color=GREY, label=" Chance")
    axes.axvline(100 * BEST_SHARE, color=GREY, linewidth=0.7)
    axes.legend(loc="lower right")
    return figure
