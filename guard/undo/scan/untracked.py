"""Remembers git's search for untracked files in a large tree, for as long as no folder and no ignore file changes.

Git's own untracked cache is of no use here: git skips it whenever ignored files are listed too.
"""

from __future__ import annotations

import marshal
import os

from guard.paths import child
from guard.store.files import write_atomically
from guard.system import changed_ns, entry_is_link
from guard.undo.scan.state import clock_tick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

SUFFIX = ".untracked"
WORTH_SECONDS = 0.04  # a quicker search is simply made again
_MISSING, _TOO_FRESH = -1, -2


class UntrackedCache:
    def __init__(self, file: str, root: str) -> None:
        self._file, self._root = file, root
        self._key = ""
        self._others: dict[str, str] = {}
        self._stamps: dict[str, int] = {}  # of each folder that git looks into, and each ignore file
        self._inside = marshal.dumps({})  # the folders and the ignore file in each folder; unpacked only after a change
        try:
            with open(file, "rb") as stored:
                self._key, self._others, self._stamps, self._inside = marshal.loads(stored.read())
        except (OSError, EOFError, ValueError, TypeError):
            pass

    @property
    def is_in_use(self) -> bool:
        return bool(self._stamps)

    def is_for(self, key: str) -> bool:
        """`key` stands for the index and the settings."""
        return bool(key) and key == self._key

    def current(self) -> dict[str, str] | None:
        """What the search would find now; None if that is not certain."""
        return self._others if list(map(_stamp, self._stamps)) == list(self._stamps.values()) else None

    def keep(
        self, key: str, others: Mapping[str, str], *, ignored: Iterable[str], files: Iterable[str], since: int
    ) -> None:
        """`files` are git's other ignore files. What has changed `since` the search began may be missing from it."""
        skipped, waiting = set(ignored), [self._root, *files]
        stamps, inside, earlier = {}, {}, marshal.loads(self._inside)
        for path in waiting:
            stamp = _stamp(path)
            stamps[path] = stamp if stamp < since - clock_tick(stamp) else _TOO_FRESH
            inside[path] = earlier[path] if self._stamps.get(path) == stamp else self._list(path)
            waiting += (entry for entry in inside[path] if entry not in skipped or entry.endswith("/.gitignore"))
        try:
            write_atomically(self._file, marshal.dumps((key, dict(others), stamps, marshal.dumps(inside))))
        except OSError:
            pass  # it only saves time

    def _list(self, path: str) -> list[str]:
        try:
            entries = [
                e for e in os.scandir(path) if e.name in (".git", ".gitignore") or (e.is_dir() and not entry_is_link(e))
            ]
        except OSError:
            return []
        is_other_repository = path != self._root and any(entry.name == ".git" for entry in entries)
        return [] if is_other_repository else [child(path, entry.name) for entry in entries if entry.name != ".git"]


def _stamp(path: str) -> int:
    try:
        return changed_ns(os.stat(path))
    except OSError:
        return _MISSING
