"""The settings that each backbone is tuned over."""

import itertools

from .learner import Settings

_PUBLISHED_NETWORK = {"learning_rate": [0.001, 0.0003], "batch_size": [8, 16], "most_steps": [3000]}
_NETWORK = {"learning_rate": [0.003], "batch_size": [32], "most_steps": [400]}

# The paper's Table 2, under the libraries' names.
PUBLISHED: dict[str, Settings] = {
    "RF": {
        "n_estimators": [100, 300, 500],
        "max_depth": [None, 15],
        "min_samples_split": [2, 5],
        "min_samples_leaf": [1, 3],
        "max_features": ["sqrt", "log2", None],
        "bootstrap": [True, False],
    },
    "XGB": {
        "n_estimators": [100, 300, 500],
        "learning_rate": [0.03, 0.1],
        "max_depth": [3, 6],
        "subsample": [0.7, 1.0],
        "colsample_bytree": [0.7, 1.0],
        "reg_alpha": [0, 0.1],
        "reg_lambda": [0, 1.0],
    },
    "ADA": {
        "n_estimators": [50, 100, 150],
        "learning_rate": [0.01, 0.1, 1.0],
        "loss": ["linear", "square"],
        "estimator__max_depth": [1, 3],
        "estimator__min_samples_split": [2, 5],
        "estimator__min_samples_leaf": [1, 3],
    },
    **dict.fromkeys(("ResNet", "UNet", "STN"), _PUBLISHED_NETWORK),
}

# These search mostly along what one fit serves for nothing: prefixes and truncations.
RECOMMENDED: dict[str, Settings] = {
    "RF": {
        "min_samples_split": [2, 6, 12, 24],
        "min_samples_leaf": [1, 3],
        "max_features": [1 / 3, 1.0],
    },
    "XGB": {
        "n_estimators": [25, 50, 75, 100, 150, 200, 300],
        "learning_rate": [0.04],
        "max_depth": [3, 6],
        "subsample": [0.7],
        "colsample_bytree": [0.5],
        "min_child_weight": [3],
        "reg_lambda": [3.0],
    },
    "ADA": {
        "n_estimators": [10, 25, 50, 80],
        "learning_rate": [0.1, 1.0],
        "loss": ["square"],
        "estimator__max_depth": [3],
        "estimator__min_samples_split": [2],
        "estimator__min_samples_leaf": [3],
    },
    **dict.fromkeys(("ResNet", "UNet", "STN"), _NETWORK),
}


def candidates_of(grid: Settings) -> list[Settings]:
    """As scikit-learn's ParameterGrid lists them, which takes half a second to load."""
    names = sorted(grid)
    return [
        dict(zip(names, row, strict=True)) for row in itertools.product(*(grid[n] for n in names))
    ]
