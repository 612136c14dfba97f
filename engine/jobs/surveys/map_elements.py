"""orefield:mapelements"""

import numpy as np

from ...contract.spec import Rows
from ...contract.surveys import AtlasSpec
from ...grid import Window
from ...mapping.atlas import map_elements
from ...mapping.layers import Layers
from ...runtime.arrays import Flags, Floats
from ...runtime.progress import REPORTING, Progress
from ...runtime.tiling import fill
from ...validation.knndm import MAP_POINTS

_PREVIEW_CELLS = 30_000


def run(spec: AtlasSpec, progress: Progress) -> Rows:
    layers, area = Layers(spec.layers, spec.area.grid, None), spec.area
    atlas = map_elements(
        layers.at_samples(spec.samples),
        area.spread_points(MAP_POINTS),
        spec.seed,
        progress.stage("Fitting and cross-validating", 0, 0.4),
    )
    names = [each.name for each in atlas.samples.variables]

    def maps(window: Window, inside: Flags) -> dict[str, Floats]:
        return dict(zip(names, atlas.maps(layers.at_cells(window, inside)), strict=True))

    pairs = zip(spec.samples.variables, spec.outputs, strict=True)
    outputs = {each.name: values for each, values in pairs if each.name in names}
    fill(area, maps, outputs, progress.stage("Mapping", 0.4, 0.8 if spec.report else 1))
    order = np.argsort([-skill.spearman for skill in atlas.skills], kind="stable").tolist()
    rows: Rows = [
        {
            "rank": rank,
            "element": names[n],
            "samples": int(np.sum(~np.isnan(atlas.samples.variables[n].values))),
            **{name: float(score) for name, score in atlas.skills[n]._asdict().items()},
            "is_weak": int(atlas.skills[n].is_weak),
        }
        for rank, n in enumerate(order, 1)
    ]
    if spec.report:
        progress.stage(REPORTING, 0.8, 1)
        from ...report.surveys.atlas import write_report  # matplotlib is slow to load

        window = area.grid.thinned(_PREVIEW_CELLS)
        write_report(spec.report, rows, area.grid, [outputs[names[n]][window] for n in order])
    return rows
