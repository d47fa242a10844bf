"""One-time approvals, and the questions that are put only once for each file or machine."""

from __future__ import annotations

import os
import time

from guard.lean.record import Record
from guard.paths import joined_path, within
from guard.session import ledger, sessions
from guard.session.ledger import Ledger
from guard.store.files import file_name
from guard.system import normal_path, real_path
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from guard.model import Decision, Finding, Request
    from guard.world import World

CODE_LIFETIME = sessions.DAY
GRANT_LIFETIME = 15 * 60
_ECHO_LIFETIME = 60  # how long a second hook may take to judge the same call


class UserAnswers(Record):
    confirmed: frozenset[str] = frozenset()  # the subjects that the user has said yes to
    is_approved: bool = False
    code: str = ""  # by which the user can approve the call


def consult(request: Request, decision: Decision, world: World, session_id: str, *, can_ask: bool) -> UserAnswers:
    """What the user has answered so far. An approval is spent, a question is noted, and a denial is given a code."""
    with Ledger(sessions.ledger_of(world.guard_home, session_id)) as book:
        confirmed = frozenset(finding.once for finding in decision.findings if _confirmed(finding, book))
        stops = [
            f for f in decision.findings if f.verdict == "deny" or (f.verdict == "ask" and f.once not in confirmed)
        ]
        if not stops:
            return UserAnswers(confirmed)
        is_denied = not can_ask or any(finding.verdict == "deny" for finding in stops)
        if not any(finding.final for finding in stops):
            call = _digest(request, world.cwd, *sorted({finding.rule_id for finding in stops}))
            if _spend(request, call, stops, book):
                return UserAnswers(confirmed, is_approved=True)
            if is_denied:
                return UserAnswers(confirmed, code=_offer(call, decision.replace(findings=tuple(stops)), book, world))
        for finding in stops:
            if finding.once and not is_denied:
                call = _digest(request, request.call_id)
                book.asked[finding.once] = _entry(sessions.MAX_IDLE, call=call, state=_state(finding.once))
        return UserAnswers(confirmed)


def note_done(request: Request, guard_home: str, session_id: str) -> None:
    """The host has run a call, so the user said yes to whatever was asked about it."""
    path, call = sessions.ledger_of(guard_home, session_id), _digest(request, request.call_id)
    if any(entry.get("call") == call for entry in ledger.read(path)["asked"].values()):
        with Ledger(path) as book:
            for file in [file for file, entry in book.asked.items() if entry.get("call") == call]:
                _confirm(file, book)


def confirm(subjects: Iterable[str], guard_home: str, session_id: str) -> None:
    """These need no question for the rest of the session."""
    if entries := {subject: _entry(sessions.MAX_IDLE) for subject in subjects}:
        with Ledger(sessions.ledger_of(guard_home, session_id)) as book:
            book.confirmed.update(entries)


def offering(guard_home: str, session_id: str, code: str) -> bool:
    return code in ledger.read(sessions.ledger_of(guard_home, session_id))["offered"]


def grant_code(guard_home: str, session_id: str, code: str) -> tuple[str, str] | None:
    """Approve the call that was given `code`. Returns its rule and operation, or None if the code is not on offer."""
    with Ledger(sessions.ledger_of(guard_home, session_id)) as book:
        if not (offer := book.offered.get(code)):
            return None
        book.granted[code] = _entry(GRANT_LIFETIME, call=offer["call"])
        return offer["rule"], offer["operation"]


def grant_path(guard_home: str, session_id: str, path: str) -> None:
    """Approve one call that is stopped only for what it does at or under `path`, be that a link or its target."""
    link = joined_path(real_path(os.path.dirname(path)), os.path.basename(path))
    target = real_path(path)
    with Ledger(sessions.ledger_of(guard_home, session_id)) as book:
        book.granted[target] = _entry(GRANT_LIFETIME, paths=[normal_path(link), target])


def _digest(request: Request, *more: str) -> str:
    """Stands for a call where its text, which may hold a secret, must not be kept."""
    files = [(file.kind, file.path, file.to, file.pattern) for file in request.files]
    arguments = [sorted(request.arguments.items())] if request.arguments else []
    return file_name(repr(((request.command or "").strip(), files, request.prompt, *arguments, more)))[-32:]


def _spend(request: Request, call: str, stops: list[Finding], book: Ledger) -> bool:
    echo = f"{call} {request.call_id}"
    if echo in book.spent:
        return True
    used = [key for key, grant in book.granted.items() if grant.get("call") == call] or _path_grants(stops, book)
    for key in used:
        del book.granted[key]
        book.offered.pop(key, None)
    if used:
        for finding in stops:
            book.asked.pop(finding.once, None)  # the change to come is not a yes for the whole session
            if finding.effect == "remote.change" and finding.verdict == "ask" and finding.once:
                book.confirmed[finding.once] = _entry(sessions.MAX_IDLE)  # where nobody is asked, this is the yes
        if request.call_id:
            book.spent[echo] = _entry(_ECHO_LIFETIME)
    return bool(used)


def _path_grants(stops: list[Finding], book: Ledger) -> list[str]:
    """The approved paths that cover every stop between them; none if one stop is left over."""
    narrowest_first = sorted(book.granted, key=len, reverse=True)
    used = set()
    for finding in stops:
        for path in _concerned(finding) or [""]:
            covering = (
                key for key in narrowest_first for top in book.granted[key].get("paths", ()) if within(path, top)
            )
            if not known(path) or not (key := next(covering, None)):
                return []
            used.add(key)
    return list(used)


def _concerned(finding: Finding) -> list[str]:
    """The files that a stop is about; none when it is about more than files."""
    loss = finding.loss
    if loss and (loss.commits or loss.unsavable) and not finding.path:
        return []
    return [path for path in (finding.path, *(loss.files if loss else ())) if path]


def _offer(call: str, decision: Decision, book: Ledger, world: World) -> str:
    from guard.secrets.scrubbing import Scrubber

    code = next((code for code, offer in book.offered.items() if offer.get("call") == call), os.urandom(4).hex())
    top = decision.finding
    operation = Scrubber(world, decision.analysis)(top.command.text[:1000])[:200] if top and top.command else ""
    book.offered[code] = _entry(CODE_LIFETIME, call=call, rule=decision.rule_id, operation=operation)
    return code


def _confirmed(finding: Finding, book: Ledger) -> bool:
    """A file that has changed since the question shows a yes, on hosts that do not report finished calls."""
    if not finding.once or finding.verdict != "ask":
        return False
    if (asked := book.asked.get(finding.once)) and asked.get("state") != _state(finding.once):
        _confirm(finding.once, book)
    return finding.once in book.confirmed


def _confirm(path: str, book: Ledger) -> None:
    del book.asked[path]
    book.confirmed[path] = _entry(sessions.MAX_IDLE)


def _state(path: str) -> list[int]:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return []
    return [status.st_mtime_ns, status.st_size]


def _entry(lifetime: float, **fields: object) -> dict[str, object]:
    return {"until": time.time() + lifetime, **fields}
