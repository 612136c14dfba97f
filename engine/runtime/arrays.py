"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Window = tuple[slice, ...]  # of a grid with any number of axes
# A table by its columns.
type Columns = dict[str, np.ndarray]
