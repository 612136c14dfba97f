"""All that the holes have shown of a deposit's domains."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...drillholes.runs import touches_next
from ...geostats.variogram import Variogram
from ...runtime.arrays import Floats, Integers
from ...samples import Samples
from ...tables.names import listed
from .geometry import Geometry
from .populations import SHELL

_RICHEST_BESIDE_BARREN = 0.95


@dataclass(frozen=True)
class Geology:
    """Composites in hole order, with each one's domain and the run of the `geometry` that it is in.

    `groups` are by domain, as `soft_groups` gives them, and so are any typed `variograms`.
    """

    samples: Samples
    labels: Integers
    runs: Integers
    groups: Integers
    geometry: Geometry
    variograms: Mapping[int, Variogram]

    def notes(self) -> list[str]:
        samples, domains, notes = self.samples, self.geometry.logs.domains, []
        if SHELL in samples.fields:
            poorest = samples.values[samples.domains[:, -1] == 1].min()
            notes.append(
                f"Ore and waste are plainly two populations, so a grade shell parts them. The "
                f"poorest composite in it has {poorest:.3g}."
            )
        notes += self.sheet_notes()
        titles = np.array(domains.titles())
        for group in np.flatnonzero(np.bincount(self.groups) > 1):
            joined = listed(titles[self.groups == group].tolist())
            notes.append(f"Grades are estimated across the contacts between these: {joined}.")
        return notes

    def sheet_notes(self) -> list[str]:
        names, counts = self.geometry.logs.domains.names, Counter(self.geometry.sheets.classes)
        return [
            f"{names[field][number]} is modelled as {count} sheet{'s' * (count > 1)}."
            for (field, number), count in counts.items()
        ]

    def unseen_grades(self, cutoff: float) -> Floats:
        """By domain, how much its barren core may really hold: what the core beside it assays."""
        samples, is_barren = self.samples, ~self.samples.is_assayed
        before = np.flatnonzero(touches_next(samples) & np.diff(is_barren))
        beside = samples.values[before + is_barren[before]]
        grade = float(np.quantile(beside, _RICHEST_BESIDE_BARREN)) if len(beside) else np.inf
        has_barren = np.bincount(self.labels, is_barren, len(self.groups)) > 0
        return np.where(has_barren, min(grade, cutoff / 2), samples.floor)
