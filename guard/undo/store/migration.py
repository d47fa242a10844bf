"""Turns snapshots of formats 1 and 2 into operations with the same ids. No other module knows those formats.

The old files go only once the new ones are on the disk, so a migration that is killed simply runs again.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from guard.model import Gap, Request
from guard.paths import parent, repo_root
from guard.store import pending
from guard.store.files import NEVER, Lock, check_time, paths_in, write_atomically
from guard.system import sync
from guard.undo.log import book, calls
from guard.undo.log.operation import Operation
from guard.undo.losses.changes import Changes, FileChange, IndexChange, RefChange, Repo
from guard.undo.scan.footprint import Footprint
from guard.undo.scan.state import STASH, Checkout, FileVersion, FolderState, GitState, Packs
from guard.undo.store import formats
from guard.undo.store.folder import Store
from guard.undo.store.formats import Damaged

Old = dict[str, Any]
_KINDS: Old = {"automatic": "call", "manual": "backup", "before-restore": "undo"}
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
_LEFTOVERS = ("manifests", "objects", "states", "outcomes", "open")
_SPENT = ("authors.lock", "close.lock", "promise.lock", "publish.lock", "tally.json")


def migrate(store: Store, deadline: float = NEVER) -> dict[str, str]:
    """Gives the ids of the old snapshots that cannot be opened, with the reason. Those stay where they are."""
    if not any(os.path.isdir(f"{store.folder}/{name}") for name in _LEFTOVERS):
        return {}
    with suppress(OSError), store.in_use(), Lock(f"{store.folder}/migration", deadline=deadline):
        return _migrate(store, deadline)
    return {f"{store.folder}/manifests": "the snapshots of an earlier release could not be converted; free some room"}


def _migrate(store: Store, deadline: float) -> dict[str, str]:
    names = (os.path.basename(path).split(".") for path in paths_in(f"{store.folder}/outcomes"))
    marks = {parts[0]: parts[1] for parts in names if len(parts) == 3}
    for path in paths_in(f"{store.folder}/objects"):
        with suppress(FileExistsError):
            _link(path, store.objects.path(os.path.basename(path)))
    operations, damaged = {}, {}
    for path in paths_in(f"{store.folder}/manifests"):
        check_time(deadline)
        try:
            operations[path] = _operation(_snapshot_in(Path(path).read_bytes(), store), marks, store)
        except (Damaged, *_MALFORMED) as error:
            damaged[Path(path).stem] = str(error) if isinstance(error, Damaged) else "its manifest is unreadable"
    for checkpoint in Path(store.folder).glob("open/*/*.open"):
        with suppress(*_MALFORMED):
            _reopen(checkpoint, store)
    taken_back = {each for operation in operations.values() if operation.is_whole for each in operation.undoes}
    passed = [
        op for op in operations.values() if marks.get(op.id) in ("restored", "passed") and op.id not in taken_back
    ]
    store.objects.sync(name for name in os.listdir(store.objects.folder) if len(name) == 64)
    with store.turn():
        for operation in sorted(
            (*operations.values(), *map(_passing, passed)), key=lambda operation: operation.recorded
        ):
            book.append(store, operation)
        store.set_totals(store.totals().replace(pruned=0.0))
    for path in (*paths_in(store.logs), store.logs):
        sync(path)
    for path in (*operations, *(f"{store.folder}/{name}" for name in _SPENT)):
        Path(path).unlink(missing_ok=True)
    for name in _LEFTOVERS[2 * bool(damaged) :]:
        shutil.rmtree(f"{store.folder}/{name}", ignore_errors=True)
    return damaged


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except PermissionError:  # the file system has no hard links
        write_atomically(target, Path(source).read_bytes())


def _snapshot_in(data: bytes, store: Store) -> Old:
    stored = json.loads(data)
    if stored["checksum"] != hashlib.sha256(json.dumps(stored["snapshot"]).encode()).hexdigest():
        raise Damaged("its manifest does not match its checksum")
    snapshot: Old = _from_format_1(stored["snapshot"], store) if stored["version"] == 1 else stored["snapshot"]
    for repo in snapshot.get("repos", ()):
        repo["packs"] = {**repo.get("packs", {}), **_pack_of(repo.get("blobs", ()), snapshot, store)}
    return snapshot


def _from_format_1(body: Old, store: Store) -> Old:
    """As format 2 has it. Format 1 held only what a call was about to destroy."""
    rows: dict[tuple[str, str], list[str]] = {}
    for line in body["staged"]:
        row = [] if line["mode"] == "0" else [f"H {line['mode']} {line['sha']} {line.get('stage', '0')}"]
        rows.setdefault((line["repo"], line["path"]), []).extend(row)

    def objects(parts: list[Old], root: str) -> Old:
        return {part["digest"]: part["size"] for part in parts if part["repo"] == root and part.get("digest")}

    roots = dict.fromkeys(part["repo"] for part in (*body["staged"], *body["tips"]))
    return body | {
        "outcome": "unconfirmed",
        "files": [{"before": entry} for entry in body["entries"] if entry["kind"] != "tracked"],
        "index": [{"repo": repo, "path": path, "before": before} for (repo, path), before in rows.items()],
        "refs": [tip | {"before": tip["sha"], "position": -number} for number, tip in enumerate(body["tips"])],
        "repos": [{"root": r, "packs": objects(body["tips"], r), "blobs": objects(body["staged"], r)} for r in roots],
        "cleared": [entry["path"] for entry in body["entries"] if entry["kind"] == "tracked"],
    }


def _pack_of(digests: Old, snapshot: Old, store: Store) -> Old:
    """Format 1 kept staged content as plain files. Git takes it as a pack of whole blobs."""
    blobs = [data for digest in digests if (data := store.objects.read(digest)) is not None]
    pack = b"PACK" + struct.pack(">II", 2, len(blobs))
    for data in blobs:
        header, rest = [0x30 | len(data) & 0x0F], len(data) >> 4  # the type, then the size in groups of seven bits
        while rest:
            header[-1] |= 0x80
            header.append(rest & 0x7F)
            rest >>= 7
        pack += bytes(header) + zlib.compress(data)
    is_sha256 = any(len(row.split()[2]) == 64 for part in snapshot.get("index", ()) for row in part["before"])
    pack += hashlib.new("sha256" if is_sha256 else "sha1", pack).digest()
    return {store.objects.put_bytes(pack): len(pack)} if blobs else {}


def _operation(old: Old, marks: Old, store: Store) -> Operation:
    """A part with no `after` was only saved. It goes into the state, as at risk."""
    kind, mark = _KINDS[old.get("kind", "automatic")], marks.get(old["id"])
    ending = "stopped" if mark in ("ask", "deny") else old.get("outcome", "ran")
    author: Any = "named" if kind == "undo" else "meanwhile" if ending == "ran" else "unconfirmed"
    files, index, refs = (old.get(name, ()) for name in ("files", "index", "refs"))
    for file in files if kind == "undo" else ():
        if file["before"]["kind"] == "absent" and not file.get("after"):  # the index of a repository that it made
            file["after"] = file["before"] | {"kind": "uncopied"}
    changes = Changes(
        files=tuple(
            FileChange(
                FileVersion(**f["before"]), FileVersion(**f["after"]), f.get("repo", ""), author, f.get("cost", "none")
            )
            for f in files
            if f.get("after")
        ),
        index=tuple(IndexChange(**_tuples(part), author=author) for part in index if part.get("after") is not None),
        refs=tuple(RefChange(**_tuples(ref), author=author) for ref in refs if ref.get("after") is not None),
        repos=tuple(_repo(fields, author) for fields in old.get("repos", ())),
    )
    saved = [[part for part in parts if part.get("after") is None] for parts in (files, index, refs)]
    state, footprint = _saved_state(old, *saved)
    operation = _heading(old, store.put_state(state), footprint, store).replace(kind=kind, ending=ending)
    is_whole = mark == "restored" or all(marks.get(each) in ("restored", "passed") for each in operation.undoes)
    operation = operation.replace(is_whole=kind == "undo" and is_whole, after=operation.before if changes.parts else "")
    operation = calls.with_promise(operation, state, footprint, store) if any(saved) else operation
    return calls.with_changes(operation, changes, store) if changes.parts else operation


def _heading(old: Old, before: str, footprint: Footprint, store: Store) -> Operation:
    return Operation(
        id=old["id"],
        started=old["created"],
        recorded=old["created"],
        projects=(old["project"],),
        command=old.get("command", ""),
        session_id=old.get("session_id", ""),
        turn=old.get("turn", 0.0),
        footprint=store.put(formats.FOOTPRINT, footprint),
        before=before,
        gaps=tuple(Gap("failure", text) for text in old.get("gaps", ())),
        undoes=tuple(old.get("undoes", ())),
    )


def _saved_state(old: Old, files: list[Old], index: list[Old], refs: list[Old]) -> tuple[FolderState, Footprint]:
    packs = {repo["root"]: repo["packs"] for repo in old.get("repos", ())}
    cleared = tuple(old.get("cleared", ()))
    roots = [part["repo"] for part in (*index, *refs)] + [repo_root(parent(place)) for place in cleared]
    repos = {}
    for root in filter(None, dict.fromkeys(roots)):
        own = sorted((ref for ref in refs if ref["repo"] == root), key=lambda ref: -ref.get("position", 0))
        rows = {part["path"]: tuple(part["before"]) for part in index if part["repo"] == root}
        repos[root] = GitState(
            root,
            f"{root}/.git",
            f"{root}/.git",
            refs={_branch(ref): ref["before"] for ref in own if ref["ref"] != STASH},
            stashes=tuple(f"{ref['before']} {ref.get('label', '')}" for ref in own if ref["ref"] == STASH),
            index=rows,
            committed=dict.fromkeys(rows, ""),
            at_risk=packs.get(root, {}),
        )
    versions = {file["before"]["path"]: FileVersion(**file["before"]) for file in files}
    return FolderState(versions, repos=repos), Footprint(
        roots=tuple(repos),
        removed=cleared,
        files_at_risk=tuple(versions),
        staged_at_risk=tuple((part["repo"], part["path"]) for part in index),
        commits_at_risk=tuple((ref["repo"], _branch(ref), ref["before"], "") for ref in refs),
    )


def _branch(ref: Old) -> str:
    """Where HEAD stood is not known, so a commit that only HEAD held comes back as a branch."""
    return f"refs/heads/restored/HEAD-{ref['before'][:7]}" if ref["ref"] == "HEAD" else str(ref["ref"])


def _repo(fields: Old, author: Any) -> Repo:
    before, after = (Checkout(**fields.get(side, {})) for side in ("before", "after"))
    own, shared = fields.get("git_folder", ""), fields.get("shared_folder", "")
    return Repo(fields["root"], own, shared, before, after, fields["packs"], author)


def _reopen(path: Path, store: Store) -> None:
    """A call that was open at the upgrade goes on being watched."""
    opened, before = map(json.loads, path.read_bytes().split(b"\n", 1))
    repos = {
        fields["root"]: GitState(**_tuples(fields)).replace(
            checkout=Checkout(**fields.get("checkout", {})), packs=Packs(**_tuples(fields["packs"]))
        )
        for fields in before["repos"]
    }
    walked = dict.fromkeys(opened["walked"], 20_000)
    state = FolderState({row[0]: FileVersion(*row) for row in before["files"]}, before["places"], repos, walked)
    places = _tuples(opened["coverage"])
    footprint = Footprint(places["roots"], places["written"], places["removed"], places["edited"])
    operation = _heading(opened["heading"], store.put_state(state), footprint, store)
    start = pending.of_agent(store.guard_home, Request("", session_id=operation.session_id))
    write_atomically(
        start + path.stem + pending.RUNNING, formats.line_for(operation.replace(ending="unconfirmed", recorded=0.0))
    )


def _passing(operation: Operation) -> Operation:
    """An undo that changed nothing left only a mark."""
    blank = Operation(
        f"{operation.id}-passed", "undo", operation.started, operation.recorded + 1e-3, operation.projects
    )
    return blank.replace(
        footprint=operation.footprint,
        before=operation.before,
        after=operation.before,
        undoes=(operation.id,),
        is_whole=True,
    )


def _tuples(fields: Old) -> Old:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
