"""Fingerprints what git could commit from a project. Staging and committing leave it as it is; an edit does not."""

from __future__ import annotations

import os
import stat
from hashlib import sha256

from guard.paths import below, repo_root
from guard.sprint.sprints import Content
from guard.store.records import StateError
from guard.system import is_link, lstat, normal_path, read_link
from guard.world import status
from guard.world.git import TIMEOUT, GitFailed, run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    Git = Callable[..., str]

PATIENT = 120.0
"""Seconds that git may take outside the hook, where no deadline runs."""
_FILE, _PROGRAM, _LINK, _REPOSITORY = "100644", "100755", "120000", "160000"
_PATHS_PER_CALL = 100  # a command line on Windows holds 32,000 characters
_GENERATED = frozenset({"node_modules", "__pycache__", "venv", "build", "dist", "target"})


def of(project: str, env: Mapping[str, str], timeout: float = TIMEOUT) -> Content:
    """Raises `StateError` when git gives no answer."""
    files: dict[str, str] = {}
    staged_only: list[str] = []

    def git(folder: str, *args: str) -> str:
        try:
            return os.fsdecode(run(folder, *args, env=env, timeout=timeout))
        except GitFailed:
            problem = f"git {args[0]} failed or took too long in {folder}. Check that git status works there"
            raise StateError(problem) from None

    (_add_repository if _is_repository(project) else _add_folder)(project, git, files, staged_only)
    listing = "\0".join(f"{path[len(project) :]}\0{files[path]}" for path in sorted(files))
    return Content(sha256(os.fsencode(listing)).hexdigest(), tuple(staged_only))


def _is_repository(folder: str) -> bool:
    return repo_root(folder) == folder


def _add_repository(root: str, git: Git, files: dict[str, str], staged_only: list[str]) -> None:
    """The index already has the hash of every file that is unchanged, so only the others are read."""
    indexed = {}
    for line in git(root, "ls-files", "--stage", "-z").split("\0")[:-1]:
        entry, _, name = line.partition("\t")
        indexed[f"{root}/{name}"] = entry.rpartition(" ")[0]
    differing = {path for path, entry in indexed.items() if entry.startswith((_LINK, _REPOSITORY))}
    found = status.read(root, git(root, *status.arguments("all", ignored=False)))
    edited = {path: entry.code for path, entry in found.tracked.items() if entry.code[1] != " "}
    differing.update(edited, found.others)
    for path, code in edited.items():
        if code[0] != " " and not found.tracked[path].is_conflict:
            staged_only.append(f"{indexed.get(path)} {below(root, path)}")
    files.update((path, entry) for path, entry in indexed.items() if path not in differing)
    _add_from_disk(root, sorted(differing), git, files, staged_only)


def _add_from_disk(root: str, changed: list[str], git: Git, files: dict[str, str], staged_only: list[str]) -> None:
    regular = []
    for path in changed:
        if is_link(path):
            files[path] = f"{_LINK} {read_link(path)}"
        elif os.path.isfile(path):
            regular.append(path)
        elif os.path.isdir(path) and _is_repository(path):
            _add_repository(path, git, files, staged_only)
    programs = {path for path in regular if os.stat(path).st_mode & stat.S_IXUSR}
    if programs and git(root, "config", "--type=bool", "--default=true", "core.fileMode").strip() == "false":
        programs.clear()
    for start in range(0, len(regular), _PATHS_PER_CALL):
        paths = regular[start : start + _PATHS_PER_CALL]
        # Git converts line endings as `git add` would, so the hash is the one that the index will hold.
        for path, blob in zip(paths, git(root, "hash-object", "--", *paths).split(), strict=True):
            files[path] = f"{_PROGRAM if path in programs else _FILE} {blob}"


def _add_folder(top: str, git: Git, files: dict[str, str], staged_only: list[str]) -> None:
    """Outside git nothing says what is ignored, and size and time stand in for content."""
    for spelled, subfolders, names in os.walk(top):
        folder = normal_path(spelled)
        if _is_repository(folder):
            subfolders.clear()
            _add_repository(folder, git, files, staged_only)
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name not in _GENERATED]
        for path in (f"{folder}/{name}" for name in names):
            found = lstat(path)
            files[path] = f"{found.st_size} {found.st_mtime_ns}"
