"""Reads a repository's part of a state. It writes nothing there, and runs none of the repository's filters."""

from __future__ import annotations

import os
import time

from guard.lean.record import Record
from guard.paths import child, joined_path, parent
from guard.store.files import file_name
from guard.undo.scan import untracked
from guard.undo.scan.footprint import is_too_wide
from guard.undo.scan.state import STASH, SYMBOLIC, Checkout, GitState, stamp_of_all
from guard.undo.store.objects import in_threads
from guard.world import git, status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from guard.undo.store.objects import Objects
    from guard.world import World

_UNUSUAL_ROWS = (b"\0h ", b"\0s ", b"\0S ", b"\0H 160000 ")
_OPERATION_FILES = frozenset(
    "MERGE_HEAD MERGE_MSG MERGE_MODE MERGE_AUTOSTASH AUTO_MERGE SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD REBASE_HEAD"
    " rebase-merge rebase-apply sequencer".split()
)
_OWN_SETTINGS = ("commondir", "gitdir", "locked", "config.worktree", "info/sparse-checkout")
_SHARED_SETTINGS = ("config", "shallow", "info/exclude", "info/attributes")


class GitListing(Record):
    """The paths of a work tree that need a closer look."""

    edited: tuple[str, ...]
    untracked: tuple[str, ...]
    ignored: tuple[str, ...]
    submodules: tuple[str, ...]


def is_operation_file(path: str, git_folder: str) -> bool:
    """Whether the path belongs to an unfinished merge, rebase or the like."""
    return path.startswith(f"{git_folder}/") and path[len(git_folder) + 1 :].partition("/")[0] in _OPERATION_FILES


def own_files(world: World, repo: GitState) -> Iterator[str]:
    """The small files in which git keeps settings and unfinished operations."""
    own, shared = repo.git_folder, repo.shared_folder
    settings = [*(f"{own}/{name}" for name in _OWN_SETTINGS), *(f"{shared}/{name}" for name in _SHARED_SETTINGS)]
    yield from (path for path in (f"{repo.root}/.git", *settings) if world.kind(path) == "file")
    yield from (f"{shared}/hooks/{name}" for name in world.entries(f"{shared}/hooks") if not name.endswith(".sample"))
    waiting = [f"{own}/{name}" for name in world.entries(own) if name in _OPERATION_FILES]
    for path in waiting:
        yield path
        waiting += [f"{path}/{name}" for name in world.entries(path)]


class GitScan:
    """Raises `GitFailed` when git gives no answer."""

    def __init__(self, world: World, root: str, objects: Objects, deadline: float) -> None:
        self.world, self.root, self.objects, self.deadline = world, root, objects, deadline

    def read(self, earlier: GitState | None) -> tuple[GitState, GitListing]:
        own, shared = git.folders_of(self.world, self.root)
        repo = earlier if earlier and earlier.git_folder == own else GitState(self.root, own, shared)
        return self._with_status(self._with_refs(self._with_overlooked(repo.replace(at_risk={}))))

    def _git(self, *args: str, sink: Callable[[bytes], None] | None = None) -> str:
        left = self.deadline - time.monotonic()
        return os.fsdecode(git.run(self.root, *args, env=self.world.env, sink=sink, timeout=min(left, git.PATIENT)))

    def _with_refs(self, repo: GitState) -> GitState:
        """Git replaces a ref's file by a rename, which shows in the stamp of its folder."""
        shared = repo.shared_folder
        folders = [f"{shared}/refs"]
        for folder in folders:
            folders += [f"{folder}/{name}" for name, kind in self.world.entries(folder).items() if kind == "dir"]
        stamp = stamp_of_all((*folders, f"{shared}/packed-refs", f"{shared}/reftable", f"{shared}/logs/{STASH}"))
        if stamp and stamp == repo.refs_stamp:
            return repo
        refs, stashes = read_refs(self._git)
        return repo.replace(refs=refs, stashes=stashes, refs_stamp=stamp)

    def _with_overlooked(self, repo: GitState) -> GitState:
        """Marked files, submodules, and files whose filter may keep part of them out of git."""
        home = self.world.home
        settings = (f"{repo.shared_folder}/config", f"{home}/.gitconfig", f"{home}/.config/git/config")
        stamp = stamp_of_all((f"{repo.git_folder}/index", f"{self.root}/.gitattributes", *settings))
        if stamp and stamp == repo.index_stamp:
            return repo
        keys = self._git("config", "--list", "--name-only").splitlines()
        filters = sorted({key[7:].rpartition(".")[0] for key in keys if key.startswith("filter.")})
        rows = self._unusual_rows()
        if lossy := [f":(attr:filter={name})" for name in filters if name != "lfs" and name.isascii()]:
            rows += self._git("ls-files", "-v", "-s", "-z", "--", *lossy).split("\0")[:-1]
        overlooked, sparse = {}, []
        for line in rows:
            row, _, name = line.partition("\t")
            path = child(self.root, name)
            if row[0] in "Ss" and not (self.world.kind(parent(path)) and os.path.lexists(path)):
                sparse.append(line)
            elif row.endswith(" 0"):
                overlooked[path] = row
        listing = self.objects.put_bytes(os.fsencode("\0".join(sparse))) if sparse else ""
        return repo.replace(overlooked=overlooked, sparse=listing, filters=tuple(filters), index_stamp=stamp)

    def _unusual_rows(self) -> list[str]:
        """Picked out as they arrive, since the whole index of a large repository would fill memory."""
        rows: list[str] = []
        rest = b"\0"

        def pick(piece: bytes) -> None:
            nonlocal rest
            whole, _, unfinished = (rest + piece).rpartition(b"\0")
            rest = b"\0" + unfinished
            if any(mark in whole for mark in _UNUSUAL_ROWS):
                rows.extend(os.fsdecode(row) for row in whole.split(b"\0") if (b"\0" + row).startswith(_UNUSUAL_ROWS))

        self._git("ls-files", "-v", "-s", "-z", sink=pick)
        return rows

    def _status(self, repo: GitState, settings: Sequence[str]) -> status.Status:
        world, root = self.world, self.root
        cache = untracked.UntrackedCache(
            f"{world.guard_home}/snapshots/scans/{file_name(root)}{untracked.SUFFIX}", root
        )
        tracked_only = (*settings, *status.arguments("no"))
        if is_too_wide(world, root):
            return status.read(root, self._git(*tracked_only))
        if cache.is_for(repo.index_stamp):  # to check its folders takes as long as git does, so both run at once
            texts, others = list[str](), list[dict[str, str] | None]()
            in_threads(lambda: texts.append(self._git(*tracked_only)), lambda: others.append(cache.current()))
            if others[0] is not None:
                return status.read(root, texts[0]).replace(others=others[0])
        began = time.time_ns()
        found = status.read(root, self._git(*settings, *status.arguments("normal")))
        if cache.is_in_use or time.time_ns() - began > untracked.WORTH_SECONDS * 1e9:
            default = f"{world.env.get('XDG_CONFIG_HOME') or f'{world.home}/.config'}/git/ignore"
            chosen = self._git("config", "--path", "--default", default, "core.excludesFile").rstrip("\n")
            ignored = (path for path, code in found.others.items() if code == status.IGNORED)
            files = (joined_path(root, chosen), f"{repo.shared_folder}/info/exclude")
            cache.keep(repo.index_stamp, found.others, ignored=ignored, files=files, since=began)
        return found

    def _with_status(self, repo: GitState) -> tuple[GitState, GitListing]:
        switches = ("clean=", "process=", "required=false")
        no_filters = [word for name in repo.filters for off in switches for word in ("-c", f"filter.{name}.{off}")]
        found = self._status(repo, no_filters)
        index: dict[str, tuple[str, ...]] = {path: (row,) for path, row in repo.overlooked.items() if row[0] != "H"}
        index |= {path: entry.staged for path, entry in found.tracked.items() if entry.staged != (entry.committed,)}
        committed = {path: "H" + row[1:] for path, row in repo.overlooked.items()}
        committed |= {path: entry.committed for path, entry in found.tracked.items()}
        rows_of = {path: " ".join(index.get(path, [row])) for path, row in committed.items()}
        submodules = tuple(path for path, rows in rows_of.items() if f" {status.GITLINK} " in rows)
        head = f"{SYMBOLIC}refs/heads/{found.branch}" if found.branch else found.commit
        return repo.replace(checkout=Checkout(head, found.commit), index=index, committed=committed), GitListing(
            edited=tuple(path for path in committed if path not in submodules),
            untracked=tuple(path for path, code in found.others.items() if code == status.UNTRACKED),
            ignored=tuple(path for path, code in found.others.items() if code == status.IGNORED),
            submodules=submodules,
        )


def read_refs(run: Callable[..., str]) -> tuple[dict[str, str], tuple[str, ...]]:
    """The refs and the stashes of the repository that `run` starts git in."""
    kinds = ("refs/heads", "refs/tags", "refs/remotes", STASH)
    lines = run("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *kinds).split("\n")[:-1]
    refs = {ref: sha for ref, sha, symbolic in (line.split(" ") for line in lines) if not symbolic}
    if refs.pop(STASH, None) is None:
        return refs, ()
    return refs, tuple(run("log", "-g", "--no-show-signature", "--format=%H %gs", STASH, "--").split("\n")[:-1])
