"""Markdown as Slack messages and streams."""

import html
import re
from dataclasses import dataclass
from functools import cached_property

from ragbots.slack.sanitising import inert_text, sanitise
from ragbots_core.answers.code import last_block_start
from ragbots_core.answers.dialect import CODE_SPAN, LABEL
from ragbots_core.answers.plain import plain_text
from ragbots_core.answers.splitting import split_markdown, utf16_length
from ragbots_core.text import clean

__all__ = ["MAX_LENGTH", "GrowingDraft", "Part", "render", "sanitise", "stream_text"]

MAX_LENGTH = 12_000
MAX_PLAIN_LENGTH = 40_000
"""Slack cuts a longer `text` short without an error."""
_SMALLEST_LIMIT = 500
# What can make plain text several times as long as its Markdown: tables, escapes and rules.
_SWELLS = re.compile(r"[|&<>]|---|___|\*\*\*")

# A stream waits for this many characters at most, so that an unmatched bracket cannot stall it.
_LONGEST_WAIT = 600
_OPEN_CONSTRUCT = re.compile(
    rf"\\.|{CODE_SPAN}|(?P<open>`|<[^<>]*\Z|!?\[{LABEL}(?:\[[^\]]*|\](?:\((?:[^()]|\([^()]*\)?)*)?)?\Z)"
)
_ONLY_MARKERS = re.compile(r"[\s\d.)>#*+`~|:-]*")


@dataclass(frozen=True)
class Part:
    """One message. `markdown` is for a markdown block or `markdown_text`."""

    markdown: str

    @cached_property
    def plain(self) -> str:
        """The fallback for `text`. It spells out links and table headers, so it can be the longer of the two."""
        return _plain(self.markdown)


def render(markdown: str, limit: int = MAX_LENGTH) -> list[Part]:
    """The messages for an answer, each `markdown` within `limit`; none if it is blank."""
    parts = [Part(part) for part in split_markdown(sanitise(markdown), limit, utf16_length)]
    if limit > _SMALLEST_LIMIT and any(_SWELLS.search(p.markdown) and len(p.plain) > MAX_PLAIN_LENGTH for p in parts):
        return render(markdown, limit // 2)
    return parts


def _plain(sanitised: str) -> str:
    # Escaping protects the fallback, so it can do without most of the hidden characters.
    text = plain_text(sanitised).replace("\u200b", "")
    return html.escape(inert_text(text), quote=False) if text.strip() else "…"


class GrowingDraft:
    """`stream_text` for one answer's successive drafts, with each finished block sanitised only once."""

    def __init__(self) -> None:
        self._source = self._sanitised = ""

    def stream_text(self, draft: str) -> str:
        if not draft.startswith(self._source):
            self._source = self._sanitised = ""
        rest = draft[len(self._source) :]
        if finished := rest[: last_block_start(rest)]:
            self._source += finished
            self._sanitised += sanitise(finished) + "\n" * finished[len(finished.rstrip()) :].count("\n")
        return (self._sanitised + stream_text(rest[len(finished) :])).rstrip()


def stream_text(draft: str) -> str:
    """The sanitised draft without the tail that more text could still change.

    A stream can only append. This is nearly always a prefix of the result for a longer draft, and of
    `sanitise` for the whole answer; the caller must handle the rare exception.
    """
    settled, newline, line = clean(draft).rpartition("\n")
    earliest = max(0, len(line) - _LONGEST_WAIT)
    end = len(line)
    # The last word may yet become an address, a mention or `__init__`.
    while end > earliest and "!" <= line[end - 1] <= "~":
        end -= 1
    for match in _OPEN_CONSTRUCT.finditer(line, 0, end) if len(line) < MAX_LENGTH else ():
        if match["open"] and match.start() >= earliest:
            end = match.start()
            break
    line = line[:end].rstrip("!*")
    return sanitise(settled + newline + ("" if _ONLY_MARKERS.fullmatch(line) else line))
