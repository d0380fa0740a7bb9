import re
from urllib.parse import unquote

import pytest
from hypothesis import given

from ragbots_core.answers.media import without_media
from ragbots_core.answers.plain import plain_text
from tests.core.answers.awkward import PREFIXES, generated, seeded

# Covers every form that ChatGPT-on-WeChat 2.0.8 sends.
SENT = re.compile(
    r"\[(图片|视频):|!\[.*\]\(|<(img|video)[^>]+src=['\"]|https?://\S+\.(jpe?g|png|gif|webp|mp4|avi|mov|wmv|flv)",
    re.I,
)


@pytest.mark.parametrize(
    "text",
    [
        "![x](/some/local/path)",
        "```\n![x](/some/local/path)\n```",
        "Done![1] see [a](/some/local/path)",
        "[图片: /some/local/path] [视频:/some/local/path]",
        "<IMG\nsrc='/some/local/path'> <video src=\"/some/local/path\">",
        "https://x.example，见/some/local/path.PNG",
    ],
)
def test_media_is_inert_and_readable(text):
    assert SENT.search(text)
    assert not SENT.search(without_media(text))
    assert "/some/local/path" in without_media(text)


def test_links_still_lead_to_the_same_place():
    url = "https://x.example/a.png?b=c.mp4"
    assert not SENT.search(without_media(url))
    assert unquote(without_media(url)) == url
    assert without_media("https://www.movies.example/a") == "www.movies.example/a"


def test_other_text_is_untouched():
    text = "vec![1] chart.png\n[a](https://x.example/a.pdf)\n<img>"
    assert without_media(text) == text


def test_no_prefix_sends_media():
    for prefix in PREFIXES:
        assert not SENT.search(without_media(prefix))
        assert not SENT.search(without_media(plain_text(prefix)))


@seeded
@given(generated)
def test_no_generated_text_sends_media(text):
    assert not SENT.search(without_media(text))
