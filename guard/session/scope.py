"""Scopes: absolute paths and globs, each of which covers what it names and all that lies under it."""

from __future__ import annotations

from guard import globs
from guard.paths import parent, within
from guard.system import is_absolute
from guard.words import MARK, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from guard.world import World


def covers(scope: Iterable[str], path: str) -> bool:
    """A path with holes is covered only if the folder in front of them is."""
    path = sure_part(path)
    return bool(path) and any(
        within(path, entry) or (globs.has_wildcard(entry) and globs.covers(entry, path)) for entry in scope
    )


def leads_to(scope: Iterable[str], folder: str) -> bool:
    """Whether something that the scope covers could lie under `folder`."""
    return known(folder) and any(
        within(entry, folder) or (globs.has_wildcard(entry) and globs.reaches_under(entry, folder)) for entry in scope
    )


def includes(scope: tuple[str, ...], entry: str) -> bool:
    """Whether `scope` certainly covers all that `entry` does."""
    names = entry.split("/")
    fixed = next((n for n, name in enumerate(names) if globs.has_wildcard(name)), len(names))
    return any(within(entry, own) for own in scope) or covers(scope, "/".join(names[:fixed]) or "/")


def sure_part(path: str) -> str:
    """The path itself, or the folder that it lies in whatever fills its holes; empty when there is none."""
    lead, hole, rest = path.partition(MARK)
    if not hole:
        return path
    return parent(lead) if is_absolute(lead) and ".." not in rest.split("/") else ""


def shown(scope: Iterable[str], world: World) -> str:
    def short(entry: str) -> str:
        text = "." if entry == world.project else world.pretty(entry)
        return f"{text.rstrip('/')}/**" if world.kind(entry) == "dir" else text

    return ", ".join(map(short, scope))
