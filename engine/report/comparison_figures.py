"""Figures of many models side by side."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import rankdata

from ..mapping.comparison import Comparison
from ..mapping.comparison_tables import Row
from ..mapping.model_maps import ModelMap, explained_samples
from ..mapping.model_names import MODELS
from ..mapping.points import LOCATION
from ..runtime.arrays import Flags, Floats
from .colour_levels import robust_range
from .figures import BLUE, GREY, ORANGE, PAGE_INCHES, colour_bar, colour_scale, embedded, short
from .validation_figures import draw_folds, draw_scatter
from .variogram_figures import draw_omnidirectional

_PANELS_ACROSS = 6
_MOST_PREDICTORS = 12


@embedded
def ranking(comparison: Comparison, scores: list[Row]) -> Figure:
    figure = Figure((PAGE_INCHES, max(1.0 + 0.2 * len(scores), 3.4)))
    panels = figure.subplot_mosaic(
        "ab" if comparison.protocol.ranks_on_new_ground else "ab;ac", width_ratios=[2.3, 1]
    )
    axes, places = panels["a"], np.arange(len(scores))
    low, high, mean, pooled = (
        [row[key] for row in scores] for key in ("rmse_low", "rmse_high", "rmse_mean", "rmse")
    )
    axes.hlines(places, low, high, color=GREY, label="Mean over folds, with its 95% interval")
    axes.plot(mean, places, "|", color=GREY)
    axes.plot(pooled, places, "o", color=BLUE, label="Pooled, which ranks")
    axes.set_yticks(places, [row["model"] for row in scores])
    axes.set(xlabel="RMSE", ylim=(len(scores) - 0.4, -0.6))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    places_of = comparison.samples.coordinates
    draw_folds(panels.get("c", panels["b"]), places_of, comparison.new_ground[comparison.best])
    panels.get("c", panels["b"]).set_title("K-means folds")
    if not comparison.protocol.ranks_on_new_ground:
        draw_folds(panels["b"], places_of, comparison.ranked[comparison.best])
        panels["b"].set_title("kNNDM folds")
    return figure


@embedded
def scatters(comparison: Comparison) -> Figure:
    figure, panels = _panels(comparison.ranked, 1.0, share=True)
    for name, axes in panels.items():
        draw_scatter(axes, comparison.ranked[name], BLUE, shrink=3)
        axes.locator_params(nbins=3)
    figure.supxlabel("Predicted when held out", fontsize=9)
    figure.supylabel("Assayed", fontsize=9)
    return figure


@embedded
def variograms(hybrids: dict[str, ModelMap], unit: str) -> Figure:
    figure, panels = _panels(hybrids, 1.0, share=True)
    highest = 0.0
    for name, axes in panels.items():
        if fit := hybrids[name].variogram_fit:
            draw_omnidirectional(axes, fit, None)
            highest = max(highest, *fit.fitted_to.omnidirectional().semivariance)
        axes.locator_params(nbins=3)
    axes.set_ylim(0, 1.1 * highest or None)
    figure.supxlabel(f"Distance ({unit})", fontsize=9)
    figure.supylabel("Semivariance", fontsize=9)
    return figure


@embedded
def estimates(model_maps: dict[str, ModelMap], inside: Flags, name: str) -> Figure:
    maps = {model: model_map.estimate for model, model_map in model_maps.items()}
    scale = colour_scale(np.concatenate(list(maps.values())))
    return _small_maps(maps, inside, short(name), norm=scale)


@embedded
def residuals(hybrids: dict[str, ModelMap], inside: Flags) -> Figure:
    maps = {model: model_map.residual for model, model_map in hybrids.items()}
    reach = robust_range(np.abs(np.concatenate(list(maps.values()))))[1] or 1.0
    return _small_maps(maps, inside, "Kriged residual", cmap="RdBu_r", vmin=-reach, vmax=reach)


@embedded
def shap(comparison: Comparison, by_model: dict[str, Floats], name: str) -> Figure:
    samples, rng = explained_samples(comparison.samples), np.random.default_rng(0)
    names = [LOCATION, *(covariate.name for covariate in samples.fields)]
    figure = Figure((PAGE_INCHES, 1.2 + 0.3 * min(len(names), _MOST_PREDICTORS)))
    panels = figure.subplots(1, len(by_model), squeeze=False)[0]
    for axes, (model, shares) in zip(panels, by_model.items(), strict=True):
        order = np.argsort(np.abs(shares).mean(axis=0))[-_MOST_PREDICTORS:]
        for row, column in enumerate(order):
            style: dict[str, Any] = {"color": GREY}
            if column and not samples.is_class[column - 1]:
                ranks = rankdata(samples.table[:, column - 1], nan_policy="omit")
                style = {"c": ranks, "cmap": "coolwarm"}
            jitter = rng.uniform(-0.3, 0.3, len(shares))
            axes.scatter(shares[:, column], row + jitter, 7, linewidths=0, **style)
        axes.axvline(0, color=ORANGE, linewidth=0.8)
        axes.set_yticks(range(len(order)), [short(names[column], 24) for column in order])
        axes.set(title=MODELS[model], xlabel=f"Effect on {short(name)}")
    return figure


def _panels(names: Collection[str], aspect: float, share: bool) -> tuple[Figure, dict[str, Axes]]:
    across = min(max(len(names), 3), _PANELS_ACROSS)
    down = math.ceil(len(names) / across)
    figure = Figure((PAGE_INCHES, 0.4 + down * (0.25 + aspect * (PAGE_INCHES - 1.2) / across)))
    grid = figure.subplots(down, across, sharex=share, sharey=share, squeeze=False).ravel()
    for spare in grid[len(names) :]:
        spare.set_visible(False)
    for axes, name in zip(grid, names, strict=False):
        axes.set_title(name)
    return figure, dict(zip(names, grid, strict=False))


def _small_maps(maps: dict[str, Floats], inside: Flags, label: str, **style: Any) -> Figure:
    aspect = float(np.clip(inside.shape[0] / inside.shape[1], 0.3, 1.6))
    figure, panels = _panels(maps, aspect, share=False)
    for name, axes in panels.items():
        cells = np.full(inside.shape, np.nan)
        cells[inside] = maps[name]
        image = axes.imshow(cells, **style)
        axes.set_axis_off()
    colour_bar(figure, image, ax=figure.axes, extend="both", shrink=0.7, aspect=30, label=label)
    return figure
