"""Removing a model's reasoning."""

import re

from ragbots_core.answers.code import CodeMap

TAGS = ("<think>", "</think>", "<retrieving>", "</retrieving>")
_TAG = re.compile("<(/?)(think|retrieving)>")


def without_thinking(text: str) -> str:
    """Drop each reasoning block. One left open runs to the end; a lone closing tag takes all before it."""
    # Reasoning may hold half a code block, so the leading block goes before code is looked for.
    if leading := _TAG.match(text.lstrip()):
        text = text.partition(f"</{leading[2]}>")[2]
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
