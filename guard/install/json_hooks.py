"""Guard's entries in a JSON settings file where one object, most often "hooks", has a list for each event."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Iterator
from typing import Any

from guard.hosts.checks import Registered
from guard.hosts.setup import EVENT_VARIABLE, Hook, grouped
from guard.install import InstallRefused, jsontext, launcher, portable, powershell_hooks
from guard.install.target import Target
from guard.system import SHELL


def registered(target: Target, text: str) -> dict[str, str]:
    return {found.event: found.command for found in entries(target, text)}


def keys(target: Target, text: str) -> list[str]:
    settings, section = load(target, text), target.setup.section
    return [key for key in ("version", section) if key in settings] + list(settings.get(section, ()))


def add(target: Target, text: str, command: str) -> str:
    """An entry that is there keeps its position, by which a host may remember that it is trusted."""
    setup, section = target.setup, target.setup.section
    text = text if text.strip("\ufeff \t\r\n") else "{}\n"
    wanted = {hook.event: _entry(target, hook, command) for hook in setup.hooks}
    for found in reversed(list(entries(target, text))):
        if found.event not in wanted or len(found.route) > 3:
            text = jsontext.remove(text, found.route)
        elif (entry := wanted.pop(found.event)) != found.entry:
            text = jsontext.replace(text, found.route, entry)
    settings = load(target, text)
    if setup.version and "version" not in settings:
        text = jsontext.append(text, (), setup.version, "version")
    if section not in settings:
        return jsontext.append(text, (), {event: [entry] for event, entry in wanted.items()}, section)
    for event, entry in wanted.items():
        if event in settings[section]:
            text = jsontext.append(text, (section, event), entry)
        else:
            text = jsontext.append(text, (section,), [entry], event)
    return text


def remove(target: Target, text: str, kept: Collection[str]) -> str:
    """Also removes what is then empty, except for the keys in `kept`, which were there before Guard."""
    ours, section = list(entries(target, text)), target.setup.section
    if not ours:
        return text
    for found in reversed(ours):
        text = jsontext.remove(text, found.route)
    for event in {found.event for found in ours}.difference(kept):
        if not load(target, text)[section][event]:
            text = jsontext.remove(text, (section, event))
    if section not in kept and not load(target, text)[section]:
        text = jsontext.remove(text, (section,))
    if "version" not in kept and target.setup.version and list(load(target, text)) == ["version"]:
        text = jsontext.remove(text, ("version",))
    return text


def load(target: Target, text: str) -> dict[str, Any]:
    try:
        settings = jsontext.parse(text, comments=target.setup.comments) if text.strip("\ufeff \t\r\n") else {}
    except (ValueError, RecursionError) as error:
        raise InstallRefused(f"{target.file} is not valid JSON: {error}. Mend the file") from None
    if not isinstance(settings, dict):
        raise InstallRefused(f"{target.file} does not hold a JSON object. Mend the file")
    section = target.setup.section
    if not isinstance(settings.get(section, {}), dict):
        raise InstallRefused(f'{target.file}: "{section}" is not an object. Mend the file')
    for hook in target.setup.hooks:
        if not isinstance(settings.get(section, {}).get(hook.event, []), list):
            raise InstallRefused(f'{target.file}: "{section}.{hook.event}" is not a list. Mend the file')
    return settings


def entries(target: Target, text: str) -> Iterator[Registered]:
    for event, groups in load(target, text).get(target.setup.section, {}).items():
        for index, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = group.get("hooks", [group]) if isinstance(group, dict) else None
            for position, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                if command := _command(handler):
                    alone, route = handlers == [handler], (target.setup.section, event, index)
                    route_to = route if alone else (*route, "hooks", position)
                    yield Registered(event, route_to, group if alone else handler, command, index, position)


def _entry(target: Target, hook: Hook, command: str) -> dict[str, Any]:
    entry = (target.setup.entry or grouped)(hook, command)
    handler = entry.get("hooks", [entry])[0]
    key = "bash" if "bash" in handler else "command"
    if portable.is_portable(command):
        handler.update({"powershell": command} if key == "bash" else {})
    elif SHELL == "powershell":
        del handler[key]
        handler |= powershell_hooks.handler_fields(
            target.host, command, key=key, before_tool=hook == target.setup.hooks[0]
        )
    return entry


def _command(handler: object) -> str:
    command = (
        handler.get("command", handler.get("bash", handler.get("powershell"))) if isinstance(handler, dict) else None
    )
    if not isinstance(handler, dict) or not isinstance(command, str):
        return ""
    if isinstance(args := handler.get("args"), list):
        command = shlex.join([command, *map(str, args)])
    command = powershell_hooks.command_in(re.sub(rf"^{EVENT_VARIABLE}=\w+ ", "", command))
    return command if launcher.is_ours(command) else ""
