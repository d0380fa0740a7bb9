"""Markdown that Slack can render but that cannot notify, fetch or disguise anything.

The text is edited in place rather than parsed and rewritten, so that a growing draft keeps its start.
Slack's parser may disagree with ours about what is code, so dangerous forms are broken in code too.
"""

import re

from ragbots_core.answers.dialect import CODE_SPAN, DUNDER, LABEL, LINE_BREAK, is_wide
from ragbots_core.answers.layout import inline_spans, text_of
from ragbots_core.answers.links import is_misleading
from ragbots_core.answers.markdown import block_tokens
from ragbots_core.text import clean

_BREAK = "\u200b"

_CONTROL = re.compile(
    r"<(?!https?://[^\s<>|\\&\[`]+>|!--|!doctype |!\[CDATA)"
    r"(?=\\?[!@#]|&#?\w+;|[\w+.-]+://|mailto:|tel:|[\w-]+[./][^\s<>|]*\|)",
    re.I,
)
# Outside code, `<std::string>` and `<a|b>` would be links. In code they must copy cleanly.
_ANGLE_LINK = re.compile(
    rf"\\[\\`]|{CODE_SPAN}|(?P<angle><)(?!https?://)(?=[a-z][\w+.-]*:[^\s<>]*>|[^\s<>|]+\|[^<>]*>)", re.I
)
_BROADCAST = re.compile(r"(?<![A-Za-z0-9])@(?=(?:everyone|channel|here)(?![A-Za-z0-9]))", re.I)
_OTHER_SCHEME = re.compile(r"(?<=[a-z0-9])(?<!\bhttp)(?<!\bhttps):(?=//)", re.I | re.A)
_FETCHING_TAG = re.compile(r"<(?=(?:img|a|video|iframe)[\s/])", re.I)

_TARGET = r"(?:[^\s()<>\\]|\([^\s()<>\\]*\))*"
_TITLE = r"(?: +\"[^\"\n]*\")?"
_LINK = rf"(?P<image>!?)\[(?P<label>{LABEL})\]\((?P<url>{_TARGET}){_TITLE}\)"
_PROSE = re.compile(
    rf"(?P<escaped>\\[^\]])|(?P<code>{CODE_SPAN})|{_LINK}|(?P<target>\]\()"
    r"|https?://[\w.~:/?#@%&=+-]+"
    rf"|(?<![A-Za-z0-9_])(?P<dunder>{DUNDER})|(?P<stars>\*+)",
    re.A,
)
_LIVE_URL = re.compile(r"https?://[^/?#]|mailto:.", re.I)
# `handlers[0](event)` has no address in it, so it may stay as written.
_TARGET_IN_CODE = re.compile(r"\](?=\((?![\w ,.*'\"=+-]*\))|: *<?(?:[\w+.-]+:\S|//))")
_DEFINITION = re.compile(r"^(?:[\s>*+\d.)-]*\[|(?=[^\s>*+\d.)-]))(?:\\.|[^\[\]\\])*\](?=:)|^[\s>*+\d.)-]*\](?=:)")
_OWN_LINE = re.compile(r"[ \t>]*(?:[-+*] |\d{1,9}[.)] |#{1,6} |\||```|~~~|$)")


def inert_text(text: str) -> str:
    """Break what Slack makes live even in escaped text: `@here` and links of other schemes."""
    return _OTHER_SCHEME.sub(":" + _BREAK, _BROADCAST.sub("@" + _BREAK, text))


def sanitise(markdown: str) -> str:
    """Make mentions, images and links other than http(s) and mailto inert, and keep line breaks."""
    text = clean(markdown).rstrip()
    lines = text.split("\n")
    kinds = [""] * len(lines)
    for token in block_tokens(text):
        if token.map and token.type in ("fence", "table", "heading_open", "hr"):
            start, end = token.map
            kinds[start:end] = [token.type] * (end - start)
    result = []
    for line, kind, following in zip(lines, kinds, [*lines[1:], ""], strict=True):
        if kind == "fence":
            result.append(_code(line))
            continue
        edited = _prose(LINE_BREAK.sub("; ", line) if kind == "table" else line).rstrip()
        # Without two trailing spaces, Markdown joins a line to the next.
        joined = not kind and edited and not _OWN_LINE.match(following)
        result.append(edited + "  " if joined else edited)
    return _CONTROL.sub("<" + _BREAK, "\n".join(result))


def _code(code: str) -> str:
    return _TARGET_IN_CODE.sub("]" + _BREAK, code)


def _prose(line: str) -> str:
    pieces: list[str] = []
    done = 0
    bold = False
    for match in _PROSE.finditer(line):
        pieces.append(_words(line[done : match.start()]))
        done = match.end()
        if match["code"]:
            pieces.append(_code(match[0]))
        elif match["url"] is not None:
            pieces.append(_link(match))
        elif match["target"]:
            pieces.append(f"]{_BREAK}(")
        elif match["dunder"]:
            pieces.append(match[0].replace("_", r"\_"))
        elif match["stars"] in ("**", "***"):
            pieces.append(_bold_mark(match, closing=bold))
            bold = not bold
        else:
            pieces.append(match[0])
    pieces.append(_words(line[done:]))
    line = _ANGLE_LINK.sub(lambda match: match[0] + _BREAK if match["angle"] else match[0], _joined(pieces))
    return _DEFINITION.sub(rf"\g<0>{_BREAK}", line)


def _joined(pieces: list[str]) -> str:
    """Join without forming a link or an image where an image's brackets were removed."""
    result = [""]
    for piece in filter(None, pieces):
        if result[-1][-1:] + piece[0] in ("![", "]("):
            result.append(_BREAK)
        result.append(piece)
    return "".join(result)


def _words(text: str) -> str:
    return _FETCHING_TAG.sub("<" + _BREAK, inert_text(text)) if text else ""


def _link(match: re.Match[str]) -> str:
    url = match["url"]
    label = _words(match["label"]).replace("](", f"]{_BREAK}(").replace("![", f"!{_BREAK}[")
    label = re.sub(DUNDER, lambda name: name[0].replace("_", r"\_"), label, flags=re.A)
    if match["image"]:
        return label
    if not _LIVE_URL.match(url):
        return f"[{label}]{_BREAK}({_words(url).replace('](', f']{_BREAK}(')})"
    url = url.replace("[", "%5B").replace("]", "%5D").replace("`", "%60").replace("|", "%7C")
    # An unpaired backtick could hide the bracket that we took for the label's start.
    if is_misleading(text_of(inline_spans(match["label"])), url) or label.count("`") % 2:
        return f"{label} ({url})"
    return f"[{label}]({url})" if label.strip() else url


def _bold_mark(match: re.Match[str], *, closing: bool) -> str:
    """CommonMark refuses `**粗体：**文字` unless something parts the stars from the punctuation."""
    before = match.string[max(match.start() - 1, 0) : match.start()] or " "
    after = match.string[match.end() : match.end() + 1] or " "
    inner, outer = (before, after) if closing else (after, before)
    if inner.isalnum() or inner.isspace() or not outer.isalnum() or not (is_wide(inner) or is_wide(outer)):
        return match[0]
    return _BREAK + match[0] if closing else match[0] + _BREAK
