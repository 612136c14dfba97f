"""The trend: a backbone that learns from location and covariates."""

import numpy as np

from ..learners.backbones import fit_backbone
from ..learners.explanation import shap_values
from ..learners.forest import UNTUNED, OutOfBagForest
from ..learners.learner import Inputs, Learner
from ..runtime.arrays import Floats, Integers
from .model_names import PATCH_BACKBONES
from .points import Encoding, Points
from .protocols import RECOMMENDED, MapProtocol

_SPREAD_BITS = np.array([int(f"{number:b}", 4) for number in range(16)], np.uint8)


class Trend:
    """`backbone` None is the blend's untuned forest.

    That one never sees location, as its splits would draw lines from each high across the map.
    """

    def __init__(
        self,
        backbone: str | None,
        samples: Points,
        values: Floats,
        seed: int,
        protocol: MapProtocol = RECOMMENDED,
    ) -> None:
        self._samples, self._values, self._seed = samples, values, seed
        self._encoding = Encoding(samples, is_located=backbone is not None)
        self._uses_patches = backbone in PATCH_BACKBONES
        self._centre, self._scale = float(values.mean()), float(values.std())
        # Rounding makes ties between splits fall the same way in any unit.
        scores = ((values - self._centre) / self._scale).astype(np.float32).astype(float)
        inputs = self._inputs(samples)
        self.learner: Learner = (
            fit_backbone(backbone, inputs, scores, seed, protocol.grids, protocol.is_out_of_bag)
            if backbone
            else OutOfBagForest(inputs.features, scores, UNTUNED, seed)
        )
        self.cross_fitted = self._centre + self._scale * self.learner.cross_fitted

    def predict(self, points: Points) -> Floats:
        # Trees are quickest on rows that are alike, so neighbours go together.
        order, scores = _z_order(points.coordinates), np.empty(len(points))
        scores[order] = self.learner.predict(self._inputs(points.subset(order)))
        return self._centre + self._scale * scores

    def importances(self) -> Floats:
        """The rise in squared error when location, and then each covariate, is shuffled.

        It is measured out of bag where the learner has one, and otherwise on the training samples.
        """
        predict = getattr(self.learner, "predict_out_of_bag", self.learner.predict)
        order = np.random.default_rng(self._seed).permutation(len(self._values))

        def error(points: Points) -> float:
            predicted = self._centre + self._scale * predict(self._inputs(points))
            return float(np.mean((predicted - self._values) ** 2))

        shuffled = [self._samples.shuffled(i, order) for i in range(len(self._encoding.names))]
        return np.maximum(np.array(list(map(error, shuffled))) - error(self._samples), 0.0)

    def shap_values(self, points: Points) -> Floats | None:
        """In the values' unit, with a column for location and then one per covariate."""
        by_feature = shap_values(self.learner, self._inputs(points).features)
        if by_feature is None:
            return None
        groups = self._encoding.feature_groups()
        return self._scale * np.column_stack([by_feature[:, group].sum(axis=1) for group in groups])

    def _inputs(self, points: Points) -> Inputs:
        patches = self._encoding.patch_features(points) if self._uses_patches else None
        return Inputs(self._encoding.features(points), patches)


def _z_order(places: Floats) -> Integers:
    """By quarters of their box, and quarters of those, down to 16 by 16 parts."""
    keys = np.zeros(len(places), np.uint8)
    for shift, along in enumerate(places.T):
        parts = (along - along.min()) * (15.999 / (np.ptp(along) or 1))
        keys |= _SPREAD_BITS[parts.astype(np.uint8)] << shift
    return np.argsort(keys, kind="stable")
