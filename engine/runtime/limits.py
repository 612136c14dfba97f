"""The largest and smallest jobs that OreField takes on. docs/inputs.md states them."""

from ..errors import InputError

MAX_CELLS = 500_000_000
MAX_TABLE_BLOCKS = 100_000_000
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
MAX_COMPOSITES = MAX_SAMPLES
MAX_PUBLISHED_COMPOSITES = 100_000
MAX_BLOCKS = 500_000_000
MAX_BLOCKS_PER_BENCH = 16_000_000
MAX_CUTOFFS = 1000
MAX_BENCHES = 5_000
MAX_DOMAIN_FIELDS = 8
MAX_OTHER_FIELDS = 12
MAX_BLOCK_REALISATIONS = 200
MOST_SHARE_PAGES = 12
MAX_TRIANGLES = 3_000_000
MAX_SHEETS = 200
MAX_ELEMENTS = 150
MAX_SURVEYS = 60
MAX_PLANNED = 1000
MAX_ATLAS_VALUES = 2_000_000_000
MAX_RANKED_CELLS = 25_000_000
MAX_REPEATS = 20
MAX_SIMULATED_CELLS = 10_000_000
MAX_REALISATIONS = 1000
MAX_OVERLAPS = 20_000_000
# Deeper than any hole in metres or feet, so such a station only means "to the end".
DEEPEST_STATION = 30_000

MIN_KRIGING_SAMPLES = 3
MIN_VARIOGRAM_SAMPLES = 10
MIN_REGRESSION_SAMPLES = 30
MIN_HOLES = 6
MIN_DEPOSITS = 8


def refuse_above(limit: int, count: int, what: str, remedy: str) -> None:
    if count > limit:
        raise InputError(f"There are {count:,} {what}, and the limit is {limit:,}. {remedy}")


def require_simulable(cells: int) -> None:
    refuse_above(MAX_SIMULATED_CELLS, cells, "cells to simulate", "Use larger cells.")
