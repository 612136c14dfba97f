"""The report of orefield:comparegrademodels."""

from matplotlib.figure import Figure

from ...grades.comparison import CASE_A, CEILING, GradeComparison
from ...grades.grade_model import GradeModel
from ...samples import ReportRequest
from ...validation.paired_tests import SIGNIFICANCE
from ..figures import BLUE, GREY, ORANGE, PAGE_INCHES, embedded, short
from ..page import write_page
from . import grade_figures


def write_report(request: ReportRequest, model: GradeModel, comparison: GradeComparison) -> None:
    confusions, rows = comparison.confusions(), comparison.score_rows()
    titled = [
        (f"{name.partition(':')[0]}: {confusion.field}", confusion)
        for by_model in zip(*confusions.values(), strict=True)
        for name, confusion in zip(confusions, by_model, strict=True)
    ]
    write_page(
        request,
        "holes/grade_comparison.html",
        model=model,
        comparison=comparison,
        samples=comparison.samples,
        rows={row["model"]: row for row in rows},
        plain=CASE_A,
        ceiling=CEILING,
        significance=SIGNIFICANCE,
        confusions=confusions,
        ranking=_ranking(comparison),
        scatters=grade_figures.scatters([(n, comparison.held_out[n]) for n in comparison.ranked]),
        matrices=titled and grade_figures.confusion_matrices(titled),
    )


@embedded
def _ranking(comparison: GradeComparison) -> Figure:
    rows = comparison.score_rows()[::-1]
    figure = Figure((PAGE_INCHES, 0.9 + 0.3 * len(rows)))
    axes = figure.add_subplot(xlabel="RMSE on held-out holes, against case A (%). Left is better.")
    colours = [{CEILING: GREY, comparison.main: ORANGE}.get(row["model"], BLUE) for row in rows]
    changes = [100 * (row["rmse_over_a"] - 1) for row in rows]
    axes.bar_label(axes.barh(range(len(rows)), changes, color=colours), fmt="%+.1f", padding=3)
    axes.set_yticks(range(len(rows)), [short(row["model"]) for row in rows])
    axes.axvline(0, color=GREY, linewidth=1)
    axes.margins(x=0.12)
    return figure
