"""Gemini CLI corrects a file tool's path after the hook has seen it, so Guard makes the same corrections first."""

from __future__ import annotations

import os

from guard.paths import child, joined_path, name_of
from guard.system import entry_is_link, is_absolute

_MAX_FOLDERS = 500  # the host's own search ends after 50, not counting ignored ones


def without_mention(path: str, cwd: str) -> str:
    """`@notes/plan.md` means notes/plan.md, unless a folder is really called so."""
    if not path.startswith("@") or len(path) == 1:
        return path
    first = path.partition("/")[0]
    is_literal = os.path.exists(joined_path(cwd, path if first == "@" else first))
    return path if is_literal else path[1:].lstrip("/") or path


def found_nearby(path: str, cwd: str) -> list[str]:
    """The files that an edit of a relative path may land on when nothing has that very name."""
    if is_absolute(path) or os.path.exists(joined_path(cwd, path)):
        return [path]
    folders, found = [cwd], []
    for folder in folders:
        try:
            entries = [entry for entry in os.scandir(folder) if entry.name not in (".git", "node_modules")]
        except OSError:
            continue
        found += [
            each
            for entry in entries
            if entry.name == name_of(path) and (each := child(folder, entry.name)).endswith(path)
        ]
        inner = [child(folder, entry.name) for entry in entries if entry.is_dir() and not entry_is_link(entry)]
        folders += inner[: _MAX_FOLDERS - len(folders)]
    return found or [path]
