"""The report of orefield:mapelements."""

import itertools
from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from ...grid import Grid
from ...runtime.arrays import Floats
from ...samples import ReportRequest
from ..figures import PAGE_INCHES, colour_bar, colour_scale, embedded, short
from ..grid_figures import draw_map, map_height
from ..page import write_page

_ACROSS = 3


def write_report(
    request: ReportRequest, ranking: Sequence[dict[str, Any]], grid: Grid, maps: Sequence[Floats]
) -> None:
    """The maps are in the ranking's order."""
    rows = itertools.batched(zip(ranking, maps, strict=True), _ACROSS, strict=False)
    sheets = [_row_of_maps(grid, row) for row in rows]
    write_page(request, "surveys/atlas.html", ranking=ranking, sheets=sheets)


@embedded
def _row_of_maps(grid: Grid, maps: Sequence[tuple[dict[str, Any], Floats]]) -> Figure:
    height = map_height(grid, 2.4, most=3.4) + 0.4
    figure = Figure((PAGE_INCHES, height))
    figure.set_layout_engine("none")  # laying out would double the time
    for place, (row, values) in enumerate(maps):
        title = f"{row['rank']}. {short(row['element'], 20)} ({row['spearman']:.2f})"
        box = (place / _ACROSS + 0.005, 0.05 / height, 0.25, 1 - 0.4 / height)
        axes = figure.add_axes(box, title=title, xticks=[], yticks=[])
        image = draw_map(axes, grid, values, norm=colour_scale(values))
        colour_bar(figure, image, cax=axes.inset_axes((1.03, 0.03, 0.05, 0.94)))
    return figure
