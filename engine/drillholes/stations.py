"""Sorts out which survey stations can be trusted, and which way their dips point."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..progress import Progress
from .desurvey import HolePath, directions, doglegs
from .drill_tables import Collars, Surveys
from .problems import Problems

_STRAIGHT_DOWN = np.array([[0.0, 0.0, -1.0]])
# No hole turns by more than a right angle between two stations. A wrong sign does.
_REVERSAL = np.radians(90.001)
# A collar that is further from its first station holds a placeholder, such as 0 and 0.
_COLLAR_AGREES = np.radians(20)
_SHARP_DEGREES, _SHARP_DEGREES_PER_LENGTH = 10, 0.5
_IN_WORDS = {
    "negative": "negative downwards",
    "positive": "positive downwards",
    "from vertical": "measured from straight down",
}


def hole_paths(
    collars: Collars,
    collar_rows: dict[int, int],
    surveys: Surveys | None,
    convention: str,
    problems: Problems,
    progress: Progress,
) -> dict[int, HolePath]:
    """The path of each hole in `collar_rows`. `convention` is "auto" or a key of `_IN_WORDS`."""
    at_collars = Surveys(collars.rows, np.zeros(len(collars.dips)), collars.azimuths, collars.dips)
    at_collars = _dipping_down(at_collars, convention, progress)
    is_aimed = _are_sound(at_collars)
    problems.add(
        collars.rows, ~is_aimed & ~np.isnan(collars.dips), "impossible direction", "Not used"
    )
    collar_headings = _headings(at_collars)
    by_hole = {}
    if surveys:
        surveys = _dipping_down(surveys, convention, progress)
        by_hole = _stations_by_hole(surveys, np.array(list(collar_rows)), problems)
    paths, unsurveyed = {}, []
    for hole, row in collar_rows.items():
        depths, headings = by_hole.get(hole, (np.empty(0), np.empty((0, 3))))
        if is_aimed[row] and not (depths <= 0).any():
            joined = np.concatenate([collar_headings[[row]], headings])
            if not (doglegs(joined[:2]) > _COLLAR_AGREES).any():
                depths, headings = np.append(0.0, depths), joined
        if not len(depths):
            depths, headings = np.zeros(1), _STRAIGHT_DOWN
            unsurveyed.append(row)
        paths[hole] = HolePath(collars.positions[row], depths, headings)
    problems.add(collars.rows, np.array(unsurveyed, int), "no survey", "Taken as vertical")
    return paths


def _dipping_down(surveys: Surveys, convention: str, progress: Progress) -> Surveys:
    """With dips positive downwards. Each hole has one vote, however many stations it has."""
    known = ~np.isnan(surveys.dips)
    if not known.any():
        return surveys
    why = ""
    if convention == "auto":
        votes = np.sign(np.bincount(surveys.rows.holes[known] + 1, np.sign(surveys.dips[known])))
        convention = "positive" if votes.sum() > 0 else "negative"
        why = f", as in {max((votes > 0).sum(), (votes < 0).sum()):,} holes"
        if against := min((votes > 0).sum(), (votes < 0).sum()):
            why += f". The {against:,} with the other sign are up-holes"
    progress.note(f"Dips in '{surveys.rows.table}' are taken as {_IN_WORDS[convention]}{why}.")
    dips = {"negative": -surveys.dips, "positive": surveys.dips, "from vertical": 90 - surveys.dips}
    return replace(surveys, dips=dips[convention])


def _are_sound(surveys: Surveys) -> Flags:
    """A vertical station needs no azimuth."""
    has_azimuth = (surveys.azimuths >= -360) & (surveys.azimuths <= 720)
    steepness = np.abs(surveys.dips)
    return (surveys.depths >= 0) & ((steepness == 90) | ((steepness < 90) & has_azimuth))


def _headings(surveys: Surveys) -> Floats:
    return directions(np.nan_to_num(surveys.azimuths), surveys.dips)


def _stations_by_hole(
    surveys: Surveys, collared: Integers, problems: Problems
) -> dict[int, tuple[Floats, Floats]]:
    def report(members: Flags | Integers, problem: str, action: str = "Left out") -> None:
        problems.add(surveys.rows, members, problem, action, surveys.depths)

    holes, depths, headings = surveys.rows.holes, surveys.depths, _headings(surveys)
    has_collar, is_sound = np.isin(holes, collared), _are_sound(surveys)
    is_blank = (holes < 0) & np.isnan(depths) & np.isnan(surveys.dips)
    report(~has_collar & ~is_blank, "no collar")
    report(has_collar & ~is_sound, "missing or impossible depth, azimuth or dip")
    kept = np.flatnonzero(has_collar & is_sound)
    kept = kept[np.lexsort((depths[kept], holes[kept]))]
    is_repeat = (np.diff(holes[kept], prepend=-1) == 0) & (np.diff(depths[kept], prepend=-1) == 0)
    report(kept[is_repeat], "second station at one depth")
    kept, by_hole = kept[~is_repeat], {}
    for members in filter(len, np.split(kept, np.flatnonzero(np.diff(holes[kept])) + 1)):
        while (reversals := doglegs(headings[members]) > _REVERSAL).any():
            # Reversals cut the stations into two camps. The larger one is believed.
            camp = np.append(0, reversals.cumsum()) % 2
            is_outvoted = camp != (camp.mean() > 0.5)
            report(members[is_outvoted], "points against the rest of its hole")
            members = members[~is_outvoted]
        turns = np.degrees(doglegs(headings[members]))
        limits = np.maximum(_SHARP_DEGREES, _SHARP_DEGREES_PER_LENGTH * np.diff(depths[members]))
        report(members[1:][turns > limits], "sharp bend", "Kept")
        by_hole[int(holes[members[0]])] = depths[members], headings[members]
    return by_hole
