"""Which protected files an effect would change."""

from __future__ import annotations

import sys

from guard.effects import DISPLACES, Loss
from guard.hosts import HOSTS, protected
from guard.paths import child, name_of, parent, upwards, within
from guard.pipeline import protection
from guard.resources import PACKAGE, resource
from guard.system import is_absolute, normal_path, real_path
from guard.words import filled, hole, known
from guard.world.disk import ignores_case

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard.context import Context
    from guard.effects import Effect
    from guard.pipeline.protection import Breach
    from guard.world import World

    Hit = tuple[Breach, str]

_HOST_BREACHES = {
    "settings": protection.HOST_SETTINGS,
    "state": protection.HOST_STATE,
    "skill": protection.INSTALLATION,
}
_DEFAULT_FOLDERS = {"GUARD_HOME": ".guard"} | {
    variable: host.folder for host in HOSTS.values() for variable in host.moved_by if "/" not in variable
}
_CONFIGURATION = ("policy.json", "rules.json", "rules")


def written(effect: Effect, context: Context) -> Iterator[Hit]:
    """For an effect on the file or folder that it names."""
    world = context.world
    path = _assumed(effect.path, world)
    if path is None:
        return
    removes = effect.kind in DISPLACES and known(effect.path)
    # Taking a whole project or home is for the catastrophic rules to speak about.
    holding = removes and not within(world.project, path) and not within(world.home, path)
    holds = holding and world.kind(path) in ("dir", "link")
    if hit := _owner(path, context, holds) or _owner_in_lower_case(path, context):
        yield hit
    target = _assumed(effect.to, world) if effect.kind == "move" else None
    if target and (hit := _owner(target, context, False) or _owner_in_lower_case(target, context)):
        yield hit


def _owner_in_lower_case(path: str, context: Context) -> Hit | None:
    """On a disk that ignores case, a new `.CLAUDE/Settings.json` is the host's settings file."""
    world = context.world
    there = next((folder for folder in upwards(path) if world.kind(folder)), path)
    lowered = there + path[len(there) :].lower()
    hit = _owner(lowered, context, False) if lowered != path else None
    return (hit[0], path) if hit and ignores_case(world, there) else None


def swept(effect: Effect, context: Context) -> Iterator[Hit]:
    """For files that git changes without naming them. Git is asked only if there is something to protect."""
    world = context.world
    folders = (".guard", *(entry.project_folder for entry in HOSTS.values()))
    if effect.loss is None or not (
        context.policy.protected_paths or any(world.kind(child(world.project, name)) for name in folders)
    ):
        return
    for path in effect.loss().files:
        if hit := _owner(path, context, False):
            if hit[0] is protection.PROTECTED_PATH or effect.kind != "rewrite":
                yield hit
            elif hit[0] is protection.OWN_FILES:  # a switch or a stash keeps what it takes away
                yield protection.OWN_FILES_BY_GIT, path
            elif hit[0] is protection.HOST_SETTINGS and "guard-hook" in (world.text(path) or ""):
                yield hit


def at_stake(breach: Breach, path: str, context: Context) -> Loss | None:
    """What is saved before the write is refused or asked about. Guard's own store is not copied into itself."""
    world = context.world
    if breach is protection.PROTECTED_PATH:
        files = tuple(_listed_under(path, context))
    else:
        worth_it = not breach.final or (breach is protection.OWN_FILES and path.endswith(_CONFIGURATION))
        files = (path,) if worth_it and world.kind(path) == "file" else ()
    return Loss(f"changes {world.pretty(path)}", files) if files else None


def _assumed(path: str, world: World) -> str | None:
    """A path with its holes filled: a variable that moves a protected folder is taken to name it."""
    if known(path):
        return path or None
    for variable, folder in _DEFAULT_FOLDERS.items():
        _, found, rest = path.rpartition(hole(variable))
        if found:
            path = (world.guard_home if variable == "GUARD_HOME" else child(world.home, folder)) + rest
    return normal_path(filled(path if is_absolute(path) else f"/{path}", "…"))


def _owner(path: str, context: Context, holding: bool) -> Hit | None:
    world = context.world
    if "/.guard/" in f"{path}/" and not world.is_temp(path):  # any project's, not only this one's
        return protection.OWN_FILES, path
    for place, breach in world.remember("own places", lambda: list(_own_places(context))):
        if within(path, place):
            return breach, path
        if holding and within(place, path) and world.kind(place):
            return breach, place
    if name_of(parent(path)) == name_of(parent(PACKAGE)) and _beside_package(path):
        return protection.INSTALLATION, path
    if item := protected.find(path, world, holding=holding):
        return _HOST_BREACHES[item.kind], item.path if holding else path
    return _listed(path, context, holding) if context.policy.protected_paths else None


def _own_places(context: Context) -> Iterator[tuple[str, Breach]]:
    world = context.world
    yield context.policy.audit_folder or world.guard_home, protection.OWN_FILES
    for folder in (world.guard_home, child(world.project, ".guard")):
        yield folder, protection.OWN_FILES
        if world.kind(folder):
            # Dotfile managers link these away, and an effect names the file that a link leads to.
            links = (
                path
                for path in (folder, *(f"{folder}/{name}" for name in _CONFIGURATION))
                if world.kind(path) == "link"
            )
            yield from ((real_path(link), protection.OWN_FILES) for link in links)
    for place in _installation(world):
        yield place, protection.INSTALLATION


def _installation(world: World) -> Iterator[str]:
    package = real_path(PACKAGE)
    yield from (package, resource("rules.json"), normal_path(sys.executable))
    # PREFIX/lib/python3.x/site-packages/guard, or on Windows PREFIX/Lib/site-packages/guard
    libraries = parent(parent(package))
    prefix = parent(libraries if name_of(libraries) == "Lib" else parent(libraries))
    if name_of(prefix) == "guard-skill":  # pipx and uv give it an environment of its own
        yield prefix
    for folder in (f"{prefix}/bin", f"{prefix}/Scripts", f"{world.home}/.local/bin"):
        yield from (f"{folder}/{name}" for name in ("guard", "guard-hook", "guard.exe", "guard-hook.exe"))


def _beside_package(path: str) -> bool:
    return name_of(path).startswith("guard_skill-") and parent(path) == parent(real_path(PACKAGE))


def _listed(path: str, context: Context, holding: bool) -> Hit | None:
    from guard.session import scope

    listed = context.policy.protected_paths
    if scope.covers(listed, path):
        return protection.PROTECTED_PATH, path
    return (protection.PROTECTED_PATH, path) if holding and any(_listed_under(path, context)) else None


def _listed_under(top: str, context: Context) -> Iterator[str]:
    """The files at or under `top` that the policy protects."""
    from guard.session import scope

    listed, world = context.policy.protected_paths, context.world
    pending = [(top, world.kind(top))]
    while pending:
        path, kind = pending.pop()
        if kind in ("file", "link") and scope.covers(listed, path):
            yield path
        elif kind == "dir" and (scope.leads_to(listed, path) or scope.covers(listed, path)):
            pending += [(child(path, name), kind) for name, kind in world.entries(path).items()]
