import numpy as np
import pytest
from numpy.testing import assert_array_equal

from orefield.engine.geostats.sites import find_sites
from orefield.engine.mapping.points import Points
from orefield.engine.tables.assays import parse_variable
from orefield.engine.tables.column import Column
from orefield.engine.tables.qualifiers import qualifier_fields


@pytest.mark.parametrize(
    ("fields", "field", "expected"),
    [
        ("K_ppm_511P K_511P_T La_ppm_511 La_511P_T", "La_ppm_511", ["La_511P_T"]),
        ("Cu_ppm_511 Cu_511P_T Cu_ppm_175 Cu_175X_T", "Cu_ppm_175", ["Cu_175X_T"]),
        ("C_pct C_flag Cu_ppm CuFlag", "Cu_ppm", ["CuFlag"]),
        ("Q_Cu Cu Q_Zn Zn", "Cu", ["Q_Cu"]),
        ("Cu_ppm Cu_flag Cu_pct", "Cu_pct", []),
        ("Cu_ppm Cu_pct_flag Cu_pct", "Cu_ppm", []),
        ("F_ppm F_flag F_Q", "F_ppm", ["F_flag", "F_Q"]),
        ("Fe Fe_T Fe_T_flag", "Fe_T", ["Fe_T_flag"]),
        ("Qualifier Result", "Result", ["Qualifier"]),
        ("Cu Flag Zn", "Cu", []),
    ],
)
def test_a_column_of_marks_is_matched_to_its_own_assays(fields, field, expected):
    fields = fields.split()
    assert qualifier_fields(fields, fields.index(field)) == expected


def parse(name, rows):
    assays, marks = (
        Column("lab.csv", title, cells, range(1, len(rows) + 1))
        for title, cells in zip(("Cu", name), list(zip(*rows, strict=True))[:2], strict=True)
    )
    return parse_variable(assays, "auto", [marks])[0]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        (
            "Cu_T",
            [
                *[(8, None, 8, 0), (0, "", 0, 0), (0.1, "!", 0.1, 0), (None, "!", np.nan, 0)],
                *[(0, "<", 4, -1), (0, "!", 4, -1), (None, "<", 4, -1), (-9999, "<", 4, -1)],
                *[(10, " < ", 5, -1), ("<10", "<", 5, -1), (-13.7, "<", 6.85, -1)],
                (900, ">", 900, 1),
            ],
        ),
        ("Cu_censored", [(2, "TRUE", 1, -1), (2, 1, 1, -1), (3, 0, 3, 0), (3, "N", 3, 0)]),
        ("Cu_flag", [(2, 1, 2, 0), (0, 0, 0, 0), (0, "OK", 0, 0)]),
        ("Cu_T", [(2, "BDL", 2, 0), (3, "3.5", 3, 0)]),
    ],
)
def test_marks_give_the_values_and_flags(name, rows):
    variable = parse(name, rows)
    assert_array_equal(variable.values, [row[2] for row in rows])
    assert_array_equal(variable.censored, [row[3] for row in rows])


def test_flags_follow_points_through_subsets_and_repeats():
    places = np.repeat([[0.0, 0], [1, 0], [2, 0], [3, 1]], 2, axis=0)
    points = Points(
        places, np.empty((8, 0)), values=np.ones(8), censored=np.array([-1, -1, -1, 0, 0, 1, 0, 0])
    )
    merged = points.by_site(find_sites(places))
    assert_array_equal(merged.censored, [-1, 0, 1, 0])
    assert_array_equal(merged.subset(np.array([2, 0])).censored, [1, -1])
