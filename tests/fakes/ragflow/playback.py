"""Sends a dialect's frames with the script's timing and faults, and tracks the load."""

import asyncio
import itertools
from dataclasses import dataclass, field

from aiohttp import web

from .wire import error_frame, frame, proxy_page

# RAGFlow sends this header twice.
SSE_HEADERS = [("Content-Type", "text/event-stream; charset=utf-8")] * 2


@dataclass
class Frames:
    """One answer in one dialect. An empty frame stands for an event that the server filters out."""

    pieces: list
    render: object  # piece -> frame; called in order
    end: bytes
    store: object = None  # saves the turn; not called if the stream breaks
    opening: list = field(default_factory=list)
    closing: list = field(default_factory=list)
    unstreamed: web.Response | None = None  # sent instead of the frames


def send_at_once(*frames):
    return web.Response(body=b"".join(frames), headers=SSE_HEADERS)


async def send_headers_only(call):
    response = web.StreamResponse(headers=SSE_HEADERS)
    await response.prepare(call.http)
    call.http.transport.close()
    return response


async def play(fake, call, script, completion, frames):
    if fake.recording:
        fake.completions.append(completion)
    if fake.max_in_flight is not None and fake.in_flight >= fake.max_in_flight:
        fake.overloads += 1
        return proxy_page("502")
    fake.in_flight += 1
    fake.peak_in_flight = max(fake.peak_in_flight, fake.in_flight)
    response = web.StreamResponse(headers=SSE_HEADERS)

    async def write(data):
        if data and frames.unstreamed is None:
            await response.write(data)

    try:
        if script.fault in ("502", "html"):
            await _wait(script.gate)
            return proxy_page(script.fault)
        if frames.unstreamed is None:
            await response.prepare(call.http)
        await _send_pieces(script, frames, write)
        last = await _ending(call, script, completion, frames, write)
    except (asyncio.CancelledError, ConnectionError) as error:
        completion.disconnected = True
        if isinstance(error, asyncio.CancelledError):
            raise
        return response
    finally:
        # Before the last bytes go out, so a client that asks again at once is never counted twice.
        fake.in_flight -= 1
    if frames.unstreamed is not None:
        return frames.unstreamed
    if call.http.transport and not call.http.transport.is_closing():
        await response.write_eof(last)
    return response


async def _wait(gate):
    while gate and not gate.is_set():
        await asyncio.sleep(0.02)


async def _send_pieces(script, frames, write):
    delay = script.delay or script.duration / max(1, len(frames.pieces))
    for data in frames.opening:
        await write(data)
    for index, piece in enumerate(frames.pieces):
        if index == script.hold_at:
            await _wait(script.gate)
        if delay:
            await asyncio.sleep(delay)
        await write(frames.render(piece))
    await _wait(script.gate)


async def _ending(call, script, completion, frames, write):
    """Plays the fault, if any, and returns the stream's last bytes."""
    match script.fault:
        case "cut":
            return b""
        case "error_frame":
            return error_frame(script.error) + frames.end
        case "reset":
            await asyncio.sleep(0.02)
            call.http.transport.abort()
            return b""
        case "silent":
            await asyncio.Event().wait()
        case "endless":
            await write(b'data:{"code": 0, "data": {"answer": "')
            while True:
                await write(b"x" * 65536)
                await asyncio.sleep(0.001)
        case "runaway":
            for number in itertools.count():
                await write(frames.render(f" And {number}." * 50))
                await asyncio.sleep(script.delay or 0.002)
        case "oversized":
            await write(frames.render("x" * script.size))
    if frames.store:
        frames.store()
    completion.finished = True
    return b"".join(frames.closing) + frames.end


def terminator(with_message=True):
    return frame({"code": 0, **({"message": ""} if with_message else {}), "data": True})
