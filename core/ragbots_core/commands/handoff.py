"""`/human` and `/close`, and the relay between an asker and the staff chat."""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from ragbots_core.admission import Admission
from ragbots_core.answers.plain import plain_text
from ragbots_core.commands import Handler, reference_in
from ragbots_core.commands.knowledge import turn_in_chat, visible_turns
from ragbots_core.conversations import ConversationManager
from ragbots_core.courier import Courier
from ragbots_core.errors import RagbotsError, SettingsError
from ragbots_core.events import Answer, Button, Outcome
from ragbots_core.exchange import Exchange, Refused
from ragbots_core.questions import Address, Question
from ragbots_core.routing import route_for
from ragbots_core.settings.routes import HandoffSettings
from ragbots_core.store import Store
from ragbots_core.store.handoffs import Handoff
from ragbots_core.store.turns import Turn
from ragbots_core.text import shorten
from ragbots_core.webhooks import notify
from ragbots_core.wording import Wording, language_of_locale

log = logging.getLogger(__name__)

_SHARED_TURNS = 3
_SHARED_CHARACTERS = 400


def staff_handoff(store: Store, question: Question, handoff_id: str = "") -> Handoff | None:
    """The hand-off that a message in a staff chat replies to, or that its button names."""
    platform, chats = question.key.platform, (question.key.chat, question.address.chat)
    if handoff_id:
        named = store.handoffs.get(handoff_id)
        return named if named and named.staff_platform == platform and named.staff_chat in chats else None
    posts = (store.handoffs.posted_as(platform, chat, question.replies_to) for chat in dict.fromkeys(chats))
    return next(filter(None, posts), None) if question.replies_to else None


class HandoffCommands:
    def __init__(self, manager: ConversationManager, admission: Admission, courier: Courier | None) -> None:
        self._manager = manager
        self._store = manager.store
        self._admission = admission
        self._courier = courier

    def handlers(self) -> dict[str, Handler]:
        return {"human": self.human, "close": self.close}

    def involving(self, question: Question) -> tuple[Handoff, bool] | None:
        """The hand-off that a message belongs to, and whether staff wrote it."""
        if handoff := staff_handoff(self._store, question):
            return handoff, True
        handoff = self._store.handoffs.open_in(question.key.session_id)
        return (handoff, False) if handoff else None

    async def human(self, exchange: Exchange) -> Answer:
        words, settings = exchange.words, exchange.route.handoff
        if settings is None:
            return words.notice("handoff_none")
        current = await asyncio.to_thread(self._store.handoffs.open_in, exchange.session_id)
        if current and current.id != exchange.question.id:
            return words.notice("handoff_already")
        question, turn_id, turns = await self._subject(exchange)
        await self._admission.count(exchange)
        note = self._note(exchange, question, turns)
        said = []
        if settings.chat:
            if current is None:
                await self._open(exchange, settings, note, question, turn_id)
            said += [words.say("handoff_opened", turns=len(turns)), *exchange.how_to_reply]
        elif settings.webhook:
            try:
                url = settings.webhook.get_secret_value()
                await notify(self._manager.transport, url, plain_text(note), self._manager.settings.limits)
                said.append(words.say("handoff_notified", turns=len(turns)))
            except (RagbotsError, ValueError) as error:
                said.append(words.failure(error, "handoff_undelivered").text)
        if settings.contact:
            said.append(words.say("handoff_contact", contact=settings.contact))
        return Answer(Outcome.NOTICE, "\n\n".join(said), reason="handoff_opened")

    async def relay(self, exchange: Exchange, handoff: Handoff, from_staff: bool) -> Answer:
        question, words = exchange.question, exchange.words
        if not self._still_stands(handoff):
            await asyncio.to_thread(self._store.handoffs.close, handoff)
            return words.notice("handoff_not_open" if from_staff else "handoff_closed")
        if exchange.command == "new" or not exchange.argument:
            return words.notice("handoff_already" if exchange.command == "new" else "text_only")
        try:
            await (self._relay_to_asker if from_staff else self._relay_to_staff)(exchange, handoff)
        except RagbotsError as error:
            return words.failure(error, "handoff_undelivered")
        if question.attachment:
            return words.aside("handoff_no_file")
        bystander = not from_staff and question.addressed and question.person != handoff.asker.person
        return words.aside("handoff_passed") if bystander else Answer(Outcome.SILENT)

    async def close(self, exchange: Exchange) -> Answer:
        handoff_id, _ = reference_in(exchange.argument)
        as_staff = await asyncio.to_thread(staff_handoff, self._store, exchange.question, handoff_id)
        handoff = as_staff or await asyncio.to_thread(self._store.handoffs.open_in, exchange.session_id)
        if handoff is None or not await asyncio.to_thread(self._store.handoffs.close, handoff):
            return exchange.words.aside("handoff_not_open")
        if as_staff:
            await self._announce(handoff, asker="handoff_closed")
            return exchange.words.notice("handoff_closed_staff")
        await self._announce(handoff, staff="handoff_closed_staff")
        return exchange.words.notice("handoff_closed")

    async def close_timed_out(self) -> None:
        for handoff in await asyncio.to_thread(self._store.handoffs.timed_out):
            if await asyncio.to_thread(self._store.handoffs.close, handoff):
                await self._announce(handoff, asker="handoff_timed_out", staff="handoff_closed_staff")

    async def close_those_of(self, person: str) -> None:
        for handoff in await asyncio.to_thread(self._store.handoffs.unclosed_of, person):
            await self._announce(handoff, staff="handoff_closed_staff")

    async def _relay_to_staff(self, exchange: Exchange, handoff: Handoff) -> None:
        exchange.require(exchange.route)
        posted = await self._tell_staff(handoff, self._quote("handoff_from_asker", exchange, handoff))
        await asyncio.to_thread(self._store.handoffs.link, handoff, posted)

    async def _relay_to_asker(self, exchange: Exchange, handoff: Handoff) -> None:
        question, words = exchange.question, exchange.words
        await self._tell_asker(handoff, self._quote("handoff_from_staff", exchange, handoff))
        await asyncio.to_thread(
            self._store.handoffs.save_reply, handoff, question.id, question.person, exchange.argument
        )
        buttons = [Button(words.plain("button_close"), f"/close #{handoff.id}")]
        if (route := route_for(self._manager.settings, handoff.asker)) and route.teach:
            buttons.insert(0, Button(words.plain("button_teach"), f"/teach #{question.id}"))
        # Only the bot's messages lead to the asker: staff who reply to one another are talking among themselves.
        posted = await self._tell_staff(handoff, words.say("handoff_sent"), buttons)
        await asyncio.to_thread(self._store.handoffs.link, handoff, posted)

    def _quote(self, key: str, exchange: Exchange, handoff: Handoff) -> str:
        sender = exchange.question.sender
        return self._words(handoff).say(key, name=sender.name or sender.id, text=exchange.argument)

    async def _subject(self, exchange: Exchange) -> tuple[str, str, list[Turn]]:
        """The question to pass on, its turn, and the turns to share. A button works only for who asked."""
        turn_id, typed = reference_in(exchange.argument)
        idle_since = time.time() - self._manager.settings.limits.idle_seconds
        turns = [t for t in await visible_turns(self._store, exchange, _SHARED_TURNS) if t.asked_at > idle_since]
        turn = await turn_in_chat(self._store, exchange, turn_id) if turn_id else turns[-1] if turns else None
        if turn_id and (turn is None or turn.session_id != exchange.session_id):
            raise Refused(exchange.words.aside("form_stale"))
        if typed:
            return typed, "", turns
        if turn is None:
            # A customer's first word is often just this; staff can ask what it is about.
            return "", "", turns
        return turn.question, turn.id, turns

    def _note(self, exchange: Exchange, question: str, turns: Sequence[Turn]) -> str:
        words, asker = exchange.words, exchange.asker
        name = f"{asker.user_name} ({asker.user_id})" if asker.user_name else asker.user_id
        parts = [words.say("handoff_post", name=name, platform=asker.platform, question=question or "…")]
        for turn in turns:
            asked, answered = (shorten(t, _SHARED_CHARACTERS) for t in (turn.question, plain_text(turn.answer.text)))
            parts.append(words.say("handoff_turn", question=asked, answer=answered))
        return "\n\n".join(parts)

    async def _open(self, exchange: Exchange, staff: HandoffSettings, note: str, question: str, turn_id: str) -> None:
        words = exchange.words
        asker = replace(exchange.question, sender=replace(exchange.question.sender, language=words.language))
        parts = [note, words.say("handoff_how"), *[words.say("handoff_in_group")] * (not asker.private)]
        platform, chat = staff.platform or "", staff.chat or ""
        close = Button(words.plain("button_close"), f"/close #{asker.id}")
        posted = await self._send(platform, Address(chat), "\n\n".join(parts), [close])
        seconds = staff.timeout_minutes * 60
        handoff = Handoff(asker.id, asker, question, turn_id, platform, chat, posted[0], seconds, time.time())
        await asyncio.to_thread(self._store.handoffs.add, handoff, posted)

    def _still_stands(self, handoff: Handoff) -> bool:
        """Open, and the settings still send this asker to this staff chat."""
        route = route_for(self._manager.settings, handoff.asker)
        return handoff.is_open and bool(route and route.handoff and route.handoff.chat == handoff.staff_chat)

    async def _announce(self, handoff: Handoff, asker: str = "", staff: str = "") -> None:
        for key, tell in ((asker, self._tell_asker), (staff, self._tell_staff)):
            try:
                if key:
                    await tell(handoff, self._words(handoff).say(key))
            except RagbotsError as error:
                log.warning("Could not announce the end of hand-off %s: %s", handoff.id, error)

    def _words(self, handoff: Handoff) -> Wording:
        return self._manager.wording(language_of_locale(handoff.asker.sender.language))

    async def _tell_asker(self, handoff: Handoff, text: str) -> list[str]:
        return await self._send(handoff.asker.key.platform, handoff.asker.address, text)

    async def _tell_staff(self, handoff: Handoff, text: str, buttons: Sequence[Button] = ()) -> list[str]:
        address = Address(handoff.staff_chat, reply_to=handoff.post_id)
        return await self._send(handoff.staff_platform, address, text, buttons)

    async def _send(self, platform: str, address: Address, text: str, buttons: Sequence[Button] = ()) -> list[str]:
        if self._courier is None:
            raise SettingsError("A staff chat needs `ragbots run`. Give this route a webhook or a contact.")
        return await self._courier.send(platform, address, text, buttons)
