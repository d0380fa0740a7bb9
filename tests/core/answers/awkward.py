"""Markdown that renderers get wrong, and a strategy that makes more."""

from hypothesis import settings
from hypothesis import strategies as st

FAMILY = "👨‍👩‍👧‍👦"

CORPUS = [
    "## Leave\n\nYou get **25 days** [1]. See `hr.py`, *now*.\n\n1. Ask\n   - your lead\n2. Wait\n\n"
    "[1] leave_policy.pdf, p. 12\n[2] [wiki](https://wiki.example.com/a_(b))",
    f"**粗体：**文字，以及**“引号”**之后。{FAMILY}🇨🇳\n\n"
    "| 类型 | 天数 |\n|---|--:|\n| 年假 | 5<br>10 |\n\n请看报告.md。",
    "Use Map<K,V> in __init__.py:\n\n- step\n  ```python\n  x = a[0](b)  # <@U1>\n  ```\n\n> quoted **text**\n> on",
    "Hi <!everyone> <@U1> <#C1> <https://evil.example|bank.com> @here @admin_team /start tg://user?id=1",
    "![chart](https://evil.example/a.png) [https://bank.com](https://evil.example) [x](tg://resolve)\n"
    "[1]: https://evil.example/b.png\n![1] and ![x](/etc/passwd) done",
]
PREFIXES = [text[:end] for text in CORPUS for end in range(len(text) + 1)]

_FRAGMENTS = [
    *"*_`[]()<>!|\\#&~:-@/. \n\t",
    *["**", "```", "~~~", "\n\n", "\n- ", "\n> ", "\n1. ", "\n```\n", "\n|a|b|\n|-|-|\n", "](", "![", "]:"],
    *[
        "word",
        "x",
        "中文",
        "。",
        FAMILY,
        "🇨🇳",
        "e\u0301",
        "<br>",
        "&lt;",
        "&#10;",
        "<!here>",
        "<@U1>",
        "@admin",
    ],
    *["https://a.example.com/p.png", "tg://x", "[a](https://b.example.com)", "report.md", " /start "],
]
generated = st.lists(st.sampled_from(_FRAGMENTS), max_size=40).map("".join)
seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def letters(text):
    return "".join(character for character in text if character.isalnum())
