from typing import Any

from qgis.core import QgsProcessingParameterFeatureSink

from ..engine.errors import InputError
from ..provider.framework import parameters
from ..provider.framework.algorithm import OreFieldAlgorithm
from ..provider.framework.choices import choice
from ..provider.framework.job import Job
from ..provider.framework.parameters import advanced, explained
from ..provider.framework.request import Request
from ..provider.write.outputs import Outputs
from ..provider.write.styles import Categories

FOLD_FIELD = "fold"
_METHODS = {"kmeans": "K-means", "knndm": "kNNDM", "blocks": "Blocks", "group": "By group"}


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "spatialfolds", "Spatial folds", "Explore", "spatial_folds"
    SUMMARY = "Splits samples into folds for an honest cross-validation."
    HELP = """Copies the samples with a field <i>fold</i>, numbered from 1, for cross-validating a
    model elsewhere. Random folds flatter a model when samples are clustered. Samples at one place
    always share a fold.

    <b>K-means</b> holds out whole regions, and tests prediction on new ground. <b>kNNDM</b> holds
    samples out as far from the rest as the cells of your map are, and tests that map.
    <b>Blocks</b> deals squares into the folds. <b>By group</b> keeps each drill hole, line or
    campaign whole.

    <b>If the folds differ much in size,</b> the samples lie in a few clumps: use fewer folds."""

    def declare(self) -> list[Any]:
        return [
            *parameters.locations(),
            explained(
                choice("METHOD", "Method", _METHODS),
                "K-means tests new ground, and kNNDM tests a given map.",
            ),
            explained(parameters.folds(), "Ten are usual."),
            explained(
                parameters.field("GROUP_FIELD", "Group field"),
                "For folds by group. Groups that share a place stay together.",
            ),
            advanced(
                parameters.optional_number("BLOCK_SIZE", "Block size", least=0),
                "For blocks. By default, small enough for five blocks in each fold.",
            ),
            *(advanced(area, "For kNNDM: the area to map.") for area in parameters.mapped_area()),
            parameters.seed(),
            explained(
                QgsProcessingParameterFeatureSink("OUTPUT", "Samples with folds"),
                "A table becomes points. A row without coordinates gets no fold, a multipoint gets "
                "its first point's, and an earlier field fold is kept as old_fold.",
            ),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ..engine.contract.maps import FoldsSpec
        from ..engine.tables.labels import group_numbers
        from ..engine.tables.locations import read_locations
        from ..provider.read.area import AreaPlan
        from ..provider.read.locations import CrsProjection
        from ..provider.read.table import Table
        from ..provider.write.extended_rows import write_extended

        method, group_field = request.choice("METHOD"), request.read("String", "GROUP_FIELD")
        if (method == "group") != bool(group_field):
            raise InputError("The method 'By group' and a group field (GROUP_FIELD) go together.")
        table, count = Table(request, "INPUT"), request.read("Int", "FOLDS")
        projection = CrsProjection(request, table)
        located = read_locations(table, [group_field] if group_field else [], projection.reading())
        area = None
        if method == "knndm":
            area = AreaPlan(request, located.coordinates, projection.frame).area(job)
        spec = FoldsSpec(
            coordinates=located.coordinates,
            method=method,
            count=count,
            area=area,
            block_size=request.optional("Double", "BLOCK_SIZE"),
            groups=group_numbers(located.columns[0].subset(located.records.tolist()))
            if group_field
            else None,
            seed=request.read("Int", "SEED"),
        )
        folds = job.run(spec)
        source = table, projection.frame, located.records + 1, located.coordinates
        destination = write_extended(request, outputs, "OUTPUT", source, {FOLD_FIELD: folds})
        style = Categories(FOLD_FIELD, tuple(range(1, count + 1)))
        outputs.present(destination, f"Folds ({_METHODS[method]})", style)
        return {}
