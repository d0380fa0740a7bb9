"""Reading the frames of a chat completion, in every dialect.

Up to 0.23 each frame holds the whole text. From 0.24 frames carry `final`: the others append, and the final
one replaces the text unless it is empty. The frame says which it is, so an upgrade cannot be misread.
"""

from typing import Any

from ragbots_core.answers.transcript import Transcript
from ragbots_core.errors import BackendError
from ragbots_core.events import Passage
from ragbots_core.ragflow.envelopes import unwrap
from ragbots_core.ragflow.references import passages_in
from ragbots_core.text import excerpt


class Completion:
    def __init__(self) -> None:
        self.transcript = Transcript()
        self.passages: dict[int, Passage] = {}
        self.message_id = ""
        self.thinking = False
        self.searched_in_vain = False
        """RAGFlow said in so many words that it retrieved nothing."""
        self.ended = False

    def read(self, frame: Any) -> None:
        data = unwrap(frame) if isinstance(frame, dict) else None
        if data is True:
            self.ended = True
        elif not (isinstance(data, dict) and isinstance(data.get("answer") or "", str)):
            raise BackendError("RAGFlow sent a frame of an unknown shape.")
        else:
            self.message_id = excerpt(data["id"], 64) if data.get("id") and not self.message_id else self.message_id
            self.read_reference(data.get("reference"))
            self._read_text(data, data.get("answer") or "")

    def read_reference(self, reference: Any) -> None:
        self.passages.update(passages_in(reference))
        if isinstance(reference, dict) and reference.get("total") == 0:
            self.searched_in_vain = not self.passages

    def read_delta(self, data: dict[str, Any], text: str) -> None:
        """Append, unless the flags on this or an earlier frame mark it as reasoning."""
        flagged = data.get("start_to_think") or data.get("end_to_think")
        if flagged:
            self.thinking = not data.get("end_to_think")
        elif not self.thinking:
            self.transcript.append(text)

    def check_ended(self) -> None:
        if not self.ended:
            raise BackendError("RAGFlow's stream was cut short before the answer ended.")

    def _read_text(self, data: dict[str, Any], text: str) -> None:
        if data.get("final") is False:
            self.read_delta(data, text)
        elif text:
            self.transcript.replace(text)
