"""A bounded walk over a folder."""

from __future__ import annotations

import time

from guard.lean.record import Record
from guard.paths import child

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from guard.world import World


class FolderTree(Record):
    files: tuple[str, ...]  # links too, which are not followed
    folders: tuple[str, ...]
    cut_short: bool


def files_under(
    world: World, root: str, *, limit: int, skip: Callable[[str], bool] | None = None, deadline: float = float("inf")
) -> FolderTree:
    """Nearest first, so that a walk cut short has seen the top. `skip` is asked about each folder below the root."""
    kind = world.kind(root)
    if kind != "dir":
        return FolderTree((root,) if kind in ("file", "link") else (), (), False)
    files: list[str] = []
    folders = [root]
    for folder in folders:
        if len(files) + len(folders) > limit or time.monotonic() > deadline:
            return FolderTree(tuple(files), tuple(folders), True)
        for name, kind in sorted(world.entries(folder).items()):
            path = child(folder, name)
            if kind == "dir" and not (skip and skip(path)):
                folders.append(path)
            elif kind in ("file", "link"):
                files.append(path)
    return FolderTree(tuple(files), tuple(folders), False)
