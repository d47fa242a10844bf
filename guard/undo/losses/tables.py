"""What a change did to a database's tables."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager

from guard.undo.scan.database import address, connect, quoted, row_counts
from guard.undo.scan.state import FileVersion
from guard.undo.store.objects import Objects

MANY_ROWS = 10
"""Programs empty their queues and rewrite their one row of settings, so fewer than this prove nothing."""
_VERY_MANY_ROWS = 1000


@contextmanager
def attached(database: sqlite3.Connection, objects: Objects, **versions: FileVersion) -> Iterator[None]:
    """Makes saved copies readable under these names. It closes the database, since Windows removes no open file."""
    with ExitStack() as stack:
        for name, version in versions.items():
            draft = stack.enter_context(objects.draft())
            for chunk in objects.chunks(version.digest) if version.kind == "database" else ():
                draft.write(chunk)
            database.execute(f"ATTACH ? AS {name}", (address(draft.path, "immutable=1"),))
        with closing(database):
            yield


def counts(version: FileVersion, objects: Objects) -> Mapping[str, int]:
    """Empty for what is no database. A version that was migrated has not been counted."""
    if version.kind != "database" or version.tables is not None:
        return version.tables or {}
    with attached(database := connect("", "mode=memory"), objects, saved=version):
        return row_counts(database, "saved")


def gutted(old: Mapping[str, int], new: Mapping[str, int], fewest: int) -> list[str]:
    """The tables that are gone, or have lost very many rows, or most of them and at least `fewest`."""
    lost = {name: count - new[name] for name, count in old.items() if name in new}
    thinned = [name for name, gone in lost.items() if gone >= _VERY_MANY_ROWS or 2 * gone > old[name] >= fewest]
    return [*(name for name in old if name not in new), *thinned]


def rows_changed(old: FileVersion, new: FileVersion, objects: Objects, deadline: float) -> dict[str, int]:
    """How many of each table's old rows the new copy lacks. A table that cannot be compared counts as one row."""
    found = {}
    with attached(database := connect("", "mode=memory"), objects, old=old, new=new):
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        for table in counts(old, objects):
            try:
                found[table] = database.execute(
                    f"SELECT count(*) FROM ({lacking(database, table, 'old', 'new')})"
                ).fetchone()[0]
            except sqlite3.Error:  # a column is gone, or there was no time to tell
                found[table] = 1
    return found


def columns(database: sqlite3.Connection, table: str, schema: str) -> list[str]:
    return [quoted(row[1]) for row in database.execute(f"PRAGMA {schema}.table_info({quoted(table)})")]


def lacking(database: sqlite3.Connection, table: str, schema: str, other: str) -> str:
    """The query for a table's rows that the other database lacks. A new column changes no row."""
    names = ", ".join(f"t.{name}" for name in columns(database, table, schema))
    return f"SELECT {names} FROM {schema}.{quoted(table)} t EXCEPT SELECT {names} FROM {other}.{quoted(table)} t"
