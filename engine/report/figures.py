"""The look of every figure, and its way into the page."""

import base64
import functools
import io
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import FuncNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from scipy.interpolate import make_interp_spline
from scipy.special import ndtri

from ..runtime.arrays import Floats
from .colour_levels import colour_levels
from .page import number

BLUE, ORANGE, GREY, INK = "#2563a8", "#d9711c", "#98a1ab", "#1f2933"
PAGE_INCHES = 9.6
_COLOUR_LEVELS = 9
_PERCENTS = np.array([0.1, 1, 10, 50, 90, 99, 99.9])
_CLASS_COLOURS = [
    "#e6194b",
    "#f58231",
    "#f032e6",
    "#42d4f4",
    "#9a6324",
    "#fabed4",
    "#800000",
    "#aaffc3",
    "#4363d8",
    "#808000",
    "#ffd8b1",
    "#911eb4",
    "#469990",
    "#dcbeff",
    "#000075",
    "#a9a9a9",
    "#bfef45",
    "#3cb44b",
]

_STYLE: dict = {
    "text.parse_math": False,  # a $ in a field's name stays a $
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 8),
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


def embedded[**Arguments](draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    """Make a function that draws a figure return it as an image's `src`."""

    @functools.wraps(draw)
    def source(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> str:
        image = io.BytesIO()
        with matplotlib.rc_context(_STYLE):
            draw(*arguments, **keywords).savefig(image, format="png", dpi=130)
        return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()

    return source


def short(name: str, most: int = 36) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def class_colours(count: int) -> list[str]:
    """They stand out from the colours of grades for as long as they can."""
    return [_CLASS_COLOURS[number % len(_CLASS_COLOURS)] for number in range(count)]


def colour_scale(values: Floats) -> FuncNorm:
    """As the map has in QGIS. Beyond its ends it goes on evenly."""
    levels = colour_levels(values, _COLOUR_LEVELS)
    places = np.linspace(0, 1, _COLOUR_LEVELS)
    there, back = (make_interp_spline(*pair, k=1) for pair in [(levels, places), (places, levels)])
    return FuncNorm((there, back), levels[0], levels[-1])


def colour_bar(figure: Figure, image: ScalarMappable, **settings: Any) -> None:
    if isinstance(image.norm, FuncNorm):
        ticks = image.norm.inverse(np.linspace(0, 1, 5))
        settings |= {"ticks": ticks, "format": lambda value, _: number(value)}
    figure.colorbar(image, **settings)


def draw_probabilities(axes: Axes, values: Floats, scale: str) -> None:
    """One normal population is a straight line, and so is a lognormal one on a log scale."""
    ordered, scores = np.sort(values), ndtri((np.arange(len(values)) + 0.5) / len(values))
    # Of many values, the middle ones would only hide each other.
    is_shown = (np.arange(len(values)) % (len(values) // 3000 + 1) == 0) | (np.abs(scores) > 2.5)
    is_shown &= (ordered > 0) | (scale != "log")
    axes.plot(scores[is_shown], ordered[is_shown], ".", color=BLUE, markersize=4)
    axes.set_xticks(ndtri(_PERCENTS / 100), [f"{percent:g}" for percent in _PERCENTS])
    axes.set_xlabel("Cumulative %")
    plain_scale(axes, "y", scale)


def plain_scale(axes: Axes, which: str, scale: str) -> None:
    """A log axis labels itself in maths, which is switched off here."""
    axes.set(**{f"{which}scale": scale})
    if scale == "log":
        axis = getattr(axes, f"{which}axis")
        axis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
