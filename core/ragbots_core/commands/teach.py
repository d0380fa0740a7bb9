"""`/teach`, `/confirm` and `/undo`: staff add a question and its answer to a dataset."""

import asyncio
import logging
import re
import time
from dataclasses import replace

from ragbots_core.commands import Handler, reference_in
from ragbots_core.commands.handoff import staff_handoff
from ragbots_core.conversations import ConversationManager
from ragbots_core.events import Answer, Button, Events, Progress
from ragbots_core.exchange import Exchange, Refused
from ragbots_core.ragflow.documents import Documents
from ragbots_core.routing import route_for
from ragbots_core.settings.routes import Route
from ragbots_core.store.lessons import Lesson
from ragbots_core.uploads import Upload, Uploader

log = logging.getLogger(__name__)

_TITLE_CHARACTERS = 30


class TeachCommands:
    def __init__(self, manager: ConversationManager, uploader: Uploader) -> None:
        self._manager = manager
        self._lessons = manager.store.lessons
        self._uploader = uploader

    def handlers(self) -> dict[str, Handler]:
        return {"teach": self.preview, "confirm": self.confirm, "undo": self.undo}

    async def preview(self, exchange: Exchange) -> Answer:
        """Show what would be added. Under a hand-off, its question and the last staff reply are the defaults."""
        words, asked = exchange.words, exchange.question
        named, typed = reference_in(exchange.argument)
        handoff = await asyncio.to_thread(staff_handoff, self._manager.store, asked, named)
        if named and handoff is None:
            raise Refused(words.aside("teach_stale"))
        route = route_for(self._manager.settings, handoff.asker) if handoff else exchange.route
        if not (route and route.teach and asked.sender.id in route.teach.users):
            raise Refused(words.aside("not_allowed"))
        # Under a hand-off the text may be only an answer, whose first line is no question.
        parts = re.split(
            "[|｜]" if handoff or re.search("[|｜]", typed.partition("\n")[0]) else "\n", typed, maxsplit=1
        )
        question, answer = (part.strip() for part in [*parts, ""][:2])
        if handoff and not answer:
            reply = await asyncio.to_thread(self._manager.store.handoffs.reply, handoff, named)
            question, answer = handoff.question, question or reply
        if not (question and answer):
            return words.notice("usage", usage=f"/teach {words.plain('word_question')} | {words.plain('word_answer')}")
        lesson = Lesson(
            id=asked.id,
            question=question,
            answer=answer,
            assistant=route.assistant[0],
            dataset=route.teach.dataset,
            platform=asked.key.platform,
            chat=asked.key.chat,
            person=asked.person,
            teacher=asked.sender.name or asked.sender.id,
            turn_id=handoff.turn_id if handoff else "",
            changed_at=time.time(),
        )
        await asyncio.to_thread(self._lessons.add, lesson)
        return _offer(exchange, "teach_preview", "confirm", lesson)

    async def confirm(self, exchange: Exchange) -> Events:
        lesson = await self._lesson(exchange)
        if lesson.person != exchange.question.person or lesson.state == "undone":
            raise Refused(exchange.words.aside("teach_stale"))
        parsed = True
        if lesson.state == "draft":
            yield Progress()
            upload = await self._upload(lesson)
            if upload.state == "failed":
                log.warning("RAGFlow could not take entry %s: %s", lesson.id, upload.reason)
                await self._delete(lesson, upload.document_id)
                raise Refused(exchange.words.notice("upload_failed", name=upload.name, reason=upload.public_reason))
            await asyncio.to_thread(self._lessons.move, lesson.id, "added", upload.document_id)
            log.info("%r taught entry %s, now document %s.", lesson.person, lesson.id, upload.document_id)
            parsed = upload.state != "pending"
        yield _offer(exchange, "teach_added" if parsed else "teach_pending", "undo", lesson)

    async def undo(self, exchange: Exchange) -> Answer:
        lesson = await self._lesson(exchange)
        await self._delete(lesson, lesson.document_id)
        await asyncio.to_thread(self._lessons.move, lesson.id, "undone")
        log.info("%r undid entry %s.", exchange.question.person, lesson.id)
        return exchange.words.notice("teach_undone", dataset=lesson.dataset)

    async def _upload(self, lesson: Lesson) -> Upload:
        server = self._manager.assistants.get(lesson.assistant).require_server()
        title = re.sub(r"\W+", " ", lesson.question)[:_TITLE_CHARACTERS].strip()
        # The id makes each entry its own document, so that undoing one never removes another.
        content = f"{lesson.question}\n{lesson.answer}\n({lesson.id})\n".encode()
        return [state async for state in self._uploader.upload(server, lesson.dataset, f"FAQ {title}.txt", content)][-1]

    async def _delete(self, lesson: Lesson, document_id: str) -> None:
        if document_id:
            server = self._manager.assistants.get(lesson.assistant).require_server()
            await Documents(server.client, (await server.catalog.dataset(lesson.dataset)).id).delete(document_id)

    async def _lesson(self, exchange: Exchange) -> Lesson:
        """The named entry, or the sender's latest. It must be from this chat, and they must still be permitted."""
        asked = exchange.question
        if lesson_id := reference_in(exchange.argument)[0]:
            lesson = await asyncio.to_thread(self._lessons.get, lesson_id)
        elif exchange.argument:
            lesson = None
        else:
            lesson = await asyncio.to_thread(self._lessons.latest, asked.person, asked.key.chat)
        if lesson is None or (lesson.platform, lesson.chat) != (asked.key.platform, asked.key.chat):
            raise Refused(exchange.words.aside("teach_stale"))
        if not any(_permits(route, lesson, asked.sender.id) for route in self._manager.settings.routes):
            raise Refused(exchange.words.aside("not_allowed"))
        return lesson


def _permits(route: Route, lesson: Lesson, user_id: str) -> bool:
    on_platform = lesson.platform in (route.platform, route.handoff and route.handoff.platform)
    return bool(on_platform and route.teach and route.teach.dataset == lesson.dataset and user_id in route.teach.users)


def _offer(exchange: Exchange, key: str, next_step: str, lesson: Lesson) -> Answer:
    command = f"/{next_step} #{lesson.id}"
    shown = {
        "dataset": lesson.dataset,
        "question": lesson.question,
        "answer": lesson.answer,
        "command": command,
    }
    button = Button(exchange.words.plain(f"button_{next_step}"), command)
    return replace(exchange.words.notice(key, **shown), buttons=(button,))
