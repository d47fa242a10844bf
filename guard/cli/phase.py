"""`guard phase`: open a sprint, move through its phases and close it."""

from __future__ import annotations

import itertools
import subprocess
import sys
import time
from typing import Any

import click

from guard import engine, messages
from guard.cli import completing
from guard.cli.common import here, json_option, say, say_json
from guard.cli.gates import GateGroup
from guard.model import Request, stricter_mode
from guard.reports.gates import sprint_report
from guard.secrets.redact import redact
from guard.session import sessions
from guard.session.sessions import Session
from guard.sprint import content, declared, graph, sprints
from guard.sprint.graph import Phase
from guard.sprint.sprints import Sprint
from guard.store.records import StateError
from guard.system import SHELL, shell_command
from guard.world import World

NO_SPRINT = "No sprint is open for this project. Open one with: guard phase start NAME"
_CALLERS = {"user": "the user", "agent": "the agent", "script": "a script"}
MARKS = {"done": "✓", "active": "▶", "stale": "!", "skipped": "-", "pending": "·"}


@click.group(
    cls=GateGroup,
    epilog="\b\nExamples:\n  guard phase start review\n  guard phase done review\n  guard phase status",
)
def phase() -> None:
    """Work in phases, with read-only ones and a ship gate.

    The default phases are think, plan and build; then review, security and qa; then ship.
    """


@phase.command(epilog="\b\nExamples:\n  guard phase start plan\n  guard phase start build")
@click.argument("name", shell_complete=completing.phases)
def start(name: str) -> None:
    """Start a phase. The first one opens a sprint for the project."""
    world = here()
    project = sprints.project_of(world)
    tree = sprints.tree_of(world, project)

    def change(sprint: Sprint | None) -> Sprint:
        sprint = sprint or Sprint(project, declared.phases_of(tree), time.time())
        chosen = sprint.phase(name)
        return sprint.starting(chosen.name, declared.concurrency_of(chosen, tree, world))

    sprint = sprints.update(world, project, change)
    limit = f" It is read-only: writes are denied until guard phase done {sprint.current}" if sprint.read_only else ""
    say(f"Phase {sprint.current} started.{limit}")


@phase.command(epilog="\b\nExamples:\n  guard phase done review\n  guard phase done ship")
@click.argument("name", shell_complete=completing.phases)
def done(name: str) -> None:
    """Finish a phase, after its verify command if it has one. Finishing ship closes the sprint."""
    world = here()
    sprint = _open(sprints.load(world, sprints.project_of(world)))
    chosen, tree, by = sprint.phase(name), sprints.tree_of(world, sprint.project), _caller(world)
    if chosen.name == graph.SHIP:
        _refuse_early_close(world)
    if by == "agent" and (refusal := sprint.refusal(chosen.name)):
        raise StateError(refusal)
    if chosen.verify:
        _verify(chosen, tree, world)
    if chosen.name == graph.SHIP:
        sprints.close(world, sprint.project)
        say("Phase ship done. The sprint is closed.")
        return
    seen = content.of(tree, world.env, content.PATIENT)
    sprint = sprints.update(world, sprint.project, lambda latest: _open(latest).finishing(chosen.name, seen, by))
    missing = ", ".join(sprint.missing(seen))
    say(f"Phase {chosen.name} done. The ship gate {f'waits for: {missing}' if missing else 'is open.'}")
    if sprint.read_only:
        say(f"Phase {sprint.current} is still under way, and is read-only.")


@phase.command(epilog="\b\nExamples:\n  guard phase status\n  guard phase status --json")
@json_option
def status(as_json: bool) -> None:
    """Draw the phases with the state of each."""
    world = here()
    report = sprint_report(world)
    if as_json:
        say_json({"active": report is not None, **(report or {})})
    elif report is None:
        say(NO_SPRINT)
    else:
        say(f"Sprint for {world.pretty(report['project'])}: {report['summary']}\n")
        say("\n".join(_drawing(report["phases"])))


@phase.command(epilog="\b\nExamples:\n  guard phase skip\n  guard phase skip security")
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=completing.phases)
def skip(names: tuple[str, ...]) -> None:
    """Let this sprint ship without the named phases, or without any. Only the user may."""
    world = here()

    def change(stored: Sprint | None) -> Sprint:
        sprint = _open(stored)
        return sprint.skipping([sprint.phase(name).name for name in names] or sprint.required)

    sprint = sprints.update(world, sprints.project_of(world), change)
    say(f"Skipped for this sprint: {', '.join(sprint.skipped) or 'nothing, as the ship gate requires no phase'}")


@phase.command(epilog="\b\nExample:\n  guard phase reset")
def reset() -> None:
    """Abandon the sprint. The read-only phase and the ship gate go with it. Only the user may."""
    world = here()
    say("Sprint reset." if sprints.close(world, sprints.project_of(world)) else "No sprint was open for this project.")


def _caller(world: World) -> str:
    if sessions.TYPED_IN in world.env:
        return "user"
    if sessions.named_by(world.env):
        return "agent"
    return "user" if sys.stdin.isatty() else "script"


def _open(sprint: Sprint | None) -> Sprint:
    if sprint is None:
        raise StateError(NO_SPRINT)
    return sprint


def _refuse_early_close(world: World) -> None:
    """Closing the sprint lifts the gate, so it has to pass the gate."""
    if (report := sprint_report(world)) and report["missing"]:
        raise StateError(
            f"ship cannot finish before: {', '.join(report['missing'])}. Finish each with guard phase done NAME."
            " The user may instead run guard phase skip or guard phase reset"
        )


def _verify(chosen: Phase, project: str, world: World) -> None:
    """Judged in the mode and scope of the calling session. Nothing is saved here, so every file counts as old work."""
    caller = sessions.current(world.guard_home, project, world.env) if sessions.named_by(world.env) else None
    session = Session(mode=stricter_mode(caller.mode, "careful"), scope=caller.scope) if caller else Session()
    decision = engine.judge(
        Request(cwd=project, command=chosen.verify, shell=SHELL), engine.context_for(project, session, world.env)
    )
    if decision.kind == "deny":
        raise StateError(f"{chosen.name} is not done: Guard stops its verify command.\n{messages.render(decision)}")
    if decision.finding:
        say(messages.render(decision), err=True)
    say(f"Verifying {chosen.name}: {redact(chosen.verify)}")
    argv = shell_command(chosen.verify)
    # The output goes through `say` because, under /guard phase, standard output belongs to the host.
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(argv, cwd=project, env=world.env, errors="replace", **streams) as process:
        for line in process.stdout or ():
            say(click.unstyle(line.rstrip()))
    if process.returncode:
        raise StateError(
            f"{chosen.name} is not done: its verify command failed with exit code {process.returncode}."
            f" Mend the cause, then run guard phase done {chosen.name} again"
        )


def _drawing(phases: list[dict[str, Any]]) -> list[str]:
    """Phases that can run side by side share a bracket."""
    width = max(len(entry["name"]) for entry in phases)
    lines = []
    for _, grouped in itertools.groupby(phases, key=lambda entry: entry["stage"]):
        group = list(grouped)
        brackets = "─" if len(group) == 1 else "┌" + "├" * (len(group) - 2) + "└"
        lines.append("  ↓")
        for bracket, entry in zip(brackets, group, strict=True):
            after = f"after {', '.join(entry['depends_on'])}" if entry["depends_on"] else ""
            row = f"{bracket} {MARKS[entry['state']]} {entry['name']:{width}}  {entry['state']:7}  {after}"
            signed = f"finished by {_CALLERS.get(entry['finished_by'])}" if entry["finished_by"] else ""
            lines.append(f"{row.rstrip()}  {signed}".rstrip())
    return lines[1:]
