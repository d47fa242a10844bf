"""Reads git objects from a repository or, where it has lost them or is gone, from the packs in the store."""

from __future__ import annotations

import os
import time

from guard.paths import child, parent, repo_root
from guard.store.files import NEVER
from guard.system import real_path
from guard.world import git
from guard.world.status import row_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from guard.undo.losses.changes import Repo
    from guard.undo.scan.state import FileVersion
    from guard.undo.store.objects import Objects
    from guard.world import World

_SHA256_LENGTH = 64


class GitObjects:
    """Use it in a `with` block. It changes nothing in the repository, whose own files may be among those `saved`."""

    def __init__(
        self, world: World, objects: Objects, repo: Repo, deadline: float = NEVER, saved: Sequence[FileVersion] = ()
    ) -> None:
        self._saved = saved
        self._world, self._objects, self._repo, self._deadline = world, objects, repo, deadline
        self._scratch = ""

    def __enter__(self) -> GitObjects:
        return self

    def __exit__(self, *_: object) -> None:
        if self._scratch:
            self._folder.cleanup()

    def run(self, *args: str, feed: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes:
        root = self._repo.root
        is_there = repo_root(root) == root and os.path.isdir(f"{git.folders_of(self._world, root)[1]}/objects")
        if is_there and not self._scratch:
            try:
                return self._git(root, *args, feed=feed, variables=variables)
            except git.GitFailed as error:
                if error.status is None or not self._repo.packs:
                    raise
        self._unpack()
        lender = f"{self._scratch}/.git" if is_there else self._repo.shared_folder
        borrowed = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{lender}/objects"', **(variables or {})}
        return self._git(root if is_there else self._scratch, *args, feed=feed, variables=borrowed)

    def rows_between(self, old: str, new: str) -> dict[str, tuple[str, str]]:
        """The index rows that two commits have for each path in which they differ. Either may be empty."""
        if old == new:
            return {}
        nothing = "" if old and new else self.run("hash-object", "-t", "tree", "--stdin").decode().strip()
        fields = os.fsdecode(self.run("diff-tree", "-r", "-z", "--no-renames", old or nothing, new or nothing))
        found = {}
        words = fields.split("\0")
        for description, name in zip(words[:-1:2], words[1::2], strict=True):
            old_mode, new_mode, old_sha, new_sha, _ = description[1:].split(" ")
            found[child(self._repo.root, name)] = row_for(old_mode, old_sha), row_for(new_mode, new_sha)
        return found

    def _unpack(self) -> None:
        if self._scratch:
            return
        import tempfile

        self._folder = tempfile.TemporaryDirectory(prefix="guard-undo-", ignore_cleanup_errors=True)
        self._scratch = real_path(self._folder.name)
        is_sha256 = len(self._repo.before.commit) == _SHA256_LENGTH
        self._git(self._scratch, "init", "--template=", *(["--object-format=sha256"] if is_sha256 else []))
        for entry in self._saved:
            name = entry.path.removeprefix(self._repo.shared_folder)
            if entry.digest and name.startswith("/objects/"):
                os.makedirs(parent(f"{self._scratch}/.git{name}"), exist_ok=True)
                with open(f"{self._scratch}/.git{name}", "wb") as file:
                    file.writelines(self._objects.chunks(entry.digest))
        for digest in filter(self._objects.intact, self._repo.packs):
            self._git(self._scratch, "index-pack", "--stdin", feed=self._objects.read(digest) or b"")

    def _git(self, folder: str, *args: str, feed: bytes = b"", variables: Mapping[str, str] | None = None) -> bytes:
        seconds = min(git.PATIENT, self._deadline - time.monotonic())
        return git.run(folder, *args, env=self._world.env, feed=feed, timeout=seconds, variables=variables)
