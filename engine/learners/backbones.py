"""Tunes and fits a backbone by its name. XGBoost and torch are loaded only when chosen."""

from collections.abc import Mapping
from importlib.util import find_spec

from ..runtime.arrays import Floats
from . import grids
from .forest import GrownForest, OutOfBagForest
from .learner import Inputs, Learner, Settings
from .tuning import Ensemble, TunedEnsemble

_LIBRARIES = {"XGB": "xgboost", "ResNet": "torch", "UNet": "torch", "STN": "torch"}


def library_of(backbone: str | None) -> str | None:
    return _LIBRARIES.get(backbone or "")


def missing_library(backbone: str | None) -> str | None:
    library = library_of(backbone)
    return library if library and not find_spec(library) else None


def fit_backbone(
    name: str,
    inputs: Inputs,
    values: Floats,
    seed: int,
    by_name: Mapping[str, Settings] = grids.RECOMMENDED,
    is_out_of_bag: bool = True,
) -> Learner:
    grid = by_name[name]
    if library_of(name) == "torch":
        from .network_training import TunedNetworks

        return TunedNetworks(name, grid, inputs, values, seed)
    if name == "RF" and is_out_of_bag:
        return OutOfBagForest(inputs.features, values, grid, seed)
    return TunedEnsemble(ensemble_kind(name), grid, inputs.features, values, seed)


def ensemble_kind(name: str) -> type[Ensemble]:
    if name == "XGB":
        from .gradient_boosting import GradientBoosting

        return GradientBoosting
    if name == "ADA":
        from .adaboost import AdaBoost

        return AdaBoost
    return GrownForest
