import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("OREFIELD_DATA"):
        pytest.skip("OREFIELD_DATA doesn't name the folder of public data")
    return Path(os.environ["OREFIELD_DATA"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)
