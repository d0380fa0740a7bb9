"""Search over a folder of Markdown and text files, with SQLite's FTS5."""

import asyncio
import logging
import re
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ragbots_core.answers.code import CodeMap
from ragbots_core.answers.splitting import split_markdown
from ragbots_core.backends import Query
from ragbots_core.errors import SettingsError
from ragbots_core.events import Passage
from ragbots_core.ragflow.catalog import Named
from ragbots_core.settings.files import decode
from ragbots_core.terms import terms
from ragbots_core.text import clean

log = logging.getLogger(__name__)

MAX_BYTES = 50 * 1024 * 1024
_SUFFIXES = (".md", ".markdown", ".txt")
_PASSAGE_CHARACTERS = 1200
_RESCAN_SECONDS = 10
_MOST_TERMS = 40
# How much of a question a passage must hold. Chinese pairs that straddle two words match nothing.
_LEAST_SHARE = 0.4
_LEAST_CHINESE_SHARE = 0.3
_HEADING = re.compile(r"(?m)^#{1,6} +(.+)$")


class FolderRetriever:
    """The index lives in memory, and is rebuilt when a file changes."""

    def __init__(self, folder: Path, top_k: int) -> None:
        self._folder = folder
        self._top_k = top_k
        self._lock = threading.Lock()
        self._index: sqlite3.Connection | None = None
        self._passages: list[Passage] = []
        self._files: dict[Path, tuple[int, int]] = {}
        self._scanned_at = 0.0

    async def search(self, query: Query) -> list[Passage]:
        return await asyncio.to_thread(self._search, query)

    async def datasets(self) -> Sequence[Named]:
        return [Named(self._folder.name, self._folder.name)]

    def _search(self, query: Query) -> list[Passage]:
        wanted = [f'"{term}"' + "*" * (len(term) == 1) for term in dict.fromkeys(terms(query.text))][:_MOST_TERMS]
        with self._lock:
            index = self._current_index()
            if not wanted:
                return []
            matching = "FROM passages WHERE passages MATCH ?"
            held = Counter(row for term in wanted for (row,) in index.execute(f"SELECT rowid {matching}", (term,)))
            ranked = index.execute(f"SELECT rowid {matching} ORDER BY bm25(passages, 8, 1)", (" OR ".join(wanted),))
            enough = sum(_LEAST_SHARE if term.isascii() else _LEAST_CHINESE_SHARE for term in wanted)
            least = max(enough, max(held.values(), default=0) * 0.75)
            found = [self._passages[row] for (row,) in ranked if held[row] >= least]
        chosen = [p for p in found if not query.document_ids or p.document in query.document_ids]
        return chosen[: query.top_k or self._top_k]

    def _current_index(self) -> sqlite3.Connection:
        if self._index and time.monotonic() - self._scanned_at < _RESCAN_SECONDS:
            return self._index
        files = self._scan()
        if self._index is None or files != self._files:
            index = sqlite3.connect(":memory:", check_same_thread=False)
            index.execute("CREATE VIRTUAL TABLE passages USING fts5(heading, body, tokenize = porter, content = '')")
            found = [item for path in files for item in self._read(path)]
            index.executemany(
                "INSERT INTO passages (rowid, heading, body) VALUES (?, ?, ?)",
                ((row, " ".join(terms(title)), " ".join(terms(p.text))) for row, (title, p) in enumerate(found)),
            )
            if self._index:
                self._index.close()
            self._index, self._files, self._passages = index, files, [passage for _, passage in found]
        self._scanned_at = time.monotonic()
        return self._index

    def _scan(self) -> dict[Path, tuple[int, int]]:
        files, total = {}, 0
        for path in self._folder.rglob("*"):
            hidden = any(part.startswith(".") for part in path.relative_to(self._folder).parts)
            if path.suffix.lower() in _SUFFIXES and not hidden and path.is_file():
                status = path.stat()
                files[path] = (status.st_mtime_ns, status.st_size)
                if (total := total + status.st_size) > MAX_BYTES:
                    raise SettingsError(f"{self._folder} holds over 50 MB of text. Put it in a RAGFlow dataset.")
        if not files:
            raise SettingsError(f"{self._folder} is not a folder with .md or .txt files. Check `folder`.")
        return dict(sorted(files.items()))

    def _read(self, path: Path) -> Iterator[tuple[str, Passage]]:
        try:
            raw = path.read_bytes()
        except OSError as error:
            log.warning("Skipped %r: %s", str(path), error.strerror)
            return
        try:
            text = decode(raw)
        except UnicodeDecodeError:
            # What Notepad saves by default on a Chinese Windows.
            text = raw.decode("gb18030", errors="replace")
        name, markdown = clean(path.relative_to(self._folder).as_posix()), path.suffix.lower() != ".txt"
        for heading, section in _sections(clean(text)) if markdown else [("", clean(text))]:
            for part in split_markdown(section, _PASSAGE_CHARACTERS):
                yield f"{path.stem} {heading}", Passage(part, name, markdown=markdown)


def _sections(text: str) -> Iterator[tuple[str, str]]:
    code = CodeMap(text, open_fence=True)
    headings = [heading for heading in _HEADING.finditer(text) if heading.start() not in code]
    ends = [heading.start() for heading in headings] + [len(text)]
    yield "", text[: ends[0]]
    for heading, end in zip(headings, ends[1:], strict=True):
        if text[heading.end() : end].strip():
            yield heading[1], text[heading.start() : end]
