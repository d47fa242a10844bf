"""Writes the audit log: one JSON Lines file a day. `guard.audit.history` reads it."""

from __future__ import annotations

import os
import time

from guard import resources
from guard.lean import fastjson
from guard.secrets.scrubbing import Scrubber, scrubbed
from guard.store.files import make_private_folder
from guard.system import open_file
from guard.words import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from guard.context import Context
    from guard.model import Decision, Finding, Request
    from guard.policy.model import Policy

FORMAT = 1
DAY = 86400
MAX_COMMAND = 10_000
MAX_FIELD = 2_000
MAX_FINDINGS = 10
_MAX_ARGUMENT = 300
_MAX_SCANNED = 1 << 17
_RECENT_BYTES = 1 << 17
_APPEND = os.O_WRONLY | os.O_APPEND


def record(request: Request, decision: Decision, context: Context) -> Decision:
    """Log a decision. A log that cannot be written comes back among its problems."""
    policy = context.policy
    approved = [finding for finding in decision.findings if finding.layer == "approval"]
    problem = ""
    if policy.audit_scope == "all" or decision.kind == "deny" or approved:
        subject, scrub = subject_of(request), Scrubber(context.world, decision.analysis)
        fields = {
            "decision": decision.kind,
            "verdict": decision.verdict,
            "level": context.mode,
            "toolName": request.tool,
            "command": scrub(subject[:_MAX_SCANNED])[:MAX_COMMAND],
            **_described(decision.finding or (approved[0] if approved else None), scrub),
            "project": context.world.project,
        }
        rare = {
            "approved": bool(approved),
            "fileTool": bool(request.files) and request.command is None,
            "truncated": len(subject) > MAX_COMMAND,
            "configFallback": bool(policy.problems),
            "callId": request.call_id[:MAX_FIELD],
            "reversible": decision.reversible[:MAX_FIELD],
            "snapshotId": decision.snapshot_id,
            "changeId": decision.change_id,
            "approvalCode": decision.approval_code,
            "exceptions": decision.kind == "deny" and _exceptions(decision, context),
            "findings": len(decision.findings) > 1 and _listed(decision.findings, scrub),
        }
        problem = _write(policy, request, fields | {name: value for name, value in rare.items() if value})
    return decision.with_problem(problem) if problem else decision


def _exceptions(decision: Decision, context: Context) -> list[dict[str, Any]]:
    """What `guard allow` would store for this stop."""
    from guard import allowed_commands

    return [exception.as_dict() for exception in allowed_commands.for_decision(decision, context.world)[:MAX_FINDINGS]]


def event(name: str, detail: str, origin: Request, policy: Policy, *, project: str = "") -> str:
    """Log what the user did, such as a change of mode. Returns the problem if the log cannot be written."""
    fields = {
        "event": name,
        "command": "",
        "reason": scrubbed(detail[:_MAX_SCANNED])[:MAX_FIELD],
        "project": project or origin.cwd,
    }
    return _write(policy, origin.replace(host=origin.host or "user"), fields)


def notice(text: str, origin: Request, context: Context) -> None:
    """Log what was said beside a verdict."""
    if context.policy.audit_scope == "all":
        fields = {"event": "note", "ruleId": "checkpoint.note", "command": "", "project": context.world.project}
        _write(context.policy, origin, fields | {"reason": scrubbed(text)[:MAX_FIELD]})


def ran(request: Request, policy: Policy) -> None:
    """A call has run. If Guard had asked about it, that is logged."""
    try:
        with open(open_file(day_file(policy.audit_folder, time.time()), os.O_RDONLY), "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - _RECENT_BYTES))
            lines = file.read().splitlines()
    except OSError:
        return
    wanted = {"sessionId": request.session_id, "toolName": request.tool, "verdict": "ask", "callId": request.call_id}
    marks = [fastjson.dumps({key: value})[1:-1].encode() for key, value in wanted.items() if value]
    if asked := parse(next((line for line in reversed(lines) if all(mark in line for mark in marks)), b"")):
        fields = {"event": "confirmed", "reason": "the call ran after Guard's question"}
        _write(policy, request, fields | {key: asked.get(key, "") for key in ("command", "toolName", "project")})


def parse(line: bytes) -> dict[str, Any] | None:
    """The entry on a line, if there is one. After a full disk, the stump of another may stand in front of it."""
    try:
        entry = fastjson.loads(line[max(0, line.rfind(b'{"ts"')) :].decode())
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) and isinstance(entry.get("ts"), str) else None


def subject_of(request: Request) -> str:
    """The command, or what stands for it in a file tool's call. File contents are never logged."""
    if request.command is not None:
        return request.command
    if request.arguments is not None:
        return fastjson.dumps({key: _in_short(value) for key, value in request.arguments.items()})
    return " ".join(access.path for access in request.files) or request.prompt


def _in_short(value: object) -> object:
    is_short = len(str(value)) <= _MAX_ARGUMENT and "\n" not in str(value)
    return value if is_short else "…"


def stamp(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment)) + f".{int(moment % 1 * 1000):03d}Z"


def day_file(folder: str, moment: float) -> str:
    return f"{folder}/{stamp(moment)[:10]}.jsonl"


def day_files(folder: str) -> list[str]:
    """The log's files, oldest first. Nothing else in the folder is ever read or pruned."""
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    return [f"{folder}/{n}" for n in sorted(names) if n[10:] == ".jsonl" and n[:10].replace("-", "", 2).isdigit()]


def append(path: str, entry: Mapping[str, object]) -> bool:
    """Add a line with a single write, which parallel writers cannot split. True if the file is new."""
    line = fastjson.dumps(entry).encode() + b"\n"
    try:
        handle, new = open_file(path, _APPEND), False
    except FileNotFoundError:
        make_private_folder(os.path.dirname(path))
        handle, new = open_file(path, _APPEND | os.O_CREAT), True
    try:
        if os.write(handle, line) < len(line):
            raise OSError("the disk is full")
    finally:
        os.close(handle)
    return new


def prune(folder: str, retention_days: int, now: float) -> None:
    oldest_kept = day_file(folder, max(0, now - retention_days * DAY))
    for path in day_files(folder):
        if path < oldest_kept:
            try:
                os.unlink(path)
            except FileNotFoundError:  # a parallel writer got there first
                pass


def unwritable(folder: str, cause: object) -> str:
    return f"the audit log in {folder} cannot be written ({cause}): make it a writable folder with free space"


def _write(policy: Policy, origin: Request, fields: Mapping[str, object]) -> str:
    now = time.time()
    entry = {
        "ts": stamp(now),
        "id": os.urandom(8).hex(),
        "format": FORMAT,
        "v": resources.VERSION,
        "sessionId": origin.session_id[:MAX_FIELD],
        "agent": origin.host or "unknown",
        **fields,
        "cwd": origin.cwd[:MAX_FIELD],
    }
    try:
        if append(day_file(policy.audit_folder, now), entry):
            prune(policy.audit_folder, policy.audit_retention_days, now)
    except (OSError, ValueError) as error:
        return unwritable(policy.audit_folder, getattr(error, "strerror", None) or error)
    return ""


def _described(finding: Finding | None, scrub: Scrubber) -> dict[str, str]:
    if finding is None:
        return {"reason": "allowed"}
    fields = {
        "ruleId": finding.rule_id,
        "category": finding.category,
        "layer": finding.layer,
        "segment": finding.command.text if finding.command else "",
        "reason": finding.reason,
        "impact": finding.impact,
        "alternative": finding.alternative,
        "path": finding.path,
    }
    return {name: scrub(shown(value[:_MAX_SCANNED]))[:MAX_FIELD] for name, value in fields.items() if value}


def _listed(findings: tuple[Finding, ...], scrub: Scrubber) -> list[dict[str, str]]:
    return [{"verdict": finding.verdict, **_described(finding, scrub)} for finding in findings[:MAX_FINDINGS]]
