"""The report of orefield:comparemodels."""

from ..mapping.comparison import HYBRID_GAIN, KRIGING_KIND, WINNER, Comparison
from ..mapping.comparison_tables import paired_test_rows, score_rows
from ..mapping.model_maps import ModelMap
from ..mapping.model_names import BACKBONES, KRIGINGS, MODELS
from ..runtime.arrays import Flags
from ..samples import ReportRequest, Samples
from ..validation.paired_tests import SIGNIFICANCE
from . import comparison_figures as figures
from .page import write_page


def write_report(
    request: ReportRequest,
    samples: Samples,
    comparison: Comparison,
    model_maps: dict[str, ModelMap],
    inside: Flags,
) -> None:
    """`inside` marks the cells of a small map that the model_maps have values for."""
    listed = {name: model_maps[name] for name in MODELS if name in model_maps}
    hybrids = [f"{backbone}-{kind}" for kind in KRIGINGS for backbone in BACKBONES]
    residuals = {name: listed[name] for name in hybrids if name in listed}
    by_backbone = {
        name.partition("-")[0]: model_map for name, model_map in reversed(listed.items())
    }
    backbones = {name: by_backbone[name] for name in BACKBONES if name in by_backbone}
    explained = {n: p.shap_values for n, p in backbones.items() if p.shap_values is not None}
    scores = score_rows(comparison)
    write_page(
        request,
        "comparison.html",
        samples=samples,
        comparison=comparison,
        labels=MODELS,
        scores=scores,
        tests=paired_test_rows(comparison),
        questions={"winner": WINNER, "hybrid": HYBRID_GAIN, "kriging": KRIGING_KIND},
        significance=SIGNIFICANCE,
        backbones=backbones,
        ranking=figures.ranking(comparison, scores),
        scatters=figures.scatters(comparison),
        variograms=residuals and figures.variograms(residuals, samples.length_unit),
        maps=figures.estimates(listed, inside, samples.name),
        residual_maps=residuals and figures.residuals(residuals, inside),
        shap=explained and figures.shap(comparison, explained, samples.name),
    )
