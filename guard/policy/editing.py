"""A proposed policy: its faults, how it differs from the one in place, and putting it there."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from guard import policy as loading
from guard.policy import document, layers, trust, writing
from guard.policy.document import ConfigError, Report
from guard.policy.draft import Draft
from guard.policy.fields import FIELDS, SECTIONS
from guard.policy.model import Policy, Proposal, Scope
from guard.policy.reading import read
from guard.store.files import write_atomically
from guard.system import real_path
from guard.world import World

Leaf = tuple[tuple[str, ...], Any]
"""The keys down to one value. An entry of a path list is a list of one."""


def scope_named(world: World, name: str) -> Scope:
    """In the folder that holds Guard's home, the project's files are the user's."""
    project = loading.project_scope(world)
    own = name == "project" and real_path(project.folder) != world.guard_home
    return project if own else loading.user_scope(world)


def likely_scope(world: World, file: str, data: bytes) -> str:
    """`project` for the project's own file and for one with fields that only a project may set."""
    content = document.parse(data, Report(file)) or {}
    in_place = real_path(file) == real_path(loading.project_scope(world).policy_file)
    return "project" if in_place or any(FIELDS[key].only == "project" for key in content if key in FIELDS) else "user"


def review(world: World, scope_name: str, text: str | bytes, file: str = "policy.json") -> Proposal:
    """Judge a text as the policy of a scope. Faults are worded as those of `file`. Nothing is written."""
    scope, report = scope_named(world, scope_name), Report(file)
    data = text.encode(errors="backslashreplace") if isinstance(text, str) else text
    content = document.parse(data, report)
    if content is None:
        return Proposal(scope, data, None, tuple(report.problems), (), ())
    rules, draft = loading.custom_rules(world, loading.scopes(world)), Draft()
    if scope.name == "project":
        draft = layers.of_user(world, loading.user_scope(world), rules)
    loosenings = tuple(found.change for found in layers.lay(draft, content, scope, world, rules, report))
    return Proposal(scope, data, content, tuple(report.problems), difference(_current(scope), content), loosenings)


def as_if_applied(world: World, proposal: Proposal) -> Policy:
    """The policy that would be in force in `world`. A project's proposal does not reach other projects."""
    scopes = loading.scopes(world)
    if proposal.scope not in scopes and proposal.scope == loading.project_scope(world):
        scopes.append(proposal.scope)
    return layers.resolve(world, scopes, loading.custom_rules(world, scopes), proposal).policy


def save(world: World, proposal: Proposal, *, trusting: bool = True) -> str | None:
    """Put a faultless proposal in place, and return where the policy that it replaces is kept.

    Only the user may get here, having seen the difference, so a project's new policy is trusted as well.
    """
    scope, kept = proposal.scope, None
    if proposal.problems or proposal.content is None:
        raise ConfigError(*proposal.problems)
    earlier = read(scope.policy_file)
    if earlier != proposal.data:
        if isinstance(earlier, bytes):
            folder = trust.state_folder(world.guard_home, scope) if scope.name == "project" else world.guard_home
            kept = f"{folder}/policy.previous.json"
            write_atomically(kept, earlier)
        writing.write(scope, scope.policy_file, proposal.data)
    if scope.name == "project" and trusting:
        trust.grant(world.guard_home, scope, proposal.content)
    loading.remember(world)
    return kept


def difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> tuple[str, ...]:
    """Field by field, so that layout and the order of keys make no noise."""
    before, after = ({_line(leaf): leaf[0] for leaf in leaves(content)} for content in (old, new))
    lines = [(keys, f"- {line}") for line, keys in before.items() if line not in after]
    lines += [(keys, f"+ {line}") for line, keys in after.items() if line not in before]
    return tuple(line for _, line in sorted(lines, key=lambda pair: pair[0]))


def leaves(content: Mapping[str, Any], above: tuple[str, ...] = ()) -> Iterator[Leaf]:
    """A policy in its smallest parts: each scalar, each override, each price and each path."""
    for key, value in content.items():
        keys = (*above, key)
        name = ".".join(keys)
        kind = FIELDS[name].kind if name in FIELDS else ""
        if isinstance(value, dict) and (name in SECTIONS or kind in ("overrides", "prices")):
            yield from leaves(value, keys)
        elif isinstance(value, list) and kind and FIELDS[name].adds_up:
            yield from ((keys, [entry]) for entry in value)
        else:
            yield keys, value


def _line(leaf: Leaf) -> str:
    return f"{'.'.join(leaf[0])}: {json.dumps(leaf[1], ensure_ascii=False)}"


def _current(scope: Scope) -> dict[str, Any]:
    return document.load(Report(scope.policy_file)) or {}
