"""Places with their covariates, and their encoding as features for a learner."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..covariate import Covariate
from ..geostats.sites import Sites, find_sites
from ..runtime import limits
from ..runtime.arrays import Flags, Floats, Integers
from ..samples import BELOW_LIMIT, Members, Samples, merged_flags

LOCATION = "Location"


@dataclass(frozen=True, init=False)
class Points(Samples):
    """`Samples` that need no assays, with a column of `table` for each covariate. NaN is no data.

    >>> len(Points(np.array([[0, 0], [5, 5]]), np.array([[3.1], [2.7]]), (Covariate("gravity"),)))
    2
    """

    patches: Floats | None = None  # by point, covariate, row and column

    def __init__(
        self,
        coordinates: Floats,
        domains: Floats,
        fields: tuple[Covariate, ...] = (),
        patches: Floats | None = None,
        **more: Any,
    ) -> None:
        more = {"name": "", "values": np.full(len(coordinates), np.nan)} | more
        super().__init__(coordinates=coordinates, domains=domains, fields=fields, **more)
        object.__setattr__(self, "patches", patches)

    @property
    def table(self) -> Floats:
        return self.domains

    @property
    def is_class(self) -> Flags:
        return np.array([covariate.is_class for covariate in self.fields], dtype=bool)

    def subset(self, members: Members) -> Points:
        patches = None if self.patches is None else self.patches[members]
        return replace(super().subset(members), patches=patches)

    @classmethod
    def of(
        cls, samples: Samples, table: Floats | None = None, covariates: tuple[Covariate, ...] = ()
    ) -> Points:
        """With their variables."""
        table = np.empty((len(samples), 0)) if table is None else table
        return cls(samples.coordinates, table, covariates).with_variables(samples.variables)

    def by_site(self, sites: Sites | None = None) -> Points:
        """One point for each site, with the average of its assays, and their flag."""
        sites, variables = sites or find_sites(self.coordinates), []
        for each in self.variables:
            known = ~np.isnan(each.values)
            counts = np.bincount(sites.of_sample, known)
            means = np.bincount(sites.of_sample, np.nan_to_num(each.values)) / np.where(
                counts, counts, np.nan
            )
            flags = each.censored
            if len(flags):
                flags = merged_flags(np.where(known, flags, BELOW_LIMIT), sites.of_sample) * (
                    counts > 0
                )
            variables.append(replace(each, values=means, censored=flags))
        firsts = self.subset(sites.first_samples()).with_variables(variables)
        return replace(firsts, coordinates=sites.coordinates)

    def shuffled(self, predictor: int, order: Integers) -> Points:
        """With one predictor's rows in another order: 0 is location, and the covariates follow."""
        if predictor == 0:
            return replace(self, coordinates=self.coordinates[order])
        is_moved, other = np.arange(len(self.fields)) == predictor - 1, self.subset(order)
        moved = replace(self, domains=np.where(is_moved, other.table, self.table))
        if self.patches is None or other.patches is None:
            return moved
        return replace(
            moved, patches=np.where(is_moved[:, None, None], other.patches, self.patches)
        )


class Encoding:
    """The scaling and the classes of the training samples. Nothing else has a say in them."""

    def __init__(self, samples: Points, is_located: bool = True) -> None:
        self._axes = 2 if is_located else 0
        self.names = [LOCATION, *(covariate.name for covariate in samples.fields)]
        self._is_class = samples.is_class
        self._origin = samples.coordinates.mean(axis=0)
        self._length = float(np.sqrt(samples.coordinates.var(axis=0).mean()))
        known = [column[~np.isnan(column)] for column in samples.table.T]
        self._centres = np.array([column.mean() if len(column) else 0.0 for column in known])
        self._scales = np.array([(column.std() if len(column) else 0) or 1.0 for column in known])
        self._classes = {int(i): np.unique(known[i]) for i in np.flatnonzero(self._is_class)}
        for index, classes in self._classes.items():
            limits.refuse_above(
                limits.MAX_CLASSES,
                len(classes),
                f"classes of '{samples.fields[index].name}' under the samples",
                "If it holds measurements, give it as a continuous covariate.",
            )

    def features(self, points: Points) -> Floats:
        """x and y if it `is_located`, and then `covariate_features`."""
        along = self._location(points)[:, : self._axes]
        return np.concatenate([along.T, self.covariate_features(points).T], dtype=np.float32).T

    def covariate_features(self, points: Points) -> Floats:
        """Standardised covariates, and a column for each class."""
        return self._encoded(points.table)

    def patch_features(self, points: Points) -> Floats:
        """`covariate_features` in each cell of each patch: by point, feature, row and column."""
        if points.patches is None:
            raise ValueError("These points were read without their patches.")
        count, covariates, *side = points.patches.shape
        cells = self._encoded(np.moveaxis(points.patches, 1, -1).reshape(-1, covariates))
        return np.ascontiguousarray(np.moveaxis(cells.reshape(count, *side, -1), -1, 1))

    def _encoded(self, values: Floats) -> Floats:
        rows = [np.empty((0, len(values)))]
        for index, column in enumerate(values.T):
            if self._is_class[index]:
                rows.append(column == self._classes[index][:, None])
            else:
                rows.append((column[None] - self._centres[index]) / self._scales[index])
        return np.concatenate(rows, dtype=np.float32).T

    def feature_groups(self) -> list[Integers]:
        """The feature columns of each of `names`."""
        widths = [len(self._classes.get(i, [0])) for i in range(len(self._is_class))]
        ends = np.cumsum([self._axes, *widths])
        return np.split(np.arange(ends[-1]), ends[:-1])

    def predictors(self, points: Points) -> Floats:
        """x, y and a column per covariate: standardised, or the class's number. No NaN."""
        columns = np.nan_to_num((points.table - self._centres) / self._scales)
        for index, classes in self._classes.items():
            columns[:, index] = np.searchsorted(classes, points.table[:, index])
        return np.column_stack([self._location(points), columns])

    def has_new_class(self, points: Points) -> Flags:
        """Whether each point lies in a class that no training sample does."""
        new = np.zeros(len(points), dtype=bool)
        for index, classes in self._classes.items():
            column = points.table[:, index]
            new |= ~(np.isin(column, classes) | np.isnan(column))
        return new

    def _location(self, points: Points) -> Floats:
        return (points.coordinates - self._origin) / self._length
