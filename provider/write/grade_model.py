"""Writes all the block models of one run of Grade model."""

from __future__ import annotations

import json
import re
from dataclasses import asdict
from pathlib import Path

from ...engine.contract.grades import MOST_SHARE_PAGES, GradeModelResult
from ...engine.resources.block_grid import BlockGrid
from ...engine.samples import Samples
from ...engine.tables.names import distinct_names
from ..framework.crs import Crs
from ..framework.job import Job
from ..framework.request import Request
from .block_models import (
    PARCELS,
    REALISATIONS,
    append_parcels,
    block_details,
    block_layout,
    domain_names,
)
from .outputs import Outputs
from .rasters import Map, RasterOutput

_OF_DOMAINS = ("DOMAINS", "DOMAIN_PROBABILITY", "CLASS_PROBABILITIES")
# Unlogged waste in each field, and the two sides of a grade shell.
_ADDED_CLASSES = 2


class GradeModelWriter:
    """`grids` are for the engine to fill."""

    def __init__(
        self,
        request: Request,
        job: Job,
        outputs: Outputs,
        samples: Samples,
        grid: BlockGrid,
        crs: Crs,
    ) -> None:
        self._outputs, self._name = outputs, samples.name
        maps = {
            "OUTPUT": Map("grade", f"{samples.name}, block model", "grade"),
            "LOWER": Map("lower", f"{samples.name}, lower bound", "grade", comparable=True),
            "UPPER": Map("upper", f"{samples.name}, upper bound", "grade", comparable=True),
            "DOMAINS": Map("domain", "Domains", "classes"),
            "DOMAIN_PROBABILITY": Map("probability", "Probability of the domain", "probability"),
        }
        classes = _ADDED_CLASSES + sum(len(field.class_names) + 1 for field in samples.fields)
        pages = len(samples.others) + min(classes ** len(samples.fields) + 1, MOST_SHARE_PAGES)
        scratch = pages + classes * ("CLASS_PROBABILITIES" in outputs.destinations)
        self._rasters = RasterOutput(request, job, outputs, block_layout(grid), crs)
        self.grids = self._rasters.plan(maps, scratch, pages)

    def write(self, result: GradeModelResult, metres: float | None) -> None:
        outputs, rasters = self._outputs, self._rasters
        if not result.fields:
            outputs.drop(*_OF_DOMAINS, because="there is no domain field, and no grade shell")
        pages = ["grade"] * len(result.others) + ["share"] * len(result.shares)
        details = block_details(self._name, result.fields, result.domains) | {
            "pages": json.dumps(pages + [PARCELS, REALISATIONS] * bool(result.parcels)),
            "checks": json.dumps(list(map(asdict, result.checks)), ensure_ascii=False),
            "metres_per_unit": repr(metres or 0),
        }
        rasters.write(domain_names(result.domains), **details)
        for other in result.others:
            planned = Map("grade", f"{other.name}, block model", "grade")
            rasters.add_page("OUTPUT", other.values, planned, **block_details(other.name))
        for share in result.shares:
            planned = Map("share", f"Share of {share.name}", "probability")
            rasters.add_page("OUTPUT", share.values, planned, **block_details(share.name))
        if result.parcels:
            append_parcels(outputs.staged(outputs.destinations["OUTPUT"]), result.parcels)
        stems = distinct_names([re.sub(r"\W+", "_", each.name)[:80] for each in result.classes])
        for each, stem in zip(result.classes, stems, strict=True):
            planned = Map("probability", f"Probability of {each.name}", "probability")
            path = Path(outputs.destinations["CLASS_PROBABILITIES"], f"{stem}.tif")
            rasters.write_file(path, each.values, planned, (), **block_details(each.name))
