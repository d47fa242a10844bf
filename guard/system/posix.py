"""Linux and macOS."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum
import os
import sys
import time

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence

    Sink = Callable[[bytes], object]

NAME: str = "macos" if sys.platform == "darwin" else sys.platform
HAS_GNU_TOOLS: bool = sys.platform == "linux"
SHELL: str = "posix"
"""The language in which hosts run their commands and their hooks."""
TYPED_SHELL: str = "posix"
"""How a command is read that a person hands to Guard."""
HAS_DRIVES: bool = False
"""Whether `C:/` is a place that can be looked at, and a backslash parts names."""
DELETES_FOLLOW_LINKS: bool = False
HOME_VARIABLE: str = "HOME"
NEEDED_VARIABLES: tuple[str, ...] = ("HOME", "PATH")
"""What any child process is given."""
TEMP_FOLDERS: tuple[str, ...] = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm")
NO_WINDOW: int = 0
"""The `creationflags` of a child process."""

_DATALESS = 0x40000000  # SF_DATALESS on macOS
_SIGKILL = 9
_BLOCK = 1 << 16

# Paths

normal_path: Callable[[str], str] = os.path.normpath
"""Without `.` and `..`."""
real_path: Callable[[str], str] = os.path.realpath
"""Absolute, and without links."""
relative_path: Callable[[str, str], str] = os.path.relpath
working_folder: Callable[[], str] = os.getcwd


def is_absolute(word: str) -> bool:
    return word[:1] == "/"


def locate(word: str, cwd: str) -> str:
    """The path that a word names in a folder. It may still hold `.`, `..` and links."""
    return word if word[:1] == "/" else f"{cwd.rstrip('/')}/{word}"


def temp_folder(env: Mapping[str, str]) -> str:
    return env.get("TMPDIR") or "/tmp"


def is_hidden(path: str) -> bool:
    """Whether PowerShell lists it only with -Force."""
    return path.rpartition("/")[2][:1] == "."


# Links and times

lstat: Callable[[str], os.stat_result] = os.lstat
is_link: Callable[[str], bool] = os.path.islink
entry_is_link: Callable[[os.DirEntry[str]], bool] = os.DirEntry.is_symlink
read_link: Callable[[str], str] = os.readlink


def make_link(target: str, path: str, folder: int | None) -> None:
    os.symlink(target, path, dir_fd=folder)


def changed_ns(facts: os.stat_result) -> int:
    """When a file was last changed in any way."""
    return facts.st_ctime_ns


def is_evicted(facts: os.stat_result) -> bool:
    """Whether a cloud drive keeps the content elsewhere, so that to open the file would download it."""
    return bool(getattr(facts, "st_flags", 0) & _DATALESS)


# Files. A `folder` is a handle from `enter`, and a path that comes with one is what `enter` gave.


def open_file(path: str, flags: int, folder: int | None = None) -> int:
    """A file that it creates is private. A pipe in the file's place does not stall it."""
    return os.open(path, flags | os.O_NONBLOCK, 0o600, dir_fd=folder)


def open_plain(path: str) -> int:
    """Open for reading without following a link or waiting on a pipe that has taken the file's place."""
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)


def enter(path: str) -> tuple[str, int | None]:
    """Reach a path's folder through no link, making those that are missing. The caller closes the handle."""
    flags = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
    *folders, name = path.split("/")
    handle = os.open("/", flags)
    for folder in filter(None, folders):
        outer = handle
        try:
            handle = os.open(folder, flags, dir_fd=outer)
        except FileNotFoundError:
            os.mkdir(folder, dir_fd=outer)
            handle = os.open(folder, flags, dir_fd=outer)
        finally:
            os.close(outer)
    return name, handle


def replace(source: str, target: str, source_folder: int | None = None, target_folder: int | None = None) -> None:
    os.replace(source, target, src_dir_fd=source_folder, dst_dir_fd=target_folder)


def unlink(path: str, folder: int | None = None) -> None:
    os.unlink(path, dir_fd=folder)


def sync(path: str) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def disk_space(folder: str) -> tuple[int, int]:
    """The disk's size and its free bytes."""
    disk = os.statvfs(folder)
    return disk.f_blocks * disk.f_frsize, disk.f_bavail * disk.f_frsize


def lock(handle: int, *, shared: bool, wait: bool) -> bool:
    """Whether the lock was taken. It ends when the handle is closed."""
    import fcntl

    how = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    try:
        fcntl.flock(handle, how if wait else how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def open_for_writing(paths: Collection[str]) -> set[str]:
    """Those of the paths that another process of this user has open for writing."""
    from guard.system import open_files

    return open_files.written(paths)


# This process and its children


def use_utf8() -> None:
    """Hosts spell file names in UTF-8, whatever the locale."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def use_utf8_streams() -> None:
    """The locale is the user's choice."""


def set_alarm(seconds: float, handler: Callable[..., None]) -> None:
    """The handler runs in the main thread, whatever that is doing."""
    _signal.signal(_signal.SIGALRM, handler)
    _signal.setitimer(_signal.ITIMER_REAL, seconds)


def cancel_alarm() -> None:
    _signal.setitimer(_signal.ITIMER_REAL, 0)


def shell_command(line: str) -> list[str]:
    """The words that run a line in the language of `SHELL`."""
    import shutil

    return [shutil.which("bash") or "/bin/sh", "-c", line]


def run_program(
    argv: Sequence[str], env: Mapping[str, str], feed: bytes, sinks: tuple[Sink, Sink], deadline: float
) -> int | None:
    """The exit status of a program on PATH, or None if it was killed at the deadline. `sinks` take its two outputs.

    Raises `ChildProcessError` if it cannot start. `subprocess` is too slow an import for the hook.
    """
    (stdin, writer), (reader, stdout), (listener, stderr) = os.pipe(), os.pipe(), os.pipe()
    ours, has_ended = [reader, listener, writer], False
    try:
        pid = _start(argv, env, (stdin, stdout, stderr))
        try:
            has_ended = _exchange(ours, {reader: sinks[0], listener: sinks[1]}, feed, deadline)
        finally:
            if not has_ended:
                os.kill(pid, _SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    finally:
        for handle in ours:
            os.close(handle)
    return status if has_ended else None


def _start(argv: Sequence[str], env: Mapping[str, str], streams: tuple[int, int, int]) -> int:
    wiring = [(os.POSIX_SPAWN_DUP2, handle, number) for number, handle in enumerate(streams)]
    try:
        return os.posix_spawnp(argv[0], list(argv), env, file_actions=wiring)
    except (OSError, ValueError) as error:
        raise ChildProcessError(
            f"{argv[0]} is not on PATH" if isinstance(error, FileNotFoundError) else error
        ) from None
    finally:
        for handle in streams:
            os.close(handle)


def _exchange(pipes: list[int], sinks: Mapping[int, Sink], feed: bytes, deadline: float) -> bool:
    """Feed and drain the pipes, closing each and taking it out of `pipes` when it is done. False at the deadline."""
    import select

    waiter, unsent = select.poll(), memoryview(feed)
    for pipe in pipes:
        waiter.register(pipe, select.POLLIN if pipe in sinks else select.POLLOUT)
    while pipes:
        left = deadline - time.monotonic()
        if left <= 0 or not (ready := waiter.poll(left * 1000)):
            return False
        for pipe, event in ready:
            if pipe in sinks and (piece := os.read(pipe, _BLOCK)):
                sinks[pipe](piece)
            elif pipe not in sinks and unsent and event == select.POLLOUT:
                unsent = unsent[_send(pipe, unsent[: select.PIPE_BUF]) :]
            else:
                waiter.unregister(pipe)
                pipes.remove(pipe)
                os.close(pipe)
    return True


def _send(pipe: int, data: memoryview) -> int:
    try:
        return os.write(pipe, data)
    except BrokenPipeError:
        return len(data)  # the program has stopped reading, and its status says why
