"""Groups samples that lie at one place, such as field duplicates and repeat assays."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from ..errors import InputError
from ..runtime.arrays import Floats, Integers

# "One place" is relative to the spacing nearby, so that it means the same in metres and
# kilometres, and a detailed line inside a regional survey keeps its samples.
_SPACING_NEIGHBOUR = 12
_SHARE_OF_SPACING = 1e-3
_PLACES_FOR_THE_MEDIAN = 2000


@dataclass(frozen=True)
class Sites:
    """Sites are numbered by position, so no result depends on the order of the rows."""

    of_sample: Integers
    coordinates: Floats

    def __len__(self) -> int:
        return len(self.coordinates)

    def average(self, values: Floats) -> Floats:
        """The mean of each site's values, or of each column of them."""
        return _group_means(self.of_sample, np.asarray(values, dtype=float))

    def first_samples(self) -> Integers:
        return np.unique(self.of_sample, return_index=True)[1]

    def require(self, fewest: int, purpose: str) -> None:
        if len(self) < fewest:
            raise InputError(
                f"Too few samples: {purpose} needs at least {fewest} at different places, and "
                f"there are {len(self)}."
            )


def find_sites(coordinates: Floats) -> Sites:
    coordinates = np.asarray(coordinates, dtype=float)
    if coordinates.ndim != 2 or coordinates.shape[1] not in (2, 3):
        raise InputError("Coordinates need a row per sample, with two or three columns.")
    if not np.isfinite(coordinates).all():
        raise InputError("Some samples have no finite coordinates. Leave them out.")
    places, of_sample = _distinct_rows(coordinates)
    if len(places) < 3:
        return Sites(of_sample, places)
    tree = KDTree(places, balanced_tree=False)

    def tolerances(at: Floats) -> Floats:
        spacing = tree.query(at, [min(_SPACING_NEIGHBOUR + 1, len(places))])[0][:, 0]
        return _SHARE_OF_SPACING * spacing

    usual = np.median(tolerances(places[:: len(places) // _PLACES_FOR_THE_MEDIAN + 1]))
    crowded = np.flatnonzero(tree.query(places, [2], distance_upper_bound=usual)[0][:, 0] < usual)
    if not len(crowded):
        return Sites(of_sample, places)
    twins = tree.query_ball_point(places[crowded], np.minimum(tolerances(places[crowded]), usual))
    ends = np.repeat(crowded, list(map(len, twins))), np.concatenate(twins)
    links = coo_array((np.ones(len(ends[0])), ends), shape=(len(places), len(places)))
    of_place = csgraph.connected_components(links, directed=False)[1]
    return Sites(of_place[of_sample], _group_means(of_place, places))


def average_by_site(coordinates: Floats, values: Floats) -> tuple[Sites, Floats]:
    sites, values = find_sites(coordinates), np.asarray(values, dtype=float)
    if values.shape != sites.of_sample.shape or not np.isfinite(values).all():
        raise InputError("Each sample needs one finite value. Leave out those that have none.")
    return sites, sites.average(values)


def require_variation(values: Floats) -> None:
    if np.ptp(values) <= 1e-12 * np.abs(values).max():
        raise InputError(
            f"The field is constant: it is {values[0]:g} at every place, so there is nothing to "
            "map. Are all the assays below detection?"
        )


def means_of_the_others(values: Floats) -> Floats:
    """The plain mean's leave-one-out estimate of each value."""
    return (values.sum() - values) / max(len(values) - 1, 1)


def _distinct_rows(rows: Floats) -> tuple[Floats, Integers]:
    """As np.unique gives them along an axis, several times faster."""
    order, of_row = np.lexsort(rows.T[::-1]), np.empty(len(rows), dtype=int)
    is_new = np.diff(rows[order], axis=0, prepend=np.nan).any(axis=1)
    of_row[order] = is_new.cumsum() - 1
    return rows[order[is_new]], of_row


def _group_means(groups: Integers, values: Floats) -> Floats:
    if values.ndim == 1:
        return np.bincount(groups, values) / np.bincount(groups)
    return np.stack([_group_means(groups, column) for column in values.T], axis=1)
