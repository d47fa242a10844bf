"""A state: what git cannot give back at one moment, and enough to ask git for the rest."""

from __future__ import annotations

import os
import time

from guard.lean.record import Record
from guard.paths import is_root, parent
from guard.system import changed_ns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Literal

    from guard.model import Gap

    VersionKind = Literal["file", "database", "link", "folder", "absent", "blob", "uncopied", "unseen"]

STASH = "refs/stash"
SYMBOLIC = "ref: "  # opens the value of a HEAD that names a branch
RESTLESS = 3
"""A person changes a file between calls, and a tool during them. To reach this count, a file must change in both."""
_CLOCK_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000  # of file systems that keep whole seconds


class FileVersion(Record):
    """One path at one moment. Git holds a `blob`. An `uncopied` file and an `unseen` folder were not saved."""

    path: str
    kind: VersionKind
    mode: int = 0
    mtime_ns: int = 0
    size: int = 0
    digest: str = ""
    target: str = ""  # where a link points, or git's name for a blob
    stamp: str = ""  # while the file has this stamp, it need not be read again
    inode: int = 0
    ignored: bool = False  # by git
    unrest: int = 0  # one more for each scan that finds it changed, and one less for each that does not
    tables: Mapping[str, int] | None = None  # a database's tables, with how many rows each has

    @property
    def is_folder(self) -> bool:
        return self.kind in ("folder", "unseen")

    @property
    def has_content(self) -> bool:
        return self.kind not in ("folder", "unseen", "absent")

    @property
    def lacks_copy(self) -> bool:
        return self.kind in ("uncopied", "unseen")

    @property
    def content(self) -> tuple[str, object]:
        """Equal for versions that hold the same."""
        if self.kind == "uncopied":
            return self.kind, (self.size, self.mtime_ns)
        return ("file", self.digest) if self.digest else ("folder" if self.is_folder else self.kind, self.target)

    def holds_same(self, other: FileVersion) -> bool:
        """Where one of the two was not read, size and time must do."""
        if "uncopied" in (self.kind, other.kind):
            return (self.size, self.mtime_ns) == (other.size, other.mtime_ns)
        return self.content == other.content


class Checkout(Record):
    """Where a work tree stands."""

    head: str = ""  # a commit, or SYMBOLIC and a branch; empty when there is no repository
    commit: str = ""


class Packs(Record):
    """The git packs that together hold a repository's unpushed commits and staged content."""

    files: Mapping[str, int] = {}  # digest -> size
    held: tuple[str, ...] = ()  # the commits and blobs that they were made for
    remotes: str = ""  # stands for what the remotes held then
    left_to_git: tuple[str, ...] = ()  # the tips of a history that was too large to pack


class GitState(Record):
    root: str
    git_folder: str
    shared_folder: str  # differs from `git_folder` in a linked work tree
    checkout: Checkout = Checkout()
    refs: Mapping[str, str] = {}  # branches, tags and the remotes' branches
    stashes: tuple[str, ...] = ()  # each a commit, a space and the message; the newest first
    index: Mapping[str, tuple[str, ...]] = {}  # the rows of each path that differs from HEAD or is marked
    committed: Mapping[str, str] = {}  # HEAD's row for each path that git listed; empty if HEAD has none
    sparse: str = ""  # the object that lists the rows which a sparse checkout leaves off the disk
    packs: Packs = Packs()
    at_risk: Mapping[str, int] = {}  # a pack of what the call puts at risk, even if a remote has it now
    # What follows is kept so that the next scan need not ask again.
    refs_stamp: str = ""
    index_stamp: str = ""
    filters: tuple[str, ...] = ()
    overlooked: Mapping[str, str] = {}  # the row of each path whose changes `git status` does not see


class FolderState(Record):
    files: Mapping[str, FileVersion] = {}
    places: Mapping[str, bool] = {}  # whether the scan looked into each; the nearest one above a path counts
    repos: Mapping[str, GitState] = {}
    walked: Mapping[str, int] = {}  # the places beyond the roots, with how many names were looked at in each
    gaps: tuple[Gap, ...] = ()

    def covers(self, path: str) -> bool:
        """Whether a path that is neither listed nor tracked was not there."""
        while path not in self.places:
            if is_root(path):
                return False
            path = parent(path)
        return self.places[path]


def clock_tick(time_ns: int) -> int:
    """How far off a file's time may be, in nanoseconds."""
    return _CLOCK_TICK_NS if time_ns % 1_000_000_000 else _COARSE_TICK_NS


def stamp_of(facts: os.stat_result) -> str:
    """Changes whenever the file does. Empty if it changed so recently that another change could pass unseen."""
    changed = changed_ns(facts)
    if abs(time.time_ns() - changed) < clock_tick(changed):
        return ""
    return f"{facts.st_ino}:{facts.st_size}:{facts.st_mtime_ns}:{changed}"


def stamp_of_all(paths: Iterable[str]) -> str:
    stamps = []
    for path in paths:
        try:
            stamps.append(stamp_of(os.stat(path)))
        except OSError:
            stamps.append("-")
    return " ".join(stamps) if all(stamps) else ""
