"""Reads a laboratory's batch, with its control samples."""

from ...engine.tables import controls
from ...engine.tables.names import listed
from ...engine.tables.row_kinds import is_sample_type
from ..framework.request import Request
from .elements import SurveyLayer, read_elements
from .table import Table


def read_batch(request: Request) -> tuple[SurveyLayer, controls.Controls]:
    names = (table := Table(request, "INPUT")).names
    fields = [
        request.read("String", "ID_FIELD") or controls.id_field(table),
        request.read("String", "TYPE_FIELD") or next(filter(is_sample_type, names), ""),
        controls.naming_field(names),
        controls.parent_field(names),
    ]
    request.note(f"Control samples are found by {listed(given := list(filter(None, fields)))}.")
    batch = read_elements(request, given, need_places=False, keeps_controls=True, table=table)
    cells = {name: column.cells for name, column in zip(given, batch.labels, strict=True)}
    return batch, controls.find_controls(*(cells.get(name, ()) for name in fields))
