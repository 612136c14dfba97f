"""Drills made-up bodies with straight holes, and keeps the tables as a project would."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_dilation

from orefield.engine.drillholes.desurvey import directions
from orefield.engine.drillholes.drill_tables import Collars, DrillTables, Intervals, Rows, Surveys


@dataclass(frozen=True)
class Holes:
    """Dips are negative downwards."""

    collars: np.ndarray
    azimuths: np.ndarray
    dips: np.ndarray
    depths: np.ndarray

    def __add__(self, other):
        return Holes(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __len__(self):
        return len(self.collars)

    def at(self, depths):
        headings = directions(self.azimuths, -self.dips)
        return self.collars[:, None] + depths[:, None] * headings[:, None]


def holes(collars, azimuths=270, dips=-90, depths=300):
    collars = np.array(collars, dtype=float)
    return Holes(collars, *(np.full(len(collars), 1.0) * c for c in (azimuths, dips, depths)))


def grid(side=11, spacing=50, jitter=4, seed=0, ground=lambda x, y: 0 * x, **settings):
    """Centred on the origin, where the middle hole stands."""
    spots = (np.indices((side, side)).reshape(2, -1).T - side // 2) * float(spacing)
    spots += np.random.default_rng(seed).normal(0, jitter, spots.shape)
    return holes(np.column_stack([spots, ground(*spots.T)]), **settings)


def fans(sites, dips, azimuths=(90,), depths=120):
    rows = np.array([(*s, a, d) for s in sites for a in azimuths for d in dips], dtype=float)
    return holes(rows[:, :3], rows[:, 3], rows[:, 4], depths)


def sheet(level=-150, dip=0, fold=0, thickness=8, radius=180, gap=0, centre=(0, 0)):
    def is_ore(x, y, z):
        middle = level - x * np.tan(np.radians(dip)) - fold * np.cos(x / 45) * np.cos(y / 45)
        apart = np.hypot(x - centre[0], y - centre[1])
        return (abs(z - middle) < thickness / 2) & (apart < radius) & (apart >= gap)

    return is_ore


def rows(numbers, table="table"):
    return Rows(table, np.arange(len(numbers)) + 1, np.array(numbers, dtype=int))


def drill(
    drilled, *bodies, selective=True, withheld=None, logged=False, seed=0, nugget=0.4, waste=0.03
):
    """Metre samples of Cu. `withheld` maps holes to the depths between which they lack assays.

    A selective project assays the ore and 2 m each side. Also returns which metres are ore.
    """
    middles = np.arange(drilled.depths.max()) + 0.5
    exists = middles < drilled.depths[:, None]
    places = np.moveaxis(drilled.at(middles), -1, 0)
    is_ore = np.any([body(*places) for body in bodies], axis=0) & exists
    grades = np.where(is_ore, 2, waste) * np.random.default_rng(seed).lognormal(
        0, nugget, is_ore.shape
    )
    is_assayed = exists & (binary_dilation(is_ore, np.ones((1, 5))) | (not selective))
    for hole, (top, bottom) in (withheld or {}).items():
        is_assayed[hole, top:bottom] = False

    def intervals(members, name, values):
        numbers, starts = np.nonzero(members)
        return Intervals(rows(numbers), starts + 0.0, starts + 1.0, {name: values[members] + 0.0})

    every, unknown = np.arange(len(drilled)), np.full(len(drilled), np.nan)
    tables = DrillTables(
        tuple(map(str, every)),
        Collars(rows(every, "collars"), drilled.collars, unknown, unknown, drilled.depths),
        Surveys(rows(every, "surveys"), np.zeros(len(every)), drilled.azimuths, drilled.dips),
        intervals(is_assayed, "Cu", grades),
    )
    return replace(tables, geology=(intervals(exists, "rock", is_ore),) * logged), is_ore
