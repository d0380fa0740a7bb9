"""Stopping and reloading by signal."""

import asyncio
import signal
from collections.abc import Callable


def handle_signals(stop: Callable[[], None], reload: Callable[[], None]) -> None:
    """SIGTERM and Ctrl-C call `stop`, SIGHUP `reload`, on the running loop. A second Ctrl-C exits at once."""

    def interrupt() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        stop()

    # Windows has no SIGHUP, and only Windows has SIGBREAK.
    for name, action in (("SIGTERM", stop), ("SIGBREAK", stop), ("SIGINT", interrupt), ("SIGHUP", reload)):
        if number := getattr(signal, name, None):
            _handle(number, action)


def _handle(number: int, action: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    try:
        loop.add_signal_handler(number, action)
    except NotImplementedError:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(action))
