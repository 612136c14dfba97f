"""The report of orefield:domainmodel."""

from collections.abc import Sequence
from typing import Any

from ...grades.domain_model import DomainModel
from ...resources.solids.mesh import Solid
from ...samples import ReportRequest
from ..page import write_page
from .scene import scene


def write_report(
    request: ReportRequest,
    model: DomainModel,
    rows: Sequence[dict[str, Any]],
    solids: Sequence[Solid],
    notes: Sequence[str],
    cutoff: float | None,
    metres: float | None,
) -> None:
    samples = model.geology.samples
    write_page(
        request,
        "holes/domain_model.html",
        samples=samples,
        rows=[list(row.values()) for row in rows],
        solids=[(solid.name, solid.volume * (metres or 1) ** 3) for solid in solids],
        unit="m³" if metres else "cubic map units",
        chosen=notes,
        cutoff=cutoff,
        kappa=model.geometry.tuning.bodies.kappa,
        has_bodies=not model.geometry.bodies.is_certain,
        scene=scene(samples, solids, by_grade=bool(samples.name)),
    )
