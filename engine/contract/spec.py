"""What every job is asked."""

from dataclasses import dataclass

import numpy as np

# A table by its rows, or by its columns.
type Rows = list[dict[str, object]]
type Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Spec[Result]:
    """All that one job needs. Its `run` takes this, and gives the `Result`."""
