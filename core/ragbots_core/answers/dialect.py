"""Where our Markdown departs from CommonMark, as markdown-it rules.

Each departure either keeps text that CommonMark would swallow or keeps parsing linear.
"""

import re
import unicodedata

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

# A quote takes one level and a list two. Deeper markers stay text; markdown-it would drop the content.
_DEEPEST = 16

# Brackets nest three deep at most, so a run of `[` is not scanned again from each one.
LABEL = r"(?:\\.|[^\[\]\\]|\[(?:\\.|[^\[\]\\]|\[(?:\\.|[^\[\]\\])*\])*\])*"
DUNDER = r"__[A-Za-z0-9]\w{0,80}?__(?![A-Za-z0-9])|_[A-Za-z0-9]\w{0,80}?_(?=\.[A-Za-z0-9])"
CODE_SPAN = r"(?<!`)(?P<ticks>`{1,8})(?!`).+?(?<!`)(?P=ticks)(?!`)"
LINE_BREAK = re.compile(r"<br ?/?>", re.I)

_LINK = re.compile(rf"\[{LABEL}\]\(\s*<?(?:https?://|mailto:)", re.I | re.S)
_IMAGE = re.compile(rf"!\[{LABEL}\]\(", re.S)
_AUTOLINK = re.compile(r"<(?:(?:https?://|mailto:)[^\s<>|]+|\w[\w.+-]*@[\w.-]+)>", re.I)
_DUNDER = re.compile(DUNDER, re.A)
_URL = re.compile(r"://[\w.~:/?#@%=+-]*[A-Za-z0-9/]", re.A)
_OPERATOR = re.compile(r"(?<=[A-Za-z0-9])\*(?=[A-Za-z0-9])|(?<=\d)\*\*(?=\d)|(?<=/)\*(?=[/.])")
_CELL_EDGE = re.compile(rf"\\.|{CODE_SPAN}|\|")
_COLUMN_RULE = re.compile(r":?-+:?")


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def build_parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": False})
    # Models indent to nest and write `---` to divide; `[1]: x` is a source, not a definition.
    parser.disable(["code", "lheading", "reference"])
    blocks, inline = parser.block.ruler, parser.inline.ruler
    blocks.at("table", _table, {"alt": ["paragraph"]})
    blocks.at("blockquote", _quote, {"alt": ["paragraph", "blockquote", "list"]})
    blocks.before("blockquote", "too_deep", _too_deep)
    inline.at("emphasis", _emphasis)
    inline.at("link", _link)
    inline.at("image", _image)
    inline.at("autolink", _angle_bracket)
    inline.push("bare_url", _bare_url)
    # The rules above choose what is a link. An image with any address is reduced to its alt text.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level >= _DEEPEST and rules_block.paragraph(state, start, end, silent)


def _quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A quote ends at the first line without `>`. Looking for lazy continuations is quadratic."""
    if not rules_block.blockquote(state, start, end, True):
        return False
    if silent:
        return True
    stop = start + 1
    while stop < end and state.sCount[stop] >= state.blkIndent and _line(state, stop).startswith(">"):
        stop += 1
    last, state.lineMax = state.lineMax, stop
    rules_block.blockquote(state, start, stop, False)
    state.lineMax = last
    return True


def _cells(row: str) -> list[str]:
    edges = [-1, *(edge.start() for edge in _CELL_EDGE.finditer(row) if edge[0] == "|"), len(row)]
    cells = [row[edges[i] + 1 : edges[i + 1]].strip() for i in range(len(edges) - 1)]
    return cells[0 if cells[0] else 1 : None if cells[-1] else -1]


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One token holds the rows. Unlike GitHub's tables, surplus cells and pipes in code are kept."""

    def is_row(number: int) -> bool:
        return number < end and state.sCount[number] >= state.blkIndent and "|" in _line(state, number)

    if not (is_row(start) and is_row(start + 1)):
        return False
    rules = _cells(_line(state, start + 1))
    if not rules or not all(_COLUMN_RULE.fullmatch(rule) for rule in rules):
        return False
    if _line(state, start).startswith((">", "- ", "* ", "```", "~~~")):
        return False
    if not silent:
        stop = start + 2
        while is_row(stop):
            stop += 1
        token = state.push("table", "table", 0)
        token.map = [start, stop]
        token.meta = {"lines": [_line(state, number) for number in range(start, stop)]}
        token.meta["rows"] = [_cells(row) for i, row in enumerate(token.meta["lines"]) if i != 1]
        state.line = stop
    return True


def _literal(state: StateInline, match: re.Match[str] | None, silent: bool) -> bool:
    if match is None:
        return False
    if not silent:
        state.push("text", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _bare_url(state: StateInline, silent: bool) -> bool:
    """Underscores and tildes in an address are part of it."""
    return _literal(state, _URL.match(state.src, state.pos, state.posMax), silent)


def _emphasis(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    if silent or source[start] not in "*_":
        return False
    literal = _DUNDER if source[start] == "_" else _OPERATOR
    if _literal(state, literal.match(source, start, state.posMax), silent):
        return True
    first = len(state.delimiters)
    rules_inline.emphasis.tokenize(state, silent)
    before = source[start - 1] if start else " "
    after = source[state.pos] if state.pos < state.posMax else " "
    # Chinese has no spaces, so CommonMark's punctuation rule would refuse `**粗体：**文字`.
    if source[start] == "*" and (is_wide(before) or is_wide(after)):
        for delimiter in state.delimiters[first:]:
            delimiter.open = not after.isspace()
            delimiter.close = not before.isspace()
    return True


def _link(state: StateInline, silent: bool) -> bool:
    """Other schemes and `handlers[0](event)` stay text."""
    return bool(_LINK.match(state.src, state.pos, state.posMax)) and rules_inline.link(state, silent)


def _image(state: StateInline, silent: bool) -> bool:
    return bool(_IMAGE.match(state.src, state.pos, state.posMax)) and rules_inline.image(state, silent)


def _angle_bracket(state: StateInline, silent: bool) -> bool:
    if state.env.get("cell") and (tag := LINE_BREAK.match(state.src, state.pos, state.posMax)):
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = tag.end()
        return True
    return bool(_AUTOLINK.match(state.src, state.pos, state.posMax)) and rules_inline.autolink(state, silent)
