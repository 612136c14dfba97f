"""Solids in DXF and OBJ files. A solid is a layer of the one, and an object of the other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...tables.names import distinct_names
from .mesh import Solid, fanned

type Faces = Iterator[tuple[str, Sequence[Sequence[float]]]]


def read_solids(path: Path) -> list[Solid]:
    corners: dict[str, list] = defaultdict(list)
    for name, ring in _dxf_faces(path) if path.suffix.lower() == ".dxf" else _obj_faces(path):
        corners[path.stem if name in ("", "0") else name] += fanned(ring)
    solids = [Solid.welded(name, np.array(some, float)) for name, some in corners.items() if some]
    if not solids:
        raise InputError(f"'{path.name}' holds no faces. Export solids as 3D faces or meshes.")
    for solid in solids:
        solid.require_closed(path.name)
    return solids


def write_solids(path: Path, solids: Sequence[Solid]) -> None:
    # Neither format allows all characters in a name.
    names = distinct_names([re.sub(r'[<>/\\":;?*|,=`#\r\n]', "_", s.name)[:200] for s in solids])
    if path.suffix.lower() == ".dxf":
        from ezdxf.addons.r12writer import r12writer

        with path.open("w", encoding="cp1252", errors="dxfreplace") as file, r12writer(file) as dxf:
            for number, (name, solid) in enumerate(zip(names, solids, strict=True)):
                for face in solid.corners.tolist():
                    dxf.add_3dface([*face, face[2]], layer=name, color=number % 6 + 1)
        return
    with path.open("w", encoding="utf-8") as file:
        first = 1
        for name, solid in zip(names, solids, strict=True):
            file.write(f"o {name}\n")
            np.savetxt(file, solid.vertices, "v %.4f %.4f %.4f")
            np.savetxt(file, solid.triangles + first, "f %d %d %d")
            first += len(solid.vertices)


def _dxf_faces(path: Path) -> Faces:
    import ezdxf
    from ezdxf.disassemble import recursive_decompose
    from ezdxf.render import MeshBuilder

    try:
        entities: Any = recursive_decompose(ezdxf.readfile(path).modelspace())
    except (ezdxf.DXFError, OSError, StopIteration) as error:
        raise InputError(f"'{path.name}' can't be read as a DXF file: {error}") from None
    for entity in entities:
        kind, name = entity.dxftype(), ezdxf.decode_dxf_unicode(entity.dxf.layer)
        if kind == "3DFACE":
            yield name, [vertex.xyz for vertex in entity.wcs_vertices()]
        elif kind == "MESH" or (kind == "POLYLINE" and entity.is_poly_face_mesh):
            mesh = (MeshBuilder.from_mesh if kind == "MESH" else MeshBuilder.from_polyface)(entity)
            yield from ((name, [v.xyz for v in face]) for face in mesh.faces_as_vertices())


def _obj_faces(path: Path) -> Faces:
    """Groups name the solids only in a file that has no objects."""
    vertices: list[list[float]] = []
    names = {"o": "", "g": ""}
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            kind, *words = line.partition("#")[0].split() or [""]
            try:
                if kind == "v":
                    x, y, z = map(float, words[:3])
                    vertices.append([x, y, z])
                elif kind == "f":
                    corners = [int(word.partition("/")[0]) for word in words]
                    yield names["o"] or names["g"], [vertices[n - (n > 0)] for n in corners]
                elif kind in names:
                    names[kind] = " ".join(words)
            except ValueError, IndexError:
                raise InputError(f"In '{path.name}', line {number} is no vertex or face.") from None
