"""Figures of a cross-validation, and of what a model is made of."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..mapping.cross_validation import CrossValidation
from ..mapping.diagnostics import MapDiagnostics
from ..runtime.arrays import Floats
from .figures import BLUE, GREY, INK, ORANGE, PAGE_INCHES, embedded, short
from .variogram_figures import draw_omnidirectional

_MOST_BARS = 15


def draw_scatter(axes: Axes, run: CrossValidation, colour: str, shrink: float = 1) -> None:
    observed, predicted, _ = run.held_out
    axes.scatter(predicted, observed, _dot_size(run) / shrink, colour, alpha=0.5, linewidths=0)
    mean = float(observed.mean())
    axes.axline((mean, mean), slope=1, color=GREY, linewidth=1)


def draw_folds(axes: Axes, places: Floats, run: CrossValidation) -> None:
    x, y = places.T
    axes.scatter(x, y, _dot_size(run), run.folds % 10, cmap="tab10", vmin=0, vmax=9, linewidths=0)
    axes.set(title="Folds", xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")
    axes.spines[:].set_visible(False)


def _dot_size(run: CrossValidation) -> float:
    return float(np.clip(5000 / len(run.folds), 1, 14))


@embedded
def cross_validation(diagnostics: MapDiagnostics, name: str, unit: str) -> Figure:
    figure = Figure((PAGE_INCHES, 6.2))
    panels = figure.subplot_mosaic("abe;cde")
    fitted = diagnostics.fitted
    runs = [
        ("This map (kNNDM)", fitted.mapped_area, BLUE, panels["a"], panels["c"]),
        ("New ground (K-means)", diagnostics.new_ground, ORANGE, panels["b"], panels["d"]),
    ]
    shares = np.linspace(0, 1, 200)
    distances = panels["e"]
    distances.plot(np.quantile(diagnostics.map_distances, shares), shares, INK, label="Map's cells")
    for title, run, colour, scatter, folds in runs:
        draw_scatter(scatter, run, colour)
        scatter.set(title=title, xlabel="Predicted when held out", ylabel=f"Assayed {short(name)}")
        draw_folds(folds, fitted.samples.coordinates, run)
        distances.plot(np.quantile(run.held_out.distance, shares), shares, colour, label=title)
    distances.set(
        title="How far predictions reach",
        xlabel=f"Distance to the nearest sample ({unit})",
        ylabel="Share within that distance",
        xlim=(0, None),
    )
    distances.locator_params(axis="x", nbins=4)
    distances.legend(loc="lower right")
    return figure


@embedded
def model_parts(diagnostics: MapDiagnostics, unit: str) -> Figure:
    model = diagnostics.fitted.model
    figure = Figure((PAGE_INCHES, 3.5))
    count = (model.trend is not None) + (model.variogram_fit is not None)
    panels = list(figure.subplots(1, count, squeeze=False)[0])
    if model.trend:
        top = sorted(diagnostics.fitted.importances, key=lambda item: item[1])[-_MOST_BARS:]
        axes = panels.pop(0)
        axes.barh(range(len(top)), [100 * share for _, share in top], color=BLUE)
        axes.set_yticks(range(len(top)), [short(name) for name, _ in top])
        axes.set(title="What the model relies on", xlabel="Share of importance (%)")
    if model.variogram_fit:
        draw_omnidirectional(panels[0], model.variogram_fit, unit)
        panels[0].set_title("Variogram")
    return figure
