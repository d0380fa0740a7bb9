"""Posting a note to a WeCom group robot or a Slack incoming webhook."""

import json
from urllib.parse import urlsplit

from ragbots_core.answers.splitting import split_text, utf8_length
from ragbots_core.concurrency import Deadline
from ragbots_core.errors import BackendError
from ragbots_core.settings.limits import Limits
from ragbots_core.text import excerpt
from ragbots_core.transport import Request, Transport, json_body

_WECOM_BYTES = 2048
_REPLY_BYTES = 65_536


async def notify(transport: Transport, url: str, text: str, limits: Limits) -> None:
    """Post plain text, in which nothing can mention anyone."""
    with Deadline(limits.silence_seconds, "The hand-off webhook did not answer in time.").enforced():
        if "/cgi-bin/webhook/" not in urlsplit(url).path:
            escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            await _post(transport, url, {"text": escaped, "mrkdwn": False, "unfurl_links": False}, limits)
            return
        inert = text.replace("@", "@\u200b").replace("<", "<\u200b")
        for part in split_text(inert, _WECOM_BYTES, utf8_length):
            reply = await _post(transport, url, {"msgtype": "text", "text": {"content": part}}, limits)
            # WeCom refuses with HTTP 200.
            if json.loads(reply).get("errcode"):
                raise BackendError(f"The WeCom robot refused the message: {excerpt(reply)}")


async def _post(transport: Transport, url: str, body: object, limits: Limits) -> str:
    request = Request("POST", url, limits, {"Content-Type": "application/json"}, json_body(body))
    async with transport.open(request) as response:
        reply = (await response.read(_REPLY_BYTES)).decode(errors="replace")
    if response.status != 200:
        raise BackendError(f"The hand-off webhook answered HTTP {response.status}: {excerpt(reply, 100)}")
    return reply
