"""A dataset's documents: adding, parsing, reading and deleting them."""

import secrets
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from ragbots_core.errors import ApiError
from ragbots_core.ragflow.client import RagflowClient
from ragbots_core.text import excerpt


@dataclass(frozen=True)
class Document:
    id: str
    name: str
    state: str
    """UNSTART, RUNNING, DONE, FAIL or CANCEL."""
    progress: float
    reason: str
    """RAGFlow's last word on the parse."""


class Documents:
    def __init__(self, client: RagflowClient, dataset_id: str) -> None:
        self._client = client
        self._path = f"/api/v1/datasets/{quote(dataset_id, safe='')}"

    async def add(self, name: str, content: bytes) -> Document:
        """Upload a file, without parsing it. `name` must be free of quotes and line breaks."""
        boundary = secrets.token_hex(16)
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        request = self._client.request("POST", f"{self._path}/documents")
        request = replace(
            request,
            headers={**request.headers, "Content-Type": f"multipart/form-data; boundary={boundary}"},
            body=b"".join((head.encode(), content, f"\r\n--{boundary}--\r\n".encode())),
        )
        return _document((await self._client.send(request))[0])

    async def parse(self, document_id: str) -> None:
        await self._client.call("POST", f"{self._path}/chunks", {"document_ids": [document_id]})

    async def get(self, document_id: str) -> Document | None:
        try:
            data = await self._client.call("GET", f"{self._path}/documents", query={"id": document_id})
        except ApiError as error:
            if "own the document" in error.message.lower():
                return None
            raise
        return next((_document(item) for item in data["docs"] if item["id"] == document_id), None)

    async def download(self, document_id: str) -> bytes:
        return await self._client.download(f"{self._path}/documents/{quote(document_id, safe='')}")

    async def delete(self, document_id: str) -> None:
        if await self.get(document_id):
            await self._client.call("DELETE", f"{self._path}/documents", {"ids": [document_id]})


async def download_image(client: RagflowClient, image_id: str) -> bytes:
    dialect = await client.dialect.get()
    return await client.download(f"{dialect.image_path}/{quote(image_id, safe='')}")


def _document(item: dict[str, Any]) -> Document:
    lines = (item.get("progress_msg") or "").strip().split("\n")
    reason = next((line.partition("[ERROR]")[2] for line in reversed(lines) if "[ERROR]" in line), lines[-1])
    return Document(item["id"], item["name"], str(item.get("run")), item.get("progress") or 0, excerpt(reason, 200))
