"""Sorts out which survey stations can be trusted, and which way their dips point."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..runtime.arrays import Flags, Floats, Integers
from ..runtime.progress import Progress
from .core import Core
from .desurvey import HolePath, HolePaths, directions, doglegs
from .dip_signs import IN_WORDS, MIRROR, Aims, convention_of
from .drill_tables import Collars, Surveys
from .ground import LEVEL
from .problems import Problems

_STRAIGHT_DOWN = np.array([[0.0, 0.0, -1.0]])
# No hole turns by more than a right angle between two stations. A wrong sign does.
_REVERSAL = np.radians(90.001)
# A collar that is further from its first station holds a placeholder, such as 0 and 0.
_COLLAR_AGREES = np.radians(20)
_SHARP_DEGREES, _SHARP_DEGREES_PER_LENGTH = 10, 0.5
_NEARLY_LEVEL = 15

Stations = dict[int, tuple[Floats, Floats]]


def hole_paths(
    collars: Collars,
    collar_rows: dict[int, int],
    surveys: Surveys | None,
    core: Core,
    convention: str,
    problems: Problems,
    progress: Progress,
) -> HolePaths:
    """The path of each hole in `collar_rows`.

    `convention` is "auto" or a key of `IN_WORDS`. One that is given is obeyed, come what may.
    """
    holes, rows = np.array(list(collar_rows.items())).T

    def aims(stations: Stations) -> Aims:
        headings = np.full((len(holes), 3), np.nan)
        for place, hole in enumerate(collar_rows):
            if hole in stations:
                headings[place] = stations[hole][1].sum(axis=0) / len(stations[hole][1])
        return Aims(holes, collars.positions[rows], headings, core)

    at_collars = Surveys(collars.rows, np.zeros(len(collars.dips)), collars.azimuths, collars.dips)
    at_collars = _dipping_down(at_collars, convention, progress)
    is_aimed, headings = _are_sound(at_collars), _headings(at_collars)
    problems.add(
        collars.rows, ~is_aimed & ~np.isnan(collars.dips), "impossible direction", "Not used"
    )
    aimed: Stations = {
        h: (np.zeros(1), headings[[row]]) for h, row in collar_rows.items() if is_aimed[row]
    }
    stations: Stations = {}
    if surveys:
        stations = _stations_by_hole(_dipping_down(surveys, convention, progress), holes, problems)
        if convention == "auto":
            stations = _upright(
                stations, convention_of(surveys.rows.table, aims(stations), progress)
            )
    if convention == "auto" and aimed:
        agreement = sum(aimed[h][1][0, 2] * stations[h][1][0, 2] for h in aimed if h in stations)
        by_surveys = "negative" if agreement > 0 else "positive"
        aimed = _upright(
            aimed,
            by_surveys if agreement else convention_of(collars.rows.table, aims(aimed), progress),
        )
    stations = aimed | stations
    is_rising = _are_rising(stations, holes, aims)
    action = "Turned downwards" if convention == "auto" else "Kept, as DIPS is set"
    problems.add(collars.rows, rows[is_rising], "rises from the surface into the air", action)
    for hole in holes[is_rising].tolist() if convention == "auto" else ():
        for table in (stations, aimed):
            if hole in table:
                table[hole][1][:, 2] = -np.abs(table[hole][1][:, 2])

    paths = {}
    for hole, row in collar_rows.items():
        depths, headings = stations.get(hole, (np.zeros(1), _STRAIGHT_DOWN))
        if hole in aimed and depths[0] > 0:
            joined = np.concatenate([aimed[hole][1], headings])
            if doglegs(joined[:2])[0] <= _COLLAR_AGREES:
                depths, headings = np.append(0.0, depths), joined
        paths[hole] = HolePath(collars.positions[row], depths, headings)
    problems.add(
        collars.rows, rows[~np.isin(holes, list(stations))], "no survey", "Taken as vertical"
    )
    return HolePaths(paths)


def _dipping_down(surveys: Surveys, convention: str, progress: Progress) -> Surveys:
    """With dips positive downwards. Until "auto" is settled, it is taken as "negative"."""
    if convention != "auto" and not np.isnan(surveys.dips).all():
        progress.note(f"Dips in '{surveys.rows.table}' are taken as {IN_WORDS[convention]}.")
    dips = {"positive": surveys.dips, "from vertical": 90 - surveys.dips}
    return replace(surveys, dips=dips.get(convention, -surveys.dips))


def _upright(stations: Stations, convention: str) -> Stations:
    if convention == "negative":
        return stations
    return {hole: (depths, headings * MIRROR) for hole, (depths, headings) in stations.items()}


def _are_rising(stations: Stations, holes: Integers, aims: Callable[[Stations], Aims]) -> Flags:
    """Surface holes that end in the air, or whose sign changes on the way down."""
    rises = [
        stations.get(hole, (None, _STRAIGHT_DOWN))[1][:, 2].tolist() for hole in holes.tolist()
    ]
    lowest, highest = np.array([(min(rise), max(rise)) for rise in rises]).T
    if not (highest > LEVEL).any():
        return highest > LEVEL
    lines = aims(stations)
    is_torn = (lowest < -LEVEL) & (highest > LEVEL) & ~lines.is_underground
    return is_torn | (lines.heights_in_air() > 0)


def _are_sound(surveys: Surveys) -> Flags:
    """A vertical station needs no azimuth."""
    has_azimuth = (surveys.azimuths >= -360) & (surveys.azimuths <= 720)
    steepness = np.abs(surveys.dips)
    # Databases fill an unknown direction with zeros. Where holes really run level, it may be true.
    is_zeros = (surveys.azimuths == 0) & (surveys.dips == 0)
    is_placeholder = is_zeros & ~is_zeros.all() & ~(~is_zeros & (steepness < _NEARLY_LEVEL)).any()
    return (
        ~is_placeholder
        & (surveys.depths >= 0)
        & ((steepness == 90) | ((steepness < 90) & has_azimuth))
    )


def _headings(surveys: Surveys) -> Floats:
    return directions(np.nan_to_num(surveys.azimuths), surveys.dips)


def _stations_by_hole(surveys: Surveys, collared: Integers, problems: Problems) -> Stations:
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
