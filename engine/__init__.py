"""OreField's science: arrays in, typed results out, and no QGIS. docs/engine.md shows its use.

QGIS's own process imports the modules that need only NumPy, so each name here loads when used.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# `setup` installs this one. PyKrige, and the SciPy that scikit-gstat allows, have no later builds.
PYTHON_VERSION = (3, 14)

_NAMES_BY_MODULE = {
    "covariate": "Covariate",
    "drillholes.compositing": "composite",
    "drillholes.reading": "DrillOptions read_drill_tables",
    "errors": "InputError",
    "estimators": "KrigingRegressor RegressionKrigingRegressor SpatialKFold",
    "geochemistry.associations": "associate",
    "geochemistry.element_table": "element_rows",
    "geochemistry.levelling": "level_surveys",
    "geochemistry.planning": "plan_samples",
    "geochemistry.prospectivity": "learn_prospectivity",
    "geochemistry.quality": "check_assays",
    "mapping.atlas": "map_elements",
    "tables.controls": "find_controls read_certified",
    "tables.elements": "read_elements",
    "geostats.interpolation": "Interpolation",
    "geostats.kriging": "Kriging",
    "geostats.variogram_fit": "fit_variogram",
    "geostats.variogram_text": "parse_variogram",
    "grades.grade_model": "GradeModel",
    "grades.estimation": "Estimation",
    "grades.resource": "grade_tonnage",
    "grid": "Grid plan_grid",
    "map_area": "MapArea",
    "mapping.comparison": "compare_models",
    "mapping.points": "Points",
    "mapping.regression_kriging": "RegressionKriging",
    "parallel": "limited_threads on_cluster",
    "samples": "Samples",
    "simulation.simulation": "Simulation",
    "tables.holes.composites": "read_composites",
    "tables.locations": "Reading",
    "tables.surveys": "read_samples",
}
_HOMES = {name: home for home, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
