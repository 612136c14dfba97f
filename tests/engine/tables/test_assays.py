import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from orefield.engine.errors import InputError
from orefield.engine.tables.assays import parse_assays
from orefield.engine.tables.column import Column

NAN = np.nan


def parse(cells, negatives="auto", name="Cu"):
    return parse_assays(Column("lab.csv", name, cells, range(1, len(cells) + 1)), negatives)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            ["1,25", " 1.25 ", "1.2E-3", "'7", "+3", ".5", 4, 2.5],
            [1.25, 1.25, 0.0012, 7, 3, 0.5, 4, 2.5],
        ),
        (["1 250,5", "1\u00a0250", "1.250,5", "１２"], [1250.5, 1250, 1250.5, 12]),
        (["1,250", "3,5"], [1.25, 3.5]),
        (["1,250", "0,125"], [1.25, 0.125]),
        (["1,250", "3.5"], [1250, 3.5]),
        (["1,250", "2,000,000"], [1250, 2e6]),
        (["1,250", "870", "12"], [1250, 870, 12]),
        (["1.250", "870"], [1.25, 870]),
        (["1.250", "3,5"], [1250, 3.5]),
        (["<0.5", "< 0.5", "≤1", "<=2", ">10000", "> 5", "3"], [0.25, 0.25, 0.5, 1, 10000, 5, 3]),
        (["<0,5", "1,250"], [0.25, 1.25]),
        (["BDL", "<LOD", "b.d.l.", "4", "8"], [2, 2, 2, 4, 8]),
        (
            ["", None, "-", "–", "NA", "N/A", "n.d.", "NS", "IS", "I.S.", "NULL", "0"],
            [NAN] * 11 + [0],
        ),
        (["-99", -999, "−9999", -9999.0, "-999.25", 1e30, "5"], [NAN] * 6 + [5]),
        ([-2, -2, -0.005, -0.005, 3, 8, -99], [1, 1, 0.0025, 0.0025, 3, 8, NAN]),
        ([float(np.float32(-0.005)), 0.3], [float(np.float32(0.005)) / 2, 0.3]),
        ([-0.37, 1.2, 2.5], [0.185, 1.2, 2.5]),
        ([-0.01, -5555, 0.2, 3, 0.04], [0.005, NAN, 0.2, 3, 0.04]),
        ([-9, -9, 4.1, 6.5, 5.2], [NAN, NAN, 4.1, 6.5, 5.2]),
        ([99999.999, "999999", ">99999", 12], [NAN, NAN, 99999, 12]),
        (
            ["ND", "n.d.", "X", "tr", "nil", "BLD", "<LD", "Not Assayed", 4],
            [*[NAN] * 2, *[2] * 5, NAN, 4],
        ),
        (["ND", "n.d.", 4], [2, 2, 4]),
        (["$1,800.00", "12.5 €"], [1800, 12.5]),
        ([-2, -2, -5], [-2, -2, -5]),
    ],
)
def test_cells_become_the_right_values(cells, expected):
    assert_array_equal(parse(cells)[0], expected)


@pytest.mark.parametrize("name", ["Reading", "log_Cu", "Cu_residual"])
@pytest.mark.parametrize(
    "cells", [[-0.37, 1.2, 2.5], [-3, -2, -2, -1, -1, -1, 0, 1, 2], [-151.5, -99, -42.5, 13]]
)
def test_what_is_no_concentration_keeps_its_negatives(name, cells):
    assert_array_equal(parse(cells, name=name)[0], cells)


def test_each_sample_may_have_its_own_limit_but_logarithms_stay(rng):
    limits, assays, logs = rng.uniform(1, 5, 50), rng.uniform(6, 90, 50), rng.normal(size=200)
    assert_array_equal(parse([*-limits, *assays])[0], [*limits / 2, *assays])
    assert_array_equal(parse(logs.tolist())[0], logs)


def test_a_limit_in_another_unit_is_converted():
    assert_array_equal(parse([">1.00%", "250"], name="Cu_ppm")[0], [10_000, 250])


@pytest.mark.parametrize(
    ("rule", "expected"), [("data", -2), ("missing", NAN), ("below detection", 1)]
)
def test_the_rule_for_negatives_can_be_set(rule, expected):
    assert_array_equal(parse([-2, -2, 5, -999], rule)[0], [expected, expected, 5, NAN])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["2", "1,250", "2,500"], "row 2: '1,250' is ambiguous"),
        (["1,5", "1,250", "2.5"], "row 2: '1,250' is ambiguous"),
        (["1", "12 ppm"], "row 2: '12 ppm' is not a number"),
        (["1", "2026-03-01"], "row 2: '2026-03-01' is not a number"),
        (["1", "1_000"], "row 2: '1_000' is not a number"),
        (["1", "<abc"], "row 2: '<abc' is not a number"),
        (["1", "<"], "row 2: '<' has no limit"),
        (["1", "1e999"], "row 2: '1e999' is infinite"),
    ],
)
def test_a_refusal_names_the_table_field_row_and_cell(cells, cause):
    with pytest.raises(InputError, match=f"'lab.csv', field 'Cu', data {cause}"):
        parse(cells)


def test_every_change_is_counted():
    notes = " ".join(parse(["<1", "<1", ">9", "", "-2", "-2", "-2", "4"])[1])
    for count, change in [(2, "below detection"), (1, "over range"), (1, "empty"), (3, "negative")]:
        assert f"{count} of 8 values are {change}" in notes


@given(st.lists(st.integers(0, 10**9), min_size=1), st.sampled_from([".,", ",.", ", ", ".'"]))
def test_a_column_in_any_locale_reads_back(hundredths, marks):
    cells = [f"{n / 100:,.2f}".translate(str.maketrans(".,", marks)) for n in hundredths]
    assert_array_equal(parse(cells)[0], np.array(hundredths) / 100)
