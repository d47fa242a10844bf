"""Carries out a plan. That is an operation like any other, so it can be taken back in turn."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from guard.audit import log
from guard.model import Request
from guard.paths import below, child, parent, within
from guard.undo.log import book, calls
from guard.undo.log.history import History
from guard.undo.log.operation import Operation
from guard.undo.losses.changes import Changes, FileChange, IndexChange, RefChange, Rename, Repo
from guard.undo.restore import databases, git_writing, writing
from guard.undo.restore.contents import Contents
from guard.undo.restore.plan import CORRUPT, Action, Plan, Result, Selection, UndoError
from guard.undo.restore.planning import make_plan
from guard.undo.restore.repository import Repository
from guard.undo.scan import packing
from guard.undo.scan.copying import Copier
from guard.undo.scan.footprint import Footprint
from guard.undo.scan.limits import FAILURES, NotSaved, ScanLimits, gap_for
from guard.undo.scan.scanner import RootScanner
from guard.undo.scan.state import STASH, SYMBOLIC
from guard.undo.store import formats
from guard.world import World

_ONLY_ADDS = ("create", "stash", "rescue")


def carry_out(history: History, selection: Selection, command: str) -> Result:
    """Raises `UndoError`, having changed nothing, if what it would overwrite cannot be saved."""
    store, operations = history.store, selection.operations
    with store.in_use(), store.turn("restore"), Contents(history) as contents:
        plan = make_plan(selection, contents)  # afresh, since the disk may have changed while the user was reading
        run = _Run(plan, contents, history)
        undo = Operation(
            kind="undo",
            started=time.time(),
            projects=tuple(dict.fromkeys(project for operation in operations for project in operation.projects)),
            command=command,
            ending="unconfirmed",
            undoes=tuple(operation.id for operation in operations),
        )
        try:
            undo = _begin(undo, _footprint(plan, run.revived, contents), history, contents)
        except FAILURES as error:
            if any(action.verb not in _ONLY_ADDS for action in plan.changes):  # a full disk must not keep work away
                raise UndoError(
                    "Nothing was restored, because what it would overwrite could not be saved first:"
                    f" {gap_for(error).why}. Put that right, or move those files away, and run it again."
                ) from error
        run.everything()
        can_do_more = bool(run.failures) or any(a.refusal and not (a.conflict or a.is_lasting) for a in plan.actions)
        with suppress(*FAILURES):
            if undo.id:
                _finish(
                    undo.replace(ending="ran", is_whole=not (selection.by_path or can_do_more)), run.revived, history
                )
    result = Result(tuple(run.restored), (*plan.refusals, *run.failures), undo.id if plan.changes else "")
    detail = f"snapshot {', '.join(undo.undoes[:3])}: {len(result.restored)} restored, {len(result.failures)} failed"
    log.event("restore", detail, Request(cwd=history.world.cwd), history.policy, project=history.world.project)
    return result


def export(history: History, selection: Selection, folder: str) -> list[str]:
    """Write the old versions under `folder`, replacing nothing. Returns what was written."""
    oldest = {file.path: (file, each.operation.project) for each in selection.excerpts for file in each.changes.files}
    wanted = {
        child(folder, below(project, path) if within(path, project) else path.replace(":/", "/").lstrip("/")): file
        for path, (file, project) in oldest.items()
        if file.before.has_content and not file.is_gits_own
    }
    if taken := next(filter(os.path.lexists, wanted), None):
        raise UndoError(f"Nothing was written, because {taken} exists already. Name an empty folder after --to.")
    with history.store.in_use(), Contents(history) as contents:
        contents.fetch(wanted.values(), (repo for each in selection.excerpts for repo in each.changes.repos))
        versions = {target: contents.real(file.before) for target, file in wanted.items()}
        for version in versions.values():
            if version.kind != "link" and not (version.digest and contents.is_sound(version)):
                why, name = CORRUPT if version.digest else "Guard has no copy of it", history.world.pretty(version.path)
                raise UndoError(f"Nothing was written: {name}: {why}. Name the paths that you want.")
        for target, version in versions.items():
            writing.write(version.replace(path=target), contents)
    return list(wanted)


def _footprint(plan: Plan, revived: Sequence[Repo], contents: Contents) -> Footprint:
    parts = [action.part for action in plan.changes]
    moves = [(part.path, part.landing) for part in parts if isinstance(part, Rename)]
    files = [part for part in parts if isinstance(part, FileChange)]
    refs = [part for part in parts if isinstance(part, RefChange)]
    staged = [part for part in parts if isinstance(part, IndexChange)]
    repos = dict.fromkeys([ref.repo for ref in refs] + [part.repo for part in staged])
    roots = [root for root in repos if Repository(root, contents.world).exists]
    undone = (file for each in plan.selection.excerpts for file in each.changes.files)
    from_git = {file.path for file in undone if file.repo in roots and file.after.kind == "blob"}  # git lists an edit
    overwritten = [contents.locate(file.path) for file in files if file.path not in from_git]
    overwritten += (part.landing for part in parts if isinstance(part, Rename) and part.successor)
    git_folders = [
        folder for repo in revived for folder in (repo.shared_folder, repo.git_folder) if not os.path.exists(folder)
    ]
    tips = (ref for ref in refs if ref.repo in roots and not ref.before.startswith(SYMBOLIC))
    return Footprint(
        roots=tuple(roots),
        named=tuple(
            dict.fromkeys((*git_folders, *(path for move in moves for path in move), *(f.path for f in files)))
        ),
        moves=tuple(moves),
        git=tuple(roots),
        files_at_risk=tuple(filter(None, overwritten)),
        staged_at_risk=tuple((part.repo, part.path) for part in staged if part.repo in roots),
        commits_at_risk=tuple((ref.repo, ref.ref, ref.before, "") for ref in tips if ref.before),
    )


def _begin(undo: Operation, footprint: Footprint, history: History, contents: Contents) -> Operation:
    """No cap applies to what is at risk: what cannot be saved is not overwritten."""
    store = history.store
    scanner = RootScanner(Copier(contents.world, store.objects, ScanLimits()), store.last_state)
    state = scanner.before(footprint, routine=store.limits(history.policy))
    moved = {path for move in footprint.moves for path in move}
    missed = [
        path for path in footprint.named if path not in moved and path in state.files and state.files[path].lacks_copy
    ]
    if gaps := [gap for gap in scanner.risk_gaps if gap.cause != "busy"] or (missed and state.gaps):
        raise NotSaved("failure", "; ".join(map(str, gaps)))
    undo = undo.replace(before=store.put_state(state), footprint=store.put(formats.FOOTPRINT, footprint))
    undo = calls.promised(undo, state, footprint, store)
    with store.turn():
        for operation in (history.by_id[each] for each in undo.undoes if each in history.open_calls):
            marker = history.open_calls[operation.id]
            if os.path.exists(marker):  # else the call has ended meanwhile, and is in the log
                book.append(store, operation)
                history.recorder.go_on(marker, operation, store.count(operations=1))
        undo = undo.replace(id=store.count())
        book.append(store, undo, durably=True)
    return undo


def _finish(undo: Operation, revived: Sequence[Repo], history: History) -> None:
    undo, changes, _ = history.recorder.compare(undo)
    own = Changes(
        files=tuple(file for file in changes.files if file.author == "named"),
        renames=changes.renames,
        index=changes.index,
        refs=changes.refs,
        repos=(*changes.repos, *(repo.replace(before=repo.after, after=repo.before) for repo in revived)),
    )
    with history.store.turn():
        book.append(history.store, calls.with_changes(undo, own, history.store))
        history.store.count()


class _Run:
    """One failure does not keep the other changes from being made."""

    def __init__(self, plan: Plan, contents: Contents, history: History) -> None:
        self._plan, self._contents, self._history = plan, contents, history
        self.restored: list[Action] = []
        self.failures: list[str] = []
        self.revived = [
            repo for repo in plan.repos if repo.removed and not Repository(repo.root, contents.world).exists
        ]

    def everything(self) -> None:
        for action in self._plan.changes:
            if isinstance(action.part, Rename):
                with self._trying(action):
                    writing.rename(action.part.path, action.part.landing, replaces=bool(action.part.successor))
                    self.restored.append(action)
        if self.failures:
            return  # the rest of the plan counts on the new names
        self._write_files()
        for record in self._plan.repos:
            own = [
                a
                for a in self._plan.changes
                if isinstance(a.part, IndexChange | RefChange) and a.part.repo == record.root
            ]
            if own or record in self.revived:
                with self._trying(Action("keep", self._contents.world.pretty(record.root))):
                    self._write_repository(record, own)

    def _write_files(self) -> None:
        parts = ((action, action.part) for action in self._plan.changes)
        changes = [(a, part.before, part.after) for a, part in parts if isinstance(part, FileChange)]
        for action, present, wanted in reversed(changes):  # what is in a folder goes before the folder
            changes_kind = present.kind != "absent" and (present.kind == "folder") != (wanted.kind == "folder")
            with self._trying(action):
                if action.verb == "remove":
                    writing.remove(present)
                    self.restored.append(action)
                elif changes_kind:
                    writing.remove(present)
        self._remove_emptied_folders()
        modes = []
        for action, _, wanted in (change for change in changes if change[0].verb != "remove"):
            with self._trying(action):
                for change in action.damage:
                    databases.mend(wanted.path, change, self._contents)
                if action.verb not in ("chmod", "mend"):
                    writing.write(wanted, self._contents)
                if action.verb == "chmod" or wanted.kind == "folder":
                    modes.append((action, wanted))
                else:
                    self.restored.append(action)
        for action, wanted in reversed(modes):  # a folder is closed only once it has been filled
            with self._trying(action):
                writing.set_mode(wanted)
                self.restored.append(action)

    def _remove_emptied_folders(self) -> None:
        """As git does when it takes a tracked file away. Untracked folders have entries of their own."""
        for file in (file for each in self._plan.selection.excerpts for file in each.changes.files):
            folder = parent(file.path)
            was_checked_out = file.before.kind == "absent" and file.after.kind == "blob"
            with suppress(OSError):
                while was_checked_out and folder != file.repo and within(folder, file.repo):
                    os.rmdir(folder)
                    folder = parent(folder)

    def _write_repository(self, record: Repo, actions: Sequence[Action]) -> None:
        is_revived = record in self.revived
        if is_revived:
            git_writing.make_skeleton(record)
        repo = Repository(record.root, World(record.root, self._contents.world.env))
        if not repo.exists:
            raise UndoError("its .git could not be brought back")
        staged = [(action, action.part) for action in actions if isinstance(action.part, IndexChange)]
        refs = [(action, action.part) for action in actions if isinstance(action.part, RefChange)]
        needed = [ref.after for _, ref in refs] + [record.before.commit]
        needed += packing.blobs_in(row for _, part in staged for row in part.after)
        git_writing.unpack(repo, record, needed, self._other_packs(record), self._contents.objects)
        for action, ref in sorted(refs, key=lambda pair: (bool(pair[1].after), pair[1].ref == "HEAD")):
            if ref.ref != STASH:
                with self._trying(action):
                    git_writing.move_ref(repo, ref)
                    self.restored.append(action)
        if stashes := [(action, ref) for action, ref in refs if ref.ref == STASH]:
            with self._trying(*(action for action, _ in stashes)):
                git_writing.restack(repo, [ref for _, ref in stashes])
                self.restored += (action for action, _ in stashes)
        if is_revived and record.before.commit and not os.path.exists(f"{record.git_folder}/index"):
            repo.run("read-tree", record.before.commit)
        if staged:
            with self._trying(*(action for action, _ in staged)):
                git_writing.stage(repo, [part for _, part in staged])
                self.restored += (action for action, _ in staged)

    def _other_packs(self, record: Repo) -> Iterator[str]:
        changes = map(self._history.stored_changes, self._history.operations)
        repos = (repo for each in changes for repo in each.repos if repo.root == record.root)
        yield from dict.fromkeys(digest for repo in repos for digest in repo.packs if digest not in record.packs)

    @contextmanager
    def _trying(self, *actions: Action) -> Iterator[None]:
        try:
            yield
        except (UndoError, *FAILURES) as error:
            why = str(error) if isinstance(error, UndoError) else gap_for(error).why
            self.failures += [f"{action.name}: {why}" for action in actions]
