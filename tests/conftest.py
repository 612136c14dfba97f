import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

LONGEST = {"tutorials", "demo", "models", "tonnes", "setup", "cluster", "comparison"}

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


def pytest_collection_modifyitems(items):
    """The longest files go first, so that both test processes end at about the same time."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in LONGEST)
