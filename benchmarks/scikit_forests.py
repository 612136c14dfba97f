"""A fitted grade model whose forests are predicted by scikit-learn, as a peer and a reference."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any
from unittest import mock

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from ..engine.arrays import Floats
from ..engine.grades.grade_model import FittedGradeModel, GradeModel, Tuned
from ..engine.grades.hole_samples import HoleSamples
from ..engine.learners.lattice_evaluation import Lattice
from ..engine.learners.tree_evaluation import Trees
from ..engine.parallel import limited_threads


class ScikitForest:
    def __init__(self, estimators: Sequence[Any], classes: int) -> None:
        first, self._classes = estimators[0], classes
        self._forest = (RandomForestClassifier if classes else RandomForestRegressor)(
            len(estimators), n_jobs=2
        )
        self._forest.estimators_, self._forest.n_outputs_ = estimators, first.n_outputs_
        if classes:
            self._forest.classes_, self._forest.n_classes_ = first.classes_, first.n_classes_

    def means(self, lattice: Lattice) -> Floats:
        features = lattice.features()
        if not self._classes:
            return self._forest.predict(features).T.reshape(-1, *lattice.shape)
        probabilities = np.zeros((self._classes, len(features)))
        probabilities[self._forest.classes_] = self._forest.predict_proba(features).T
        return probabilities.reshape(-1, *lattice.shape)


def with_scikit_twin(
    model: GradeModel, samples: HoleSamples, tuned: Tuned
) -> tuple[FittedGradeModel, FittedGradeModel]:
    """The model, and a copy that keeps the very same trees as scikit-learn's own objects."""
    grown: list[tuple[Any, int]] = []
    convert = Trees.of

    def keep(estimators: Iterable[Any], classes: int = 0) -> Trees:
        kept = list(estimators)
        grown.extend((estimator, classes) for estimator in kept)
        return convert(kept, classes)

    with limited_threads(1), mock.patch.object(Trees, "of", keep):
        fitted = model.fit(samples, tuned)
    twin, forests = copy(fitted), []
    for search in (*tuned.classifiers, tuned.regressor):
        count = model.recipe.final(search.settings)["n_estimators"]
        forests.append(ScikitForest([estimator for estimator, _ in grown[:count]], grown[0][1]))
        del grown[:count]
    vars(twin)["_on_lattice"] = forests
    return fitted, twin
