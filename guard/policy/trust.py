"""Which versions of a repository's policy the user has accepted. The pins lie out of the repository's reach.

Work trees may be on branches whose policies differ, so each writes a pin of its own, and every pin counts for all.
"""

from __future__ import annotations

import os

from guard.lean import fastjson
from guard.paths import joined_path, parent
from guard.policy.reading import read
from guard.store.files import file_name, project_folder, write_json
from guard.system import normal_path, real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from guard.policy.model import Scope

VERSION = 1


def state_folder(guard_home: str, scope: Scope) -> str:
    return project_folder(guard_home, parent(scope.folder))


def pin_file(guard_home: str, scope: Scope) -> str:
    """Where this work tree's pin is written: with the repository's, so that it outlives the work tree."""
    root = parent(scope.folder)
    repository = _repository(root)
    name = "trust.json" if repository == root else f"trust-{file_name(root)}.json"
    return f"{project_folder(guard_home, repository)}/{name}"


def accepted(guard_home: str, scope: Scope) -> list[dict[str, Any] | None]:
    """The policy in each pin, or None for one that is damaged."""
    return [_pinned(file, "policy", dict) for file in _pin_files(guard_home, scope)]


def state(guard_home: str, scope: Scope, document: dict[str, Any]) -> str:
    """`trusted`, `changed`, `untrusted` or `damaged`. Whether a change keeps the trust is for `changes` to say."""
    pins = accepted(guard_home, scope)
    if fastjson.dumps(document) in map(fastjson.dumps, pins):  # parsed, so that line endings do not matter
        return "trusted"
    if not pins:
        return "untrusted"
    return "damaged" if all(pin is None for pin in pins) else "changed"


def grant(guard_home: str, scope: Scope, document: dict[str, Any]) -> None:
    write_json(pin_file(guard_home, scope), {"version": VERSION, "file": scope.policy_file, "policy": document})


def revoke(guard_home: str, scope: Scope) -> bool:
    """For every work tree. Returns whether there was anything to revoke."""
    import glob

    files, repository = set(_pin_files(guard_home, scope)), _repository(parent(scope.folder))
    for file in glob.glob(f"{glob.escape(guard_home)}/projects/*/trust.json"):
        if (policy_file := _pinned(file, "file", str)) and _repository(parent(parent(policy_file))) == repository:
            files.add(normal_path(file))
    for file in files:
        os.unlink(file)
    return bool(files)


def _pin_files(guard_home: str, scope: Scope) -> list[str]:
    """The repository's, and one that lies in the work tree's own state folder."""
    files = []
    for folder in dict.fromkeys((parent(pin_file(guard_home, scope)), state_folder(guard_home, scope))):
        try:
            names = sorted(os.listdir(folder))
        except OSError:
            continue
        files += [f"{folder}/{name}" for name in names if name.startswith("trust") and name.endswith(".json")]
    return files


def _pinned(file: str, key: str, kind: type) -> Any:
    try:
        value = fastjson.load(file)[key]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return value if isinstance(value, kind) else None


def _repository(root: str) -> str:
    """The main work tree, or the bare repository. Any folder can claim to be a work tree, so git must list it."""
    own = _target(root, ".git")
    is_listed = parent(own).endswith("/worktrees") and _target(own, "gitdir") == f"{root}/.git"
    return parent(parent(own)).removesuffix("/.git") if is_listed else root


def _target(folder: str, name: str) -> str:
    """The path that one of git's pointer files names. Without such a file, the folder itself."""
    text = read(f"{folder}/{name}")
    if not isinstance(text, bytes) or b"\0" in text:
        return folder
    return real_path(joined_path(folder, os.fsdecode(text).removeprefix("gitdir:").strip()))
