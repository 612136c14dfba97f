"""Reads the samples of INPUT and FIELD."""

from collections.abc import Sequence

from ...engine.samples import Samples
from ...engine.tables import surveys
from ..framework.request import Request
from .locations import CrsProjection, Frame
from .table import Table


def read_samples(request: Request) -> tuple[Samples, Frame]:
    """For work in plan."""
    projection = CrsProjection(request, table := Table(request, "INPUT"))
    samples = surveys.read_samples(table, request.read("String", "FIELD"), projection.reading())
    return samples, projection.frame


def read_groups(request: Request, fields: Sequence[str]) -> tuple[surveys.Survey, Frame]:
    """For statistics, which need no places."""
    projection = CrsProjection(request, table := Table(request, "INPUT"))
    field, reading = request.read("String", "FIELD"), projection.reading()
    return surveys.read_survey(table, field, reading, fields, need_places=False), projection.frame
