"""Codex CLI. It took Claude Code's layout, but runs the call when a hook asks."""

from __future__ import annotations

from guard.hosts import claude_code, patch
from guard.hosts import payload as read
from guard.hosts.setup import TYPED_SECONDS, Hook, Setup, Switch
from guard.model import Notice
from guard.system import SHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from guard.model import Note, Reply, Request, UserCommand

_CONFIG = ("config.toml",)

# Codex trusts a hash of each entry. Changing one, be it only a timeout, switches it off for every user.
SETUP = Setup(
    style="json",
    file="hooks.json",
    hooks=(
        Hook("PreToolUse"),
        Hook("UserPromptSubmit", TYPED_SECONDS),
        Hook("SessionStart"),
        Hook("SessionEnd", 3),
        Hook("PostToolUse"),
        Hook("Stop"),
    ),
    skills="~/.agents/skills",
    sigil="$",
    settings=("config.toml", "hooks", "plugins", "rules"),
    switches=(Switch(_CONFIG, "features.hooks", False), Switch(_CONFIG, "features.codex_hooks", False)),
    masking="withhold",
    holds_prompts=True,
)

TOOLS = {
    "Bash": read.shell("command", cwd=("workdir",), dialect=SHELL),
    "apply_patch": patch.tool("command", "patch", "input"),
    "view_image": read.file("read", "path"),
    **dict.fromkeys(("spawn_agent", "send_input", "send_message", "followup_task"), read.prompt("message")),
    **dict.fromkeys(("update_plan", "request_user_input"), read.planning),
}


def decode(payload: dict[str, Any], env: Mapping[str, str]) -> Request | UserCommand | Notice | None:
    base = read.base_request("codex", payload)
    event = read.text(payload, "hook_event_name") or "PreToolUse"
    if event == "PreToolUse":
        return read.tool_call(base, TOOLS, payload, "tool_name", "tool_input")
    if event == "PostToolUse":
        request = read.tool_call(base, TOOLS, payload, "tool_name", "tool_input")
        return Notice("done", request, host_event=event, result=payload.get("tool_response"), masking=SETUP.masking)
    if event == "UserPromptSubmit" and not payload.get("agent_id"):  # the model writes a subagent's prompt
        return read.submitted(read.text(payload, "prompt"), base, "$/")
    return read.notice(event, base, payload)


def encode(reply: Reply) -> dict[str, Any] | None:
    if reply.verdict == "allow":
        return None
    return claude_code.answer(reply.verdict, reply.text.replace(": /guard approve ", ": $guard approve "))


def encode_note(note: Note, notice: Notice) -> dict[str, Any] | None:
    if note.result is None:
        return claude_code.encode_note(note, notice)
    return {"decision": "block", "reason": read.in_place_of_result(note)}


can_ask = read.nobody_to_ask
encode_typed = claude_code.encode_typed
sample = claude_code.sample
