"""The path lists of a policy: how an entry is spelled, and which entries would cover too much."""

from __future__ import annotations

import os

from guard.paths import child, expand_home, is_root, joined_path, name_of, parent, within
from guard.policy.document import NO_BREAK_SPACES, quoted
from guard.system import is_absolute, real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from guard.policy.document import Report
    from guard.policy.model import Scope
    from guard.world import World

_PLAIN_SPACES = str.maketrans(dict.fromkeys(NO_BREAK_SPACES, " "))
_PROTECTING = ("secret_deny_paths", "protected_paths")


class _Refused(Exception):
    """Its arguments are the fault and the fix."""


def validate(attribute: str, entries: Mapping[str, str], scope: Scope, world: World, report: Report) -> list[str]:
    """The acceptable entries, absolute and resolved. `entries` maps each one's place in the file to its text."""
    root = parent(scope.folder) if scope.name == "project" else world.project
    kept = []
    for place, entry in entries.items():
        try:
            path = _RESOLVERS[attribute](entry.strip(), root, world)
        except _Refused as refusal:
            report.add(place, f"{quoted(entry)} {refusal.args[0]}", refusal.args[1])
            continue
        kept.append(path)
        if " " in entry.translate(_PLAIN_SPACES) and (meant := _lookalike(path, world)) != path:
            fault = f"{quoted(entry)} is not there, and differs from {quoted(meant)} only by a non-breaking space"
            report.add(place, fault, "Retype it, or copy the name from ls")
            if attribute in _PROTECTING:
                kept.append(real_path(meant))
    return kept


def _lookalike(path: str, world: World) -> str:
    """The path that looks the same on screen: as the disk spells it, or with plain spaces where it is not there."""
    if os.path.lexists(path) or is_root(path):
        return path
    folder, name = parent(path), name_of(path)
    folder, plain = _lookalike(folder, world), name.translate(_PLAIN_SPACES)
    names = world.entries(folder) if " " in plain else ()
    return child(folder, next((found for found in names if found.translate(_PLAIN_SPACES) == plain), plain))


def _resolved(entry: str, root: str, world: World) -> str:
    entry = expand_home(entry, world.home, variables=True)
    if entry.startswith(("~", "$")):
        raise _Refused("cannot be expanded", "Start it with /, ~/ or $HOME/")
    try:
        return real_path(joined_path(root, entry))
    except ValueError:
        raise _Refused("is not a file name", "Retype it") from None


def _below_home(entry: str, root: str, world: World) -> str:
    path = _resolved(entry, root, world)
    if within(world.home, path):
        raise _Refused("covers the whole home folder", "Name a narrower path")
    return path


def _literal(entry: str, fix: str) -> str:
    if "*" in entry or "?" in entry:
        raise _Refused("has a wildcard", fix)
    return entry


def _disposable(entry: str, root: str, world: World) -> str:
    if not is_absolute(entry) and not entry.startswith(("~", "$")):
        raise _Refused("is relative", "Start it with / or ~/")
    return _below_home(_literal(entry, "Name the folder: an entry covers all beneath it"), root, world)


def _readable(entry: str, root: str, world: World) -> str:
    fix = "Name a file, a folder, or FOLDER/**/NAME with an exact file name"
    folder, anywhere, name = expand_home(entry, world.home).partition("/**/")
    if anywhere and ("/" in name or name in ("", ".", "..")):
        raise _Refused("has no single file name after **/", fix)
    path = _below_home(_literal(folder, fix) or "/", root, world)
    if within(path, world.guard_home):
        raise _Refused("lies among Guard's own files", "Remove it")
    return child(path, f"**/{_literal(name, fix)}") if anywhere else path


_RESOLVERS = {
    "allow_paths": _disposable,
    "secret_deny_paths": _below_home,
    "secret_allow_paths": _readable,
    "protected_paths": _resolved,
}
