"""The one way that hot loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba

# These let sums vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"contract", "reassoc", "nsz", "arcp"}


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL so that threads can share work."""
    return numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """For a step of a compiled loop, where a call would cost as much as the step itself.

    It can't allocate arrays, and so spends no time on counting references to them.
    """
    return numba.njit(
        fastmath=_FAST_MATH,
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        _nrt=False,
    )(function)
