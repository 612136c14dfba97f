"""Drill-hole tables as people keep them."""

import csv

import numpy as np
import pytest
from qgis.core import Qgis, QgsProcessingException

from orefield.tests.plugin.support import UTM, column, read_table, run, write_csv

TABLES = {
    "COLLARS": [
        ["hole_id", "x", "y", "z"],
        ["007", 500000, 7000000, 300],
        ["DH 2", 500050, 7000000, 310],
    ],
    "SURVEYS": [["hole_id", "depth", "azimuth", "dip"], ["007", 0, 90, -30], ["DH 2", 0, 0, -90]],
    "ASSAYS": [
        ["hole_id", "from", "to", "sample_id", "Cu"],
        *[["007", 0, 1.5, 11, 0.5], ["007", 1.5, 4, 12, "<0.1"], ["DH 2", 0, 2, 13, 1.25]],
    ],
    "GEOLOGY": [
        ["hole_id", "from", "to", "rock", "comments"],
        ["007", 0, 3, "Grès", "a"],
        ["007", 3, 4, "Not logged", "b"],
    ],
}
EXPECTED = [
    ["007", 0, 2, 0.3875, "Grès"],
    ["007", 2, 3, 0.05, "Grès"],
    ["007", 3, 4, 0.05, None],
    ["DH 2", 0, 2, 1.25, None],
]
WANTED = dict.fromkeys(("OUTPUT", "TRACES", "PROBLEMS"), "TEMPORARY_OUTPUT")


def composite(folder, changes=None, dialect=None, **inputs):
    tables = {name: rows for name, rows in (TABLES | (changes or {})).items() if rows}
    paths = {
        name: write_csv(folder / f"{name}.csv", rows, **dialect or {})
        for name, rows in tables.items()
    }
    return run("composite", **paths | WANTED | inputs)


def summary(result):
    rows = read_table(result["OUTPUT"])
    return [
        [r["hole_id"], r["depth_from"], r["depth_to"], round(r["Cu"], 9), r.get("rock")]
        for r in rows
    ]


def headed(**headers):
    return {name: [header.split(","), *TABLES[name][1:]] for name, header in headers.items()}


def test_tables_become_3d_composites_traces_and_an_empty_list_of_problems(tmp_path):
    result = composite(tmp_path, CRS=UTM)
    layer = result["OUTPUT"]
    assert summary(result) == EXPECTED
    assert layer.fields().names()[-3:] == ["Cu", "rock", "unassayed"]
    assert (layer.wkbType(), layer.crs().authid()) == (Qgis.WkbType.PointZ, UTM)
    first = next(layer.getFeatures()).geometry().vertexAt(0)
    assert (first.x(), first.z()) == pytest.approx((500000 + np.sqrt(0.75), 299.5), abs=1e-6)
    assert [
        f.geometry().constGet().length3D() for f in result["TRACES"].getFeatures()
    ] == pytest.approx([4, 2])
    assert read_table(result["PROBLEMS"]) == []


@pytest.mark.parametrize(
    "changes",
    [
        headed(
            COLLARS="BHID,XCOLLAR,YCOLLAR,ZCOLLAR",
            SURVEYS="BHID,AT,AZ,DIP",
            ASSAYS="BHID,FROM,TO,SampleNo,Cu",
        ),
        headed(
            COLLARS="Drillhole ID,Easting,Northing,RL",
            GEOLOGY=" Hole ,From (m),to_depth,rock,Description",
        ),
        {"SURVEYS": [TABLES["SURVEYS"][0], [7, 0, 90, 30], [" dh\u200b2 ", 0, "", 90], []]},
        {
            "SURVEYS": None,
            "COLLARS": [
                [*r, *a]
                for r, a in zip(
                    TABLES["COLLARS"], [["Azimuth", "Dip"], [90, -30], ["", ""]], strict=True
                )
            ],
        },
    ],
)
def test_other_names_ids_and_conventions_give_the_same_composites(tmp_path, changes):
    result = composite(tmp_path, changes)
    assert summary(result) == EXPECTED
    assert column(read_table(result["OUTPUT"]), "mid_z") == pytest.approx(
        [299.5, 298.75, 298.25, 309]
    )


def test_a_placeholder_direction_at_the_collar_bends_no_hole(tmp_path):
    header, *collars = TABLES["COLLARS"]
    changes = {
        "COLLARS": [[*header, "azimuth", "dip"], *([*row, 0, 0] for row in collars)],
        "SURVEYS": [TABLES["SURVEYS"][0], ["007", 50, 90, -30], ["DH 2", 50, 0, -90]],
    }
    rows = read_table(composite(tmp_path, changes, UNSAMPLED="missing")["OUTPUT"])
    assert column(rows, "mid_z") == pytest.approx([299.5, 298.75, 298.25, 309])


def test_lithium_is_a_grade_and_a_rock_in_the_assays_is_a_domain(tmp_path):
    assays = [["hole", "from", "to", "Lithium", "Lith"], [7, 0, 1, 20, "A"], [7, 1, 2, 40, "A"]]
    (row,) = read_table(composite(tmp_path, {"ASSAYS": assays, "GEOLOGY": None})["OUTPUT"])
    assert (row["Lithium"], row["Lith"]) == (30, "A")


SELECTIVE = {
    "COLLARS": [["hole", "x", "y", "z", "depth"], ["A", 100, 50, 9, 22], ["B", 600, 50, 9, 4]],
    "SURVEYS": None,
    "ASSAYS": [
        ["hole", "from", "to", "Sample No", "Cu", "Au", "As", "SG"],
        ["A", 2, 3, "S1", 1, 4, 50, ""],
        ["A", 3, 4, "S2", 3, "", 70, ""],
        ["A", 4, 6, "S3", "", "", "", ""],
        ["A", 6, 8, "NS", "", -99, "", 2.7],
        ["A", 8, 10, "", "pending", "", "", ""],
        ["A", 10, 12, "", "", 6, "", ""],
        ["A", 12, 14, "", "core loss", "", "", ""],
    ],
    "GEOLOGY": [
        ["hole", "from", "to", "rock"],
        *[["A", 0, 16, "Schist"], ["A", 16, 18, "No core"], ["A", 18, 20, "VOID"]],
    ],
}


def missing_stretches(result):
    rows = [row for row in read_table(result["PROBLEMS"]) if row["action"].startswith("Missing")]
    return sorted((row["depth_from"], row["depth_to"], row["problem"]) for row in rows)


def test_unassayed_core_is_barren_unless_the_tables_say_otherwise(tmp_path):
    result = composite(tmp_path, SELECTIVE, CRS=UTM)
    names = ["Cu", "Au", "As", "SG", "rock", "unassayed", "length_Au"]
    assert result["OUTPUT"].fields().names()[7:] == names
    assert [[row[n] for n in ["depth_from", *names]] for row in read_table(result["OUTPUT"])] == [
        [0, 0, 0, None, None, "Schist", 2, 2],
        [2, 2, 4, 60, None, "Schist", 0, 1],
        [6, 0, 0, None, 2.7, "Schist", 2, 2],
        [10, None, 6, None, None, "Schist", 0, 2],
        [14, 0, 0, None, None, "Schist", 2, 2],
        [20, 0, 0, None, None, None, 2, 2],
        [0, 0, 0, None, None, None, 2, 2],
        [2, 0, 0, None, None, None, 2, 2],
    ]
    awaited, lost = "sampled, with no result", "lost core or a void"
    expected = [(4, 6, awaited), (8, 10, awaited), (12, 14, lost), (16, 20, lost)]
    assert missing_stretches(result) == expected
    for sentence in [
        "12.0 m are unassayed and count as barren, with zero of Cu, Au and no value of As, SG",
        f"6.0 m are missing: {lost}",
        f"4.0 m are missing: {awaited}",
    ]:
        assert sentence in result["log"]


def test_core_assayed_only_for_a_grade_that_was_not_chosen_is_not_barren(tmp_path):
    found = missing_stretches(composite(tmp_path, SELECTIVE, GRADE_FIELDS=["Cu"]))
    assert [row[:2] for row in found if "assayed only for" in row[2]] == [(10, 12)]


@pytest.mark.parametrize("chosen", [None, ["Cu"]])
def test_what_a_database_fills_into_unsampled_rows_hides_no_waste(tmp_path, chosen):
    assays = [
        ["hole", "from", "to", "sample_id", "Lith", "Cu", "CuEq", "Recovery", "Box"],
        *[["A", 0, 20, 1, "IS", "", 0, 0, 1], ["A", 20, 22, 2, "IS", 1.5, 2, 95, 7]],
    ]
    tables = SELECTIVE | {"ASSAYS": assays, "GEOLOGY": None}
    rows = read_table(composite(tmp_path, tables, GRADE_FIELDS=chosen)["OUTPUT"])
    assert column(rows, "Cu").tolist() == [0] * 10 + [1.5, 0, 0]


def test_parameters_override_what_is_barren(tmp_path):
    for unsampled, length in [("barren", 26), ("missing", 4), (0, 16)]:
        rows = read_table(composite(tmp_path, SELECTIVE, UNSAMPLED=unsampled)["OUTPUT"])
        assert column(rows, "length").sum() == length
    first = read_table(composite(tmp_path, SELECTIVE, SOUGHT_FIELDS="cu, as")["OUTPUT"])[0]
    assert (first["Cu"], first["Au"], first["As"]) == (0, None, 0)


def test_a_surface_hole_with_the_other_sign_goes_down_and_is_listed(tmp_path):
    result = composite(tmp_path, {"SURVEYS": [*TABLES["SURVEYS"][:2], ["DH 2", 0, 0, 90]]})
    assert column(read_table(result["OUTPUT"]), "mid_z") == pytest.approx(
        [299.5, 298.75, 298.25, 309]
    )
    assert [row["action"] for row in read_table(result["PROBLEMS"])] == ["Turned downwards"]


def test_semicolons_and_decimal_commas(tmp_path):
    commas = {
        n: [[str(c).replace(".", ",") for c in row] for row in rows] for n, rows in TABLES.items()
    }
    assert (
        summary(composite(tmp_path, commas, {"delimiter": ";", "encoding": "utf-8-sig"}))
        == EXPECTED
    )


def test_depths_in_feet_are_converted_to_the_collars_metres(tmp_path):
    feet = headed(ASSAYS="hole_id,From_ft,To_ft,sample_id,Cu")
    assert summary(composite(tmp_path, feet, CRS=UTM))[0][1:3] == pytest.approx([0, 3 * 0.3048])


def test_parameters_override_the_names(tmp_path):
    odd = headed(ASSAYS="Pozo,a,b,sample_id,Cu", GEOLOGY="hole_id,c,d,rock,comments")
    assert (
        summary(composite(tmp_path, odd, HOLE_FIELD="pozo", FROM_FIELD="a, c", TO_FIELD="b;d"))
        == EXPECTED
    )
    named = composite(tmp_path, GRADE_FIELDS=["sample_id", "Cu"], DOMAIN_FIELDS="Comments")
    assert named["OUTPUT"].fields().names()[-4:-1] == ["sample_id", "Cu", "comments"]


@pytest.mark.parametrize(
    ("changes", "inputs", "cause"),
    [
        (headed(ASSAYS="hole_id,from,depth_from,to,Cu"), {}, "may be any of from, depth_from"),
        (headed(ASSAYS="hole_id,a,to,sample_id,Cu"), {}, r"no depth from .* \(FROM_FIELD\)"),
        (headed(COLLARS="hole_id,x,y,note"), {}, r"no elevation .* \(Z_FIELD\)"),
        (
            {"SURVEYS": [["hole_id", "md", "azi", "incl"], ["007", 0, 0, 2]]},
            {},
            "level or straight down",
        ),
        ({}, {"DOMAIN_FIELDS": "alteration"}, "No table has the field 'alteration'"),
        (
            {"SURVEYS": [TABLES["SURVEYS"][0], ["DDH2", 0, 0, -50]]},
            {},
            r"SURVEYS.csv' \(DDH2\) has a",
        ),
        (
            {"ASSAYS": [["hole", "from", "to", "Cu", "Au"], [7, 0, 2, "1 %", 3]]},
            {},
            "'1 %' is not a",
        ),
        ({"ASSAYS": [*TABLES["ASSAYS"], ["007\0", 4, 6, 14, 1]]}, {}, "line 5 holds a NUL"),
        (
            headed(ASSAYS="hole,from_m,to_m,id,Cu", GEOLOGY="hole,from_ft,to_ft,rock,note"),
            {},
            "Set their CRS",
        ),
        ({}, {"SOUGHT_FIELDS": "Zn"}, "'Zn' .* is not among the grades"),
        ({}, {"DIP_FIELD": "plunge"}, "No table has the field 'plunge'"),
    ],
)
def test_what_is_ambiguous_or_missing_is_refused_by_name(tmp_path, changes, inputs, cause):
    with pytest.raises(QgsProcessingException, match=cause):
        composite(tmp_path, changes, **inputs)


@pytest.mark.parametrize(
    ("pattern", "grade"), [("copper_creek/{}.csv", "Cu_pct"), ("babbitt/{}_BABBITT.csv", "CU")]
)
def test_real_tables_go_through_as_they_are_and_keep_their_metal(real_data, pattern, grade):
    tables = {
        f"{name.upper()}S": real_data / pattern.format(name)
        for name in ("collar", "survey", "assay")
    }
    geology = list(tables["ASSAYS"].parent.glob("lithology.csv"))
    result = run("composite", **tables, GEOLOGY=geology, LENGTH=20, **WANTED)
    found = read_table(result["PROBLEMS"])
    overlapping = {row["hole_id"] for row in found if row["problem"] == "overlap"}
    rows = [row for row in read_table(result["OUTPUT"]) if row["hole_id"] not in overlapping]
    with tables["ASSAYS"].open(encoding="utf-8-sig") as file:
        assayed = [line for line in list(csv.reader(file))[1:] if line[3]]
    starts, ends, grades = np.array([a[1:4] for a in assayed if a[0] not in overlapping], float).T
    metal = (ends - starts) @ np.where(grades < 0, -grades / 2, grades)
    assert len(overlapping) < 20
    lengths = column(rows, f"length_{grade}")
    assert np.nansum(lengths * column(rows, grade)) == pytest.approx(metal, rel=1e-9)
    lines = [f.geometry().constGet() for f in result["TRACES"].getFeatures()]
    rises = np.array([line.zAt(line.numPoints() - 1) - line.zAt(0) for line in lines])
    assert np.mean(rises < 0) > 0.8
    # Copper Creek's holes from the old mine truly go up, and its others are assayed throughout.
    assert (rises > 0.01).sum() == (28 if geology else 0)
    assert not any(row["action"] == "Turned downwards" for row in found)
    barren = column(rows, "unassayed").sum() / column(rows, "length").sum()
    assert 0.1 < barren < 0.15 if geology else 0.6 < barren < 0.62
    kinds = {row["problem"] for row in found}
    assert ({"overlap", "duplicate interval"} <= kinds) == bool(geology)
