"""Whether Guard really runs in each agent on this machine."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from guard import hosts
from guard.hosts.checks import Problem, Site
from guard.install import InstallRefused, json_hooks, launcher, owned, portable, probe, receipt
from guard.install.styles import STYLES, registered
from guard.install.switches import refusal, settings_in, switched_off
from guard.install.target import Target, read, target_for, targets_for
from guard.system import SHELL
from guard.world import World

_NO_PLUGIN_HERE = Problem(
    "the plugin is not supported on native Windows",
    "Uninstall the plugin, then run `guard install claude-code --always`",
)


class Checked(NamedTuple):
    host: str
    scope: str  # user, project or plugin
    file: str
    command: str  # empty when none is registered
    problems: list[Problem]


def examine(world: World) -> list[Checked]:
    """One row for each place where Guard is, or was, registered."""
    recorded = receipt.load(world).installs
    targets = (target for host in hosts.HOSTS for target in targets_for(host, world))
    rows = [_examine(target, recorded.get(target), world) for target in targets]
    rows += [row for host in hosts.HOSTS for row in _plugins(host, world)]
    return [row for row in rows if row.command or row.problems]


def obstacles(target: Target, world: World) -> list[Problem]:
    """What keeps the host from running a hook that is rightly registered."""
    checks = hosts.checks_of(target.host)
    try:
        withheld = checks.withheld(_site(target, world)) if checks and checks.withheld else ()
        return [*switched_off(target, world), *withheld]
    except InstallRefused as error:
        return [refusal(error)]


def is_always(target: Target, world: World) -> bool:
    """As it is registered or, if the entries are gone, as it was installed."""
    if commands := registered(target):
        return any(map(launcher.is_always, commands.values()))
    recorded = receipt.load(world).installs.get(target)
    return bool(recorded and recorded.always)


def _examine(target: Target, recorded: receipt.Installed | None, world: World) -> Checked:
    row = Checked(target.host, "project" if target.project else "user", str(target.file), "", [])
    try:
        commands = registered(target)
    except InstallRefused as error:
        return row._replace(problems=[refusal(error)] if recorded or _mentions_guard(target) else [])
    command = commands.get(target.setup.hooks[0].event, "")
    reinstall = f"Run `{target.install_command(always=is_always(target, world))}`"
    if not command:
        gone = Problem(f"the {target.setup.hooks[0].event} hook is no longer registered in {target.file}", reinstall)
        return row._replace(problems=[gone] if recorded or commands else [])
    faults = filter(None, [_fault(target.host, command, world), *_stale(target, command)])
    return row._replace(command=command, problems=[*(Problem(f, reinstall) for f in faults), *obstacles(target, world)])


def _mentions_guard(target: Target) -> bool:
    return os.access(target.file, os.R_OK) and target.file.is_file() and b"guard-hook" in target.file.read_bytes()


def _fault(host: str, command: str, world: World) -> str:
    program = launcher.words(command)[0]
    if program == "{" or portable.is_portable(command):
        return _launcher_fault(world) or probe.fault(host, command, world)
    if "$" not in program and "=" not in program and not shutil.which(os.path.expanduser(program)):
        return f"the hook's program {program} is missing, so it cannot start"
    return probe.fault(host, command, world)


def _launcher_fault(world: World) -> str:
    try:
        python = launcher.python_in(read(launcher.path(world)) or "")
    except InstallRefused as error:
        return refusal(error).what
    if python and not os.access(python, os.X_OK):
        return f"the hook's interpreter {python} is missing, so every call looks for another or is blocked"
    return ""


def _stale(target: Target, command: str) -> Iterator[str]:
    try:
        text = read(target.file) or ""
        if STYLES[target.setup.style].add(target, text, command) != text:
            yield f"Guard's entries in {target.file} were edited or are out of date, so some calls may not reach it"
        for path, wanted in owned.files(target, command).items():
            found = read(path)
            if found is None or (owned.is_owned(found) and found != wanted):
                yield f"{path} is {'missing' if found is None else 'out of date'}"
    except InstallRefused as error:
        yield refusal(error).what


def _plugins(host: str, world: World) -> Iterator[Checked]:
    user, checks = target_for(host, world), hosts.checks_of(host)
    try:
        plugins = list(checks.plugins(_site(user, world))) if checks and checks.plugins else []
    except InstallRefused:
        return
    for plugin in plugins:
        problems = obstacles(user, world)
        if SHELL != "posix":
            problems.append(_NO_PLUGIN_HERE)
        elif plugin.problem:
            problems.append(plugin.problem)
        elif fault := probe.fault(host, plugin.command, world):
            problems.append(Problem(fault, plugin.update))
        yield Checked(host, "plugin", plugin.folder, plugin.command, problems)


def _site(target: Target, world: World) -> Site:
    folders = tuple(Path(each.folder) for each in targets_for(target.host, world))
    return Site(
        world=world,
        file=target.file,
        is_project=target.project,
        user_folder=folders[0],
        folders=folders,
        settings_in=settings_in,
        entries=lambda: json_hooks.entries(target, read(target.file) or ""),
    )
