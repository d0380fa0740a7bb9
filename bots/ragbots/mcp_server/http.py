"""Serving over HTTP: streamable HTTP at /mcp, and the older SSE transport at /sse."""

import hashlib
import hmac
import socket
from collections.abc import Mapping
from contextlib import AsyncExitStack
from functools import partial

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ragbots.mcp_server.tools import ToolServer
from ragbots_core.errors import RagbotsError

_MOST_CONNECTIONS = 1000


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise RagbotsError(f"Cannot listen on {host} port {port}: {error.strerror}. Check --host and --port.") from None


def host_of(listener: socket.socket) -> str:
    """The listener's address as a URL spells it."""
    host = str(listener.getsockname()[0])
    return f"[{host}]" if ":" in host else host


class TokenGate:
    """Hands a request to the app of the client whose token it carries. The apps share no MCP sessions."""

    def __init__(self, apps: Mapping[str, ASGIApp]) -> None:
        self._apps = [(_digest(token), app) for token, app in apps.items()]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        given = _digest((bearer if scheme.lower() == "bearer" else headers.get("api_key", "")).strip())
        # Every digest is compared in full, so the time taken says nothing about any token.
        matches = [app for digest, app in self._apps if hmac.compare_digest(digest, given)]
        refusal = {"error": "Send your token as `Authorization: Bearer TOKEN` or `api_key: TOKEN`."}
        app = matches[0] if matches else JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})
        await app(scope, receive, send)


async def serve_clients(servers: Mapping[str, ToolServer], listener: socket.socket, drain_seconds: float) -> None:
    """Serve each token's client until a signal comes."""
    # A web page has no token, and a reverse proxy may use any host name.
    security = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    async with AsyncExitStack() as stack:
        apps = {token: await _start(server, security, stack) for token, server in servers.items()}
        await _serve(TokenGate(apps), listener, drain_seconds)


async def serve_locally(server: ToolServer, listener: socket.socket, drain_seconds: float) -> None:
    """Serve programs on this machine, without a token, but no web page that its browser has open."""
    names = ("localhost", "127.0.0.1", "[::1]", host_of(listener))
    hosts = [name + port for name in names for port in ("", ":*")]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts])
    async with AsyncExitStack() as stack:
        await _serve(await _start(server, security, stack), listener, drain_seconds)


async def _start(server: ToolServer, security: TransportSecuritySettings, stack: AsyncExitStack) -> ASGIApp:
    app = server.streamable_http_app(transport_security=security)
    app.router.routes.extend(server.sse_app(transport_security=security).routes)
    await stack.enter_async_context(server.session_manager.run())
    return partial(_respond_once, app)


async def _respond_once(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """The SDK starts a second response when an SSE stream ends, which uvicorn logs as a crash."""
    starts = 0

    async def send_first(message: Message) -> None:
        nonlocal starts
        starts += message["type"] == "http.response.start"
        if starts <= 1:
            await send(message)

    await app(scope, receive, send_first)


async def _serve(app: ASGIApp, listener: socket.socket, drain_seconds: float) -> None:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=round(drain_seconds),
    )
    await uvicorn.Server(config).serve([listener])


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
