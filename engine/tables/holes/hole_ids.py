"""Matches hole ids between tables."""

import re
from collections import Counter

import numpy as np

from ...runtime.arrays import Integers
from ..column import Column
from ..labels import label_classes
from ..names import folded

NO_HOLE = -1
_WHOLE_NUMBER = re.compile(r"0*(\d+?)([.,]0+)?")


class HoleIds:
    """Numbers the holes as they are met, starting with the collar table's."""

    def __init__(self, collars: Column) -> None:
        self.names = list(label_classes(collars)[1])
        self._by_key = {folded(name): number for number, name in enumerate(self.names)}
        # A spreadsheet turns 007 into 7. That is the same hole, unless the collars have both.
        counts = Counter(map(_as_number, self._by_key))
        self._by_number = {
            _as_number(key): hole
            for key, hole in self._by_key.items()
            if counts[_as_number(key)] == 1
        }

    def of(self, column: Column) -> Integers:
        """Each row's hole, or NO_HOLE where the id is empty."""
        codes, names = label_classes(column)
        holes = np.array([*map(self._number, names), NO_HOLE])
        return holes[np.nan_to_num(codes, nan=-1).astype(int)]

    def _number(self, name: str) -> int:
        key = folded(name)
        if key not in self._by_key:
            self._by_key[key] = self._by_number.get(_as_number(key), len(self.names))
            if self._by_key[key] == len(self.names):
                self.names.append(name)
        return self._by_key[key]


def _as_number(key: str) -> str:
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key
