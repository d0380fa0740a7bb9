"""The one Markdown parser, and safe ways to write Markdown for it."""

import re
from urllib.parse import quote

from markdown_it.token import Token

from ragbots_core.answers.dialect import build_parser
from ragbots_core.text import clean

_PARSER = build_parser()

_INLINE_MARKUP = re.compile(
    r"(?P<harmless>(?<=[^\W_])_(?=[^\W_])|(?<=\S )\*(?= \S))"
    r"|[`*_|]|\\(?![^\W_])|~(?=~)|(?<=~)~|(?<=\])\(|&(?=#?\w+;)"
    r"|<(?=https?:|mailto:|br ?/?>|[\w.+-]+@)",
    re.I,
)
_BLOCK_MARKUP = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=>|#{1,6}(?:\s|$)|[-+](?:\s|$)|[-=][-=\s]*$))")
_EDGE_SPACE = re.compile(r"\A\s|\s\Z")
_SURPLUS_NEWLINE = re.compile(r"\A\n+|(?<!\n)(?:\n+\Z|\n{3,})")
_WEB_URL = re.compile(r"https?://[^\s/?#]", re.I)


def block_tokens(markdown: str) -> list[Token]:
    """Parse cleaned text into blocks, leaving their inline content unparsed."""
    tokens: list[Token] = []
    _PARSER.block.parse(markdown if markdown.endswith("\n") else markdown + "\n", _PARSER, {}, tokens)
    return tokens


def inline_tokens(content: str, *, cell: bool = False) -> list[Token]:
    return _PARSER.inline.parse(content, _PARSER, {"cell": cell}, [])


def escape(text: str) -> str:
    """Markdown that renders as exactly `clean(text)`, with as few escapes as that takes."""
    lines = "\n".join(_escape_line(line) for line in clean(text).split("\n"))
    return _SURPLUS_NEWLINE.sub(lambda run: "&#10;" * len(run[0]), lines)


def _escape_line(line: str) -> str:
    line = _INLINE_MARKUP.sub(lambda mark: mark["harmless"] or "\\" + mark[0], line)
    line = _BLOCK_MARKUP.sub(lambda start: start[0] + "\\", line)
    return _EDGE_SPACE.sub(lambda space: f"&#{ord(space[0])};", line)


def link(label: str, url: str) -> str:
    """A one-line link, or the escaped label alone if `url` is not http(s)."""
    url = clean(url).strip()
    if not _WEB_URL.match(url):
        return escape(label)
    text = re.sub(r"[\[\]]", r"\\\g<0>", escape(" ".join(label.split()) or url))
    target = re.sub(r"&(?=#?\w+;)", "&amp;", quote(url, safe="%/:?#@!$&'+,;=~"))
    return f"[{text}]({target})"


def is_closed(fence: Token) -> bool:
    start, end = fence.map or (0, 0)
    return end - start == fence.content.count("\n") + 2


def close_fence(markdown: str) -> str:
    """Close a code fence left open at the end, so that what follows is not code."""
    if "```" not in markdown and "~~~" not in markdown:
        return markdown
    text = clean(markdown)
    last = next((token for token in reversed(block_tokens(text)) if token.nesting >= 0), None)
    if last is None or last.type != "fence" or last.map is None or is_closed(last):
        return markdown
    opening = text.split("\n")[last.map[0]]
    margin = re.sub(r"[^>\s]", " ", opening[: opening.index(last.markup)])
    body = text.rstrip("\n") if last.level else text.removesuffix("\n")
    return f"{body}\n{margin}{last.markup}"
