"""Draws closed solids round a model's domains, each with the volume that the model gives it."""

import math
from collections.abc import Callable

import numpy as np
from skimage.measure import marching_cubes

from ...runtime.arrays import Flags, Floats
from ...runtime.tiling import filled
from ..footprint import BlockFootprint
from ..shapes.geometry import Geometry
from ..shapes.sheet import MIDDLE, PRESENCE, THICKNESS, Sheet
from .mesh import Solid

_BALANCING_STEPS, _THICK_IN_BLOCKS = 25, 1.5
_LEVELS_IN_A_SHEET = np.array([-1.5, -0.5, 0.5, 1.5]) / 2
# A node just on the surface would give triangles with no area.
_CLEARANCE = 0.02


def surface(name: str, field: Floats, place: Callable[[Floats], Floats]) -> Solid | None:
    """Round the nodes above zero. `place` takes rows of indices to x, y and z."""
    if not (field > 0).any():
        return None
    field = np.where(field > 0, field.clip(_CLEARANCE, 1), field.clip(-1, -_CLEARANCE))
    indices, triangles, *_ = marching_cubes(np.pad(field, 1, constant_values=-1), 0)
    solid = Solid(name, place(indices.astype(float) - 1).round(4), triangles.astype(np.int64))
    return solid if solid.volume > 0 else Solid(name, solid.vertices, solid.triangles[:, ::-1])


def domain_solids(geometry: Geometry, footprint: BlockFootprint, most_nodes: int) -> list[Solid]:
    """Bodies are drawn as if there were no thin sheets, which lie inside them."""
    coarse, sheets = footprint.coarsened(most_nodes), geometry.sheets
    least = _THICK_IN_BLOCKS * max(coarse.grid.size)
    are_thick = [bool(np.median(sheet.thicknesses) > least) for sheet in sheets.sheets]
    names, parts = geometry.logs.domains.names, _bodies(geometry, coarse, are_thick)
    for sheet, (field, number), is_thick in zip(
        sheets.sheets, sheets.classes, are_thick, strict=True
    ):
        parts.append(None if is_thick else _sheet(names[field][number], sheet, footprint))
    found = list(filter(None, parts))
    titles = dict.fromkeys(solid.name for solid in found)
    return [Solid.joined(name, [solid for solid in found if solid.name == name]) for name in titles]


def _bodies(
    geometry: Geometry, footprint: BlockFootprint, are_thick: list[bool]
) -> list[Solid | None]:
    grid, titles = footprint.grid, geometry.logs.domains.titles()
    keys = list(map(str, range(len(titles))))

    def predict(tile: tuple[slice, ...], inside: Flags) -> dict[str, Floats]:
        layout = geometry.layout(grid.centres_in(tile, inside), grid.steps)
        thick = [
            (near, own * kept) for (near, own), kept in zip(layout.sheets, are_thick, strict=True)
        ]
        shares = geometry.sheets.over(layout._replace(sheets=thick))
        return dict(zip(keys, shares.T, strict=True))

    shares = np.array(list(filled(footprint, predict, keys).values()))
    inside = ~np.isnan(shares[0])
    weighted = _balanced(shares[:, inside])
    second, best = np.sort(np.vstack([weighted, 0 * weighted[0]]), axis=0)[-2:]
    solids = []
    for title, own in zip(titles, weighted, strict=True):
        field = np.full(grid.shape, -1, dtype=np.float32)
        rival = np.where(own == best, second, best)
        field[inside] = (own - rival) / (best + second)
        solids.append(surface(title, field, grid.centres))
    return solids


def _balanced(shares: Floats) -> Floats:
    """Weighted so that each domain is the largest in as many blocks as its shares add up to."""
    mixed, odds = shares[:, shares.max(axis=0) < 0.999], np.ones((len(shares), 1), np.float32)
    for step in range(_BALANCING_STEPS if mixed.size else 0):
        found = np.bincount((mixed * odds).argmax(axis=0), minlength=len(shares))
        ratios = (mixed.sum(axis=1) + 1) / (found + 1)
        odds[:, 0] *= ratios.clip(0.5, 2) ** (1 / math.sqrt(1 + step))
    return shares * odds


def _sheet(name: str, sheet: Sheet, footprint: BlockFootprint) -> Solid | None:
    """A lattice bends with the sheet, so that one far thinner than a block keeps its shape."""
    plane, maps = sheet.lattice()

    def place(indices: Floats) -> Floats:
        heights = np.interp(indices[:, 2], range(len(_LEVELS_IN_A_SHEET)), _LEVELS_IN_A_SHEET)
        within = np.clip(indices[:, :2], 0, np.subtract(maps.shape[:2], 1))
        places = plane[0, 0] + within * (plane[1, 1] - plane[0, 0])
        there = sheet.maps_at(places)
        return sheet.unframed(places, there[:, MIDDLE] + heights * there[:, THICKNESS])

    middles = sheet.unframed(plane.reshape(-1, 2), maps[..., MIDDLE].ravel())
    presence = maps[..., PRESENCE] * footprint.holds(middles).reshape(maps.shape[:2])
    # The edge is where the solid has the volume that the chances of ore add up to.
    order, thickness = np.argsort(-presence, axis=None), maps[..., THICKNESS].ravel()
    last = int(np.searchsorted(thickness[order].cumsum(), presence.ravel() @ thickness))
    edge = float(np.clip(presence.ravel()[order[min(last, len(order) - 1)]], 0.2, 0.8))
    in_plane = (4 * (presence - edge)).clip(-1, 1)
    field = np.stack([-abs(in_plane), in_plane, in_plane, -abs(in_plane)], axis=-1)
    return surface(name, field, place)
