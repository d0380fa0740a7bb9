import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ragbots_core.errors import BackendError
from ragbots_core.transport.sse import DONE, MAX_EVENT_BYTES, SseDecoder, json_events


async def events_in(*chunks):
    async def arriving():
        for chunk in chunks:
            yield chunk

    return [event async for event in json_events(arriving())]


@given(
    st.lists(st.text("a 年🎉\u2028\x85\r\n:", max_size=8), max_size=5),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", " "]),
    st.sets(st.integers(0, 250)),
)
async def test_events_do_not_depend_on_where_the_bytes_are_cut(texts, end, space, cuts):
    body = "".join(
        f": ping{end}data:{space}{json.dumps(text, ensure_ascii=False)}{end}{end}" for text in texts
    ).encode()
    edges = [0, *sorted(cuts), None]
    assert await events_in(*(body[start:stop] for start, stop in itertools.pairwise(edges))) == texts


async def test_data_lines_are_joined_and_an_unfinished_event_is_dropped():
    assert await events_in(b"event: x\ndata: [1,\ndata: 2]\n\ndata:\n\ndata:[DONE]\n\ndata: 3") == [[1, 2], DONE]


@pytest.mark.parametrize("data", [b"<html>", b"[" * 100_000])
async def test_what_is_not_json_is_named(data):
    with pytest.raises(BackendError, match="not JSON"):
        await events_in(b"data:" + data + b"\n\n")


@pytest.mark.parametrize("piece", [b"x" * 2**20, b"data:" + b"x" * 2**20 + b"\n"], ids=["one line", "many lines"])
def test_an_endless_event_is_refused(piece):
    decoder = SseDecoder()
    with pytest.raises(BackendError, match="over 8 MB"):
        for _ in range(MAX_EVENT_BYTES // 2**20 + 1):
            decoder.feed(piece)
