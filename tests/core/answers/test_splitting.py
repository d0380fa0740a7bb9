import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragbots_core.answers.markdown import close_fence
from ragbots_core.answers.splitting import split_markdown, split_text, utf8_length, utf16_length
from tests.core.answers.awkward import FAMILY, PREFIXES, generated, letters, seeded

measures = st.sampled_from([len, utf8_length, utf16_length])


def test_chinese_answer_within_a_byte_limit():
    text = "员工每年享有十天年假。[1]" * 70 + "\n\n[1] 手册.pdf"
    parts = split_text(text, 2048, utf8_length)
    assert len(parts) == 2
    assert parts[0].endswith("。[1]")
    assert utf8_length(parts[0]) <= 2048
    assert "".join(parts) == text


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("One two three.\n\nFour.\nFive six seven", "One two three."),
        ("One two three\nFour. Five six seven", "One two three"),
        ("One two three. Four five six seven", "One two three."),
        ("One two three four fivesixseven", "One two three four"),
    ],
)
def test_the_most_natural_boundary_wins(text, first):
    assert split_text(text, 24)[0] == first


@pytest.mark.parametrize("grapheme", [FAMILY, "🇨🇳", "e\u0301\u0323", "👍🏽", "1️⃣", "\u1112\u1161\u11ab"])
def test_graphemes_stay_whole(grapheme):
    for limit in range(11, 30):
        parts = split_text(grapheme * 30, limit, utf16_length)
        assert "".join(parts) == grapheme * 30
        assert not any(part.replace(grapheme, "") for part in parts)


def test_an_impossible_limit_is_refused():
    with pytest.raises(ValueError, match="too small"):
        split_text("中", 2, utf8_length)


@seeded
@given(generated, st.integers(4, 60), measures)
def test_text_is_complete_and_within_the_limit(text, limit, measure):
    parts = split_text(text, limit, measure)
    assert all(part.strip() and measure(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_long_code_is_fenced_in_every_part():
    code = [f"    line({number})" for number in range(100)]
    parts = [part.split("\n") for part in split_markdown("```py\n" + "\n".join(code), 200)]
    assert all(part[0] == "```py" and part[-1] == "```" for part in parts)
    assert [line for part in parts for line in part[1:-1]] == code


def test_code_that_fits_a_part_is_not_cut():
    code = "```\n" + "line\n" * 15 + "```"
    assert split_markdown("word " * 12 + "\n\n" + code, 100)[1] == code


def test_table_headers_repeat():
    rows = [f"| {number} | x |" for number in range(100)]
    parts = [part.split("\n") for part in split_markdown("| a | b |\n|-|-|\n" + "\n".join(rows), 100)]
    assert all(part[:2] == ["| a | b |", "|-|-|"] for part in parts)
    assert [row for part in parts for row in part[2:]] == rows


@pytest.mark.parametrize("whole", ["[a b c](https://x.example)", "**a b c d**", "`a b c d`"])
def test_inline_markup_is_not_cut(whole):
    for limit in range(40, 60):
        assert sum(part.count(whole) for part in split_markdown(f"{whole} and " * 20, limit)) == 20


def check_markdown(text, limit, measure):
    parts = split_markdown(text, limit, measure)
    assert all(part.strip() and measure(part) <= limit for part in parts)
    remaining = iter(letters("".join(parts)))
    assert all(letter in remaining for letter in letters(text))
    return parts


def test_every_prefix_splits_into_valid_parts():
    for prefix in PREFIXES:
        assert all(close_fence(part) == part for part in check_markdown(prefix, 60, len))


@seeded
@given(generated, st.integers(4, 80), measures)
def test_markdown_is_complete_and_within_the_limit(text, limit, measure):
    check_markdown(text, limit, measure)
