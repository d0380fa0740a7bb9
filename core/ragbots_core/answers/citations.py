"""From RAGFlow's markers and chunks to numbered sources."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from ragbots_core.answers.code import CodeMap
from ragbots_core.events import Answer, Outcome, Passage, Source

MOST_CONSULTED = 3
_IDS = r" ?ID ?[:：] ?\d{1,12}(?: ?[,，] ?(?:ID ?[:：] ?)?\d{1,12}){0,20} ?"
# RAGFlow itself repairs the last two forms, but only in a final text that newer versions no longer send.
_MARKER = re.compile(rf"##\d{{1,12}}\$\$|\[{_IDS}\]|【{_IDS}】|\({_IDS}\)")
_RUN = re.compile(rf"(?: ?(?:{_MARKER.pattern}))+")
_UNFINISHED = re.compile(r" ?(?:#{1,2}(?:\d+\$?)?|[\[【(] ?(?:I(?:D ?(?:[:：][\d ,，ID:：]*)?)?)?)\Z")
_CUT_OFF = re.compile(r" ?(?:##\d+\$|[\[【] ?ID ?[:：][\d ,，]*)\Z")
_NUMBER = re.compile(r"\d+")
_LONGEST_MARKER = 400


def cite(text: str, passages: Mapping[int, Passage]) -> Answer:
    """Number the sources in order of first use. A marker that points at no chunk is dropped."""
    cited: dict[object, list[Passage]] = {}

    def numbered(run: str) -> str:
        numbers: dict[int, None] = {}
        for index in map(int, _NUMBER.findall(run)):
            if passage := passages.get(index):
                group = cited.setdefault(_page_of(passage), [])
                if passage not in group:
                    group.append(passage)
                numbers[list(cited).index(_page_of(passage)) + 1] = None
        if not numbers:
            # "Employee (ID: 42)" is prose.
            return run if run.lstrip().startswith("(") else ""
        return " " * run.startswith(" ") + "".join(f"[{number}]" for number in numbers)

    text = _rewrite(_trim_end(text, _CUT_OFF), numbered).strip()
    if cited:
        return Answer(Outcome.ANSWERED, text, _numbered(cited.values()))
    consulted: dict[str, list[Passage]] = {}
    for passage in passages.values():
        consulted.setdefault(passage.document_id or passage.document, []).append(passage)
    return Answer(Outcome.ANSWERED, text, _numbered(list(consulted.values())[:MOST_CONSULTED]), cited=False)


def without_markers(text: str) -> str:
    """For drafts: which markers hold, and their numbers, is known only when the references arrive."""
    return _rewrite(_trim_end(text, _UNFINISHED), lambda run: "")


def _page_of(passage: Passage) -> object:
    return (passage.document_id or passage.document, passage.page)


def _numbered(groups: Iterable[list[Passage]]) -> tuple[Source, ...]:
    sources = []
    for number, group in enumerate(groups, 1):
        source = Source(number, group[0].document, group[0].page, group[0].url, tuple(group))
        sources.append(source if len({passage.page for passage in group}) == 1 else replace(source, page=None))
    return tuple(sources)


def _rewrite(text: str, rewrite: Callable[[str], str]) -> str:
    code = CodeMap(text, open_fence=True)

    def rewritten(run: re.Match[str]) -> str:
        if run.end() - 1 in code:
            return run[0]
        new = rewrite(run[0])
        # "[1](days)" would be a link.
        return new + " " * (new.endswith("]") and text.startswith("(", run.end()))

    return _RUN.sub(rewritten, text)


def _trim_end(text: str, tail: re.Pattern[str]) -> str:
    found = tail.search(text, max(0, len(text) - _LONGEST_MARKER))
    return text[: found.start()] if found else text
