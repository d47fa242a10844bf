"""Lasting exceptions: one command, under one rule, in one repository or everywhere. Only the user makes them."""

from __future__ import annotations

import os
import time

from guard.effects import WRITES
from guard.globs import has_wildcard
from guard.lean import fastjson, native
from guard.lean.record import Record
from guard.model import STOPS
from guard.secrets.redact import redact
from guard.secrets.scrubbing import Scrubber
from guard.store.files import Lock, write_json
from guard.store.records import StateError, read_stored
from guard.system import is_absolute
from guard.words import shown
from guard.world import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    from guard.model import Decision, Finding, Request, Step
    from guard.world import World

VERSION = 1
_NEVER_LIFTED = ("self-protection", "guard-failure")
_MAX_SHOWN = 4000
_MAX_REMEMBERED = 200


class NotAllowable(Exception):
    """The text tells the user why no exception can be made."""


class StoredException(Record):
    key: str  # stands for the command and what it acts on
    command: str  # redacted, for people to read
    rules: tuple[str, ...]
    repository: str = ""  # the git folder that its work trees share, or the project; empty for everywhere
    created: float = 0.0
    covers_whole_text: bool = False  # its key holds the leading variables and the substitutions too

    @property
    def has_lapsed(self) -> bool:
        """A key without those parts would let through commands that the user never saw."""
        is_more_than_words = "=" in self.command.partition(" ")[0] or "$" in self.command or "`" in self.command
        return is_more_than_words and not self.covers_whole_text

    @property
    def id(self) -> str:
        return _digest(self.key, self.repository)[:8]

    @property
    def for_the_log(self) -> str:
        return f"{self.command} [{', '.join(self.rules)}] in {self.repository or 'every project'}"


def every(guard_home: str) -> list[StoredException]:
    """Raises `StateError` if the file is damaged."""
    path = _file(guard_home)
    return read_stored(path, VERSION, _build, f"rm {path}") or []


def add(guard_home: str, exceptions: Iterable[StoredException]) -> None:
    with Lock(_file(guard_home)):
        stored = {exception.id: exception for exception in every(guard_home)}
        for new in exceptions:
            earlier = stored[new.id].rules if new.id in stored else ()
            stored[new.id] = new.replace(rules=tuple(dict.fromkeys((*earlier, *new.rules))), created=time.time())
        _write(guard_home, stored.values())


def remove(guard_home: str, exception_id: str) -> bool:
    with Lock(_file(guard_home)):
        stored = every(guard_home)
        kept = [exception for exception in stored if exception.id != exception_id]
        if len(kept) < len(stored):
            _write(guard_home, kept)
    return len(kept) < len(stored)


def reach(exception: StoredException, world: World) -> str:
    repository = exception.repository
    if not repository:
        where = "in every project"
    elif repository.endswith(".git"):
        where = f"in {_from_home(repository.removesuffix('/.git'), world)} and its work trees"
    else:
        where = f"in {_from_home(repository, world)}"
    what = "Any call of this tool" if exception.key == tool_key(exception.command) else "Only this command"
    return f"{what} passes, under {', '.join(exception.rules)}, {where}. Local work is still saved first."


def covered(tool: str, decision: Decision, world: World) -> frozenset[int]:
    """The positions of the stops that an exception lifts."""
    stored = _readable(world)
    lifted = {
        id(finding)
        for finding, wanted in (_needed(decision, world) if stored else ())
        if any(grants(stored, wanted.replace(key=key), finding.rule_id) for key in (wanted.key, tool_key(tool)))
    }
    return frozenset(number for number, finding in enumerate(decision.findings) if id(finding) in lifted)


def has_lapsed_for(decision: Decision, world: World) -> bool:
    lapsed = [exception for exception in _readable(world) if exception.has_lapsed]
    wanted = for_decision(decision, world) if lapsed else []
    return any(old.key == new.key or old.command in new.command for old in lapsed for new in wanted)


def _readable(world: World) -> list[StoredException]:
    """A damaged file lifts nothing, and `guard status` reports it."""
    try:
        return every(world.guard_home)
    except StateError:
        return []


def grants(stored: Iterable[StoredException], wanted: StoredException, rule_id: str) -> bool:
    """Whether one of them lifts a rule for that command, in its repository or everywhere."""
    same = (each for each in stored if each.key == wanted.key and not each.has_lapsed)
    return any(each.repository in (wanted.repository, "") and rule_id in each.rules for each in same)


def tool_key(tool: str) -> str:
    """Stands for every call of an MCP tool, whatever its arguments."""
    return _digest("tool", tool.lower())


def for_decision(decision: Decision, world: World) -> list[StoredException]:
    """What would lift those of a decision's stops that can be lifted."""
    found: dict[str, StoredException] = {}
    for finding, wanted in _needed(decision, world):
        rules = found[wanted.id].rules if wanted.id in found else ()
        found[wanted.id] = wanted.replace(rules=tuple(dict.fromkeys((*rules, finding.rule_id))))
    return list(found.values())


def from_log(entry: Mapping[str, Any], env: Mapping[str, str], everywhere: bool = False) -> list[StoredException]:
    """The log holds each stop's key, since the command there is redacted and the branch may have changed since."""
    if entry.get("verdict") not in STOPS:
        raise NotAllowable("That call was not stopped, so it needs no exception")
    try:
        found = _build(entry)
    except (LookupError, TypeError):
        found = []
    if not found or any(exception.has_lapsed for exception in found):
        advice = "For any other stop, give guard allow the command itself"
        raise NotAllowable(f"{refusal('this logged stop')}. {advice}")
    return [exception.replace(repository="") for exception in found] if everywhere else found


def refusal(rule_id: str) -> str:
    return f"No exception lifts {rule_id}: catastrophes, self-protection, deny paths, freezes and gates all stand"


def keeps_coming_back(request: Request, decision: Decision, world: World) -> bool:
    """Whether this call's stops were all met before, in another call. They are remembered for the next time."""
    ids = [exception.id for exception in for_decision(decision, world)]
    call = request.call_id or os.urandom(4).hex()
    path = f"{world.guard_home}/stopped.json"
    try:
        first_calls: dict[str, str] = read_stored(path, VERSION, lambda stored: dict(stored["calls"]), "") or {}
    except StateError:
        first_calls = {}
    if any(each not in first_calls for each in ids):
        latest = [*(dict.fromkeys(ids, call) | first_calls).items()]
        try:
            write_json(path, {"version": VERSION, "calls": dict(latest[:_MAX_REMEMBERED])})
        except OSError:
            pass  # it is only a hint
    return bool(ids) and all(first_calls.get(each, call) != call for each in ids)


def _needed(decision: Decision, world: World) -> Iterator[tuple[Finding, StoredException]]:
    steps = {id(step.command): step for step in decision.analysis.steps}
    for finding in decision.findings:
        step = steps.get(id(finding.command))
        if step and _can_be_lifted(finding):
            root = world.repo_of(step.command.cwd) if is_absolute(step.command.cwd) else None
            yield (
                finding,
                StoredException(
                    key=_key(step, root or world.project),
                    command=Scrubber(world, decision.analysis)(shown(_whole(step)[: 4 * _MAX_SHOWN]))[:_MAX_SHOWN],
                    rules=(),
                    repository=git.folders_of(world, root)[1] if root else world.project,
                    covers_whole_text=True,
                ),
            )


def _can_be_lifted(finding: Finding) -> bool:
    is_users_to_lift = not finding.final and finding.category not in _NEVER_LIFTED
    is_by_rule = finding.layer == "block" and finding.rule_id != "secret.deny-path"
    return finding.verdict in STOPS and is_by_rule and is_users_to_lift


def _whole(step: Step) -> str:
    """The command as it was written, behind those that are piped into it."""
    command = step.command
    piped = (source.text for source in reversed(command.fed_by) if source.text not in command.text)
    return " | ".join(dict.fromkeys((*piped, command.text)))


def _key(step: Step, root: str) -> str:
    """All that decides what the command acts on, with paths taken from the work tree's root."""
    command = step.command
    is_plain_glob = has_wildcard(command.text) and "$" not in command.text and "`" not in command.text
    files = (
        [] if is_plain_glob else [effect.path for effect in step.effects if effect.kind in WRITES and not effect.bulk]
    )
    parts = [
        *(command.text.split() if is_plain_glob else command.argv),  # a glob matches other files tomorrow
        *(command.cwd, command.remote, command.script_line.rpartition(":")[0], command.input),
        *(word for source in command.fed_by for word in source.argv),
        *(effect.impact for effect in step.effects),
        *(branch for effect in step.effects if effect.branches for branch in effect.branches()),
        *files,
        *(f"{name}={value}" for each in (command, *command.fed_by) for name, value in sorted(each.env.items())),
        *(" ".join(text.split()) for each in (command, *command.fed_by) for text in each.substituted),
    ]
    return _digest(*(redact(shown(part)).replace(root, ".") for part in parts))


def _digest(*parts: str) -> str:
    hasher = native.sha256(0)
    hasher.update(fastjson.dumps(parts).encode())
    return hasher.hexdigest()[:32]


def _from_home(path: str, world: World) -> str:
    return path.replace(f"{world.home}/", "~/", 1) if path.startswith(f"{world.home}/") else path


def _file(guard_home: str) -> str:
    return f"{guard_home}/exceptions.json"


def _build(stored: Mapping[str, Any]) -> list[StoredException]:
    return [StoredException(**{**row, "rules": tuple(row["rules"])}) for row in stored["exceptions"]]


def _write(guard_home: str, exceptions: Iterable[StoredException]) -> None:
    write_json(_file(guard_home), {"version": VERSION, "exceptions": [exception.as_dict() for exception in exceptions]})
