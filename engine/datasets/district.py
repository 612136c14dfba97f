"""The layers of a made-up district, as `synthetic` makes them and the provider writes them."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..grid import Grid
from ..runtime.arrays import Columns, Flags, Floats, Integers


@dataclass(frozen=True)
class District:
    grid: Grid
    truth: Floats
    magnetics: Floats
    gravity: Floats
    lithology: Integers
    rock_names: tuple[str, ...]
    faults: tuple[Floats, ...]
    deposits: Floats
    sample_coordinates: Floats
    sample_values: Floats
    is_follow_up: Flags


@dataclass(frozen=True)
class Campaigns:
    """`assays` has more fields for the samples, and `batches` the laboratories' files."""

    assays: Columns
    batches: Mapping[str, Columns]
    certified: Columns
    occurrences: Floats
