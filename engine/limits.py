"""The largest and smallest jobs that OreField takes on. docs/inputs.md states them."""

from .errors import InputError

MAX_CELLS = 500_000_000
MAX_SAMPLES = 2_000_000
MAX_REGRESSION_SAMPLES = 200_000
MAX_COMPARED_SAMPLES = 20_000
MAX_PATCH_SAMPLES = 20_000
MAX_PUBLISHED_SAMPLES = 5_000
MAX_GLOBAL_SAMPLES = 10_000
MAX_NEIGHBOURS = 500
MAX_COVARIATES = 200
MAX_CLASSES = 500
MAX_FOLDS = 100
MAX_LAGS = 200

MIN_KRIGING_SAMPLES = 3
MIN_VARIOGRAM_SAMPLES = 10
MIN_REGRESSION_SAMPLES = 30


def refuse_above(limit: int, count: int, what: str, remedy: str) -> None:
    if count > limit:
        raise InputError(f"There are {count:,} {what}, and the limit is {limit:,}. {remedy}")
