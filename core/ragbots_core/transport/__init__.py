"""HTTP as one operation: a request in; status, headers and bytes out."""

import json
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import urlsplit

from ragbots_core.errors import BackendError
from ragbots_core.settings.limits import Limits
from ragbots_core.text import clean

MAX_BODY_BYTES = 32 * 1024 * 1024


@dataclass(frozen=True)
class Request:
    method: str
    url: str = field(repr=False)
    limits: Limits
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)

    @property
    def origin(self) -> str:
        """The server alone, for errors: a webhook's path is a secret."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    """Case-insensitive."""
    chunks: AsyncIterator[bytes]

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "").lower()

    async def read(self, limit: int = MAX_BODY_BYTES) -> bytes:
        if (body := await read_at_most(self.chunks, limit)) is None:
            raise BackendError(f"The response is over the limit of {limit:,} bytes.")
        return body


class Transport(Protocol):
    def open(self, request: Request) -> AbstractAsyncContextManager[Response]:
        """Send the request, following no redirect. Leaving the block early closes the connection.

        Raises `NotSent` when no connection was made, `TimedOut` after silence, else `Unreachable`.
        """

    async def aclose(self) -> None: ...


def json_body(value: Any) -> bytes:
    return clean(json.dumps(value, ensure_ascii=False)).encode()


async def read_at_most(chunks: AsyncIterable[bytes], limit: int) -> bytes | None:
    """All the bytes, or None as soon as they pass `limit`."""
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > limit:
            return None
    return bytes(body)
