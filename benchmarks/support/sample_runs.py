"""Each algorithm's inputs, from the folder that `sampledata` writes."""

from pathlib import Path
from typing import Any


def sample_inputs(algorithm: str, folder: Path, composites: Path | str) -> dict[str, Any]:
    def file(name: str) -> str:
        return str(folder / f"synthetic_{name}")

    if algorithm == "composite":
        tables = {name.upper(): file(f"{name}.csv") for name in ("surveys", "assays")}
        logs = [file("alteration.csv"), file("mineralization.csv")]
        return {"COLLARS": file("collars.gpkg"), **tables, "GEOLOGY": logs}
    if algorithm in ("grademodel", "comparegrademodels"):
        fields = ["alteration", "mineralization"]
        return {"INPUT": str(composites), "FIELD": "Cu_pct", "DOMAIN_FIELDS": fields}
    if algorithm in ("gradetonnage", "section", "exportblocks"):
        return {"INPUT": file("true_blocks.tif")}
    if algorithm == "structuralcovariates":
        return {"FAULTS": file("faults.gpkg")}
    return {"INPUT": file("samples.gpkg"), "FIELD": "Cu_ppm"}
