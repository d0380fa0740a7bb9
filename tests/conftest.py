import os

import pytest
from hypothesis import HealthCheck, settings

from tests.core.desk import Desk
from tests.fakes.ragflow import FakeRagflow

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def ragflow():
    with FakeRagflow() as fake:
        yield fake


@pytest.fixture
async def desk(ragflow, tmp_path):
    desk = Desk(ragflow, tmp_path)
    yield desk
    if desk.responder:
        await desk.responder.aclose()
