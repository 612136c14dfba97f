"""What the provider hands to a job about the samples and the run."""

from __future__ import annotations

from dataclasses import dataclass

from .arrays import Floats


@dataclass(frozen=True)
class Samples:
    """Planar coordinates, in `length_unit`, and a finite value of the field `name` for each."""

    name: str
    coordinates: Floats
    values: Floats
    length_unit: str = "map units"


@dataclass(frozen=True)
class ReportRequest:
    """Where a report goes, and what it must record of how it was made."""

    path: str
    version: str
    parameters: dict[str, str]
    notes: tuple[str, ...]
