"""Grok Build. It reads Claude Code's replies, and runs Claude Code's hooks as well as its own."""

from __future__ import annotations

from guard.hosts import HOSTS, claude_code, registers_guard
from guard.hosts import payload as read
from guard.hosts.setup import TYPED_SECONDS, Hook, Setup, Switch
from guard.model import STOPS, Notice, Unjudgeable
from guard.paths import home_of, open_text
from guard.system import real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from guard.model import Note, Reply, Request, UserCommand

_INFO = HOSTS["grok"]
_REASON_CHARS = 256
_DISPENSABLE = ("Category:", "Command:", "In:", "On:", "Reversible:", "Reason:", "To let this call")
_POLICIES = ("requirements.toml", "managed_config.toml")
_POLICY_FILES = (*_POLICIES, *(f"{folder}/{name}" for folder in _INFO.managed for name in _POLICIES))

SETUP = Setup(
    style="json",
    file="hooks/guard.json",
    hooks=(
        Hook("PreToolUse"),
        Hook("PostToolUse"),
        Hook("PostToolUseFailure"),
        Hook("UserPromptSubmit", TYPED_SECONDS),
        Hook("SessionStart"),
        Hook("SessionEnd"),
        Hook("Stop"),
    ),
    masking="replace",
    question_tool="ask_user_question",
    settings=("hooks", "plugins", "config.toml", "disabled-hooks", "trusted_folders.toml", *_POLICIES),
    switches=tuple(
        Switch((file,), key, True)  # no file can release what another pins
        for file in _POLICY_FILES
        for key in ("allow_managed_hooks_only", "allowManagedHooksOnly")
    ),
)

_SHELL = read.shell("command", background="background")


def _monitor(request: Request, arguments: read.Fields) -> Request:
    return _SHELL(request, arguments).replace(in_background=True)


def _replace(request: Request, arguments: read.Fields) -> Request:
    """With nothing to search for, it writes the whole file."""
    return read.file("edit" if arguments.get("old_string") else "write", "file_path")(request, arguments)


TOOLS = {
    "run_terminal_command": _SHELL,
    "monitor": _monitor,
    "read_file": read.file("read", "target_file"),
    "write": read.file("write", "file_path"),
    "search_replace": _replace,
    "grep": read.search("path", only="glob"),
    "list_dir": read.listing("target_directory"),
    **dict.fromkeys(("spawn_subagent", "scheduler_create"), read.prompt("prompt")),
    **dict.fromkeys(("todo_write", "ask_user_question", "enter_plan_mode", "exit_plan_mode"), read.planning),
    **dict.fromkeys(("web_search", "web_fetch", "search_tool", "get_command_or_subagent_output"), read.inert),
}


def decode(payload: dict[str, Any], env: Mapping[str, str]) -> Request | UserCommand | Notice | None:
    base = read.base_request("grok", payload).replace(
        session_id=read.text(payload, "sessionId"),
        call_id=read.text(payload, "toolUseId"),
        permission_mode=read.text(payload, "permissionMode"),
        project_dir=read.text(payload, "workspaceRoot"),
    )
    if in_subagent := bool(payload.get("subagentType")):
        base = base.replace(session_id=_first_session(base.session_id, env))
    event = read.text(payload, "hook_event_name") or "PreToolUse"
    if event == "PreToolUse":
        if payload.get("toolInputTruncated"):
            raise Unjudgeable("Grok Build cut this call short before the hook saw it. Make it in smaller parts")
        return read.tool_call(base, TOOLS, payload, "toolName", "toolInput")
    if event in ("PostToolUse", "PostToolUseFailure"):
        return _done(read.tool_call(base, TOOLS, payload, "toolName", "toolInput"), payload, event)
    if in_subagent:  # its prompt is the model's, and its end is not the session's
        return None
    if event == "UserPromptSubmit":
        return read.submitted(read.text(payload, "prompt"), base)
    return read.notice(event, base, payload)


def _done(request: Request, payload: read.Fields, event: str) -> Notice:
    result = payload.get("toolResult", payload.get("error"))
    if isinstance(result, dict) and result.get("type") == "Bash":
        result = {**result, "output": []}  # the text once more, as numbers that no mask would reach
    replaceable = event == "PostToolUse" and not payload.get("toolResultTruncated")
    return Notice("done", request, host_event=event, result=result, masking="replace" if replaceable else "none")


def _first_session(session: str, env: Mapping[str, str]) -> str:
    """A subagent is held to the session that began it. The payload does not name that, but a folder of it does."""
    import glob

    sessions = glob.escape(f"{_INFO.user_folder(home_of(env), env)}/sessions")
    seen = set()
    while session not in seen:
        seen.add(session)
        if found := glob.glob(f"{sessions}/*/*/subagents/{glob.escape(session)}"):
            session = found[0].split("/")[-3]
    return session


def runs_own_hook(payload: read.Fields, env: Mapping[str, str]) -> bool:
    folder, project = _INFO.user_folder(home_of(env), env), read.text(payload, "workspaceRoot").rstrip("/")
    event = read.text(payload, "hook_event_name")
    if registers_guard(f"{folder}/{SETUP.file}", event):
        return not disabled(folder, "global")
    if registers_guard(f"{project}/{_INFO.project_folder}/{SETUP.file}", event):
        return is_trusted(project, folder, env) and not disabled(folder, "project")
    return False


def disabled(folder: str, scope: str) -> list[str]:
    """Those of Guard's hooks that the user has switched off under /hooks."""
    try:
        with open_text(f"{folder}/disabled-hooks") as file:
            return [name for name in file.read().split() if name.startswith(f"{scope}/guard:")]
    except OSError:
        return []


def is_trusted(project: str, folder: str, env: Mapping[str, str]) -> bool:
    import tomllib

    if env.get("GROK_FOLDER_TRUST") == "0":
        return True
    try:
        with open(f"{folder}/trusted_folders.toml", "rb") as file:
            return tomllib.load(file)["folders"][real_path(project)]["trusted"] is True
    except (OSError, ValueError, LookupError, TypeError):
        return False


can_ask = read.nobody_to_ask  # with --always-approve it answers an ask itself
encode_typed = claude_code.encode_typed


def encode(reply: Reply) -> dict[str, Any] | None:
    if reply.verdict in STOPS:
        return claude_code.answer("deny", _shortened(reply.text, reply.approval_code))
    return claude_code.encode(reply)


def _shortened(message: str, code: str) -> str:
    """A reason is cut off where the alternative and the approval code would begin, so each part gives up some room."""
    lines = [line for line in message.split("\n") if line and not line.startswith(_DISPENSABLE)][:3]
    approval = [f"The user may allow it: /guard approve {code}"] if code else []
    width = _REASON_CHARS
    while len(text := "\n".join([*(_clipped(line, width) for line in lines), *approval])) > _REASON_CHARS:
        width -= 1
    return text


def _clipped(line: str, width: int) -> str:
    return line if len(line) <= width else line[: width - 1] + "…"


def encode_note(note: Note, notice: Notice) -> dict[str, Any] | None:
    """Only what a hook says after a call is passed on."""
    if notice.kind != "done":
        return None
    said = {"additionalContext": note.for_agent} if note.for_agent else {}
    masked = {} if note.result is None else {"updatedToolOutput": note.result}
    return {"hookSpecificOutput": {"hookEventName": notice.host_event, **said, **masked}}


def sample(command: str, cwd: str) -> dict[str, Any]:
    call = {"toolName": "run_terminal_command", "toolInput": {"command": command}}
    return {"hookEventName": "pre_tool_use", "hook_event_name": "PreToolUse", "cwd": cwd, "workspaceRoot": cwd, **call}
