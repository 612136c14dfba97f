"""Figures of a grade model's tuning and testing."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ...grades.hole_validation import Confusion, Predictions
from ...learners.forest_search import Search
from ..figures import BLUE, GREY, ORANGE, PAGE_INCHES, embedded, short

_MOST_LABELLED_CLASSES = 12
_MOST_DOTS = 8000


@embedded
def confusion_matrices(titled: Sequence[tuple[str, Confusion]]) -> Figure:
    """Coloured by the share of each logged class."""
    most = max(len(confusion.names) for _, confusion in titled)
    columns = 2 if most <= _MOST_LABELLED_CLASSES else 1
    rows = -(-len(titled) // columns)
    figure = Figure((PAGE_INCHES, rows * min(2.4 + 0.24 * most, 8.5)))
    for place, (title, (_, names, counts)) in enumerate(titled, 1):
        axes = figure.add_subplot(rows, columns, place, title=short(title, 50))
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        labels = [short(name, 24) for name in names]
        axes.set_xticks(range(len(names)), labels, rotation=40, ha="right")
        axes.set_yticks(range(len(names)), labels)
        axes.set(xlabel="Predicted", ylabel="Logged")
        for (row, column), count in np.ndenumerate(counts):
            if count and (columns == 2 or shares[row, column] >= 0.1):
                colour = "white" if shares[row, column] > 0.55 else "black"
                size = 8 if columns == 2 else 5.5
                axes.text(
                    column, row, str(count), ha="center", va="center", color=colour, size=size
                )
    return figure


@embedded
def convergence(searches: Sequence[tuple[str, str, Search]]) -> Figure:
    """Of each stage's title, score and search."""
    columns = min(len(searches), 4)
    rows = -(-len(searches) // columns)
    figure = Figure((PAGE_INCHES, 2.4 * rows))
    for place, (title, score, search) in enumerate(searches, 1):
        axes = figure.add_subplot(rows, columns, place, title=short(title, 28))
        axes.step(np.arange(len(search.history)) + 1, search.history, where="post", color=BLUE)
        axes.set(xlabel="Iteration", ylabel=score)
    return figure


@embedded
def scatters(titled: Sequence[tuple[str, Predictions]]) -> Figure:
    columns = min(len(titled), 4)
    rows = -(-len(titled) // columns)
    figure = Figure((PAGE_INCHES, rows * (3.8 if columns < 3 else 2.6)))
    low, high = np.quantile(titled[-1][1].samples.values, [0, 0.998])
    for place, (title, (samples, grades, _)) in enumerate(titled, 1):
        axes = figure.add_subplot(rows, columns, place, title=short(title, 30))
        some = slice(None, None, len(grades) // _MOST_DOTS + 1)
        axes.scatter(grades[some], samples.values[some], 4, BLUE, alpha=0.3, linewidths=0)
        bins = np.array_split(np.argsort(grades), min(12, len(grades)))
        axes.plot(*np.array([(grades[b].mean(), samples.values[b].mean()) for b in bins]).T, ORANGE)
        axes.axline((low, low), slope=1, color=GREY, linewidth=1)
        axes.set(xlabel="Predicted", ylabel=f"Assayed {short(samples.name, 20)}")
        if high > low:
            axes.set(xlim=(low, high), ylim=(low, high))
    return figure
