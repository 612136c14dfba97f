"""Whether the recommended, cheaper search loses accuracy against the paper's full grids."""

import tempfile

import numpy as np

from ..engine.mapping.model_names import BACKBONES
from ..scripts.demo import process
from ..scripts.headless import start_qgis
from .comparison import read_scores, real_fields, small_district
from .support.timing import header, row

_MODELS = [f"{backbone}{hybrid}" for backbone in BACKBONES for hybrid in ("", "-OK")]


def main() -> None:
    """Each cell is the recommended RMSE over the published one, on the same five K-means folds."""
    start_qgis()
    header("Survey", *_MODELS, "Median")
    with tempfile.TemporaryDirectory() as folder:
        surveys = {"Synthetic, 272 samples": small_district(folder), **real_fields()}
        surveys.pop("Lapland Cu", None)  # too large for the full grids to be quick
        options = {"MODELS": _MODELS, "FOLDS": 5, "SCORES": f"{folder}/scores.gpkg"}
        for name, inputs in surveys.items():
            recommended, published = (
                read_scores(
                    process("comparemodels", **inputs, **options, PROTOCOL=protocol)["SCORES"]
                )
                for protocol in ("recommended", "published")
            )
            ratios = [recommended[m]["rmse_new"] / published[m]["rmse_new"] for m in _MODELS]
            row(name, *(f"{ratio:.2f}" for ratio in [*ratios, np.median(ratios)]))
