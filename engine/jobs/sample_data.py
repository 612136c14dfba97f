"""orefield:sampledata"""

from ..contract.setting_up import SampleDataSpec
from ..datasets.district import District
from ..datasets.porphyry import Porphyry
from ..datasets.synthetic_district import make_district
from ..datasets.synthetic_porphyry import make_porphyry
from ..runtime.progress import Progress


def run(spec: SampleDataSpec, progress: Progress) -> tuple[District, Porphyry]:
    progress.stage("Making up a district", 0, 1)
    return make_district(spec.seed), make_porphyry(spec.seed)
