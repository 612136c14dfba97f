"""Drills, samples and logs a made-up deposit as people really do."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ..drillholes.desurvey import directions
from ..drillholes.drill_tables import Collars, DrillTables, Intervals, Rows, Surveys
from ..runtime.arrays import Flags, Floats, Integers
from .ground import CELLS, CENTRE, SURFACE, Deposit

GRADE, ROCK = "Zn_pct", "rock"
_STEP, _STEPS_PER_ASSAY, _SHOULDER_STEPS = 0.1, 10, 20
_SPACING, _HOLES_PER_SIDE, _DEPTH = 60.0, 7, 198.0
_CLOSER = {"close": (30.0, 13), "tight": (18.0, 17)}
_INFILLED_HOLES, _INFILL_SPACING = 4, 20.0


@dataclass(frozen=True)
class Programme:
    """`pattern` is "wide", "infill", "fans", "close" or "tight". `assayed` is "all" or "ore", and
    `logged` may also be "none". "Ore" is what looks like ore, and 2 m on each side."""

    pattern: str = "wide"
    assayed: str = "all"
    logged: str = "all"

    def __str__(self) -> str:
        return f"{self.pattern}, {self.assayed} assayed, {self.logged} logged"


class _Hole(NamedTuple):
    collar: Floats
    azimuth: float
    dip: float
    depth: float

    def at(self, depths: Floats) -> Floats:
        heading = directions(np.array([self.azimuth]), np.array([self.dip]))
        return self.collar + depths[:, None] * heading


class _Core(NamedTuple):
    """By step of 10 cm."""

    rocks: Integers
    grades: Floats
    looks_like_ore: Flags


def drill(deposit: Deposit, programme: Programme, seed: int) -> DrillTables:
    """The same seed gives the same first holes and assays, whatever else is done."""
    rng = np.random.default_rng([seed, 1])
    holes = (
        _fans(rng) if programme.pattern == "fans" else _wide(deposit.dip, programme.pattern, rng)
    )
    cores = [_core(deposit, hole, seed, number) for number, hole in enumerate(holes)]
    if programme.pattern == "infill":
        metal = [np.sum(core.grades * (core.grades > deposit.cutoff)) for core in cores]
        more = _infill([holes[n] for n in np.argsort(metal)[-_INFILLED_HOLES:]], rng)
        cores += [_core(deposit, hole, seed, len(holes) + n) for n, hole in enumerate(more)]
        holes += more
    collars, azimuths, dips, depths = map(np.array, zip(*holes, strict=True))
    numbers, unknown = np.arange(len(holes)), np.full(len(holes), np.nan)
    logs = () if programme.logged == "none" else (_logs(cores, programme),)
    return DrillTables(
        tuple(f"H{number:03}" for number in numbers),
        Collars(numbered_rows("collars", numbers), collars, unknown, unknown, depths),
        Surveys(numbered_rows("surveys", numbers), np.zeros(len(holes)), azimuths, -dips),
        _assays(cores, programme),
        logs,
    )


def _wide(dip: float, pattern: str, rng: np.random.Generator) -> list[_Hole]:
    """A square pattern, which is centred on the deposit at half its depth."""
    spacing, count = _CLOSER.get(pattern, (_SPACING, _HOLES_PER_SIDE))
    places = (np.indices([count] * 2).reshape(2, -1).T - count // 2) * spacing
    places += rng.uniform(-15, 15, 2) + rng.normal(0, spacing / 10, places.shape)
    places[:, 0] += (SURFACE - CENTRE[2]) / np.tan(np.radians(dip))
    depth = round(_DEPTH / np.sin(np.radians(dip)))
    return [_Hole(np.append(CENTRE[:2] + at, SURFACE).round(2), 270, dip, depth) for at in places]


def _infill(richest: list[_Hole], rng: np.random.Generator) -> list[_Hole]:
    steps = [(x, y, 0) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
    return [
        hole._replace(
            collar=hole.collar + _INFILL_SPACING * (step + rng.normal(0, 0.1, 3) * [1, 1, 0])
        )
        for hole in richest
        for step in steps
    ]


def _fans(rng: np.random.Generator) -> list[_Hole]:
    """From a drive east of the ore: holes up, down and to each side, to 50 m past it."""
    holes = []
    for north in np.arange(-160, 161, 80.0) + rng.uniform(-15, 15):
        for along, up in np.array(list(np.ndindex(2, 6))) * [40, 36] - [20, 90]:
            aim = np.array([-110, along, up]) + rng.normal(0, 3, 3) * [0, 1, 1]
            azimuth, length = np.degrees(np.arctan2(aim[0], aim[1])) % 360, np.linalg.norm(aim)
            dip = -np.degrees(np.arcsin(aim[2] / length))
            depth = min(length * 175 / 110, length * 98 / abs(aim[2]))
            holes.append(_Hole(CENTRE + [110, north, 0], azimuth, dip, round(depth)))
    return holes


def _core(deposit: Deposit, hole: _Hole, seed: int, number: int) -> _Core:
    rng = np.random.default_rng([seed, 2, number])
    places = hole.at((np.arange(round(hole.depth / _STEP)) + 0.5) * _STEP)
    cells = tuple(np.clip(CELLS.indices(places)[0], 0, np.subtract(CELLS.shape, 1)).T)
    rocks = deposit.shares(places, 1e-2).argmax(axis=0)
    grades = np.array([rock.grades[cells] for rock in deposit.rocks])[rocks, np.arange(len(rocks))]
    noise, sight = (
        rng.lognormal(-(spread**2) / 2, spread, round(hole.depth)).repeat(_STEPS_PER_ASSAY)
        for spread in (deposit.scatter, 0.3)
    )
    # People sample well below the cut-off, so as to miss no ore.
    seen = uniform_filter1d(grades * sight, _STEPS_PER_ASSAY) > deposit.cutoff / 3
    is_ore = rocks > 0 if deposit.rocks[-1].name == "Ore" else seen
    return _Core(rocks, grades * noise, maximum_filter1d(is_ore, 2 * _SHOULDER_STEPS + 1))


def _assays(cores: list[_Core], programme: Programme) -> Intervals:
    """Of a metre each. Where the core is logged, they stop at contacts."""
    parts = []
    for core in cores:
        steps = np.arange(len(core.rocks))
        is_first = steps % _STEPS_PER_ASSAY == 0
        is_first |= (np.diff(core.rocks, prepend=0) != 0) & (programme.logged != "none")
        firsts = np.flatnonzero(is_first)
        ends = np.append(firsts[1:], len(steps))
        grades = (np.add.reduceat(core.grades, firsts) / (ends - firsts)).round(3)
        is_taken = core.looks_like_ore[firsts] | (programme.assayed == "all")
        parts.append(np.array([firsts, ends, grades])[:, is_taken])
    return _intervals("assays", GRADE, parts)


def _logs(cores: list[_Core], programme: Programme) -> Intervals:
    parts = []
    for core in cores:
        codes = np.where(core.looks_like_ore | (programme.logged == "all"), core.rocks, -1)
        firsts = np.flatnonzero(np.diff(codes, prepend=-2))
        part = np.array([firsts, np.append(firsts[1:], len(codes)), codes[firsts]])
        parts.append(part[:, part[2] >= 0])
    return _intervals("logs", ROCK, parts)


def _intervals(table: str, column: str, parts: list[np.ndarray]) -> Intervals:
    holes = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    starts, ends, values = np.hstack(parts).astype(float)
    depths = (starts * _STEP).round(1), (ends * _STEP).round(1)
    return Intervals(numbered_rows(table, holes), *depths, {column: values})


def numbered_rows(table: str, holes: np.ndarray) -> Rows:
    return Rows(table, np.arange(len(holes)) + 1, holes.astype(int))
