"""The drill-hole data that the grade model is measured on."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.covariate import Covariate
from ..engine.datasets.porphyry import Porphyry
from ..engine.datasets.synthetic_porphyry import GRADE, make_porphyry
from ..engine.drillholes.compositing import composite_holes
from ..engine.grades.hole_samples import HoleSamples


def composites_of(porphyry: Porphyry, length: float = 2.0) -> HoleSamples:
    made = composite_holes(porphyry.tables, length)
    composites = made.composites
    return HoleSamples(
        made.midpoints,
        composites.grades[GRADE],
        composites.holes,
        composites.lengths,
        np.column_stack(list(composites.domains.values())),
        tuple(Covariate(name, True, classes) for name, classes in porphyry.class_names.items()),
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
    from ..scripts.demo import process

    data = Path(os.environ["OREFIELD_DATA"])
    creek = data / "copper_creek"
    composites = process(
        "composite",
        **{f"{name.upper()}S": creek / f"{name}.csv" for name in ("collar", "survey", "assay")},
        GEOLOGY=[creek / "lithology.csv"],
        OUTPUT=folder / "copper_creek.gpkg",
    )["OUTPUT"]
    phosphate = str(data / "phosphate_brazil" / "drillholes.csv")
    return {
        "Copper Creek Cu": {"INPUT": composites, "FIELD": "Cu_pct", "DOMAIN_FIELDS": ["rock unit"]},
        "Phosphate P2O5": {"INPUT": phosphate, "FIELD": "P2O5", "DOMAIN_FIELDS": ["LITO"]},
    }
