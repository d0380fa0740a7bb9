"""Commands about the conversation itself: `/help`, `/new`, `/use`, `/id`, `/stop` and `/forget`."""

import asyncio
import logging

from ragbots_core.answers.markdown import escape
from ragbots_core.commands import UNKNOWN, Handler, offered
from ragbots_core.concurrency import Deadline
from ragbots_core.conversations import ConversationManager
from ragbots_core.errors import RagbotsError
from ragbots_core.events import Answer, Button, Outcome
from ragbots_core.exchange import CHOSEN_ASSISTANT, Exchange
from ragbots_core.forms import pick
from ragbots_core.wording import phrases

log = logging.getLogger(__name__)

_MOST_BUTTONS = 10
_BUTTON_BYTES = 64


class SessionCommands:
    def __init__(self, manager: ConversationManager) -> None:
        self._manager = manager
        self._store = manager.store

    def handlers(self) -> dict[str, Handler]:
        return {
            "help": self.help,
            "new": self.new,
            "use": self.use,
            "id": self.id,
            "stop": self.stop,
            "forget": self.forget,
            UNKNOWN: self.unknown,
        }

    async def help(self, exchange: Exchange) -> Answer:
        words = exchange.words
        names = offered(exchange.route, exchange.question.sender.id)
        parts = [words.say("help"), "\n".join(f"/{name} - {words.say(f'about_{name}')}" for name in names)]
        if (platform_help := f"help_{exchange.question.key.platform}") in phrases():
            parts.append(words.say(platform_help))
        return Answer(Outcome.NOTICE, "\n\n".join(parts), reason="help")

    async def unknown(self, exchange: Exchange) -> Answer:
        return exchange.words.notice("unknown_command")

    async def id(self, exchange: Exchange) -> Answer:
        return exchange.words.notice("id", **exchange.ids)

    async def stop(self, exchange: Exchange) -> Answer:
        """Stopping cancels the running turn from outside, so a `/stop` that gets here found none."""
        return exchange.words.aside("nothing_to_stop")

    async def new(self, exchange: Exchange) -> Answer:
        exchange.require(exchange.route)
        await self._manager.reset(exchange.session_id)
        await asyncio.to_thread(
            self._store.memos.drop, exchange.session_id, *exchange.memos.keys() - {CHOSEN_ASSISTANT}
        )
        return exchange.words.notice("new")

    async def use(self, exchange: Exchange) -> Answer:
        words, names = exchange.words, exchange.route.assistant
        if chosen := pick(exchange.argument, names):
            save = self._store.memos.save
            await asyncio.to_thread(save, exchange.session_id, CHOSEN_ASSISTANT, exchange.question.person, chosen)
            return words.notice("use_switched", name=chosen)
        lines, buttons = [words.say("use_list")], []
        for number, name in enumerate(names, 1):
            label = words.say("use_current", name=name) if name == exchange.assistant.name else escape(name)
            description = self._manager.assistants.get(name).settings.description
            lines.append(f"{number}. {label}" + (f" - {escape(description)}" if description else ""))
            fits = len(f"/use {name}".encode()) <= _BUTTON_BYTES
            buttons.append(Button(name, f"/use {name if fits else number}"))
        return Answer(Outcome.NOTICE, "\n".join(lines), buttons=tuple(buttons[:_MOST_BUTTONS]), reason="use_list")

    async def forget(self, exchange: Exchange) -> Answer:
        """Needs no route: someone who has lost access can still have their records deleted."""
        person = exchange.question.person
        conversations = await asyncio.to_thread(self._store.turns.conversations_of, person)
        await asyncio.to_thread(self._store.forget, person)
        deadline = Deadline(self._manager.settings.limits.silence_seconds, "RAGFlow took too long.")
        remaining = []
        for name, conversation_id in conversations:
            try:
                with deadline.enforced():
                    deleted = await self._manager.assistants.get(name).backend.delete(conversation_id)
            except RagbotsError:
                deleted = False
            if not deleted:
                remaining.append(conversation_id)
        if remaining:
            log.warning("/forget could not delete these conversations from RAGFlow: %r", remaining)
        return exchange.words.notice("forgotten_here" if remaining else "forgotten")
