"""Passes a job's spec and result between processes, as JSON and .npy files in a folder.

Anything made of arrays, the engine's dataclasses and JSON's own types can cross, so a new
algorithm needs no change here. Sequences arrive as tuples.
"""

import dataclasses
import importlib
import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

SPEC, RESULT = "spec", "result"


def save(folder: Path, name: str, content: object) -> None:
    numbers = itertools.count()

    def encoded(value: Any) -> object:
        if isinstance(value, np.ndarray) and value.dtype == object:  # texts, with None for gaps
            return {"cells": value.tolist()}
        if isinstance(value, np.ndarray):
            file = f"{name}-{next(numbers)}.npy"
            np.save(folder / file, value, allow_pickle=False)
            return {"array": file}
        if dataclasses.is_dataclass(value):
            kind = type(value)
            fields = {f.name: encoded(getattr(value, f.name)) for f in dataclasses.fields(value)}
            module = kind.__module__.partition(".engine")[2]
            return {"module": module, "class": kind.__name__, "fields": fields}
        if isinstance(value, dict):
            return {"fields": {key: encoded(item) for key, item in value.items()}}
        if isinstance(value, (list, tuple)):
            return [encoded(item) for item in value]
        return value.item() if isinstance(value, np.generic) else value

    (folder / f"{name}.json").write_text(json.dumps(encoded(content)), encoding="utf-8")


def load(folder: Path, name: str) -> Any:
    def decoded(value: Any) -> object:
        if isinstance(value, list):
            return tuple(map(decoded, value))
        if not isinstance(value, dict):
            return value
        if "cells" in value:
            return np.array(value["cells"], dtype=object)
        if "array" in value:
            return np.load(folder / value["array"], allow_pickle=False)
        fields = {key: decoded(item) for key, item in value["fields"].items()}
        if "class" in value:
            module = importlib.import_module(f".{value['module']}", __package__)
            return getattr(module, value["class"])(**fields)
        return fields

    return decoded(json.loads((folder / f"{name}.json").read_text(encoding="utf-8")))
