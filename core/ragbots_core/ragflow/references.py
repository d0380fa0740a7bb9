"""Chunks, under each of the names that RAGFlow's routes give their fields."""

from typing import Any

from ragbots_core.events import Passage
from ragbots_core.text import clean

_MOST_CHUNKS = 1024
_PASSAGE_CHARACTERS = 8000


def passages_in(reference: Any) -> dict[int, Passage]:
    """A reference's chunks by the number that cites them: a list's index, or an agent's key."""
    chunks = reference.get("chunks") if isinstance(reference, dict) else None
    if isinstance(chunks, list):
        chunks = dict(enumerate(chunks))
    if not isinstance(chunks, dict):
        return {}
    return {
        int(key): passage_of(chunk)
        for key, chunk in list(chunks.items())[:_MOST_CHUNKS]
        if isinstance(chunk, dict) and str(key).isdecimal()
    }


def passage_of(chunk: dict[str, Any]) -> Passage:
    def field(*names: str) -> str:
        return clean(next((chunk[name] for name in names if chunk.get(name) and isinstance(chunk[name], str)), ""))

    document = field("document_name", "document_keyword", "doc_name", "docnm_kwd")
    document_id = field("document_id", "doc_id")
    url, score = field("url"), chunk.get("similarity")
    return Passage(
        text=field("content", "content_with_weight").strip()[:_PASSAGE_CHARACTERS],
        document=document or document_id or "?",
        page=_page(chunk.get("positions"), document),
        url=url if url.startswith(("http://", "https://")) else "",
        document_id=document_id,
        dataset_id=field("dataset_id", "kb_id"),
        image_id=field("image_id", "img_id"),
        score=float(score) if isinstance(score, int | float) and 0 <= score < 1e6 else None,
        graph=not document_id and isinstance(chunk.get("dataset_id", chunk.get("kb_id")), list),
    )


def _page(positions: Any, document: str) -> int | None:
    """A position is a page and a box. Formats without pages put the chunk's ordinal in all five."""
    if not (isinstance(positions, list) and positions and isinstance(positions[0], list)):
        return None
    first = positions[0]
    if len(first) != 5 or not all(isinstance(number, int | float) for number in first):
        return None
    page, *box = first
    is_slide = not any(box) and document.lower().endswith((".ppt", ".pptx", ".pdf")) and page > 1
    return int(page) if 1 <= page < 1e6 and (len(set(box)) > 1 or is_slide) else None
