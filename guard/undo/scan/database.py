"""Copies a SQLite file that may be in use. It takes no lock, since a writer with no busy timeout would fail on one."""

from __future__ import annotations

import _sqlite3  # `sqlite3` adds imports that take longer than the copy of a small database
import os
import time

from guard.store.files import PartialFile, remove
from guard.system import open_plain
from guard.undo.scan.limits import NotSaved
from guard.undo.store.objects import file_chunks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_JOURNALS = ("-wal", "-journal")
_HEADER_BYTES = 32  # in the database they end with its count of commits; in a journal they hold a random salt
_PAUSE, _LAST_TRIES = 0.001, 1.0  # seconds


def copy(path: str, draft: PartialFile, deadline: float, patience: float) -> tuple[dict[str, int] | None, bool]:
    """Fill `draft` with the database. Gives its row counts, or None if SQLite rejects it, and whether it is exact.

    If the writer does not pause within `patience`, a sound copy that was made across commits has to do.
    """
    start = time.monotonic()
    while True:
        try:
            before = _signature(path)
            _copy_files(path, draft, deadline)
            is_exact = before == _signature(path)
            if is_exact or time.monotonic() > start + patience:
                tables = _recovered(draft.path, check=not is_exact)
                if is_exact or tables is not None:
                    return tables, is_exact
        finally:
            for ending in (*_JOURNALS, "-shm"):
                remove(draft.path + ending)
        if time.monotonic() > start + patience + _LAST_TRIES:
            raise NotSaved("busy")
        time.sleep(_PAUSE)


def connect(path: str, access: str = "", patience: float = 0) -> Connection:
    return _sqlite3.connect(address(path, access), uri=True, timeout=patience, isolation_level=None)


def address(path: str, access: str) -> str:
    return "file:" + "".join(f"%{byte:02x}" for byte in os.fsencode(path)) + f"?{access}"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def row_counts(database: Connection, schema: str = "main") -> dict[str, int]:
    """A virtual table is left out: its rows are in ordinary tables of its own."""
    query = f"SELECT name FROM {schema}.sqlite_master WHERE type = 'table' AND rootpage AND name NOT GLOB 'sqlite_*'"
    names = [name for (name,) in database.execute(query)]
    return {name: database.execute(f"SELECT count(*) FROM {schema}.{quoted(name)}").fetchone()[0] for name in names}


def _signature(path: str) -> object:
    """Stays the same as long as the files, copied in order, can be recovered to one commit.

    Until its log starts afresh, a database in WAL mode gains only pages that the log holds too.
    """
    if log := _start_of(f"{path}-wal"):
        return log
    return _start_of(path), _start_of(f"{path}-journal"), _start_of(path), os.stat(path).st_mtime_ns


def _start_of(path: str) -> bytes:
    try:
        with open(open_plain(path), "rb", buffering=0) as file:
            return file.read(_HEADER_BYTES)
    except FileNotFoundError:
        return b""


def _copy_files(path: str, draft: PartialFile, deadline: float) -> None:
    os.lseek(draft.handle, 0, os.SEEK_SET)
    for chunk in file_chunks(path, deadline):
        draft.write(chunk)
    os.ftruncate(draft.handle, os.lseek(draft.handle, 0, os.SEEK_CUR))
    for ending in _JOURNALS:
        try:
            with PartialFile(f"{draft.path}-new") as journal:
                for chunk in file_chunks(path + ending, deadline):
                    journal.write(chunk)
                journal.keep_as(draft.path + ending)
        except FileNotFoundError:
            continue


def _recovered(path: str, *, check: bool) -> dict[str, int] | None:
    """SQLite plays the journal into the copy as it opens and closes it. `check` is for a copy made across commits."""
    database = connect(path)
    try:
        database.execute("PRAGMA synchronous = off")
        is_sound = not check or database.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
        return row_counts(database) if is_sound else None
    except _sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (_sqlite3.SQLITE_FULL, _sqlite3.SQLITE_IOERR):
            raise NotSaved("disk-full") from None
        return None
    finally:
        database.close()
