"""An unfinished merge, rebase or cherry-pick, and which of its changes nobody has touched."""

from __future__ import annotations

from guard.paths import below, child
from guard.world import git, lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from guard.world import World

_MARKS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_UNMERGED = ("UU", "AA", "DD", "AU", "UA", "DU", "UD")
_MAX_COMPARED = 200


def under_way(world: World, repo: str) -> bool:
    folder = git.folders_of(world, repo)[0]
    has_conflict = world.kind(f"{folder}/AUTO_MERGE") and git.ask(world, repo, "ls-files", "--unmerged")
    return any(world.kind(f"{folder}/{mark}") for mark in _MARKS) or bool(has_conflict)


def untouched(world: World, repo: str, statuses: Mapping[str, str]) -> set[str]:
    """The changed files that git would make again. AUTO_MERGE is the tree as git left it, from git 2.38 on."""
    if not under_way(world, repo):
        return set()
    restaged = git.ask(world, repo, "diff-index", "--cached", "--name-only", "-z", "AUTO_MERGE", "--")
    if restaged is None:
        return set()
    differing = {child(repo, name) for name in restaged.split("\0")}
    merged = {path for path, code in statuses.items() if code[1] == " " and path not in differing}
    doubtful = [path for path, code in statuses.items() if code in _UNMERGED or (code[1] == " " and path in differing)]
    return merged | _as_git_wrote_them(world, repo, doubtful[:_MAX_COMPARED])


def _as_git_wrote_them(world: World, repo: str, paths: list[str]) -> set[str]:
    """With its markers, or as one of the two sides has it."""
    sources = ("AUTO_MERGE", "HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD", ":2", ":3")
    names = {path: [f"{source}:{below(repo, path)}" for source in sources] for path in paths}
    try:
        held = lines.blobs(world, repo, [name for each in names.values() for name in each])
    except git.GitFailed:
        return set()
    return {path for path, each in names.items() if lines.on_disk(path) in [held.get(name) for name in each]}


def was_resolved_before(world: World, repo: str) -> bool:
    """Whether the rebase under way has already gone on from a stop, where somebody resolved or edited a commit."""
    steps = (git.ask(world, repo, "log", "-g", "-n", "500", "--format=%gs", "HEAD", "--") or "").partition("(start)")[0]
    return "(continue)" in steps or "commit" in (line.partition(":")[0].split(" ")[0] for line in steps.splitlines())
