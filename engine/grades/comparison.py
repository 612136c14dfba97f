"""What domains are worth: the paper's cases, its SVM and two yardsticks, on the same holes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..geostats.inverse_distance import InverseDistance
from ..resources.shapes.domains import Domains
from ..runtime.arrays import Flags, Floats
from ..runtime.progress import SILENT, Progress
from ..samples import Samples
from ..validation.hold_out import Split, hold_out
from ..validation.paired_tests import PairedTest, paired_tests
from ..validation.scores import Scores
from .grade_model import GradeModel
from .hole_kriging import in_runs, krige_holes
from .hole_validation import Confusion, Predictions
from .protocols import PLAIN_FOREST, PUBLISHED
from .svm_workflow import SvmWorkflow
from .training import Training

CASE_A, CASE_D = "A: coordinates only", "D: all domains"
FOREST, SVM, KRIGING, IDW = "Forest on x, y, z", "SVM", "Ordinary kriging", "Inverse distance"
CEILING = "Ceiling: logged domains (a leak)"


@dataclass(frozen=True)
class GradeComparison:
    """`held_out` joins the splits' assayed composites. `training` is of the first split."""

    samples: Samples
    splits: list[Flags]
    held_out: dict[str, Predictions]
    training: dict[str, Scores]

    @property
    def main(self) -> str:
        """The model that `grademodel` makes with the same fields."""
        return CASE_D if self.samples.fields else CASE_A

    @cached_property
    def ranked(self) -> list[str]:
        """Best first. The ceiling is no model, and comes last."""
        return sorted(self.held_out, key=lambda n: (n == CEILING, self.held_out[n].scores.rmse))

    @cached_property
    def tests(self) -> list[PairedTest]:
        """The main model against each rival. Holes are the pairs, and their mean is the MSE."""
        holes = np.unique(self.held_out[self.main].samples.hole_groups, return_inverse=True)[1]
        by_hole: dict[str, Floats] = {
            name: np.bincount(holes, (part.grades - part.samples.values) ** 2)
            / np.bincount(holes).mean()
            for name, part in self.held_out.items()
        }
        rivals = [name for name in self.ranked if name not in (self.main, CEILING)]
        return paired_tests(by_hole, [(self.main, rival) for rival in rivals])

    def confusions(self) -> dict[str, list[Confusion]]:
        domains = Domains(self.samples)
        names = [CASE_D, SVM] if self.samples.fields else []
        return {name: self.held_out[name].confusions(domains) for name in names}

    def score_rows(self) -> list[dict[str, Any]]:
        rows, tests = [], {test.second: test for test in self.tests}
        for name in self.ranked:
            scores, own = self.held_out[name].scores, self.training.get(name)
            rows.append(
                {
                    "model": name,
                    **{key: getattr(scores, key) for key in ("rmse", "r2", "mae", "bias")},
                    "mse": scores.rmse**2,
                    "rmse_over_a": scores.rmse / (self.held_out[CASE_A].scores.rmse or np.nan),
                    "train_mse": own.rmse**2 if own else np.nan,
                    "train_r2": own.r2 if own else np.nan,
                    "holm_p": tests[name].holm_p if name in tests else np.nan,
                }
            )
        return rows


def compare_grade_models(
    model: GradeModel, samples: Samples, splits: list[Flags], progress: Progress = SILENT
) -> GradeComparison:
    fields, scored = list(range(len(samples.fields))), [s & samples.is_assayed for s in splits]
    cases: dict[str, list[int]] = {CASE_D: fields} if fields else {}
    for number, field in enumerate(samples.fields if len(fields) > 1 else ()):
        letter = "BC"[number] if len(fields) == 2 else f"B{number + 1}"
        cases[f"{letter}: {field.name}"] = [number]
    cases |= {CASE_A: [], SVM: fields} | ({} if model.protocol == PUBLISHED else {FOREST: []})

    def trial(name: str, split: Split) -> tuple[dict[str, Predictions], Scores | None]:
        split = replace(split, samples=samples.with_fields(cases.get(name, [])))
        train, test = split.train, split.samples.subset(scored[split.number])
        if name == KRIGING:
            return _yardsticks(model, train, test), None
        own_model = replace(model, protocol=PLAIN_FOREST) if name == FOREST else model
        fitted: Any = SvmWorkflow(model, train) if name == SVM else own_model.fit(train)
        found = {name: Predictions.by(fitted, test)}
        if name == CASE_D:
            found[CEILING] = found[name]._replace(
                grades=fitted.predict(test.coordinates, test.domains).grades
            )
        return found, None if split.number else Predictions.of_training(fitted, train).scores

    parts: dict[str, list[Predictions]] = {}
    training = {}
    for name, _, (found, own) in hold_out(trial, [*cases, KRIGING], samples, splits, progress):
        for key, predictions in found.items():
            parts.setdefault(key, []).append(predictions)
        if own:
            training[name] = own
    held_out = {name: Predictions.joined(samples, scored, some) for name, some in parts.items()}
    return GradeComparison(samples, scored, held_out, training)


def _yardsticks(model: GradeModel, train: Samples, test: Samples) -> dict[str, Predictions]:
    """Both follow the fitted anisotropy, and work on runs long enough to reach several holes."""
    training = Training(train, PLAIN_FOREST, model.cap)
    runs = in_runs(training.samples.with_fields([]), training.variogram, training.run_length)
    stretch = training.variogram.to_search_space().T
    weighting = InverseDistance((runs.coordinates - training.centre) @ stretch, runs.values)
    estimates = {
        KRIGING: krige_holes(runs, training.variogram).predict(test.coordinates).estimate,
        IDW: weighting.predict((test.coordinates - training.centre) @ stretch).estimate,
    }
    floor = training.scale.floor
    return {n: Predictions(test, np.maximum(e, floor), test.domains) for n, e in estimates.items()}
