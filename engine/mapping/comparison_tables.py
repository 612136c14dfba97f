"""A comparison as plain tables, for layers and for the report."""

from typing import Any

from numpy.typing import NDArray

from ..validation.paired_tests import Spread
from .comparison import HYBRID_GAIN, KRIGING_KIND, WINNER, Comparison
from .model_names import MODELS

Row = dict[str, Any]

# Ten letters is the most that a shapefile's field names can have.
_FOLD_SCORES = {"rmse": "rmse", "relative_rmse": "rrmse", "r2": "r2"}


def score_rows(comparison: Comparison) -> list[Row]:
    """Best first. The plain scores are pooled, and _mean, _sd, _low and _high are over folds."""
    rows = []
    for rank, (name, run) in enumerate(comparison.ranked.items(), 1):
        scores, away = run.scores, comparison.new_ground[name].scores
        row: Row = {"model": name, "label": MODELS[name], "rank": rank}
        row |= {short: getattr(scores, score) for score, short in _FOLD_SCORES.items()}
        row |= {"mae": scores.mae, "bias": scores.bias}
        for score, short in _FOLD_SCORES.items():
            spread = Spread.of(run.by_fold(score))._asdict()
            row |= {f"{short}_{statistic}": value for statistic, value in spread.items()}
        rows.append(row | {"rmse_new": away.rmse, "r2_new": away.r2} | run.skill._asdict())
    return rows


def paired_test_rows(comparison: Comparison) -> list[Row]:
    return [
        {"question": question, "score": score, **test._asdict()}
        for question in (WINNER, HYBRID_GAIN, KRIGING_KIND)
        for score in ("rmse", "r2")
        for test in comparison.tests(question, score)
    ]


def prediction_columns(comparison: Comparison) -> dict[str, NDArray[Any]]:
    """Each place's fold, from 1, and every model's prediction of it when that fold was held out."""
    folds = comparison.ranked[comparison.best].folds + 1
    predicted = {name: run.held_out.predicted for name, run in comparison.ranked.items()}
    return {"fold": folds, **{name.replace("-", "_"): p for name, p in predicted.items()}}
