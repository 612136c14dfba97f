"""Which unassayed core is barren, on made-up deposits whose ore is known."""

from dataclasses import replace

import numpy as np
import pytest

from orefield.engine.drillholes.compositing import composite_holes
from orefield.engine.tables.analytes import sought_metals
from orefield.tests.engine.drilling import drill, fans, grid, holes, sheet

MIDDLE, WHOLE = 60, (0, 999)
ON_PATH = "unassayed, where the holes around put ore on its path"


def vein(east, radius=100):
    def is_ore(x, y, z):
        is_within = np.hypot(y, z + 300) < radius
        return is_within & (abs(x - east - 0.3 * (z + 300) - 8 * np.sin(y / 40)) < 2)

    return is_ore


def pipe(x, y, z):
    return (np.hypot(x - 0.2 * (z + 150), y) < 120) & (z < -30 - 15 * np.sin(x / 30)) & (z > -270)


def underground(seed):
    sites = [(-70, north, -300) for north in range(-150, 151, 100)]
    return fans(sites, range(-60, 61, 15), range(50, 131, 20), 160)


def surface(seed):
    return grid(seed=seed)


STACK = [sheet(-80, fold=15), sheet(-130, fold=15, radius=120), sheet(-200, 15, centre=(-50, 30))]
DEPOSITS = {
    "flat": (surface, [sheet()]),
    "dipping": (surface, [sheet(dip=35)]),
    "steep": (lambda seed: grid(seed=seed, dips=-60, depths=500), [sheet(-250, 60, radius=130)]),
    "folded": (surface, [sheet(fold=50, thickness=4)]),
    "thick and folded": (surface, [sheet(fold=60, thickness=30)]),
    "stacked": (surface, STACK),
    "with a gap": (surface, [sheet(radius=240, gap=55, centre=(25, 25))]),
    "with a small gap": (surface, [sheet(radius=240, gap=45, centre=(25, 0))]),
    "pipe": (surface, [pipe]),
    "fanned": (underground, [vein(10)]),
    "two veins, fanned": (underground, [vein(10), vein(40, 70)]),
}


def missing(tables, **settings):
    """Each stretch, as its hole, depths and reason."""
    found = composite_holes(tables, 2, **settings).problems.columns()
    rows = np.flatnonzero(np.char.startswith(found["action"], "Missing"))
    names = "depth_from", "depth_to", "problem"
    return [(int(found["hole_id"][i]), *(found[name][i] for name in names)) for i in rows]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", DEPOSITS)
def test_core_that_was_passed_over_is_all_barren(kind, seed):
    pattern, bodies = DEPOSITS[kind]
    tables, _ = drill(pattern(seed), *bodies, seed=seed)
    made = composite_holes(tables, 2).composites
    drilled, assayed = tables.collars.depths.sum(), tables.assays.columns["Cu"]
    assert made.lengths.sum() == pytest.approx(drilled)
    assert made.unassayed.sum() == pytest.approx(drilled - len(assayed))
    assert made.lengths @ made.grades["Cu"] == pytest.approx(assayed.sum())
    assert made.lengths.min() >= 1 and made.lengths.max() < 3


@pytest.mark.parametrize("kind", [kind for kind in DEPOSITS if "gap" not in kind])
def test_a_pending_hole_in_the_middle_of_the_ore_is_missing(kind):
    pattern, bodies = DEPOSITS[kind]
    drilled = pattern(0)
    is_ore = drill(drilled, *bodies)[1]
    places = drilled.at(np.arange(is_ore.shape[1]))[is_ore]
    hole = np.nonzero(is_ore)[0][np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()]
    tables, _ = drill(drilled, *bodies, withheld={hole: WHOLE})
    assert missing(tables) == [(hole, 0, drilled.depths[hole], ON_PATH)]


@pytest.mark.parametrize("selective", [True, False])
def test_nuggety_ore_is_still_told_from_waste(selective):
    settings = {"selective": selective, "nugget": 1.3}
    tables, _ = drill(grid(), sheet(), withheld={MIDDLE: (20, 999), 0: (20, 999)}, **settings)
    assert [row[0] for row in missing(tables)] == [MIDDLE]
    tables, _ = drill(grid(), sheet(), logged=True, withheld={MIDDLE: (148, 150)}, **settings)
    assert [row[:3] for row in missing(tables)] == [(MIDDLE, 148, 150)]


def test_a_batch_of_pending_infill_is_missing():
    infill = holes([(x, y, 0) for x in (-25, 25) for y in (-25, 25)])
    tables, _ = drill(
        grid() + infill, sheet(dip=20), withheld=dict.fromkeys(range(121, 125), WHOLE)
    )
    assert [row[0] for row in missing(tables)] == [121, 122, 123, 124]


def test_a_twin_is_missing_even_at_the_edge_but_not_if_it_stops_short():
    edge = grid().collars[MIDDLE + 33]
    twins = holes(edge + [[3, 0, 0], [0, 3, 0]], depths=np.array([300, 100]))
    tables, _ = drill(grid() + twins, sheet(), withheld={121: WHOLE})
    assert missing(tables) == [(121, 0, 300, ON_PATH)]


@pytest.mark.parametrize(
    ("bodies", "selective", "withheld", "depths"),
    [
        ([pipe], True, (0, 120), (0, 120)),
        ([pipe], True, (150, 999), (150, 300)),
        ([sheet(dip=30)], False, (40, 999), (40, 300)),
        ([sheet(-60), sheet(-200)], True, (0, 100), (0, 194)),
        ([sheet(thickness=24)], True, (146, 999), (146, 300)),
    ],
)
def test_a_pre_collar_or_tail_in_ore_is_missing(bodies, selective, withheld, depths):
    tables, _ = drill(grid(), *bodies, selective=selective, withheld={MIDDLE: withheld})
    assert missing(tables) == [(MIDDLE, *depths, ON_PATH)]


@pytest.mark.parametrize("kind", DEPOSITS)
def test_a_pre_collar_that_stops_above_the_ore_is_barren(kind):
    pattern, bodies = DEPOSITS[kind]
    tops = drill(pattern(0), *bodies)[1].argmax(axis=1)
    withheld = {hole: (0, max(0, tops[hole] - 10) or 20) for hole in range(0, len(tops), 3)}
    assert missing(drill(pattern(0), *bodies, selective=False, withheld=withheld)[0]) == []


def test_a_hole_without_assays_is_missing_where_the_others_are_assayed_throughout():
    under_cover = dict.fromkeys(range(121), (0, 100))
    for withheld in ({}, under_cover):
        tables, _ = drill(grid(), sheet(), selective=False, withheld=withheld | {0: WHOLE})
        assert missing(tables) == [
            (0, 0, 300, "no assays, where other holes are assayed throughout")
        ]


def test_logs_settle_a_hole_without_assays():
    tables, _ = drill(grid(), sheet(), logged=True, withheld={MIDDLE + 33: WHOLE})
    reason = "unassayed, in a class that is nearly always assayed and mostly ore"
    assert missing(tables) == [(MIDDLE + 33, 146, 154, reason)]
    assert missing(drill(grid(), sheet(gap=20), logged=True)[0]) == []


def test_ore_whose_assays_were_mistyped_is_not_barren():
    tables, _ = drill(grid(), sheet())
    assays, edge = tables.assays, MIDDLE + 33
    first = np.flatnonzero(assays.rows.holes == MIDDLE)[0]
    assays.starts[first + 3] = np.nan
    assays.starts[first + 6], assays.ends[first + 6] = 151, 150
    assays.rows.holes[assays.rows.holes == edge] = 121
    found = missing(replace(tables, hole_names=(*tables.hole_names, f"0{edge}.")))
    assert [row[:3] for row in found] == [(MIDDLE, 147, 148), (MIDDLE, 150, 151), (edge, 0, 300)]


def test_a_step_out_is_barren_but_a_remote_hole_is_missing():
    tables, _ = drill(grid() + holes([(1500, 0, 0), (90_000, 0, 0)]), sheet())
    assert missing(tables) == [(122, 0, 300, "no assays, and far from every assayed hole")]


def test_the_rules_can_be_overridden():
    tables, _ = drill(grid(), sheet(), withheld={MIDDLE: WHOLE})
    assert missing(tables, unsampled="barren") == []
    made = composite_holes(tables, 2, unsampled="missing")
    assert made.composites.lengths.sum() == len(tables.assays.starts)
    assert made.missing == {"unassayed": 121 * 300 - len(tables.assays.starts)}


@pytest.mark.parametrize("dip", [0, 30, 45])
def test_barren_holes_of_unknown_length_close_off_the_ore(dip):
    drilled = grid(depths=600)
    tables, is_ore = drill(drilled, sheet(-300, dip, radius=140))
    collars = replace(tables.collars, depths=np.full(121, np.nan))
    made = composite_holes(replace(tables, collars=collars, surveys=None), 2)
    ends = np.array([trace.depth for trace in made.traces])
    sheet_depths = 300 + drilled.collars[:, 0] * np.tan(np.radians(dip))
    assert (ends > sheet_depths).all() and (ends < 2 * 300 + 5 * dip).all()
    assert made.composites.lengths.sum() == pytest.approx(ends.sum())
    found = made.problems.columns()
    listed = found["hole_id"][found["problem"] == "no assays, and no length in any table"]
    assert sorted(map(int, listed)) == np.flatnonzero(~is_ore.any(axis=1)).tolist()


@pytest.mark.parametrize(
    ("names", "sought"),
    [
        ("CU NI S FE", "CU NI"),
        ("Au_gpt AsPpm Sb(ppm) SG Recovery Density_t_m3", "Au_gpt"),
        ("Cu Cu_Rec X Y_ppm Au_weighted Weight_kg", "Cu Y_ppm Au_weighted"),
        ("As Au", "Au"),
        ("Li2O Fe2O3 Ta2O5 K2O", "Li2O Ta2O5"),
        ("SiO2 WO3_pct U3O8", "WO3_pct U3O8"),
        ("P2O5", "P2O5"),
        ("MgO", "MgO"),
        ("Fe2O3 SiO2 Al2O3 P LOI", "Fe2O3"),
        ("Al2O3 Fe LOI SiO2", "Fe"),
        ("Al2O3 Co Fe MgO Ni", "Co Ni"),
        ("SG Sb Au", "Sb Au"),
        ("Zinc Lead Silver TCu CuEq grade", "Zinc Lead Silver TCu CuEq grade"),
        ("Density", ""),
    ],
)
def test_only_the_product_is_sought(names, sought):
    assert sought_metals(names.split()) == sought.split()
