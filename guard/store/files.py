"""The file operations that every stored format shares."""

from __future__ import annotations

import os
import time

from guard import system
from guard.lean import fastjson
from guard.paths import is_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard.world import World

NEVER = float("inf")
_PRIME = 0xD6E8FEB86659FD93A5CB3F1B2C7E4D3B


def file_name(key: str) -> str:
    """A short, safe name for any session id or path: a readable tail and a checksum of the whole."""
    checksum = int.from_bytes(b"\1" + key.encode(errors="surrogatepass")) % _PRIME
    tail = "".join(c if c.isascii() and c.isalnum() else "-" for c in key[-40:]).strip("-")
    return f"{tail}-{checksum:032x}".lstrip("-")


def project_folder(guard_home: str, project: str) -> str:
    """Where a project's sprint, budget and trust are kept, out of the agent's and the repository's reach."""
    return f"{guard_home}/projects/{file_name(project)}"


def started_in(world: World, name: str, *folders: str) -> str | None:
    """The nearest project with a `sprint` or a `budget`, at or above `folders` or else where the agent works."""
    if not os.path.isdir(f"{world.guard_home}/projects"):
        return None
    tried = set()
    starts = folders or (world.cwd, world.project)
    for folder in (*starts, *(repository_of(world, start) for start in starts)):
        while folder not in tried:
            if os.path.exists(f"{project_folder(world.guard_home, folder)}/{name}.json"):
                return folder
            tried.add(folder)
            folder = os.path.dirname(folder)
    return None


def repository_of(world: World, folder: str) -> str:
    """What a sprint or a budget belongs to: sibling work trees share the gates of their repository."""
    root = world.repo_of(folder)
    if root is None or world.kind(f"{root}/.git") != "file":
        return root or folder
    from guard.world.git import main_tree

    return main_tree(world, root)


def make_private_folder(folder: str) -> None:
    """Like `os.makedirs`, which would leave the folders above the last one open to others."""
    if not os.path.isdir(folder) and not is_root(folder):
        make_private_folder(os.path.dirname(folder))
        try:
            os.mkdir(folder, 0o700)
        except FileExistsError:
            pass


class OutOfTime(Exception):
    """A deadline has passed."""


def check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise OutOfTime


def paths_in(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    except (FileNotFoundError, NotADirectoryError):
        return []


def remove(path: str, folder: int | None = None) -> bool:
    """Whether it was there."""
    try:
        system.unlink(path, folder)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def blocks_backwards(path: str, size: int) -> Iterator[bytes]:
    """Runs of whole lines of about `size` bytes, the last run first."""
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        while end:
            start = file.seek(max(0, end - size))
            start += len(file.readline(end - start)) if start else 0
            if start == end:
                size *= 2  # one line fills the block
                continue
            yield file.read(end - start)
            end = start


def write_all(handle: int, data: bytes) -> None:
    while data:
        data = data[os.write(handle, data) :]


def read_at(handle: int, start: int, size: int) -> bytes:
    os.lseek(handle, start, os.SEEK_SET)
    return os.read(handle, size)


class PartialFile:
    """A private new file. It takes its real name in one step, or is removed when the `with` block ends."""

    def __init__(self, path: str, folder: int | None = None) -> None:
        self.path, self._folder = path, folder

    def __enter__(self) -> PartialFile:
        self.handle = system.open_file(self.path, os.O_RDWR | os.O_CREAT | os.O_EXCL, self._folder)
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.handle)
        remove(self.path, self._folder)

    def write(self, data: bytes) -> None:
        write_all(self.handle, data)

    def set_mode(self, mode: int) -> None:
        os.chmod(self.path, mode, dir_fd=self._folder)

    def keep_as(self, path: str) -> None:
        system.replace(self.path, path, self._folder, self._folder)


def write_atomically(path: str, data: bytes, mode: int = 0o600, *, durably: bool = False) -> None:
    """Readers see the old content or the new, never a part."""
    make_private_folder(os.path.dirname(path))
    with PartialFile(f"{path}.{os.urandom(4).hex()}.tmp") as draft:
        draft.set_mode(mode)
        draft.write(data)
        if durably:
            os.fsync(draft.handle)
        draft.keep_as(path)


def write_json(path: str, value: object) -> None:
    write_atomically(path, fastjson.dumps(value).encode() + b"\n")


class Lock:
    """Holds `path.lock` against other processes. The system lets go of it if this one is killed."""

    def __init__(self, path: str, *, shared: bool = False, deadline: float = NEVER) -> None:
        self._path, self._shared, self._deadline = path + ".lock", shared, deadline

    def __enter__(self) -> None:
        """Raises `OutOfTime` if the lock is still taken at the deadline."""
        make_private_folder(os.path.dirname(self._path))
        self._handle = system.open_file(self._path, os.O_RDWR | os.O_CREAT)
        try:
            while not system.lock(self._handle, shared=self._shared, wait=self._deadline == NEVER):
                check_time(self._deadline)
                time.sleep(0.002)
        except BaseException:
            os.close(self._handle)
            raise

    def __exit__(self, *_: object) -> None:
        os.close(self._handle)
