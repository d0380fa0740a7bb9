"""Reading a file of questions and their expected sources, as an editor or a spreadsheet saved it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ragbots_core.errors import SettingsError
from ragbots_core.settings.files import decode, read_bounded, read_data
from ragbots_core.text import excerpt

MOST_QUESTIONS = 1000
_SPELLINGS = {
    "question": ("question", "questions", "问题"),
    "source": ("source", "sources", "expected", "expectedsource", "expectedsources", "document", "来源", "文档"),
    "page": ("page", "expectedpage", "页码"),
    "assistant": ("assistant", "助手"),
}
_COLUMNS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
_EXAMPLE = 'Write each like {"question": "How much leave?", "source": "handbook.pdf"}.'


@dataclass(frozen=True)
class SavedQuestion:
    text: str
    documents: tuple[str, ...]
    """Each of them must be cited."""
    page: int | None = None
    assistant: str | None = None


def read_questions(path: Path) -> list[SavedQuestion]:
    entries = _listed(read_data(path)) if path.suffix.lower() in (".json", ".yaml", ".yml") else _rows(path)
    if not entries:
        raise SettingsError(f"{path} holds no list of questions. {_EXAMPLE}")
    if len(entries) > MOST_QUESTIONS:
        raise SettingsError(f"{path} holds over {MOST_QUESTIONS:,} questions. Split it.")
    return [_question(entry, f"{path}, question {number}") for number, entry in enumerate(entries, 1)]


def _listed(data: Any) -> list[Any]:
    if isinstance(data, dict):
        if "questions" in data:
            return _listed(data["questions"])
        if "question" in map(_column, data):
            return [data]
        return [{"question": question, "source": source} for question, source in data.items()]
    return data if isinstance(data, list) else []


def _rows(path: Path) -> list[Any]:
    text = _text(path)
    # Excel writes semicolons where the comma is the decimal mark, and tabs for "Unicode text".
    try:
        tables = [
            [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=mark) if "".join(row).strip()]
            for mark in "\t;,"
        ]
    except csv.Error as error:
        raise SettingsError(f"{path} is not CSV: {error}. Check its quotes.") from None
    for rows in tables:
        if rows and "question" in map(_column, rows[0]):
            return [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
    rows = next((rows for rows in tables if all(len(row) > 1 for row in rows)), tables[-1])
    return [dict(zip(_SPELLINGS, row, strict=False)) for row in rows]


def _text(path: Path) -> str:
    raw = read_bounded(path)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise SettingsError(f"{path} is a workbook. Save it as CSV.")
    try:
        return decode(raw)
    except UnicodeDecodeError:
        pass
    # Excel's plain "CSV" is in the system's code page: a Chinese Windows, else a Western one.
    try:
        return raw.decode("gb18030")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


def _column(heading: object) -> str | None:
    return _COLUMNS.get(re.sub(r"[\s_-]", "", str(heading)).casefold())


def _question(entry: Any, where: str) -> SavedQuestion:
    values = {_column(key): value for key, value in entry.items()} if isinstance(entry, dict) else {"question": entry}
    sources = values.get("source")
    documents = tuple(filter(None, map(_scalar, sources if isinstance(sources, list) else [sources])))
    text, page = _scalar(values.get("question")), _scalar(values.get("page"))
    if not (text and documents):
        raise SettingsError(f"{where}: the {'source' if text else 'question'} is missing. {_EXAMPLE}")
    if page and not re.fullmatch(r"\d{1,6}(\.0)?", page):
        raise SettingsError(f'{where}: the page "{excerpt(page, 40)}" is not a whole number.')
    return SavedQuestion(text, documents, int(float(page)) if page else None, _scalar(values.get("assistant")) or None)


def _scalar(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""
