"""Writes objects, index rows, refs and stashes back into a repository."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from guard.system import relative_path
from guard.undo.losses.changes import IndexChange, RefChange, Repo
from guard.undo.restore.plan import UndoError
from guard.undo.restore.repository import Repository
from guard.undo.scan.state import STASH, SYMBOLIC
from guard.undo.store.objects import Objects
from guard.world.git import GitFailed

_REASON = ("-m", "guard restore")
_MARKS = {"h": ("--assume-unchanged",), "S": ("--skip-worktree",), "s": ("--assume-unchanged", "--skip-worktree")}
_NO_BASE = "the older history that it builds on is not in the repository; run git fetch there, then restore again"


def make_skeleton(record: Repo) -> None:
    """The least that git takes for a repository. Its settings come back as files."""
    for name in ("objects", "refs"):
        os.makedirs(f"{record.shared_folder}/{name}", exist_ok=True)
    os.makedirs(record.git_folder, exist_ok=True)
    if not os.path.exists(f"{record.git_folder}/HEAD"):
        Path(record.git_folder, "HEAD").write_bytes(os.fsencode(f"{record.before.head}\n"))


def is_whole(repo: Repository, shas: Iterable[str]) -> bool:
    names = [sha for sha in shas if sha and not sha.startswith(SYMBOLIC)]
    listing = "".join(f"{sha}\n" for sha in names)
    try:
        return (
            not names or repo.run("rev-list", "--quiet", "--objects", "--stdin", "--not", "--all", feed=listing) == ""
        )
    except GitFailed:
        return False


def unpack(repo: Repository, record: Repo, needed: Sequence[str], spare_packs: Iterable[str], objects: Objects) -> None:
    """Give git the saved commits and staged content. Their base may since have gone too, into another snapshot."""
    for packs in (record.packs, spare_packs):
        if is_whole(repo, needed):
            return
        for digest in filter(objects.intact, packs):
            repo.run("index-pack", "--stdin", feed=objects.read(digest) or b"")


def stage(repo: Repository, changes: Sequence[IndexChange]) -> None:
    """All of one repository's rows go in with one write of its index."""
    nothing = "0" * len(repo.run("hash-object", "--stdin").strip())
    rows = [(row, relative_path(change.path, repo.root)) for change in changes for row in change.after]
    # Clearing a path first also drops the stages of a conflict.
    lines = [f"0 {nothing}\t{relative_path(change.path, repo.root)}" for change in changes]
    lines += [f"{row[2:]}\t{name}" for row, name in rows if row[0] != "N"]
    repo.run("update-index", "-z", "--index-info", feed=_listing(lines))
    for tag, options in _MARKS.items():
        for option in options if any(row[0] == tag for row, _ in rows) else ():
            repo.run("update-index", option, "-z", "--stdin", feed=_listing(n for row, n in rows if row[0] == tag))
    if to_add := [name for row, name in rows if row[0] == "N" and os.path.lexists(f"{repo.root}/{name}")]:
        options = ("--intent-to-add", "--force", "--pathspec-file-nul", "--pathspec-from-file=-")
        repo.run("--literal-pathspecs", "add", *options, feed=_listing(to_add))


def move_ref(repo: Repository, change: RefChange) -> None:
    new = change.after
    if not is_whole(repo, [new]):
        raise UndoError(_NO_BASE)
    if new.startswith(SYMBOLIC):
        repo.run("symbolic-ref", *_REASON, "HEAD", new.removeprefix(SYMBOLIC))
    elif change.ref == "HEAD":
        repo.run("update-ref", "--no-deref", *_REASON, "HEAD", new)
    elif not new:
        repo.run("update-ref", "-d", change.ref, change.before)
    elif repo.ask("rev-parse", "--quiet", "--verify", change.ref) != new:  # it may have come back as a file
        repo.run("update-ref", *_REASON, change.ref, new, change.before)


def restack(repo: Repository, changes: Sequence[RefChange]) -> None:
    """Each stash returns to its old place in the list, so those above it are taken off and put on again."""
    if not is_whole(repo, (change.after for change in changes)):
        raise UndoError(_NO_BASE)
    present = [tuple(stash.split(" ", 1)) for stash in reversed(Repository(repo.root, repo.world).stashes)]
    going = {change.before for change in changes}
    wanted = [stash for stash in present if stash[0] not in going]
    for change in sorted(changes, key=lambda change: change.position):
        if change.after and all(stash[0] != change.after for stash in wanted):
            wanted.insert(change.position, (change.after, change.label or "restored by Guard"))
    shared = next((n for n, pair in enumerate(zip(present, wanted, strict=False)) if pair[0] != pair[1]), None)
    shared = min(len(present), len(wanted)) if shared is None else shared
    for _ in present[shared:]:
        repo.run("stash", "drop", "--quiet")
    for sha, label in wanted[shared:]:
        repo.run("update-ref", "--create-reflog", "-m", label, STASH, sha)


def _listing(lines: Iterable[str]) -> str:
    return "".join(f"{line}\0" for line in lines)
