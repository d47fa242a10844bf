"""`guard undo`, `redo` and `restore`. None of them prints saved content."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click
from rich.filesize import decimal

from guard.cli import completing
from guard.cli.common import examples, fail, here, json_option, say, say_json, say_table
from guard.reports import timeline
from guard.session import sessions
from guard.system import real_path
from guard.undo.log.history import History
from guard.undo.log.operation import Operation
from guard.undo.losses.changes import FileChange
from guard.undo.restore import applying, choosing, planning, wording
from guard.undo.restore.plan import Action, Plan, UndoError
from guard.words import counted, printable
from guard.world.regenerable import worth

_MAX_LINES = 40
_MAX_HEADINGS = 10
_MAX_COMMAND = 80
_MEANWHILE = "Changed while the call ran, though Guard did not see by what:"
_LEFT = "Left as it is:"

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
dry_run_option = click.option("--dry-run", "-n", is_flag=True, help="Show every change, and make none.")
to_option = click.option("--to", "folder", metavar="DIR", help="Write the old versions under DIR, and change nothing.")
session_option = click.option(
    "--session",
    metavar="ID",
    shell_complete=completing.session_ids,
    help="Only this session's calls; the id's start is enough. In an agent, 'all' is every one.",
)
paths_argument = click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))


@click.command(
    "undo",
    epilog=examples(
        "guard undo", "guard undo 9f3a", "guard undo src/app.py", "guard undo --turn", "guard undo --since 9f3a"
    ),
)
@click.argument("words", metavar="[ID] [PATH]...", nargs=-1, shell_complete=completing.ids_or_paths)
@click.option("--turn", is_flag=True, help="Take back all that the agent changed in its latest turn, or in that of ID.")
@click.option(
    "--since",
    metavar="ID",
    shell_complete=completing.call_ids,
    help="Take back that call and its session's later ones.",
)
@session_option
@to_option
@yes_option
@dry_run_option
def undo_command(
    words: tuple[str, ...],
    turn: bool,
    since: str | None,
    session: str | None,
    folder: str | None,
    yes: bool,
    dry_run: bool,
) -> None:
    """Take back the newest call that lost work, or the one named.

    With PATH, bring back the last lost version of those paths only. Later edits are kept. Run it again to go further
    back, or run guard redo to change your mind.
    """
    with caught_up() as history:
        chosen = chosen_session(session, history)
        history, plan = _planned(history, words, chosen, turn=turn, since=since)
        is_damaged = warn_of_damage(history)
        if plan:
            _carry_out(history, plan, "guard undo", folder, yes=yes, dry_run=dry_run)
        elif is_damaged:
            raise fail("Nothing to undo in the snapshots that can be opened.")
        elif history.operations:
            say("Nothing to undo: no recorded change is left to take back. To list them, run: guard history")
            mention_other_sessions(history, chosen)
        else:
            say("Nothing to undo: no change has been recorded in this project.")


def _planned(
    history: History, words: Sequence[str], session: str, *, turn: bool, since: str | None
) -> tuple[History, Plan | None]:
    if since is not None:
        if turn or words:
            raise click.UsageError("--since takes back whole calls. Leave out the other arguments.")
        history, operation = choosing.find(history, since)
        selection = choosing.since(history, operation)
        return history, planning.preview(history, selection) if selection.excerpts else None
    history, named, paths = split_id(history, words)
    if turn and paths:
        raise click.UsageError("--turn takes back a whole turn. Leave out the paths, or --turn.")
    if named and turn:
        calls = timeline.turn_of(named.id, timeline.calls(history)).undoable
        return history, planning.preview(history, timeline.to_undo(history, calls)) if calls else None
    if named:
        return history, choosing.one_call(history, named, paths)
    if paths:
        return history, choosing.latest_of_paths(history, paths, session)
    return history, choosing.latest_turn(history, session) if turn else choosing.latest_loss(history, session)


def split_id(history: History, words: Sequence[str]) -> tuple[History, Operation | None, Sequence[str]]:
    """The call that the first word names, if it names one, with its history and the other words."""
    if words and choosing.is_id(history, words[0]):
        return *choosing.find(history, words[0]), words[1:]
    return history, None, words


@click.command("redo", epilog=examples("guard redo", "guard redo --dry-run"))
@session_option
@yes_option
@dry_run_option
def redo_command(session: str | None, yes: bool, dry_run: bool) -> None:
    """Take back the last undo or restore."""
    with caught_up() as history:
        if plan := choosing.latest_undo(history, chosen_session(session, history)):
            _carry_out(history, plan, "guard redo", None, yes=yes, dry_run=dry_run)
        else:
            say("Nothing to redo: no undo or restore is left to take back.")


@click.command(
    "restore",
    epilog=examples(
        "guard restore", "guard restore 20261225-171502-9f3a --dry-run", "guard restore 9f3a src/app.py notes --yes"
    ),
)
@click.argument("snapshot_id", metavar="[ID]", required=False, shell_complete=completing.call_ids)
@paths_argument
@to_option
@yes_option
@dry_run_option
@click.option("--all", "everywhere", is_flag=True, help="List the snapshots of every project.")
@json_option
def restore_command(
    snapshot_id: str | None,
    paths: tuple[str, ...],
    folder: str | None,
    yes: bool,
    dry_run: bool,
    everywhere: bool,
    as_json: bool,
) -> None:
    """List snapshots, or restore one.

    ID may be cut to its start or its last four characters. Each PATH chooses a file, a folder or a branch of the
    snapshot. Unlike guard undo it overwrites later edits, which it saves first.
    """
    if snapshot_id is not None and as_json:
        raise click.UsageError("--json goes with the list. Leave out the ID, or --json.")
    with caught_up() as history:
        if snapshot_id is None:
            _list(history, everywhere=everywhere, as_json=as_json)
        else:
            history, operation = choosing.find(history, snapshot_id)
            plan = choosing.by_id(history, operation, paths)
            _carry_out(history, plan, "guard restore", folder, yes=yes, dry_run=dry_run)


@contextmanager
def caught_up() -> Iterator[History]:
    """The present project's, with what its open calls have done. An `UndoError` ends the command with its message."""
    try:
        yield History(here())
    except UndoError as error:
        raise fail(str(error)) from error


def chosen_session(given: str | None, history: History) -> str:
    """The start of the id of the session that a command acts on: by default its own, or at a terminal every one."""
    if given is None:
        return history.world.env.get(sessions.TYPED_IN, "")
    return "" if given == "all" else given


def mention_other_sessions(history: History, chosen: str) -> None:
    others = {op.session_id for op in history.operations if op.changes and not op.session_id.startswith(chosen)} - {""}
    if others:
        say(f"{counted(len(others), 'other session')} changed this project too. To include all, add: --session all")


def warn_of_damage(history: History) -> bool:
    for snapshot_id, why in history.damaged.items():
        say(f"Snapshot {snapshot_id} is damaged or unusable: {why}. For details, run: guard repair", err=True)
    return bool(history.damaged)


def local_time(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment))


def short_command(operation: Operation) -> str:
    command = operation.command if len(operation.command) <= _MAX_COMMAND else operation.command[:_MAX_COMMAND] + "…"
    return printable(command if operation.period == "call" else f"{command} (in the background)")


def heading(operation: Operation) -> str:
    return f"Snapshot {operation.id}, taken {local_time(operation.started)}: {short_command(operation)}"


def contents(facts: dict[str, Any]) -> str:
    nouns = {"files": "file", "staged": "staged file", "commits": "ref"}
    parts = [counted(facts[key], noun) for key, noun in nouns.items() if facts[key]]
    return (", ".join(parts) or "what was created") + (" (partial)" if facts["gaps"] else "")


def _list(history: History, *, everywhere: bool, as_json: bool) -> None:
    """A project that has been deleted cannot be entered, so a folder with no snapshots shows everybody's."""
    world = history.world
    if everywhere or not timeline.calls(history):
        history = History(world, everywhere=True)
    calls = [(call.operation, call.summary()) for call in timeline.calls(history)]
    warn_of_damage(history)
    if as_json:
        say_json([facts for _, facts in calls])
    elif not calls:
        say("No snapshots yet. Guard records one for each call that changes something; guard backup takes one now.")
    else:
        headers = ["ID", "Time", "Size", "Holds", "Command"]
        headers += ["Project"] if any(operation.project != world.project for operation, _ in calls) else []
        rows = (
            (
                op.id,
                local_time(op.started),
                decimal(facts["size"]),
                contents(facts),
                short_command(op),
                world.pretty(op.project),
            )
            for op, facts in calls
        )
        say_table(headers, (row[: len(headers)] for row in rows))


def _carry_out(history: History, plan: Plan, command: str, folder: str | None, *, yes: bool, dry_run: bool) -> None:
    operations, world = plan.selection.operations, history.world
    for operation in operations[:_MAX_HEADINGS]:
        say(heading(operation))
    if len(operations) > _MAX_HEADINGS:
        say(f"and {counted(len(operations) - _MAX_HEADINGS, 'earlier call')}")
    if session_ids := dict.fromkeys(operation.session_id for operation in operations if operation.session_id):
        say(printable(f"In session {', '.join(session_ids)}"))
    if folder is not None and not dry_run:
        target = real_path(os.path.expanduser(folder))
        written = applying.export(history, plan.selection, target)
        say(f"Wrote {counted(len(written), 'old version')} under {world.pretty(target)}. Nothing else was changed.")
        return
    _show(plan, whole=dry_run)
    failures: Sequence[str] = plan.refusals
    if not plan.changes and not failures:
        say("Nothing was changed." if plan.left else "Nothing to restore: everything is as it was saved.")
    if dry_run:
        say("Dry run: nothing was changed.")
    elif plan.changes or yes:
        if not yes:
            _confirm(plan)
        failures = _restore(history, plan, f"{command} {operations[0].id}")
    if failures:
        lines = _at_most([f"  {printable(failure)}" for failure in failures], _MAX_LINES)
        raise fail("\n".join([f"{counted(len(failures), 'item')} cannot be restored:", *lines]))


def _restore(history: History, plan: Plan, command: str) -> Sequence[str]:
    result = applying.carry_out(history, plan.selection, command)
    for action in result.restored:
        if action.verb == "rescue":
            say(printable(f"Brought back {action.name} {action.note}"))
    if plan.changes:
        say(f"{wording.outcome(result.restored)} from snapshot {plan.selection.operations[0].id}.")
    for step in wording.next_steps(result.restored):
        say(step)
    if result.safety_id:
        way_back = "guard undo" if command.startswith("guard redo") else "guard redo"
        say(f"To take this back, run {way_back}, or later: guard restore {result.safety_id}")
    return result.failures


def _show(plan: Plan, *, whole: bool) -> None:
    actions = (
        plan.actions if whole else sorted(plan.actions, key=lambda action: (worth(action.name) > 1, _adds_only(action)))
    )
    shown = [action for action in actions if whole or action.refusal or not _is_gits_own(action)]
    groups: dict[str, list[str]] = {"": [], _MEANWHILE: [], _LEFT: []}
    for action in shown:
        is_left = action.verb == "keep" and not action.refusal
        groups[_LEFT if is_left else _MEANWHILE if action.is_meanwhile else ""].append(_line(action))
    for title, lines in groups.items():
        for line in [title][: bool(title and lines)] + _at_most(lines, len(lines) if whole else _MAX_LINES):
            say(line)
    if len(shown) < len(actions):
        say(f"  and {counted(len(actions) - len(shown), 'change')} to git's own files")
    for gap in (gap for operation in plan.selection.operations for gap in operation.gaps):
        say(printable(f"This snapshot is partial: {gap}"))
    for note in plan.selection.notes:
        say(note)


def _is_gits_own(action: Action) -> bool:
    return isinstance(action.part, FileChange) and action.part.is_gits_own


def _adds_only(action: Action) -> bool:
    return action.verb == "create" and not action.refusal


def _line(action: Action) -> str:
    verb, note = ("cannot", action.refusal) if action.refusal else (action.verb, action.note)
    return printable(f"  {verb:<9}{action.name}" + (f" ({note})" if note else ""))


def _at_most(lines: list[str], limit: int) -> list[str]:
    more = len(lines) - limit
    return [*lines[:limit], f"  and {more:,} more; --dry-run lists them all"] if more > 0 else lines


def _confirm(plan: Plan) -> None:
    """An answer may be piped in. Inside an agent there is none, so the user is told what to type."""
    if sys.stdin.isatty():
        click.confirm(f"Make {counted(len(plan.changes), 'change')}?", abort=True)
    elif sys.stdin.readline().strip().lower() not in ("y", "yes"):
        say("Nothing was changed. To confirm, run the same command again with --yes.")
        raise click.exceptions.Exit(1)
