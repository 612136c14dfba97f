"""A block model as its file holds it. QGIS's own process imports this."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..runtime.grid_file import GridValues
from .block_grid import BlockGrid
from .parcels import Parcels

# Kinds of page. "minor" is the largest of the domains that have no page of shares.
GRADE, SHARE, DOMAIN, MINOR, CLASS = "grade", "share", "domain", "minor", "class"
DIAGNOSTIC = "diagnostic"


@dataclass(frozen=True)
class Page:
    """One value for each block, or NaN. A share is named for its domain."""

    kind: str
    name: str
    values: GridValues
    unit: str = ""


@dataclass(frozen=True)
class StoredBlocks:
    """`domains` has each one's class in each of `fields`. Pages and parcels number them from 1."""

    grid: BlockGrid
    pages: Sequence[Page]
    fields: Sequence[str] = ()
    domains: Sequence[Sequence[str]] = ()
    parcels: Parcels | None = None

    @property
    def titles(self) -> list[str]:
        return domain_titles(self.domains)

    def of_kind(self, kind: str) -> list[Page]:
        return [page for page in self.pages if page.kind == kind]


def domain_titles(domains: Sequence[Sequence[str]]) -> list[str]:
    return list(map(" | ".join, domains))
