"""The ways to spell a path on Windows, and what its well-known folders are. Nothing here reads the disk."""

from __future__ import annotations

from guard.words import MARK, hole

_SYSTEM_DRIVE = "C:/"
_PREFIXES = ("//?/", "//./", "/??/")
_THIS_MACHINE = ("localhost", "127.0.0.1")
_MOUNTS = ("/mnt/", "/cygdrive/", "/proc/cygdrive/", "/")  # where WSL, Cygwin and Git Bash keep the drives
_GIT_BASH = "C:/Program Files/Git"
_GIT_BASH_FOLDERS = ("usr", "bin", "etc", "mingw64")
_DEVICES = ("null", "zero", "tty", "random", "urandom", "clipboard", "std", "fd/", "tcp/", "udp/", "sd")
_RESERVED = frozenset("nul con prn aux conin$ conout$".split()) | {
    f"{port}{number}" for port in ("com", "lpt") for number in range(1, 10)
}
_SYSTEM = ("windows", "program files", "program files (x86)", "programdata")


def has_drive(word: str) -> bool:
    return word[1:2] == ":" and word[0].isascii() and word[0].isalpha()


def is_absolute(word: str) -> bool:
    """Whether the word means the same in every folder of a drive."""
    return word[:1] in ("/", "\\") or (has_drive(word) and word[2:3] in ("", "/", "\\"))


def root_of(path: str) -> str:
    """`C:/` or `//server/share/`. It is `/` for any other path."""
    if path[:2] == "//" and path.count("/") > 2:
        return "/".join(path.split("/")[:4]) + "/"
    return path[:2] + "/" if has_drive(path) else "/"


def spelled(word: str, cwd: str, temp: str) -> str:
    """The path in Guard's one form, except that `.` and `..` stay. Git Bash's names for places are understood."""
    path = _without_prefix(word.replace("\\", "/"))
    if _is_device(path) or (path.startswith("/proc/") and not path.startswith(_MOUNTS[:-1])):
        return path
    if path[:2] != "//" or path[2:3] in ("", "/"):
        path = _on_a_drive(path, cwd, temp)
    names = [_as_opened(name) for name in path[2:].split("/")]
    return "/dev/null" if names[-1].lower() in _RESERVED else path[:2] + "/".join(names)


def located(word: str, cwd: str, temp: str) -> str:
    """Like `spelled`. A share other than the one worked in begins with a hole, since a look would use the network."""
    path = spelled(word, cwd, temp)
    is_foreign = path[:2] == "//" and root_of(path).lower() != root_of(cwd).lower()
    return hole("network:") + path[1:] if is_foreign else path


def without_dots(path: str) -> str:
    root, names = root_of(path), list[str]()
    for name in path[len(root) :].split("/"):
        if name == "..":
            del names[-1:]
        elif name not in ("", "."):
            names.append(name)
    return root + "/".join(names)


def role(path: str) -> str:
    """`root` for a drive or a profile, `system` for a folder that Windows needs, `inside` for what lies in one."""
    names = [name for name in path[3:].lower().split("/") if name]
    if not has_drive(path) or names[:2] == ["windows", "temp"]:
        return ""
    if not names or (names[0] == "users" and len(names) <= 2):
        return "root"
    if names[0] not in _SYSTEM:
        return ""
    return "system" if names[1:] in ([], ["system32"], ["syswow64"], ["winsxs"]) else "inside"


def _without_prefix(path: str) -> str:
    """`//?/C:/` is `C:/`, and so is this machine's own share `//localhost/C$/`."""
    if path.startswith(_PREFIXES):
        rest = path[4:]
        if rest.lower().startswith("physicaldrive") or (has_drive(rest) and len(rest) == 2):
            return f"/dev/sd/{rest}"
        if has_drive(rest) or rest.lower() in _RESERVED:
            return rest
        path = "/" + rest[3:] if rest[:4].upper() == "UNC/" else path
    server, _, rest = path[2:].partition("/")
    is_own_drive = path[:2] == "//" and server.lower() in _THIS_MACHINE and rest[1:3] in ("$", "$/")
    return f"{rest[0]}:/{rest[3:]}" if is_own_drive else path


def _is_device(path: str) -> bool:
    """`C:/dev` is a common folder, so only Git Bash's own devices count."""
    name = path.removeprefix("/dev/")
    is_short = "/" not in name and len(name) < 10
    return (
        name != path and name.startswith(_DEVICES) and (is_short or name.partition("/")[0] + "/" in (*_DEVICES, "sd/"))
    )


def _on_a_drive(path: str, cwd: str, temp: str) -> str:
    if has_drive(path):
        drive, rest = path[0].upper() + ":", path[2:]
        is_from_here = rest[:1] not in ("", "/") and cwd[:2] == drive  # as in `C:notes.txt`
        return f"{cwd.rstrip('/')}/{rest}" if is_from_here else f"{drive}/{rest.lstrip('/')}"
    if path[:1] != "/":
        return f"{cwd.rstrip('/')}/{path}"
    for mount in _MOUNTS:
        letter, _, rest = path.removeprefix(mount).partition("/")
        if path.startswith(mount) and len(letter) == 1 and has_drive(letter + ":"):
            return f"{letter.upper()}:/{rest}"
    first = path.split("/")[1]
    if first == "tmp":
        return temp + path[4:]
    if first in _GIT_BASH_FOLDERS:
        return _GIT_BASH + path
    return (_SYSTEM_DRIVE if root_of(cwd) == "/" else root_of(cwd)) + path.lstrip("/")


def _as_opened(name: str) -> str:
    """Windows drops the dots and spaces at a name's end, and `name:stream` is a part of the file `name`."""
    return name if name in (".", "..") or MARK in name else name.partition(":")[0].rstrip(". ")
