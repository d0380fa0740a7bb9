"""Keeps ChatGPT-on-WeChat from sending files that a reply merely names.

The host searches the raw reply, code included, and sends any local path or URL that it finds.
"""

import re

_JOINER = "\u2060"
_EXTENSION = r"\.(?=jpe?g|png|gif|webp|mp4|avi|mov|wmv|flv)"
_MEDIA_DOT = re.compile(_EXTENSION, re.I)
_FROM_URL_TO_SPACE = re.compile(r"https?://\S+", re.I)
_URL_OR_DOT = re.compile(rf"(?P<url>https?://[^\s)\]>\"，。；、）]+)|{_EXTENSION}", re.I)
_SCHEME_OF_LOOKALIKE = re.compile(rf"(?<![(<])https?://(?=[\w.-]*{_EXTENSION})", re.I)
_LABELLED_PATH = re.compile(r"(\[(?:图片|视频)):")
_TAG = re.compile(r"<(?=img|video)", re.I)
_SOURCE = re.compile(r"src=[\"']", re.I)


def without_media(text: str) -> str:
    """The same Markdown or plain text to a reader, with working links, but nothing for the host to send."""
    # The host takes https://www.movies.example for a video. Without a scheme it is still a link.
    text = _SCHEME_OF_LOOKALIKE.sub("", text)
    text = _FROM_URL_TO_SPACE.sub(lambda run: _URL_OR_DOT.sub(_hide_extension, run[0]), text)
    text = _LABELLED_PATH.sub(r"\1：", text)
    if _SOURCE.search(text):
        text = _TAG.sub("<" + _JOINER, text)
    return "\n".join(_break_images(line) for line in text.split("\n"))


def _hide_extension(match: re.Match[str]) -> str:
    return _MEDIA_DOT.sub("%2E", match[0]) if match["url"] else "." + _JOINER


def _break_images(line: str) -> str:
    head, target, tail = line.rpartition("](")
    return head.replace("![", f"!{_JOINER}[") + target + tail
