"""orefield:structuralcovariates"""

from ..contract.maps import StructuresSpec
from ..grid import Window
from ..mapping.structures import distance_to, line_density
from ..runtime.arrays import Flags, Floats
from ..runtime.progress import Progress
from ..runtime.tiling import fill


def run(spec: StructuresSpec, progress: Progress) -> None:
    def measure(window: Window, inside: Flags) -> dict[str, Floats]:
        centres, maps = spec.area.grid.centres(window), {}
        for name in spec.outputs:
            if name == "density":
                values = line_density(spec.segments["faults"], centres, spec.radius)
            else:
                values = distance_to(spec.segments[name], centres)
            if name in spec.interiors:
                values[spec.interiors[name][window] != 0] = 0
            maps[name] = values[inside]
        return maps

    fill(spec.area, measure, spec.outputs, progress.stage("Measuring", 0, 1))
