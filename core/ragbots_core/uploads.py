"""Adding a file to a dataset: check it, upload it once, parse it and follow the parse."""

import asyncio
import hashlib
import re
import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from ragbots_core.backends.server import Server
from ragbots_core.concurrency import KeyedLock
from ragbots_core.errors import ApiError, Unreachable
from ragbots_core.ragflow.documents import Document, Documents
from ragbots_core.settings.limits import Limits
from ragbots_core.store import Store
from ragbots_core.text import clean

FILE_TYPES = (
    *("pdf", "doc", "docx", "ppt", "pptx", "xls", "xlsx", "csv", "txt", "md", "json", "html", "htm", "eml"),
    *("jpg", "jpeg", "png", "tif", "tiff", "gif"),
)
# The limit of RAGFlow 0.18; later versions allow more.
_NAME_BYTES = 120
_SLOWEST_POLL_SECONDS = 3
# From where a reason stops being about the file, and turns into an exception, an address or a path.
_INTERNALS = re.compile(
    r"\S*(?:Traceback|Exception|\w+Error\b|://|\d+\.\d+\.\d+\.\d+|\w:\d{2,5}\b|[/\\]\w+[/\\]|[{(]).*"
)

Problem = Literal["too_large", "empty", "type"]


@dataclass(frozen=True)
class Upload:
    """How an upload stands. Every state but `parsing` is final; `pending` is a parse that outlasted the wait."""

    state: Literal["parsing", "done", "duplicate", "failed", "pending"]
    name: str
    progress: float = 0
    reason: str = ""
    """RAGFlow's own words. They may hold an address or exception text."""
    document_id: str = ""

    @property
    def public_reason(self) -> str:
        """The reason as far as a chat may see it."""
        return _INTERNALS.sub("…", self.reason)


def problem_with(name: str, size: int, limits: Limits) -> Problem | None:
    """Why a file cannot be added, as far as its name and size tell."""
    if PurePosixPath(name).suffix.lower().removeprefix(".") not in FILE_TYPES:
        return "type"
    return "too_large" if size > limits.file_bytes else "empty" if size == 0 else None


def safe_name(name: str) -> str:
    """A file's own name, in any script, without folders or anything that could end a header."""
    path = PurePosixPath(re.sub(r'["\n\t]', "_", clean(name).replace("\\", "/")))
    suffix = path.suffix[:16]
    stem = path.stem.encode()[: _NAME_BYTES - len(suffix.encode())].decode(errors="ignore")
    return (stem.strip(". ") or "file") + suffix


class Uploader:
    def __init__(self, store: Store, limits: Limits) -> None:
        self._marks = store.marks
        self._limits = limits
        self._locks = KeyedLock()

    async def upload(self, server: Server, dataset: str, name: str, content: bytes) -> AsyncGenerator[Upload, None]:
        """Yield the parse's progress, then the final state."""
        try:
            documents, document, is_new = await self._place(server, dataset, name, content)
        except ApiError as error:
            yield Upload("failed", name, reason=error.message)
            return
        if not is_new:
            yield Upload("duplicate", document.name, document_id=document.id)
            return
        give_up_at, pause = time.monotonic() + self._limits.parse_seconds, 0.1
        while time.monotonic() < give_up_at:
            yield Upload("parsing", document.name, min(max(document.progress, 0), 1))
            await asyncio.sleep(pause)
            pause = min(pause * 2, _SLOWEST_POLL_SECONDS)
            try:
                current = await documents.get(document.id)
            except Unreachable:
                continue
            if current is None or current.state in ("FAIL", "CANCEL"):
                yield Upload("failed", document.name, 0, current.reason if current else "It was deleted.", document.id)
                return
            if current.state == "DONE":
                yield Upload("done", document.name, 1, document_id=document.id)
                return
            document = current
        yield Upload("pending", document.name, document.progress, document_id=document.id)

    async def _place(self, server: Server, dataset: str, name: str, content: bytes) -> tuple[Documents, Document, bool]:
        """Have the content in the dataset and its parse started. False when it was there and parsed already."""
        dataset_id = (await server.catalog.dataset(dataset)).id
        documents = Documents(server.client, dataset_id)
        mark = f"upload:{dataset_id}:{hashlib.sha256(content).hexdigest()}"
        async with self._locks.hold(mark):
            known_id = await asyncio.to_thread(self._marks.get, mark)
            document = await documents.get(known_id) if known_id else None
            if document is None:
                document = await documents.add(safe_name(name), content)
                await asyncio.to_thread(self._marks.set, mark, document.id)
            if document.state not in ("RUNNING", "DONE"):
                await documents.parse(document.id)
            return documents, document, document.state != "DONE"
