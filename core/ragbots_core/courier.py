"""What core needs from the platforms besides a reply."""

from collections.abc import Sequence
from typing import Protocol

from ragbots_core.events import Button
from ragbots_core.questions import Address, Question


class Courier(Protocol):
    async def send(self, platform: str, address: Address, markdown: str, buttons: Sequence[Button] = ()) -> list[str]:
        """Post in any chat, and return the ids of the messages. Raises `RagbotsError` if it cannot."""

    async def download(self, question: Question, limit: int) -> bytes:
        """The bytes of the question's attachment. Raises `RagbotsError` beyond `limit` bytes."""
