"""orefield:sampledata"""

from ..district import District
from ..grades.porphyry import Porphyry
from ..grades.synthetic_porphyry import make_porphyry
from ..progress import Progress
from ..synthetic import make_district


def run(seed: int, progress: Progress) -> tuple[District, Porphyry]:
    progress.stage("Making up a district", 0, 1)
    return make_district(seed), make_porphyry(seed)
