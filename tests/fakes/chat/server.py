"""The part of a chat fake that knows no platform: the path of a call, faults and the bot's messages."""

import contextlib
import functools
import inspect
import threading
import time
from collections import defaultdict
from typing import ClassVar
from urllib.parse import urlsplit

from aiohttp import web

from ..loopback import LoopbackServer
from .faults import Failure, Faults, Hold, Rule
from .limits import FloodLimits
from .records import File, Signal, Version


class Refusal(Exception):
    """An API error. `status=None` is the platform's usual one; `details` join the response."""

    def __init__(self, error, status=None, **details):
        super().__init__(error)
        self.error, self.status, self.details = error, status, details


def locked(method):
    @functools.wraps(method)
    def wrapper(self, *args, **kwargs):
        with self.lock:
            return method(self, *args, **kwargs)

    return wrapper


def is_loopback(url):
    return urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")


async def read_params(request):
    """Both APIs take a query string, JSON, a form or multipart."""
    params = dict(request.query)
    if request.content_type == "application/json":
        return params | (await request.json() if request.body_exists else {})
    for name, value in (await request.post()).items():
        if isinstance(value, web.FileField):
            with value.file:
                value = File(value.filename, value.file.read())
        params[name] = value
    return params


class ChatFake(LoopbackServer):
    """Subclasses give `apply`, `success`, `refusal` and the things that people do."""

    platform: ClassVar[str]
    KINDS: ClassVar[dict]
    LIMITS: ClassVar[dict]

    def __init__(self, *, flood=1, record=True, on_message=None, port=0):
        super().__init__(port)
        self.flood, self.record, self.on_message = flood, record, on_message
        self.lock = threading.RLock()
        self.limits = FloodLimits(self.LIMITS)
        self.faults = Faults()
        self.calls = []
        self.throttled = 0
        self.blocked = set()
        self._outage = False
        self._messages = defaultdict(dict)
        self._drafts = defaultdict(list)
        self._signals = defaultdict(list)

    # What the bot did

    @locked
    def messages(self, chat, thread=...):
        return [m for m in self._messages[chat].values() if not m.deleted and thread in (..., m.thread)]

    @locked
    def drafts(self, chat):
        return list(self._drafts[chat])

    @locked
    def signals(self, chat):
        return list(self._signals[chat])

    @locked
    def calls_to(self, method):
        methods = self._methods(method)
        return [call for call in self.calls if methods & {call.method, "*"}]

    @locked
    def press(self, message, button, user="ann"):
        if isinstance(button, int):
            return self._press(message, message.buttons[button], user)
        for candidate in message.buttons:
            if candidate.label == button:
                return self._press(message, candidate, user)
        raise LookupError(f"no button {button!r} among {[b.label for b in message.buttons]}")

    # Faults

    @locked
    def fail(
        self, method, error=None, *, status=None, times=1, retry_after=None, drop=None,
        chat=None, skip=0, where=None,
    ):  # fmt: skip
        assert drop in (None, "before", "after"), 'drop is "before" or "after"'
        if isinstance(error, int):
            error, status = None, error
        if status == 429 or retry_after is not None:
            status, retry_after = 429, 1 if retry_after is None else retry_after
        failure = Failure(error, status or (None if error else 500), retry_after, drop)
        return self._add_rule(Rule("fail", self._methods(method), chat, skip, where, times, failure))

    @locked
    def hold(self, method, after=False, *, chat=None, skip=0, where=None):
        assert isinstance(after, bool), "after is True or False"
        return self._add_rule(Hold("after" if after else "before", self._methods(method), chat, skip, where))

    @locked
    def random_faults(self, seed=0, *, throttle=0, error=0, drop_before=0, drop_after=0):
        self.faults.randomise(seed, throttle, error, drop_before, drop_after)

    def drop_connections(self):
        """Reset every open connection. Returns once that is done."""

        async def abort():
            for connection in self._runner.server.connections:
                if connection.transport:
                    connection.transport.abort()

        if self.loop and threading.current_thread() is self._thread:
            self.loop.create_task(abort())
        elif self.loop:
            self.run(abort())

    @property
    def outage(self):
        """While true, every request gets 503 and nothing is delivered."""
        return self._outage

    @outage.setter
    def outage(self, down):
        self._outage = down
        if down:
            self.drop_connections()
        self.wake()

    def block(self, chat):
        self.blocked.add(chat)

    def unblock(self, chat):
        self.blocked.discard(chat)

    def _add_rule(self, rule):
        self.faults.rules.append(rule)
        return rule

    def _methods(self, method):
        names = [method] if isinstance(method, str) else method
        methods = {each for name in names for each in self.KINDS.get(name, [name])}
        unknown = [name for name in methods if name != "*" and not self.knows(name)]
        assert not unknown, f"the {self.platform} fake has no method {unknown}"
        return methods

    # For the platforms' own modules

    def soon(self, function, *args):
        """Run on the server's loop, if it is up."""
        if loop := self.loop:
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(function, *args)

    def spend(self, *budgets):
        if self.flood and (wait := self.limits.spend(budgets, self.flood)):
            raise Refusal(None, 429, retry_after=wait)

    def bot_message(self, chat, id):
        message = self._messages[chat].get(id)
        return None if message is None or message.deleted else message

    def show(self, message, text, raw, *, pings=(), **changes):
        """Post `message`, or change it if it was posted before."""
        if message.updated is not None and self.record:
            message.versions.append(Version(message.text, message.updated, message.raw))
            if text != message.text and not message.streaming:
                self.draft(message.chat, message.text)
        message.text, message.raw, message.updated = text, raw, time.monotonic()
        message.pings += [ping for ping in pings if ping not in message.pings]
        for name, value in changes.items():
            setattr(message, name, value)
        self._messages[message.chat][message.id] = message
        if message.streaming and text:
            self.draft(message.chat, text)
        if self.on_message:
            self.on_message(message)

    def draft(self, chat, text):
        if self.record:
            self._drafts[chat].append(text)

    def signal(self, chat, kind, value, thread=None):
        if self.record:
            self._signals[chat].append(Signal(kind, value, thread, time.monotonic()))

    async def serve(self, request, call, token):
        if self.record:
            self.calls.append(call)
        await self._park("before", call)
        with self.lock:
            failure = Failure(status=503) if self._outage else self.faults.failure(call)
        response = await self._respond(call, token, failure)
        if call.applied:
            await self._park("after", call)
        if failure and failure.drop:
            call.dropped = True
            if request.transport:
                request.transport.abort()
        else:
            call.status = response.status
            self.throttled += response.status == 429
        return response

    async def _respond(self, call, token, failure):
        try:
            if failure and failure.drop != "after":
                wait = {} if failure.retry_after is None else {"retry_after": failure.retry_after}
                raise Refusal(failure.error, failure.status, **wait)
            with self.lock:
                result = self.apply(call, token)
            if inspect.isawaitable(result):
                result = await result
        except Refusal as refusal:
            call.error = refusal.error or str(refusal.status)
            if refusal.error is None and (refusal.status or 0) > 500:
                # These come from the gateway in front of the API, which speaks no JSON.
                page = f"<html><body><h1>{refusal.status}</h1></body></html>"
                return web.Response(status=refusal.status, text=page, content_type="text/html")
            return self.refusal(refusal)
        call.applied = True
        return self.success(result)

    async def _park(self, stage, call):
        with self.lock:
            hold = self.faults.take(stage, call)
        if hold:
            await hold.park(call)
