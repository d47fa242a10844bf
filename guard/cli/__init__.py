"""The `guard` command. Each subcommand lives in a module that is loaded only when it is used."""

from __future__ import annotations

import importlib
from difflib import get_close_matches
from typing import Any

import click

from guard import resources, system
from guard.words import printable

GROUPS = {
    "Review and go back": {
        **dict.fromkeys(("history", "diff", "show"), "history"),
        **dict.fromkeys(("undo", "redo", "restore"), "undo"),
        "gui": "gui",
    },
    "Steer a session": {
        "status": "status",
        **dict.fromkeys(("mode", "freeze", "unfreeze", "approve"), "session"),
        "allow": "allow",
    },
    "Understand a verdict": {
        "check": "check",
        "explain": "check",
        "logs": "logs",
        "stats": "stats",
        "replay": "replay",
    },
    "Rules and gates": {
        "policy": "policy",
        "rule": "rule",
        "phase": "phase",
        "budget": "budget",
        "import": "importing",
    },
    "Set up and look after": {
        **dict.fromkeys(("install", "uninstall"), "install"),
        "doctor": "doctor",
        **dict.fromkeys(("backup", "repair"), "backup"),
        **dict.fromkeys(("completion", "help"), "completion"),
    },
}
COMMANDS = {name: module for group in GROUPS.values() for name, module in group.items()}
"""Command name -> the module under `guard.cli` that defines a click command of that name."""

EXAMPLES = """\b
Examples:
  guard install claude-code --always
  guard check 'git reset --hard'
  guard undo
"""


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(importlib.import_module(f"guard.cli.{COMMANDS[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in GROUPS.items():
            commands = (command for name in names if (command := self.get_command(ctx, name)))
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{each.name:10}", each.get_short_help_str(formatter.width - 16)) for each in commands]
                )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing and (close := get_close_matches(args[0], COMMANDS, 1)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **options: Any) -> Any:
        system.use_utf8_streams()
        return super().main(*args, **options, windows_expand_args=False)  # a glob in a command or a scope is text

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            raise click.ClickException(printable(f"{error.strerror or error}{where}")) from error


@click.group("guard", cls=LazyGroup, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(resources.VERSION, prog_name="guard")
def main() -> None:
    """Keep coding agents from destroying work or leaking secrets by accident."""
