"""A call's life as an operation: it begins with a scan, and is finished by its end or by a later event."""

from __future__ import annotations

import os
import time

from guard import system
from guard.lean.record import Record
from guard.model import Gap, Receipt
from guard.store import pending
from guard.store.files import remove, write_atomically
from guard.undo.log import book
from guard.undo.log.operation import MAX_TOUCHED, Operation
from guard.undo.losses.changes import Changes
from guard.undo.scan.copying import Copier
from guard.undo.scan.scanner import RootScanner
from guard.undo.store import formats
from guard.undo.store.objects import digest_of
from guard.world import World

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Literal

    from guard.policy.model import Policy
    from guard.undo.scan.footprint import Footprint
    from guard.undo.scan.state import FolderState
    from guard.undo.store.folder import Store

    Occasion = Literal["own end", "next call", "turn over", "next turn"]

MARGIN = 0.7  # seconds before the store's deadline that a scan leaves for the records
_RENEWABLE, _RENEWABLE_SECONDS = 50, 86_400


class Finished(Record):
    operation: Operation
    changes: Changes
    footprint: Footprint
    gaps: tuple[Gap, ...]  # what limits kept out of the checkpoint
    told: Changes  # what was recorded of the same call before


def begin(
    operation: Operation,
    footprint: Footprint,
    copier: Copier,
    store: Store,
    *,
    marker: str = "",
    promises: bool = False,
) -> Receipt:
    """Scan, and leave a `marker` for the call's end. What it `promises` is logged now, and waits for the disk."""
    scanner = RootScanner(copier, store.last_state)
    state = scanner.before(footprint)
    operation = operation.replace(
        before=store.put_state(state, scanner.roots),
        footprint=store.put(formats.FOOTPRINT, footprint),
        gaps=scanner.risk_gaps,
    )
    saved = [state.files[path] for path in footprint.files_at_risk if path in state.files]
    files = frozenset(version.path for version in saved if version.has_content and not version.lacks_copy)
    is_promised = promises and bool(files or any(repo.at_risk for repo in state.repos.values()))
    if is_promised:
        operation = promised(operation, state, footprint, store)
    with store.turn():
        fresh_id = store.count(operations=is_promised, churn=copier.churn)
        operation = operation.replace(id=(is_promised and _same_promise(operation, store)) or fresh_id)
        if is_promised:
            book.append(store, operation, durably=True)
        if marker and not os.path.exists(marker + pending.RUNNING):  # a second hook may be judging the same call
            write_atomically(marker + pending.RUNNING, formats.line_for(operation))
    return Receipt(operation.id if is_promised else "", files, scanner.risk_gaps, change_id=operation.id)


def with_promise(operation: Operation, state: FolderState, footprint: Footprint, store: Store) -> Operation:
    objects = {state.files[path].digest for path in footprint.files_at_risk if path in state.files} - {""}
    objects.update(digest for repo in state.repos.values() for digest in repo.at_risk)
    subject = digest_of(ascii((operation.session_id, operation.command, operation.footprint)).encode())
    return operation.replace(promise=store.put(formats.PROMISE, formats.Promise(subject, tuple(sorted(objects)))))


def promised(operation: Operation, state: FolderState, footprint: Footprint, store: Store) -> Operation:
    """Returns once all that is at risk and was saved is on the disk, with the records that name it."""
    operation = with_promise(operation, state, footprint, store)
    records = (operation.promise, operation.footprint, *store.parts_of(operation.before))
    store.objects.sync((*store.get(formats.PROMISE, operation.promise).objects, *records), store.deadline)
    return operation


def _same_promise(operation: Operation, store: Store) -> str:
    """A call that is stopped again over the same content keeps its id."""
    recent = book.recorded_since(store, operation.project, time.time() - _RENEWABLE_SECONDS)
    latest = (old for _, old in zip(range(_RENEWABLE), recent, strict=False))
    return next((old.id for old in latest if old.promise == operation.promise and not old.after), "")


def read_marker(path: str) -> Operation | None:
    """None if the call has been finished meanwhile. Raises `Damaged`."""
    try:
        with open(path, "rb") as file:
            return formats.operation_in(file.read())
    except FileNotFoundError:
        return None


def running(store: Store) -> Iterator[tuple[str, Operation]]:
    """The calls that are being watched, in any project, each with its marker."""
    for path in pending.find(store.guard_home, "", pending.RUNNING):
        try:
            if operation := read_marker(path):
                yield path, operation
        except formats.Damaged:
            continue  # its own session is told


class Recorder:
    """Scans again for an open operation, and records what changed."""

    def __init__(self, store: Store, env: Mapping[str, str], policy: Policy) -> None:
        self.store, self._env, self._policy = store, env, policy

    def finish(self, marker: str, occasion: Occasion, *, seconds: float | None = None) -> Finished | None:
        """`seconds` is how long the host says that the call ran."""
        store = self.store
        try:
            if (opened := read_marker(marker)) is None:
                return None
            with store.in_use():
                is_confirmed = occasion == "own end" and opened.period == "call"
                ended = opened.replace(ending="ran") if is_confirmed else opened
                operation, changes, churn = self.compare(ended, seconds=seconds)
                told = store.get(formats.CHANGES, opened.changes) if opened.changes else Changes()
                with store.turn():
                    if occasion == "own end" and not os.path.exists(marker):  # the next call came first
                        marker = os.path.splitext(marker)[0] + pending.OVERDUE
                    if not os.path.exists(marker):
                        return None  # another hook has finished it, with a later scan
                    is_news = bool(operation.changes or opened.changes or (opened.promise and is_confirmed))
                    if is_news:
                        book.append(store, operation)
                    self._put_away(marker, operation, occasion, store.count(operations=is_news, churn=churn))
                footprint, gaps = store.get(formats.FOOTPRINT, opened.footprint), store.state(opened.before).gaps
        except formats.Damaged:
            remove(marker)
            raise
        return Finished(operation, changes, footprint, gaps, told)

    def compare(self, opened: Operation, *, seconds: float | None = None) -> tuple[Operation, Changes, int]:
        """The operation as it would be recorded now, its changes, and the bytes that were stored for databases."""
        store = self.store
        scanner, copier, after = self.rescan(opened)
        operation = opened.replace(after=store.put_state(after, scanner.roots), changes="", recorded=0.0)
        changes = Changes()
        if operation.after != opened.before:
            from guard.undo.losses import attribution

            changes = attribution.changes_of(opened, after, copier.world, store, self._open_calls(), seconds)
        return with_changes(operation, changes, store), changes, copier.churn

    def go_on(self, marker: str, operation: Operation, new_id: str) -> None:
        """Watch the same call further, from where its record ends and as an operation of its own."""
        footprint = self.store.get(formats.FOOTPRINT, operation.footprint)
        fresh = operation.replace(
            id=new_id,
            started=time.time(),
            ending="unconfirmed",
            before=operation.after,
            footprint=self.store.put(formats.FOOTPRINT, footprint.replace(was_stopped=False)),
        )
        blank = fresh.replace(after="", changes="", promise="", gaps=(), lost_work=False, touched=())
        write_atomically(marker, formats.line_for(blank))

    def rescan(self, opened: Operation) -> tuple[RootScanner, Copier, FolderState]:
        """It gives an answer on a full disk too, with what it could not copy as `uncopied`."""
        store = self.store
        world = World(opened.project, self._env)  # a new one, since a world remembers the disk as it first saw it
        world.project = opened.project
        copier = Copier(world, store.objects, store.limits(self._policy, store.deadline - MARGIN))
        scanner = RootScanner(copier, store.last_state)
        return (
            scanner,
            copier,
            scanner.after(store.get(formats.FOOTPRINT, opened.footprint), store.state(opened.before)),
        )

    def _open_calls(self) -> list[Operation]:
        return [operation for _, operation in running(self.store) if operation.period == "call"]

    def _put_away(self, marker: str, operation: Operation, occasion: Occasion, new_id: str) -> None:
        stem = os.path.splitext(marker)[0]
        is_job = operation.starts_job and (operation.ending == "ran" or operation.period != "call")
        if is_job and occasion != "next turn":
            is_turn_over = occasion == "turn over" or operation.period == "after turn"
            system.replace(marker, stem + pending.RUNNING)
            self.go_on(
                stem + pending.RUNNING, operation.replace(period="after turn" if is_turn_over else "background"), new_id
            )
            return
        if occasion != "own end" and not is_job:  # its end may yet be reported
            write_atomically(stem + pending.OVERDUE, formats.line_for(operation))
        remove(marker)


def with_changes(operation: Operation, changes: Changes, store: Store) -> Operation:
    """What only others did during a call is not worth a record, unless something went."""
    is_own = any(part.author not in ("other", "live") for part in changes.parts)
    if not is_own and not any(file.cost != "none" for file in changes.files):
        return operation.replace(changes="", lost_work=False, touched=())
    names = changes.names
    is_listed = len(names) <= MAX_TOUCHED and all(repo.listed is None for repo in changes.repos)
    return operation.replace(
        changes=store.put(formats.CHANGES, changes),
        projects=tuple(dict.fromkeys((*operation.projects, *(repo.root for repo in changes.repos)))),
        lost_work=bool(changes.losses),
        touched=tuple(sorted(names)) if is_listed else None,
    )
