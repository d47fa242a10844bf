"""Puts the content of any version within reach: from the store, from git, or from the disk as it is now."""

from __future__ import annotations

import os
import stat
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from guard.paths import below, parent, split_root, upwards, within
from guard.system import lstat, read_link, real_path
from guard.undo.log.history import History
from guard.undo.losses import tables
from guard.undo.losses.changes import FileChange, Rename, Repo
from guard.undo.losses.git_objects import GitObjects
from guard.undo.scan import database
from guard.undo.scan.copying import SQLITE_MAGIC
from guard.undo.scan.state import FileVersion
from guard.undo.store.objects import digest_of, file_chunks, pour
from guard.world import World, git, lines, writers

_KINDS = {stat.S_IFDIR: "folder", stat.S_IFLNK: "link", stat.S_IFREG: "file"}
_PLAIN_INDEX = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.hooksPath=/dev/null")
_COMPARING_SECONDS = 30


class Contents:
    """Use it in a `with` block. What it fetches lies in a private temp folder until the block ends."""

    def __init__(self, history: History) -> None:
        self.world = World(history.world.cwd, history.world.env)  # the caller's may remember a disk that has changed
        self.world.project, self.objects = history.world.project, history.store.objects
        self.renames: list[Rename] = []  # planned, and seen as made by `look`
        self._fetched: dict[tuple[str, int, str], FileVersion] = {}
        self._files: dict[str, str] = {}  # digest -> where it lies, for content that is at hand outside the store

    def __enter__(self) -> Contents:
        return self

    def __exit__(self, *_: object) -> None:
        if "_folder" in vars(self):
            self._folder.cleanup()

    def fetch(self, changes: Iterable[FileChange], repos: Iterable[Repo]) -> None:
        """Have git write out the blobs of these changes as it would check them out."""
        wanted: dict[str, set[FileVersion]] = {}
        gits_own = []
        for change in changes:
            gits_own += [change.before] if change.is_gits_own else []
            unread = (each for each in (change.before, change.after) if self.real(each).kind == "blob")
            wanted.setdefault(change.repo, set()).update(unread)
        known = {repo.root: repo for repo in repos}
        for root, blobs in wanted.items():
            with GitObjects(self.world, self.objects, known.get(root, Repo(root)), saved=gits_own) as source:
                while blobs:  # an index has room for one version of a path, and not for a file under a file
                    batch = _compatible(blobs)
                    blobs -= set(batch)
                    self._check_out(batch, root, source)

    def real(self, version: FileVersion) -> FileVersion:
        """A blob as the file that it stands for. It stays a blob if git no longer has it."""
        found = self._fetched.get((self.locate(version.path) or version.path, version.mode, version.target))
        found = found or self._fetched.get((version.path, version.mode, version.target))
        return found.replace(path=version.path) if found and version.kind == "blob" else version

    def locate(self, path: str) -> str:
        """Where that lies now which will be at `path` after the renames; empty if nothing will."""
        for rename in reversed(self.renames):
            if within(path, rename.landing):
                path = rename.path + path[len(rename.landing) :]
            elif within(path, rename.path):
                return ""
        return path

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.locate(path))

    def server_above(self, path: str) -> str:
        world = self.world

        def is_server(folder: str) -> bool:
            return world.remember(("server", folder), lambda: writers.is_server_folder(folder, world.entries(folder)))

        return next(filter(is_server, upwards(path)), "")

    def look(self, path: str, like: FileVersion | None = None) -> FileVersion | None:
        """What is at a path now; None for a pipe, a device or a file that cannot be read.

        A file that is still `like` one that was too large to save is not read.
        """
        place = self.locate(path)
        try:
            facts = lstat(place)
            if real_path(parent(place)) != parent(place):
                return FileVersion(path, "absent")
            kind, mode = _KINDS.get(stat.S_IFMT(facts.st_mode)), stat.S_IMODE(facts.st_mode)
            if kind == "link":
                return FileVersion(path, "link", target=read_link(place))
            if kind != "file":
                return FileVersion(path, "folder", mode) if kind else None
            found = FileVersion(path, "uncopied", mode, facts.st_mtime_ns, facts.st_size)
            return found if like and like.kind == "uncopied" and like.holds_same(found) else self._read(found, place)
        except (FileNotFoundError, NotADirectoryError):
            return FileVersion(path, "absent")
        except OSError:
            return None

    def chunks(self, version: FileVersion) -> Iterator[bytes]:
        place = self._files.get(version.digest)
        return file_chunks(place) if place else self.objects.chunks(version.digest)

    def text(self, version: FileVersion) -> bytes | None:
        """Empty for no file; None for one that is not text, is very large or was not saved."""
        version = self.real(version)
        if version.kind == "link":
            return f"-> {version.target}\n".encode(errors="replace")
        if version.kind != "file" or version.size > lines.MAX_TEXT:
            return None if version.has_content or version.lacks_copy else b""
        try:
            data = b"".join(self.chunks(version))
        except OSError:
            return None
        return data if lines.is_text(data) else None

    def file_of(self, version: FileVersion) -> str:
        if version.digest not in self._files:
            self._files[version.digest] = self._kept(self.chunks(version))
        return self._files[version.digest]

    def is_sound(self, version: FileVersion) -> bool:
        return version.digest in self._files or self.objects.intact(version.digest)

    def merged(self, current: FileVersion, base: FileVersion, old: FileVersion) -> FileVersion | None:
        """`current` without the change from `old` to `base`; None if they conflict or are not all text files."""
        if any(each.kind != "file" for each in (current, base, old)) or not all(map(self.is_sound, (base, old))):
            return None
        ours = self.file_of(current) if self.is_sound(current) else self.locate(current.path)
        files = (ours, self.file_of(base), self.file_of(old))
        try:
            data = git.run(
                split_root(self.world.home)[0],
                "merge-file",
                "--stdout",
                "--quiet",
                *files,
                env=self.world.env,
                timeout=git.PATIENT,
            )
        except git.GitFailed:
            return None
        self._files[digest_of(data)] = self._kept([data])
        return current.replace(digest=digest_of(data), size=len(data))

    def lost_tables(self, change: FileChange, whatever_its_cost: bool) -> list[str]:
        """The tables that a change to a database destroyed."""

        def find() -> list[str]:
            old, new = (tables.counts(each, self.objects) for each in (change.before, change.after))
            if gutted := tables.gutted(old, new, tables.MANY_ROWS if change.author == "live" else 1):
                return gutted
            changed = tables.rows_changed(
                change.before, change.after, self.objects, time.monotonic() + _COMPARING_SECONDS
            )
            return [name for name, gone in changed.items() if 2 * gone > old[name] or new[name] < old[name]]

        if not (change.cost != "none" or whatever_its_cost) or change.after.kind == "uncopied":
            return []
        is_readable = all(self.is_sound(each) for each in (change.before, change.after) if each.digest)
        return self.world.remember(("tables", change.before.digest, change.after.digest), find) if is_readable else []

    def _read(self, version: FileVersion, place: str) -> FileVersion:
        with open(place, "rb") as file:
            is_database = file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC
        if is_database:
            with suppress(OSError), self.objects.draft() as draft:  # as a scan sees it, with its journal played in
                if (counts := database.copy(place, draft, float("inf"), 0.1)[0]) is not None:
                    return version.replace(
                        kind="database", digest=pour(file_chunks(draft.path), version.size), tables=counts
                    )
        return version.replace(kind="file", digest=pour(file_chunks(place), version.size))

    @cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="guard-undo-")

    def _kept(self, chunks: Iterable[bytes]) -> str:
        with tempfile.NamedTemporaryFile(dir=self._folder.name, delete=False) as file:
            file.writelines(chunks)
        return file.name

    def _check_out(self, blobs: list[FileVersion], root: str, source: GitObjects) -> None:
        folder = real_path(tempfile.mkdtemp(dir=self._folder.name))
        variables = {"GIT_INDEX_FILE": f"{folder}.index"}
        rows = "".join(f"{entry.mode:o} {entry.target}\t{below(root, entry.path)}\0" for entry in blobs)
        with suppress(git.GitFailed):  # it writes what it has, and the rest stay blobs
            source.run(*_PLAIN_INDEX, "update-index", "-z", "--index-info", feed=os.fsencode(rows), variables=variables)
            source.run(*_PLAIN_INDEX, "checkout-index", "--all", "--force", f"--prefix={folder}/", variables=variables)
        for blob in blobs:
            found = self.look(folder + blob.path[len(root) :])
            if found and found.has_content:
                self._files.update({found.digest: found.path} if found.digest else {})
                self._fetched[blob.path, blob.mode, blob.target] = found.replace(mtime_ns=0)


def _compatible(blobs: set[FileVersion]) -> list[FileVersion]:
    batch = {entry.path: entry for entry in blobs}
    folders = {path[:at] for path in batch for at, char in enumerate(path) if char == "/"}
    return [entry for path, entry in batch.items() if path not in folders]
