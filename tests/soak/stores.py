"""Each engine as the run sees it from outside: reading the inbox, and making storage fail."""

import json
import resource
import sqlite3
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass

from tests.fakes.loopback import wait_until
from tests.fakes.postgres import shared_server
from tests.soak.crowd import TAG

_INBOX = "SELECT question, answer, receipt FROM inbox"


@dataclass(frozen=True)
class Row:
    """A question in the inbox."""

    tag: str
    answer: str = ""
    recorded: tuple = ()
    """The ids of the messages in its receipt."""


def _rows(rows):
    return [
        Row(TAG.search(question)[0], answer or "", tuple(json.loads(receipt or "{}").get("messages", ())))
        for question, answer, receipt in rows
    ]


class Sqlite:
    replicas = 1

    def __init__(self, path):
        self.location = str(path)
        self.faults = {"disk full": self._full, "database locked": self._locked}

    def inbox(self):
        # Read-only, so that recovering the log after a kill is left to the product.
        with closing(sqlite3.connect(f"file:{self.location}?mode=ro", uri=True, timeout=20)) as database:
            return _rows(database.execute(_INBOX))

    @contextmanager
    def _full(self, bots):
        """The kernel refuses the process every write to a file."""

        def limit(pid, limits):
            with suppress(ProcessLookupError):
                return resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)

        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        with ExitStack() as stack:
            for process in [bot.process for bot in bots if bot.process.poll() is None]:
                limit(process.pid, (0, usual[1]))
                stack.callback(lambda process=process: process.poll() is None and limit(process.pid, usual))
            yield 1

    @contextmanager
    def _locked(self, _):
        with closing(sqlite3.connect(self.location, isolation_level=None, timeout=20)) as database:
            database.execute("BEGIN IMMEDIATE")
            # Long enough to outlast the five seconds that the product waits for a lock.
            yield 3


class Postgres:
    replicas = 2

    def __init__(self, url):
        self.location = url
        self.faults = {"database restart": lambda _: self._down(False), "database crash": lambda _: self._down(True)}

    def inbox(self):
        import psycopg

        def read():
            with suppress(psycopg.OperationalError), psycopg.connect(self.location, connect_timeout=10) as connection:
                return [_rows(connection.execute(_INBOX))]

        return wait_until(read, 60)[0]

    @contextmanager
    def _down(self, crash):
        shared_server().stop(crash)
        try:
            yield 1
        finally:
            shared_server().start()
