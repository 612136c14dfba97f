"""orefield:sampledata"""

from ..datasets.porphyry import Porphyry
from ..datasets.synthetic_porphyry import make_porphyry
from ..district import District
from ..progress import Progress
from ..synthetic import make_district


def run(seed: int, progress: Progress) -> tuple[District, Porphyry]:
    progress.stage("Making up a district", 0, 1)
    return make_district(seed), make_porphyry(seed)
