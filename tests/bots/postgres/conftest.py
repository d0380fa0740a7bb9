import pytest

from tests.fakes.postgres import temporary_database


@pytest.fixture
def url():
    with temporary_database() as url:
        yield url
