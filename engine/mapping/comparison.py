"""Compares models on the same folds, and tests whether their differences are real."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from ..runtime import limits
from ..runtime.arrays import Floats
from ..runtime.progress import SILENT, Progress
from ..validation.folds import spatial_folds
from ..validation.paired_tests import SIGNIFICANCE, PairedTest, paired_tests
from .cross_validation import CrossValidation, cross_validate
from .model_names import BACKBONES, KRIGINGS, MODELS
from .models import obstacle, require_fit_for
from .points import Points
from .protocols import RECOMMENDED, MapProtocol
from .regression_kriging import one_sample_per_site

KRIGING_KIND, HYBRID_GAIN, WINNER = "UK against OK", "Hybrid against alone", "Rival against winner"


@dataclass(frozen=True)
class Comparison:
    samples: Points
    values: Floats
    protocol: MapProtocol
    ranked: dict[str, CrossValidation]  # best first, by pooled RMSE
    new_ground: dict[str, CrossValidation]  # on K-means folds, which is what ranks as published
    left_out: dict[str, list[str]]  # the models that each reason ruled out

    @property
    def best(self) -> str:
        return next(iter(self.ranked))

    def tests(self, question: str, score: str = "rmse") -> list[PairedTest]:
        """The paired tests of one question, on one fold-wise score, corrected as one family."""
        scores = {name: run.by_fold(score) for name, run in self.ranked.items()}
        if question == WINNER:
            # The winner was picked on these folds, and any pair might have held it. So every
            # pair counts in the correction, though only the winner's are shown.
            pairs = [(rival, better) for better, rival in itertools.combinations(self.ranked, 2)]
            return [test for test in paired_tests(scores, pairs) if test.second == self.best]
        if question == KRIGING_KIND:
            pairs = [
                (f"{prefix}UK", f"{prefix}OK") for prefix in ["", *(f"{b}-" for b in BACKBONES)]
            ]
        else:
            pairs = [
                (f"{backbone}-{kind}", backbone) for backbone in BACKBONES for kind in KRIGINGS
            ]
        return paired_tests(scores, [pair for pair in pairs if scores.keys() >= set(pair)])

    def as_good_as_best(self) -> list[str]:
        """The rivals that these folds can't tell from the winner."""
        tests = self.tests(WINNER)
        return [t.first for t in tests if not (t.holm_p < SIGNIFICANCE and t.difference > 0)]


def compare_models(
    samples: Points,
    values: Floats,
    names: Sequence[str] = (),
    *,
    protocol: MapProtocol = RECOMMENDED,
    folds: int = 10,
    seed: int = 0,
    map_points: Floats | None = None,
    progress: Progress = SILENT,
) -> Comparison:
    """With no `names`, every model that the installed libraries and the covariates allow."""
    limits.refuse_above(limits.MAX_COMPARED_SAMPLES, len(samples), "samples", "Compare on a part.")
    samples, values = one_sample_per_site(samples, values)
    left_out: dict[str, list[str]] = {}
    for name in () if names else MODELS:
        if reason := obstacle(name, samples):
            left_out.setdefault(reason, []).append(name)
    for reason, ruled_out in left_out.items():
        progress.note(f"Left out {', '.join(ruled_out)}: {reason}.")
    names = list(dict.fromkeys(names)) or [name for name in MODELS if not obstacle(name, samples)]
    require_fit_for(names, samples, protocol)

    def validate(method: str, stage: Progress) -> dict[str, CrossValidation]:
        split = spatial_folds(samples.coordinates, method, folds, seed, map_points=map_points)
        return cross_validate(names, samples, values, split, seed, protocol, stage)

    halfway = 1.0 if protocol.ranks_on_new_ground else 0.5
    ranking = new_ground = validate("kmeans", progress.stage("Testing on new ground", 0, halfway))
    if not protocol.ranks_on_new_ground:
        ranking = validate("knndm", progress.stage("Testing for the mapped area", halfway, 1))
    ranked = dict(sorted(ranking.items(), key=lambda item: item[1].scores.rmse))
    return Comparison(samples, values, protocol, ranked, new_ground, left_out)
