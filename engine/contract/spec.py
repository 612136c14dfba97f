"""What every job is asked."""

from dataclasses import dataclass

# A table by its rows.
type Rows = list[dict[str, object]]


@dataclass(frozen=True)
class Spec[Result]:
    """All that one job needs. Its `run` takes this, and gives the `Result`."""
