"""`guard replay`: what Guard would have done in past sessions."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from guard import engine
from guard.cli.common import fail, here, json_option, say, say_json
from guard.cli.configuring import reviewed, stop_on
from guard.context import Context
from guard.model import MODES, mode_named
from guard.policy.editing import as_if_applied
from guard.reports.replay import judging, report_on, transcripts
from guard.session.sessions import Session
from guard.system import working_folder
from guard.words import counted, printable

EXAMPLES = """\b
Examples:
  guard replay
  guard replay ~/.codex/sessions --mode strict
  guard replay --policy proposal.json
  echo '{"command": "git reset --hard"}' | guard replay -
"""


@click.command("replay", epilog=EXAMPLES)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option(
    "--mode",
    type=click.Choice([*MODES, "standard"], case_sensitive=False),
    default="careful",
    show_default=True,
    help="Judge in this mode.",
)
@click.option(
    "--policy",
    "policy_file",
    type=click.Path(exists=True, dir_okay=False),
    help="Judge as if this policy had been applied: as yours, or with --project as this project's.",
)
@click.option("--project", "scope", flag_value="project", help="The file given to --policy is a project's.")
@click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="Judge every call in this folder, not in its own.",
)
@click.option("--examples", type=click.IntRange(0), default=3, show_default=True, help="How many to show of each rule.")
@click.option("--jobs", type=click.IntRange(1), default=min(os.cpu_count() or 1, 8), help="How many cores to use.")
@json_option
def replay(
    paths: tuple[str, ...],
    mode: str,
    policy_file: str | None,
    scope: str | None,
    cwd: str | None,
    examples: int,
    jobs: int,
    as_json: bool,
) -> None:
    """Report what Guard would have stopped in past sessions.

    PATHS are Claude Code or Codex transcripts, JSON Lines of {"command": ..., "cwd": ...}, or folders of them.
    With none, the transcripts are looked for where those agents keep them. Nothing is run or written.
    """
    if scope and not policy_file:
        raise click.UsageError("--project goes with --policy FILE. To replay one project, name its transcripts.")
    env = dict(os.environ)
    proposal = reviewed(here(), policy_file, scope) if policy_file else None
    stop_on(proposal.problems if proposal else ())
    places = paths or [folder for folder in transcripts.usual_folders(env) if os.path.isdir(folder)]
    files = [name for path in places for name in (transcripts.files_under(path) if os.path.isdir(path) else [path])]
    if paths and not files:
        raise fail(f"There is no .jsonl file in {', '.join(paths)}. Name a transcript, or a folder that holds some.")

    reader, session = transcripts.CallReader(working_folder()), Session(mode=mode_named(mode) or mode)

    def context_in(folder: str) -> Context:
        context = engine.context_for(folder, session, env)
        return context.replace(policy=as_if_applied(context.world, proposal)) if proposal else context

    unreadable: list[str] = []
    calls = (call.replace(cwd=cwd) if cwd else call for call in _calls(files, reader, unreadable))
    report = report_on(judging.decisions(calls, context_in, jobs), examples).as_dict()
    report["problems"] += unreadable
    report |= {"mode": session.mode, "policy": policy_file, "files": len(files)}
    report |= {"damaged": reader.damaged, "first_damaged": reader.first_damaged or None, "computed": reader.computed}
    if as_json:
        say_json(report)
    elif files:
        _print(report)
    else:
        say(f"No transcripts found in {', '.join(transcripts.usual_folders(env))}. Name some: guard replay PATH")


def _calls(files: list[str], reader: transcripts.CallReader, unreadable: list[str]) -> Iterator[transcripts.PastCall]:
    console = Console(stderr=True)
    # Refreshed by hand: a thread would not survive the fork of the workers.
    with Progress(console=console, transient=True, disable=not console.is_terminal, auto_refresh=False) as progress:
        task = progress.add_task("Replaying", total=sum(map(os.path.getsize, filter(os.path.isfile, files))) or None)

        def counted_lines(path: str) -> Iterator[bytes]:
            with click.open_file(path, "rb") as file:
                while lines := file.readlines(1 << 17):
                    yield from lines
                    progress.update(task, advance=sum(map(len, lines)), refresh=True)

        for path in files:
            try:
                yield from reader.calls(counted_lines(path), path)
            except OSError as error:
                unreadable.append(f"{path} cannot be read: {error.strerror}")


def _print(report: dict[str, Any]) -> None:
    calls, files = counted(report["total"], "call"), counted(report["files"], "file")
    proposed = f", as if {report['policy']} had been applied" if report["policy"] else ""
    say(f"Replayed {calls} from {files} in {report['mode']} mode{proposed}.")
    if report["total"]:
        often = f", or 1 in {1 / report['rate']:,.0f}" if 0 < report["rate"] <= 0.5 else ""
        say(f"Guard would have stopped {report['stops']:,} ({report['rate']:.2%}{often}).")
        say(f"{report['ask']:,} asked about, {report['deny']:,} denied, {report['warn']:,} run with a warning.")
    for title, verdicts in (("Stops", ("ask", "deny")), ("Warnings", ("warn",))):
        if rules := [rule for rule in report["rules"] if rule["verdict"] in verdicts]:
            say(f"\n{title} by rule")
        for rule in rules:
            say(f"{rule['count']:>7,}  {rule['rule_id']} ({rule['verdict']})")
            for example in rule["examples"]:
                say(f"{'':11}{printable(example['command'])}")
    say()
    if report["damaged"]:
        say(f"Skipped {counted(report['damaged'], 'damaged line')}, from {printable(report['first_damaged'])} on.")
    if report["files"] and not report["total"]:
        say('No calls were found. Expected UTF-8 JSON Lines: a transcript, or rows such as {"command": "ls"}.')
    if report["computed"]:
        say(f"Skipped {counted(report['computed'], 'call')} whose command a script put together as it ran.")
    if report["folder_gone"]:
        say(f"The folder of {counted(report['folder_gone'], 'call')} is gone, so nothing there counts as a loss.")
    for problem in report["problems"]:
        say(f"Problem: {printable(problem)}")
    say(report["note"])
