"""Reading the fields that hosts' payloads have in common, whatever each host calls them."""

from __future__ import annotations

import os

from guard.model import FileAccess, Notice, Request, Unjudgeable, UserCommand
from guard.paths import expand_home, full_path
from guard.system import HAS_DRIVES, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from guard.model import Access, Note

    Fields = Mapping[str, Any]
    Reader = Callable[[Request, Fields], Request]

_NEW_TEXT = "content contents file_text new_string newString new_str newText new_text new_source insert_text".split()
_TURN_ENDS = ("Stop", "stop", "AfterAgent")
TYPED = ("guard", "careful", "freeze", "unfreeze")
MARKER = "The user typed a Guard command:"
"""Opens a command's template, for a host whose hook sees only the expanded text."""


def text(fields: Fields, *keys: str) -> str:
    """The first of these fields that is given; empty if none is."""
    for key in keys:
        value = fields.get(key)
        if isinstance(value, str):
            if value:
                return value
        elif value is not None:
            raise Unjudgeable(f"the payload is malformed: {key} is not a string")
    return ""


def required(fields: Fields, *keys: str) -> str:
    if not any(isinstance(fields.get(key), str) for key in keys):
        raise Unjudgeable(f"the payload is malformed: {keys[0]} is missing or not a string")
    return text(fields, *keys)


def paths(fields: Fields, *keys: str) -> list[str]:
    """The first of these fields that is given, be it one path or a list."""
    key = next((key for key in keys if fields.get(key)), "")
    if not key:
        return []
    values = fields[key] if isinstance(fields[key], list) else [fields[key]]
    return [expanded(required({key: value}, key)) for value in values]


def expanded(path: str) -> str:
    """Most hosts pass a path on as the model wrote it, and expand its tilde only afterwards."""
    return expand_home(path, os.path.expanduser("~"))


def section(fields: Fields, key: str) -> Fields:
    value = fields.get(key)
    if not isinstance(value, dict):
        raise Unjudgeable(f"the payload is malformed: {key} is missing or not an object")
    return value


def base_request(host: str, payload: Fields) -> Request:
    """Who is calling and from where, under the field names that most hosts took from Claude Code."""
    return Request(
        cwd=folder(text(payload, "cwd")),
        tool="",
        host=host,
        session_id=text(payload, "session_id"),
        agent_id=text(payload, "agent_id"),
        call_id=text(payload, "tool_use_id", "tool_call_id"),
        transcript=text(payload, "transcript_path"),
        permission_mode=text(payload, "permission_mode"),
    )


def folder(path: str, base: str = "") -> str:
    if "\0" in path:
        raise Unjudgeable("the payload is malformed: the working directory holds a NUL character")
    return path if path.startswith("/") and not HAS_DRIVES else full_path(path, base)


def tool_call(request: Request, tools: Mapping[str, Reader], fields: Fields, name: str, arguments: str) -> Request:
    """A tool that is not in `tools` keeps its raw arguments."""
    request = request.replace(tool=required(fields, name))
    read = tools.get(request.tool)
    if read and read in (inert, planning):
        return read(request, {})
    if read:
        return read(request, section(fields, arguments))
    given = fields.get(arguments)
    return request.replace(arguments=given if isinstance(given, dict) else {})


def inert(request: Request, arguments: Fields) -> Request:
    """A tool that changes no file, such as a web search."""
    return request.replace(inert=True)


def planning(request: Request, arguments: Fields) -> Request:
    """A plan, a to-do list or a question to the user, which no gate holds back."""
    return request.replace(inert=True, is_planning=True)


def shell(*keys: str, cwd: tuple[str, ...] = (), dialect: str = "posix", background: str = "") -> Reader:
    """A tool that runs the command in `keys`, in the folder that a field in `cwd` names if one is given."""

    def read(request: Request, arguments: Fields) -> Request:
        where = folder(expanded(chosen), request.cwd) if (chosen := text(arguments, *cwd)) else request.cwd
        goes_on = bool(background and arguments.get(background))
        return request.replace(command=required(arguments, *keys), shell=dialect, cwd=where, in_background=goes_on)

    return read


def file(kind: Access, *keys: str) -> Reader:
    def read(request: Request, arguments: Fields) -> Request:
        path = expanded(required(arguments, *keys))
        return request.replace(files=(FileAccess(kind, path, text=new_text(arguments)),))

    return read


def new_text(arguments: Fields) -> str:
    """What a file tool writes, under any host's name for it. A list of edits counts as one text."""
    edits = arguments.get("edits")
    parts = [arguments, *(edit for edit in edits if isinstance(edit, dict))] if isinstance(edits, list) else [arguments]
    return "\n".join(value for part in parts for key in _NEW_TEXT if isinstance(value := part.get(key), str))


def editor(request: Request, arguments: Fields) -> Request:
    """The `str_replace_editor` tool, whose command says what it does."""
    kinds: dict[str, Access] = {"view": "read", "create": "write"}
    return file(kinds.get(text(arguments, "command"), "edit"), "path")(request, arguments)


def listing(*keys: str) -> Reader:
    def read(request: Request, arguments: Fields) -> Request:
        return request.replace(files=tuple(FileAccess("list", path) for path in paths(arguments, *keys) or ["."]))

    return read


def search(*keys: str, only: str, names_by_default: bool = False) -> Reader:
    """A search under the paths in `keys`. One aimed at a single file counts as showing it unless it says not."""

    def access(path: str, cwd: str, arguments: Fields) -> FileAccess:
        output = text(arguments, "output_mode")
        shows = output == "content" if output else not names_by_default or os.path.isfile(locate(path, cwd))
        pattern = (text(arguments, "pattern") or ".") if shows else ""
        return FileAccess("search", path, pattern=pattern, only=text(arguments, only))

    def read(request: Request, arguments: Fields) -> Request:
        return request.replace(files=tuple(access(p, request.cwd, arguments) for p in paths(arguments, *keys) or ["."]))

    return read


def prompt(*keys: str) -> Reader:
    """A tool that hands text to a scheduler or another agent."""

    def read(request: Request, arguments: Fields) -> Request:
        text = "\n".join(value for key in keys if isinstance(value := arguments.get(key), str))
        return request.replace(prompt=text, inert=not text.startswith("/"))  # a command's file may hold shell

    return read


def skill(*keys: str) -> Reader:
    def read(request: Request, arguments: Fields) -> Request:
        return request.replace(prompt=f"/{text(arguments, *keys).lstrip('/')} {text(arguments, 'args')}".rstrip())

    return read


def typed(line: str, request: Request, sigils: str = "/") -> UserCommand | None:
    """The Guard command that a prompt consists of, if it does."""
    word, *rest = line.split(maxsplit=1) or [""]
    if len(word) > 1 and word[0] in sigils and word[1:] in TYPED:
        return UserCommand(word[1:], "".join(rest).strip(), request)
    return None


def prompt_notice(line: str, request: Request) -> Notice:
    return Notice("prompt", request, text=line, result=line, is_prompt=True)


def submitted(line: str, request: Request, sigils: str = "/") -> UserCommand | Notice:
    return typed(line, request, sigils) or prompt_notice(line, request)


def notice(event: str, request: Request, payload: Fields) -> Notice | None:
    if event == "SessionStart":
        return Notice("start", request, cause=text(payload, "source"))
    if event in _TURN_ENDS:
        return Notice("turn over", request)
    return Notice("end", request, cause=text(payload, "reason")) if event == "SessionEnd" else None


def with_context(note: Note, event: str) -> dict[str, Any]:
    """A note in the layout that Claude Code began."""
    reply: dict[str, Any] = {"systemMessage": note.for_user} if note.for_user else {}
    if note.for_agent:
        reply["hookSpecificOutput"] = {"hookEventName": event, "additionalContext": note.for_agent}
    return reply


def in_place_of_result(note: Note) -> str:
    """For a host that can only withhold a result and give a reason: the reason is the masked result."""
    return "\n\n".join((*_texts(note.result), note.for_agent))


def _texts(result: object) -> list[str]:
    if isinstance(result, dict):
        return _texts([value for key, value in result.items() if key not in ("type", "mimeType", "data", "inlineData")])
    if isinstance(result, list):
        return [text for item in result for text in _texts(item)]
    return [result] if isinstance(result, str) else []


def nobody_to_ask(request: Request, env: Mapping[str, str]) -> bool:
    return False
