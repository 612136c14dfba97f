"""The default chain on real deposits, beside nearest neighbours that are worked out here."""

import csv
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ...engine.runtime.arrays import Floats
from ...scripts.demo import process
from ..support.block_files import read_blocks
from ..support.timing import header, row
from .deposits import real_deposits

_LARGE = 0.05  # of the model's volume, or of its metal
_CUTOFFS = {"CU": 0.2, "Cu_pct": 0.2, "P2O5": 5.0}


def main() -> None:
    header("Deposit", "Domain", "Share of the volume", "Mean grade", "Nearest neighbours", "Gap")
    totals = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, inputs in real_deposits(Path(scratch)).items():
            totals.append((name, *_compare(name, inputs, Path(scratch))))
    print()
    header(
        "Deposit", "Cut-off", "Tonnes over nearest neighbours'", "Metal", "Failed checks", "RMSE"
    )
    for total in totals:
        row(*total)


def _compare(name: str, inputs: dict[str, Any], folder: Path) -> tuple[object, ...]:
    """Prints the large domains' rows, and returns the whole model's."""
    files = {key: folder / f"{key}.tif" for key in ("OUTPUT", "DOMAINS")}
    made, cutoff = process("grademodel", **inputs, **files), _CUTOFFS[inputs["FIELD"]]
    table = folder / "tonnes.csv"
    given = {"DOMAINS": made.get("DOMAINS"), "CUTOFFS": f"0; {cutoff}", "OUTPUT": table}
    log = process("gradetonnage", INPUT=files["OUTPUT"], GRADE_UNIT=1, **given)["log"]
    reported = {(line["domain"], float(line["cutoff"]) > 0): line for line in _rows(table)}
    places, grades, classes = _composites(inputs)
    centres, codes = read_blocks(files["DOMAINS" if "DOMAINS" in made else "OUTPUT"])
    names = _domain_names(files["OUTPUT"])
    whole = reported["All", False]
    for code, domain in enumerate(names or ["All"], 1):
        own = reported.get((domain, False), {"tonnes": "0", "metal": "0"})
        shares = [float(own[key]) / float(whole[key]) for key in ("tonnes", "metal")]
        is_own = classes == domain if names else np.ones(len(grades), dtype=bool)
        if max(shares) >= _LARGE and is_own.any():
            blocks = centres[codes == code] if names else centres
            nearest = grades[is_own][KDTree(places[is_own]).query(blocks, workers=-1)[1]].mean()
            mean = float(own["grade"])
            cells = (
                f"{shares[0]:.0%}",
                f"{mean:.3g}",
                f"{nearest:.3g}",
                f"{mean / nearest - 1:+.0%}",
            )
            row(name, domain, *cells)
    nearest = grades[KDTree(places).query(centres, workers=-1)[1]]
    ore, tonnes = reported["All", True], float(whole["tonnes"]) / len(centres) * (nearest >= cutoff)
    ratios = float(ore["tonnes"]) / tonnes.sum(), 100 * float(ore["metal"]) / (tonnes @ nearest)
    return (
        cutoff,
        *(f"{ratio:.2f}" for ratio in ratios),
        len(log.get("warning", [])),
        f"{made['RMSE']:.4g}",
    )


def _composites(inputs: dict[str, Any]) -> tuple[Floats, Floats, np.ndarray]:
    rows = [line for line in _rows(Path(inputs["INPUT"])) if line[inputs["FIELD"]] not in ("", "-")]
    axes = ("mid_x", "mid_y", "mid_z") if "mid_x" in rows[0] else "XYZ"
    numbers = np.array([[line[key] for key in (*axes, inputs["FIELD"])] for line in rows], float)
    field = next(iter(inputs.get("DOMAIN_FIELDS", [])), "")
    return numbers[:, :3], numbers[:, 3], np.array([line.get(field, "") for line in rows])


def _domain_names(path: Path) -> list[str]:
    metadata = json.loads(subprocess.check_output(["gdalinfo", "-json", str(path)]))["metadata"][""]
    return [" | ".join(each) for each in json.loads(metadata["OREFIELD_DOMAINS"])["classes"]]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
