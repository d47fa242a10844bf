"""The one place that starts git: no locks, no file monitor, no prompts, and a timeout."""

from __future__ import annotations

import os
import time

from guard.lean.record import Record
from guard.paths import joined_path
from guard.system import NEEDED_VARIABLES, real_path, run_program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from guard.world import World

TIMEOUT = 3.0
PATIENT = 600.0
"""Seconds that git may take outside the hook, where no deadline runs."""

_PASSED_ON = (*NEEDED_VARIABLES, "XDG_CONFIG_HOME")
_SETTINGS = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
_PROBE = ("rev-parse", "--git-dir")
_SILENT = "git failed"
_TOO_SLOW = "git took too long"


class GitFailed(Exception):
    """The text is git's complaint, or says why it gave none."""

    def __init__(self, why: str, status: int | None = None) -> None:
        super().__init__(why)
        self.status = status  # None if git never came to an end of its own


def environment(env: Mapping[str, str]) -> dict[str, str]:
    """Only what finds git's configuration. A variable such as GIT_DIR would aim it at another repository."""
    kept = {name: value for name, value in env.items() if name in _PASSED_ON or name.startswith("GIT_CONFIG_")}
    return kept | _SETTINGS


def run(
    folder: str,
    *args: str,
    env: Mapping[str, str],
    feed: bytes = b"",
    sink: Callable[[bytes], object] | None = None,
    timeout: float = TIMEOUT,
    variables: Mapping[str, str] | None = None,
    warnings: list[bytes] | None = None,
) -> bytes:
    """What git prints. A `sink` takes the output piece by piece instead."""
    output: list[bytes] = []
    complaint = [] if warnings is None else warnings
    argv, settings = (
        ["git", "-c", "core.fsmonitor=false", "-C", folder, *args],
        environment(env) | dict(variables or {}),
    )
    try:
        status = run_program(
            argv, settings, feed, (sink or output.append, complaint.append), time.monotonic() + timeout
        )
    except ChildProcessError as error:
        raise GitFailed(str(error)) from None
    if status is None:
        raise GitFailed(_TOO_SLOW)
    if status:
        first_line = b"".join(complaint).decode(errors="replace").strip().partition("\n")[0]
        raise GitFailed(first_line or _SILENT, status)
    return b"".join(output)


class Answer(Record):
    text: str | None  # None if git says no, or gives no answer
    warnings: str = ""
    failure: str = ""  # why it gave none, as opposed to saying no


def ask(world: World, folder: str, *args: str) -> str | None:
    return answer(world, folder, *args).text


def answer(world: World, folder: str, *args: str) -> Answer:
    """The world remembers it, and notes a failure each time, so that no caller can take that for "nothing there"."""
    found = world.remember((folder, args), lambda: _answer(world, folder, args))
    if found.failure:
        world.unknowns.append(found.failure)
    return found


def _answer(world: World, folder: str, args: tuple[str, ...]) -> Answer:
    timeouts: list[Answer] = world.remember("git's timeouts", list)
    if timeouts:
        return timeouts[0]  # a second wait would pass the hook's deadline
    warnings: list[bytes] = []
    try:
        output = run(folder, *args, env=world.env, warnings=warnings)
        found = Answer(os.fsdecode(output), os.fsdecode(b"".join(warnings)))
    except GitFailed as error:
        found = Answer(None, failure=str(error) if error.status is None or _refuses(world, folder, args, error) else "")
        timeouts += [found] if str(error) == _TOO_SLOW else []
    world.facts.append(f"git {' '.join(args[:12])}" + (" (no answer)" if found.text is None else ""))
    return found


def _refuses(world: World, folder: str, args: tuple[str, ...], error: GitFailed) -> bool:
    """Git dies alike over a name that it does not know and over a repository that it will not open."""
    is_plain_no = error.status == 1 and str(error) == _SILENT  # a shim that has no git behind it complains
    if is_plain_no or not world.kind(folder) or not world.repo_of(folder):
        return False
    return args == _PROBE or ask(world, folder, *_PROBE) is None


def folders_of(world: World, root: str) -> tuple[str, str]:
    """A work tree's own git folder, and the one that it shares with its sibling work trees."""
    own = f"{root}/.git"
    if link := world.text(own):
        own = joined_path(root, link.removeprefix("gitdir:").strip())
    if link or world.kind(own) == "link":
        own = real_path(own)
    shared = world.text(f"{own}/commondir")
    return own, real_path(joined_path(own, shared.strip())) if shared else own


def main_tree(world: World, root: str) -> str:
    """What a repository's work trees have in common: the first of them, or the folder of a bare repository."""
    own, shared = folders_of(world, root)
    return root if own == shared else shared.removesuffix("/.git")
