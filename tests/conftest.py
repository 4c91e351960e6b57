import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of outside data, with `cohorts/` and `fhir/` in it. It is never committed."""
    folder = Path(os.environ.get("COVID_RISK_TEST_DATA", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip("no outside cohorts or FHIR samples: set COVID_RISK_TEST_DATA to their folder")
    return folder
