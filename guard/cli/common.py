"""What the subcommands share: the current project, and output that stays text."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterable, Sequence
from datetime import datetime

import click

from guard.system import working_folder
from guard.words import printable
from guard.world import World

_SECONDS = {"s": 1, "m": 60, "h": 3600, "": 86400, "d": 86400, "w": 7 * 86400}
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def here() -> World:
    return World(working_folder(), dict(os.environ))


def say(text: str = "", *, err: bool = False) -> None:
    """Print text that may hold file names, commands or anything else from outside."""
    click.echo(printable(text, lines=True), err=err)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Piped output keeps each row whole on one line."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    if console.is_terminal:
        console.print(table)
        return
    for line in console.render_lines(table, console.options.update(width=100_000), pad=False):
        click.echo("".join(segment.text for segment in line).rstrip())


def fail(message: str) -> click.ClickException:
    return click.ClickException(printable(message, lines=True))


def examples(*lines: str) -> str:
    """An epilog that click does not wrap."""
    return "\b\nExamples:\n" + "".join(f"  {line}\n" for line in lines)


def moment_given(_context: click.Context, _option: click.Parameter, text: str | None) -> float:
    """An option's age or date, as a time; 0 if it is not given."""
    if text is None:
        return 0
    age = re.fullmatch(
        r"(\d{1,6}(?:\.\d+)?) ?(|s|m|h|d|w|(?:sec|second|min|minute|hr|hour|day|week)s?)(?: ago)?", text.strip().lower()
    )
    try:
        moment = time.time() - float(age[1]) * _SECONDS[age[2][:1]] if age else datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise click.BadParameter("give an age such as 30m, 12h or 7d, or a date such as 2026-03-14") from None
    return max(0, moment)
