"""Recent sessions whose transcripts hold calls that the hook never saw. It marks a session's record at each event."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from guard import hosts
from guard.hosts.checks import Problem
from guard.hosts.transcripts import Transcript
from guard.install import launcher, receipt
from guard.install.diagnosis import Checked
from guard.model import Request, Unjudgeable
from guard.paths import open_text, within
from guard.reports.replay.transcripts import files_under
from guard.session import sessions
from guard.system import normal_path
from guard.words import counted
from guard.world import World

DAYS = 7
_SLACK_SECONDS = 60  # a host may write a call down after the hook has judged it
_SESSION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class MissedSession(NamedTuple):
    host: str
    transcript: str
    when: float  # of a call that the hook did not see
    since_install: bool


def sessions_missed(rows: list[Checked], world: World) -> list[MissedSession]:
    """For the agents in which Guard is registered, the latest first."""
    found: list[MissedSession] = []
    for host in dict.fromkeys(row.host for row in rows):
        found += _missed_in(host, [row for row in rows if row.host == host], world)
    return sorted(found, key=lambda session: session.when, reverse=True)


def problems(missed: list[MissedSession], world: World) -> Iterator[Problem]:
    for host in dict.fromkeys(session.host for session in missed):
        info, theirs = hosts.HOSTS[host], [session for session in missed if session.host == host]
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(theirs[0].when))
        without = f" without {' or '.join(info.hookless_options)}" if info.hookless_options else ""
        yield Problem(
            f"{info.title}: the hook never saw calls in {counted(len(theirs), 'session')} since Guard was installed,"
            f" such as one at {when} in {world.pretty(theirs[0].transcript)}",
            f"Mend any other problem, and restart the agent{without}. `{launcher.REFRESH}` then makes this a note",
        )


def _missed_in(host: str, rows: list[Checked], world: World) -> Iterator[MissedSession]:
    if (dialect := hosts.transcript_of(host)) is None:
        return
    recent = time.time() - DAYS * sessions.DAY
    # With the plugin alone, or once Guard's home was deleted, there is no receipt to tell the time of the install.
    installed = _modified(receipt.path(world))
    covered = world.project if all(row.scope == "project" for row in rows) else ""
    home = hosts.HOSTS[host].user_folder(world.home, world.env)
    for path in (path for folder in dialect.kept_in for path in files_under(f"{home}/{folder}")):
        if _modified(path) < recent:
            continue
        with suppress(OSError):  # a damaged session record is a problem of its own
            after = max(recent, _last_seen(path, world) + _SLACK_SECONDS)
            if when := _first_call(path, dialect, covered, after=after):
                later = installed and _first_call(path, dialect, covered, after=max(after, installed))
                yield MissedSession(host, path, later or when, since_install=bool(later))


def _last_seen(path: str, world: World) -> float:
    """A subagent's calls count for the session that began it, which its transcript's path or first row names."""
    with open_text(path) as file:
        ids = {Path(path).stem, *_SESSION_ID.findall(f"{path} {file.readline()}")}
    records = (sessions.load(world.guard_home, session_id) for session_id in ids)
    return max((record.seen for record in records if record and record.host), default=0)


def _first_call(path: str, dialect: Transcript, covered: str, *, after: float) -> float:
    """When the first command or file operation under `covered`, or anywhere, came; 0 if there was none."""
    if dialect.calls is None or _modified(path) < after:
        return 0
    folder = "/"
    with open(path, "rb") as file:
        for line in file:
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError, Unjudgeable):
                row = json.loads(line)
                folder = (dialect.folder_set_by and dialect.folder_set_by(row)) or row.get("cwd") or folder
                when = datetime.fromisoformat(row["timestamp"]).timestamp()
                if when > after and (not covered or within(normal_path(folder), covered)):
                    calls = dialect.calls(row, Request(cwd=folder))
                    if any(call is None or call.command is not None or call.files for call in calls):
                        return when
    return 0


def _modified(path: str | Path) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0
