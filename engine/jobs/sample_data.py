"""orefield:sampledata"""

from ..contract.setting_up import SampleDataSpec
from ..datasets.district import Campaigns, District
from ..datasets.porphyry import Porphyry
from ..datasets.synthetic_campaigns import make_campaigns
from ..datasets.synthetic_district import make_district
from ..datasets.synthetic_porphyry import make_porphyry
from ..runtime.progress import Progress


def run(spec: SampleDataSpec, progress: Progress) -> tuple[District, Campaigns, Porphyry]:
    progress.stage("Making up a district", 0, 1)
    district = make_district(spec.seed)
    return district, make_campaigns(district, spec.seed), make_porphyry(spec.seed)
