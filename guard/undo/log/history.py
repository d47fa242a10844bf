"""A project's operations as the commands and the dashboard read them. What is undone is derived from the log."""

from __future__ import annotations

import copy
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from guard import policy
from guard.paths import child, expand_home, full_path, name_of, parent, upwards, within
from guard.store.files import paths_in
from guard.system import real_path
from guard.undo.log import book, calls
from guard.undo.log.operation import Operation
from guard.undo.losses import attribution, diff, renames
from guard.undo.losses.changes import Changes
from guard.undo.scan.copying import database_of
from guard.undo.scan.footprint import Footprint, is_too_wide
from guard.undo.scan.limits import FAILURES
from guard.undo.scan.state import SYMBOLIC, FileVersion
from guard.undo.store import formats, migration
from guard.undo.store.folder import Store
from guard.undo.store.formats import Damaged
from guard.world import World
from guard.world.disk import covered

_LONGEST_CALL = 3600  # seconds after which a call that is still open is taken to have been abandoned
ID = re.compile(rb"\d{8}-\d{6}-[0-9a-f]{4}")


class History:
    """Of the world's project or, with `everywhere`, of all. It serves one moment only."""

    def __init__(self, world: World, *, everywhere: bool = False, with_open_calls: bool = True) -> None:
        self.world, self.store, self.policy = world, Store(world.guard_home), policy.load(world)
        self.recorder = calls.Recorder(self.store, world.env, self.policy)
        self.damaged = migration.migrate(self.store)  # what cannot be opened, with the reason
        self.open_calls: dict[str, str] = {}  # id -> its marker
        self._changes: dict[str, Changes] = {}
        provisional = list(self._catch_up(everywhere)) if with_open_calls else []
        found: dict[str, Operation] = {}
        for path in paths_in(self.store.logs) if everywhere else self._own_logs():
            bad: dict[bytes, str] = {}
            found.update((operation.id, operation) for operation in book.newest_first(path, bad))
            self.damaged |= {(m[0].decode() if (m := ID.search(line)) else path): why for line, why in bad.items()}
        found.update((operation.id, operation) for operation in provisional)
        self.operations = sorted(found.values(), key=lambda operation: operation.recorded, reverse=True)
        self.by_id = found

    def seen_from(self, world: World) -> History:
        """The same operations, with another project's names and policy."""
        other = copy.copy(self)
        other.world, other.policy = world, policy.load(world)
        return other

    def changes(self, operation: Operation) -> Changes:
        """What was recorded of it; nothing if that cannot be read, which `damaged` then says."""
        if operation.id not in self._changes:
            self._changes[operation.id] = diff.expanded(self.stored_changes(operation), self.world, self.store)
        return self._changes[operation.id]

    def stored_changes(self, operation: Operation) -> Changes:
        """Without the files that only git can list."""
        try:
            changes: Changes = self.store.get(formats.CHANGES, operation.changes) if operation.changes else Changes()
        except Damaged as error:
            self.damaged[operation.id], changes = str(error), Changes()
        return changes

    def footprint(self, operation: Operation) -> Footprint:
        try:
            footprint: Footprint = self.store.get(formats.FOOTPRINT, operation.footprint)
        except Damaged as error:
            self.damaged[operation.id], footprint = str(error), Footprint()
        return footprint

    def promised(self, operation: Operation) -> list[FileVersion]:
        """The files that were saved as at risk."""
        try:
            files = self.store.state(operation.before).files if operation.promise else {}
        except Damaged as error:
            self.damaged[operation.id], files = str(error), {}
        versions = (files[path] for path in self.footprint(operation).files_at_risk if path in files)
        return [version for version in versions if version.has_content and not version.lacks_copy]

    def since_saved(self, operation: Operation, *, attributed: bool) -> Changes:
        """How what was at risk differs now. Unless `attributed`, it does not matter who changed it."""
        if not operation.promise:
            return Changes()
        try:
            with self.store.in_use():
                before, footprint = self.store.state(operation.before), self.footprint(operation)
                _, copier, now = self.recorder.rescan(operation)
                if attributed:
                    stopped = operation.replace(ending="stopped")
                    changes = attribution.changes_of(stopped, now, copier.world, self.store, [], None)
                else:
                    remotes = {ref for _, ref, _, _ in footprint.commits_at_risk}
                    changes = diff.compare(before, now, copier.world, self.store, remotes)
                    changes = renames.with_renames(changes, before, now, footprint)
                    changes = changes.replace(refs=tuple(ref.replace(author="unconfirmed") for ref in changes.refs))
        except Damaged as error:
            self.damaged[operation.id] = str(error)
            return Changes()
        return _at_risk(diff.expanded(changes, copier.world, self.store), footprint)

    def undone_by(self, operation: Operation) -> dict[str, Operation]:
        """Each of its paths and refs that is taken back at present, with the undo that did so."""
        return self._undone[0].get(operation.id, {})

    def is_undone(self, operation: Operation) -> bool:
        if operation.id in self._undone[1] or not (back := self.undone_by(operation)):
            return operation.id in self._undone[1]
        changes = self.changes(operation)
        files = {file.path for file in changes.files if file.before.has_content or file.after.has_content}
        files = files or {version.path for version in self.promised(operation)}
        return files | {ref.ref for ref in changes.refs} <= back.keys()

    def matching(self, name: str) -> list[str]:
        """The operation with this id, or those whose id begins or ends so."""
        ids, name = [*self.by_id, *self.damaged], name.strip().rstrip(".,;)").lower()
        return [name] if name in ids else sorted(i for i in ids if name and (i.startswith(name) or i.endswith(name)))

    def touching(self, names: Sequence[str], operations: Iterable[Operation]) -> Iterator[tuple[Operation, Changes]]:
        """The operations that changed these files, folders or refs, each with that part of its changes."""
        for operation in operations:
            tops = self.world.remember(("tops", operation.project, *names), lambda: self._tops(names, operation))  # noqa: B023
            is_near = operation.touched is None or any(
                name.endswith(tuple(names)) or covered(name, tops) for name in operation.touched if name != "HEAD"
            )
            if is_near and (changes := self.narrowed(operation, self.changes(operation), names)).parts:
                yield operation, changes

    def narrowed(self, operation: Operation, changes: Changes, names: Sequence[str]) -> Changes:
        """The part that concerns these files, folders and refs. HEAD stays where it is."""
        held = changes.paths
        readings = (self.readings(name, operation) for name in names)
        found = (next((top for top in tops if any(within(path, top) for path in held)), "") for tops in readings)
        chosen = frozenset(filter(None, found))
        return Changes(
            files=tuple(file for file in changes.files if covered(file.path, chosen)),
            renames=tuple(r for r in changes.renames if covered(r.path, chosen) or covered(r.landing, chosen)),
            index=tuple(part for part in changes.index if covered(part.path, chosen)),
            refs=tuple(ref for ref in changes.refs if ref.ref in names or ref.name in names),
            repos=tuple(r if r.removed and covered(r.root, chosen) else r.unplaced for r in changes.repos),
        )

    def _tops(self, names: Sequence[str], operation: Operation) -> frozenset[str]:
        return frozenset(top for name in names for top in self.readings(name, operation))

    def readings(self, name: str, operation: Operation) -> Iterator[str]:
        """A path may be typed from here or, as plans show it, from the project's root or home."""
        for base in (self.world.cwd, operation.project):
            path = full_path(expand_home(name, self.world.home), base)
            yield from (path, child(real_path(parent(path)), name_of(path)))

    @cached_property
    def _undone(self) -> tuple[dict[str, dict[str, Operation]], set[str]]:
        """An undo counts as far as no later one has taken it back. The set is of those that were passed whole."""
        back: dict[str, dict[str, Operation]] = {}
        passed: dict[str, float] = {}
        redone: dict[str, float] = {}
        for undo in (operation for operation in self.operations if operation.kind == "undo"):
            later = back.get(undo.id, {})
            in_force = dict.fromkeys(self.changes(undo).names - later.keys(), undo)
            for undone in undo.undoes:
                back[undone] = in_force | back.get(undone, {})
                redone[undone] = max([redone.get(undone, 0.0), *(redo.recorded for redo in later.values())])
                if undo.is_whole and not later:
                    passed.setdefault(undone, undo.recorded)
        return back, {each for each, moment in passed.items() if moment > redone[each]}

    def _is_ours(self, project: str) -> bool:
        """Without git, a project is just the folder that the agent was in, so folders around it count too."""
        outer, inner = sorted((project, self.world.project), key=len)
        is_nested = within(inner, outer) and not is_too_wide(self.world, outer)
        return inner == outer or (is_nested and self.world.repo_of(inner) is None)

    def _own_logs(self) -> list[str]:
        world = self.world
        logs = [
            book.path_of(self.store, folder)
            for folder in upwards(world.project) or [world.project]
            if self._is_ours(folder)
        ]
        if world.repo_of(world.project) or any(map(os.path.exists, logs)):
            return logs
        latest = ((path, next(book.newest_first(path), None)) for path in paths_in(self.store.logs))
        return [path for path, operation in latest if operation and self._is_ours(operation.project)]

    def _catch_up(self, everywhere: bool) -> Iterator[Operation]:
        """The calls that are still open, with what they have changed so far."""
        for marker, opened in calls.running(self.store):
            if everywhere or any(map(self._is_ours, opened.projects)):
                with suppress(Damaged, *FAILURES):  # on a full disk, what was recorded earlier can still be used
                    if time.time() - opened.started > _LONGEST_CALL:
                        self.recorder.finish(marker, "next turn")
                        continue
                    with self.store.in_use():
                        operation = self.recorder.compare(opened)[0]
                    if operation.changes:
                        self.open_calls[operation.id] = marker
                        yield operation.replace(recorded=time.time())


def _at_risk(changes: Changes, footprint: Footprint) -> Changes:
    """What was saved for the call, what it was seen to delete, and the checkout that goes with a saved branch."""
    files, removed = frozenset(footprint.files_at_risk), frozenset(footprint.removed)
    tips = {(repo, sha) for repo, _, sha, _ in footprint.commits_at_risk}
    names = {(repo, ref) for repo, ref, _, _ in footprint.commits_at_risk}
    gone = {repo.root for repo in changes.repos if repo.removed and covered(repo.root, removed)}
    refs = [
        ref
        for ref in changes.refs
        if ref.repo in gone
        or ((ref.repo, ref.before) in tips and not names.isdisjoint({(ref.repo, ref.ref), (ref.repo, "HEAD")}))
    ]
    moved = {(ref.repo, ref.ref) for ref in refs}
    placed = [
        repo
        for repo in changes.repos
        if repo.root in gone
        or not moved.isdisjoint({(repo.root, "HEAD"), (repo.root, repo.after.head.removeprefix(SYMBOLIC))})
    ]
    for repo in (repo for repo in changes.repos if repo not in placed and repo.author == "unconfirmed"):
        changes = changes.without_checkout(repo)  # the user may have committed since
    return Changes(
        files=tuple(
            file
            for file in changes.files
            if not files.isdisjoint((file.path, database_of(file.path)))
            or (file.after.kind == "absent" and covered(file.path, removed))
            or any(repo.moved_with_checkout(file) for repo in placed)
        ),
        renames=tuple(rename for rename in changes.renames if covered(rename.path, removed)),
        index=tuple(
            part
            for part in changes.index
            if (part.repo, part.path) in footprint.staged_at_risk or any(repo.root == part.repo for repo in placed)
        ),
        refs=tuple(refs),
        repos=tuple(repo if repo in placed else repo.unplaced for repo in changes.repos),
    )
