"""What the jobs that prepare a new user take and give."""

from dataclasses import dataclass

from ..datasets.district import Campaigns, District
from ..datasets.porphyry import Porphyry
from .spec import Spec


@dataclass(frozen=True)
class WarmUpSpec(Spec[None]):
    """It asks nothing."""


@dataclass(frozen=True)
class SampleDataSpec(Spec[tuple[District, Campaigns, Porphyry]]):
    seed: int
