"""The report of orefield:gradetonnage."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from ...resources.statement import Statement
from ...resources.tonnage import Curve
from ...samples import ReportRequest
from ..figures import BLUE, ORANGE, PAGE_INCHES, embedded, short
from ..page import write_page

_MOST_CURVES = 10


def write_report(request: ReportRequest, statement: Statement) -> None:
    domains = sorted(statement.curves[1:], key=lambda curve: -curve.metal[statement.headline])
    write_page(
        request,
        "holes/tonnage.html",
        statement=statement,
        domains=domains,
        most_curves=_MOST_CURVES,
        whole=_whole(statement),
        by_domain=domains and _by_domain(statement, domains[:_MOST_CURVES]),
    )


@embedded
def _whole(statement: Statement) -> Figure:
    name, cutoffs, curve = statement.commodities[0].name, statement.cutoffs, statement.curves[0]
    figure = Figure((PAGE_INCHES, 4.2))
    tonnes = figure.add_subplot(
        xlabel=f"Cut-off ({short(statement.commodities[statement.cut].name)})"
    )
    grades = tonnes.twinx()
    grades.spines["right"].set_visible(True)
    for axes, values, title, colour in [
        (tonnes, curve.tonnes / 1e6, "Million tonnes above the cut-off", BLUE),
        (grades, curve.grades[0], f"Their mean {short(name)}", ORANGE),
    ]:
        axes.plot(cutoffs, values, "o-", color=colour, markersize=4)
        axes.set_ylabel(title, color=colour)
    tonnes.fill_between(cutoffs, *curve.tonnes_range / 1e6, color=BLUE, alpha=0.2, linewidth=0)
    tonnes.set_ylim(0, _highest(statement, [curve]))
    tonnes.grid(alpha=0.3)
    return figure


@embedded
def _by_domain(statement: Statement, curves: Sequence[Curve]) -> Figure:
    name, cutoffs = statement.commodities[0].name, statement.cutoffs
    figure = Figure((PAGE_INCHES, 4.2))
    tonnes, grades = figure.subplots(1, 2)
    lines = [tonnes.plot(cutoffs, curve.tonnes / 1e6, ".-")[0] for curve in curves]
    for curve in curves:
        grades.plot(cutoffs, curve.grades[0], ".-")
    tonnes.set(xlabel="Cut-off", ylabel="Million tonnes", ylim=(0, _highest(statement, curves)))
    grades.set(xlabel="Cut-off", ylabel=f"Mean {short(name)}")
    figure.legend(lines, [short(c.domain) for c in curves], loc="outside lower center", ncols=4)
    return figure


def _highest(statement: Statement, curves: Sequence[Curve]) -> float | None:
    """The top of the axis of tonnes, if the waste would otherwise flatten the ore's curve."""
    ore = max(curve.tonnes[statement.headline] for curve in curves)
    return 2.5 * ore / 1e6 if 0 < 6 * ore < max(curve.tonnes[0] for curve in curves) else None
