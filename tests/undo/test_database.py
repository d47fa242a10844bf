"""SQLite files are saved consistently while a program is using them."""

import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest

from guard.undo.log.history import History
from guard.undo.restore import choosing
from tests.on_windows import IS_WINDOWS
from tests.undo.support import ask, loss_of, protect, python, restore, save, saved, world

# Another process, since locks on a file do not hold between two users of it in one.
CLIENT = """import sqlite3
database = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    print(database.execute(line).fetchall(), flush=True)
"""
TRANSFERS = """import sqlite3
database = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=30)
database.executescript(f'''PRAGMA journal_mode={sys.argv[2]}; PRAGMA synchronous=off;
    CREATE TABLE account(balance, pad);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 600)
    INSERT INTO account SELECT 0, randomblob(3000) FROM n''')
print(flush=True)
while True:
    database.execute("UPDATE account SET balance = balance + 1")
    __import__("time").sleep(0.002)
"""


@contextmanager
def running(code, *args):
    argv = [*python(code), *map(str, args)]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def query(sql):
            print(sql, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        try:
            yield query
        finally:
            process.kill()


def rows(path, sql="SELECT * FROM orders"):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


@pytest.fixture
def database(box):
    return (box.project / "data/app.sqlite").rename(
        box.project / "data" / ("odd #% name.db" if IS_WINDOWS else "odd ?#% name.db")
    )


def test_rows_still_in_the_wal_return_to_a_running_program(box, database):
    with running(CLIENT, database) as query:
        query("PRAGMA journal_mode=wal")
        query("INSERT INTO orders VALUES (2)")
        snapshot_id = save(box, database.parent)
        assert [entry.path for entry in saved(box, snapshot_id)] == [str(database)]
        assert choosing.latest_loss(History(world(box)), "") is None
        query("DROP TABLE orders")
        assert choosing.latest_loss(History(world(box)), "").selection.operations[0].id == snapshot_id
        assert restore(box, snapshot_id).failures == ()
        assert query("SELECT * FROM orders") == "[(1,), (2,)]"
    assert choosing.latest_loss(History(world(box)), "") is None


def test_a_stale_wal_is_not_replayed_over_the_restored_file(box, database):
    snapshot_id = save(box, database)
    with running(CLIENT, database) as query:
        query("PRAGMA journal_mode=wal")
        query("DROP TABLE orders")
    database.unlink()
    assert restore(box, snapshot_id).failures == ()
    assert rows(database) == [(1,)]


def test_an_open_transaction_is_left_out(box, database):
    with running(CLIENT, database) as query:
        query("BEGIN")
        query("DELETE FROM orders")
        snapshot_id = save(box, database)
        query("COMMIT")
    restore(box, snapshot_id)
    assert rows(database) == [(1,)]


def test_a_locked_database_is_saved_as_of_its_last_commit(box, database):
    with running(CLIENT, database) as query:
        for sql in ("PRAGMA cache_size=1", "BEGIN", "DELETE FROM orders", "INSERT INTO orders VALUES (zeroblob(9e5))"):
            query(sql)
        snapshot_id = save(box, database)
        query("COMMIT")
    restore(box, snapshot_id)
    assert rows(database) == [(1,)]


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_busy_database_is_never_caught_halfway(box, database, journal):
    with running(TRANSFERS, database, journal) as started:
        started("")
        ids = [save(box, database) for _ in range(5)]
    for snapshot_id in ids:
        assert restore(box, snapshot_id).failures == ()
        assert rows(database, "PRAGMA integrity_check") == [("ok",)]
        assert rows(database, "SELECT count(DISTINCT balance), count(*) FROM account") == [(1, 600)]


def test_a_file_that_only_looks_like_a_database_is_kept_as_it_is(box):
    files = {"broken/a.db": b"SQLite format 3\0" + b"\xff" * 500, "broken/a.db-wal": b"junk"}
    box.write(files)
    snapshot_id = save(box, box.project / "broken/a.db")
    box.run("rm", "-r", "broken", check=True)
    restore(box, snapshot_id)
    assert {name: (box.project / name).read_bytes() for name in files} == files


def test_a_database_whose_writer_crashed_can_be_saved_and_restored_over(box, database):
    sound = save(box, database)
    with running(CLIENT, database) as query:
        for sql in ("PRAGMA cache_size=1", "BEGIN", "DELETE FROM orders", "INSERT INTO orders VALUES (zeroblob(9e5))"):
            query(sql)
    crashed = save(box, database)
    for snapshot_id in (sound, crashed):
        assert restore(box, snapshot_id).failures == ()
        assert rows(database) == [(1,)]


def test_a_journal_is_never_saved_without_its_database(box):
    box.write({"data/app.sqlite-wal": "frames"})
    with open(box.project / "data/app.sqlite", "ab") as file:
        file.write(bytes(2 << 20))
    decision = protect(box, ask(loss_of(box.project / "data")), backup_max_snapshot_mb=1)
    assert decision.reversible == "no, data/app.sqlite not saved (over the 1 MB size cap)"
