"""Looks at paths and copies their content into the store: work first, then what changed lately, then bulk."""

from __future__ import annotations

import os
import stat
import time

from guard.model import Gap
from guard.paths import is_root, name_of, parent
from guard.store.files import read_at
from guard.system import is_evicted, is_link, lstat, open_plain, read_link
from guard.undo.scan.limits import FAILURES, NotSaved, gap_for
from guard.undo.scan.state import RESTLESS, FileVersion, stamp_of, stamp_of_all
from guard.undo.store.objects import in_threads
from guard.world.disk import covered
from guard.world.regenerable import is_database
from guard.world.secret_names import SOURCE_EXTENSIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from guard.undo.scan.limits import ScanLimits
    from guard.undo.store.objects import Objects
    from guard.world import World

SQLITE_MAGIC = b"SQLite format 3\0"
SQLITE_SIDECARS = ("-wal", "-shm", "-journal")
_WORK, _RECENT, _BULK = range(3)
_DOCUMENTS = SOURCE_EXTENSIONS | frozenset(
    "ipynb txt tex org sql css scss vue svelte r rmd jl yml yaml toml ini env docx xlsx pptx odt ods".split()
)
_LATELY_NS = 86_400 * 10**9
_SMALL = 1 << 16
_WORTH_A_THREAD = 16 << 20
_PATIENCE, _PROMISE_PATIENCE = 0.1, 1.0  # seconds to wait for a busy database to pause
_DATABASE_PIECE = 1 << 16  # a commit touches a few pages, far apart


def database_of(path: str) -> str:
    """The database that a path would be the journal of; empty if it has no journal's name."""
    return path.rpartition("-")[0] if path.endswith(SQLITE_SIDECARS) else ""


def _is_in_live_jj_store(path: str) -> bool:
    """Jujutsu keeps a log of its own, which an undo would corrupt."""
    root, found, _ = f"{path}/".partition("/.jj/")
    return bool(found) and os.path.isdir(f"{root}/.jj")


class Copier:
    def __init__(self, world: World, objects: Objects, limits: ScanLimits) -> None:
        self.world, self.objects, self.limits = world, objects, limits
        self.is_for_promise = False
        self.churn = 0  # bytes stored for databases, whose earlier copies are mostly of no further use
        self._real_folders: dict[str, bool] = {}

    def copy(
        self, paths: Iterable[str], earlier: Mapping[str, FileVersion], ignored: frozenset[str] = frozenset()
    ) -> dict[str, FileVersion]:
        """A version for each path. A file that is as `earlier` has it is not read again."""
        versions: dict[str, FileVersion] = {}
        changed: dict[str, os.stat_result] = {}
        for path, facts in self._examine(paths).items():
            if known := self._without_reading(path, facts, earlier.get(path)):
                versions[path] = known
            elif facts:
                changed[path] = facts
        self.limits.bulk -= sum(version.size for version in versions.values())
        ranks = {path: (_rank(path, facts), facts.st_size, path) for path, facts in changed.items()}
        sidecars = [path for path in changed if database_of(path) in changed or database_of(path) in versions]

        def read_each(queue: Iterable[str]) -> None:
            for path in queue:
                version = self._read(path, changed[path], is_bulk=ranks[path][0] == _BULK)
                versions[path] = _with_unrest(version.replace(ignored=covered(path, ignored)), earlier.get(path))

        queue = iter(sorted(changed.keys() - sidecars, key=ranks.__getitem__))
        is_large = sum(facts.st_size for facts in changed.values()) > _WORTH_A_THREAD
        in_threads(*[lambda: read_each(queue)] * (2 if is_large else 1))
        # A database's copy includes its journal. Without that copy, a journal could only do harm.
        read_each(path for path in sidecars if versions[database_of(path)].kind not in ("database", "uncopied"))
        return versions

    def _examine(self, paths: Iterable[str]) -> dict[str, os.stat_result | None]:
        found: dict[str, os.stat_result | None] = {}
        waiting = list(paths)
        for path in waiting:
            if path in found or ("/.jj" in path and not self.is_for_promise and _is_in_live_jj_store(path)):
                continue
            try:
                facts = lstat(path) if self._is_real_folder(parent(path)) else None
            except (FileNotFoundError, NotADirectoryError):
                facts = None
            except OSError as error:
                self.limits.miss(gap_for(error), self.world.pretty(path))
                continue
            if facts is None or stat.S_IFMT(facts.st_mode) in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):
                found[path] = facts
            if facts and (database := database_of(path)) and os.path.isfile(database):
                waiting.append(database)
        return found

    def _is_real_folder(self, folder: str) -> bool:
        """What lies behind a link that has taken a folder's place is not that folder's content."""
        if folder not in self._real_folders:
            self._real_folders[folder] = is_root(folder) or (
                self._is_real_folder(parent(folder)) and not is_link(folder)
            )
        return self._real_folders[folder]

    def _without_reading(self, path: str, facts: os.stat_result | None, old: FileVersion | None) -> FileVersion | None:
        """The earlier version itself wherever it still holds, so that its page of the state is not written again."""
        if facts is None:
            return old if old and old.kind == "absent" else FileVersion(path, "absent")
        if stat.S_ISDIR(facts.st_mode):
            mode = stat.S_IMODE(facts.st_mode)
            is_same = old is not None and (old.kind, old.mode, old.inode) == ("folder", mode, facts.st_ino)
            return old if is_same else FileVersion(path, "folder", mode, inode=facts.st_ino)
        if old and old.stamp and old.stamp == (_database_stamp(path) if old.kind == "database" else stamp_of(facts)):
            return _with_unrest(old, old)
        return None

    def _read(self, path: str, facts: os.stat_result, *, is_bulk: bool) -> FileVersion:
        mode, size = stat.S_IMODE(facts.st_mode), facts.st_size
        uncopied = FileVersion(path, "uncopied", mode, facts.st_mtime_ns, size, inode=facts.st_ino)
        try:
            if stat.S_ISLNK(facts.st_mode):
                return FileVersion(path, "link", target=read_link(path), stamp=stamp_of(facts))
            if is_evicted(facts):
                raise NotSaved("evicted")  # to open it would download it
            if is_bulk and size > self.limits.bulk:
                raise NotSaved("store-full")
            self.limits.spend(size)
            version, added = self._store(uncopied, stamp_of(facts))
        except FileNotFoundError:
            return FileVersion(path, "absent")
        except FAILURES as error:
            self.limits.miss(gap_for(error), self.world.pretty(path), is_bulk=is_bulk)
            return uncopied
        self.limits.refund(size - added)
        self.limits.bulk -= size
        self.churn += added if version.kind == "database" else 0
        return version

    def _store(self, version: FileVersion, stamp: str) -> tuple[FileVersion, int]:
        """The stamp is from before the copy, so that a change during the copy shows in the next scan."""
        handle, deadline = open_plain(version.path), self.limits.deadline
        try:
            if read_at(handle, 0, len(SQLITE_MAGIC)) == SQLITE_MAGIC:
                from guard.undo.scan import database

                whole_stamp = _database_stamp(version.path)
                with self.objects.draft() as draft:
                    patience = _PROMISE_PATIENCE if self.is_for_promise else _PATIENCE
                    tables, is_exact = database.copy(version.path, draft, deadline, patience)
                    if self.is_for_promise and not is_exact:
                        self.limits.miss(Gap("busy"), f"the latest rows of {self.world.pretty(version.path)}")
                    if tables is not None:  # else it is damaged, and is kept as a plain file beside its journal
                        digest, size, added = self.objects.put(draft.handle, deadline, _DATABASE_PIECE)
                        version = version.replace(kind="database", tables=tables, stamp=whole_stamp)
                        return version.replace(digest=digest, size=size), added
            digest, size, added = self.objects.put(handle, deadline)
            return version.replace(kind="file", digest=digest, size=size, stamp=stamp), added
        finally:
            os.close(handle)


def _rank(path: str, facts: os.stat_result) -> int:
    stem, _, extension = name_of(path).lower().rpartition(".")
    if extension in _DOCUMENTS or (not stem and facts.st_size <= _SMALL):
        return _WORK
    return _RECENT if is_database(path) or time.time_ns() - facts.st_mtime_ns < _LATELY_NS else _BULK


def _with_unrest(version: FileVersion, old: FileVersion | None) -> FileVersion:
    """Source files are left out: the agent's edits and a formatter may well take turns on one."""
    if old is None or (version is old and not old.unrest) or not (version.ignored or version.kind == "database"):
        return version
    step = -1 if version.holds_same(old) else 1
    return version.replace(unrest=min(max(old.unrest + step, 0), 2 * RESTLESS))


def _database_stamp(path: str) -> str:
    return stamp_of_all((path, f"{path}-wal", f"{path}-journal"))
