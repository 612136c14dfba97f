"""The block model file: a GeoTIFF with a band per bench. docs/results.md describes it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ....engine.resources.block_grid import BlockGrid
from ....engine.resources.stored import DOMAIN, GRADE, MINOR, SHARE, StoredBlocks
from ....engine.runtime.grid_file import GridValues
from ...framework.crs import Crs
from ...framework.job import Job
from ...framework.request import Request
from ..geotiff import Layout
from ..outputs import Outputs
from ..rasters import Map, RasterOutput

FORMAT = 2
_KEPT = ("checks", "class_rules", "metres_per_unit", "method")
PARCELS, REALISATIONS = "parcels", "realisations"


def block_layout(grid: BlockGrid) -> Layout:
    levels = tuple(grid.levels.tolist())
    names = tuple(f"{bottom:g} to {top:g}" for top, bottom in pairwise(levels))
    return Layout(grid.geotransform, grid.shape[1], grid.shape[2], names, levels)


def block_details(
    field: str, domain_fields: Sequence[str] = (), domains: Sequence[Sequence[str]] = ()
) -> dict[str, str]:
    """For the file's metadata. `domains` has each domain's class in each field."""
    named = json.dumps({"fields": domain_fields, "classes": domains}, ensure_ascii=False)
    return {"block_model_format": str(FORMAT), "field": field, "domains": named}


def write_pages(
    rasters: RasterOutput, blocks: StoredBlocks, name: str, unit: str = "", **details: str
) -> None:
    """Write the planned maps, with the pages and the parcels of `blocks` in OUTPUT."""
    kinds = [page.kind for page in blocks.pages] + [PARCELS, REALISATIONS] * bool(blocks.parcels)
    named = block_details(name, blocks.fields, blocks.domains)
    rasters.write(
        tuple(blocks.titles), **details | named | {"pages": json.dumps(kinds), "unit": unit}
    )
    for page in blocks.pages:
        titles = {GRADE: f"{page.name}, block model", SHARE: f"Share of {page.name}"}
        planned = Map(page.kind, titles.get(page.kind, page.name), "")
        domains = (blocks.fields, blocks.domains) if page.kind in (DOMAIN, MINOR) else ()
        own = block_details(page.name, *domains)
        rasters.add_page("OUTPUT", page.values, planned, **own, unit=page.unit)
    if parcels := blocks.parcels:
        places = [parcels.blocks, parcels.domains, parcels.weights, parcels.classes]
        rasters.add_table("OUTPUT", np.array([list(filter(len, places))], dtype=float), PARCELS)
        values = np.concatenate([parcels.shares[None], parcels.grades], dtype=np.float32)
        rasters.add_table("OUTPUT", values, REALISATIONS)


def write_copy(
    request: Request,
    job: Job,
    outputs: Outputs,
    blocks: StoredBlocks,
    crs: Crs,
    metadata: dict[str, str],
) -> None:
    """As OUTPUT, with what the `metadata` of the model that it comes from says of it."""
    first, *others = blocks.pages
    rasters = RasterOutput(request, job, outputs, block_layout(blocks.grid), crs)
    planned = {"OUTPUT": Map(GRADE, f"{first.name}, block model", "grade")}
    copy_benches(first.values, rasters.plan(planned, 0, len(others))[GRADE], blocks.grid)
    kept = {
        key: metadata[f"OREFIELD_{key.upper()}"]
        for key in _KEPT
        if f"OREFIELD_{key.upper()}" in metadata
    }
    write_pages(rasters, replace(blocks, pages=others), first.name, first.unit, **kept)


def copy_benches(source: GridValues, target: GridValues, grid: BlockGrid) -> None:
    for number in range(grid.shape[0]):
        target[(slice(number, number + 1),)] = source[(slice(number, number + 1),)]
