"""Adds what is new in the hosts' transcripts to a budget. The hook calls it, since the engine writes nothing."""

from __future__ import annotations

import os
import time

from guard import hosts
from guard.budget import budgets, prices
from guard.budget.counted import CountedMessages
from guard.lean import fastjson, native
from guard.paths import joined_path
from guard.store.records import StateError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from guard.budget.budgets import Budget
    from guard.hosts.transcripts import Transcript, Usage
    from guard.model import Request
    from guard.world import World

    Sources = dict[str, tuple[str, str]]  # transcript -> host and session id

READING_TIME = 2.5  # of the hook's deadline; what is left unread waits for the next call
_NEIGHBOURS = 8  # other sessions' transcripts that every call looks at


def notice(origin: Request, env: Mapping[str, str]) -> None:
    """Count a session at its start or end. A fault is left for the next tool call to report."""
    from guard.world import World

    try:
        measure(origin, World(origin.cwd, env))
    except (StateError, OSError):
        pass


def measure(request: Request, world: World) -> None:
    if (budget := budgets.load(world)) is None:
        return
    own: Sources = {}
    if request.transcript and "\0" not in request.transcript and hosts.transcript_of(request.host):
        own = _family(joined_path(world.cwd, request.transcript), request.host, request.session_id)
    if own.keys() <= budget.cursors.keys():
        recent = list(budget.cursors.items())[-_NEIGHBOURS:]
        others = {path: (cursor["host"], cursor["session"]) for path, cursor in recent}
    else:  # a session's last words come after its last tool call, so a newcomer looks at them all
        others = _all_sources(budget)
    _count(budget, others | own, world, time.monotonic() + READING_TIME, save=True)


def current(world: World) -> Budget | None:
    """The budget with every known transcript read to its end. Nothing is written."""
    budget = budgets.load(world)
    return budget and _count(budget, _all_sources(budget), world, float("inf"), save=False)


def _family(path: str, host: str, session_id: str) -> Sources:
    """Only the main transcript carries the session id."""
    dialect = hosts.transcript_of(host)
    return dict.fromkeys(dialect.of_session(path, session_id) if dialect else (), (host, "")) | {
        path: (host, session_id)
    }


def _all_sources(budget: Budget) -> Sources:
    sources: Sources = {}
    for path, cursor in budget.cursors.items():
        sources |= _family(path, cursor["host"], cursor["session"])
    return sources


def _count(budget: Budget, sources: Sources, world: World, deadline: float, *, save: bool) -> Budget | None:
    changed = {path: source for path, source in sources.items() if _has_changed(path, budget.cursors.get(path))}

    def count(budget: Budget) -> Budget:
        tally = _Tally(budget, CountedMessages(f"{budgets.folder_of(world)}/counted", budget.ledger), deadline)
        cursors = dict(budget.cursors)
        for path, (host, session_id) in changed.items():
            cursor = cursors.pop(path, None) or {"host": host, "session": session_id, **_unread()}
            cursors[path] = tally.read(path, cursor)
        return tally.budget.replace(cursors=cursors, ledger=tally.ledger.save() if save else budget.ledger)

    if not changed and not budget.has_old_prices:
        return budget
    return budgets.update(world, count) if save else count(budget)


def _unread() -> dict[str, Any]:
    return {"inode": 0, "size": 0, "offset": 0, "notes": {}}


def _has_changed(path: str, cursor: dict[str, Any] | None) -> bool:
    try:
        found = os.stat(path)
    except OSError:
        return cursor is None  # a host may name its transcript before it writes it
    return cursor is None or (found.st_ino, found.st_size) != (cursor["inode"], cursor["size"])


class _Tally:
    def __init__(self, budget: Budget, ledger: CountedMessages, deadline: float) -> None:
        self.budget, self.ledger, self._deadline = budget, ledger, deadline

    def read(self, path: str, cursor: dict[str, Any]) -> dict[str, Any]:
        """Count a transcript from its cursor on, and return the new cursor."""
        dialect = hosts.transcript_of(cursor["host"])
        if dialect is None or not os.path.isfile(path):
            return cursor
        with open(path, "rb") as file:
            found = os.fstat(file.fileno())
            if found.st_ino != cursor["inode"] or found.st_size < cursor["size"]:
                cursor = cursor | _unread()  # it was rewritten; the ledger keeps what remains from counting twice
            offset = size = file.seek(cursor["offset"])
            for line in file:
                if any(map(line.__contains__, dialect.marks)):
                    if time.monotonic() > self._deadline:
                        break
                    self._take(line, dialect, cursor["notes"], (path, offset), found.st_mtime)
                size += len(line)
                if not line.endswith(b"\n"):
                    break  # the host is still writing it, so it is read again when it has grown
                offset = size
        return cursor | {"inode": found.st_ino, "size": size, "offset": offset}

    def _take(
        self, line: bytes, dialect: Transcript, notes: dict[str, Any], at: tuple[str, int], modified: float
    ) -> None:
        try:
            row = fastjson.loads(line.decode(errors="replace").removeprefix("\ufeff"))
            if (usage := dialect.usage(row, notes)) is None:
                return
            covered = _is_since(self.budget.since, row.get("timestamp"), modified)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            return  # half a line, or one of the many kinds of row that hold no usage
        if covered or usage.is_running_total:
            is_named_everywhere = usage.id and not usage.is_running_total
            message = str(usage.id) if is_named_everywhere else f"{at[0]}#{usage.id or at[1]}"
            new = self.ledger.raise_to(message, usage.counts)
            if covered:
                self.budget = self.budget.adding(_priced_as(usage, self.budget), new)


def _priced_as(usage: Usage, budget: Budget) -> str:
    model = prices.tiered(usage.model, usage.prompt_tokens, budget.listed)
    return f"{model}+fast" if usage.is_fast else model


def _is_since(since: float, stamp: object, modified: float) -> bool:
    """Whether a row was written after `since`. The file's time stands in for a stamp that is missing or too coarse."""
    try:
        written = native.timestamp(stamp)
    except (TypeError, ValueError):
        return modified >= since
    return written >= since or (written == since // 1 and modified >= since)


def was_warned(world: World) -> bool:
    """From now on it was. Of several calls that cross the line together, the first to take the lock warns."""
    earlier = []

    def mark(budget: Budget) -> Budget:
        earlier.append(budget.warned)
        return budget.replace(warned=True)

    try:
        budgets.update(world, mark)
    except (StateError, OSError):
        return False  # better to warn twice than never
    return any(earlier)
