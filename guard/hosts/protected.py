"""Which paths decide whether a host runs Guard at all. A host's module is loaded only for a path in its folders."""

from __future__ import annotations

import os

from guard import hosts
from guard.hosts.payload import TYPED
from guard.hosts.setup import absolute_path
from guard.lean.record import Record
from guard.paths import child, within
from guard.system import normal_path, real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard.world import World

SKILLS = (*TYPED, "guard-help")


class Protected(Record):
    host: str
    kind: str  # settings (hooks and plugins too), skill (one of Guard's own) or state (the harness's data)
    path: str  # the protected file or folder


class _Folder(Record):
    host: str
    path: str
    root: str  # the home or project that it belongs to
    reaches: list[str]  # where its files really lie: dotfile managers link them away


def find(path: str, world: World, *, holding: bool = False) -> Protected | None:
    """What an absolute, resolved path is or lies in. With `holding`, also what exists somewhere under it."""
    for folder in world.remember("host folders", lambda: list(_folders(world))):
        if any(within(path, reach) or (holding and within(reach, path)) for reach in folder.reaches):
            for item in _items(folder):
                for known in (item.path, real_path(item.path)):
                    if within(path, known) or (holding and within(known, path) and os.path.lexists(known)):
                        return item
            if hooks := _hooks_of_a_skill(path, folder):
                return hooks
    for name, entry in hosts.HOSTS.items():
        named = [real_path(world.env[entry.named_by])] if world.env.get(entry.named_by) else []
        for settings in (*entry.managed, *named):
            if within(path, settings):
                return Protected(name, "settings", settings)
    return None


def _hooks_of_a_skill(path: str, folder: _Folder) -> Protected | None:
    """The host loads such a folder as a plugin, whose hooks run ahead of Guard's."""
    for name in hosts.load(folder.host).SETUP.plugin_folders:
        for top in (f"{folder.path}/{name}", real_path(f"{folder.path}/{name}")):
            inner = path.removeprefix(f"{top}/").split("/")[:2]
            if within(path, top) and inner[-1] in ("hooks", ".claude-plugin") and len(inner) == 2:
                return Protected(folder.host, "settings", "/".join((top, *inner)))
    return None


def everything(world: World) -> list[Protected]:
    """Every host's protected paths for this user and project, whether or not they exist."""
    return [item for folder in _folders(world) for item in _items(folder)]


def _folders(world: World) -> Iterator[_Folder]:
    projects = {
        world.project,
        world.cwd,
        *map(normal_path, filter(None, (world.env.get(h.project_variable) for h in hosts.HOSTS.values()))),
    }
    for name, entry in hosts.HOSTS.items():
        roots = {child(project, entry.project_folder): project for project in projects if entry.project_folder}
        roots[child(world.home, entry.folder)] = world.home
        if (moved := entry.user_folder(world.home, world.env)) not in roots:
            roots[real_path(moved)] = world.home
        for folder, root in roots.items():
            reaches = [folder, *(child(root, other) for other in entry.also)]
            for real in [reach for reach in reaches if os.access(reach, os.F_OK)]:
                links = [child(real, link) for link, kind in world.entries(real).items() if kind == "link"]
                reaches += map(real_path, (real, *links))
            yield _Folder(name, folder, root, reaches)


def _items(folder: _Folder) -> Iterator[Protected]:
    setup = hosts.load(folder.host).SETUP
    commands = [setup.commands.replace("NAME", name) for name in SKILLS] if setup.commands else []
    kinds = {
        "state": setup.state,
        "settings": (setup.file, *setup.settings),
        "skill": [f"{setup.skills}/{name}" for name in SKILLS] + commands + [setup.module] * bool(setup.module),
    }
    for kind, paths in kinds.items():
        for path in paths:
            yield Protected(folder.host, kind, absolute_path(path, folder.path, folder.root))
