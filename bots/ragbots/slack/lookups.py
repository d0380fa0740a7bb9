"""What an event leaves out and Slack can be asked for, once the question is safely stored."""

import asyncio
import logging
import time
from collections import deque
from contextlib import suppress
from dataclasses import replace

from ragbots.platform import PlatformError, Throttled, Unavailable
from ragbots.slack.api import Json, SlackApi
from ragbots.slack.events import CONTINUES_DM, MESSAGE, UNVERIFIED, is_direct
from ragbots.slack.text import decode
from ragbots_core.errors import StorageError
from ragbots_core.questions import Question, Sender
from ragbots_core.responder import Responder
from ragbots_core.text import shorten

log = logging.getLogger(__name__)

_OPTIONAL_SECONDS = 3
_AUDIENCE_SECONDS = 70
_MOST_PEOPLE = 5000
_PERSON_SECONDS = 3600
_THREAD_MESSAGES = 10
_MESSAGE_CHARACTERS = 600
_THREAD_PAGES = 5


class Lookups:
    def __init__(self, api: SlackApi, responder: Responder) -> None:
        self._api = api
        self._responder = responder
        self._people: dict[str, tuple[Sender, float]] = {}

    async def complete(self, question: Question) -> Question:
        """Each lookup may fail alone, and then leaves its part of the question as it was."""
        await self._note_thread(question)
        if UNVERIFIED in question.address.hints:
            question = replace(question, external=await self._is_shared(question.address.chat))
        command = self._responder.command_in(question)
        # Names are shown only in hand-offs, and a locale matters only to a command, which has no language.
        if command or question.replies_to or any(route.handoff for route in self._responder.settings.routes):
            question = replace(question, sender=await self.person(question.sender))
        if command in ("", "ask", "research") and question.addressed and question.replies_to and question.key.thread:
            try:
                async with asyncio.timeout(_OPTIONAL_SECONDS):
                    question = replace(question, context=await self._thread_so_far(question))
            except (PlatformError, StorageError, TimeoutError) as error:
                log.info("slack: answering without the thread's earlier messages. %s", error)
        return question

    async def person(self, sender: Sender) -> Sender:
        known, expires = self._people.get(sender.id, (sender, 0.0))
        if expires > time.monotonic():
            return known
        with suppress(PlatformError, TimeoutError):
            async with asyncio.timeout(_OPTIONAL_SECONDS):
                if (await self._api.identity()).may("users:read"):
                    user = (await self._api.query("users.info", user=sender.id, include_locale="true"))["user"]
                    name = user.get("profile", {}).get("display_name") or user.get("real_name") or sender.name
                    known = Sender(sender.id, name, user.get("locale") or "")
                    if len(self._people) >= _MOST_PEOPLE:
                        del self._people[next(iter(self._people))]
                    self._people[sender.id] = known, time.monotonic() + _PERSON_SECONDS
        return known

    async def _note_thread(self, question: Question) -> None:
        """Under `agent_view` a follow-up comes at the top level or in the answer's thread, and both must continue."""
        address = question.address
        if is_direct(address.chat) and address.thread == address.hints.get(MESSAGE):
            thread = replace(question.key, thread=address.thread).session_id
            save = self._responder.manager.store.memos.save
            with suppress(StorageError):
                await asyncio.to_thread(save, thread, CONTINUES_DM, question.person, "yes")

    async def _is_shared(self, chat: str) -> bool:
        """True also when it cannot be told. Never cached: a channel can be shared at any moment."""
        give_up_at = time.monotonic() + _AUDIENCE_SECONDS
        for pause in (0.5, 2, None):
            try:
                info = (await self._api.query("conversations.info", channel=chat)).get("channel", {})
                # Only a DM may leave the flag out.
                return bool(info.get("is_ext_shared", not info.get("is_im")) or info.get("is_pending_ext_shared"))
            except PlatformError as error:
                wait = error.retry_after if isinstance(error, Throttled) else pause or 0
                if not (pause and isinstance(error, Unavailable)) or time.monotonic() + wait > give_up_at:
                    log.warning("slack: %s counts as shared with outsiders, as it cannot be looked up. %s", chat, error)
                    break
                await asyncio.sleep(wait)
        return True

    async def _thread_so_far(self, question: Question) -> str:
        """The thread's first message and its latest ones, unless the conversation has begun already."""
        chat, identity = question.address.chat, await self._api.identity()
        scopes = ("im:history",) if is_direct(chat) else ("channels:history", "groups:history", "mpim:history")
        recent_turns = self._responder.manager.store.turns.recent
        if not any(map(identity.may, scopes)):
            return ""
        if await asyncio.to_thread(recent_turns, question.key.session_id, 1):
            return ""
        root: list[Json] = []
        latest: deque[Json] = deque(maxlen=_THREAD_MESSAGES)
        arguments = {"channel": chat, "ts": question.replies_to, "latest": question.message_id, "limit": "200"}
        for _ in range(_THREAD_PAGES):
            page = await self._api.query("conversations.replies", **arguments)
            for message in page.get("messages", ()):
                if message.get("ts") == question.replies_to:
                    root = [message]
                elif message.get("ts") != question.message_id:
                    latest.append(message)
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                break
            arguments["cursor"] = cursor
        texts = (decode(message.get("text") or "", identity.user) for message in (*root, *latest))
        return "\n".join(shorten(text, _MESSAGE_CHARACTERS) for text in texts if text)
