"""Plain reasoning about path names, and where Guard and the project live.

A path has one form: absolute and with forward slashes. Its root is `/`, or on Windows `C:/` or `//server/share/`.
"""

from __future__ import annotations

import os

from guard.system import HAS_DRIVES, HOME_VARIABLE, is_absolute, locate, normal_path, real_path, working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import TextIO


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both are absolute and normal."""
    return path.startswith(folder) and (len(path) == len(folder) or path[len(folder)] == "/" or folder[-1:] == "/")


def parent(path: str) -> str:
    """A root is its own parent."""
    head = path.rpartition("/")[0]
    is_drive = len(head) == 2 and head[1] == ":" and head[0] != "/"
    return f"{head}/" if not head or is_drive or (head[:2] == "//" and head.count("/") == 3) else head


def is_root(path: str) -> bool:
    return path[-1:] == "/" and parent(path) == path


def split_root(path: str) -> tuple[str, str]:
    if not HAS_DRIVES:
        return "/", path
    from guard.windows_paths import root_of

    return (root := root_of(path)), path[len(root) :]


def upwards(path: str) -> list[str]:
    """The path and each folder above it, short of the root."""
    names = path.split("/")
    return ["/".join(names[:count]) for count in range(len(names), 4 if path[:2] == "//" else 1, -1)]


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def child(folder: str, name: str) -> str:
    return folder + name if folder[-1:] == "/" else f"{folder}/{name}"


def below(folder: str, path: str) -> str:
    """The names that lead from a folder to a path in it."""
    return path[len(folder.rstrip("/")) + 1 :]


def joined_path(first: str, *words: str) -> str:
    """Each word is read from the one before it. The result may be relative, or another machine's."""
    for word in words:
        first = child(first, word) if first and not is_absolute(word) else word
    return first


def full_path(text: str, cwd: str = "") -> str:
    """A path that a person or a host gave. Links stay."""
    return normal_path(text if is_absolute(text) else locate(text, cwd or working_folder()))


def with_slashes(word: str) -> str:
    return word.replace("\\", "/") if HAS_DRIVES else word


def expand_home(path: str, home: str, *, variables: bool = False) -> str:
    """With `variables`, `$HOME` counts as well as `~`, as it does where people type a path."""
    head, slash, rest = with_slashes(path).partition("/")
    names_home = head == "~" or (variables and head in ("$HOME", "${HOME}"))
    return home + slash + rest if names_home else path


def home_of(env: Mapping[str, str]) -> str:
    return real_path(env.get(HOME_VARIABLE) or os.path.expanduser("~"))


def guard_home_of(env: Mapping[str, str]) -> str:
    return real_path(expand_home(env.get("GUARD_HOME") or "~/.guard", home_of(env)))


def repo_root(path: str) -> str | None:
    """The git work tree that holds `path`, found without starting git."""
    while not os.path.exists(child(path, ".git/HEAD")) and not os.path.isfile(child(path, ".git")):
        if is_root(path):
            return None
        path = parent(path)
    return path


def open_text(path: str) -> TextIO:
    """A user's file as text, whatever its line ends, with or without a byte order mark."""
    return open(path, encoding="utf-8-sig", errors="replace")


def real_folder(folder: str) -> str:
    """Without links, and spelled as it is stored: on a disk that ignores case, a shell keeps what was typed."""
    real = real_path(folder)
    if real == real.swapcase() or not os.path.lexists(real.swapcase()):
        return real
    stored, rest = split_root(real)
    for name in filter(None, rest.split("/")):
        try:
            names = os.listdir(stored)
        except OSError:
            names = []  # macOS may refuse to list a folder that it lets a program pass through
        stored = child(stored, name if name in names else next((n for n in names if folded(n) == folded(name)), name))
    return stored


def folded(name: str) -> str:
    if name.isascii():
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFD", name).casefold()  # macOS also ignores how an accent is encoded
