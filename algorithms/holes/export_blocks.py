from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsFeature, QgsProcessingParameterMultipleLayers

from ...engine.runtime.arrays import Floats, Integers
from ...engine.tables.labels import as_labels
from ...engine.tables.names import distinct_names
from ...provider.framework import parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.layers import layer_list
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.write.block_models import BlockModel
from ...provider.write.outputs import Outputs
from ...provider.write.records import Columns, as_points, features_for, fields_for
from ...provider.write.styles import Graded
from ...provider.write.vectors import VectorOutput

_BLOCKS_AT_A_TIME, _STEP_BETWEEN_STYLED = 50_000, 23
_PLACE_AND_SHAPE = ("x", "y", "z", "size_x", "size_y", "size_z", "rotation")


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP = "exportblocks", "Export blocks", "Drill holes"
    SUMMARY = "Writes a block model's centroids, sizes and values as a table or as 3D points."
    HELP = """Writes a row for each estimated block: its centroid, its size, the model's rotation
    and its grades. A CSV file is what mine-planning programs import. Any other format gives 3D
    points, which QGIS's 3D view can show.

    The grades are smooth estimates of whole blocks, so take tonnes from <i>Grade and tonnage</i>.
    Add the bounds and the domains of the same run as further models. <b>If the file is too
    large,</b> set a cut-off."""

    def declare(self) -> list[Any]:
        kind = Qgis.ProcessingSourceType.Raster
        return [
            parameters.block_model(),
            explained(
                QgsProcessingParameterMultipleLayers(
                    "OTHERS", "Further models", kind, optional=True
                ),
                "With the same blocks: bounds, domains or other elements. Each adds fields.",
            ),
            explained(
                parameters.optional_number("CUTOFF", "Cut-off"), "Blocks below it are left out."
            ),
            parameters.table(
                "OUTPUT", "Blocks", "A row per block.", required=True, kind="VectorPoint"
            ),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        first = BlockModel.of(request, "INPUT")
        models = [first, *(BlockModel(request, layer) for layer in layer_list(request, "OTHERS"))]
        models += [other for model in models for other in model.others()]
        for other in models[1:]:
            first.require_same_blocks(other)
        cutoff = request.optional("Double", "CUTOFF")
        least = -np.inf if cutoff is None else np.float32(cutoff)  # as the blocks are stored
        fields = fields_for(_columns(models, np.empty((0, 3), int), [np.empty(0)] * len(models)))
        seen: list[Floats] = []
        is_table = outputs.destinations["OUTPUT"].lower().endswith(".csv")

        def features() -> Iterator[QgsFeature]:
            for number, benches in enumerate(
                zip(*(model.benches() for model in models), strict=True)
            ):
                kept = np.argwhere(benches[0][None] >= least) + np.array([number, 0, 0])
                seen.append(benches[0][benches[0] >= least][::_STEP_BETWEEN_STYLED].copy())
                for some in np.array_split(kept, len(kept) // _BLOCKS_AT_A_TIME + 1):
                    columns = _columns(models, some, [b[some[:, 1], some[:, 2]] for b in benches])
                    points = () if is_table else as_points(first.grid.centres(some))
                    yield from features_for(fields, columns, points)

        written = VectorOutput(request, outputs).to_sink(
            "OUTPUT", fields, Qgis.WkbType.PointZ, first.crs, features()
        )
        if first.quantity != "domain":
            style = Graded.of(fields[len(_PLACE_AND_SHAPE)].name(), np.concatenate(seen))
            outputs.present(written, f"{first.title}, as points", style)
        return {}


def _columns(models: list[BlockModel], indices: Integers, values: list[Floats]) -> Columns:
    grid = models[0].grid
    shape = (np.full(len(indices), float(number)) for number in (*grid.size, grid.rotation))
    columns = list(zip(_PLACE_AND_SHAPE, (*grid.centres(indices).round(6).T, *shape), strict=True))
    for model, column in zip(models, values, strict=True):
        if model.quantity == "domain":
            columns += [
                (field, as_labels(column - 1, [classes[place] for classes in model.domains]))
                for place, field in enumerate(model.domain_fields)
            ]
        else:
            name = model.field if model.quantity == "grade" else f"{model.field}_{model.quantity}"
            # Through text, so that a stored 0.3 isn't written as 0.300000011920929.
            columns.append((name, column.astype(np.float32).astype(str).astype(float)))
    return dict(
        zip(distinct_names([name for name, _ in columns]), (c for _, c in columns), strict=True)
    )
