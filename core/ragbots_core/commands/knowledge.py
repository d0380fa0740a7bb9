"""Commands that show what is in the knowledge base: `/sources`, `/search` and `/file`."""

import asyncio
from dataclasses import replace

from ragbots_core.admission import Admission
from ragbots_core.answers.sources import passages_behind, quoted_answer, with_footer
from ragbots_core.backends import Query
from ragbots_core.commands import Handler
from ragbots_core.events import Answer, Events, File, Outcome, Progress
from ragbots_core.exchange import RESET_AT, Exchange
from ragbots_core.store import Store
from ragbots_core.store.turns import Turn

_REMEMBERED_TURNS = 20


class KnowledgeCommands:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission

    def handlers(self) -> dict[str, Handler]:
        return {"sources": self.sources, "search": self.search, "file": self.file}

    async def sources(self, exchange: Exchange) -> Answer:
        turns = await visible_turns(self._store, exchange, 1)
        if not (turns and turns[0].answer.sources):
            return exchange.words.notice("no_sources")
        return Answer(Outcome.NOTICE, passages_behind(turns[0].answer, exchange.words), reason="sources")

    async def search(self, exchange: Exchange) -> Events:
        assistant, query = exchange.assistant, Query(exchange.required_argument())
        await self._admission.count(exchange)
        yield Progress()
        async with self._admission.slot(exchange):
            passages = await assistant.backend.search(query)
        yield with_footer(quoted_answer(passages, exchange.words), exchange.words, assistant.settings.link)

    async def file(self, exchange: Exchange) -> Answer:
        """A number means the last cited answer's source; a name, any that this conversation cited."""
        exchange.require(exchange.route.files)
        wanted = exchange.argument.strip("[] ").casefold() or "1"
        turns = await visible_turns(self._store, exchange, _REMEMBERED_TURNS)
        citing = [turn for turn in reversed(turns) if turn.answer.cited and turn.answer.sources]
        for turn in citing:
            for source in turn.answer.sources:
                passage = source.passages[0]
                named = wanted == source.document.casefold() or (turn is citing[0] and wanted == str(source.number))
                if named and passage.document_id and passage.dataset_id:
                    await self._admission.count(exchange)
                    file = File("document", source.document, turn.assistant, passage.document_id, passage.dataset_id)
                    return replace(exchange.words.notice("file_coming", name=source.document), files=(file,))
        return exchange.words.notice("file_unknown")


async def visible_turns(store: Store, exchange: Exchange, count: int) -> list[Turn]:
    """The last turns since `/new`, less those of assistants that the sender's route does not have."""
    allowed, since = exchange.route.assistant, float(exchange.memos.get(RESET_AT, 0))
    turns = await asyncio.to_thread(store.turns.recent, exchange.session_id, count)
    return [turn for turn in turns if turn.assistant in allowed and turn.asked_at > since]


async def turn_in_chat(store: Store, exchange: Exchange, turn_id: str) -> Turn | None:
    """The turn that a button names, if it was answered in this very chat."""
    allowed, key = exchange.route.assistant, exchange.question.key
    turn = await asyncio.to_thread(store.turns.get, turn_id)
    here = turn and (turn.platform, turn.chat) == (key.platform, key.chat) and turn.assistant in allowed
    return turn if here else None
