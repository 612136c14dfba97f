"""The report of orefield:checkassays."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...geochemistry.quality import ElementQuality, Quality
from ...runtime.arrays import Floats
from ...runtime.progress import Progress
from ...samples import ReportRequest
from ..figures import BLUE, GREY, INK, ORANGE, PAGE_INCHES, embedded, short
from ..page import write_page

_MOST_CHARTED, _MOST_STANDARDS, _MOST_LISTED, _ACROSS = 12, 6, 300, 4


def write_report(
    request: ReportRequest, quality: Quality, rows: Sequence[dict[str, object]], progress: Progress
) -> None:
    """The elements with the most failures are charted."""
    worst = sorted(quality.elements, key=lambda each: -len(each.failures))
    drawn = [e for e in worst if e.charts or e.blanks.size or e.pairs.size][:_MOST_CHARTED]
    charts: dict[str, str] = {}
    for element in drawn:
        progress.update(len(charts) / len(drawn))
        charts[element.name] = _charts(element)
    write_page(
        request,
        "surveys/quality.html",
        elements=worst,
        kinds=Counter(quality.controls.kinds),
        checks=Counter(each.check for each in quality.failures),
        is_certified=any(chart.certified > 0 for each in worst for chart in each.charts),
        failures=rows,
        most_listed=_MOST_LISTED,
        charts=charts,
    )


@embedded
def _charts(element: ElementQuality) -> Figure:
    failed = [each.place for each in element.failures if each.check not in ("bias", "drift")]
    charts = sorted(
        element.charts, key=lambda c: (not np.isin(c.places, failed).any(), -len(c.places))
    )
    count = (
        len(charts := charts[:_MOST_STANDARDS])
        + bool(element.blanks.size)
        + bool(element.pairs.size)
    )
    down = -(-count // _ACROSS)
    figure = Figure((PAGE_INCHES, 2.0 * down))
    panels = (figure.add_subplot(down, min(count, _ACROSS), n + 1) for n in range(count))
    for chart in charts:
        run = np.array([chart.places, chart.values])
        _draw_run(axes := next(panels), short(chart.standard, 20), run, failed)
        axes.plot(chart.places + 1, chart.limits.T.clip(0), color=GREY, linewidth=1)
        if chart.certified > 0:
            axes.axhline(chart.certified, color=INK, linestyle="--", linewidth=1)
    if element.blanks.size:
        _draw_run(next(panels), "Blanks", element.blanks, failed)
    if element.pairs.size:
        axes = next(panels)
        axes.set(title="Duplicates", xlabel="Original")
        axes.axline((0, 0), slope=1, color=GREY, linewidth=1)
        axes.plot(*element.pairs, ".", color=BLUE, markersize=4)
        apart = [(f.expected, f.value) for f in element.failures if f.check == "duplicate"]
        axes.plot(*np.reshape(apart, (-1, 2)).T, "o", color=ORANGE)
    return figure


def _draw_run(axes: Axes, title: str, run: Floats, failed: list[int]) -> None:
    places, values = run
    is_failed = np.isin(places, failed)
    axes.set(title=title, xlabel="Place in the run")
    axes.plot(places + 1, values, ".", color=BLUE, markersize=4)
    axes.plot(places[is_failed] + 1, values[is_failed], "o", color=ORANGE)
