"""Whose change is it? While a call runs, a person types, other agents work, and servers write logs and databases."""

from __future__ import annotations

import time

from guard.paths import is_root, parent, within
from guard.system import changed_ns, is_absolute, lstat
from guard.undo.log import book
from guard.undo.losses import costs, diff, renames
from guard.undo.losses.changes import OWN
from guard.undo.scan.state import RESTLESS, STASH, SYMBOLIC, clock_tick
from guard.undo.store import formats
from guard.world import writers
from guard.world.disk import covered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.undo.log.operation import Operation
    from guard.undo.losses.changes import Author, Changes, FileChange, RefChange
    from guard.undo.scan.footprint import Footprint
    from guard.undo.scan.state import FolderState
    from guard.undo.store.folder import Store
    from guard.world import World

_LONGEST_WAIT = 900  # seconds after which another session's open call is taken to have been abandoned
_REPORT_LAG = 5.0  # seconds that may lie between a call's real end and the hook's hearing of it


def changes_of(
    operation: Operation,
    after: FolderState,
    world: World,
    store: Store,
    open_calls: Sequence[Operation],
    seconds: float | None,
) -> Changes:
    """All that differs since the operation began, each part with its author and its cost."""
    footprint, before = store.get(formats.FOOTPRINT, operation.footprint), store.state(operation.before)
    changes = diff.compare(before, after, world, store, {ref for _, ref, _, _ in footprint.commits_at_risk})
    if not changes.parts:
        return changes
    changes = renames.with_renames(changes, before, after, footprint)
    evidence = _Evidence(operation, footprint, store, changes)
    evidence.add_open_calls(open_calls)
    if seconds is not None:
        evidence.ran_from = time.time() - seconds - _REPORT_LAG
    changes = evidence.attributed(changes)
    if operation.kind == "undo":
        return changes
    return costs.with_costs(
        _with_origins(changes, operation, footprint, before, store), operation, before, after, world, store
    )


class _Evidence:
    def __init__(self, operation: Operation, footprint: Footprint, store: Store, changes: Changes) -> None:
        self._operation, self._footprint, self._store = operation, footprint, store
        self._named, self._rewritten = frozenset(footprint.named), frozenset(footprint.rewritten)
        self._is_confirmed = operation.ending == "ran" or operation.kind == "undo"
        self.ran_from = 0.0  # what changed earlier did so while the call's question was still open
        self._others_files: dict[str, FileChange] = {}  # each as the latest other operation left it
        self._others_names: set[tuple[str, str]] = set()  # by work tree: refs, and paths in its index
        self._claimed: frozenset[str] = frozenset()  # by calls that have not ended
        self._claimed_repos: set[str] = set()
        names = changes.names
        for project in operation.projects:
            for other in reversed(list(book.recorded_since(store, project, operation.started))):
                may_overlap = other.touched is None or not names.isdisjoint(other.touched)
                if other.id != operation.id and other.changes and may_overlap:
                    self._add_recorded(other)

    def add_open_calls(self, calls: Sequence[Operation]) -> None:
        for other in calls:
            if other.id != self._operation.id and other.started > self._operation.started - _LONGEST_WAIT:
                try:
                    footprint = self._store.get(formats.FOOTPRINT, other.footprint)
                except formats.Damaged:
                    continue
                self._claimed |= {path for path in footprint.named if not within(other.project, path)}
                self._claimed_repos.update(footprint.git)

    def attributed(self, changes: Changes) -> Changes:
        refs = tuple(ref.replace(author=self._of_git(ref.repo, _key(ref), changes)) for ref in changes.refs)
        repos = []
        for repo in changes.repos:
            branches = {"HEAD", *(checkout.head.removeprefix(SYMBOLIC) for checkout in (repo.before, repo.after))}
            authors = [ref.author for ref in refs if ref.repo == repo.root and ref.ref in branches]
            repos.append(repo.replace(author="other" if "other" in authors else next(iter(authors), self._own(True))))
        moved_by_others = [repo for repo in repos if repo.author == "other"]
        live = _live(changes.files)
        files = (
            file.replace(author="other")
            if any(repo.moved_with_checkout(file) for repo in moved_by_others)
            else self._of_file(file, is_live=file.path in live)
            for file in changes.files
        )
        return changes.replace(
            files=tuple(files),
            renames=tuple(part.replace(author=self._own(covered(part.path, self._named))) for part in changes.renames),
            index=tuple(part.replace(author=self._of_git(part.repo, part.path, changes)) for part in changes.index),
            refs=refs,
            repos=tuple(repos),
        )

    def _add_recorded(self, other: Operation) -> None:
        """A shorter call within this one explains a change better than this one does, even without naming it."""
        try:
            theirs: Changes = self._store.get(formats.CHANGES, other.changes)
        except formats.Damaged:
            return
        authors = OWN if other.started > self._operation.started or not self._is_confirmed else ("named",)
        self._others_files.update((file.path, file) for file in theirs.files if file.author in authors)
        self._others_names.update((ref.repo, _key(ref)) for ref in theirs.refs if ref.author in authors)
        self._others_names.update((part.repo, part.path) for part in theirs.index if part.author in authors)

    def _own(self, is_named: bool) -> Author:
        if self._operation.period == "after turn" or (self._operation.kind == "undo" and not is_named):
            return "other"
        if not self._is_confirmed:
            return "unconfirmed"
        return "named" if is_named else "meanwhile"

    def _of_file(self, file: FileChange, *, is_live: bool) -> FileChange:
        path, theirs = file.path, self._others_files.get(file.path)
        is_covered = covered(path, self._named) and (file.before.kind != "absent" or self._is_narrow(path))
        is_rewritten = covered(path, self._rewritten) and (file.before.has_content or file.after.kind == "blob")
        is_named = (
            is_covered or (is_rewritten and not is_live) or (file.is_gits_own and file.repo in self._footprint.git)
        )
        if theirs:
            is_explained = theirs.after.holds_same(file.after) or file.after.kind == "blob"
            if is_explained and not (is_covered and theirs.author == "meanwhile"):
                return file.replace(author="other")
            if not is_explained and not theirs.after.lacks_copy:  # the rest is this call's, and began from theirs
                file = file.replace(before=theirs.after)
        if not is_covered and (covered(path, self._claimed) or self._was_early(path)):
            return file.replace(author="other")
        is_ours_anyway = self._operation.kind == "undo" or self._operation.period == "after turn"
        return file.replace(author="live" if is_live and not is_ours_anyway else self._own(is_named))

    def _is_narrow(self, path: str) -> bool:
        """An effect on the whole project says nothing about who made a new file in it."""
        return any(within(path, top) and not within(self._operation.project, top) for top in self._named)

    def _of_git(self, repo: str, name: str, changes: Changes) -> Author:
        is_named = repo in self._footprint.git or covered(repo, self._named)
        if (repo, name) in self._others_names or (repo in self._claimed_repos and not is_named):
            return "other"
        record = next(record for record in changes.repos if record.root == repo)
        shared = (f"{record.shared_folder}/{part}" for part in ("packed-refs", "reftable", parent(name)))
        is_early = not is_absolute(name) and all(map(self._was_early, (f"{record.git_folder}/HEAD", *shared)))
        return "other" if is_early else self._own(is_named)

    def _was_early(self, path: str) -> bool:
        """For a path that is gone, its folder tells when."""
        while self.ran_from > self._operation.started:
            try:
                return changed_ns(lstat(path)) < self.ran_from * 1e9
            except OSError:
                if path.endswith(("/packed-refs", "/reftable")) or is_root(path):
                    return True
                path = parent(path)
        return False


def _key(ref: RefChange) -> str:
    return f"{STASH}@{ref.before or ref.after}" if ref.ref == STASH else ref.ref


def _live(files: Sequence[FileChange]) -> set[str]:
    """Looking through the processes takes a while, so source files that were merely edited are not asked about."""
    written = [file for file in files if file.after.kind in ("file", "database", "uncopied") and not file.is_gits_own]
    restless = {file.path for file in written if file.after.unrest >= RESTLESS}
    suspects = (f for f in written if f.after.ignored or f.after.kind != "file" or f.after.size > f.before.size)
    return restless | writers.open_for_writing([f.path for f in suspects if f.before.kind != "blob"])


def _with_origins(
    changes: Changes, operation: Operation, footprint: Footprint, before: FolderState, store: Store
) -> Changes:
    """Says of each new content whether the call wrote it, or brought it from a place of which nothing is saved."""
    by_git = {repo for repo in footprint.git if any(within(path, repo) for path in footprint.rewritten)}
    by_git |= {ref.repo for ref in changes.refs}
    by_git |= {part.repo for part in changes.index if any(row[0] == "M" for row in part.after)}
    older = {version.digest for version in before.files.values() if version.size}
    blobs = {file.before.target for file in changes.files if file.before.kind == "blob"}
    landings = frozenset(landing for _, landing in footprint.moves)

    def with_origin(file: FileChange) -> FileChange:
        new = file.after
        if not new.size or new.digest in older or file.is_gits_own:
            return file.replace(is_written=new.kind == "file" and not new.size)
        is_old = new.mtime_ns < operation.started * 1e9 - clock_tick(new.mtime_ns)
        if is_old and (file.author != "named" or covered(file.path, landings)):
            was_tracked = blobs and store.objects.git_name(new.digest, new.size, like=min(blobs)) in blobs
            return file.replace(is_moved_in=not was_tracked)
        return file.replace(is_written=file.repo not in by_git and not file.before.lacks_copy)

    return changes.replace(files=tuple(map(with_origin, changes.files)))
