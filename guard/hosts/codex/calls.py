"""The tool calls in a Codex transcript, which holds what the model sent and not what a hook would have seen."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

from guard import hosts
from guard.hosts import payload
from guard.model import Request
from guard.system import SHELL

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_SHELLS = ("shell", "shell_command", "exec_command", "container.exec")

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_STRING_OR_CALL = re.compile(rf"({_STRING})|\btools\.(?:exec_command|shell_command)\(\s*+\{{?", re.S)
_PROPERTY = re.compile(rf"""\s*+["']?(\w++)["']?\s*+:\s*+(?:({_STRING})|[\w.]++|\[[^\]]*+\])\s*+(?:,|(?=\}}))""", re.S)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def calls(item: dict[str, Any], base: Request) -> Iterator[Request | None]:
    """None stands for a call that cannot be read without running the script around it."""
    if item.get("type") not in _CALLS:
        return
    base = base.replace(host="codex", call_id=payload.text(item, "call_id"))
    name = item.get("name")
    if item["type"] == "local_shell_call":
        yield _shell(item["action"], base)
    elif name in _SHELLS:
        yield _shell(json.loads(item["arguments"]), base)
    elif name == "apply_patch":
        yield _patch(item.get("input") or json.loads(item["arguments"])["input"], base)
    elif name == "exec":
        yield from _script(item.get("input", ""), base)


def _shell(arguments: dict[str, Any], base: Request) -> Request | None:
    command = arguments.get("cmd", arguments.get("command"))
    base = base.replace(cwd=payload.folder(payload.text(arguments, "workdir", "working_directory"), base.cwd))
    if isinstance(command, list):
        if command[0] == "apply_patch":
            return _patch(command[1], base)
        command = command[2] if len(command) == 3 and command[1] == "-lc" else shlex.join(command)
    if not isinstance(command, str):
        raise TypeError("the command is not text")
    return base.replace(command=command, shell=SHELL)


def _patch(text: str, base: Request) -> Request | None:
    fields = {"cwd": base.cwd, "session_id": base.session_id, "tool_use_id": base.call_id}
    call = {"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"command": text}}
    request = hosts.load("codex").decode(fields | call, {})
    return request if isinstance(request, Request) else None


def _script(code: str, base: Request) -> Iterator[Request | None]:
    """Newer models call their tools from JavaScript. Arguments that are plain literals can be read off."""
    for found in _STRING_OR_CALL.finditer(code):
        if not found[1]:
            arguments = _literal_properties(code, found.end())
            yield _shell(arguments, base) if arguments.keys() & {"cmd", "command"} else None
        elif found[1].startswith("*** Begin Patch", 1) and "tools.apply_patch(" in code:
            yield _patch(_unquoted(found[1]), base)


def _literal_properties(code: str, at: int) -> dict[str, str]:
    properties = {}
    while found := _PROPERTY.match(code, at):
        name, literal = found.groups()
        if literal and not (literal[0] == "`" and re.search(r"(?<!\\)\$\{", literal)):
            properties[name] = _unquoted(literal)
        at = found.end()
    return properties


def _unquoted(literal: str) -> str:
    def unescaped(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _ESCAPES.get(found[1], found[1])

    return re.sub(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", unescaped, literal[1:-1], flags=re.S)
