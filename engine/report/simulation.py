"""The report of orefield:kdads."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..geostats.bounds import ensemble_bounds
from ..runtime.arrays import Floats
from ..samples import ReportRequest, Samples
from ..simulation.diagnostics import SimulationDiagnostics
from .figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PAGE_INCHES,
    colour_bar,
    colour_scale,
    embedded,
    plain_scale,
    short,
)
from .page import number, write_page
from .target_figures import target_map

_COLOURS = {
    "Realisations": BLUE,
    "Training image": ORANGE,
    "Kriged map": GREY,
    "Declustered samples": INK,
}
_MOST_PIXELS, _MOST_DOTS = 600, 5000
_REGIONAL_SQUARE_METRES = 50e6


def write_report(
    request: ReportRequest,
    name: str,
    samples: Samples | None,
    diagnostics: SimulationDiagnostics,
    metres_per_unit: float | None,
) -> None:
    prepared, tally = diagnostics.prepared, diagnostics.tally
    mapped = float(prepared.inside.sum() * prepared.area.grid.cell_size**2)
    write_page(
        request,
        "simulation.html",
        name=name,
        samples=samples,
        diagnostics=diagnostics,
        prepared=prepared,
        mapped=mapped,
        area=_area_words(mapped, metres_per_unit),
        ranges={"mean": ensemble_bounds(tally.means), "area": ensemble_bounds(tally.areas)},
        targets=target_map(diagnostics, samples),
        maps=_maps(name, diagnostics),
        distributions=_distributions(name, diagnostics),
        structure=_structure(diagnostics),
    )


def _area_words(mapped: float, metres_per_unit: float | None) -> Callable[[float], str]:
    """In the unit that suits the whole map."""
    square_metres = (metres_per_unit or 0) ** 2
    size, unit = (1.0, "square map units")
    if square_metres:
        is_regional = mapped * square_metres >= _REGIONAL_SQUARE_METRES
        size, unit = (1e6 / square_metres, "km²") if is_regional else (1e4 / square_metres, "ha")
    return lambda area: f"{number(area / size)} {unit}"


@embedded
def _maps(name: str, diagnostics: SimulationDiagnostics) -> Figure:
    maps, grid = diagnostics.maps, diagnostics.prepared.area.grid
    first = "Kriged map" if "Kriged map" in maps else "Realisation 3"
    keys = [
        key
        for key in ("Realisation 1", "Realisation 2", first, "Training image", "mean")
        if key in maps
    ]
    is_classes = len(diagnostics.prepared.classes) > 2
    titles = {"mean": "Commonest class" if is_classes else "Mean of the realisations"}
    titles["exceedance"] = f"Probability above {diagnostics.local.threshold:g}"
    figure = Figure((PAGE_INCHES, 2 * (np.clip(2.8 * grid.rows / grid.columns, 1.2, 4) + 0.4)))
    scale = colour_scale(diagnostics.values["Training image"])
    for place, key in enumerate([*keys, "exceedance"], 1):
        axes = figure.add_subplot(2, 3, place, title=titles.get(key, key), xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
        style: dict = (
            {"cmap": "YlOrRd", "vmin": 0, "vmax": 1} if key == "exceedance" else {"norm": scale}
        )
        step = max(maps[key].shape) // _MOST_PIXELS + 1
        image = axes.imshow(maps[key][::step, ::step], **style)
        if place == 3 or key == "exceedance":
            colour_bar(
                figure,
                image,
                cax=axes.inset_axes((1.03, 0, 0.05, 1)),
                label=short(name) * (key != "exceedance"),
            )
    return figure


@embedded
def _distributions(name: str, diagnostics: SimulationDiagnostics) -> Figure:
    figure, prepared = Figure((PAGE_INCHES, 3.4)), diagnostics.prepared
    cumulative, histogram, scatter = figure.subplots(1, 3)
    sets: dict[str, tuple[Floats, Floats]] = {
        key: (values, np.ones(len(values))) for key, values in diagnostics.values.items()
    }
    if prepared.data:
        sets["Declustered samples"] = prepared.data.values, prepared.sample_weights
    low, high = np.quantile(diagnostics.values["Realisations"], [0, 0.999])
    is_skewed = low > 0 and high > 8 * np.median(diagnostics.values["Realisations"])
    edges = (np.geomspace if is_skewed else np.linspace)(low, high if high > low else low + 1, 31)
    for key, (values, weights) in sets.items():
        order, shares = np.argsort(values), weights / weights.sum()
        some = slice(None, None, len(order) // 2000 + 1)
        cumulative.plot(
            values[order][some], shares[order].cumsum()[some], color=_COLOURS[key], label=key
        )
        histogram.stairs(
            100 * np.histogram(values, edges, weights=shares)[0], edges, color=_COLOURS[key]
        )
    cumulative.set(title="Cumulative distribution", xlabel=short(name), xlim=edges[[0, -1]])
    histogram.set(title="Histogram (%)", xlabel=short(name))
    beside = "Training image" if prepared.is_own_image else "Kriged map"
    if beside in diagnostics.maps:
        pairs = np.array(
            [diagnostics.maps[key][prepared.inside] for key in (beside, "Realisation 1")]
        )
        pairs = pairs[:, np.random.default_rng(0).permutation(pairs.shape[1])[:_MOST_DOTS]]
        scatter.set(title="Cell by cell", xlabel=beside, ylabel="Realisation 1")
    else:
        ranks = np.linspace(0, 1, 200)
        pairs = np.array(
            [np.quantile(diagnostics.values[k], ranks) for k in ("Training image", "Realisations")]
        )
        scatter.set(title="Quantile by quantile", xlabel="Training image", ylabel="Realisations")
    scatter.scatter(pairs[0], pairs[1], 4, BLUE, alpha=0.4, linewidths=0)
    scatter.plot(edges[[0, -1]], edges[[0, -1]], color=GREY, linewidth=1)
    for axes, which in [(cumulative, "x"), (histogram, "x"), (scatter, "x"), (scatter, "y")]:
        plain_scale(axes, which, "log" if is_skewed else "linear")
    figure.legend(*cumulative.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


@embedded
def _structure(diagnostics: SimulationDiagnostics) -> Figure:
    figure = Figure((PAGE_INCHES, 5.4))
    panels = {"Variogram": diagnostics.variograms}
    if diagnostics.cross_variograms is not None:
        other = "training image" if diagnostics.prepared.is_own_image else "kriged map"
        panels[f"Cross-variogram with the {other}"] = {"Realisations": diagnostics.cross_variograms}
    for way, curves in zip(
        ("north to south", "west to east"), diagnostics.connectivities, strict=True
    ):
        panels[f"Connectivity above {diagnostics.local.threshold:g}, {way}"] = curves
    distances = diagnostics.lags * diagnostics.prepared.area.grid.cell_size
    for place, (title, curves) in enumerate(panels.items(), 1):
        _draw_curves(
            figure.add_subplot(2, 2, place, title=title, xlabel="Distance"), distances, curves
        )
    handles, labels = figure.axes[0].get_legend_handles_labels()
    named = dict(zip(labels, handles, strict=True))
    figure.legend(named.values(), named, loc="outside upper center", ncols=3)
    return figure


def _draw_curves(axes: Axes, distances: Floats, curves: dict[str, Floats]) -> None:
    for key, rows in curves.items():
        for row in rows:
            axes.plot(
                distances,
                row,
                color=_COLOURS[key],
                linewidth=0.7 if len(rows) > 1 else 1.8,
                label=key,
            )
    axes.set_xlim(0, None)
    axes.set_ylim(min(axes.get_ylim()[0], 0), None)
