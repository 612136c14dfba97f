"""Serial sections: the blocks, the outlines of domains and classes, and the holes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import offset_copy

from ...drillholes.runs import headings, in_hole_order
from ...resources.block_grid import BlockGrid
from ...resources.class_rules import CLASSES
from ...resources.section import SectionSheet
from ...runtime.arrays import Floats
from ...runtime.progress import Progress
from ...samples import ReportRequest, Samples
from ..figures import (
    GREY,
    INK,
    PAGE_INCHES,
    class_colours,
    colour_bar,
    colour_scale,
    embedded,
    short,
)
from ..page import write_page

_MOST_NAMED_HOLES, _MOST_LOGGED_CLASSES = 45, 14
_CLASS_LINES = ("solid", "dashed")


class SheetArtist:
    """All sheets share their scale, their colours and their frame."""

    def __init__(
        self,
        name: str,
        class_names: Sequence[str],
        sheets: Sequence[SectionSheet],
        grid: BlockGrid,
        holes: Samples | None,
        hole_names: Sequence[str],
    ) -> None:
        self._name, self._class_names, self._sheets, self._grid = name, class_names, sheets, grid
        self._holes, self._hole_names = holes and in_hole_order(holes), hole_names
        logged = holes.fields[0].class_names if holes and holes.fields else ()
        names = list(dict.fromkeys([*sheets[0].shares, *class_names, *logged]))
        self._colours = dict(zip(names, class_colours(len(names)), strict=True))
        values = np.concatenate([sheet.values[~np.isnan(sheet.values)] for sheet in sheets])
        # Waste would take most of the colours.
        ore = values[values > 0.05 * values.mean()] if np.ptp(values) else values
        self._grades = ScalarMappable(colour_scale(ore if len(ore) else values), "viridis")
        self._blocks = self._grades
        if class_names:
            colours = ListedColormap([self._colours[each] for each in class_names])
            self._blocks = ScalarMappable(
                BoundaryNorm(np.arange(colours.N + 1) + 0.5, colours.N), colours
            )
            self._grades = ScalarMappable(
                colour_scale(holes.values if holes else values), "viridis"
            )
        known = np.any([~np.isnan(sheet.values).all(axis=1) for sheet in sheets], axis=0)
        self._top, self._bottom = grid.levels[[known.argmax(), len(known) - known[::-1].argmax()]]

    def write_report(self, request: ReportRequest, progress: Progress) -> None:
        figures = []
        for number, sheet in enumerate(self._sheets):
            progress.update(number / len(self._sheets))
            figures.append((_title(sheet), self._draw(sheet)))
        write_page(
            request,
            "holes/sheets.html",
            name=self._name,
            figures=figures,
            first=self._sheets[0],
            holes=self._holes,
            plan=self._plan(),
        )

    @embedded
    def _plan(self) -> Figure:
        figure = Figure((PAGE_INCHES, 5))
        axes = figure.add_subplot(xlabel="Easting", ylabel="Northing", aspect="equal")
        if self._holes:
            axes.plot(*self._holes.thinned(20_000).coordinates.T[:2], ".", color=GREY, markersize=2)
        for number, sheet in enumerate(self._sheets, 1):
            axes.plot(*sheet.vertices.T, color=INK, linewidth=0.6)
            if (number - 1) % math.ceil(len(self._sheets) / 25) == 0:
                axes.annotate(f"{number} ", sheet.vertices[0], ha="right", va="center", fontsize=7)
        axes.locator_params(nbins=4)
        return figure

    @embedded
    def _draw(self, sheet: SectionSheet) -> Figure:
        levels, length = self._grid.levels, sheet.step * sheet.values.shape[1]
        margin = 0.1 * (self._top - self._bottom)
        height = np.clip(8 * (self._top - self._bottom + 1.5 * margin) / length, 1, 7)
        figure = Figure((PAGE_INCHES, height + 1.6))
        axes = figure.add_subplot(xlabel="Distance along the section", ylabel="Elevation")
        style: dict[str, Any] = {"cmap": self._blocks.cmap, "norm": self._blocks.norm}
        extent = 0, length, levels[-1], levels[0]
        axes.imshow(sheet.values, extent=extent, interpolation="nearest", alpha=0.75, **style)
        keys = self._outlines(axes, sheet) + self._draw_holes(axes, sheet)
        axes.set(xlim=(0, length), ylim=(self._bottom - margin / 2, self._top + margin))
        for side, (x, y) in zip(("left", "right"), sheet.vertices[[0, -1]], strict=True):
            axes.set_title(f"{x:,.0f} E  {y:,.0f} N", loc=side, fontsize=8)  # type: ignore[arg-type]
        if not self._class_names or (self._holes and self._holes.name):
            name = self._holes.name if self._class_names and self._holes else self._name
            colour_bar(figure, self._grades, ax=axes, extend="both", shrink=0.7, label=short(name))
        for code in np.unique(sheet.values[~np.isnan(sheet.values)]) if self._class_names else ():
            name = self._class_names[int(code) - 1]
            keys.append(Patch(color=self._colours[name], alpha=0.75, label=short(name)))
        if keys:
            figure.legend(handles=keys, loc="outside lower center", ncols=4, fontsize=7)
        return figure

    def _outlines(self, axes: Axes, sheet: SectionSheet) -> list[Any]:
        levels, keys = self._grid.levels, []
        x = (np.arange(sheet.values.shape[1]) + 0.5) * sheet.step
        z = (levels[1:] + levels[:-1]) / 2

        def outline(share: Floats, level: float, label: str, **style: Any) -> None:
            if min(share.shape) > 1 and (share > level).any() and (share < level).any():
                plural: dict[str, Any] = {f"{key}s": [each] for key, each in style.items()}
                axes.contour(x, z, share, [level], **plural)
                keys.append(Line2D([], [], label=short(label), **style))

        # The largest domain is only the other side of the rest.
        for name in sorted(sheet.shares, key=lambda name: np.nansum(sheet.shares[name]))[:-1]:
            share = sheet.shares[name]
            # A vein never fills a block, so its outline goes round the blocks that hold most of it.
            level = np.clip(np.nansum(share**2) / (np.nansum(share) or 1) * 0.6, 0.05, 0.5)
            outline(share, float(level), name, color=self._colours[name], linewidth=1.3)
        for number, line in enumerate(_CLASS_LINES if sheet.classes is not None else (), 1):
            classes = np.asarray(sheet.classes)
            within = np.where(np.isnan(classes), np.nan, classes <= number)
            outline(within, 0.5, CLASSES[number - 1], color=INK, linewidth=0.8, linestyle=line)
        return keys

    def _draw_holes(self, axes: Axes, sheet: SectionSheet) -> list[Any]:
        if not (holes := self._holes):
            return []
        along, off, directions = _projected(holes.coordinates, sheet.vertices)
        if not (near := off <= sheet.reach).any():
            return []
        some, heading = holes.subset(near), headings(holes)[near]
        middles = np.column_stack([along[near], some.coordinates[:, 2]])
        halves = np.column_stack([(heading[:, :2] * directions[near]).sum(axis=1), heading[:, 2]])
        halves *= some.lengths[:, None] / 2
        segments = np.stack([middles - halves, middles + halves], axis=1)

        def draw(members: Any, points: float, **style: Any) -> None:
            moved = offset_copy(axes.transData, axes.figure, points, units="points")  # type: ignore[arg-type]
            axes.add_collection(
                LineCollection(list(segments[members]), transform=moved, zorder=3, **style)
            )

        draw(..., 0, colors="white", linewidths=3.6, capstyle="projecting")
        draw(..., 0, colors=GREY, linewidths=0.8)
        if holes.name:
            assayed = some.is_assayed
            draw(assayed, 0, colors=self._grades.to_rgba(some.values[assayed]), linewidths=2.6)
        keys = []
        for field, codes in zip(some.fields, some.domains.T, strict=True):
            found, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
            for rank, code in enumerate(found[np.argsort(-counts)]):
                colour = self._colours[name := field.class_name(code)]
                draw(codes == code, -3, colors=[colour], linewidths=2)
                keys += [Patch(color=colour, label=f"Log: {short(name, 28)}")] * (
                    rank < _MOST_LOGGED_CLASSES
                )
        numbers = np.unique(some.holes)
        for hole in numbers if len(numbers) <= _MOST_NAMED_HOLES else ():
            own = segments[some.holes == hole].reshape(-1, 2)
            name = f" {short(self._hole_names[hole], 14)}"
            axes.text(
                own[own[:, 1].argmax(), 0],
                own[:, 1].max(),
                name,
                rotation=90,
                ha="center",
                fontsize=5.5,
                in_layout=False,
            )
        return keys


def _projected(places: Floats, vertices: Floats) -> tuple[Floats, Floats, Floats]:
    """Each place's distance along the line and from it, and the line's direction there."""
    along, off = np.zeros(len(places)), np.full(len(places), np.inf)
    directions, passed = np.zeros((len(places), 2)), 0.0
    for start, step in zip(vertices, np.diff(vertices, axis=0), strict=False):
        if length := float(np.linalg.norm(step)):
            own = ((places[:, :2] - start) @ step / length).clip(0, length)
            gaps = np.linalg.norm(places[:, :2] - start - np.outer(own, step / length), axis=1)
            is_nearer = gaps < off
            along[is_nearer], off[is_nearer] = passed + own[is_nearer], gaps[is_nearer]
            directions[is_nearer], passed = step / length, passed + length
    return along, off, directions


def _title(sheet: SectionSheet) -> str:
    east, north = sheet.vertices[-1] - sheet.vertices[0]
    x, y = sheet.vertices.mean(axis=0)
    facing = f"looking to {round(math.degrees(math.atan2(east, north)) - 90) % 360:03}°"
    if abs(north) < 1e-6 or abs(east) < 1e-6:
        return f"{y:,.0f} N, {facing}" if abs(north) < 1e-6 else f"{x:,.0f} E, {facing}"
    return f"through {x:,.0f} E, {y:,.0f} N, {facing}"
