"""Lists that users type into one box, such as cut-offs, or a density for each domain."""

import re
from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..runtime.arrays import Flags, Floats
from .column import Column
from .names import folded, listed
from .numbers import parse_numbers

_PAIR = re.compile(r"\s*([^=;]+?)\s*=\s*(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)[ \t\r]*(?:[;,\n]|$)")


def typed_names(items: Sequence[str], known: Sequence[str]) -> list[str]:
    """Commas or semicolons may part several in an item. A `known` name may hold those itself."""
    parts = [[item] if item in known else re.split("[,;]", item) for item in items]
    return [part.strip() for some in parts for part in some if part.strip()]


def typed_numbers(text: str, parameter: str) -> Floats:
    """Spaces, semicolons or commas part them. A lone `0,5` may be one number or two."""
    cells: list[str] = []
    for word in filter(None, (word.strip(",") for word in re.split(r"[;\s]+", text))):
        if "." in text or word.count(",") > 1:
            cells += word.split(",")
        elif "," in word and word == text.strip():
            raise InputError(
                f"In {parameter}, '{word}' may be one number or two. Use a decimal point, or put "
                "a space after the comma."
            )
        else:
            cells.append(word)
    return _numbers(cells, parameter)


def typed_pairs(text: str, parameter: str) -> dict[str, float]:
    """From `Oxide = 2.3; Fresh = 2.8`."""
    if _PAIR.sub("", text).strip():
        raise InputError(f"{parameter} can't be read. Write it like 'Oxide = 2.3; Fresh = 2.8'.")
    pairs = _PAIR.findall(text)
    numbers = _numbers([number.replace(",", ".") for _, number in pairs], parameter)
    return dict(zip((name for name, _ in pairs), numbers.tolist(), strict=True))


def typed_by_domain(text: str) -> dict[str, str]:
    """From lines like `Vein: text`, or the same with semicolons. A line with no name has ""."""
    lines = (line.rpartition(":") for line in re.split(r"[;\n]", text) if line.strip())
    return {name.strip(): own.strip() for name, _, own in lines}


def domains_named(name: str, domains: Sequence[Sequence[str]], strict: bool = True) -> Flags:
    """Which domains have this class, or this whole title. Each has a class in every field."""
    wanted = folded(as_typed(name))
    found = [wanted in (folded(as_typed(n)) for n in (*own, " | ".join(own))) for own in domains]
    if wanted == "all" and not any(found):
        found = [True] * len(domains)
    if strict and not any(found):
        known = listed(sorted({label for classes in domains for label in classes}))
        raise InputError(
            f"'{name}' is no class of the model's domains. They have: {known or 'none'}."
        )
    return np.array(found, dtype=bool)


def as_typed(name: str) -> str:
    """Without the marks that part a list."""
    return re.sub(r"[;=\n]", " ", name)


def _numbers(cells: list[str], parameter: str) -> Floats:
    try:
        numbers = parse_numbers(Column(parameter, parameter, cells, range(len(cells))))
    except InputError:
        numbers = np.full(1, np.nan)
    if np.isnan(numbers).any():
        raise InputError(f"{parameter} holds more than plain numbers: {' '.join(cells)[:80]}")
    return numbers
