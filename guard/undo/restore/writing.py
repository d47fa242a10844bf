"""Writes versions to the disk, never through a symbolic link."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from guard import system
from guard.paths import name_of
from guard.store import files
from guard.undo.restore import databases
from guard.undo.restore.contents import Contents
from guard.undo.restore.plan import CORRUPT, UndoError
from guard.undo.scan.copying import SQLITE_SIDECARS
from guard.undo.scan.state import FileVersion
from guard.undo.store.objects import pour
from guard.world import writers

DRAFT = ".guard-restore.tmp"  # always the same, so that the next restore clears up after one that was killed


def remove(entry: FileVersion) -> None:
    with _entered(entry.path) as (name, folder):
        if entry.kind == "folder":
            os.rmdir(name, dir_fd=folder)
            return
        system.unlink(name, folder)
        for suffix in SQLITE_SIDECARS if entry.kind == "database" else ():
            files.remove(name + suffix, folder)


def rename(source: str, landing: str, *, replaces: bool) -> None:
    with _entered(source) as (old_name, here), _entered(landing) as (new_name, there):
        if os.path.lexists(landing) and not replaces:
            raise UndoError("something else has taken its old name")
        system.replace(old_name, new_name, here, there)


def write(entry: FileVersion, contents: Contents) -> None:
    """Put one version in place. A file is checked against its digest as it is copied, and appears by a rename."""
    with _entered(entry.path) as (name, folder):
        if entry.kind == "folder":
            with suppress(FileExistsError):
                os.mkdir(name, entry.mode | 0o700, dir_fd=folder)  # its own mode may forbid filling it
        elif entry.kind == "database" and writers.open_for_writing([entry.path]):
            databases.load_into(entry.path, contents.file_of(entry))  # its programs would keep using a replaced file
        else:
            _replace(entry, name, folder, contents)


def set_mode(entry: FileVersion) -> None:
    with _entered(entry.path) as (name, folder):
        if system.is_link(entry.path):
            raise UndoError("it has become a symlink")
        os.chmod(name, entry.mode, dir_fd=folder)


@contextmanager
def _entered(path: str) -> Iterator[tuple[str, int | None]]:
    name, folder = system.enter(path)
    try:
        yield name, folder
    finally:
        if folder is not None:
            os.close(folder)


def _replace(entry: FileVersion, name: str, folder: int | None, contents: Contents) -> None:
    beside = name.removesuffix(name_of(name)) + DRAFT
    files.remove(beside, folder)
    if entry.kind == "link":
        system.make_link(entry.target, beside, folder)
        system.replace(beside, name, folder, folder)
        return
    with files.PartialFile(beside, folder) as draft:
        if pour(contents.chunks(entry), entry.size, draft.write) != entry.digest:
            raise UndoError(CORRUPT)
        if entry.mtime_ns:
            os.utime(beside, ns=(time.time_ns(), entry.mtime_ns), dir_fd=folder)
        draft.set_mode(entry.mode)
        for suffix in SQLITE_SIDECARS if entry.kind == "database" else ():
            files.remove(name + suffix, folder)  # SQLite would replay a stale journal over the restored file
        draft.keep_as(name)
