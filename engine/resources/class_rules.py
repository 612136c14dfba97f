"""The rules by which blocks are proposed as Measured, Indicated or Inferred."""

from dataclasses import dataclass

# A block's class is its place here, from 1.
CLASSES = ("Measured", "Indicated", "Inferred", "Unclassified")
CLASS_COLOURS = ("#c23b3b", "#4a9f5b", "#7fa8d9", "#d0d4d8")


@dataclass(frozen=True)
class ClassRules:
    """`production` is in tonnes of ore a year, and the others are the widest spacings of holes.

    Those that are None are worked out, but then all that is not Indicated is Inferred.
    """

    production: float | None = None
    measured: float | None = None
    indicated: float | None = None
    inferred: float | None = None
