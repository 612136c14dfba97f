"""A first look at a field: its statistics, alone, against covariates, and by group."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from ..covariate import Covariate
from ..errors import InputError
from ..geostats.declustering import declustering_weights
from ..geostats.sites import average_by_site
from ..geostats.variogram_fit import VariogramFit, fit_variogram
from ..runtime import limits
from ..runtime.arrays import Floats
from ..samples import Samples

FEWEST_TO_TEST = 3
_SEEN_FROM_ABOVE = (
    "The samples lie down drill holes, and a variogram in plan would mix their depths. The map "
    "takes them as seen from above. Variogram and Grade model work in three dimensions."
)


class Summary(NamedTuple):
    """Skewness and excess kurtosis are corrected for the sample's size, as spreadsheets do."""

    size: int
    mean: float
    sd: float
    variance: float
    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float
    skewness: float
    kurtosis: float
    shapiro_p: float

    @classmethod
    def of(cls, values: Floats) -> Summary:
        variance = float(values.var(ddof=1)) if len(values) > 1 else math.nan
        shape = [math.nan] * 3
        if len(values) >= FEWEST_TO_TEST and np.ptp(values) > 0:
            scores = (values - values.mean()) / math.sqrt(variance)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # above 5,000 values its p is approximate
                normality = stats.shapiro(scores).pvalue
            shape = [stats.skew(scores, bias=False), stats.kurtosis(scores, bias=False), normality]
        quantiles = np.quantile(values, np.linspace(0, 1, 5)).tolist()
        return cls._make(
            [len(values), values.mean(), math.sqrt(variance), variance, *quantiles, *shape]
        )


class Test(NamedTuple):
    statistic: float
    p: float


class Group(NamedTuple):
    name: str
    values: Floats
    summary: Summary


@dataclass(frozen=True)
class Grouping:
    """The two tests ask whether the groups' spreads differ. They need two groups that vary."""

    name: str
    groups: list[Group]  # the largest first
    unlabelled: int
    levene: Test | None
    fligner: Test | None


@dataclass(frozen=True)
class Exploration:
    samples: Samples
    summary: Summary
    covariates: list[tuple[str, Summary, Test]]  # with Spearman's correlation
    groupings: list[Grouping]
    declustered_mean: float | None
    variogram_fit: VariogramFit | None
    no_variogram_because: str


def explore(
    samples: Samples, columns: Sequence[tuple[Covariate, Floats]] = (), from_holes: bool = False
) -> Exploration:
    """`columns` have a value or NaN for each sample. Coordinates may have no columns at all."""
    values = samples.values
    declustered_mean, fit, reason = None, None, "The samples have no coordinates."
    if samples.coordinates.size:
        sites, site_values = average_by_site(samples.coordinates, values)
        if len(sites) > 1:
            declustered_mean = float(declustering_weights(sites.coordinates) @ site_values)
        try:
            fit = None if from_holes else fit_variogram(sites.coordinates, site_values)
            reason = _SEEN_FROM_ABOVE if from_holes else ""
        except InputError as error:
            reason = str(error)
    return Exploration(
        samples,
        Summary.of(values),
        [_against(c.name, column, values) for c, column in columns if not c.is_class],
        [by_group(c, column, values) for c, column in columns if c.is_class],
        declustered_mean,
        fit,
        reason,
    )


def _against(name: str, column: Floats, values: Floats) -> tuple[str, Summary, Test]:
    known = ~np.isnan(column)
    column, values = column[known].astype(float), values[known]
    varies = np.ptp(column) > 0 and np.ptp(values) > 0
    spearman = Test(*stats.spearmanr(column, values)) if varies else Test(math.nan, math.nan)
    return name, Summary.of(column), spearman


def by_group(covariate: Covariate, codes: Floats, values: Floats) -> Grouping:
    classes = np.unique(codes[~np.isnan(codes)])
    remedy = "Group by a field of classes, such as the rock type."
    limits.refuse_above(limits.MAX_CLASSES, len(classes), f"groups in '{covariate.name}'", remedy)
    members = {covariate.class_name(code): values[codes == code] for code in classes}
    groups = [Group(name, part, Summary.of(part)) for name, part in members.items()]
    groups.sort(key=lambda group: -len(group.values))
    tested = [group.values for group in groups if len(group.values) >= FEWEST_TO_TEST]
    levene = fligner = None
    if len(tested) > 1 and any(np.ptp(part) > 0 for part in tested):
        levene, fligner = Test(*stats.levene(*tested)), Test(*stats.fligner(*tested))
    return Grouping(covariate.name, groups, int(np.isnan(codes).sum()), levene, fligner)
