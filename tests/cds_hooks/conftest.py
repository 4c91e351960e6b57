import pytest

from tests.support.fhir_server import fhir_server
from tests.support.postgres import cluster
from tests.support.service import serve


@pytest.fixture(scope="session")
def listed_server():
    with fhir_server() as server:
        yield server


@pytest.fixture
def fhir(listed_server):
    """The FHIR server on `production`'s list, empty and well behaved."""
    listed_server.reset()
    return listed_server


@pytest.fixture(scope="session")
def production(tmp_path_factory, listed_server):
    site = {
        "public_url": "https://cds.example.org/risk",
        "cors_origins": ["https://ehr.example.org"],
        "metrics_token": "a-token-for-prometheus",
        "fhir": {"servers": [listed_server.base], "deadline_seconds": 1, "max_pages": 12},
    }
    with serve(tmp_path_factory.mktemp("production"), site=site, workers=2) as service:
        yield service


@pytest.fixture(scope="session")
def postgres():
    with cluster() as server:
        yield server
