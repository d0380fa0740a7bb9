import os
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ragbots_core.errors import StorageError
from ragbots_core.store import Store
from ragbots_core.store.migrations import MIGRATIONS, migrate
from tests.contract.records import fill, turn


def test_a_transaction_is_all_or_nothing_and_an_inner_one_joins_it(store):
    with pytest.raises(LookupError), store.database.transaction(durable=True):
        store.marks.set("outer", "1")
        with store.database.transaction(lock="inner"):
            store.marks.set("inner", "1")
        assert store.marks.get("inner") == "1"
        raise LookupError
    assert store.database.query("SELECT * FROM marks") == []


def test_a_transaction_does_not_take_other_threads_with_it(store):
    other = threading.Thread(target=store.marks.set, args=("theirs", "1"))
    with pytest.raises(LookupError), store.database.transaction():
        store.marks.set("mine", "1")
        other.start()
        other.join(0.1)
        raise LookupError
    other.join()
    assert store.database.query("SELECT name FROM marks") == [("theirs",)]


def test_a_lock_serialises_threads_and_processes(store, reopen):
    store.marks.set("count", "0")

    def count(opened):
        with opened.database.transaction(lock="count"):
            opened.marks.set("count", str(int(opened.marks.get("count")) + 1))

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(count, [store, reopen()] * 30))
    assert store.marks.get("count") == "60"


def test_a_failure_is_a_storage_error_that_quotes_no_data_and_spoils_nothing(store):
    store.marks.set("private words", "1")
    with pytest.raises(StorageError) as raised:
        store.database.execute("INSERT INTO marks VALUES (?, ?)", ("private words", "2"))
    assert "private words" not in str(raised.value)
    with pytest.raises(StorageError):
        store.database.query("SELECT nothing FROM marks")
    assert store.marks.get("private words") == "1"
    store.close()
    with pytest.raises(StorageError):
        store.marks.get("private words")


def test_values_come_back_alike(store):
    fill(store)
    [row] = store.database.query(
        "SELECT SUM(value), AVG(value), COUNT(*), '100% sure?' FROM votes WHERE person LIKE 'slack:%' AND value < ?",
        (True,),
    )
    assert row == (-1, -1.0, 1, "100% sure?")
    assert [type(value) for value in row] == [int, float, int, str]


def test_a_new_step_keeps_the_data_and_an_older_ragbots_refuses_it(store, reopen):
    saved = turn("t1")
    store.turns.save(saved)
    for _ in range(2):
        migrate(store.database, (*MIGRATIONS, "ALTER TABLE turns ADD COLUMN mood TEXT NOT NULL DEFAULT 'calm'"))
    assert store.turns.get("t1") == saved
    assert store.database.query("SELECT mood FROM turns") == [("calm",)]
    with pytest.raises(StorageError, match="Upgrade ragbots"):
        reopen()


def test_a_failing_step_changes_nothing(store, reopen):
    with pytest.raises(StorageError):
        migrate(store.database, (*MIGRATIONS, "CREATE TABLE extra (id TEXT)", "not SQL"))
    with pytest.raises(StorageError):
        reopen().database.query("SELECT * FROM extra")


def test_first_opens_may_race(reopen):
    together = threading.Barrier(6)

    def open_and_write(number):
        together.wait()
        reopen().marks.set(f"opened-{number}", "1")

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(open_and_write, range(6)))
    database = reopen().database
    assert database.query("SELECT COUNT(*) FROM marks") == [(6,)]
    assert database.query("SELECT COUNT(*) FROM schema_versions") == [(len(MIGRATIONS),)]


def test_sqlite_files_are_owner_only_and_keep_no_trace_of_the_forgotten(tmp_path):
    folder, umask = tmp_path / "new", os.umask(0)
    try:
        store = Store.open(str(folder / "store.db"))
        store.turns.save(turn("t1", text="my secret illness"))
    finally:
        os.umask(umask)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())}
    assert modes == {"new": 0o700, "store.db": 0o600, "store.db-wal": 0o600, "store.db-shm": 0o600}
    store.forget("slack:ann")
    assert not any(b"secret illness" in path.read_bytes() for path in folder.iterdir())
    store.close()
