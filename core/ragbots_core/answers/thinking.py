"""Removing a model's reasoning."""

import re

from ragbots_core.answers.code import CodeMap

TAGS = ("<think>", "</think>", "<retrieving>", "</retrieving>")
_TAG = re.compile("<(/?)(think|retrieving)>")
_LEADING = re.compile(r"(?s)(?:\s*(?:<(think|retrieving)>.*?</\1>|</(?:think|retrieving)>))*\s*")
_LONGEST_TAG = max(map(len, TAGS))


def past_leading_thinking(text: str) -> str:
    """What follows the reasoning that a text starts with. A block still open shrinks to what may yet close it."""
    text = _LEADING.sub("", text, count=1)
    return tag[0] + text[tag.end() :][-_LONGEST_TAG:] if (tag := _TAG.match(text)) else text


def without_thinking(text: str) -> str:
    """Drop each reasoning block. One left open runs to the end; a lone closing tag takes all before it."""
    # Reasoning may hold half a code block, so the leading blocks go before code is looked for.
    text = past_leading_thinking(text)
    if not _TAG.search(text):
        return text
    code = CodeMap(text, open_fence=False)
    kept: list[str] = []
    start, inside = 0, ""
    for tag in _TAG.finditer(text):
        closing, name = tag.groups()
        if inside:
            if closing and name == inside:
                start, inside = tag.end(), ""
        elif tag.start() in code:
            continue
        elif closing:
            kept, start = [], tag.end()
        else:
            kept.append(text[start : tag.start()])
            inside = name
    return "".join(kept) + ("" if inside else text[start:])
