"""A project's log: one operation to a line, only ever appended to. Pruning alone writes it anew."""

from __future__ import annotations

import os
import time

from guard.store.files import blocks_backwards, file_name, read_at, write_all
from guard.system import open_file, sync
from guard.undo.store import formats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard.undo.log.operation import Operation
    from guard.undo.store.folder import Store

_BLOCK_BYTES = 1 << 16


def path_of(store: Store, project: str) -> str:
    return f"{store.logs}/{file_name(project)}.jsonl"


def append(store: Store, operation: Operation, *, durably: bool = False) -> None:
    """The caller has its turn."""
    line = formats.line_for(operation.replace(recorded=operation.recorded or time.time()))
    for project in operation.projects:
        handle = open_file(path_of(store, project), os.O_RDWR | os.O_APPEND | os.O_CREAT)
        size = os.fstat(handle).st_size
        try:
            is_torn = size > 0 and read_at(handle, size - 1, 1) != b"\n"  # by a power cut
            write_all(handle, b"\n" * is_torn + line)
            if durably:
                os.fsync(handle)
        except OSError:
            os.ftruncate(handle, size)
            raise
        finally:
            os.close(handle)
    if durably:
        sync(store.logs)


def lines(path: str) -> Iterator[bytes]:
    """The newest first."""
    return (line for block in blocks_backwards(path, _BLOCK_BYTES) for line in reversed(block.split(b"\n")) if line)


def newest_first(path: str, damaged: dict[bytes, str] | None = None) -> Iterator[Operation]:
    """Each operation as it was last recorded. Lines that cannot be read go into `damaged`, with the reason."""
    seen = set()
    for line in lines(path):
        try:
            operation = formats.operation_in(line)
        except formats.Damaged as error:
            if damaged is not None:
                damaged[line] = str(error)
            continue
        if operation.id not in seen:
            seen.add(operation.id)
            yield operation


def recorded_since(store: Store, project: str, moment: float) -> Iterator[Operation]:
    for operation in newest_first(path_of(store, project)):
        if operation.recorded < moment:
            return
        yield operation
