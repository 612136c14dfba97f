"""The pages of a block model beyond its first, and the columns that fill them."""

from collections.abc import Callable, Sequence

import numpy as np

from ..resources.stored import DOMAIN, MINOR, SHARE, Page
from ..runtime.arrays import Floats
from ..runtime.grid_file import GridValues
from ..runtime.limits import MOST_SHARE_PAGES

_SHARE_STEPS = 2**10  # finer shares would hardly compress


class DomainPages:
    """Shares are kept of the domains that are worth most. Domains are numbered from 1."""

    def __init__(self, titles: Sequence[str], worth: Floats) -> None:
        self._titles = titles
        self._paged = np.sort(np.argsort(-worth, kind="stable")[:MOST_SHARE_PAGES])
        self._is_minor = ~np.isin(range(len(titles)), self._paged)

    def pages(self, grid_for: Callable[[str], GridValues]) -> list[Page]:
        """`grid_for` gives the grid that the column of that name fills."""
        pages = [Page(SHARE, self._titles[n], grid_for(f"share-{n}")) for n in self._paged]
        kinds = [DOMAIN, *[MINOR] * bool(self._is_minor.any())]
        return pages + [Page(kind, kind.capitalize(), grid_for(kind)) for kind in kinds]

    def columns(self, shares: Floats) -> dict[str, Floats]:
        columns = {
            f"share-{n}": np.round(shares[:, n] * _SHARE_STEPS) / _SHARE_STEPS for n in self._paged
        }
        minor = shares * self._is_minor
        columns[MINOR] = np.where(minor.any(axis=1), minor.argmax(axis=1) + 1, np.nan)
        return columns | {DOMAIN: shares.argmax(axis=1) + 1.0}
