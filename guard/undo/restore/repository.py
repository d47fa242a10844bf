"""Runs git in one repository during a restore."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cached_property

from guard.paths import child, repo_root
from guard.system import real_path, relative_path
from guard.undo.scan.repository import read_refs
from guard.undo.scan.state import SYMBOLIC, Checkout
from guard.world import World, git

_MAX_PATHSPECS = 64  # beyond this, reading the whole index is quicker than matching
_NO_HOOKS = ("-c", "core.hooksPath=/dev/null")


class Repository:
    """What it remembers, it remembers from the first time of asking."""

    def __init__(self, root: str, world: World, leaving: Collection[str] = ()) -> None:
        """`leaving` are the work trees that the same restore removes."""
        self.root, self.world, self._leaving = root, world, leaving

    @cached_property
    def exists(self) -> bool:
        """If not, git would find another repository here, or none."""
        is_root = real_path(self.root) == self.root == repo_root(self.root)
        return is_root and os.path.exists(f"{git.folders_of(self.world, self.root)[0]}/HEAD")

    @cached_property
    def checkout(self) -> Checkout:
        commit = self.ask("rev-parse", "--quiet", "--verify", "HEAD") or ""
        branch = self.ask("symbolic-ref", "--quiet", "HEAD")
        return Checkout(SYMBOLIC + branch if branch else commit, commit)

    @cached_property
    def _refs_and_stashes(self) -> tuple[dict[str, str], tuple[str, ...]]:
        return read_refs(self.run) if self.exists else ({}, ())

    @property
    def refs(self) -> dict[str, str]:
        return self._refs_and_stashes[0]

    @property
    def stashes(self) -> tuple[str, ...]:
        return self._refs_and_stashes[1]

    def run(self, *args: str, feed: str | bytes = "") -> str:
        """Raises `GitFailed` with git's complaint."""
        data = os.fsencode(feed)
        return os.fsdecode(git.run(self.root, *_NO_HOOKS, *args, env=self.world.env, feed=data, timeout=git.PATIENT))

    def ask(self, *args: str) -> str | None:
        """The answer without its last newline; None when git says no."""
        try:
            return self.run(*args).removesuffix("\n") if self.exists else None
        except git.GitFailed:
            return None

    def index_rows(self, paths: Collection[str]) -> dict[str, tuple[str, ...]]:
        """What the index says of each path now."""
        names = [relative_path(path, self.root) for path in paths] if len(paths) <= _MAX_PATHSPECS else []
        rows: dict[str, tuple[str, ...]] = dict.fromkeys(paths, ())
        listing = self.run("--literal-pathspecs", "ls-files", "-vsz", "--", *names) if paths and self.exists else ""
        for row, _, name in (line.partition("\t") for line in listing.split("\0")[:-1]):
            if (path := child(self.root, name)) in rows:
                rows[path] += (row,)
        return rows

    def descends(self, later: str, earlier: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", earlier, later) is not None

    def holds(self, commit: str) -> bool:
        """Whether a branch, a tag or HEAD leads to the commit."""
        return self.ask("rev-list", "--max-count=1", commit, "--not", "--exclude=refs/stash", "--all", "--") == ""

    def is_checked_out_elsewhere(self, ref: str) -> bool:
        return self.ask("for-each-ref", "--format=%(worktreepath)", ref) not in (None, "", self.root, *self._leaving)
