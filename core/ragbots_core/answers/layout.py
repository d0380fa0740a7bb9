"""Markdown laid out as styled text, for platforms without lists, headings or tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, zip_longest

from markdown_it.token import Token

from ragbots_core.answers.dialect import is_wide
from ragbots_core.answers.links import is_misleading, is_own_address
from ragbots_core.answers.markdown import block_tokens, inline_tokens
from ragbots_core.text import clean

_STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
_PHONE_COLUMNS = 40
# A header is repeated in every row, so a long one would drown the values.
_LONGEST_HEADER = 80


@dataclass(frozen=True)
class Span:
    """Text in one style. `styles` holds bold, italic, strikethrough, code, pre (a code block) or quote."""

    text: str
    styles: frozenset[str] = frozenset()
    url: str = ""
    language: str = ""


def lay_out(markdown: str) -> list[Span]:
    """The spans' texts, joined, are the whole visible answer."""
    page = _Page()
    for token in block_tokens(clean(markdown)):
        page.read(token)
    return page.spans


def inline_spans(content: str, *, cell: bool = False) -> list[Span]:
    spans: list[Span] = []
    depths = dict.fromkeys(_STYLES.values(), 0)
    styles: frozenset[str] = frozenset()
    url, label_start = "", 0
    for token in _without_images(inline_tokens(content, cell=cell)):
        if token.tag in _STYLES:
            depths[_STYLES[token.tag]] += token.nesting
            styles = frozenset(style for style, depth in depths.items() if depth > 0)
        elif token.type == "link_open":
            url, label_start = str(token.attrs["href"]), len(spans)
        elif token.type == "link_close":
            spans[label_start:] = _linked(spans[label_start:], url)
            label_start = len(spans)
        elif token.tag == "br":
            spans.append(Span("\n", styles))
        elif token.content:
            text = clean(token.content.replace("\r", "\n"))
            spans.append(Span(text, styles | {"code"} if token.type == "code_inline" else styles))
    runs = groupby(spans, key=lambda span: (span.styles, span.url))
    return [Span("".join(span.text for span in run), *key) for key, run in runs]


def _without_images(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.type == "image":
            yield from (t for t in _without_images(token.children or []) if t.tag != "a")
        else:
            yield token


def _linked(label: list[Span], url: str) -> list[Span]:
    text = text_of(label)
    if not text.strip():
        return [*label, Span(url, url=url)]
    if is_misleading(text, url):
        return [*label, Span(" ("), Span(url, url=url), Span(")")]
    return [replace(span, url=url) for span in label]


def text_of(spans: list[Span]) -> str:
    return "".join(span.text for span in spans)


def spell_out(label: list[Span], url: str) -> list[Span]:
    """A link as unlinked text: `label (url)`."""
    spans = [replace(span, url="") for span in label]
    if url and not is_own_address(text_of(label), url):
        spans.append(Span(f" ({url.removeprefix('mailto:')})", label[-1].styles & {"quote"}))
    return spans


def _styled(spans: list[Span], style: str) -> list[Span]:
    return [replace(span, styles=span.styles | {style}) for span in spans]


def _joined(groups: list[list[Span]], separator: str) -> list[Span]:
    return [span for group in groups for span in (Span(separator), *group)][1:]


def _width(spans: list[Span]) -> int:
    return sum(2 if is_wide(character) else 1 for character in text_of(spans))


def _table(cells: list[list[str]]) -> list[Span]:
    """Rows of `header: value`, as columns do not line up in a proportional font."""
    header, *rows = [[inline_spans(cell, cell=True) for cell in row] for row in cells]
    header = [_styled(name, "bold") for name in header]
    if not rows or any(_width(name) + sum(len(s.url) for s in name) > _LONGEST_HEADER for name in header):
        return _joined([_joined(row, " | ") for row in (header, *rows)], "\n")
    records = [
        [
            [*name, Span(": "), *value] if name else value
            for name, value in zip_longest(header[: len(row)], row)
            if value
        ]
        for row in rows
    ]
    records = [record for record in records if record]
    lines = [_joined(record, " | ") for record in records]
    if all(_width(line) <= _PHONE_COLUMNS and "\n" not in text_of(line) for line in lines):
        body = _joined(lines, "\n")
    else:
        body = _joined([_joined(record, "\n") for record in records], "\n\n")
    used = {column for row in rows for column, value in enumerate(row) if value}
    unused = [name for column, name in enumerate(header) if name and column not in used]
    return _joined([group for group in (body, _joined(unused, " | ")) if group], "\n")


@dataclass
class _List:
    written: str = ""
    number: int = 0

    def marker(self, item: Token) -> str:
        if not item.info:
            return "• "
        # `1. 1. 1.` counts up; other numbers are the author's.
        self.number = self.number + 1 if item.info == self.written else int(item.info)
        self.written = item.info
        return f"{self.number}{item.markup} "


@dataclass
class _Page:
    spans: list[Span] = field(default_factory=list)
    lists: list[_List] = field(default_factory=list)
    markers: list[str] = field(default_factory=list)
    quotes: int = 0
    heading: bool = False
    gap: str = "\n\n"

    def read(self, token: Token) -> None:
        if token.type in ("bullet_list_open", "ordered_list_open"):
            self.lists.append(_List())
        elif token.type in ("bullet_list_close", "ordered_list_close"):
            self.lists.pop()
            self.gap = self.gap if self.lists else "\n\n"
        elif token.type == "list_item_open":
            self.markers.append(self.lists[-1].marker(token))
        elif token.type == "list_item_close" and self.markers:
            self._write([Span("")])
        elif token.tag == "blockquote":
            self.quotes += token.nesting
        elif token.type.startswith("heading"):
            self.heading = token.nesting > 0
        elif token.type == "inline":
            spans = inline_spans(token.content)
            self._write(_styled(spans, "bold") if self.heading else spans)
        elif token.type == "table":
            self._write(_table(token.meta["rows"]))
        elif token.type == "hr":
            self._write([Span("———")])
        elif token.type == "fence":
            self._write_code(token)

    def _write_code(self, fence: Token) -> None:
        code = fence.content.strip("\n")
        language, _, rest = fence.info.strip().partition(" ")
        # A model sometimes starts the code on the fence's own line.
        if rest or len(language) > 32 or not language.isascii():
            code, language = f"{fence.info.strip()}\n{code}".rstrip("\n"), ""
        if code.strip():
            if self.markers:
                self._write([Span("")])
            self._write([Span(code, frozenset({"pre"}), language=language)], indented=False)

    def _write(self, spans: list[Span], *, indented: bool = True) -> None:
        if not spans:
            return
        if self.spans:
            within_quote = self.quotes and "quote" in self.spans[-1].styles
            self.spans.append(Span(self.gap, frozenset({"quote"} if within_quote else ())))
        if self.lists and indented:
            margin = "   " * (len(self.lists) - len(self.markers)) + "".join(self.markers)
            spans = [Span(margin), *spans]
        self.spans += _styled(spans, "quote") if self.quotes else spans
        self.markers.clear()
        self.gap = "\n" if self.lists else "\n\n"
