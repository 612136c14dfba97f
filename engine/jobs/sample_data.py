"""orefield:sampledata"""

from ..district import District
from ..progress import Progress
from ..synthetic import make_district


def run(seed: int, progress: Progress) -> District:
    progress.stage("Making up a district", 0, 1)
    return make_district(seed)
