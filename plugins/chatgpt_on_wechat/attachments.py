"""Files that people send for `/upload`.

Some channels pass a file on as its own message. Others append `[文件: path]` to the next text, which anyone
could also type, so such a path is believed only when the host must have written it.
"""

import json
import re
from pathlib import Path
from typing import Any

from ragbots_core.questions import Attachment

from .host import Message

_REFERENCE = re.compile(r"^\[(文件|图片|视频): ([^\n]+)\]$", re.MULTILINE)
_APPENDING_CHANNELS = ("weixin", "wecom_bot")


def without_references(text: str) -> str:
    """The host's local paths are no part of a question."""
    return _REFERENCE.sub("", text).strip()


def appended_file(message: Message, workspace: Path | None) -> Attachment | None:
    references = [path for kind, path in _REFERENCE.findall(message.text) if kind != "视频"]
    raw = getattr(message.context["msg"], "_rawmsg", None)
    if not (references and workspace and raw) or message.channel_type not in _APPENDING_CHANNELS or _has_bracket(raw):
        return None
    path = Path(references[-1]).resolve()
    return _attachment(path, path.name) if path.parent == (workspace / "tmp").resolve() else None


def sent_file(message: Message) -> Attachment | None:
    """Has the host download a file that arrived as its own message."""
    sent = message.context["msg"]
    sent.prepare()
    path = Path(message.context.content)
    if message.channel_type == "feishu":
        # The host saves it under Feishu's key.
        return _attachment(path, json.loads(sent._rawmsg["message"]["content"])["file_name"])
    return _attachment(path, path.name)


def _attachment(path: Path, name: str) -> Attachment | None:
    return Attachment(name, path.stat().st_size, str(path)) if path.is_file() else None


def _has_bracket(raw: Any) -> bool:
    """Whether anything that the platform delivered could have become a reference."""
    if isinstance(raw, dict | list):
        return any(map(_has_bracket, raw.values() if isinstance(raw, dict) else raw))
    return "[" in str(raw)
