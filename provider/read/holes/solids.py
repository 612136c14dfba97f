"""Reads closed solids from 3D layers, and from DXF and OBJ files."""

from collections import defaultdict
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsWkbTypes

from ....engine.contract.grades import SolidFileSpec
from ....engine.errors import InputError
from ....engine.resources.solids.mesh import Solid, fanned
from ....engine.tables.holes.drill_columns import is_geological
from ....engine.tables.names import bare, listed
from ...framework.job import Job
from ...framework.layers import layer_list
from ...framework.request import Request
from ..locations import Frame
from ..shapes import projected
from ..table import Table


def read_solids(request: Request, parameter: str, frame: Frame) -> list[Solid]:
    """Those of one name are one. A file is taken to be in the frame's working CRS."""
    solids: list[Solid] = []
    for path in request.solid_files.get(parameter, ()):
        with Job("holes.read_solids", request) as job:
            solids += job.run(SolidFileSpec(str(path)))
    for layer in layer_list(request, parameter):
        solids += _of_layer(request, Table(request, parameter, layer), frame)
    names = list(dict.fromkeys(solid.name for solid in solids))
    if names:
        request.note(f"These solids are read from {parameter}: {listed(names)}.")
    return [Solid.joined(name, [each for each in solids if each.name == name]) for name in names]


def _of_layer(request: Request, table: Table, frame: Frame) -> list[Solid]:
    is_flat = not QgsWkbTypes.hasZ(table.wkb_type)
    if is_flat or QgsWkbTypes.geometryType(table.wkb_type) != Qgis.GeometryType.Polygon:
        raise InputError(f"'{table.name}' holds no solids, which are 3D polygons or meshes.")
    named = [n for n in table.names if is_geological(n) or bare(n) in ("name", "solid", "layer")]
    features = list(table.features())
    corners: dict[str, list] = defaultdict(list)
    for feature, geometry in zip(features, projected(request, table, frame, features), strict=True):
        geometry.convertToMultiType()
        name = str(feature[named[0]] or table.name) if named else table.name.rsplit(".", 1)[0]
        for part in geometry.constParts() if not geometry.isEmpty() else ():
            for face in request.watching(_faces(part)):
                for ring in (
                    face.exteriorRing(),
                    *map(face.interiorRing, range(face.numInteriorRings())),
                ):
                    corners[name] += fanned([(p.x(), p.y(), p.z()) for p in ring.points()[:-1]])
    solids = [Solid.welded(name, np.array(some)) for name, some in corners.items() if some]
    if not solids:
        raise InputError(f"'{table.name}' holds no geometries.")
    for solid in solids:
        solid.require_closed(table.name)
    return solids


def _faces(part: Any) -> list[Any]:
    """A polygon is its own face. A TIN or a polyhedral surface has many."""
    return list(map(part.patchN, range(part.numPatches()))) if hasattr(part, "patchN") else [part]
