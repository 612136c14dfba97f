import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from orefield.engine.covariate import Covariate
from orefield.engine.geochemistry.exploration import explore
from orefield.engine.samples import Samples


def test_the_statistics_equal_scipys_and_pandas(meuse, rng):
    places, zinc = meuse
    depth = np.where(rng.random(155) < 0.1, np.nan, np.log(zinc) + rng.normal(size=155))
    codes = np.append([3, np.nan], rng.integers(0, 3, 153))
    columns = [(Covariate("depth"), depth), (Covariate("rock", True, tuple("abcd")), codes)]
    found = explore(Samples("zinc", places, zinc), columns)

    series, known = pd.Series(zinc), ~np.isnan(depth)
    count, mean, sd, *quantiles = series.describe()
    expected = [count, mean, sd, sd**2, *quantiles, series.skew(), series.kurt()]
    assert_allclose(found.summary, [*expected, stats.shapiro(zinc).pvalue], rtol=1e-6)
    assert_allclose(found.covariates[0][2], stats.spearmanr(depth[known], zinc[known]))
    (grouping,) = found.groupings
    tested = [zinc[codes == code] for code in range(3)]
    assert_allclose(
        [grouping.levene, grouping.fligner], [stats.levene(*tested), stats.fligner(*tested)]
    )
    assert (grouping.groups[-1].name, grouping.unlabelled) == ("d", 1)


@pytest.mark.parametrize("count", [1, 2, 40])
def test_a_constant_or_tiny_field_still_gets_its_statistics(rng, count):
    columns = [(Covariate("a"), rng.random(count)), (Covariate("b", True), np.arange(count) % 2.0)]
    found = explore(Samples("Au", rng.random((count, 2)), np.full(count, 0.5)), columns)
    assert found.summary.mean == 0.5 and found.groupings[0].levene is None
    assert ("constant" if count > 2 else "Too few") in found.no_variogram_because
