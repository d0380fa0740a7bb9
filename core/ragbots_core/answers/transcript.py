"""A model's text as it arrives, and the drafts and the answer that come of it."""

import re
from collections.abc import Mapping

from ragbots_core.answers.citations import cite, without_markers
from ragbots_core.answers.code import CodeMap
from ragbots_core.answers.thinking import TAGS, past_leading_thinking, without_thinking
from ragbots_core.errors import BackendError
from ragbots_core.events import Answer, Draft, Passage
from ragbots_core.text import clean, excerpt

MAX_CHARACTERS = 200_000
_OPENING_CHARACTERS = 1000
_ERROR = "**ERROR**"
_HELD_BACK = {whole[:length] for whole in (*TAGS, _ERROR) for length in range(1, len(whole))}
_LONGEST_HELD = max(map(len, _HELD_BACK))


class Transcript:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._visible = False
        self._opening = ""
        """How the text starts after its reasoning, so that waiting for the first word never rereads it all."""

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def is_just(self, text: str) -> bool:
        return len(self._pieces) == 1 and self._pieces[0].strip() == text

    def append(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)
        if self._length > MAX_CHARACTERS:
            raise BackendError(f"The answer is over the limit of {MAX_CHARACTERS:,} characters.")
        if not self._visible:
            self._opening = past_leading_thinking(self._opening + clean(text))[:_OPENING_CHARACTERS]

    def replace(self, text: str) -> None:
        # A new list: drafts already handed out still read the old one.
        self._pieces, self._length, self._opening = [], 0, ""
        self.append(text)

    def draft(self) -> Draft | None:
        """The text as it stands, or None while nothing has been fit to show."""
        pieces, count = self._pieces, len(self._pieces)
        self._visible = self._visible or bool(visible_text(self._opening))
        return Draft(lambda: visible_text("".join(pieces[:count]))) if self._visible else None

    def answer(self, passages: Mapping[int, Passage]) -> Answer:
        """The finished answer. Raises `BackendError` for a failure that was dressed as one."""
        raw = clean(self.text)
        text = without_thinking(raw)
        answer = cite(text, passages)
        # An error that interrupts the reasoning is removed with it, and leaves no text.
        suspect = text if answer.text else raw
        if (start := _error_start(suspect)) is not None:
            raise BackendError(f"RAGFlow's model failed: {excerpt(suspect[start + len(_ERROR) :].lstrip(': '))}")
        if not answer.text:
            raise BackendError("The answer came back empty. Check the model provider in RAGFlow's log.")
        return answer


def visible_text(raw: str) -> str:
    """What may be shown of an unfinished text: no reasoning, error, marker, or the start of any."""
    text = without_thinking(clean(raw))
    text = text[: _error_start(text)]
    for length in range(_LONGEST_HELD, 0, -1):
        if text[-length:] in _HELD_BACK:
            text = text[:-length]
            break
    return without_markers(text).strip()


def _error_start(text: str) -> int | None:
    if _ERROR not in text:
        return None
    code = CodeMap(text, open_fence=False)
    # Without a colon it is only RAGFlow's when it starts a line or ends the text so far.
    found = re.finditer(r"(?m)^\*\*ERROR\*\*|\*\*ERROR\*\*(?::|\Z)", text)
    return next((match.start() for match in found if match.start() not in code), None)
