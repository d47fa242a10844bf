"""Keeps the store within its limits by marking and sweeping. Only routine history gives way to them."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from guard.policy.model import Policy
from guard.store import pending
from guard.store.files import NEVER, OutOfTime, check_time, paths_in, remove, write_atomically
from guard.system import NO_WINDOW
from guard.undo.log import book, calls
from guard.undo.log.operation import Operation
from guard.undo.scan import untracked
from guard.undo.scan.limits import MEGABYTE
from guard.undo.scan.state import RESTLESS
from guard.undo.store import formats, migration
from guard.undo.store.folder import Store
from guard.undo.store.formats import Damaged

DAY = 86400
_FILL = 0.9  # a full store is cut to this share of its limits, or every later save would have to prune
_DIGEST = re.compile(rb"[0-9a-f]{64}")
_BLOCK = 4096  # the least that a file takes of the disk


def prune_in_time(store: Store, policy: Policy, deadline: float) -> None:
    """It never waits for others, and never fails its caller."""
    try:
        prune(store, policy, deadline, wait=False)
    except OutOfTime:
        if time.monotonic() > deadline:  # not merely busy: a store this large would never be pruned in time
            _prune_detached(store.guard_home, policy)
    except OSError:
        pass  # the totals still say that it is due


def prune(store: Store, policy: Policy, deadline: float = NEVER, *, wait: bool = True) -> None:
    """Drop the operations beyond the limits, then every object that nothing needs."""
    migration.migrate(store, deadline)
    marks = _Marks(store, deadline)
    with store.in_use():  # the slow part is remembered, and so done before others are locked out
        for operation in (operation for path in paths_in(store.logs) for operation in book.newest_first(path)):
            marks.essentials(operation)
    with store.alone(deadline if wait else 0):
        now, limit = time.time(), policy.backup_max_total_mb * MEGABYTE
        sizes = {entry.name: max(entry.stat().st_size, _BLOCK) for entry in os.scandir(store.objects.folder)}
        damaged: dict[str, dict[bytes, str]] = {path: {} for path in paths_in(store.logs)}
        logs = {path: list(book.newest_first(path, bad)) for path, bad in damaged.items()}
        for bad in damaged.values():
            for line in [line for line in bad if _day_of(line) < now - policy.backup_max_age_days * DAY]:
                del bad[line]
        # An idle project's last scan only saves time, so a full store does without it.
        idle_days = min(1, policy.backup_max_age_days) if sum(sizes.values()) > limit else policy.backup_max_age_days
        needed = marks.in_use(scans_since=now - idle_days * DAY, calls_since=now - policy.backup_max_age_days * DAY)
        needed |= marks.named_in(line for bad in damaged.values() for line in bad)
        lasting, routine = by_worth(list(logs.values()), policy, now)
        pinned = {name for operation in lasting for name in marks.essentials(operation)}
        needed |= pinned
        room = limit * _FILL - sum(map(os.path.getsize, logs)) - _size(needed, sizes)
        kept = {operation.id: operation for operation in lasting}
        for operation in routine:
            more = marks.essentials(operation) - needed
            if _size(more, sizes) <= room or operation is routine[0]:
                kept[operation.id], room = operation, room - _size(more, sizes)
                needed |= more
        rest = (
            marks.whole_states(kept.values()) - needed
        )  # so that any file can be shown as it was, while there is room
        needed |= rest if _size(rest, sizes) <= room else set()
        for path, operations in logs.items():
            _rewrite(path, [operation for operation in operations if operation.id in kept], damaged[path])
        for name in sizes.keys() - needed:
            check_time(deadline)
            remove(store.objects.path(name))
        counts = Counter(operation.project for operation in routine if operation.id in kept)
        size = min(_size(needed, sizes) + sum(map(os.path.getsize, paths_in(store.logs))), int(limit * _FILL))
        totals = store.totals().replace(count=max(counts.values(), default=0), size=size, churn=0, pruned=now)
        store.set_totals(totals.replace(pinned=_size(pinned, sizes)))


def by_worth(
    logs: Sequence[Sequence[Operation]], policy: Policy, now: float
) -> tuple[list[Operation], list[Operation]]:
    """What stays whatever its size, and what stays if there is room: each project's newest, taking turns."""
    lasting: list[Operation] = []
    ranked: list[tuple[int, Operation]] = []
    for operations in logs:
        young = [operation for operation in operations if operation.recorded >= now - policy.backup_max_age_days * DAY]
        redone = {each for operation in young for each in operation.undoes}
        undone = {each for undo in young if undo.is_whole and undo.id not in redone for each in undo.undoes}
        stays = {
            op.id
            for op in young
            if op.kind == "undo" or ((op.lost_work or (op.promise and op.kind == "call")) and op.id not in undone)
        }
        stays.update([operation.id for operation in operations if operation.kind == "backup"][:1])
        lasting += (operation for operation in operations if operation.id in stays)
        routine, most = [operation for operation in young if operation.id not in stays], policy.backup_max_count
        ranked += enumerate(routine if len(routine) <= most else routine[: most - int(most * (1 - _FILL))])
    return lasting, [operation for _, operation in sorted(ranked, key=lambda pair: (pair[0], -pair[1].recorded))]


class _Marks:
    """The names of the files in the store that things need."""

    def __init__(self, store: Store, deadline: float) -> None:
        self._store, self._deadline = store, deadline
        self._essentials: dict[Operation, set[str]] = {}
        self._names: dict[str, list[str]] = {}

    def essentials(self, operation: Operation) -> set[str]:
        """Its records, what its undo needs, and what was promised."""
        if operation not in self._essentials:
            check_time(self._deadline)
            store, digests = self._store, {operation.footprint, operation.changes, operation.promise} - {""}
            try:
                digests.update(
                    part for state in (operation.before, operation.after) if state for part in store.parts_of(state)
                )
                digests.update(store.get(formats.CHANGES, operation.changes).objects if operation.changes else ())
                digests.update(store.get(formats.PROMISE, operation.promise).objects if operation.promise else ())
                self._essentials[operation] = self._files(digests)
            except Damaged:
                self._essentials[operation] = self.named_in([formats.line_for(operation)])
        return self._essentials[operation]

    def whole_states(self, operations: Iterable[Operation]) -> set[str]:
        return self._content({operation.before for operation in operations}, with_live=False)

    def in_use(self, *, scans_since: float, calls_since: float) -> set[str]:
        """What the latest scans and the open calls rely on. Older ones of either kind are removed."""
        states, needed = set(), set[str]()
        for path in paths_in(self._store.scans):
            if os.path.getmtime(path) < scans_since:
                remove(path)
            elif not path.endswith(untracked.SUFFIX):
                states.add(Path(path).read_text(errors="replace"))
        for path in paths_in(pending.folder_of(self._store.guard_home)):
            with suppress(Damaged, FileNotFoundError):
                if os.path.getmtime(path) < (calls_since if path.endswith(pending.RUNNING) else time.time() - DAY):
                    remove(path)
                elif not path.endswith(pending.ASKED) and (operation := calls.read_marker(path)):
                    states.add(operation.before)
                    needed |= self.essentials(operation)
        return needed | self._content(states, with_live=True)

    def named_in(self, texts: Iterable[bytes]) -> set[str]:
        """A record that is damaged, or from a newer Guard, still keeps alive whatever it seems to name."""
        waiting, found = list(texts), set[str]()
        for text in waiting:
            for digest in {match.decode() for match in _DIGEST.findall(text)} - found:
                found.add(digest)
                start = (
                    next(self._store.objects.chunks(digest), b"")
                    if os.path.exists(self._store.objects.path(digest))
                    else b""
                )
                waiting += [self._store.objects.read(digest) or b""] if start[:1] in (b"[", b"{") else []
        return self._files(found)

    def _content(self, states: Iterable[str], *, with_live: bool) -> set[str]:
        store, digests = self._store, set[str]()
        pages, repos = set[str](), set[str]()
        for state in states:
            with suppress(Damaged):
                digests.update(store.parts_of(state))
                pages.update(store.get(formats.STATE, state).pages)
                repos.update(store.get(formats.STATE, state).repos)
        for page in pages:
            check_time(self._deadline)
            with suppress(Damaged):
                versions = store.get(formats.PAGE, page).versions
                digests.update(
                    v.digest for v in versions if with_live or (v.unrest < RESTLESS and v.kind != "database")
                )
        for name in repos:
            with suppress(Damaged):
                repo = store.get(formats.GIT_STATE, name)
                digests.update(repo.packs.files, repo.at_risk, [repo.sparse])
        return self._files(digests - {""})

    def _files(self, digests: Iterable[str]) -> set[str]:
        found = set[str]()
        for digest in digests:
            if digest not in self._names:
                self._names[digest] = self._store.objects.names(digest)
            found.update(self._names[digest])
        return found


def _day_of(line: bytes) -> float:
    """When a damaged line was written, as far as its id tells. One with no id is of no use to anybody."""
    try:
        return time.mktime(time.strptime(re.findall(rb'"(\d{8})-\d{6}-', line)[0].decode(), "%Y%m%d")) + DAY
    except (IndexError, ValueError, OverflowError):
        return 0.0


def _size(names: Iterable[str], sizes: Mapping[str, int]) -> int:
    return sum(sizes.get(name, 0) for name in names)


def _rewrite(path: str, operations: Sequence[Operation], damaged: Iterable[bytes]) -> None:
    in_order = sorted(operations, key=lambda operation: operation.recorded)
    data = b"".join((*(line + b"\n" for line in damaged), *map(formats.line_for, in_order)))
    if not data:
        remove(path)
    elif len(data) != os.path.getsize(path):
        write_atomically(path, data, durably=True)


def _prune_detached(guard_home: str, policy: Policy) -> None:
    """Finish in a process that holds none of the hook's streams, so that the host does not wait for it."""
    limits = {
        name: getattr(policy, name) for name in ("backup_max_total_mb", "backup_max_age_days", "backup_max_count")
    }
    code = f"import sys; sys.path = {sys.path!a}; import {__name__} as it; it.prune_alone({guard_home!a}, {limits!a})"
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with suppress(OSError):
        argv = [sys.executable, "-I", "-S", "-c", code]
        subprocess.Popen(argv, cwd=guard_home, start_new_session=True, creationflags=NO_WINDOW, **streams)


def prune_alone(guard_home: str, limits: Mapping[str, Any]) -> None:
    """Raises `OutOfTime` if another process is at it."""
    with Store(guard_home, deadline=0).turn("prune"):
        prune(Store(guard_home), Policy(**limits))
