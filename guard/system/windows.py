"""Native Windows. A junction counts as a link, and there are no handles on folders: paths are whole."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum
import _thread
import errno
import os
import stat
import sys
import time

from guard import windows_paths
from guard.windows_paths import is_absolute as is_absolute

assert sys.platform == "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence

    Sink = Callable[[bytes], object]

NAME: str = "windows"
HAS_GNU_TOOLS: bool = True  # Git Bash brings them
SHELL: str = "powershell"
TYPED_SHELL: str = "auto"  # Claude Code prefers Git Bash
HAS_DRIVES: bool = True
DELETES_FOLLOW_LINKS: bool = True  # those of Windows PowerShell 5.1, cmd and git may
HOME_VARIABLE: str = "USERPROFILE"
NEEDED_VARIABLES: tuple[str, ...] = (
    *("HOME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "TEMP", "TMP"),
    *("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC"),
)
TEMP_FOLDERS: tuple[str, ...] = ("C:/Windows/Temp", "C:/Temp", "C:/temp", "C:/tmp")
NO_WINDOW: int = 0x08000000

_STANDS_FOR_A_NAME = 0x20000000  # in a reparse tag. Other reparse points, such as OneDrive's, are files of their own
_RECALLED_ON_ACCESS = 0x00400000
_BUSY_TRIES, _BUSY_PAUSE = 25, 0.02  # a virus scanner or a second hook holds a file for a moment
_GRACE_SECONDS = 3.0
_alarm = object()


def _spelled(word: str) -> str:
    cwd = os.getcwd().replace("\\", "/")
    return windows_paths.spelled(word, cwd[0].upper() + cwd[1:], temp_folder(os.environ))


def normal_path(path: str) -> str:
    return windows_paths.without_dots(_spelled(path))


def real_path(path: str) -> str:
    path = normal_path(path)
    return path if _is_nowhere(path) else normal_path(os.path.realpath(path))


def relative_path(path: str, start: str) -> str:
    is_reachable = windows_paths.root_of(path) == windows_paths.root_of(start)
    return os.path.relpath(path, start).replace("\\", "/") if is_reachable else path


def working_folder() -> str:
    return normal_path(".")


def locate(word: str, cwd: str) -> str:
    return windows_paths.located(word, cwd, temp_folder(os.environ))


def temp_folder(env: Mapping[str, str]) -> str:
    chosen = env.get("TEMP") or env.get("TMP") or f"{env.get(HOME_VARIABLE, 'C:')}/AppData/Local/Temp"
    return chosen.replace("\\", "/")


def is_hidden(path: str) -> bool:
    try:
        return bool(os.lstat(path).st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN)
    except OSError:
        return False


def _is_nowhere(path: str) -> bool:
    """Windows would look for Git Bash's `/dev` on the current drive."""
    return path[:1] == "/" and path[:2] != "//"


def lstat(path: str) -> os.stat_result:
    if path.startswith("/proc/") and path.endswith("/environ"):  # only Git Bash's programs can open it
        return os.stat_result((stat.S_IFREG | 0o400, *[0] * 9), {"st_mtime_ns": 0, "st_ctime_ns": 0})
    if _is_nowhere(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    facts = os.lstat(path)
    if not facts.st_reparse_tag & _STANDS_FOR_A_NAME:
        return facts
    times = {name: getattr(facts, name) for name in ("st_mtime_ns", "st_ctime_ns")}
    return os.stat_result((stat.S_IFLNK | 0o777, *facts[1:]), times)


def is_link(path: str) -> bool:
    try:
        return stat.S_ISLNK(lstat(path).st_mode)
    except (OSError, ValueError):
        return False


def entry_is_link(entry: os.DirEntry[str]) -> bool:
    return bool(entry.stat(follow_symlinks=False).st_reparse_tag & _STANDS_FOR_A_NAME)


def read_link(path: str) -> str:
    try:
        target = os.readlink(path)
    except ValueError:
        raise OSError(errno.EINVAL, "it is a kind of link that cannot be read", path) from None
    return normal_path(target) if is_absolute(target) else target.replace("\\", "/")


def make_link(target: str, path: str, folder: int | None) -> None:
    """A junction needs no privilege, but can only lead to a folder on a drive."""
    import _winapi

    is_folder = os.path.isdir(os.path.join(os.path.dirname(path), target))
    if is_folder and windows_paths.has_drive(target):
        _winapi.CreateJunction(os.path.normpath(target), path)
    else:
        os.symlink(os.path.normpath(target), path, target_is_directory=is_folder)


def changed_ns(facts: os.stat_result) -> int:
    """`st_ctime` is when the file was created. A copy is new by that, and keeps its old `st_mtime`."""
    return max(facts.st_mtime_ns, facts.st_ctime_ns)


def is_evicted(facts: os.stat_result) -> bool:
    return bool(facts.st_file_attributes & _RECALLED_ON_ACCESS)


def open_file(path: str, flags: int, folder: int | None = None) -> int:
    from guard.system import handles

    return handles.open_shared(path, flags)


def open_plain(path: str) -> int:
    if not stat.S_ISREG(lstat(path).st_mode):
        raise OSError(errno.EINVAL, "it is no plain file", path)
    return open_file(path, os.O_RDONLY)


def enter(path: str) -> tuple[str, int | None]:
    folder = windows_paths.root_of(path)
    for name in path[len(folder) :].split("/")[:-1]:
        folder += name
        if not os.path.lexists(folder):
            os.mkdir(folder)
        elif not stat.S_ISDIR(lstat(folder).st_mode):
            raise NotADirectoryError(errno.ENOTDIR, f"{name} is a link or a file", path)
        folder += "/"
    return path, None


def replace(source: str, target: str, source_folder: int | None = None, target_folder: int | None = None) -> None:
    if is_link(target) or (os.path.isdir(source) and is_link(source) and os.path.isfile(target)):
        unlink(target)  # a rename replaces no folder, and puts none in a file's place
    _insisting(lambda: os.replace(source, target), target)


def unlink(path: str, folder: int | None = None) -> None:
    _insisting(lambda: os.unlink(path), path)


def _insisting(change: Callable[[], None], path: str) -> None:
    """Windows refuses to replace or remove a file that is read-only, or open."""
    is_read_only = os.path.isfile(path) and not is_link(path) and not os.access(path, os.W_OK)
    if is_read_only:
        os.chmod(path, stat.S_IWRITE)
    for _ in range(_BUSY_TRIES):
        try:
            return change()
        except PermissionError:
            time.sleep(_BUSY_PAUSE)
    if is_read_only:
        os.chmod(path, stat.S_IREAD)
    raise PermissionError(errno.EACCES, "another program has it open, or access is denied", path)


def sync(path: str) -> None:
    """A folder cannot be flushed. NTFS logs the changes to its names, and writes that log along with any file."""
    if not os.path.isdir(path):
        handle = open_file(path, os.O_WRONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def disk_space(folder: str) -> tuple[int, int]:
    from guard.system import handles

    return handles.disk_space(folder)


def lock(handle: int, *, shared: bool, wait: bool) -> bool:
    """It never waits, since no alarm could end that. The caller tries again."""
    from guard.system import handles

    return handles.lock(handle, shared=shared)


def open_for_writing(paths: Collection[str]) -> set[str]:
    from guard.system import handles

    return set(filter(handles.has_writer, paths))


def use_utf8() -> None:
    use_utf8_streams()


def use_utf8_streams() -> None:
    """Pipes get the code page of the system otherwise."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors=stream.errors)


def set_alarm(seconds: float, handler: Callable[..., None]) -> None:
    """A signal cannot end a system call here, so a process that does not answer exits. Its host stops the call."""
    global _alarm
    _alarm = this = object()

    def ring(*arguments: object) -> None:
        if _alarm is this:
            cancel_alarm()
            handler(*arguments)

    def watch() -> None:
        time.sleep(seconds)
        if _alarm is this:
            _signal.raise_signal(_signal.SIGINT)
            time.sleep(_GRACE_SECONDS)
        if _alarm is this:
            os.write(2, b"Guard could not judge this call: its deadline passed.\n")
            os._exit(1)

    _signal.signal(_signal.SIGINT, ring)
    _thread.start_new_thread(watch, ())


def cancel_alarm() -> None:
    global _alarm
    _alarm = object()


def shell_command(line: str) -> list[str]:
    from guard.system import children

    return [children.find("pwsh") or children.find("powershell") or "powershell", "-NoProfile", "-Command", line]


def run_program(
    argv: Sequence[str], env: Mapping[str, str], feed: bytes, sinks: tuple[Sink, Sink], deadline: float
) -> int | None:
    from guard.system import children

    return children.run(argv, env, feed, sinks, deadline)
