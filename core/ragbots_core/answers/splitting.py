"""Long answers as several messages. Only white space at a cut is dropped.

A measure must add up over characters and count each as one or more.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from markdown_it.token import Token

from ragbots_core.answers.boundaries import best_cut
from ragbots_core.answers.dialect import CODE_SPAN, LABEL
from ragbots_core.answers.markdown import block_tokens, close_fence
from ragbots_core.text import clean

Measure = Callable[[str], int]

_URL = r"https?://[!-~]+"
_WHOLE_IN_TEXT = re.compile(rf"{_URL}|\[\d+\]")
_WHOLE_IN_MARKDOWN = re.compile(
    rf"\\.|&#?\w+;|{CODE_SPAN}|!?\[{LABEL}\](?:\((?:[^()\n]|\([^()\n]*\))*\))?|<?{_URL}"
    r"|\*\*[^\s*](?:[^*\n]|\*(?!\*))*\*\*+|\*[^\s*][^*\n]*\*|~~[^~\n]+~~"
    # The middle of a line would read as a block marker at the start of a part.
    r"|(?<=[^\n]) (?:[-+*>#]+|\d{1,9}[.)]) |[^\n`~] ?(?:`{3,}|~{3,})"
)
_BLANK_LINES = re.compile(r"\A\s*\n")


def utf8_length(text: str) -> int:
    return len(text.encode("utf-8", "surrogatepass"))


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def reach(text: str, start: int, limit: int, measure: Measure) -> int:
    """The furthest end for which `text[start:end]` fits."""
    ends = range(start + 1, min(len(text), start + limit) + 1)
    if ends and measure(text[start : ends[-1]]) <= limit:
        return ends[-1]
    fitting = bisect_right(ends, limit, key=lambda end: measure(text[start:end]))
    if not fitting:
        raise ValueError(f"A limit of {limit} is too small for one character; raise it.")
    return start + fitting


def split_text(text: str, limit: int, measure: Measure = len) -> list[str]:
    """Non-blank parts of plain text, each within `limit`."""
    return _tidy(_pieces(text, limit, measure, _WHOLE_IN_TEXT))


def split_markdown(markdown: str, limit: int, measure: Measure = len) -> list[str]:
    """Non-blank parts, each within `limit` and valid alone.

    A code block or table that fits one part is never cut. A longer one gets its fence or header in
    every part.
    """
    markdown = close_fence(clean(markdown))
    if measure(markdown) <= limit:
        return _tidy([markdown])
    parts: list[list[str]] = []
    room = 0
    for in_place, alone in _segments(markdown, limit, measure):
        if parts and in_place is not None and measure(in_place) <= room:
            parts[-1].append(in_place)
            room -= measure(in_place)
        else:
            parts.append([alone])
            room = limit - measure(alone)
    return _tidy(["".join(part) for part in parts])


def _tidy(pieces: list[str]) -> list[str]:
    return [_BLANK_LINES.sub("", piece).rstrip() for piece in pieces if piece.strip()]


def _pieces(text: str, limit: int, measure: Measure, whole: re.Pattern[str]) -> list[str]:
    """Consecutive slices that avoid cutting a match of `whole`."""
    inside = bytearray(len(text) + 1)
    if measure(text) > limit:
        for match in whole.finditer(text):
            inside[match.start() + 1 : match.end()] = b"\1" * (len(match[0]) - 1)
    pieces, start = [], 0
    while start < len(text):
        end = reach(text, start, limit, measure)
        if end < len(text):
            end = best_cut(text, start, end, lambda cut: not inside[cut])
        pieces.append(text[start:end])
        start = end
    return pieces


def _segments(markdown: str, limit: int, measure: Measure) -> Iterator[tuple[str | None, str]]:
    """Each segment as it follows the one before (None if it may not), and as it starts a part."""
    lines = [line + "\n" for line in markdown.split("\n")]
    done = 0
    blocks = block_tokens(markdown) if re.search(r"```|~~~|\|", markdown) else []
    for token in [*blocks, Token("end", "", 0, map=[len(lines), len(lines)])]:
        if token.type not in ("fence", "table", "end") or token.map is None:
            continue
        start, end = token.map
        for piece in _pieces("".join(lines[done:start]), limit, measure, _WHOLE_IN_MARKDOWN):
            yield piece, piece
        done = end
        if token.type == "end":
            return
        source = "".join(lines[start:end])
        pieces = (_code_pieces if token.type == "fence" else _table_pieces)(token, limit, measure)
        if len(pieces) == 1 and not token.level:
            yield source, pieces[0]
            continue
        # Alone, a nested block loses its margin, but not the list marker on its first line.
        first = token.markup if token.type == "fence" else token.meta["lines"][0]
        marker = lines[start].partition(first)[0].strip(" \t>")
        if marker:
            yield from ((None, piece) for piece in _pieces(marker + "\n", limit, measure, _WHOLE_IN_TEXT))
        yield from ((None, piece) for piece in pieces) if marker or len(pieces) > 1 else [(source, pieces[0])]


def _framed(head: str, body: str, tail: str, limit: int, measure: Measure, whole: re.Pattern[str]) -> list[str]:
    if measure(head + body + tail) <= limit:
        return [head + body + tail]
    room = limit - measure(head + "\n" + tail)
    # A frame that leaves no room is not worth repeating.
    if room < max(limit // 4, 4):
        return _pieces(head + body + tail, limit, measure, whole)
    pieces = _pieces(body, room, measure, whole)
    return [head + piece.removesuffix("\n") + "\n" + tail for piece in pieces]


def _code_pieces(fence: Token, limit: int, measure: Measure) -> list[str]:
    marks = fence.markup
    # Once cut, a line of the code might begin with the fence's own marks.
    if marks in fence.content:
        marks = marks[0] + max(re.findall(f"{marks[0]}+", fence.content), key=len)
    return _framed(f"{marks}{fence.info}\n", fence.content, marks + "\n", limit, measure, _WHOLE_IN_TEXT)


def _table_pieces(table: Token, limit: int, measure: Measure) -> list[str]:
    header, rule, *rows = [line + "\n" for line in table.meta["lines"]]
    head = header + rule
    room = limit - measure(head)
    if room < limit // 4:
        return _pieces(head + "".join(rows), limit, measure, _WHOLE_IN_MARKDOWN)
    pieces: list[str] = []
    group: list[str] = []
    used = 0
    for row in rows:
        size = measure(row)
        if group and used + size > room:
            pieces.append(head + "".join(group))
            group, used = [], 0
        if size > room:
            pieces += _pieces(head + row, limit, measure, _WHOLE_IN_MARKDOWN)
        else:
            group.append(row)
            used += size
    return [*pieces, head + "".join(group)] if group or not pieces else pieces
