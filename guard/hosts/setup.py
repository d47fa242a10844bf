"""How a host's module describes its files. `guard.install` does the editing, `guard.hosts.protected` the guarding."""

from __future__ import annotations

from guard.lean.record import Record
from guard.paths import expand_home, full_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from guard.model import Masking, Request

CALL_SECONDS = 15
"""Well beyond the hook's own deadline: a host that times a hook out runs the call."""

TYPED_SECONDS = 600
"""`/guard restore` runs inside the hook."""

PLUGIN = "guard-skill"
"""The name of Guard's plugin, for a host that wants one."""

EVENT_VARIABLE = "GUARD_HOST_EVENT"
"""Set in front of the command, for a host whose payloads do not name their event."""


class Hook(Record):
    event: str
    seconds: int = CALL_SECONDS


class Switch(Record):
    """A setting that turns the hook off when it has, or lists, this value."""

    files: tuple[str, ...]
    key: str  # dotted
    value: object


class Manifest(Record):
    """The file that makes a shim's folder a plugin. It is written as JSON, which is YAML too."""

    file: str
    fields: dict[str, Any]


def grouped(hook: Hook, command: str) -> dict[str, Any]:
    """An entry in the layout that Claude Code began."""
    return {"hooks": [{"type": "command", "command": command, "timeout": hook.seconds}]}


def for_every_tool(hook: Hook, command: str) -> dict[str, Any]:
    return {"matcher": "*", **grouped(hook, command)}


class Setup(Record):
    """A path is relative to the host's user or project folder, or with `~/` to the home or project itself."""

    style: str  # how the hook is registered: a key of `guard.install.styles.STYLES`
    file: str  # where it is registered
    hooks: tuple[Hook, ...] = ()  # the one that comes before a tool call is first
    entry: Callable[[Hook, str], dict[str, Any]] | None = None  # what registers a command for one of them
    section: str = "hooks"  # the top-level key that holds the events
    version: int = 0  # the top-level "version" that the file must have
    comments: bool = False  # the host allows comments in its JSON
    shim: str = ""  # where the script goes, for a host that loads JavaScript or Python
    manifest: Manifest | None = None
    skills: str = "skills"
    commands: str = ""  # where a typed command goes, if a skill cannot carry it; NAME stands for its name
    typed_skills: bool = True  # False when `commands` or the shim takes the place of those skills
    sigil: str = "/"  # what a typed command begins with
    masking: Masking = "none"  # what a hook can do about the result of a call that succeeded
    holds_prompts: bool = False  # the answer to a typed command keeps any prompt from the model
    module: str = ""  # the folder for the module that masks what no hook can
    plugin_folders: tuple[str, ...] = ()  # each folder in one of these may bring hooks of its own
    may_answer: Callable[[Request, Mapping[str, str]], bool] | None = None  # whether it may say yes with no person
    question_tool: str = ""  # the tool with which the agent asks the user
    settings: tuple[str, ...] = ()  # other files and folders that can switch a hook off
    switches: tuple[Switch, ...] = ()
    state: tuple[str, ...] = ()  # the harness's own data


def absolute_path(path: str, folder: str, root: str) -> str:
    """The absolute form of a path in a `Setup`."""
    return full_path(expand_home(path, root), folder)
