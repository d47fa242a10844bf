"""GitHub Copilot CLI. Its payloads do not name their event, so their fields tell."""

from __future__ import annotations

import os

from guard.hosts import HOSTS, patch
from guard.hosts import payload as read
from guard.hosts.setup import TYPED_SECONDS, Hook, Setup, Switch
from guard.lean import fastjson
from guard.model import Notice
from guard.paths import home_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from guard.model import Note, Reply, Request, UserCommand

_INVOKED = 'The user explicitly invoked the "'
_SETTINGS = ("config.json", "settings.json", "copilot/settings.json", "copilot/settings.local.json")


def _entry(hook: Hook, command: str) -> dict[str, Any]:
    return {"type": "command", "bash": command, "timeoutSec": hook.seconds}


SETUP = Setup(
    style="json",
    file="hooks/guard.json",
    hooks=(
        Hook("preToolUse"),
        Hook("postToolUse"),
        Hook("postToolUseFailure"),
        Hook("userPromptSubmitted", TYPED_SECONDS),
        Hook("sessionStart"),
        Hook("sessionEnd"),
        Hook("agentStop"),
    ),
    entry=_entry,
    version=1,
    settings=(*_SETTINGS, "hooks", "extensions", "installed-plugins"),
    switches=(Switch((*_SETTINGS, "hooks/guard.json"), "disableAllHooks", True),),
    masking="replace",
    holds_prompts=True,
)

TOOLS = {
    "bash": read.shell("command"),
    "powershell": read.shell("command", dialect="powershell"),
    "view": read.file("read", "path"),
    "create": read.file("write", "path"),
    "edit": read.file("edit", "path"),
    "str_replace_editor": read.editor,
    "apply_patch": patch.tool("input", "patch"),
    **dict.fromkeys(("grep", "rg"), read.search("paths", "path", only="glob", names_by_default=True)),
    "glob": read.listing("paths", "path"),
    "skill": read.skill("skill"),
    **dict.fromkeys(("task", "write_agent", "manage_schedule"), read.prompt("prompt", "message")),
}
_CLAUDE_NAMES = {"Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit", "Grep": "grep", "Glob": "glob"}


def decode(payload: dict[str, Any], env: Mapping[str, str]) -> Request | UserCommand | Notice | None:
    logs = f"{HOSTS['copilot-cli'].user_folder(home_of(env), env)}/session-state"
    parent = read.text(payload, "parentAgentId")
    session_id = _session_of(parent, logs) if parent else read.text(payload, "sessionId", "session_id")
    base = read.base_request("copilot-cli", payload).replace(
        session_id=session_id,
        transcript=f"{logs}/{session_id}/events.jsonl" if session_id else "",
        project_dir=env.get("COPILOT_PROJECT_DIR", ""),
    )
    if "prompt" in payload:  # a subagent's was written by the model
        return None if parent else read.submitted(_as_typed(read.text(payload, "prompt")), base)
    if "stopReason" in payload:
        return None if parent else Notice("turn over", base)
    if "source" in payload or "reason" in payload:
        return read.notice("SessionStart" if "source" in payload else "SessionEnd", base, payload)
    name = read.required(payload, "toolName", "tool_name")
    call = {"toolName": _CLAUDE_NAMES.get(name, name), "toolArgs": _arguments(payload)}
    request = read.tool_call(base, TOOLS, call, "toolName", "toolArgs")
    if "error" in payload:
        return Notice("done", request, result=payload["error"])
    if payload.keys() & {"toolResult", "tool_result"}:
        return Notice("done", request, result=payload.get("toolResult", payload.get("tool_result")), masking="replace")
    return request


def _session_of(agent: str, logs: str) -> str:
    """A subagent names only its parent. If that is a subagent too, the log of the open session that holds it tells."""
    if os.path.isdir(f"{logs}/{agent}") or not os.path.isdir(logs):
        return agent
    mark = f'"agentId":"{agent}"'.encode()
    for session in os.listdir(logs):
        try:
            if any(name.startswith("inuse.") for name in os.listdir(f"{logs}/{session}")):
                with open(f"{logs}/{session}/events.jsonl", "rb") as log:
                    if any(mark in line for line in log):
                        return session
        except OSError:
            continue
    return agent


def _as_typed(prompt: str) -> str:
    """On a terminal the hook sees a command only as its expanded skill, which quotes what was typed."""
    if not prompt.startswith(_INVOKED):
        return prompt
    name = prompt.removeprefix(_INVOKED).partition('"')[0]
    return name + " " + prompt.partition(f"\nThe user typed: `{name}")[2].partition("`\n\n")[0]


def _arguments(payload: dict[str, Any]) -> object:
    """Older releases send JSON text, and a patch comes as it is."""
    arguments = payload.get("toolArgs", payload.get("tool_input"))
    try:
        return fastjson.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return {"input": arguments}


def can_ask(request: Request, env: Mapping[str, str]) -> bool:
    """With no one there it refuses the call and passes on the reason."""
    return True


def encode(reply: Reply) -> dict[str, Any] | None:
    if reply.verdict == "allow":
        return None
    if reply.verdict == "warn":
        return {"additionalContext": reply.text}
    return {"permissionDecision": reply.verdict, "permissionDecisionReason": reply.text}


def encode_typed(text: str | None) -> dict[str, Any] | None:
    return {"handled": True, "handledBy": "guard", "responseContent": text} if text else None


def encode_note(note: Note, notice: Notice) -> dict[str, Any] | None:
    replaced = {} if note.result is None else {"modifiedResult": note.result}
    return {"additionalContext": note.for_agent or note.for_user, **replaced}


def sample(command: str, cwd: str) -> dict[str, Any]:
    return {"cwd": cwd, "toolName": "bash", "toolArgs": {"command": command}}
