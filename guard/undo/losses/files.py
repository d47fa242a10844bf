"""What a call's changes to files cost: work that neither git nor another file holds, and that was not mere scratch."""

from __future__ import annotations

import time

from guard.paths import below, parent
from guard.undo.losses.authorship import BYTES_A_LINE, SCRATCH_LINES, Authorship
from guard.undo.scan import packing
from guard.undo.store import formats
from guard.undo.store.objects import digest_of
from guard.world import git, lines, regenerable
from guard.world.unsaved import ignored_among

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.undo.log.operation import Operation
    from guard.undo.losses.authorship import Writing
    from guard.undo.losses.changes import Changes, Cost, FileChange
    from guard.undo.scan.state import FileVersion, FolderState
    from guard.undo.store.folder import Store
    from guard.world import World

_MAX_COMPARED_DATABASE = 16 << 20  # bytes; of a larger one only the rows are counted
_LARGE_CUT = 20  # lines: an edit that takes out this many, and most of the unsaved ones, is no longer routine
_MAX_READ = 500  # files; past this, one that is gone counts as removed and any other as edited
_NOT_WORDS = bytes(byte if chr(byte).isalnum() or byte > 127 else 32 for byte in range(256))


class FileCosts:
    """`in_git` are the blobs that git has gained."""

    def __init__(
        self, changes: Changes, operation: Operation, before: FolderState, world: World, store: Store, in_git: set[str]
    ) -> None:
        self._files, self._turn, self._before, self._in_git = changes.files, operation.turn, before, in_git
        self._world, self._store, self._objects, self._deadline = world, store, store.objects, store.deadline - 0.3
        self._edited = frozenset(store.get(formats.FOOTPRINT, operation.footprint).edited)
        self._command = operation.command
        self._scratch: dict[str, int] = {}  # lines of this turn's own output that went with each file
        self._new_lines: set[bytes] | None = None

    def of_all(self) -> dict[str, Cost]:
        moved = {file.after.content for file in self._files if file.after.has_content}
        suspects = [file for file in self._files if file.before.content not in moved and self._may_have_cost(file)]
        ignored = self._ignored(suspects)
        suspects = [file for file in suspects if not self._is_output(file, ignored)]
        texts = [
            file for file in suspects[:_MAX_READ] if file.before.size <= lines.MAX_TEXT and not file.before.ignored
        ]
        versions = self._versions_in_git(texts)
        costs = {
            file.path: self._cost(file, versions.get(file.path, [b""]), is_read=number < _MAX_READ)
            for number, file in enumerate(suspects)
        }
        if sum(self._scratch.values()) > SCRATCH_LINES:
            costs |= dict.fromkeys(self._scratch, "removed")
        for file in suspects[:_MAX_READ]:
            writing = self._writing(file.before) if file.path in ignored and costs[file.path] != "none" else None
            if writing and not writing.base:  # such as what a test run leaves behind
                costs[file.path] = "none" if writing.turn == self._turn else "edited"
        return costs

    def _may_have_cost(self, file: FileChange) -> bool:
        old, new = file.before, file.after
        if old.kind == "unseen":
            return not new.is_folder
        if old.kind in ("blob", "folder", "absent") or file.is_gits_own or not (old.size or old.target):
            return False
        if old.kind == "file" and new.size > old.size and self._begins_with(new, old):
            return False
        return (
            not self._in_git or self._objects.git_name(old.digest, old.size, like=min(self._in_git)) not in self._in_git
        )

    def _begins_with(self, new: FileVersion, old: FileVersion) -> bool:
        text = self._objects.read(new.digest) if new.size <= lines.MAX_TEXT else None
        return text is not None and digest_of(text[: old.size]) == old.digest

    def _ignored(self, files: list[FileChange]) -> set[str]:
        """A file that a call named was saved before git had listed it."""
        known = {file.path for file in files if file.before.ignored}
        doubtful = (file for file in files if file.path not in known)
        world = self._world
        asked = [
            f.path for f in doubtful if regenerable.in_output(world, f.path, self._root(f)) or self._writing(f.before)
        ]
        return known | ignored_among(world, asked)

    def _is_output(self, file: FileChange, ignored: set[str]) -> bool:
        root = self._root(file)
        unversioned = self._world.repo_of(root) is None
        return regenerable.is_regenerable(self._world, file.path, root, ignored=unversioned or file.path in ignored)

    def _root(self, file: FileChange) -> str:
        world = self._world
        fallback = world.project if world.in_project(file.path) else parent(file.path)
        return file.repo or world.repo_of(parent(file.path)) or fallback

    def _writing(self, version: FileVersion) -> Writing | None:
        """How the agent wrote this content; None if it is the user's."""
        return self._world.remember(
            ("writing", version.path), lambda: self._authorship.of(version.path, version.digest)
        )

    @property
    def _authorship(self) -> Authorship:
        return self._world.remember("authorship", lambda: Authorship(self._store, self._world.project))

    def _versions_in_git(self, files: list[FileChange]) -> dict[str, list[bytes]]:
        """HEAD's version or an empty one, what is staged now, and the sides of a conflict."""
        found: dict[str, list[bytes]] = {}
        for root in dict.fromkeys(map(self._root, files)):
            repo = self._before.repos.get(root)
            commit = repo.checkout.commit if repo else ""
            names = {}
            for file in (file for file in files if self._root(file) == root):
                name = below(root, file.path)
                sides = packing.blobs_in(row for row in repo.index.get(file.path, ()) if row[0] == "M") if repo else ()
                names[file.path] = [f"{commit or 'HEAD'}:{name}", *(f":{stage}:{name}" for stage in range(4)), *sides]
            try:
                asked = [name for each in names.values() for name in each] if self._world.repo_of(root) == root else []
                held = lines.blobs(self._world, root, asked)
            except git.GitFailed:
                continue
            found |= {
                path: [held.get(each[0], b""), *filter(None, map(held.get, each[1:]))] for path, each in names.items()
            }
        return found

    def _cost(self, file: FileChange, versions: list[bytes], *, is_read: bool) -> Cost:
        old, new = file.before, file.after
        if old.kind == "unseen":
            return "removed"
        if old.kind == new.kind == "database":
            return self._database_cost(file)
        is_read = is_read and time.monotonic() < self._deadline
        old_text, new_text = (self._text(version) if is_read else None for version in (old, new))
        if old_text is not None and old_text.replace(b"\r\n", b"\n") in (v.replace(b"\r\n", b"\n") for v in versions):
            return "none"
        if old_text is None or new_text is None or not lines.is_text(old_text) or not lines.is_text(new_text):
            return self._opaque_cost(old, new, self._writing(old) if is_read else None)
        if new.has_content and file.author == "meanwhile" and self._authorship.maker_of(old) == self._command:
            return "none"  # the command has written its own output anew
        if file.is_in_git and new_text != versions[0]:  # it may be the work, edited further and then committed
            versions = [text for text in versions if text != new_text]
        is_discarded = not new.has_content or not new_text.strip() or new_text in versions
        return self._text_cost(old, old_text, None if is_discarded else new_text, versions)

    def _database_cost(self, file: FileChange) -> Cost:
        from guard.undo.losses import tables

        old, new, is_named = file.before, file.after, file.author == "named"
        counts = tables.counts(old, self._objects)
        if tables.gutted(counts, tables.counts(new, self._objects), tables.MANY_ROWS if file.author == "live" else 1):
            return "removed"
        if file.author not in ("named", "meanwhile") or (old.size > _MAX_COMPARED_DATABASE and not is_named):
            return "none"
        changed = tables.rows_changed(old, new, self._objects, min(self._deadline, time.monotonic() + 1))
        fewest = 1 if is_named else tables.MANY_ROWS
        if any(2 * gone > counts[table] and gone >= fewest for table, gone in changed.items()):
            return "removed"
        return "edited" if any(changed.values()) else "none"

    def _opaque_cost(self, old: FileVersion, new: FileVersion, writing: Writing | None) -> Cost:
        """For a link, or a file that is binary, very large or not read."""
        is_discarded = not new.has_content or new.kind == "blob" or 2 * new.size < old.size
        if writing is None or writing.base:
            return "removed" if is_discarded else "edited"
        if is_discarded and writing.turn != self._turn:
            return "removed"
        if is_discarded:
            self._scratch[old.path] = old.size // BYTES_A_LINE
        return "none"

    def _text_cost(self, version: FileVersion, old: bytes, new: bytes | None, versions: list[bytes]) -> Cost:
        """`new` is None when the file was deleted, emptied or put back to a version that git holds."""
        path, writing = version.path, self._writing(version)
        held = [line for version in versions for line in lines.lines_of(version)]
        unsaved = lines.without(lines.lines_of(old), held)
        gone = lines.without(unsaved, lines.without(lines.lines_of(new or b""), held))
        if new is None:
            gone = [line for line in gone if line not in self._lines_written()]
        users = set(lines.lines_of(self._base(writing.base, old) if writing else old))
        if users_gone := [line for line in gone if line in users]:
            users_unsaved = [line for line in unsaved if line in users]
            return "removed" if new is None or self._is_drastic(path, old, new, users_gone, users_unsaved) else "edited"
        if writing is None:  # all that its unsaved change did was to take lines out
            return "edited" if new is None and not unsaved and not _has_markers(old) else "none"
        earlier = set(lines.lines_of(self._base(writing.turn_base, old) if writing.turn == self._turn else old))
        from_earlier_turns = [line for line in gone if line in earlier]
        if new is not None:
            is_rewritten = len(from_earlier_turns) > SCRATCH_LINES and 2 * len(from_earlier_turns) > len(unsaved)
            return "edited" if is_rewritten else "none"
        if from_earlier_turns and path not in self._edited:
            return "removed"
        if gone and path not in self._edited:
            self._scratch[path] = len(gone)
        return "none"

    def _is_drastic(self, path: str, old: bytes, new: bytes, gone: list[bytes], unsaved: list[bytes]) -> bool:
        """An edit replaces lines and a formatter moves words about, while a wipe leaves little of either."""
        if path in self._edited:
            cut = len(lines.lines_of(old)) - len(lines.lines_of(new))
            return cut >= _LARGE_CUT and 2 * len(gone) > len(unsaved)
        words = _words(b" ".join(unsaved))
        return 2 * len(words - _words(new)) >= max(1, len(words))

    def _lines_written(self) -> set[bytes]:
        """The lines that the call put into files, where those of a deleted one may have gone."""
        if self._new_lines is None:
            self._new_lines = set()
            for file in [file for file in self._files if file.after.digest][:_MAX_READ]:
                old, new = (lines.lines_of(self._text(version) or b"") for version in (file.before, file.after))
                self._new_lines.update(lines.without(new, old))
        return self._new_lines

    def _base(self, digest: str, otherwise: bytes) -> bytes:
        """An earlier version. If it has been pruned, all that the file held counts as older."""
        text = self._objects.read(digest) if digest else b""
        return otherwise if text is None else text

    def _text(self, entry: FileVersion) -> bytes | None:
        if not entry.has_content or entry.kind == "blob":
            return b""
        return self._objects.read(entry.digest) if entry.kind == "file" and entry.size <= lines.MAX_TEXT else None


def _words(text: bytes) -> set[bytes]:
    return set(text.translate(_NOT_WORDS).split())


def _has_markers(text: bytes) -> bool:
    return b"\n=======" in text and b"<<<<<<<" in text
