"""A 3D view of holes, solids and grade shells. It turns with the mouse, and needs no network."""

import base64
import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.offline import get_plotlyjs

from ...drillholes.runs import in_hole_order
from ...resources.block_grid import BlockGrid
from ...resources.solids.mesh import Solid
from ...resources.solids.meshing import surface
from ...runtime.arrays import Floats
from ...runtime.grid_file import GridValues
from ...samples import Samples
from ..colour_levels import robust_range
from ..figures import class_colours, short

# With plotly's own 5 MB, these keep a page under 15 MB.
_MOST_TRIANGLES, _MOST_SAMPLES, _SHELL_NODES = 160_000, 25_000, 300_000
_SHOWN_AT_FIRST = 4
_SHELL_COLOURS = ("#fde725", "#d9711c")


def scene(
    samples: Samples, solids: Sequence[Solid], shells: Sequence[Solid] = (), by_grade: bool = True
) -> dict[str, Any]:
    """What `scene.html` needs. Holes are coloured by grade, or else by their first log."""
    origin = samples.coordinates.mean(axis=0).round(-1) * [1, 1, 0]
    meshes = [*sorted(solids, key=lambda solid: abs(solid.volume)), *shells]
    colours = [*class_colours(len(solids)), *_SHELL_COLOURS]
    total = sum(len(mesh.triangles) for mesh in meshes)
    traces = [_holes(samples, origin, by_grade)]
    for number, (mesh, colour) in enumerate(zip(meshes, colours, strict=False)):
        mesh = _simplified(mesh, len(mesh.triangles) * min(_MOST_TRIANGLES / total, 1))
        # The largest is the host, which would hide the rest.
        is_shown = number < min(len(solids) - 1, _SHOWN_AT_FIRST)
        is_shown = is_shown if number < len(solids) else len(solids) < 2
        traces.append(
            _packed("xyz", mesh.vertices - origin, "f4")
            | _packed("ijk", mesh.triangles, "u4")
            | {"type": "mesh3d", "name": _text(mesh.name), "color": colour, "opacity": 0.55}
            | {"showlegend": True, "visible": is_shown or "legendonly", "hoverinfo": "name"}
        )
    titles = f"East of {origin[0]:,.0f}", f"North of {origin[1]:,.0f}", "Elevation"
    axes = {f"{a}axis": {"title": {"text": title}} for a, title in zip("xyz", titles, strict=True)}
    layout = {
        "scene": axes | {"aspectmode": "data", "camera": {"eye": {"x": 1.1, "y": -1.9, "z": 0.9}}},
        "margin": dict.fromkeys("lrtb", 0),
        "legend": {"x": 0, "y": 1, "bgcolor": "rgba(255,255,255,0.6)"},
    }
    return {"script": get_plotlyjs(), "traces": traces, "layout": layout}


def grade_shells(grid: BlockGrid, grades: GridValues, name: str, cutoff: float) -> list[Solid]:
    """Of the blocks' estimates, at the cut-off and at twice it."""
    step = math.ceil((math.prod(grid.shape) / _SHELL_NODES) ** (1 / 3))
    some = np.nan_to_num(grades[(slice(None, None, step),) * 3], nan=-np.inf)
    shells = (
        surface(f"{name} over {level:g}", some / level - 1, lambda at: grid.centres(at * step))
        for level in (cutoff, 2 * cutoff)
        if level > 0
    )
    return list(filter(None, shells))


def _holes(samples: Samples, origin: Floats, by_grade: bool) -> dict[str, Any]:
    some = in_hole_order(samples).thinned(_MOST_SAMPLES)
    values = some.values if by_grade else np.nan_to_num(some.domains[:, 0], nan=-1)
    # A gap ends each hole's line.
    gaps = np.flatnonzero(np.diff(some.holes)) + 1
    points = np.insert(some.coordinates - origin, gaps, np.nan, axis=0)
    line = _packed(["color"], np.insert(values, gaps, 0)[:, None], "f4") | {"width": 4}
    line["colorscale"] = "Viridis" if by_grade else "Portland"
    if by_grade:
        line |= dict(zip(("cmin", "cmax"), robust_range(values), strict=True))
        line |= {"showscale": True, "colorbar": {"title": {"text": _text(some.name)}, "len": 0.5}}
    return _packed("xyz", points, "f4") | {
        "type": "scatter3d",
        "mode": "lines",
        "name": "Holes",
        "line": line,
    }


def _simplified(solid: Solid, most: float) -> Solid:
    """Vertices are merged in ever larger cubes. It may then not be closed, so it is for show."""
    triangles, vertices = solid.triangles, solid.vertices
    side = float(np.linalg.norm(np.diff(solid.corners[:, :2], axis=1), axis=2).mean())
    while len(triangles) > max(most, 100):
        side *= max(min((len(triangles) / most) ** 0.5, 2), 1.15)
        cubes = ((solid.vertices - solid.vertices.min(axis=0)) // side).astype(np.int64)
        merged = np.unique(cubes @ [2**40, 2**20, 1], return_inverse=True)[1]
        vertices = np.column_stack([np.bincount(merged, a) for a in solid.vertices.T])
        vertices, triangles = vertices / np.bincount(merged)[:, None], merged[solid.triangles]
        triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)]
    used, numbers = np.unique(triangles, return_inverse=True)
    return Solid(solid.name, vertices[used], numbers.reshape(-1, 3))


def _packed(names: Sequence[str], columns: np.ndarray, dtype: str) -> dict[str, Any]:
    return {
        name: {
            "dtype": dtype,
            "bdata": base64.b64encode(own.astype(f"<{dtype}").tobytes()).decode(),
        }
        for name, own in zip(names, columns.T, strict=True)
    }


def _text(name: str) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(short(name), quote=False)
