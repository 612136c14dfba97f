"""Reads where sections go, and cuts a series of them from a block model."""

import math
from contextlib import suppress

import numpy as np

from ....engine.errors import InputError
from ....engine.resources.section import SectionLine, SectionSheet, serial_lines
from ....engine.resources.stored import CLASS, GRADE, SHARE
from ....engine.runtime.arrays import Floats
from ....engine.samples import Samples
from ....engine.tables.holes.composites import read_composites
from ....engine.tables.holes.drill_columns import is_geological
from ....engine.tables.locations import Reading
from ....engine.tables.names import find_field, named_field
from ...framework import crs as reference_systems
from ...framework.request import Request
from ..locations import CrsProjection, Frame
from ..shapes import read_segments
from ..table import Table
from .block_model import BlockModel

_USUAL_REACH_IN_BLOCKS = 4
_SLIVER = 0.05  # of the largest section


def shown_page(request: Request, model: BlockModel) -> BlockModel:
    if not (field := request.read("String", "FIELD")):
        return model
    pages = [model, *model.pages()]
    return pages[find_field(model.name, [page.field for page in pages], field)]


def read_line(request: Request, model: BlockModel) -> Floats | None:
    given = [name for name in ("ELEVATION", "LINE", "START", "END") if request.is_given(name)]
    if given not in ([], ["ELEVATION"], ["LINE"], ["START", "END"]):
        raise InputError("Give an elevation, or a line, or both its start and its end.")
    if "START" in given:
        ends = (request.read("Point", name, model.crs) for name in given)
        return np.array([(point.x(), point.y()) for point in ends])
    if "LINE" not in given:
        return None
    table = Table(request, "LINE")
    segments = read_segments(request, table, Frame(model.crs, model.crs))
    if (segments[1:, :2] != segments[:-1, 2:]).any():
        raise InputError(
            f"'{table.name}' holds several lines. Select one, and tick 'Selected features only'."
        )
    return np.vstack([segments[:1, :2], segments[:, 2:]])


def read_holes(
    request: Request, model: BlockModel, shown: BlockModel
) -> tuple[Samples | None, list[str]]:
    """With the grade that is shown or else the model's first, and one log."""
    if not request.is_given("HOLES"):
        return None, []
    projection = CrsProjection(request, table := Table(request, "HOLES"))
    grades = [each.field for each in (shown, model) if each.quantity == GRADE]
    field = next(filter(None, (named_field(table.names, name) for name in grades)), "")
    logs = [named_field(table.names, name) for name in model.domain_fields]
    logs = request.items("LOG_FIELD") or [*filter(None, logs), *filter(is_geological, table.names)]
    holes, names = read_composites(table, field, logs[:1], reading=Reading(projection=projection))
    places = holes.coordinates
    if model.crs.isValid():
        places[:, :2] = reference_systems.transform_points(
            places[:, :2], projection.frame.working, model.crs
        )
    if not model.grid.indices(places)[1].any():
        raise InputError(f"No composite of '{table.name}' lies in '{model.name}'. Check its CRS.")
    return holes, names


def cut_sheets(
    request: Request,
    model: BlockModel,
    shown: BlockModel,
    line: Floats | None,
    holes: Samples | None,
) -> list[SectionSheet]:
    """A given line is the only one, unless there is a SPACING too."""
    grid, spacing = model.grid, request.optional("Double", "SPACING")
    is_known = np.zeros(grid.shape[1:], dtype=bool)
    for bench in model.benches():
        is_known |= ~np.isnan(bench)
    if not is_known.any():
        raise InputError(f"'{model.name}' has no estimated blocks.")
    azimuth = request.optional("Double", "AZIMUTH")
    azimuth = _drilled_azimuth(holes, grid.rotation + 90) if azimuth is None else azimuth
    is_single = line is not None and spacing is None
    # Sheets that nobody spaced may be far apart, and all their holes would hide the blocks.
    reach = spacing / 2 if spacing else _USUAL_REACH_IN_BLOCKS * grid.size[0]
    vertices, spacing = serial_lines(grid, grid.plan_centres()[is_known], line, azimuth, spacing)
    lines = []
    for each in [line] if is_single and line is not None else vertices:
        with suppress(*[InputError] * (not is_single)):
            lines.append((each, SectionLine.through(grid, each)))

    def cut(page: BlockModel) -> list[Floats]:
        by_bench = [
            [own.across(bench).astype(np.float32) for _, own in lines] for bench in page.benches()
        ]
        return [np.array(rows) for rows in zip(*by_bench, strict=True)]

    shares, classes = (
        {p.field: cut(p) for p in model.pages(SHARE)},
        list(map(cut, model.pages(CLASS))),
    )
    values = cut(shown)
    sizes = [np.count_nonzero(~np.isnan(each)) for each in values]
    sheets = [
        SectionSheet(
            each,
            own.step,
            min(reach, spacing / 2),
            values[number],
            {name: maps[number] for name, maps in shares.items()},
            classes[0][number] if classes else None,
        )
        for number, (each, own) in enumerate(lines)
        if sizes[number] > _SLIVER * max(sizes)
    ]
    if not sheets:
        raise InputError("No section crosses an estimated block. Check the line, and its CRS.")
    return sheets


def _drilled_azimuth(holes: Samples | None, otherwise: float) -> float:
    """That of the holes, if most of them lean one way or its opposite."""
    if holes is None:
        return otherwise
    order = np.argsort(holes.holes, kind="stable")
    firsts = np.unique(holes.holes[order], return_index=True)[1]
    chords = (
        holes.coordinates[order[np.append(firsts[1:], 0) - 1]] - holes.coordinates[order[firsts]]
    )
    plan = chords[:, 1] + 1j * chords[:, 0]
    leaning = plan[np.abs(plan) > 0.2 * np.abs(chords[:, 2])]
    mean = np.sum((leaning / np.abs(leaning)) ** 2)
    if abs(mean) < max(0.6 * len(leaning), 0.15 * len(plan)):
        return otherwise
    return 5 * round(math.degrees(np.angle(mean)) / 10) % 180
