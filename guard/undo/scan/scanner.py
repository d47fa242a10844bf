"""Takes a state: what is at risk first, then the project, the repositories in it, and whatever else a call reaches."""

from __future__ import annotations

import os
import time

from guard.model import Gap
from guard.paths import child, is_root, parent, within
from guard.store.files import NEVER
from guard.system import lstat, real_path
from guard.undo.scan import packing, repository
from guard.undo.scan.copying import SQLITE_SIDECARS
from guard.undo.scan.footprint import is_too_wide
from guard.undo.scan.limits import FAILURES, gap_for
from guard.undo.scan.state import FolderState
from guard.world import regenerable
from guard.world.disk import covered
from guard.world.secret_names import rule_for_name
from guard.world.work import WorkSearch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from guard.undo.scan.copying import Copier
    from guard.undo.scan.footprint import Footprint
    from guard.undo.scan.limits import ScanLimits
    from guard.undo.scan.state import FileVersion, GitState

MAX_FILES = 20_000  # in one root, and in one ignored folder
MAX_REPOSITORIES = 40
_MAX_MENTIONED = 2_000  # names in a folder that a call merely enters, is given or could reach through a link
_MAX_NAMED_FILES = 200  # more than these are left to git where it holds them
_MAX_OUTPUT_FILES, _MAX_OUTPUT_BYTES = 500, 8 << 20
_HIDDEN = ("/.", "/AppData")
_ROUTINE_SECONDS, _OUTPUT_SECONDS = 3.0, 1.0
_WORTH_REMEMBERING = 8 << 20  # a smaller file that is at risk is read again, which also mends a damaged copy


class RootScanner:
    """Gathers one state. `last_state` gives what the latest scan of a root found, which only saves work."""

    def __init__(self, copier: Copier, last_state: Callable[[str], FolderState]) -> None:
        self._copier, self._last_state, self._world = copier, last_state, copier.world
        self._before: FolderState | None = None
        self._files: dict[str, FileVersion] = {}
        self._earlier: dict[str, FileVersion] = {}
        self._places: dict[str, bool] = {}
        self._repos: dict[str, GitState] = {}
        self._walked: dict[str, int] = {}
        self._ignored: set[str] = set()
        self._searches: list[WorkSearch] = []
        self._waiting: list[str] = []  # paths that are yet to be copied
        self.roots: list[str] = []
        self.risk_gaps: tuple[Gap, ...] = ()  # what is at risk and could not be saved

    def before(self, footprint: Footprint, routine: ScanLimits | None = None) -> FolderState:
        """With `routine`, only what is at risk has the copier's limits, and the rest has that one."""
        world, copier = self._world, self._copier
        repos = self._save_at_risk(footprint) if footprint.has_risk else {}
        copier.limits = limits = routine or copier.limits
        if limits.deadline != NEVER:
            limits.deadline = min(limits.deadline, time.monotonic() + _ROUTINE_SECONDS)
        files = [path for path in footprint.named if world.kind(path) != "dir"]
        folders = [path for path in footprint.named if world.kind(path) in ("dir", None) and not self._in_cache(path)]
        self._add_roots(footprint.roots, repos)
        self._waiting += files[:_MAX_NAMED_FILES]
        self._waiting += (path for path in files[_MAX_NAMED_FILES:] if not self._state().covers(path))
        self._walk(self._top_missing(p) for p in folders if not any(within(p, root) for root in footprint.roots))
        self._walk(path for path in folders if "/.git/" in f"{path}/")
        self._reach((*footprint.mentioned, *(real_path(p) for p in self._waiting if world.kind(p) == "link")))
        gaps = self._copy_work()

        # Large output is saved when a call is seen to delete it, as far as that is quick, and without a word.
        removed = frozenset(footprint.removed)
        hidden = [path for path, looked in self._places.items() if not looked and covered(path, removed)]
        hidden += (path for path in folders if not self._state().covers(path))
        limits.deadline = min(limits.deadline, time.monotonic() + _OUTPUT_SECONDS)
        self._walk(path for path in dict.fromkeys(hidden) if not self._in_cache(path))
        self._copy_work()
        return self._state().replace(gaps=(*self.risk_gaps, *gaps))

    def after(self, footprint: Footprint, before: FolderState) -> FolderState:
        """Looks at the same places as the scan that gave `before`."""
        self._before, self._earlier = before, dict(before.files)
        self._add_roots((*footprint.roots, *before.repos), {})
        for path, limit in before.walked.items():
            self._walk([path], limit)
        servers = frozenset(folder for search in self._searches for folder in search.servers)
        self._waiting += (path for path in before.files if not (servers and covered(parent(path), servers)))
        gaps = self._copy_work()
        return self._state().replace(gaps=gaps)

    def _state(self) -> FolderState:
        return FolderState(self._files, self._places, self._repos, self._walked)

    def _save_at_risk(self, footprint: Footprint) -> dict[str, tuple[GitState, repository.GitListing]]:
        """Gives the repositories that had to be read for it."""
        copier, repos = self._copier, {}
        for root in dict.fromkeys(risk[0] for risk in (*footprint.commits_at_risk, *footprint.staged_at_risk)):
            commits = [risk[1:] for risk in footprint.commits_at_risk if risk[0] == root]
            staged = [path for top, path in footprint.staged_at_risk if top == root]
            try:
                repo, listing = self._read_repository(root)
                repos[root] = repo.replace(at_risk=packing.pack_at_risk(repo, commits, staged, copier)), listing
            except FAILURES as error:
                names = dict.fromkeys(f"the commits of {ref}" for ref, _, _ in commits)
                for name in (*names, *(["the staged content"] if staged else [])):
                    copier.limits.miss(gap_for(error), name)
        paths = list(footprint.files_at_risk)
        paths += [path + end for path in paths[:1000] for end in SQLITE_SIDECARS if os.access(path + end, os.F_OK)]
        earlier = self._last_state(self._world.project).files
        copier.is_for_promise = True
        large = {path: earlier[path] for path in paths if path in earlier and earlier[path].size > _WORTH_REMEMBERING}
        self._files.update(copier.copy(paths, large))
        copier.is_for_promise, self.risk_gaps = False, copier.limits.take_gaps()
        return repos

    def _read_repository(self, root: str) -> tuple[GitState, repository.GitListing]:
        earlier = self._last_state(root).repos.get(root)
        return repository.GitScan(self._world, root, self._copier.objects, self._copier.limits.deadline).read(earlier)

    def _add_roots(self, roots: Iterable[str], repos: Mapping[str, tuple[GitState, repository.GitListing]]) -> None:
        """Each is a work tree or a plain folder. A repository that the call has made is left alone."""
        before, limits, waiting = self._before, self._copier.limits, list(roots)
        for root in waiting:
            is_new = before is not None and root not in before.repos and not before.places.get(root)
            if root in self.roots or self._world.kind(root) != "dir" or is_new:
                continue
            if root not in repos and (len(self.roots) >= MAX_REPOSITORIES or time.monotonic() > limits.deadline):
                self._places[root] = False
                limits.miss(Gap("too-many"), self._world.pretty(root))
                continue
            self.roots.append(root)
            waiting += self._add_root(root, repos.get(root))

    def _add_root(self, root: str, read: tuple[GitState, repository.GitListing] | None) -> list[str]:
        """Gives the repositories inside it."""
        world, limits = self._world, self._copier.limits
        was_repository = self._before is not None and root in self._before.repos
        self._earlier.update(self._last_state(root).files)
        if not read and world.repo_of(root) == root and (self._before is None or was_repository):
            try:
                read = self._read_repository(root)
            except FAILURES as error:
                limits.miss(gap_for(error), f"the git state of {world.pretty(root)}")
                if was_repository or time.monotonic() >= limits.deadline or is_too_wide(world, root):
                    self._places[root] = False
                    return []
        self._places[root] = not is_too_wide(world, root)
        if not read:
            return self._search(root, [child(root, name) for name in world.entries(root) if name != ".git"])
        repo, listing = read
        self._repos[root] = repo.replace(packs=packing.brought_up_to_date(repo, self._copier))
        self._waiting += (*listing.edited, *repository.own_files(world, repo))
        self._ignored.update(listing.ignored)
        submodules = [path for path in listing.submodules if world.repo_of(path) == path]
        self._leave_out(submodules)
        in_a_files_place = [path for path in listing.edited if world.kind(path) == "dir"]
        return submodules + self._search(root, [*listing.untracked, *in_a_files_place], listing.ignored)

    def _walk(self, paths: Iterable[str], limit: int = MAX_FILES) -> None:
        """All that lies at or under each path but caches, whether or not git ignores it."""
        for path in paths:
            self._places[path], self._walked[path] = True, limit
            self._add_roots(self._search(parent(path), [path], limit=limit), {})

    def _reach(self, paths: Iterable[str]) -> None:
        """Places outside the roots that the call was not seen to write. Only the user's own files count."""
        world = self._world
        for path in dict.fromkeys(paths):
            is_users = within(path, world.home) and not is_too_wide(world, path) and not rule_for_name(path)
            is_hidden_folder = world.kind(path) == "dir" and any(mark in path[len(world.home) :] for mark in _HIDDEN)
            is_elsewhere = not any(within(path, top) for top in (*self.roots, *self._walked, world.guard_home))
            if is_users and is_elsewhere and world.kind(path) and not is_hidden_folder and not self._in_cache(path):
                self._walk([path], _MAX_MENTIONED)

    def _search(self, root: str, paths: list[str], ignored: Iterable[str] = (), limit: int = MAX_FILES) -> list[str]:
        """Gives the repositories that it found. Files come first, so that one vast folder does not use up the limit."""
        world, limits = self._world, self._copier.limits
        search = WorkSearch(world, limit=limit, skip={world.guard_home, *ignored})
        for group, is_ignored in ((paths, False), (ignored, True)):
            for path in sorted(group, key=lambda path: world.kind(path) == "dir"):
                if len(search.files) >= MAX_FILES or time.monotonic() > limits.deadline:
                    search.unseen.append(path)
                elif not within(path, world.guard_home):
                    search.add(path, root, ignored=is_ignored)
        search.finish(thorough=False)
        for folder in search.unseen:
            limits.miss(Gap("unlisted" if folder in world.unlisted else "too-many"), world.pretty(folder))
        for folder in search.servers:
            limits.miss(Gap("server"), world.pretty(folder))
        self._leave_out((*search.caches, *search.outputs, *search.unseen, *search.servers, *search.repositories))
        self._waiting += (*search.folders, *search.files, *search.servers)
        self._searches.append(search)
        return search.repositories

    def _leave_out(self, paths: Iterable[str]) -> None:
        self._places.update((path, False) for path in paths if path not in self._repos)

    def _copy_work(self) -> tuple[Gap, ...]:
        """Gives what was missed of the work. Output is routine, so nothing is said of it."""
        self._copy(self._waiting)
        for folder in (folder for search in self._searches for folder in (*search.unseen, *search.servers)):
            if folder in self._files and self._files[folder].kind == "folder":
                self._files[folder] = self._files[folder].replace(kind="unseen")
        gaps = self._copier.limits.take_gaps()
        self._copy(self._small_outputs())
        self._copier.limits.take_gaps()
        self._waiting, self._searches = [], []
        return gaps

    def _small_outputs(self) -> list[str]:
        outputs = [(top, paths) for search in self._searches for top, paths in search.outputs.items() if paths]
        chosen, room = list[str](), _MAX_OUTPUT_BYTES
        for top, paths in sorted(outputs, key=lambda output: (len(output[1]), output[0])):
            if len(chosen) + len(paths) > _MAX_OUTPUT_FILES:
                break
            if (size := sum(map(_size_of, paths))) <= room:
                chosen += paths
                room -= size
                self._places[top] = True
        return chosen

    def _copy(self, paths: Iterable[str]) -> None:
        fresh = [path for path in paths if path not in self._files]
        if not self.roots and any(_size_of(path) > _WORTH_REMEMBERING for path in fresh[:_MAX_NAMED_FILES]):
            self._earlier = {**self._last_state(self._world.project).files, **self._earlier}
        self._files.update(self._copier.copy(fresh, self._earlier, frozenset(self._ignored)))

    def _in_cache(self, path: str) -> bool:
        world = self._world
        home = world.home if within(path, world.home) else ""
        return regenerable.in_cache(world, path, world.project if world.in_project(path) else home)

    def _top_missing(self, path: str) -> str:
        """A call that creates a path may create the folders above it too."""
        while self._world.kind(path) is None and self._world.kind(parent(path)) is None and not is_root(path):
            path = parent(path)
        return path


def _size_of(path: str) -> int:
    try:
        return lstat(path).st_size
    except OSError:
        return 0
