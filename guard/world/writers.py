"""Which files running programs have open for writing, and which folders hold a running server's data."""

from __future__ import annotations

import os

from guard import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Container

_ONLY_WHILE_RUNNING = ("postmaster.pid", "ibtmp1")  # of PostgreSQL, and of MySQL and MariaDB
_HELD_WHILE_RUNNING = ("LOCK", "node.lock", "lock.mdb")  # of LevelDB and RocksDB, of Elasticsearch, and of LMDB


def is_server_folder(folder: str, names: Container[str]) -> bool:
    """A server in a container is told by its files alone, since its process may be out of sight."""
    if any(name in names for name in _ONLY_WHILE_RUNNING):
        return True
    if "mongod.lock" in names:  # it is emptied on shutdown
        return os.path.isfile(lock := f"{folder}/mongod.lock") and os.path.getsize(lock) > 0
    return bool(open_for_writing([f"{folder}/{name}" for name in _HELD_WHILE_RUNNING if name in names]))


def open_for_writing(paths: Collection[str]) -> set[str]:
    """Those of the paths that another process of this user has open for writing."""
    return system.open_for_writing(paths) if paths else set()
