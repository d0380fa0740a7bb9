"""Failing fast while a server is down."""

import threading
import time

from ragbots_core.errors import BackendError, Unreachable


class Breaker:
    """After a run of outages, calls fail at once. One is let through each `pause`, and a reply ends it."""

    def __init__(self, run: int = 3, pause: float = 3) -> None:
        self._run = run
        self._pause = pause
        self._lock = threading.Lock()
        self._failures = 0
        self._next_try = 0.0
        self._cause = ""

    def check(self) -> None:
        with self._lock:
            if self._failures < self._run:
                return
            if time.monotonic() < self._next_try:
                raise Unreachable(f"Not tried, because RAGFlow was down a moment ago. {self._cause}")
            self._next_try = time.monotonic() + self._pause

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, error: BackendError) -> None:
        with self._lock:
            self._failures += 1
            self._next_try = time.monotonic() + self._pause
            self._cause = str(error)
