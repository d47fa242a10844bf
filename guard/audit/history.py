"""Reads the audit log from its end, so the latest entries cost the same however long it is."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from guard.audit import log
from guard.lean import fastjson
from guard.paths import is_root, parent, within
from guard.store.files import blocks_backwards
from guard.system import disk_space

Entry = dict[str, Any]

STOPS = ("ask", "deny")
_BLOCK_BYTES = 1 << 18
_CALLS_AT_ONCE = 8
_SEARCHED = ("command", "ruleId", "reason", "impact")
_PROJECT = rb'"project": ("(?:[ !#-\[\]-~]++|\\["\\bfnrt]|\\u[0-9a-f]{4})*+")'  # a string as the log writes one


@dataclass(frozen=True)
class Query:
    """Which entries to read. An empty field lets everything through."""

    notable: bool = False  # only calls that a rule spoke about
    suspect: bool = False  # only stops that were then approved or retried
    approved: bool = False  # only what shows that the user said yes to a stop
    verdicts: tuple[str, ...] = ()  # any of these
    verdict: str = ""
    since: str = ""  # a timestamp in the log's form, or the start of one
    until: str = ""
    project: str = ""
    agent: str = ""
    session: str = ""  # this and `id` may be cut short
    id: str = ""
    rule: str = ""
    text: str = ""

    def matches(self, entry: Entry) -> bool:
        return (
            entry["ts"] >= self.since
            and (not self.until or entry["ts"][: len(self.until)] <= self.until)
            and (not self.notable or "ruleId" in entry)
            and (not self.approved or is_approval(entry))
            and (not self.verdicts or entry.get("verdict") in self.verdicts)
            and (not self.verdict or entry.get("verdict") == self.verdict)
            and (not self.agent or entry.get("agent") == self.agent)
            and (not self.session or str(entry.get("sessionId")).startswith(self.session))
            and (not self.id or str(entry.get("id")).startswith(self.id))
            and (not self.rule or self.rule in rules_of(entry))
            and (not self.project or any(within(str(entry.get(key)), self.project) for key in ("project", "cwd")))
            and (not self.text or any(self.text.lower() in str(entry.get(key, "")).lower() for key in _SEARCHED))
        )

    def needles(self) -> list[bytes]:
        """Bytes that every matching line holds. Looking for them is far cheaper than parsing."""
        wanted = (
            self.id,
            self.rule,
            self.session,
            self.verdict,
            "ruleId" if self.notable else "",
            self.project,
            self.agent,
        )
        return [fastjson.dumps(text)[1:-1].encode() for text in wanted if text]


EVERYTHING = Query()


def newest_first(folder: str, query: Query = EVERYTHING) -> Iterator[Entry]:
    """Damaged lines are passed over. Raises OSError if the log cannot be read."""
    if query.suspect:
        sequels = Query(since=query.since, session=query.session)
        yield from filter(replace(query, suspect=False).matches, _suspects(newest_first(folder, sequels)))
        return
    needles = query.needles()
    for path in reversed(log.day_files(folder)):
        day = os.path.basename(path)[:10]
        if day >= query.since[:10] and (not query.until or day <= query.until[:10]):
            yield from filter(query.matches, entries_of(path, needles))


def rules_of(entry: Entry) -> dict[str, str]:
    """Each rule that spoke about a call, with its verdict."""
    findings = (*entry.get("findings", ()), entry)
    return {str(finding["ruleId"]): str(finding.get("verdict")) for finding in findings if "ruleId" in finding}


def is_approval(entry: Entry) -> bool:
    return bool(entry.get("approved")) or entry.get("event") == "confirmed"


def projects(folder: str) -> set[str]:
    """Every project that the log names. No entry is parsed, which would take ten times as long."""
    blocks = (block for path in log.day_files(folder) for block in blocks_backwards(path, _BLOCK_BYTES))
    quoted = {name for block in blocks for name in re.findall(_PROJECT, block)}
    return {fastjson.loads(name.decode()) for name in quoted}


def entries_of(path: str, needles: list[bytes]) -> Iterator[Entry]:
    """A call comes once, although a user's hook and a project's have each logged it."""
    nearby: deque[object] = deque(maxlen=_CALLS_AT_ONCE)
    for entry in _every_entry(path, needles):
        if "callId" in entry:
            if (call := [entry.get(key) for key in ("callId", "sessionId", "verdict", "command")]) in nearby:
                continue
            nearby.append(call)
        yield entry


def _every_entry(path: str, needles: list[bytes]) -> Iterator[Entry]:
    for block in blocks_backwards(path, _BLOCK_BYTES):
        if all(needle in block for needle in needles):
            lines = block.split(b"\n")
            for needle in needles:
                lines = [line for line in lines if needle in line]
            yield from filter(None, map(log.parse, filter(None, reversed(lines))))


def problems(folder: str, now: float) -> list[str]:
    """Why the next entry could not be written, found without writing one."""
    today = nearest = log.day_file(folder, now)
    while not os.path.lexists(nearest) and not is_root(nearest):
        nearest = os.path.dirname(nearest) or "."
    if not (os.path.isfile if nearest == today else os.path.isdir)(nearest):
        return [log.unwritable(folder, f"{nearest} is not a {'file' if nearest == today else 'folder'}")]
    if not os.access(nearest, os.R_OK | os.W_OK):
        return [log.unwritable(folder, f"no permission for {nearest}")]
    size, free = disk_space(parent(nearest) if nearest == today else nearest)
    return [log.unwritable(folder, "the disk is full")] if size and not free else []


def _suspects(entries: Iterator[Entry]) -> Iterator[Entry]:
    """Going back in time, what became of a stop has been seen before the stop itself."""
    sequels: dict[int, str] = {}
    approvals: set[str] = set()
    for entry in entries:
        if entry.get("event") == "approve":
            approvals.update(word.strip(".,:()") for word in str(entry.get("reason")).split())
        texts = (entry.get("command"), entry.get("segment"))
        keys = [hash((entry.get("sessionId"), entry.get("toolName", ""), text)) for text in texts if text]
        if entry.get("verdict") in STOPS:
            then = {sequels[key] for key in keys if key in sequels}
            if "approved" in then or entry.get("approvalCode") in approvals:
                yield {**entry, "suspect": "approved"}
            elif then:
                yield {**entry, "suspect": "retried"}
        sequels.update(dict.fromkeys(keys, "approved" if is_approval(entry) else "retried"))
