"""guard check and guard explain: a verdict for a command, which is never run."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Callable
from typing import Any

import click

from guard import engine, messages, system
from guard.cli.common import json_option, say, say_json
from guard.model import MODES, Request, mode_named
from guard.paths import full_path
from guard.reports.explain import explain, summary
from guard.session.sessions import Session
from guard.words import printable

_UNQUOTED_TOO = {"ignore_unknown_options": True}  # so that the error can say what is really wrong


def _one_word(ctx: click.Context, _: click.Parameter, words: tuple[str, ...]) -> str:
    if len(words) > 1:
        quoted = printable(shlex.quote(" ".join(words)))
        raise click.UsageError(f"COMMAND must be one argument. Quote it, as in: {ctx.command_path} {quoted}", ctx)
    return "".join(words)


def _request(command: str, cwd: str, shell: str, tool: str | None) -> Request:
    if tool is None:
        return Request(full_path(cwd), command, shell)
    try:
        arguments = json.loads(command)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise click.UsageError("""With --tool, COMMAND must be a JSON object, such as '{"id": 7}' or '{}'.""")
    return Request(full_path(cwd), tool=tool, arguments=arguments)


def _judging(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        click.option(
            "--shell",
            type=click.Choice(["posix", "powershell", "auto"], False),
            default=system.TYPED_SHELL,
            show_default=True,
        ),
        click.option("--mode", type=click.Choice([*MODES, "standard"], False), default="careful", show_default=True),
        click.option(
            "--tool", metavar="NAME", help="Judge a call of this MCP tool. COMMAND is then its JSON arguments."
        ),
        click.option("--cwd", metavar="DIR", default=".", help="Where the command would run."),
        click.argument("command", nargs=-1, required=True, metavar="COMMAND", callback=_one_word),
    ):
        function = option(function)
    return function


@click.command(
    context_settings=_UNQUOTED_TOO,
    epilog="\b\nExamples:\n  guard check 'rm -rf build'\n  guard check --mode strict --json 'git checkout .'"
    '\n  guard check --tool mcp__db__query \'{"sql": "DROP TABLE orders"}\'',
)
@_judging
def check(command: str, cwd: str, mode: str, shell: str, tool: str | None, as_json: bool) -> None:
    """Judge COMMAND without running it. Exits 1 if Guard would stop it."""
    decision = engine.check(_request(command, cwd, shell, tool), mode_named(mode) or mode, dict(os.environ))
    if as_json:
        say_json(summary(decision))
    else:
        say(messages.render(decision) or "allow")
    for problem in decision.problems if as_json or not decision.finding else ():
        say(f"Guard problem: {problem}", err=True)
    raise SystemExit(decision.kind == "deny")


@click.command(
    "explain", context_settings=_UNQUOTED_TOO, epilog="\b\nExample:\n  guard explain 'cd build && rm -rf ./*'"
)
@_judging
def explain_command(command: str, cwd: str, mode: str, shell: str, tool: str | None, as_json: bool) -> None:
    """Show how Guard reads COMMAND and how it reaches its verdict."""
    request = _request(command, cwd, shell, tool)
    context = engine.context_for(request.cwd, Session(mode=mode_named(mode) or mode), dict(os.environ))
    decision = engine.judge(request, context)
    report = explain(decision, context)
    if as_json:
        say_json(report)
        return
    say(f"Verdict: {decision.verdict} in {decision.mode} mode\nProject: {report['project']}\n\nCommands")
    for number, step in enumerate(report["commands"], 1):
        _show_step(number, step)
    say("\nFacts consulted\n  " + "\n  ".join(report["facts"] or ["none were needed"]) + "\n\nLayers")
    for layer, findings in report["layers"].items():
        for finding in findings or [{}]:
            said = [finding.get(key) for key in ("verdict", "rule_id", "command", "impact")]
            say(f"  {layer:<10} {' | '.join(filter(None, said)) or '-'}")
    if decision.finding:
        say("\n" + messages.render(decision))


def _show_step(number: int, step: dict[str, Any]) -> None:
    notes = [f"in {step['cwd']}", *(f"through {name}" for name in step["via"])]
    notes += [f"{word} {step[key]}" for word, key in (("on", "place"), ("from", "origin")) if step[key]]
    notes += [] if step["complete"] else ["not fully resolved"]
    say(f"  {number}. {step['words'] or step['text']}\n     {', '.join(notes)}")
    for effect in step["effects"]:
        target = " -> ".join(filter(None, (effect["path"], effect["to"])))
        say("     - " + " ".join(filter(None, (effect["kind"], target, effect["detail"] and f"({effect['detail']})"))))
