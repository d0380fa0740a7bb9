"""Reasoning, markers and errors in a text that arrives in pieces."""

import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragbots_core.answers import transcript as module
from ragbots_core.answers.citations import cite
from ragbots_core.answers.transcript import Transcript
from ragbots_core.errors import BackendError
from ragbots_core.events import Passage

PASSAGES = {0: Passage("Ten days", "a.pdf", 7), 1: Passage("Ask HR", "b.txt")}


def fed(pieces, cumulative=False):
    transcript, drafts = Transcript(), []
    for piece in itertools.accumulate(pieces) if cumulative else pieces:
        (transcript.replace if cumulative else transcript.append)(piece)
        drafts.append(transcript.draft())
    return transcript, [draft.text for draft in drafts if draft]


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("Ten days [ID:0]. Ask HR ##1$$. See x[3] [ID:7]", "Ten days [1]. Ask HR [2]. See x[3]"),
        ("B [ID:1][ID:0] [ID:1], A 【ID：0】 [ID:0, ID:1]", "B [1][2], A [2][1]"),
        ("Employee (ID: 42) left (ID: 0)", "Employee (ID: 42) left [1]"),
        ("25 [ID:0](days)", "25 [1] (days)"),
        ("Use `[ID:0]` [ID:0]\n```\n##1$$ <think>\n```", "Use `[ID:0]` [1]\n```\n##1$$ <think>\n```"),
        ("## Title\nCut [ID:", "## Title\nCut"),
        ("musing</think>Yes", "Yes"),
        ("<retrieving>a</retrieving>\n<think>```\nb</think>Yes <think>c</think>\n```\nx\n```", "Yes \n```\nx\n```"),
        ("Yes<think>never closed", "Yes"),
        ("The log says `**ERROR**: full`; an **ERROR** is bad", "The log says `**ERROR**: full`; an **ERROR** is bad"),
    ],
)
def test_the_finished_text(raw, text):
    assert fed([raw])[0].answer(PASSAGES).text == text


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("Partial text\n**ERROR**: detail", "failed: detail"),
        ("Requests for**ERROR**: detail", "failed: detail"),
        ("<think>Let me**ERROR**: detail", "failed: detail"),
        ("<think>musing</think>\n", "empty"),
        ("<think>musing", "empty"),
        ("[ID:9]", "empty"),
    ],
)
def test_a_failure_is_raised_and_never_drafted(raw, cause):
    transcript, drafts = fed(raw)
    assert not re.search(r"\*|detail|musing", "".join(drafts))
    with pytest.raises(BackendError, match=cause):
        transcript.answer(PASSAGES)


def test_uncited_chunks_give_three_documents_at_most():
    passages = dict(enumerate(Passage("x", f"{name}.pdf", page) for page, name in enumerate("aabcd", 1)))
    answer = cite("Yes.", passages)
    assert not answer.cited
    assert [(source.document, source.page) for source in answer.sources] == [
        ("a.pdf", None),
        ("b.pdf", 3),
        ("c.pdf", 4),
    ]


WORDS = st.sampled_from(["word ", "年假。", "\n", "a<b "])
MARKERS = st.sampled_from(["[ID:0]", " ##1$$", "【ID:1】", "[ID:0, ID:1]", " [ID:77]"])
THOUGHTS = st.builds(
    "<{0}>SECRET{1}SECRET</{0}>".format,
    st.sampled_from(["think", "retrieving"]),
    st.sampled_from(["", "\n```\n", "[ID:1]", "<br>", "</thin", "x" * 1500]),
)


@given(
    st.lists(THOUGHTS, max_size=2),
    st.lists(WORDS | MARKERS | st.just("<think>SECRET</think>"), max_size=8),
    st.lists(st.integers(1, 9) | st.just(700), min_size=1, max_size=6),
    st.booleans(),
)
def test_no_cut_shows_reasoning_or_half_a_marker(thoughts, parts, sizes, cumulative):
    raw = "".join([*thoughts, "Yes ", *parts, " end"])
    edges = list(itertools.takewhile(len(raw).__gt__, itertools.accumulate(itertools.cycle(sizes), initial=0)))
    transcript, drafts = fed([raw[start:stop] for start, stop in itertools.pairwise([*edges, None])], cumulative)
    assert not re.search(r"[SI#$\[\]【/>]|<[tr]", "".join(drafts))
    answer = transcript.answer(PASSAGES)
    assert answer == fed([raw])[0].answer(PASSAGES)
    assert drafts[-1].split() == re.sub(r" ?\[\d\]", "", answer.text).split()


@pytest.mark.parametrize(
    "pieces",
    [
        ["<think>", *["step<br> "] * 3000, "</think>", *["word "] * 3000],
        [*["<think>step</think>"] * 3000, "word"],
        [*["\n"] * 3000, "word"],
    ],
    ids=["long reasoning", "many blocks", "blank lines"],
)
def test_drafts_that_nobody_reads_cost_linear_work(pieces, monkeypatch):
    scanned, clean = [], module.clean
    monkeypatch.setattr(module, "clean", lambda text: scanned.append(len(text)) or clean(text))
    transcript = Transcript()
    for piece in pieces:
        transcript.append(piece)
        draft = transcript.draft()
    assert draft.text.startswith("word")
    assert sum(scanned) < 10 * len(transcript.text)
