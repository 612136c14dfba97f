"""Every choice of a simulation. Plain DS, the paper's variants and our default are all settings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The defaults suit an image that is built from the samples. Lengths are in cells."""

    knowledge_driven: bool = True  # the path follows Eqs. 1-4, and is otherwise random
    adaptive: bool = True  # the neighbourhood follows Eqs. 5-8, and is otherwise a fixed square

    nodes: int = 24
    radius: int = 32
    # The first candidate this near is taken. Distances are shares of the image's range, or of the
    # nodes for classes.
    threshold: float = 0.0
    scan_fraction: float = 0.5
    most_candidates: int | None = 1024

    textured: bool = True  # normal scores, and a kriged image with its error simulated back in
    keeps_histogram: bool = True  # cells take that image's values by rank, as without samples
    guide_weight: float = 0.15  # of the kriged map in the distance
    distance_power: float = 2.0  # nodes count by 1 / distance to this power
    sample_weight: float = 3.0  # and samples this many times more
    coarse_levels: int = 4  # every 16th cell goes first, then every 8th, and so on
    coarse_effort: float = 1.0  # each coarser level scans this many times as many candidates
    peak_effort: float = 16.0  # and a cell in a rich peak up to this many times
    sweeps: int = 0  # over each full grid of every 4th cell or coarser
    continuations: int = 0  # nodes whose own sources are tried too, moved by their offsets

    low_zone_quantile: float = 0.5  # V_upper of Eq. 2
    low_zone_rises: bool = False  # as the paper's text says, where Eq. 2 as printed falls
    value_weight_bounds: tuple[float, float] = (0.05, 5.0)
    least_spatial_weight: float = 0.01
    short_range: float | None = None  # Eq. 3's 800 m. None derives it from the samples

    variance_thresholds: tuple[float, float] = (0.1, 1.0)  # of standardised values
    # What the radius and the nodes are multiplied by in uniform, complex and skewed ground.
    radius_factors: tuple[float, float, float] = (1.5, 0.75, 1.2)
    node_factors: tuple[float, float, float] = (1.25, 0.75, 1.1)
    feedback_intervals: tuple[int, int, int] = (16, 4, 8)  # in cells simulated nearby, likewise


RECOMMENDED = Settings()
# A drawn or measured image has shapes, which take more finding than a Gaussian texture does.
WITH_AN_IMAGE = Settings(coarse_levels=2, coarse_effort=4, continuations=4)
FOR_CLASSES = Settings(nodes=32, distance_power=1, coarse_levels=3, coarse_effort=4, sweeps=3)
PUBLISHED = Settings(
    nodes=40,
    radius=20,
    threshold=0.1,
    most_candidates=None,
    textured=False,
    keeps_histogram=False,
    guide_weight=0,
    distance_power=0,
    sample_weight=1,
    coarse_levels=0,
)
# The paper's variants, by whether the path and the neighbourhood are KD-ADS's.
VARIANTS = {
    "DS": (False, False),
    "DS + knowledge-driven path": (True, False),
    "DS + adaptive neighbourhood": (False, True),
    "KD-ADS": (True, True),
}


def protocol_settings(protocol: str, has_image: bool, are_classes: bool) -> Settings:
    if protocol == "published":
        return PUBLISHED
    return FOR_CLASSES if are_classes else WITH_AN_IMAGE if has_image else RECOMMENDED
