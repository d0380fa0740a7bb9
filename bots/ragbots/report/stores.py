"""Opening the stores to report on."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from ragbots_core.errors import SettingsError, StorageError
from ragbots_core.store.database import Row, storable
from ragbots_core.store.migrations import MIGRATIONS

_BUSY_SECONDS = 5
_CACHE_KIB = 16_000


class ReadOnlyStore:
    """A SQLite store that may belong to a running bot. Unlike `Store`, this never creates or upgrades it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            if not path.is_file():
                raise SettingsError(f"There is no store at {path}. Give the SQLite file that `storage` names.")
            # With mode=ro, SQLite would leave its -wal and -shm files behind.
            self._connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS)
        except (sqlite3.Error, OSError) as error:
            raise self._failure(error) from error
        try:
            self._check()
        except BaseException:
            self.close()
            raise

    def query(self, statement: str, parameters: Sequence[object] = ()) -> list[Row]:
        try:
            return self._connection.execute(statement, storable(parameters)).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def close(self) -> None:
        self._connection.close()

    def _check(self) -> None:
        self.query("PRAGMA query_only = ON")
        self.query(f"PRAGMA cache_size = -{_CACHE_KIB}")
        if len(self.query("SELECT 1 FROM sqlite_master WHERE name IN ('schema_versions', 'turns')")) < 2:
            raise SettingsError(f"{self._path} is not a ragbots store. Give the SQLite file that `storage` names.")
        if (self.query("SELECT MAX(version) FROM schema_versions")[0][0] or 0) > len(MIGRATIONS):
            raise StorageError(f"The store {self._path} was written by a newer ragbots. Upgrade ragbots.")

    def _failure(self, error: Exception) -> StorageError:
        return StorageError(
            f"Cannot read the store {self._path}: {error}. Check the file, and your access to it and its folder."
        )
