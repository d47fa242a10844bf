"""`guard logs`: what Guard decided, and why."""

from __future__ import annotations

import os
import shutil
import sys
import time
from itertools import islice
from typing import Any

import click

from guard import policy
from guard.audit import history, log, logview
from guard.cli import completing
from guard.cli.common import fail, here, json_option, moment_given, say, say_json
from guard.model import VERDICTS
from guard.system import real_path
from guard.words import printable

EXAMPLES = """\b
Examples:
  guard logs
  guard logs --project . --since 2h --all
  guard logs --suspect
  guard logs --id 3f9a1c07
"""
_COLOURS = {"allow": "green", "warn": "yellow", "ask": "magenta", "deny": "red"}


def _moment(context: click.Context, option: click.Parameter, text: str | None) -> str:
    return "" if text is None else log.stamp(moment_given(context, option, text))


def _folder(_context: click.Context, _option: click.Parameter, text: str | None) -> str:
    return real_path(os.path.expanduser(text)) if text else ""


def _host(_context: click.Context, _option: click.Parameter, text: str | None) -> str:
    from guard.hosts import HOSTS

    name = (text or "").lower()
    return next((host for host, entry in HOSTS.items() if name in entry.programs), name)


since_option = click.option("--since", metavar="WHEN", callback=_moment, help="An age (30m, 12h, 7d) or a date.")
agent_option = click.option("--agent", metavar="HOST", callback=_host, help="Only this agent, such as claude-code.")
project_option = click.option(
    "--project",
    metavar="[DIR]",
    is_flag=False,
    flag_value=".",
    callback=_folder,
    help="Only calls in this folder or below; the current one if none is given.",
)


@click.command("logs", epilog=EXAMPLES)
@project_option
@agent_option
@since_option
@click.option(
    "--session", metavar="ID", shell_complete=completing.session_ids, default="", help="Only this agent session."
)
@click.option(
    "--rule",
    metavar="ID",
    shell_complete=completing.rule_ids,
    default="",
    help="Only calls that this rule spoke about.",
)
@click.option("--verdict", type=click.Choice(VERDICTS, case_sensitive=False), help="Only this verdict.")
@click.option("--id", "entry_id", metavar="ID", default="", help="Show one entry in full.")
@click.option("--suspect", is_flag=True, help="Likely false alarms: stops that were then approved or retried.")
@click.option("--all", "everything", is_flag=True, help="Include allowed calls, and changes that you made.")
@click.option(
    "-n", "--limit", type=click.IntRange(0), help="How many; 0 for no limit.  [default: 20; 1000 with --all or --json]"
)
@json_option
def logs(entry_id: str, verdict: str | None, everything: bool, limit: int | None, as_json: bool, **only: Any) -> None:
    """Show the latest stops and warnings, newest first."""
    folder = policy.load(here()).audit_folder
    notable = not (everything or entry_id or verdict)
    query = history.Query(notable=notable, id=entry_id.lower(), verdict=verdict or "", **only)
    if limit is None:
        limit = 1000 if everything or as_json else 20
    entries = list(islice(history.newest_first(folder, query), limit + 1 if limit else None))
    more = 0 < limit < len(entries) and entries.pop()
    if entry_id and not entries:
        raise fail(f"No entry has the id {entry_id}. List the ids with: guard logs --all")

    if as_json:
        say_json(entries)
    elif entry_id:
        say("\n\n".join(map(_in_full, entries)))
    elif entries:
        _list(entries)
    elif query.suspect:
        say("No stop was approved or retried.")
    else:
        say("No stops or warnings found. To see allowed calls too, add --all." if notable else "No entries found.")
    if more:
        say(f"These are the latest {limit:,}. For more, raise --limit; 0 lifts it.", err=True)
    for problem in history.problems(folder, time.time()):
        say(f"Problem: {problem}", err=True)


def _list(entries: list[history.Entry]) -> None:
    """One line each, laid out here because a table library takes longer than reading the log."""
    rows = [["ID", "TIME", "VERDICT", "AGENT", "RULE", "CALL"], *([*map(printable, _cells(e))] for e in entries)]
    widths = [max(len(row[column]) for row in rows) for column in range(5)]
    room = max(30, shutil.get_terminal_size().columns - sum(widths) - 10) if sys.stdout.isatty() else sys.maxsize
    for *cells, call in rows:
        padded = [cell.ljust(width) for cell, width in zip(cells, widths, strict=True)]
        if not os.environ.get("NO_COLOR"):
            padded[2] = click.style(padded[2], fg=_COLOURS.get(cells[2].partition(",")[0]))
        click.echo("  ".join([*padded, call if len(call) <= room else call[: room - 1] + "…"]))


def _cells(entry: history.Entry) -> list[str]:
    cells = [entry.get("id"), logview.local_time(entry), logview.label(entry), entry.get("agent"), entry.get("ruleId")]
    return [*(str(cell or "-") for cell in cells), logview.call(entry)]


def _in_full(entry: history.Entry) -> str:
    return "\n".join(f"{label + ':':<19}{printable(value)}" for label, value in logview.details(entry))
