"""Writes a scope's files on the user's behalf."""

from __future__ import annotations

import json
import os
from typing import Any

from guard.paths import parent, within
from guard.policy import document
from guard.policy.document import ConfigError, Report
from guard.policy.model import Scope
from guard.store.files import write_atomically
from guard.system import real_path


def real_target(scope: Scope, path: str) -> str:
    """A user's own link, as into a dotfiles folder, is followed. A repository's may not lead out of it."""
    target = real_path(path)
    if scope.name == "project" and not within(target, parent(scope.folder)):
        raise ConfigError(f"{path}: a link leads out of the project, to {target}. Remove the link, or edit that file")
    return target


def write(scope: Scope, path: str, data: bytes) -> None:
    target = real_target(scope, path)
    shared = scope.name == "project"
    if shared:
        os.makedirs(parent(target), exist_ok=True)
    write_atomically(target, data, 0o644 if shared else 0o600)


def encoded(content: object) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def existing(path: str) -> dict[str, Any] | None:
    """The content of a file that is about to be added to. One that cannot be read is left for the user to mend."""
    report = Report(path)
    content = document.load(report)
    if report.problems:
        raise ConfigError(*report.problems)
    return content
