"""The report of orefield:gradetonnage."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from ..arrays import Floats
from ..resources.tonnage import Curve
from ..samples import ReportRequest
from .figures import BLUE, ORANGE, PAGE_INCHES, embedded, short
from .page import write_page

_MOST_CURVES = 10


def write_report(
    request: ReportRequest,
    name: str,
    block: tuple[float, ...],
    cutoffs: Floats,
    curves: Sequence[Curve],
    metal_unit: tuple[float, str],
) -> None:
    domains = sorted(curves[1:], key=lambda curve: -curve.metal[0])
    write_page(
        request,
        "tonnage.html",
        name=name,
        block=block,
        cutoffs=cutoffs,
        curves=[curves[0], *domains],
        metal_unit=metal_unit,
        most_curves=_MOST_CURVES,
        whole=_whole(name, cutoffs, curves[0]),
        by_domain=domains and _by_domain(name, cutoffs, domains[:_MOST_CURVES]),
    )


@embedded
def _whole(name: str, cutoffs: Floats, curve: Curve) -> Figure:
    figure = Figure((PAGE_INCHES, 4.2))
    tonnes = figure.add_subplot(xlabel=f"Cut-off ({short(name)})")
    grades = tonnes.twinx()
    grades.spines["right"].set_visible(True)
    for axes, values, title, colour in [
        (tonnes, curve.tonnes / 1e6, "Million tonnes above the cut-off", BLUE),
        (grades, curve.grades, f"Their mean {short(name)}", ORANGE),
    ]:
        axes.plot(cutoffs, values, "o-", color=colour, markersize=4)
        axes.set_ylabel(title, color=colour)
    tonnes.set_ylim(0, None)
    tonnes.grid(alpha=0.3)
    return figure


@embedded
def _by_domain(name: str, cutoffs: Floats, curves: Sequence[Curve]) -> Figure:
    figure = Figure((PAGE_INCHES, 4.2))
    tonnes, grades = figure.subplots(1, 2)
    lines = [tonnes.plot(cutoffs, curve.tonnes / 1e6, ".-")[0] for curve in curves]
    for curve in curves:
        grades.plot(cutoffs, curve.grades, ".-")
    tonnes.set(xlabel="Cut-off", ylabel="Million tonnes", ylim=(0, None))
    grades.set(xlabel="Cut-off", ylabel=f"Mean {short(name)}")
    figure.legend(lines, [short(c.domain) for c in curves], loc="outside lower center", ncols=4)
    return figure
