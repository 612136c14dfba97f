"""For any algorithm that takes solids from a DXF or an OBJ file."""

from collections.abc import Sequence
from pathlib import Path

from ...contract.grades import SolidFileSpec
from ...resources.solids.files import read_solids
from ...resources.solids.mesh import Solid
from ...runtime.progress import Progress


def run(spec: SolidFileSpec, progress: Progress) -> Sequence[Solid]:
    return read_solids(Path(spec.path))
