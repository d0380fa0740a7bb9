import pytest

from tests.fakes.slack import SlackFake
from tests.fakes.telegram import TelegramFake


@pytest.fixture(params=[SlackFake, TelegramFake], ids=["slack", "telegram"])
def platform(request):
    """Each platform's fake in turn, with its flood limits on."""
    with request.param() as fake:
        yield fake
