"""Each method, on the synthetic data, through qgis_process. Run it with `dev.py demo`."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

MAPS = ("OUTPUT", "LOWER", "UPPER", "EXCEEDANCE", "TREND", "RESIDUAL", "APPLICABILITY")


def process(algorithm: str | Path, **inputs: object) -> dict[str, Any]:
    """The results of one of OreField's algorithms, or of a modeler file, with the log as "log"."""
    name = str(algorithm) if isinstance(algorithm, Path) else f"orefield:{algorithm}"
    finished = subprocess.run(
        ["qgis_process", "--json", "run", name, "-"],
        input=json.dumps({"inputs": inputs}, default=str),
        capture_output=True,
        encoding="utf-8",
    )
    if finished.returncode:
        sys.exit(f"{name} failed.\n{finished.stderr}")
    answer = json.loads(finished.stdout)
    return {**answer["results"], "log": answer.get("log", {})}


def map_the_district(folder: Path, data: dict[str, Path]) -> dict[str, Any]:
    print("Mapping copper by regression kriging...")
    results = process(
        "regressionkriging",
        INPUT=data["samples"],
        FIELD="Cu_ppm",
        COVARIATES=[data["magnetics"], data["gravity"]],
        LITHOLOGY=data["lithology"],
        REPORT=folder / "report.html",
        **{name: folder / f"cu_{name.lower().replace('output', 'estimate')}.tif" for name in MAPS},
    )
    print(f"  Cross-validated RMSE {results['RMSE']:.1f} ppm, R2 {results['R2']:.2f}")
    return {name.lower().replace("output", "estimate"): results[name] for name in (*MAPS, "REPORT")}


def model_the_porphyry(folder: Path, data: dict[str, Path]) -> dict[str, Any]:
    print("Modelling a porphyry from its drill holes...")
    composites = process(
        "composite",
        **{name.upper(): data[name] for name in ("collars", "surveys", "assays")},
        GEOLOGY=[data["alteration"], data["mineralization"]],
        OUTPUT=folder / "composites.gpkg",
    )["OUTPUT"]
    model = process(
        "grademodel",
        INPUT=composites,
        FIELD="Cu_pct",
        DOMAIN_FIELDS=["alteration", "mineralization"],
        TOPOGRAPHY=data["topography"],
        OUTPUT=folder / "blocks.tif",
        REPORT=folder / "blocks.html",
        **{name: folder / f"blocks_{name.lower()}.tif" for name in ("LOWER", "UPPER", "DOMAINS")},
    )
    print(f"  RMSE on held-out holes {model['RMSE']:.3f}% Cu, R2 {model['R2']:.2f}")
    tonnage = process(
        "gradetonnage",
        INPUT=model["OUTPUT"],
        DOMAINS=model["DOMAINS"],
        OUTPUT=folder / "tonnage.csv",
        REPORT=folder / "tonnage.html",
    )
    return {
        "composites": composites,
        "blocks": model["OUTPUT"],
        "domains": model["DOMAINS"],
        "block_report": model["REPORT"],
        "tonnage": tonnage["REPORT"],
    }


def simulate_the_district(folder: Path, data: dict[str, Path]) -> dict[str, Any]:
    print("Simulating copper by KD-ADS...")
    files = {
        "OUTPUT": "realisations.tif",
        "MEAN": "simulated_mean.tif",
        "EXCEEDANCE": "simulated_exceedance.tif",
        "ANOMALIES": "anomalies.gpkg",
        "REPORT": "simulation.html",
    }
    results = process(
        "kdads",
        INPUT=data["samples"],
        FIELD="Cu_ppm",
        COVARIATES=[data["magnetics"], data["gravity"]],
        SITING="eye",  # the made-up follow-up samples were drawn from the true field
        REALISATIONS=20,
        **{name: folder / file for name, file in files.items()},
    )
    return {Path(file).stem: results[name] for name, file in files.items()}


def main(folder: Path, seed: int = 0) -> None:
    print("Making up a synthetic copper district...")
    process("sampledata", SEED=seed, OUTPUT=folder / "data")
    files = (
        path for path in (folder / "data").iterdir() if path.suffix in (".tif", ".gpkg", ".csv")
    )
    data = {path.stem.removeprefix("synthetic_"): path for path in files}
    results = map_the_district(folder, data) | model_the_porphyry(folder, data)
    results |= simulate_the_district(folder, data)
    print("\nResults:")
    for name, path in results.items():
        print(f"{name:22}{path}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
