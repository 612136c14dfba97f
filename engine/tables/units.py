"""The units of grades and densities, as their fields' names show them."""

from __future__ import annotations

import re

from .names import folded

# The metal in a tonne of rock of grade 1, and that metal's unit.
GRADE_UNITS = {"percent": (0.01, "t"), "ppm": (1e-6, "t"), "g/t": (1e-3, "kg"), "ppb": (1e-6, "kg")}
PPM_IN = {"percent": 1e4, "ppm": 1.0, "g/t": 1.0, "ppb": 1e-3}
METRES_IN = {"m": 1.0, "ft": 0.3048}
LIGHTEST, HEAVIEST, USUAL_DENSITY = 0.5, 10.0, 2.7  # t/m³
_UNIT_NAMES = {
    "percent": "%|pct|perc|percent|pc",
    "ppm": "ppm|mg/?kg",
    "g/t": "g/t|gpt|_g_?t",
    "ppb": "ppb|[uμ]g/?kg",
}
_DENSITY = re.compile(r".*(dens|specific.?gravity|плотн).*|(.*[\W_])?(s\.?g|d?bd|rho)([\W_].*)?")
_PRECIOUS = re.compile(r"(au|ag|pt|pd|rh|gold|silver)(eq|ppm|ppb|gpt|gt)?([\W_].*)?")


def unit_in_name(name: str) -> str | None:
    fits = (
        unit for unit, words in _UNIT_NAMES.items() if re.search(rf"({words})[\])]?$", folded(name))
    )
    return next(fits, None)


def without_unit(name: str) -> str:
    unit = unit_in_name(name)
    return re.sub(rf"({_UNIT_NAMES[unit]})[\])]?$", "", folded(name)) if unit else name


def unit_named(text: str) -> str | None:
    """The unit of a grade, if that is all that the text says."""
    word = folded(text).strip("()[]").removeprefix("wt").lstrip(".")
    return next((unit for unit, words in _UNIT_NAMES.items() if re.fullmatch(words, word)), None)


def is_density(name: str) -> bool:
    return bool(_DENSITY.fullmatch(name.strip().casefold()))


def is_precious(name: str) -> bool:
    return bool(_PRECIOUS.fullmatch(name.strip().casefold()))
