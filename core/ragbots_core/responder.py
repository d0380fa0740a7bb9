"""The one entry point for every platform: route a message, then run its command or ask its question."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from ragbots_core import commands
from ragbots_core.admission import Admission
from ragbots_core.answers.markdown import close_fence
from ragbots_core.commands.asking import Asking
from ragbots_core.commands.feedback import FeedbackCommands
from ragbots_core.commands.forget import ForgetCommand
from ragbots_core.commands.handoff import HandoffCommands
from ragbots_core.commands.knowledge import KnowledgeCommands
from ragbots_core.commands.session import SessionCommands
from ragbots_core.commands.teach import TeachCommands
from ragbots_core.commands.upload import UploadCommand
from ragbots_core.concurrency import KeyedLock
from ragbots_core.conversations import ConversationManager
from ragbots_core.courier import Courier
from ragbots_core.errors import Busy, Unsupported
from ragbots_core.events import Answer, Events, File, Outcome, final_answer
from ragbots_core.exchange import CHOSEN_ASSISTANT, Exchange, Refused
from ragbots_core.questions import Question
from ragbots_core.ragflow.documents import Documents, download_image
from ragbots_core.routing import route_for
from ragbots_core.settings import Settings
from ragbots_core.store import Store
from ragbots_core.store.handoffs import Handoff
from ragbots_core.transport import Transport
from ragbots_core.uploads import Uploader
from ragbots_core.wording import Language, Wording, language_of, language_of_locale

# Commands whose argument is the asker's own words, and so shows their language.
_SPOKEN = ("", "ask", "research", "search")


class Responder:
    """Like the manager that it wraps, it serves any number of threads and event loops."""

    def __init__(
        self,
        settings: Settings,
        store: Store | None = None,
        transport: Transport | None = None,
        courier: Courier | None = None,
    ) -> None:
        self.manager = ConversationManager(settings, store, transport)
        self.admission = Admission(self.manager.store, settings.limits)
        self._courier = courier
        self._locks = KeyedLock()
        self._assemble()

    @property
    def settings(self) -> Settings:
        return self.manager.settings

    def reload(self, settings: Settings) -> None:
        """Use new settings from the next message on. The store and the transport stay as they are."""
        self.manager = ConversationManager(settings, self.manager.store, self.manager.transport)
        self.admission.apply(settings.limits)
        self._assemble()

    async def respond(self, question: Question, *, assistant: str | None = None) -> Events:
        """Yield any progress and drafts, then exactly one `Answer`, whatever goes wrong.

        Messages of one conversation are handled in order. `assistant` overrides the conversation's choice
        among those of its route. An overheard message gets no drafts, and silence unless there is something
        to say.
        """
        words = self.wording(question)
        handoff = None
        try:
            async with self._locks.hold(question.key.session_id):
                exchange, handoff = await asyncio.to_thread(self._prepare, question, assistant)
                words = exchange.words
                async with aclosing(self._handle(exchange, handoff)) as events:
                    async for event in events:
                        if isinstance(event, Answer):
                            answer = event
                        elif question.addressed:
                            yield event
        except Refused as refused:
            answer = refused.answer
        except (Busy, Unsupported) as error:
            answer = words.refusal(error.phrase)
        except Exception as error:
            answer = words.failure(error)
        unwanted = not question.addressed and not handoff and answer.outcome in (Outcome.NOT_FOUND, Outcome.REFUSED)
        yield Answer(Outcome.SILENT, reason=answer.reason) if unwanted else answer

    async def answer(self, question: Question, *, assistant: str | None = None) -> Answer:
        """`respond`, for callers that want only the answer."""
        return await final_answer(self.respond(question, assistant=assistant))

    async def wants(self, question: Question) -> bool:
        """Whether a message is the bot's business. Any other overheard message must not even be stored."""
        if question.addressed:
            return True
        route = route_for(self.settings, question)
        if route and route.listen and question.text and not question.replies_to:
            return self.command_in(question) in (("", "human") if route.handoff else ("",))
        return await asyncio.to_thread(self._is_awaited, question)

    def command_in(self, question: Question) -> str:
        """The name of the command that a message gives, or blank."""
        return commands.parse(question.text, self._handlers)[0]

    def wording(self, question: Question) -> Wording:
        """The bot's phrases in the language of the message, or else of the sender's locale."""
        return self.manager.wording(self._spoken_language(question) or language_of_locale(question.sender.language))

    def stopped(self, question: Question, text_so_far: str) -> Answer:
        """What to leave in the chat when the asker stops an answer."""
        note = self.wording(question).say("stopped")
        return Answer(Outcome.STOPPED, f"{close_fence(text_so_far)}\n\n{note}".strip(), reason="stopped")

    async def fetch(self, file: File) -> bytes:
        """The bytes of one of an answer's files."""
        client = self.manager.assistants.get(file.assistant).require_server().client
        if file.kind == "image":
            return await download_image(client, file.id)
        return await Documents(client, file.dataset_id).download(file.id)

    async def tend(self) -> None:
        """Housekeeping for a long-running process to call every few seconds: timeouts and retention."""
        await self._handoffs.close_timed_out()
        await self.manager.sweep()

    async def aclose(self) -> None:
        await self.manager.aclose()

    def _assemble(self) -> None:
        manager, admission, limits = self.manager, self.admission, self.settings.limits
        uploader = Uploader(manager.store, limits)
        self._asking = Asking(manager, admission)
        self._handoffs = HandoffCommands(manager, admission, self._courier)
        self._handlers = {
            **self._asking.handlers(),
            **SessionCommands(manager).handlers(),
            **KnowledgeCommands(manager.store, admission).handlers(),
            **FeedbackCommands(manager).handlers(),
            **UploadCommand(uploader, admission, limits, self._courier).handlers(),
            **self._handoffs.handlers(),
            **ForgetCommand(manager, self._handoffs).handlers(),
            **TeachCommands(manager, uploader).handlers(),
        }

    def _prepare(self, question: Question, assistant: str | None) -> tuple[Exchange, tuple[Handoff, bool] | None]:
        manager, session_id = self.manager, question.key.session_id
        command, argument = commands.parse(question.text, self._handlers)
        memos = manager.store.memos.of(session_id)
        language = self._spoken_language(question)
        if language is None and (last := manager.store.turns.recent(session_id, 1)):
            language = language_of(last[0].question)
        access = None
        if route := route_for(manager.settings, question):
            chosen = assistant or memos.get(CHOSEN_ASSISTANT)
            if chosen in route.assistant or not assistant:
                access = (
                    route,
                    manager.assistants.get(chosen if chosen in route.assistant else route.assistant[0]),
                )
        words = manager.wording(language or language_of_locale(question.sender.language))
        handoff = self._handoffs.involving(question) if command in ("", "ask", "new") else None
        return Exchange(question, words, command, argument, memos, access), handoff

    async def _handle(self, exchange: Exchange, handoff: tuple[Handoff, bool] | None) -> Events:
        length, limit = len(exchange.argument), self.settings.limits.question_characters
        if length > limit:
            raise Refused(exchange.words.refusal("too_long", length=length, limit=limit))
        if handoff:
            yield await self._handoffs.relay(exchange, *handoff)
            return
        if not (exchange.command or exchange.argument or exchange.question.context):
            if exchange.question.attachment:
                raise Refused(exchange.words.refusal("text_only"))
            exchange = replace(exchange, command="help")
        result = self._handlers[exchange.command](exchange)
        if not isinstance(result, AsyncGenerator):
            yield await result
            return
        async with aclosing(result):
            async for event in result:
                yield event

    def _is_awaited(self, question: Question) -> bool:
        filling = self._asking.filling(self.manager.store.memos.of(question.key.session_id))
        return bool(filling and filling.person == question.person) or self._handoffs.involving(question) is not None

    def _spoken_language(self, question: Question) -> Language | None:
        command, argument = commands.parse(question.text, self._handlers)
        if command in _SPOKEN:
            return language_of(argument)
        return "zh" if "zh" in (language_of(argument), language_of(question.text)) else None
