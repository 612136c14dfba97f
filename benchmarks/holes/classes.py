"""How often a year's Indicated ore, and a quarter's Measured ore, is within 15% of the truth."""

import itertools

import numpy as np

from ...engine.datasets.drilling import Programme
from ...engine.datasets.ground import KINDS, make_deposit
from ...engine.parallel import spread
from ...engine.resources.classes import TOLERANCE
from ...engine.resources.panels import panels
from ...engine.runtime.arrays import Floats
from ..support.timing import header, row
from .known_truth import Truth, drilled_resource

_PATTERNS = ("wide", "infill", "close", "tight")


def class_errors(kind: str, pattern: str, seed: int) -> tuple[list[Floats], Floats]:
    """For Measured and Indicated, each volume's error in tonnes and metal. Also ore by class."""
    truth = Truth(make_deposit(kind, seed))
    resource = drilled_resource(truth.deposit, Programme(pattern), seed)
    parcels, cutoff = resource.parcels(), resource.cutoff
    centres = resource.footprint.grid.numbered_centres(parcels.blocks)
    ore = (
        resource.statement.weighing.tonnes(parcels) * parcels.shares * (parcels.grades[0] >= cutoff)
    )
    stated = np.array([ore, ore * parcels.grades[0]]).mean(axis=1) * parcels.weights
    is_first = np.zeros(len(centres), dtype=bool)
    is_first[np.unique(parcels.blocks, return_index=True)[1]] = True
    true = np.array(truth.in_blocks(centres, cutoff)) * parcels.weights * is_first
    errors: list[Floats] = []
    for number, years in enumerate((0.25, 1), 1):
        own = np.flatnonzero(parcels.classes == number)
        count = int(stated[0, own].sum() / (years * resource.classification.production))
        volumes = (
            [own[some] for some, _ in panels(centres[own], stated[0, own], count)] if count else []
        )
        found = [stated[:, some].sum(axis=1) / true[:, some].sum(axis=1) - 1 for some in volumes]
        errors.append(np.reshape(found, (-1, 2)))
    return errors, np.bincount(parcels.classes, stated[0], 4)[1:] / stated[0].sum()


def main(seeds: range = range(100, 103)) -> None:
    header(
        "Deposit",
        "Ore that is Indicated or better: " + ", ".join(_PATTERNS),
        "Indicated years",
        "Tonnes, metal within 15%",
        "Measured quarters",
        "Tonnes, metal within 15%",
    )
    cases = list(itertools.product(KINDS, _PATTERNS, seeds))
    results = dict(zip(cases, spread(_errors_of, cases, in_processes=True), strict=True))
    for kind in (*KINDS, "All"):
        own = {case: found for case, found in results.items() if kind in (case[0], "All")}
        shares = [
            np.mean([ore[:2].sum() for case, (_, ore) in own.items() if case[1] == p])
            for p in _PATTERNS
        ]
        cells = []
        for number in (1, 0):
            within = np.abs(np.vstack([errors[number] for errors, _ in own.values()])) <= TOLERANCE
            cells += [
                str(len(within)),
                "{:.0%}, {:.0%}".format(*within.mean(axis=0)) if len(within) else "",
            ]
        row(kind.capitalize(), ", ".join(f"{share:.0%}" for share in shares), *cells)


def _errors_of(case: tuple[str, str, int]) -> tuple[list[Floats], Floats]:
    return class_errors(*case)
