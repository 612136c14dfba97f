"""orefield:sampledata"""

from ..datasets.district import District
from ..datasets.porphyry import Porphyry
from ..datasets.synthetic_district import make_district
from ..datasets.synthetic_porphyry import make_porphyry
from ..runtime.progress import Progress


def run(seed: int, progress: Progress) -> tuple[District, Porphyry]:
    progress.stage("Making up a district", 0, 1)
    return make_district(seed), make_porphyry(seed)
