"""Reads a variogram from text such as `0.05 nugget + 0.59 spherical(897, 400, azimuth=40)`."""

import re

from ..errors import InputError
from .variogram import SHAPES, Structure, Variogram

EXAMPLE = "0.05 nugget + 0.59 spherical(897)"

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_TERM = re.compile(rf"(?:({_NUMBER})\s*(?:\*\s*)?)?([a-z]+)\s*(?:\(([^()]*)\))?")
_ARGUMENT = re.compile(rf"(?:(azimuth|dip|roll)\s*=\s*)?({_NUMBER})")
_PLUS_BETWEEN_TERMS = re.compile(r"(?<![\d.]e)\+(?![^()]*\))")
_MAX_LENGTH = 1000


def parse_variogram(text: str) -> Variogram:
    """The variogram that `text` describes. Names may be cut to three letters, in any case.

    >>> print(parse_variogram("0.05 Nug + 0.59 Sph(897)"))
    0.05 nugget + 0.59 spherical(897)
    """
    if len(text) > _MAX_LENGTH:
        raise _unreadable(text[:40] + "…", f"it is over {_MAX_LENGTH} characters long")
    nugget, structures = 0.0, []
    for term in map(str.strip, _PLUS_BETWEEN_TERMS.split(text.lower())):
        match = _TERM.fullmatch(term)
        if not match:
            raise _unreadable(text, f"'{term}' isn't a sill, a shape and ranges in brackets")
        sill, name, arguments = float(match[1] or 1), match[2], match[3]
        shapes = [shape for shape in ("nugget", *SHAPES) if shape.startswith(name)]
        if not shapes or len(name) < 3:
            raise _unreadable(text, f"'{name}' is none of nugget, {', '.join(SHAPES)}")
        if shapes != ["nugget"]:
            structures.append(_structure(text, shapes[0], sill, arguments or ""))
        elif sill < 0 or (arguments or "").strip() not in ("", "0"):
            raise _unreadable(text, "a nugget has a sill of zero or more in front, and no range")
        else:
            nugget += sill
    return Variogram(nugget, tuple(structures))


def parse_ellipsoid(text: str) -> Structure:
    """From its radii and angles, as a structure has them in its brackets."""
    try:
        return _structure(text, SHAPES[0], 1, text.lower())
    except InputError:
        raise InputError(
            f"The search ellipsoid '{text[:80]}' can't be read. Write its radii and angles like "
            "'120, 80, 20, azimuth=40, dip=10'."
        ) from None


def _structure(text: str, shape: str, sill: float, arguments: str) -> Structure:
    if not arguments.strip():
        raise _unreadable(text, f"'{shape}' has no range")
    # 1,200 or 897,5 would otherwise pass as two ranges.
    if joined := re.search(r"\d+,\d+", arguments):
        raise _unreadable(
            text, f"'{joined[0]}' may be one number or two; put a space after a comma between two"
        )
    ranges, angles = [], {}
    for argument in map(str.strip, arguments.split(",")):
        match = _ARGUMENT.fullmatch(argument)
        if not match or match[1] in angles:
            raise _unreadable(text, f"'{argument}' is no range, nor a first azimuth= or dip=")
        if match[1]:
            angles[match[1]] = float(match[2])
        else:
            ranges.append(float(match[2]))
    if angles and len(ranges) < 2:
        raise _unreadable(text, "a direction needs two ranges, along it and across it")
    return Structure(shape, sill, tuple(ranges), **angles)


def _unreadable(text: str, reason: str) -> InputError:
    return InputError(
        f"The variogram '{text}' can't be read: {reason}. Write it like '{EXAMPLE}', with "
        "decimal points, or leave it empty to have it fitted."
    )
