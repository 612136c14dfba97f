"""The drill-hole data that the grade model is measured on."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ...engine.covariate import Covariate
from ...engine.datasets.porphyry import Porphyry
from ...engine.datasets.synthetic_porphyry import GRADE, make_porphyry
from ...engine.drillholes.compositing import composite_holes
from ...engine.drillholes.drill_tables import DrillTables
from ...engine.samples import Samples


def composites_of(porphyry: Porphyry, length: float = 2.0) -> Samples:
    return samples_of(porphyry.tables, porphyry.class_names, length)


def samples_of(
    tables: DrillTables, class_names: dict[str, tuple[str, ...]], length: float = 2.0
) -> Samples:
    """The composites of the first grade."""
    made = composite_holes(tables, length)
    composites = made.composites
    name, grades = next(iter(composites.grades.items()))
    return Samples(
        name,
        made.midpoints,
        grades,
        holes=composites.holes,
        lengths=composites.lengths,
        unassayed=composites.unassayed,
        domains=np.array([*composites.domains.values()]).reshape(-1, len(grades)).T,
        fields=tuple(Covariate(field, True, classes) for field, classes in class_names.items()),
    )


def write_drill_tables(
    folder: Path, holes_per_side: int, seed: int = 0
) -> tuple[dict[str, Any], int]:
    """The inputs of `composite`, with the grade as Cu, and the number of assays."""
    tables, inputs = make_porphyry(seed, holes_per_side).tables, {}
    assays, collars = tables.assays, tables.collars
    for name, title, columns in [
        ("COLLARS", "hole,x,y,z", [collars.rows.holes, collars.positions]),
        (
            "ASSAYS",
            "hole,from,to,Cu",
            [assays.rows.holes, assays.starts, assays.ends, assays.columns[GRADE]],
        ),
    ]:
        inputs[name] = str(folder / f"{name.lower()}.csv")
        np.savetxt(inputs[name], np.column_stack(columns), "%.10g", ",", header=title, comments="")
    return inputs, len(assays.starts)


def real_deposits(folder: Path) -> dict[str, dict[str, Any]]:
    """The inputs of `grademodel`, if OREFIELD_DATA is set. Composites are made in `folder`."""
    if not os.environ.get("OREFIELD_DATA"):
        return {}
    from ...scripts.demo import process

    data = Path(os.environ["OREFIELD_DATA"])
    creek = data / "copper_creek"
    composites = process(
        "composite",
        **{f"{name.upper()}S": creek / f"{name}.csv" for name in ("collar", "survey", "assay")},
        GEOLOGY=[creek / "lithology.csv"],
        OUTPUT=folder / "copper_creek.csv",
    )["OUTPUT"]
    babbitt = process(
        "composite",
        **{
            f"{name.upper()}S": data / "babbitt" / f"{name}_BABBITT.csv"
            for name in ("collar", "survey", "assay")
        },
        LENGTH=10,
        OUTPUT=folder / "babbitt.csv",
    )["OUTPUT"]
    phosphate = str(data / "phosphate_brazil" / "drillholes.csv")
    deposits: dict[str, dict[str, Any]] = {
        "Copper Creek Cu": {"INPUT": composites, "FIELD": "Cu_pct", "DOMAIN_FIELDS": ["rock unit"]},
        "Phosphate P2O5": {"INPUT": phosphate, "FIELD": "P2O5", "DOMAIN_FIELDS": ["LITO"]},
    }
    in_metres = {name: inputs | {"LENGTH_UNIT": "metres"} for name, inputs in deposits.items()}
    return in_metres | {"Babbitt Cu": {"INPUT": babbitt, "FIELD": "CU", "LENGTH_UNIT": "feet"}}
