"""A file as it was before a call."""

from __future__ import annotations

from guard.lean.record import Record
from guard.paths import below, within
from guard.reports.differences import DiffReader
from guard.undo.log.history import History
from guard.undo.log.operation import Operation
from guard.undo.losses.changes import FileChange, Repo
from guard.undo.losses.git_objects import GitObjects
from guard.undo.restore.contents import Contents
from guard.undo.restore.plan import CORRUPT, UndoError
from guard.undo.scan.state import FileVersion, FolderState
from guard.undo.store.formats import Damaged
from guard.world import lines
from guard.world.git import GitFailed


class OldFile(Record):
    path: str
    version: FileVersion


def before(history: History, operation: Operation, name: str, contents: Contents) -> OldFile:
    """Raises `UndoError` with the reason if it cannot be shown. Its content is then at hand in `contents`."""
    found = _change_to(history, operation, name, contents)
    if found is None:
        advice = f"To see which calls changed it, run: guard history {name}"
        raise UndoError(f"Call {operation.id} did not record {name}. {advice}")
    change, repos = found
    pretty = history.world.pretty(change.path)
    if DiffReader(contents, history.policy).is_secret(change.path):
        raise UndoError(f"{pretty} is a secret, so it is not shown. To bring it back: guard undo {operation.id} {name}")
    contents.fetch([change], repos)
    version = contents.real(change.before)
    if version.kind == "absent":
        raise UndoError(f"{pretty} did not exist before call {operation.id}.")
    if version.kind not in ("file", "database"):
        why = {"folder": "it is a folder", "link": f"it was a link to {version.target}"}.get(version.kind)
        raise UndoError(f"{pretty} cannot be shown: {why or 'Guard has no copy of it'}.")
    if not contents.is_sound(version):
        raise UndoError(f"{pretty} cannot be shown: {CORRUPT}.")
    return OldFile(change.path, version)


def readable(old: OldFile, reader: DiffReader, contents: Contents) -> str | None:
    """With secret values masked; None for what is not text, or is very large."""
    data = contents.text(old.version) if old.version.size <= lines.MAX_TEXT else None
    return None if data is None else reader.masked(data)


def _change_to(
    history: History, operation: Operation, name: str, contents: Contents
) -> tuple[FileChange, tuple[Repo, ...]] | None:
    """A file that the call left alone is looked up in the checkpoint before it, and then in git."""
    paths, changes = list(history.readings(name, operation)), history.changes(operation)
    by_path = {file.path: file for file in changes.files}
    if changed := next((by_path[path] for path in paths if path in by_path), None):
        return changed, changes.repos
    try:
        state = history.store.state(operation.before)
    except Damaged:
        return None
    for path in paths:
        if path in state.files:
            return FileChange(state.files[path], state.files[path]), ()
        if committed := _committed(path, state, contents):
            return committed
    absent = FileVersion(paths[0], "absent")
    return (FileChange(absent, absent), ()) if state.covers(paths[0]) else None


def _committed(path: str, state: FolderState, contents: Contents) -> tuple[FileChange, tuple[Repo, ...]] | None:
    root = max((root for root in state.repos if within(path, root)), key=len, default="")
    if not root or path == root:
        return None
    known = state.repos[root]
    repo = Repo(root, known.git_folder, known.shared_folder, packs=known.packs.files)
    try:
        with GitObjects(contents.world, contents.objects, repo) as source:
            row = source.run("--literal-pathspecs", "ls-tree", known.checkout.commit, "--", below(root, path))
    except GitFailed:
        return None
    if len(fields := row.decode(errors="replace").split()) < 3:
        return None
    version = FileVersion(path, "blob" if fields[1] == "blob" else "folder", int(fields[0], 8), target=fields[2])
    return FileChange(version, version, root), (repo,)
