"""Where text may be cut."""

import re
import unicodedata
from collections.abc import Callable

_JOINER = "\u200d"

# Best first: paragraph, line, sentence, clause, word. A citation stays with its sentence.
_BOUNDARIES = [
    re.compile(pattern)
    for pattern in (
        r"\n[ \t]*\n",
        r"\n",
        r"[.!?][\"'”’)]?(?: ?\[\d+\]){0,9} (?!\[\d)"
        r"|[。！？；…][”’」』）]?(?:\[\d+\]){0,9}(?![\[”’」』）。！？…])",
        r"[，、：]|[ \t]",
    )
]


def best_cut(text: str, start: int, end: int, suits: Callable[[int], bool]) -> int:
    """The most natural cut in `(start, end]`, at a place that `suits` if there is one.

    Only a grapheme longer than the whole range is cut inside.
    """
    # The best boundary is not worth a nearly empty part.
    for earliest in (start + (end - start) // 2, start + (end - start) // 8):
        for boundary in _BOUNDARIES:
            for match in reversed(list(boundary.finditer(text, earliest, end + 1))):
                cut = match.end()
                if cut <= end and suits(cut) and _between_graphemes(text, start, cut):
                    return cut
    for cut in range(end, start + (end - start) // 8, -1):
        if suits(cut) and _between_graphemes(text, start, cut):
            return cut
    return next((cut for cut in range(end, start, -1) if _between_graphemes(text, start, cut)), end)


def _is_flag_letter(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"


def _extends(character: str) -> bool:
    return (
        unicodedata.category(character).startswith("M")
        or character in "\u200c\u200d\u0e33\u0eb3\uff9e\uff9f"
        or "\U0001f3fb" <= character <= "\U0001f3ff"  # skin tones
        or "\U000e0020" <= character <= "\U000e007f"  # tags of regional flags
        or "\u1160" <= character <= "\u11ff"  # Hangul vowels and finals
    )


def _between_graphemes(text: str, start: int, cut: int) -> bool:
    before, after = text[cut - 1], text[cut]
    if before == _JOINER or _extends(after) or before + after == "\r\n":
        return False
    if unicodedata.combining(before) == 9 and after.isalpha():  # a virama joins two consonants
        return False
    first = cut
    while _is_flag_letter(after) and first > start and _is_flag_letter(text[first - 1]):
        first -= 1
    return (cut - first) % 2 == 0
