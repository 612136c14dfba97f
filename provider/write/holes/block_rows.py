"""Writes the rows of Export blocks, in the formats that the engine doesn't write itself."""

from collections.abc import Iterator

import numpy as np

from ....engine.contract import handover
from ....engine.resources.stored import DOMAIN
from ....engine.tables.labels import Labels, as_labels
from ...framework.job import Job
from ...framework.request import Request
from ...read.holes.block_model import BlockModel
from ..outputs import Outputs
from ..records import Columns
from ..styles import Graded
from ..vectors import VectorOutput

_FIRST_ATTRIBUTE = 7


def finish_rows(
    request: Request, job: Job, outputs: Outputs, model: BlockModel, count: int
) -> None:
    """The engine has handed over `count` chunks, or else written the file."""
    vectors, first = VectorOutput(request, outputs), []
    if not count:
        vectors.record_origin("OUTPUT")
        return

    def chunks() -> Iterator[tuple[np.ndarray, Columns]]:
        for number in range(count):
            request.feedback.setProgress(100 * number / count)
            chunk = handover.load(job.folder, f"rows-{number}")
            columns = {name: _plain(values) for name, values in chunk.items()}
            name = list(columns)[_FIRST_ATTRIBUTE]
            first.append((name, columns[name][::count].copy()))
            yield np.column_stack([columns[axis] for axis in "xyz"]), columns

    written = vectors.point_chunks("OUTPUT", chunks(), model.crs)
    if model.quantity not in (DOMAIN, "class"):
        style = Graded.of(first[0][0], np.concatenate([values for _, values in first]))
        outputs.present(written, f"{model.title}, as points", style)


def _plain(values: np.ndarray | Labels) -> np.ndarray:
    if isinstance(values, Labels):
        return as_labels(values.codes, values.names)
    if values.dtype == float:
        return values
    # To seven digits, so that a stored 0.3 isn't written as 0.300000011920929.
    scale = 10.0 ** (
        6 - np.floor(np.log10(np.where(np.abs(values) > 0, np.abs(values), 1), dtype=float))
    )
    return np.round(values * scale) / scale
