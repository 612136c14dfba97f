from __future__ import annotations

from typing import Any

from ...engine.errors import InputError
from ...provider.framework import block_parameters, parameters
from ...provider.framework.algorithm import OreFieldAlgorithm
from ...provider.framework.job import Job
from ...provider.framework.parameters import explained
from ...provider.framework.request import Request
from ...provider.write.outputs import Outputs


class Algorithm(OreFieldAlgorithm):
    NAME, TITLE, GROUP, JOB = "domainmodel", "Domain model", "Drill holes", "holes.domain_model"
    SUMMARY = "Builds the geology from logs or from a cut-off, with volumes and closed solids."
    HELP = """Give the domain fields of the composites, or a grade and a cut-off. Each domain is
    modelled as thin sheets or as bodies, whichever better predicts holes that it has not seen.

    Save the solids with the ending .dxf or .obj for a mine-planning program, or as a layer for
    QGIS's 3D view. <i>Grade model</i> takes them back, edited or not.

    <b>If there are too many logged codes,</b> put them into groups with a table."""

    def declare(self) -> list[Any]:
        cutoff = explained(
            parameters.optional_number("CUTOFF", "Cut-off"),
            "Composites at or above it are Ore, and the rest Waste.",
        )
        return [
            *parameters.composites(cutoff, needs_grade=False),
            *block_parameters.block_area(),
            parameters.seed(),
            parameters.raster("OUTPUT", "Domains", "The largest in each block, and their shares."),
            parameters.table(
                "SOLIDS",
                "Solids",
                "A closed solid for each domain: a 3D layer, a DXF file or an OBJ file.",
                by_default=True,
                kind="VectorPolygon",
                own_endings=parameters.SOLID_ENDINGS,
            ),
            parameters.table("VOLUMES", "Volumes", "A row for each domain.", by_default=True),
            parameters.report(),
        ]

    def perform(self, request: Request, job: Job, outputs: Outputs) -> dict[str, Any]:
        from ...engine.contract.grades import DomainModelSpec
        from ...provider.read.holes.block_model import stated_metres
        from ...provider.read.holes.hole_samples import read_block_area, read_hole_samples
        from ...provider.write.holes.domain_model import DomainModelWriter

        cutoff = request.optional("Double", "CUTOFF")
        if not request.is_given("FIELD") and (
            cutoff is not None or not request.is_given("DOMAIN_FIELDS")
        ):
            raise InputError("Give DOMAIN_FIELDS, or a FIELD and a CUTOFF.")
        samples, frame, _ = read_hole_samples(request)
        metres = stated_metres(request, frame.working)
        area = read_block_area(request, samples, frame, metres)
        writer = DomainModelWriter(request, job, outputs, area.grid, frame.working)
        spec = DomainModelSpec(
            samples,
            cutoff,
            area,
            writer.grids,
            str(job.folder),
            writer.solids_path,
            metres,
            request.read("Int", "SEED"),
            outputs.report(),
        )
        writer.write(job.run(spec), metres)
        return {}
