"""Gemini CLI. With no terminal it hangs on an ask, and a hook cannot tell whether there is one."""

from __future__ import annotations

import os

from guard.hosts import HOSTS
from guard.hosts import payload as read
from guard.hosts.setup import TYPED_SECONDS, Hook, Setup, Switch
from guard.model import FileAccess, Notice
from guard.paths import with_slashes
from guard.system import SHELL, is_absolute, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from guard.model import Note, Reply, Request, UserCommand

_SETTINGS = ("settings.json", *(f"{folder}/settings.json" for folder in HOSTS["gemini-cli"].managed))


def _entry(hook: Hook, command: str) -> dict[str, Any]:
    return {"hooks": [{"name": "guard", "type": "command", "command": command, "timeout": hook.seconds * 1000}]}


SETUP = Setup(
    style="json",
    file="settings.json",
    hooks=(
        Hook("BeforeTool"),
        Hook("BeforeAgent", TYPED_SECONDS),
        Hook("SessionStart"),
        Hook("SessionEnd"),
        Hook("AfterTool"),
        Hook("AfterAgent"),
    ),
    entry=_entry,
    comments=True,
    commands="commands/NAME.toml",
    typed_skills=False,  # the model may start any skill here
    question_tool="ask_user",
    settings=("hooks", "extensions", "policies", "trustedFolders.json", "trusted_hooks.json"),
    switches=(Switch(_SETTINGS, "hooksConfig.enabled", False), Switch(_SETTINGS, "hooksConfig.disabled", "guard")),
    masking="withhold",
    holds_prompts=True,
)

_SEARCH = read.search("dir_path", "path", only="include_pattern")


def _search(request: Request, arguments: read.Fields) -> Request:
    return _SEARCH(request, {**arguments, "output_mode": "names"} if arguments.get("names_only") else arguments)


def _read_many(request: Request, arguments: read.Fields) -> Request:
    """Each item is a path or a glob."""
    found = []
    for item in read.paths(arguments, "include", "paths"):
        fixed = item[: min((item.index(c) for c in "*?[{" if c in item), default=len(item))]
        if fixed == item:
            found.append(
                FileAccess("search" if os.path.isdir(locate(item, request.cwd)) else "read", item, pattern=".")
            )
        else:
            found.append(FileAccess("search", os.path.dirname(fixed) or ".", pattern=".", only=os.path.basename(item)))
    return request.replace(files=tuple(found))


TOOLS = {
    "run_shell_command": read.shell(
        "command", cwd=("dir_path", "directory"), dialect=SHELL, background="is_background"
    ),
    "write_file": read.file("write", "file_path"),
    "replace": read.file("edit", "file_path"),
    "read_file": read.file("read", "file_path", "absolute_path"),
    "read_many_files": _read_many,
    "grep_search": _search,
    "search_file_content": _search,
    "glob": read.listing("dir_path"),
    "list_directory": read.listing("dir_path"),
    "activate_skill": read.skill("name"),
    "invoke_agent": read.prompt("prompt"),
    **dict.fromkeys(("ask_user", "write_todos"), read.planning),
    **dict.fromkeys(("google_web_search", "web_fetch"), read.inert),
}
_EVENTS = {"prompt": "BeforeAgent", "start": "SessionStart", "done": "AfterTool"}


def decode(payload: dict[str, Any], env: Mapping[str, str]) -> Request | UserCommand | Notice | None:
    base = read.base_request("gemini-cli", payload)
    base = base.replace(project_dir=base.cwd)
    event = read.text(payload, "hook_event_name") or "BeforeTool"
    if event == "BeforeTool":
        return _corrected(read.tool_call(base, TOOLS, payload, "tool_name", "tool_input"))
    if event == "AfterTool":
        request, response = (
            read.tool_call(base, TOOLS, payload, "tool_name", "tool_input"),
            payload.get("tool_response"),
        )
        result = response.get("llmContent") if isinstance(response, dict) else response
        return Notice("done", request, result=result, masking=SETUP.masking)
    if event == "BeforeAgent":
        prompt = read.text(payload, "prompt").lstrip()
        if prompt.startswith(read.MARKER):
            prompt = prompt.removeprefix(read.MARKER).partition("\n")[0]
        return read.submitted(prompt, base)
    return read.notice(event, base, payload)


def _corrected(request: Request) -> Request:
    if all(is_absolute(access.path) for access in request.files):
        return request
    from guard.hosts.gemini_cli.corrections import found_nearby, without_mention

    files = []
    for access in request.files:
        path = without_mention(with_slashes(access.path), request.cwd)
        paths = found_nearby(path, request.cwd) if access.kind == "edit" else [path]
        files += [access.replace(path=each) for each in paths]
    return request.replace(files=tuple(files))


can_ask = read.nobody_to_ask


def encode(reply: Reply) -> dict[str, Any] | None:
    if reply.verdict == "allow":
        return None
    text = reply.text
    return {"systemMessage": text} if reply.verdict == "warn" else {"decision": "deny", "reason": text}


def encode_typed(text: str | None) -> dict[str, Any] | None:
    return {"decision": "deny", "reason": text} if text else None


def encode_note(note: Note, notice: Notice) -> dict[str, Any] | None:
    if note.result is not None:
        return {"decision": "deny", "reason": read.in_place_of_result(note)}
    return read.with_context(note, _EVENTS[notice.kind]) if notice.kind in _EVENTS else None


def sample(command: str, cwd: str) -> dict[str, Any]:
    call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
    return {"hook_event_name": "BeforeTool", "cwd": cwd, **call}
