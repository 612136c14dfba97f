"""Matching columns, and the strict pass over CSV files."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from orefield.engine.errors import InputError
from orefield.engine.tables.column import Column
from orefield.engine.tables.files.delimited import check_text_table
from orefield.engine.tables.files.spreadsheet_safety import as_inert_text
from orefield.engine.tables.labels import label_classes
from orefield.engine.tables.names import find_coordinates, find_field


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("id|X|Y|Cu", "X|Y"),
        ("Northing| Easting |Y|Se|Sn", " Easting |Northing"),
        ("XCOLLAR|YCOLLAR|Y_ppm", "XCOLLAR|YCOLLAR"),
        ("Easting (m)|Northing (m)", "Easting (m)|Northing (m)"),
        ("UTM_E|UTM_N", "UTM_E|UTM_N"),
        ("E|N|Se|Sn", "E|N"),
        ("Lat|Long|Y", "Long|Lat"),
        ("coords.x1|coords.x2", "coords.x1|coords.x2"),
    ],
)
def test_coordinates_are_found_in_pairs(fields, expected):
    assert "|".join(find_coordinates("t", fields.split("|"))) == expected


def test_two_sets_of_coordinates_are_settled_by_the_crs_or_refused():
    fields = ["lon", "lat", "east", "north"]
    assert find_coordinates("t", fields, in_degrees=True) == ("lon", "lat")
    assert find_coordinates("t", fields, in_degrees=False) == ("east", "north")
    assert find_coordinates("t", ["x", "y", "Y"]) == ("x", "y")
    with pytest.raises(InputError, match="several sets"):
        find_coordinates("t", fields)


def test_fields_match_exactly_first_then_loosely():
    assert find_field("t", ["CO", "Co"], "Co") == 1
    assert find_field("t", ["Cu_%", " CU ppm "], "cu_ppm") == 1
    with pytest.raises(InputError, match="2 fields"):
        find_field("t", ["CO", "Co "], "co")
    with pytest.raises(InputError, match="no field 'Cu'. Its fields are: Cu_%"):
        find_field("t", ["Cu_%"], "Cu")


def test_labels_ignore_case_spaces_and_type_but_not_accents():
    cells = ["Granite", " granite", "Grès", "Grés", 7.0, "7", "", None]
    assert_array_equal(
        label_classes(Column("t", "f", cells, []))[0], [1, 1, 2, 3, 0, 0, np.nan, np.nan]
    )


@pytest.mark.parametrize(
    "text",
    [
        "x,y,v\n1,2,3\n\n,,\n4,5,6\n",
        "\ufeffx;y;v\r\n1,5;2,5;3,5\r\n4;5;6",
        'x,y,v\n1,2,"two\nlines"\n4,5,"1,25"\n',
        "x,y,v\n1,2,3,\n4,5,6,\n",
    ],
)
def test_sound_files_pass(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert len(check_text_table(tmp_path / "a.csv", 3).rows) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('x,y,v\n1,2,3\n4,5,"6\n7,8,9\n', "line 3 is broken"),
        ('x,r,v\n1,a,3\n4,",6\n7,",9\n1,b,2\n', "line 3 is broken"),
        ("x,y,v\n1,2,3\n4,5,1,25\n", "line 3 has 4 cells"),
        ("x,v,note\n1,2,\n3,4,\n5,1,25,\n", "line 4 has 4 cells"),
        ("Batch 7,,\nx,y,v\n1,2,3\n", "'Batch 7', which looks like a title"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        check_text_table(tmp_path / "a.csv", 3)


def test_formulas_are_disarmed_and_numbers_are_not():
    assert [as_inert_text(t) for t in ("=1+1", "@A1", "-2+3", "+cmd")] == [
        "'=1+1",
        "'@A1",
        "'-2+3",
        "'+cmd",
    ]
    assert all(as_inert_text(text) == text for text in ("-", "-2", "-1,5", "-1e-3", "<0.5", "a=b"))
