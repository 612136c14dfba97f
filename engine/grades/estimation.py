"""What a user may choose about how grades are estimated. QGIS's own process imports this."""

from collections.abc import Mapping
from dataclasses import dataclass, field

AUTOMATIC, FOREST, KRIGING = "auto", "forest", "kriging"
INVERSE_DISTANCE, NEAREST = "inverse distance", "nearest neighbour"
METHODS = {
    AUTOMATIC: "Automatic",
    FOREST: "Random forest alone",
    KRIGING: "Ordinary kriging",
    INVERSE_DISTANCE: "Inverse distance",
    NEAREST: "Nearest neighbour",
}
SEARCHING = (KRIGING, INVERSE_DISTANCE, NEAREST)


@dataclass(frozen=True)
class Estimation:
    """`variograms` and `ellipsoids` have a line for each domain, such as `Vein: 80, 60, 10`.

    A line with no name serves the other domains. Whatever is left out is fitted or chosen.

    >>> Estimation("kriging", ellipsoids="120, 80, 20, azimuth=40", caps={"Vein": 30}).passes
    (1.0, 2.0)
    """

    method: str = AUTOMATIC
    variograms: str = ""
    ellipsoids: str = ""
    caps: Mapping[str, float] = field(default_factory=dict)
    passes: tuple[float, ...] = (1.0, 2.0)
    most_samples: int = 24
    most_per_hole: int = 6
    fewest_samples: int = 4
    fewest_holes: int = 2
