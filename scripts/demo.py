"""The main job, on the synthetic district, through qgis_process. Run it with `dev.py demo`."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

MAPS = ("OUTPUT", "LOWER", "UPPER", "EXCEEDANCE", "TREND", "RESIDUAL", "APPLICABILITY")


def process(algorithm: str, **inputs: object) -> dict[str, Any]:
    finished = subprocess.run(
        ["qgis_process", "--json", "run", f"orefield:{algorithm}", "-"],
        input=json.dumps({"inputs": inputs}, default=str),
        capture_output=True,
        encoding="utf-8",
    )
    if finished.returncode:
        sys.exit(f"orefield:{algorithm} failed.\n{finished.stderr}")
    return dict(json.loads(finished.stdout)["results"])


def main(folder: Path) -> None:
    data = folder / "data"
    print("Making up a synthetic copper district...")
    process("sampledata", OUTPUT=data)
    print("Mapping copper by regression kriging...")
    results = process(
        "regressionkriging",
        INPUT=data / "synthetic_samples.gpkg",
        FIELD="Cu_ppm",
        COVARIATES=[data / "synthetic_magnetics.tif", data / "synthetic_gravity.tif"],
        LITHOLOGY=data / "synthetic_lithology.gpkg",
        REPORT=folder / "report.html",
        **{name: folder / f"cu_{name.lower().replace('output', 'estimate')}.tif" for name in MAPS},
    )
    print(f"Cross-validated RMSE {results['RMSE']:.1f} ppm, R2 {results['R2']:.2f}")
    for name in (*MAPS, "REPORT"):
        print(f"{name:14}{results[name]}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
