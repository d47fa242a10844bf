"""Content kept once under its SHA-256. A large file is kept in pieces, so that a small change to it costs little."""

from __future__ import annotations

import os

from guard.lean.native import sha1, sha256
from guard.store.files import NEVER, PartialFile, check_time, read_at, write_all
from guard.system import open_file, open_plain, sync

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

CHUNK = 1 << 20
PIECES = ".pieces"
_SHA1_LENGTH = 40
_MAX_READ_WHOLE = 16 << 20
_SYNCS_A_THREAD, _MAX_THREADS = 64, 16


def digest_of(data: bytes) -> str:
    return pour([data], len(data))


def git_name_of(data: bytes, *, like: str) -> str:
    """The name that git gives this content, in a repository whose names are `like` that one."""
    hasher = sha1() if len(like) == _SHA1_LENGTH else sha256(len(data))
    hasher.update(b"blob %d\0%s" % (len(data), data))
    return hasher.hexdigest()


def chunks(handle: int, deadline: float = NEVER, step: int = CHUNK) -> Iterator[bytes]:
    """An open file up to its present size, so that one that keeps growing still ends."""
    start, end = 0, os.fstat(handle).st_size
    while start < end and (chunk := read_at(handle, start, min(step, end - start))):
        check_time(deadline)
        start += len(chunk)
        yield chunk


def pour(source: Iterable[bytes], size: int, sink: Callable[[bytes], object] | None = None) -> str:
    """The digest of about `size` bytes, which are also handed to `sink`."""
    hasher = sha256(size)
    for chunk in source:
        hasher.update(chunk)
        if sink:
            sink(chunk)
    return hasher.hexdigest()


def file_chunks(path: str, deadline: float = NEVER) -> Iterator[bytes]:
    handle = open_plain(path)
    try:
        yield from chunks(handle, deadline)
    finally:
        os.close(handle)


def in_threads(own: Callable[[], None], *others: Callable[[], None]) -> None:
    """Run one job in this thread, and each other in its own. Waiting for the system frees the interpreter."""
    import _thread  # `threading` takes longer to import than this saves on a few megabytes

    failures: list[BaseException] = []

    def help_out(work: Callable[[], None], finished: _thread.LockType) -> None:
        try:
            work()
        except BaseException as error:
            failures.append(error)
        finished.release()

    locks = [_thread.allocate_lock() for _ in others]
    for work, lock in zip(others, locks, strict=True):
        lock.acquire()
        _thread.start_new_thread(help_out, (work, lock))
    own()
    for lock in locks:
        lock.acquire()
    if failures:
        raise failures[0]


class Objects:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.added = 0  # bytes that this process has stored

    def path(self, name: str) -> str:
        return f"{self.folder}/{name}"

    def draft(self) -> PartialFile:
        """A working file that is as private as the objects. Pruning sweeps up one that a kill leaves behind."""
        return PartialFile(self.path(f"draft-{os.urandom(8).hex()}"))

    def put(self, handle: int, deadline: float = NEVER, piece: int = CHUNK) -> tuple[str, int, int]:
        """Keep an open file. Gives its digest, its size, and how many of its bytes were new to the store."""
        size = os.fstat(handle).st_size
        if size <= CHUNK:
            data = b"".join(chunks(handle, deadline))
            return (digest := digest_of(data)), len(data), self._keep(digest, data)
        pieces: list[tuple[str, int, int]] = []

        def keep(data: bytes) -> None:
            pieces.append((name := digest_of(data), len(data), self._keep(name, data)))

        digest = pour(chunks(handle, deadline, piece), size, keep)
        self._keep(digest + PIECES, "\n".join(name for name, _, _ in pieces).encode())
        return digest, sum(length for _, length, _ in pieces), sum(new for _, _, new in pieces)

    def put_bytes(self, data: bytes) -> str:
        self._keep(digest := digest_of(data), data)
        return digest

    def names(self, digest: str) -> list[str]:
        """The files in the store that hold this content."""
        listing = self._file(digest + PIECES)
        return [digest] if listing is None else [digest + PIECES, *listing.decode(errors="replace").split()]

    def chunks(self, digest: str) -> Iterator[bytes]:
        """Raises `OSError` if some of the content is missing."""
        for name in self.names(digest):
            if not name.endswith(PIECES):
                yield from file_chunks(self.path(name))

    def read(self, digest: str) -> bytes | None:
        """None if there is no such object."""
        try:
            return self._file(digest) or b"".join(self.chunks(digest))
        except (OSError, ValueError):
            return None

    def intact(self, digest: str) -> bool:
        try:
            return pour(self.chunks(digest), CHUNK) == digest
        except (OSError, ValueError):
            return False

    def git_name(self, digest: str, size: int, *, like: str) -> str:
        """Empty if there is no such object, or it is too large to read whole."""
        data = self.read(digest) if digest and size <= _MAX_READ_WHOLE else None
        return "" if data is None else git_name_of(data, like=like)

    def sync(self, digests: Iterable[str], deadline: float = NEVER) -> None:
        """Returns once all of it is on the disk. The disk serves many waits at once as fast as one."""
        names = list({name for digest in digests for name in self.names(digest)})
        queue = iter(names)

        def sync_each() -> None:
            for name in queue:
                check_time(deadline)
                sync(self.path(name))

        in_threads(sync_each, *[sync_each] * min(_MAX_THREADS, len(names) // _SYNCS_A_THREAD))
        sync(self.folder)

    def _file(self, name: str) -> bytes | None:
        try:
            with open(self.path(name), "rb") as file:
                return file.read()
        except OSError:
            return None

    def _keep(self, name: str, data: bytes) -> int:
        """Gives the bytes added. A new object is written in place: nothing refers to it until it is whole."""
        try:
            handle = open_file(self.path(name), os.O_WRONLY | os.O_CREAT | os.O_EXCL)
        except FileExistsError:
            if self._file(name) != data:  # it is damaged, or its writer was killed
                with self.draft() as draft:
                    draft.write(data)
                    draft.keep_as(self.path(name))
            return 0
        self.added += len(data)
        try:
            write_all(handle, data)
        finally:
            os.close(handle)
        return len(data)
