"""Writes a survey's rows again, with its assays filled, levelled or classed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...engine.runtime.arrays import Floats
from ...engine.samples import Variable
from ...engine.tables.merging import flagged
from ...engine.tables.qualifiers import qualifier_fields
from ..framework.request import Request
from ..read.elements import SurveyLayer
from .extended_rows import write_extended
from .outputs import Outputs
from .records import Columns
from .styles import Dots


def write_survey(
    request: Request,
    outputs: Outputs,
    name: str,
    survey: SurveyLayer,
    variables: Sequence[Variable] = (),
    added: Columns | None = None,
) -> str:
    """The `variables` take their own fields' places, as numbers with flags. Others are `added`."""
    columns, names = dict[str, np.ndarray](), [each.strip() for each in survey.table.names]
    for variable in variables:
        own = flagged(variable)
        has_marks = variable.name in names and qualifier_fields(names, names.index(variable.name))
        is_marked_otherwise = has_marks and f"{variable.name}_flag" not in names
        columns |= {variable.name: own[variable.name]} if is_marked_otherwise else own
    source = survey.table, survey.frame, survey.rows, survey.samples.coordinates
    return write_extended(
        request, outputs, name, source, columns | dict(added or {}), list(columns)
    )


def write_filled(request: Request, outputs: Outputs, survey: SurveyLayer, filled: Floats) -> None:
    """`filled` is of the samples that have a place."""
    variable, found = survey.samples.variables[0], np.full((3, len(survey.rows)), np.nan)
    found[:, np.isfinite(survey.samples.coordinates).all(axis=1)] = filled
    is_estimated, name = np.isnan(variable.values) & ~np.isnan(found[0]), variable.name
    whole = replace(variable, values=np.where(is_estimated, found[0], variable.values))
    added = {"estimated": is_estimated.astype(int)}
    added |= dict(
        zip(
            (f"{name}_lower", f"{name}_upper"),
            np.where(is_estimated, found[1:], np.nan),
            strict=True,
        )
    )
    written = write_survey(request, outputs, "FILLED", survey, [whole], added)
    outputs.present(written, f"{name}, with the gaps filled", Dots.of(name, whole.values))
