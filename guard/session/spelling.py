"""Paths as people type them after `/freeze` or `guard freeze`, turned into a scope."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator

from guard.globs import has_wildcard
from guard.paths import expand_home, joined_path, with_slashes
from guard.system import HAS_DRIVES, locate, real_path
from guard.world import World

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_ENTRIES = 1000


def split(text: str) -> list[str]:
    """Words as a shell would split them. An apostrophe that opens no quotation is part of a name."""
    try:
        return shlex.split(text.replace("\\", "\\\\") if HAS_DRIVES and "'" not in text else text)
    except ValueError:
        return text.split()


def typed_paths(words: list[str], world: World) -> list[str]:
    """Absolute paths from prose: names with unquoted spaces, lists with commas, `@` mentions and backquotes."""
    paths = []
    while words:
        runs = (n for n in range(len(words), 1, -1) if _found(_bare(" ".join(words[:n]), world), world))
        count = next(runs, 1)
        name, words = _bare(" ".join(words[:count]), world), words[count:]
        listed = [name] if _found(name, world) or _BRACES.search(name) else name.split(",")
        paths += [joined_path(_anchor(item, world), expanded(item, world)) for item in listed if item]
    return paths


def absolute(path: str, world: World) -> str:
    return joined_path(world.cwd, expanded(path, world))


def scope_of(paths: Iterable[str], world: World) -> tuple[str, ...]:
    """Anchored at the world's folder, with symbolic links resolved as they are in the paths that get checked."""
    entries = (real_path(choice) for path in paths for choice in _choices(absolute(path, world)))
    return tuple(dict.fromkeys(entries))


def missing(entry: str) -> bool:
    """Whether the part of an entry in front of its first wildcard is absent, which often means a typing mistake."""
    while has_wildcard(entry) and not os.path.lexists(entry):
        entry = os.path.dirname(entry)
    return not os.path.lexists(entry)


def expanded(path: str, world: World) -> str:
    return expand_home(with_slashes(path), world.home, variables=True)


def _bare(name: str, world: World) -> str:
    return name if _found(name, world) else name.rstrip(",").strip("`").removeprefix("@")


def _found(name: str, world: World) -> str | None:
    """The folder in which a name, up to its first wildcard, exists."""
    fixed = expanded(re.sub(r"/[^/ ]*[*?][^ ,`]*$", "", with_slashes(name)), world)
    return next((top for top in (world.cwd, world.project) if os.path.lexists(locate(fixed, top))), None)


def _anchor(name: str, world: World) -> str:
    """The agent may have changed directory unnoticed, so a name that exists only at the project root means that one."""
    return _found(name, world) or world.cwd


def _choices(path: str) -> Iterator[str]:
    """`{src,tests}/api` names two folders."""
    pending = [path]
    for _ in range(_MAX_ENTRIES):
        if not pending:
            return
        path = pending.pop(0)
        if (group := _BRACES.search(path)) and not os.path.lexists(path[: group.end()]):
            pending += [path[: group.start()] + choice + path[group.end() :] for choice in group[1].split(",")]
        else:
            yield path
    raise ValueError(f"the braces make more than {_MAX_ENTRIES} paths; name a folder above them")
