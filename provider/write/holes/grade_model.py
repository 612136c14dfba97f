"""Writes all the block models of one run of Grade model."""

from __future__ import annotations

import json
import re
from dataclasses import asdict
from pathlib import Path

from ....engine.contract.grades import GradeModelResult
from ....engine.grades.estimation import KRIGING, SEARCHING
from ....engine.resources.block_grid import BlockGrid
from ....engine.runtime.limits import MOST_SHARE_PAGES
from ....engine.samples import Samples
from ....engine.tables.names import distinct_names
from ...framework.crs import Crs
from ...framework.job import Job
from ...framework.request import Request
from ..outputs import Outputs
from ..rasters import Map, RasterOutput
from .block_models import block_details, block_layout, write_pages

_OF_DOMAINS = ("DOMAINS", "DOMAIN_PROBABILITY", "CLASS_PROBABILITIES")
# Unlogged waste in each field, and the two sides of a grade shell.
_ADDED_CLASSES = 2
_FURTHER_PAGES, _DIAGNOSTIC_PAGES = 3, 5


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
        self._outputs, self._samples, self._method = outputs, samples, request.choice("METHOD")
        if self._method != KRIGING:
            outputs.drop("VARIANCE", "SLOPE", because="only kriging gives it")
        if self._method not in SEARCHING:
            outputs.drop("SAMPLE_COUNT", "HOLE_COUNT", because="this method has no search")
        maps = {
            "OUTPUT": Map("grade", f"{samples.name}, block model", "grade"),
            "LOWER": Map("lower", f"{samples.name}, lower bound", "grade", comparable=True),
            "UPPER": Map("upper", f"{samples.name}, upper bound", "grade", comparable=True),
            "DOMAINS": Map("domain", "Domains", "classes"),
            "DOMAIN_PROBABILITY": Map("probability", "Probability of the domain", "probability"),
            "CLASSES": Map("class", "Proposed classes", "confidence"),
            "VARIANCE": Map("variance", "Kriging variance", "error"),
            "SLOPE": Map("slope", "Slope of regression", "probability"),
            "SAMPLE_COUNT": Map("samples", "Composites used", "grade"),
            "HOLE_COUNT": Map("holes", "Holes used", "grade"),
        }
        classes = _ADDED_CLASSES + sum(len(field.class_names) + 1 for field in samples.fields)
        pages = len(samples.others) + min(classes ** len(samples.fields) + 1, MOST_SHARE_PAGES)
        pages += _FURTHER_PAGES + _DIAGNOSTIC_PAGES * (self._method in SEARCHING)
        scratch = pages + classes * ("CLASS_PROBABILITIES" in outputs.destinations)
        self._rasters = RasterOutput(request, job, outputs, block_layout(grid), crs)
        self.grids = self._rasters.plan(maps, scratch, pages)

    def write(self, result: GradeModelResult, metres: float | None) -> None:
        outputs, rasters, samples = self._outputs, self._rasters, self._samples
        if not result.blocks.fields:
            outputs.drop(*_OF_DOMAINS, because="there is no domain field, and no grade shell")
        write_pages(
            rasters,
            result.blocks,
            samples.name,
            samples.unit,
            checks=json.dumps(list(map(asdict, result.checks)), ensure_ascii=False),
            class_rules=json.dumps(result.class_rules, ensure_ascii=False),
            metres_per_unit=repr(metres or 0),
            method=self._method,
        )
        pages = result.probabilities
        stems = distinct_names([re.sub(r"\W+", "_", each.name)[:80] for each in pages])
        for each, stem in zip(pages, stems, strict=True):
            planned = Map("probability", f"Probability of {each.name}", "probability")
            path = Path(outputs.destinations["CLASS_PROBABILITIES"], f"{stem}.tif")
            rasters.write_file(path, each.values, planned, (), **block_details(each.name))
