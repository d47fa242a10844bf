"""Installing and uninstalling for one target: first a plan, then the plan carried out."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from typing import NamedTuple

from guard import hosts
from guard.install import InstallRefused, changes, launcher, owned, portable, probe, receipt
from guard.install.changes import FileEdit
from guard.install.styles import STYLES, registered
from guard.install.target import Target, read, targets_for
from guard.store.files import Lock
from guard.world import World


class InstallPlan(NamedTuple):
    changes: list[FileEdit]
    notes: list[str]


def plan_install(target: Target, world: World, *, always: bool) -> InstallPlan:
    if not hosts.is_supported(target.host):
        raise InstallRefused(f"{hosts.unsupported(target.host)}. Install both in WSL")
    if target.project and not hosts.HOSTS[target.host].project_folder:
        raise InstallRefused(f"{target.title} reads no hooks from a project. Leave out --project")
    command = launcher.command(target.host, world, always=always, is_shared=target.project)
    script = launcher.path(world)
    planned, notes = [FileEdit(script, read(script), launcher.text(world))], []
    for path, text in owned.files(target, command).items():
        before = read(path)
        if before is None or owned.is_owned(before):
            planned.append(FileEdit(path, before, text))
        elif path == target.path(target.setup.shim):
            raise InstallRefused(f"{path} is not Guard's. Rename it")
        else:
            notes.append(f"{path} is not Guard's and was left alone. Rename it and install again to get Guard's.")
    before = read(target.file)
    if not always and any(map(launcher.is_always, registered(target).values())):
        notes.append("Guard was always on here. Without --always it now waits to be switched on.")
    planned.append(FileEdit(target.file, before, STYLES[target.setup.style].add(target, before or "", command)))
    return InstallPlan([change for change in planned if change.before != change.after], notes)


def plan_uninstall(target: Target, world: World) -> InstallPlan:
    record, before = receipt.load(world), read(target.file)
    entry = record.installs.get(target)
    after: str | None = STYLES[target.setup.style].remove(target, before or "", entry.kept if entry else ())
    ours_alone = not entry or str(target.file) in record.made or target.file == target.path(target.setup.shim)
    if before is None or (after != before and after in ("", "{}\n") and ours_alone and not target.file.is_symlink()):
        after = None
    planned = [FileEdit(target.file, before, after)] if before != after else []
    others = (other for other in record.installs if other != target and other.host in hosts.HOSTS)
    shared = {path for other in others if other.root == target.root for path in owned.files(other, "")}
    for path in [path for path in owned.files(target, "") if path not in shared]:  # hosts share .agents/skills
        with suppress(InstallRefused):
            if owned.is_owned(text := read(path) or ""):
                planned.append(FileEdit(path, text, None))
    return InstallPlan(planned, [])


def install(target: Target, world: World, *, always: bool) -> InstallPlan:
    """Ends with a self-test, and takes everything back if that fails: a broken hook would block the agent."""
    plan_install(target, world, always=always)  # a refusal leaves nothing behind, not even the lock
    with Lock(str(receipt.path(world))):
        plan, record = plan_install(target, world, always=always), receipt.load(world)
        earlier = record.installs.get(target) if registered(target) else None
        kept = [] if registered(target) else STYLES[target.setup.style].keys(target, read(target.file) or "")
        made = changes.missing(plan.changes)
        changes.apply(plan.changes)
        launcher.compile_package()
        if fault := probe.fault(target.host, registered(target)[target.setup.hooks[0].event], world):
            changes.revert(plan.changes)
            changes.remove_empty_folders(made)
            raise InstallRefused(f"the self-test failed, so nothing was changed: {fault}. Reinstall guard-skill")
        record.installs[target] = receipt.Installed(always, earlier.kept if earlier else kept)
        record.made |= made
        receipt.save(world, record)
    return plan


def uninstall(target: Target, world: World) -> InstallPlan:
    if not plan_uninstall(target, world).changes and target not in receipt.load(world).installs:
        return InstallPlan([], [])
    with Lock(str(receipt.path(world))):
        plan, record = plan_uninstall(target, world), receipt.load(world)
        changes.apply(plan.changes)
        if target.setup.shim.endswith(".py"):  # the host has compiled it
            shutil.rmtree(target.path(target.setup.shim).with_name("__pycache__"), ignore_errors=True)
        record.installs.pop(target, None)
        if not (remaining(world) if target.project else _launcher_in_use(world)):
            launcher.path(world).unlink(missing_ok=True)
        skill_folders = {str(change.path.parent) for change in plan.changes if change.path.name == "SKILL.md"}
        changes.remove_empty_folders(record.made | skill_folders)
        record.made = set(filter(os.path.lexists, record.made))
        if record.installs:
            receipt.save(world, record)
        else:
            receipt.path(world).unlink(missing_ok=True)
    return plan


def remaining(world: World) -> list[Target]:
    """Every install that is known: those in the receipt, and those that a host would read here."""
    here = (target for host in hosts.HOSTS for target in targets_for(host, world))
    recorded = (target for target in receipt.load(world).installs if target.host in hosts.HOSTS)
    return [target for target in dict.fromkeys((*recorded, *here)) if launcher.path(world).name in _text_of(target)]


def _text_of(target: Target) -> str:
    """A file that cannot be parsed may still start the hook."""
    with suppress(InstallRefused):
        return read(target.path(target.setup.shim or target.setup.file)) or ""
    return ""


def _launcher_in_use(world: World) -> bool:
    """A hook whose launcher is gone blocks every call, unless it is a project's and finds the package by itself."""
    is_on_path = shutil.which("guard-hook", path=world.env.get("PATH"))
    return any(not (is_on_path and portable.is_portable(_text_of(target))) for target in remaining(world))
