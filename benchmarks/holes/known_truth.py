"""The default chain from holes to tonnes, scored against a made-up deposit's truth."""

import csv
import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...engine.datasets.drilling import GRADE, ROCK, Programme, drill
from ...engine.datasets.ground import BLOCKS, Deposit
from ...engine.drillholes.drill_tables import DrillTables
from ...engine.grades.resource import Resource
from ...engine.resources.tonnage import Tally
from ...engine.runtime.arrays import Floats
from ...engine.tables.units import USUAL_DENSITY
from ...scripts.demo import process
from ..support.block_files import read_blocks
from .deposits import samples_of

_BLOCK_TONNES = math.prod(BLOCKS.size) * USUAL_DENSITY
_WASTE_BLOCKS_PER_SCORED = 10


class Reported(NamedTuple):
    """Tonnes and metal are each a figure, a low and a high. The bounds are of some `centres`."""

    tonnes: Floats
    metal: Floats
    centres: Floats
    bounded: np.ndarray
    lower: Floats
    upper: Floats


class Outcome(NamedTuple):
    """Tonnes and metal are over the truth. The last two are the bounds' coverage."""

    tonnes: float
    metal: float
    holds_tonnes: bool
    holds_metal: bool
    in_ore: float
    in_waste: float
    in_richest: float


class Truth:
    """Ore is in place and undiluted: each rock's part of a block meets the cut-off on its own."""

    def __init__(self, deposit: Deposit) -> None:
        self.deposit = deposit
        shares, metal = self._blocks = deposit.true_blocks()
        is_ore = (shares > 0) & (metal >= deposit.cutoff * shares)
        self._tonnes, self._metal = (
            _BLOCK_TONNES * (part * is_ore).sum(axis=0) for part in (shares, metal / 100)
        )
        self._grades = metal.sum(axis=0)
        # Without a rock that is called ore, all the ground is mineralised.
        has_waste = deposit.rocks[-1].name == "Ore"
        self._is_mineralised = shares[-1] > 0 if has_waste else np.ones(BLOCKS.shape, dtype=bool)

    def in_blocks(self, centres: Floats, cutoff: float) -> tuple[Floats, Floats]:
        """The tonnes above a cut-off, and those times their grade."""
        shares, metal = (
            np.moveaxis(part, 0, -1)[self._indices(centres)].T for part in self._blocks
        )
        is_ore = (shares > 0) & (metal >= cutoff * shares)
        return _BLOCK_TONNES * (shares * is_ore).sum(axis=0), _BLOCK_TONNES * (metal * is_ore).sum(
            axis=0
        )

    def worth_bounding(self, centres: Floats) -> np.ndarray:
        """To save time: every block of a closed body, and a tenth of the rest."""
        is_kept = self._is_mineralised[self._indices(centres)] & self.deposit.is_closed
        return np.flatnonzero(is_kept | (np.arange(len(centres)) % _WASTE_BLOCKS_PER_SCORED == 0))

    def score(self, found: Reported) -> Outcome:
        """A closed body counts whole, even outside the model. An open one counts within it."""
        blocks: Any = ... if self.deposit.is_closed else self._indices(found.centres)
        tonnes, metal = self._tonnes[blocks].sum(), self._metal[blocks].sum()
        bounded = self._indices(found.centres[found.bounded])
        grades, is_ore = self._grades[bounded], self._is_mineralised[bounded]
        holds = (found.lower <= grades) & (grades <= found.upper)
        kinds = is_ore, ~is_ore, grades >= self.deposit.cutoff
        return Outcome(
            found.tonnes[0] / tonnes,
            found.metal[0] / metal,
            found.tonnes[1] <= tonnes <= found.tonnes[2],
            found.metal[1] <= metal <= found.metal[2],
            *(holds[some].mean() if some.any() else np.nan for some in kinds),
        )

    def _indices(self, centres: Floats) -> tuple[np.ndarray, ...]:
        """The made-up fields repeat beyond the truth's edges."""
        return tuple((BLOCKS.indices(centres)[0] % BLOCKS.shape).T)


def programmes(kind: str, seed: int) -> dict[str, Programme]:
    """The same deposit, drilled in three ways. What is logged changes from seed to seed."""
    logs = ["all", "none", "ore"]
    usual, other = logs[seed % 3], logs[(seed + seed // 3) % 3]
    first, second = ("fans", "wide") if kind == "steep vein" else ("wide", "infill")
    return {
        "whole": Programme(first, "all", usual),
        "selective": Programme(first, "ore", other),
        "redrilled": Programme(second, "all", usual),
    }


def drilled_resource(deposit: Deposit, programme: Programme, seed: int, **choices: Any) -> Resource:
    tables, names = _drilled(deposit, programme, seed)
    return Resource.of(samples_of(tables, {ROCK: names} if tables.geology else {}), 1, **choices)


def through_engine(truth: Truth, programme: Programme, seed: int) -> Reported:
    """The steps that give the tonnes and the bounds. It skips the map, and the held-out scores."""
    resource = drilled_resource(truth.deposit, programme, seed)
    realisations, grid = resource.realisations, resource.footprint.grid
    centres = grid.centres(np.argwhere(resource.footprint.inside(tuple(map(slice, grid.shape)))))
    tally = Tally(np.array([truth.deposit.cutoff]), resource.statement.weighing)
    curve = tally.add(realisations.stored(len(centres))).curves()[0]
    bounded = truth.worth_bounding(centres)
    layout = realisations.geometry.layout(centres[bounded], grid.steps)
    return Reported(
        np.append(curve.tonnes, curve.tonnes_range),
        np.append(curve.metal, curve.metal_ranges[0]) / 100,
        centres,
        bounded,
        *realisations.bounds(centres[bounded], layout),
    )


def through_qgis_process(truth: Truth, programme: Programme, seed: int) -> Reported:
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, f"{name}.tif") for name in ("OUTPUT", "LOWER", "UPPER")}
        tables = write_tables(Path(scratch), truth.deposit, programme, seed)
        composites = process("composite", **tables, OUTPUT=Path(scratch, "c.gpkg"))["OUTPUT"]
        fields = [ROCK] if "GEOLOGY" in tables else None
        process("grademodel", INPUT=composites, FIELD=GRADE, DOMAIN_FIELDS=fields, **files)
        table = Path(scratch, "tonnes.csv")
        process(
            "gradetonnage", INPUT=files["OUTPUT"], CUTOFFS=str(truth.deposit.cutoff), OUTPUT=table
        )
        with table.open(encoding="utf-8") as file:
            row = next(csv.DictReader(file))
        (centres, lower), (_, upper) = (read_blocks(files[name]) for name in ("LOWER", "UPPER"))
    tonnes, metal = (
        np.array([float(row[name + end]) for end in ("", "_low", "_high")])
        for name in ("tonnes", "metal")
    )
    return Reported(tonnes, metal, centres, np.arange(len(centres)), lower, upper)


def write_tables(folder: Path, deposit: Deposit, programme: Programme, seed: int) -> dict[str, Any]:
    """The inputs of `composite`."""
    tables, names = _drilled(deposit, programme, seed)
    ids, collars, surveys = np.array(tables.hole_names), tables.collars, tables.surveys
    assert surveys
    columns: dict[str, dict[str, Any]] = {
        "COLLARS": {
            "hole": ids,
            **dict(zip("xyz", collars.positions.T, strict=True)),
            "depth": collars.depths,
        },
        "SURVEYS": {
            "hole": ids,
            "at": surveys.depths,
            "azimuth": surveys.azimuths,
            "dip": surveys.dips,
        },
    }
    for name, log in zip(("ASSAYS", "GEOLOGY"), (tables.assays, *tables.geology), strict=False):
        ((field, values),) = log.columns.items()
        cells = np.array(names)[values.astype(int)] if field == ROCK else values
        columns[name] = {
            "hole": ids[log.rows.holes],
            "from": log.starts,
            "to": log.ends,
            field: cells,
        }
    inputs: dict[str, Any] = {"CRS": "EPSG:32635"}
    for name, table in columns.items():
        path = folder / f"{name.lower()}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [table, *zip(*(c.tolist() for c in table.values()), strict=True)]
            )
        inputs[name] = [str(path)] if name == "GEOLOGY" else str(path)
    return inputs


def _drilled(
    deposit: Deposit, programme: Programme, seed: int
) -> tuple[DrillTables, tuple[str, ...]]:
    """A deposit of one rock has nothing to log."""
    if len(deposit.rocks) == 1:
        programme = Programme(programme.pattern, programme.assayed, "none")
    return drill(deposit, programme, seed), tuple(rock.name for rock in deposit.rocks)
