"""`guard doctor`: is Guard really protecting anything here, and if not, what mends it."""

from __future__ import annotations

import os
import shutil
import time
from collections.abc import Iterator
from functools import partial

import click

from guard import hosts, resources
from guard.audit import history
from guard.cli.common import here, json_option, say, say_json
from guard.hosts import HOSTS
from guard.hosts.checks import Problem
from guard.install import diagnosis, launcher
from guard.install.target import on_machine
from guard.policy import overview
from guard.reports import gates, unseen
from guard.session import sessions
from guard.store.records import StateError
from guard.words import counted
from guard.world import World


@click.command(
    epilog="""\b
Examples:
  guard doctor
  guard doctor --json
"""
)
@json_option
def doctor(as_json: bool) -> None:
    """Test each agent's registered hook, and check Guard's settings and storage.

    Every problem comes with its fix. Exits 1 if there is one.
    """
    world = here()
    rows, policy = diagnosis.examine(world), overview.describe(world)
    problems = [p._replace(what=f"{HOSTS[row.host].title}: {p.what}") for row in rows for p in row.problems]
    if not rows:
        problems.append(Problem("Guard is not installed for any agent, so nothing is protected", "Run `guard install`"))
    problems += [*_environment(world), *map(_split, _stored(world, policy))]
    missed = unseen.sessions_missed(rows, world)
    problems += unseen.problems([session for session in missed if session.since_install], world)
    problems = list(dict.fromkeys(problems))
    unguarded = [name for name in HOSTS if on_machine(name, world) and all(row.host != name for row in rows)]
    notes = [
        f"{HOSTS[name].title} is on this machine without Guard: guard install {name}"
        if hosts.is_supported(name)
        else hosts.unsupported(name)
        for name in unguarded
    ]
    if earlier := sum(not session.since_install for session in missed):
        before = f"{counted(earlier, 'session')} of the last {unseen.DAYS} days, before the latest install"
        notes.append(f"The hook never saw calls in {before}. guard replay shows what it would have stopped")
    notes += _about_the_module(rows, world)
    notes += map(str, policy.loosenings)
    if as_json:
        found = {"hosts": [_fields(row) for row in rows], "problems": [problem._asdict() for problem in problems]}
        say_json({"version": resources.VERSION, "ok": not problems, **found, "notes": notes})
    else:
        _print(rows, notes, problems)
    if problems:
        raise SystemExit(1)


def _about_the_module(rows: list[diagnosis.Checked], world: World) -> Iterator[str]:
    """Only a session can show whether the client loads it."""
    for host in dict.fromkeys(row.host for row in rows if hosts.load(row.host).SETUP.module):
        title, what = HOSTS[host].title, "the module that masks failed commands, mentions and prompts"
        latest = next((each for each in sessions.every(world.guard_home) if each.host == host and each.turn), None)
        if latest is None:
            yield f"{title}: no session has shown yet whether {what} is live. Send a prompt, then run this again"
        elif latest.masks_prompts:
            yield f"{title}: {what} was live in the latest session"
        else:
            yield f"{title}: {what} was NOT live in the latest session. Update {title}, and start a new session"


def _environment(world: World) -> Iterator[Problem]:
    for path in overview.legacy_files(world):
        yield Problem(f"{path} is a legacy rule file", "Run `guard rule migrate`")
    if not shutil.which("git"):
        yield Problem("git is not on PATH, so Guard cannot tell saved work from unsaved", "Install git")
    home = world.guard_home
    if os.path.lexists(home) and not (os.path.isdir(home) and os.access(home, os.R_OK | os.W_OK | os.X_OK)):
        yield Problem(f"{home} is not a writable folder, so nothing can be saved", "Make it one, or set GUARD_HOME")


def _stored(world: World, policy: overview.Overview) -> Iterator[str]:
    yield from policy.policy.problems
    yield from sessions.problems(world.guard_home)
    yield from history.problems(policy.policy.audit_folder, time.time())
    for check in (gates.sprint_report, partial(gates.budget_report, overrides=policy.policy.budget_prices)):
        try:
            check(world)
        except StateError as error:
            yield str(error)


def _split(sentence: str) -> Problem:
    """Those sentences end with their fix."""
    cut = max(sentence.rstrip(".").rfind(mark) for mark in ("; ", ". "))
    if cut < 0:
        return Problem(sentence, "Correct it, then run `guard doctor` again")
    return Problem(sentence[:cut], sentence[cut + 2 :].rstrip("."))


def _fields(row: diagnosis.Checked) -> dict[str, object]:
    always = bool(row.command) and launcher.is_always(row.command)
    return {**row._asdict(), "always": always, "ok": not row.problems, "problems": [p.what for p in row.problems]}


def _print(rows: list[diagnosis.Checked], notes: list[str], problems: list[Problem]) -> None:
    for row in rows:
        start = ""
        if row.command:
            start = ", always on" if launcher.is_always(row.command) else ", on demand"
        state = "FAIL" if row.problems else "ok"
        say(f"{state:4} {HOSTS[row.host].title} ({row.host}, {row.scope}{start}): {row.file}")
    for note in notes:
        say(f"Note: {note}")
    for problem in problems:
        say(f"\nProblem: {problem.what}.\nFix: {problem.fix}.")
    if not problems:
        say("No problems found. Each hook let a harmless call through and stopped a dangerous one.")
