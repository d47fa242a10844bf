"""Finds critical files that are missing or damaged, and says how to recover each. It changes nothing."""

from __future__ import annotations

import json
import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from guard import globs
from guard.lean.record import Record
from guard.paths import within
from guard.policy.model import Policy
from guard.resources import resource
from guard.system import is_link, relative_path
from guard.undo.assets import Asset, assets, paths_of
from guard.undo.log import book
from guard.undo.log.history import History
from guard.undo.log.operation import Operation
from guard.undo.restore.repository import Repository
from guard.undo.scan.state import FileVersion
from guard.undo.store import formats
from guard.undo.store.folder import Store
from guard.world import World

_PARSERS = {".json": json.loads, ".toml": tomllib.loads}
_COMMENT = re.compile(r"(^|\s)/[/*]", re.MULTILINE)
_MAX_PARSED = 16 << 20
_FLEETING = (".lock", ".pid", ".tmp", "-wal", "-shm", "-journal")  # a running harness makes and deletes these


class Fault(Record):
    path: str
    problem: str
    fix: str


class Snapshot(Record):
    operation: Operation
    saved: list[FileVersion]


def examine(world: World, policy: Policy) -> list[Fault]:
    history = History(world, everywhere=True, with_open_calls=False)
    store = history.store
    snapshots = [Snapshot(op, [*history.promised(op), *history.stored_changes(op).saved]) for op in history.operations]
    faults: dict[str, Fault] = {}
    for asset in assets(world, policy):
        for path, problem in (*_missing(asset, snapshots, world), *_damaged(asset, snapshots)):
            if not any(within(path, reported) for reported in faults):
                faults[path] = Fault(path, problem, _recovery(path, asset, snapshots, store, world))
    return [*faults.values(), *_installation(world), *_store_faults(history)]


def _missing(asset: Asset, snapshots: list[Snapshot], world: World) -> Iterator[tuple[str, str]]:
    """Most assets are optional, so only one that was saved, or named by the user, can be missed."""
    if asset.kind == "skill":
        return  # `guard uninstall` removes these on purpose
    ours = [snapshot for snapshot in snapshots if snapshot.operation.kind != "undo"]
    if not asset.is_glob and not os.path.exists(asset.path):
        if asset.kind == "chosen" or any(within(e.path, asset.path) for s in ours for e in s.saved):
            yield asset.path, "is missing"
    else:
        for path in _last_backed_up(asset, snapshots, world):
            if _gone(path) and not (asset.kind == "state" and path.endswith(_FLEETING)):
                yield path, "is missing"


def _last_backed_up(asset: Asset, snapshots: list[Snapshot], world: World) -> list[str]:
    """An asset's paths in its newest backup, which for one in home may have been made in any project."""
    for backup in (snapshot for snapshot in snapshots if snapshot.operation.kind == "backup"):
        paths = [entry.path for entry in backup.saved if _covers(asset, entry.path)]
        if paths or backup.operation.project == world.project:
            return paths
    return []


def _gone(path: str) -> bool:
    return not os.path.lexists(path)


def _covers(asset: Asset, path: str) -> bool:
    return globs.covers(asset.path, path) if asset.is_glob else within(path, asset.path)


def _damaged(asset: Asset, snapshots: list[Snapshot]) -> Iterator[tuple[str, str]]:
    sizes = {entry.path: entry.size for s in reversed(snapshots) if s.operation.kind == "backup" for entry in s.saved}
    for path in paths_of(asset):
        if is_link(path) or not os.path.isfile(path):
            continue
        if not os.path.getsize(path):
            if sizes.get(path) or (path.endswith(".json") and asset.kind != "state"):
                yield path, "is empty"
        elif problem := _malformed(path, comments=asset.kind != "guard"):
            yield path, problem


def _malformed(path: str, *, comments: bool) -> str:
    try:
        is_parsed = os.path.splitext(path)[1] in _PARSERS and os.path.getsize(path) <= _MAX_PARSED
        return _misread(path, Path(path).read_bytes(), comments=comments) if is_parsed else ""
    except OSError as error:
        return f"cannot be read: {error.strerror}"


def _misread(name: str, data: bytes, *, comments: bool) -> str:
    """What is wrong with this JSON or TOML. The parser's own words could quote a secret."""
    suffix = os.path.splitext(name)[1]
    try:
        if suffix in _PARSERS:
            _PARSERS[suffix](text := data.decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        return "" if comments and _COMMENT.search(text) else f"is damaged: not valid JSON at line {error.lineno}"
    except (ValueError, RecursionError):
        return f"is damaged: not valid {suffix[1:].upper()}"
    return ""


def _recovery(path: str, asset: Asset, snapshots: list[Snapshot], store: Store, world: World) -> str:
    for snapshot in snapshots:
        copies = [entry for entry in snapshot.saved if within(entry.path, path)]
        sound = (
            store.objects.intact(entry.digest)
            and (entry.size or entry.path != path or _gone(path))
            and not _misread(entry.path, store.objects.read(entry.digest) or b"", comments=asset.kind != "guard")
            for entry in copies
            if entry.digest
        )
        if copies and all(sound):
            return f"guard restore {snapshot.operation.id} {shlex.quote(path)}"
    root = world.repo_of(path)
    if root and Repository(root, world).ask("cat-file", "-e", f"HEAD:{relative_path(path, root)}") is not None:
        return f"git -C {shlex.quote(root)} restore --source=HEAD -- {shlex.quote(path)}"
    if asset.host:
        return f"No sound copy is saved. Correct or remove it, then run: guard install {asset.host}"
    if _gone(path):
        return "No sound copy is saved. Create it again, or take it out of protected_paths."
    return "No sound copy is saved. Correct it in an editor."


def _installation(world: World) -> Iterator[Fault]:
    catalogue = resource("rules.json")
    if problem := _malformed(catalogue, comments=False):
        yield Fault(catalogue, problem, "Install the guard-skill package again.")
    if os.path.isdir(f"{world.project}/.git/objects") and _gone(f"{world.project}/.git/HEAD"):
        yield Fault(f"{world.project}/.git/HEAD", "is missing", "git init, which keeps the history that is there")


def _store_faults(history: History) -> Iterator[Fault]:
    store, users = history.store, dict[str, list[str]]()
    for operation in history.operations:
        digests = history.stored_changes(operation).objects
        with suppress(formats.Damaged):
            digests.update(store.get(formats.PROMISE, operation.promise).objects if operation.promise else ())
        for digest in digests:
            users.setdefault(digest, []).append(operation.id)
    for name, why in history.damaged.items():
        fix = (
            "Upgrade Guard."
            if why == formats.TOO_NEW
            else "Run guard backup for a fresh copy. Pruning drops this one at the age limit."
        )
        known = history.by_id.get(name)
        yield Fault(
            book.path_of(store, known.project) if known else store.folder,
            f"holds {name}, which cannot be opened: {why}",
            fix,
        )
    for digest, ids in users.items():
        if not store.objects.intact(digest):
            fix = "guard backup, which mends it if the original still exists"
            yield Fault(store.objects.path(digest), f"is corrupt or missing; needed by {', '.join(ids)}", fix)
