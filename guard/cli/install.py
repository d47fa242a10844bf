"""`guard install` and `guard uninstall`."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

import click
from rich.filesize import decimal

from guard.cli.common import fail, here, say
from guard.hosts import HOSTS, is_supported
from guard.install import InstallRefused, diagnosis, installer, receipt
from guard.install.styles import registered
from guard.install.target import Target, on_machine, target_for, targets_for
from guard.system import real_path
from guard.undo.store.folder import Store
from guard.world import World

_SPELLINGS = {
    spelling: name
    for name, entry in HOSTS.items()
    for spelling in (name, *entry.programs, entry.title.lower().replace(" ", "-"))
}
_NAMES = ", ".join(HOSTS)

hosts_argument = click.argument(
    "names",
    metavar="[HOST]...",
    nargs=-1,
    callback=lambda _context, _parameter, words: _host_names(words),
    shell_complete=lambda _context, _parameter, begun: [name for name in HOSTS if name.startswith(begun)],
)
project_option = click.option("--project", is_flag=True, help="Use this project's settings, not your own.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes as a diff and make none.")
yes_option = click.option("--yes", "-y", is_flag=True, help="With no HOST, take every agent found without asking.")


@click.command(
    epilog=f"""HOST is one of: {_NAMES}.

\b
Examples:
  guard install
  guard install claude-code --always
  guard install codex gemini-cli --project --dry-run
  guard install --refresh
"""
)
@hosts_argument
@project_option
@click.option("--always/--on-demand", help="Start every session in careful mode, or wait for /guard (the default).")
@click.option(
    "--refresh", is_flag=True, help="Install again wherever Guard is, for you and this project, as it was set."
)
@dry_run_option
@yes_option
def install(names: list[str], project: bool, always: bool, refresh: bool, dry_run: bool, yes: bool) -> None:
    """Register the hook and the skills with coding agents.

    With no HOST it looks for agents and lets you choose. After an upgrade of Guard or Python, use --refresh.
    """
    world = here()
    if refresh and (project or always):
        raise click.UsageError("--refresh keeps each install as it is, so it takes neither --project nor --always.")
    if not names and not refresh:
        found = [name for name in HOSTS if on_machine(name, world) and is_supported(name)]
        found = [name for name in found if not project or HOSTS[name].project_folder]
        if not found:
            raise fail(f"No coding agent was found. Name one, as in `guard install claude-code`: {_NAMES}.")
        if not (yes or dry_run or sys.stdin.isatty()):
            raise click.UsageError(f"Found {', '.join(found)}. With no terminal, name the agents or pass --yes.")
        names = found if yes or dry_run else _choose("Install Guard for", found)

    def act(target: Target) -> None:
        is_always = diagnosis.is_always(target, world) if refresh else always
        if dry_run:
            _show(target, installer.plan_install(target, world, always=is_always))
        else:
            _report(target, installer.install(target, world, always=is_always), world, always=is_always)

    _for_each(
        _installed(names, world) if refresh else [target_for(name, world, project=project) for name in names], act
    )


@click.command(
    epilog="""\b
Examples:
  guard uninstall
  guard uninstall codex --project --dry-run
"""
)
@hosts_argument
@project_option
@click.option("--always", is_flag=True, hidden=True, expose_value=False)
@click.option("--purge", is_flag=True, help="Also delete every snapshot of every project. This cannot be undone.")
@dry_run_option
@yes_option
def uninstall(names: list[str], project: bool, purge: bool, dry_run: bool, yes: bool) -> None:
    """Remove what `guard install` added. Your policy and logs stay, and so do snapshots without --purge."""
    world = here()
    if not names:
        names = [name for name in HOSTS if _is_installed(target_for(name, world, project=project), world)]
        if not names:
            say(f"Guard is not installed for any agent{' in this project' if project else ''}.")
        elif sys.stdin.isatty() and not (yes or dry_run):
            names = _choose("Remove Guard from", names)

    def act(target: Target) -> None:
        if dry_run:
            _show(target, installer.plan_uninstall(target, world))
        elif installer.uninstall(target, world).changes:
            say(f"{target.title}: removed from {target.file}. Restart any session that is open.")
        else:
            say(f"{target.title}: not installed in {target.file}.")

    _for_each([target_for(name, world, project=project) for name in names], act)
    for target in () if dry_run else installer.remaining(world):
        where, flag = (f"cd {shlex.quote(target.root)} && ", " --project") if target.project else ("", "")
        say(f"Still installed in {target.file}. To remove that too: {where}guard uninstall {target.host}{flag}")
    _leave_store(world, purge=purge, dry_run=dry_run)


def _leave_store(world: World, *, purge: bool, dry_run: bool) -> None:
    store = Store(world.guard_home)
    if not os.path.isdir(store.folder):
        return
    where = f"{world.pretty(store.folder)} ({decimal(store.size())})"
    if not purge:
        say(f"The snapshots in {where} stay. They hold copies of your files, secrets such as .env included.")
        say("To delete them, run: guard uninstall --purge")
    elif dry_run:
        say(f"The snapshots in {where} would be deleted.")
    else:
        with store.alone():
            shutil.rmtree(real_path(store.folder))
        say(f"Deleted the snapshots in {where}.")


def _host_names(words: Sequence[str]) -> list[str]:
    for word in words:
        if word.lower() not in _SPELLINGS:
            raise click.BadParameter(f"{word!r} is not an agent that Guard knows. Choose from: {_NAMES}.")
    return list(dict.fromkeys(_SPELLINGS[word.lower()] for word in words))


def _choose(action: str, found: list[str]) -> list[str]:
    numbered = {str(number): name for number, name in enumerate(found, 1)}

    def chosen(answer: str) -> list[str]:
        words = answer.lower().replace(",", " ").split()
        if words in (["all"], ["a"], ["y"], ["yes"]):
            return found
        return [] if words in (["none"], ["n"], ["no"]) else _host_names([numbered.get(w, w) for w in words])

    for number, name in numbered.items():
        say(f"  {number}. {HOSTS[name].title} ({name})")
    names: list[str] = click.prompt(f"{action} which agents? Numbers, names, all or none", "all", value_proc=chosen)
    return names


def _is_installed(target: Target, world: World) -> bool:
    with suppress(InstallRefused):
        return target in receipt.load(world).installs or bool(registered(target))
    return False


def _installed(names: list[str], world: World) -> list[Target]:
    found = [target for name in names or HOSTS for target in targets_for(name, world) if _is_installed(target, world)]
    if not found:
        raise fail("No install was found for you or this project. Run this in the project, or run `guard install`.")
    return found


def _for_each(targets: list[Target], act: Callable[[Target], None]) -> None:
    """One agent's broken file does not hold up the others."""
    refusals = []
    for target in targets:
        try:
            act(target)
        except InstallRefused as error:
            refusals.append(f"{target.title} was left alone: {error}, then run this again.")
    if refusals:
        raise fail("\n".join(refusals))


def _show(target: Target, plan: installer.InstallPlan) -> None:
    say(f"{target.title}: {'these changes would be made' if plan.changes else 'nothing to change'}")
    for text in (*(change.diff() for change in reversed(plan.changes)), *plan.notes):
        say(text)


def _report(target: Target, plan: installer.InstallPlan, world: World, *, always: bool) -> None:
    guard = f"{target.setup.sigil}guard"
    say(f"{target.title}: {'installed' if plan.changes else 'already up to date'} in {target.file}")
    say("  Self-test passed: the registered command lets a harmless call through and stops a dangerous one.")
    if always:
        say(f"  Always on: every session starts in careful mode. Type `{guard} status` in one to see it.")
    else:
        say(f"  On demand: until you type {guard} in a session, only catastrophic commands (wiping your home, a disk")
        say("  or the project) and changes to Guard itself are stopped. `git reset --hard` still runs.")
        say(f"  To have it always on: {target.install_command(always=True)}")
    if target.project:
        say("  You can commit this. For a teammate without Guard, calls run as before.")
    for note in plan.notes:
        say(f"  Note: {note}")
    for problem in diagnosis.obstacles(target, world):
        say(f"  NOT ACTIVE YET: {problem.what}.\n  Fix: {problem.fix}.")
