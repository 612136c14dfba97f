"""Reads the samples of INPUT with many elements."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...engine.runtime.arrays import Integers
from ...engine.samples import Samples
from ...engine.tables import elements
from ...engine.tables.column import Column
from ...engine.tables.names import bare
from ..framework.request import Request
from .locations import CrsProjection, Frame
from .table import Table


class SurveyLayer(NamedTuple):
    """As the engine's `Elements`, with where they come from."""

    samples: Samples
    rows: Integers
    labels: list[Column]
    table: Table
    frame: Frame

    def placed(self) -> "SurveyLayer":
        is_placed = np.asarray(np.isfinite(self.samples.coordinates).all(axis=1))
        return self._replace(samples=self.samples.subset(is_placed), rows=self.rows[is_placed])


def survey_field(names: Sequence[str]) -> str:
    for word in ("campaign", "lab(oratory)?", "source(file)?", "survey"):
        if found := [name for name in names if re.fullmatch(f"{word}(name|id)?", bare(name))]:
            return found[0]
    return ""


def read_elements(
    request: Request,
    group_fields: Sequence[str] = (),
    need_places: bool = True,
    further: str = "FIELDS",
    keeps_controls: bool = False,
    table: Table | None = None,
) -> SurveyLayer:
    """FIELD and then the `further` ones. With neither, every element."""
    projection = CrsProjection(request, table := table or Table(request, "INPUT"))
    fields = [*request.items("FIELD"), *request.items(further)]
    reading = replace(projection.reading(), keeps_controls=keeps_controls)
    found = elements.read_elements(table, fields, group_fields, reading, need_places)
    return SurveyLayer(*found, table, projection.frame)
