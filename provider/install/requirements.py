"""The groups of libraries, whose lists `pip install .` reads too."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ...engine import PYTHON_VERSION

ENGINE, COMPARE, NETWORKS, CLUSTER = "engine", "compare", "networks", "cluster"
PYTHON = "{}.{}".format(*PYTHON_VERSION)
_LISTS = Path(__file__).resolve().parents[2] / "requirements"


class Group(NamedTuple):
    modules: tuple[str, ...]  # those that the warm-up doesn't load
    megabytes: int


GROUPS = {
    ENGINE: Group((), 1200),
    COMPARE: Group(("xgboost", "shap", "skgstat", "pykrige"), 200),
    NETWORKS: Group(("torch",), 900),
    CLUSTER: Group(("distributed",), 50),
}


def requirements(groups: Iterable[str]) -> list[str]:
    return [line for group in groups for line in read_list(_LISTS / f"{group}.txt")]


def read_list(file: Path) -> list[str]:
    lines = file.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def modules(groups: Iterable[str]) -> list[str]:
    return [module for group in groups for module in GROUPS[group].modules]
