"""Columns that say what a row is, and places that can't be right."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from orefield.engine import DrillOptions, InputError, composite, read_drill_tables, read_samples
from orefield.engine.drillholes.compositing import composite_holes

PLACES = {"x": [0, 10, 20], "y": [5, 5, 9]}
COLLARS = {"hole": list("ABCD"), "x": [0, 50, 0, 50], "y": [0, 0, 50, 50], "z": [300] * 4}
ASSAYS = {"hole": list("ABCD"), "from": [0] * 4, "to": [2] * 4, "Cu": [1] * 4}


def columns(header, *rows):
    return dict(zip(header.split(), map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"Cu": [1, 900, 3], "Sample Type": ["soil", "CRM", "Soil"]}, [1, 3]),
        ({"Cu": [1, 900, 3], "superseded": [0, 1, 0]}, [1, 3]),
        ({"Cu": [100, 0.5, "<0.002"], "Cu_units": ["ppm", "%", "%"]}, [0.01, 0.5, 0.001]),
        ({"Cu_ppm": [">10000", 20, None], "Cu_OG_pct": [6.5, None, 2]}, [65_000, 20, 20_000]),
        ({"Cu_ppm": [10_000, 9000, 30], "Cu_OG_pct": [6.5, 0.95, None]}, [65_000, 9000, 30]),
        ({"Cu_ppm": [">10000", 20, 30], "Cu_pct": [0.2, 0.1, None]}, [10_000, 20, 30]),
        ({"Y_ppm": [">5", 2, 3], "y": [50, 50, 60]}, [5, 2, 3]),
        ({"Cu": [1, 2, 3], "Unit": ["Shale", "Skarn", "Shale"], "Zone": [1, 2, 3]}, [1, 2, 3]),
    ],
)
def test_qualifying_columns_are_honoured(more, expected):
    assert_allclose(read_samples(PLACES | more, next(iter(more))).values, expected)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"Cu": [1, 2, 3], "SampleType": ["Soil", "Rock chip", "Soil"]}, "rock, soil"),
        ({"Cu": [1, 2, 3], "Unit": ["ppm", "%", "?"]}, "row 3: '3' has no known unit"),
        ({"Value": [1, 2, 3], "Element": ["Cu", "Au", "Cu"]}, "several elements: Cu, Au"),
        ({"Cu": [">10000", 2, 3], "Cu_OG": [6.5, None, None]}, "unknown unit"),
        ({"Cu": [1, 2, 3], "x": [8e5, 2e5, 2e5], "zone": [50, 51, 51]}, "several UTM zones"),
    ],
)
def test_what_would_be_averaged_over_is_refused(more, cause):
    with pytest.raises(InputError, match=cause):
        read_samples(PLACES | more, next(iter(more)))


@given(st.lists(st.tuples(st.integers(1, 999), st.integers(1, 999)), min_size=1), st.randoms())
def test_a_row_for_each_element_gives_the_wide_table(assays, random):
    rows = [
        [f"S{n}", n, 9, element, value, unit]
        for n, (gold, copper) in enumerate(assays)
        for element, value, unit in [("Au", gold, "ppb"), ("Cu", copper, "ppm")]
    ]
    random.shuffle(rows)
    gold = read_samples(columns("SampleID x y Analyte Result UOM", *rows), "au")
    assert gold.unit == "ppb"
    assert gold.values[np.argsort(gold.coordinates[:, 0])].tolist() == [a for a, _ in assays]


@pytest.mark.parametrize("slip", ["swapped", "sign", "digit dropped", "point lost"])
def test_several_mistyped_places_are_found_but_outposts_are_not(rng, slip):
    places = rng.uniform(0, 1000, (300, 2)) + [412_000, 7_310_000]
    places[:8] += [45_000, 300]
    assert len(read_samples(columns("x y Cu", *np.c_[places, np.ones(300)]), "Cu")) == 300
    x, y = places[20:25].T
    typed = {
        "swapped": (y, x),
        "sign": (x, -y),
        "digit dropped": (x, y // 10),
        "point lost": (x * 1000, y),
    }
    places[20:25] = np.column_stack(typed[slip])
    with pytest.raises(InputError, match="data row 21 lies.*So do 4 more"):
        read_samples(columns("x y Cu", *np.c_[places, np.ones(300)]), "Cu")


def problems(collars=COLLARS, assays=ASSAYS, surveys=None):
    made = composite_holes(read_drill_tables(collars, assays, surveys), 2)
    found = made.problems.columns()
    return made, set(zip(found["hole_id"], found["problem"], found["action"], strict=True))


def test_placeholders_and_slips_in_holes_are_listed_and_place_no_grade():
    made, found = problems(COLLARS | {"z": [300, 301, 302, 0]})
    assert ("D", "elevation of 0, far from its neighbours'", "Left out") in found
    assert made.midpoints[:, 2].min() > 290
    made, found = problems(COLLARS | {"azimuth": [0, 90, 90, 90], "dip": [0, -60, -60, -60]})
    assert ("A", "impossible direction", "Not used") in found
    assert made.midpoints[0].tolist() == pytest.approx([0, 0, 299])
    made, found = problems(COLLARS | {"depth": [2, 2, 0.5, 2]}, ASSAYS | {"to": [2, 200, 2, 2]})
    assert {
        ("B", "past the end of the hole", "Left out"),
        ("C", "past the end of the hole", "Kept"),
    } <= found
    assert made.composites.ends.max() == 2


def test_an_azimuth_in_doubt_is_refused_until_it_is_settled():
    surveys = {"hole": list("ABCD"), "From": [0] * 4, "Azimuth_Mag": [85] * 4, "Dip": [-60] * 4}
    with pytest.raises(InputError, match="AZIMUTH_CORRECTION"):
        read_drill_tables(COLLARS, ASSAYS, surveys)
    with pytest.raises(InputError, match="Azimuth_Mag, Azi_Grid"):
        read_drill_tables(COLLARS, ASSAYS, surveys | {"Azi_Grid": [90] * 4})
    tables = read_drill_tables(COLLARS, ASSAYS, surveys, options=DrillOptions(azimuth_correction=5))
    found = composite(tables, 2)
    assert (found["mid_x"][0], found["mid_y"][0]) == pytest.approx((0.5, 0))


def test_directions_among_the_assays_aim_the_holes_and_are_no_grades():
    found = composite(read_drill_tables(COLLARS, ASSAYS | {"AZ": [90] * 4, "DIP": [60] * 4}), 2)
    assert found["mid_x"][0] == pytest.approx(0.5) and not {"AZ", "DIP"} & set(found)


@pytest.mark.parametrize(
    "header",
    [
        "ID_Sondaje Este Norte Elevación",
        "Nom_forage X_UTM Y_UTM Altitude",
        "Hole_ID GDA_E GDA_N RL_AHD",
    ],
)
def test_usual_names_are_found_with_their_prefixes_and_languages(header):
    collars = dict(zip(header.split(), COLLARS.values(), strict=True))
    assert read_drill_tables(collars, ASSAYS).collars.positions[1].tolist() == [50, 0, 300]
