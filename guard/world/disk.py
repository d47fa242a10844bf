"""The disk as a command will find it: today's files, under the changes of earlier commands on the line."""

from __future__ import annotations

from guard.lean.record import Record
from guard.paths import child, folded, is_root, name_of, parent, split_root, upwards, within
from guard.system import locate, read_link, real_path
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.world import World

_MAX_LINKS = 40
_FEW_CHANGES = 16  # more are looked up through an index


class DiskChange(Record):
    """Kinds: file, dir and link (made at `path`); moved and copied (from `source`); removed (`paths`).

    Git adds staged, unstaged, committed, stashed, unstashed, popped, dropped, switched, rewound, branched and
    unbranched. The repository is `path`.
    """

    kind: str
    path: str = ""
    source: str = ""
    paths: frozenset[str] = frozenset()
    content: object = None  # the Stream that was written to a file


def covered(path: str, paths: frozenset[str]) -> bool:
    """Whether `path` or a folder above it is among `paths`."""
    while path not in paths:
        if is_root(path):
            return False
        path = parent(path)
    return True


def _by_path(changes: tuple[DiskChange, ...]) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, change in enumerate(changes):
        left = change.source if change.kind == "moved" else ""
        for path in (change.path, left, *change.paths):
            numbers.setdefault(path, []).append(number)
    return numbers


def ignores_case(world: World, folder: str) -> bool:
    """Whether a name in the folder, or in the nearest one above that has any, also answers to another case."""
    for each in upwards(folder):
        names = world.entries(each)
        if other := next((name.swapcase() for name in names if name.swapcase() not in names), None):
            return world.kind(child(each, other)) is not None
    return False


class Disk(Record):
    world: World
    changes: tuple[DiskChange, ...] = ()

    def trace(self, path: str) -> str | DiskChange | None:
        """What lies at `path`: one of today's paths, the change that made it, or None if it has been removed."""
        at = len(self.changes)
        while (at := self._latest(path, before=at)) >= 0:
            change = self.changes[at]
            kind = change.kind
            if kind in ("file", "dir", "link"):
                if path == change.path:
                    return change
                if kind == "dir" and within(path, change.path):
                    return None
            elif kind in ("moved", "copied") and within(path, change.path):
                earlier = change.source + path[len(change.path) :]
                # A copy into an existing folder leaves that folder's other files in place.
                if kind == "moved" or self.world.kind(earlier) or not self.world.kind(path):
                    path = earlier
            elif (kind == "moved" and within(path, change.source)) or (
                kind == "removed" and covered(path, change.paths)
            ):
                return None
        return path

    def _latest(self, path: str, *, before: int) -> int:
        """The number of the last earlier change that may concern the path, or -1."""
        if before <= _FEW_CHANGES:
            return before - 1
        _, numbers = self.world.remember(("changes", id(self.changes)), lambda: (self.changes, _by_path(self.changes)))
        return max(
            (n for each in (*upwards(path), split_root(path)[0]) for n in numbers.get(each, ()) if n < before),
            default=-1,
        )

    def kind(self, path: str) -> str | None:
        found = self.trace(path) if self.changes else path
        if isinstance(found, str):
            return self.world.kind(found)
        return found.kind if found else None

    def entries(self, folder: str) -> dict[str, str]:
        found = self.trace(folder)
        names = self.world.entries(found) if isinstance(found, str) else {}
        if not self.changes:
            return names
        added = [name_of(change.path) for change in self.changes if change.path]
        candidates = (*names, *self.world.entries(folder), *added)
        return {name: kind for name in candidates if name and (kind := self.kind(child(folder, name)))}

    def resolve(self, path: str, *, follow: bool = True) -> str:
        """An absolute path as the kernel reads it: without links or `..`, and with each name spelled as on disk.

        A trailing slash follows a final link.
        """
        if not known(path):
            return path  # on a share that is not looked at
        resolved, pending = self._from_root(path)
        links = 0
        while pending:
            name = pending.pop()
            if name == "..":
                resolved = parent(resolved)
            elif name not in ("", "."):
                here = self._as_stored(resolved, name)
                is_followed = (follow or pending) and links < _MAX_LINKS and self.kind(here) == "link"
                if is_followed and (target := self._link_target(here)):
                    if not known(locate(target, resolved)):
                        return "/".join((locate(target, resolved), *reversed(pending)))
                    resolved, names = self._from_root(locate(target, resolved))
                    pending, links = pending + names, links + 1
                else:
                    resolved = here
        return resolved

    def _from_root(self, path: str) -> tuple[str, list[str]]:
        """Where a path starts, and its names with the last one first. A drive may stand for a folder or a share."""
        root, rest = split_root(path)
        start = root if root == "/" else self.world.remember(("drive", root), lambda: real_path(root))
        return start, rest.split("/")[::-1]

    def _as_stored(self, folder: str, name: str) -> str:
        """On a disk that ignores case, `.GIT` is `.git`. A folder is listed only if it answers to both spellings."""
        world, path = self.world, child(folder, name)
        if within(world.cwd, path) or within(world.home, path):
            return path
        if world.kind(path) is None:
            lowered = path.lower()
            made = next((change.path for change in self.changes if change.path.lower() == lowered), path)
            return made if made != path and ignores_case(world, folder) else path
        other = name.swapcase()
        if other == name or world.kind(child(folder, other)) is None or name in world.entries(folder):
            return path
        stored = next((each for each in world.entries(folder) if folded(each) == folded(name)), None)
        is_short_name = stored is None and "~" in name and world.kind(path) != "link"  # as in PROGRA~1
        return child(folder, name_of(real_path(path)) if is_short_name else stored or name)

    def _link_target(self, path: str) -> str:
        found = self.trace(path)
        try:
            return found.source if isinstance(found, DiskChange) else read_link(found or path)
        except OSError:
            return ""  # such as another user's /proc/1/root
