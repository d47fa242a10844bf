"""Which of today's files exist nowhere else."""

from __future__ import annotations

import os

from guard.effects import Loss
from guard.lean.record import Record
from guard.paths import child, is_root, parent, within
from guard.words import counted
from guard.world import git
from guard.world import status as git_status
from guard.world.disk import Disk, covered
from guard.world.regenerable import in_cache, is_regenerable, worth
from guard.world.tree import files_under
from guard.world.work import WorkSearch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from guard.world import World
    from guard.world.disk import DiskChange

MAX_FILES = 20_000
UNTRACKED, IGNORED = git_status.UNTRACKED, git_status.IGNORED
NO_ANSWER = "git did not answer, so what would be lost is unknown"
_NAMED = 3
_NARROW_QUERIES = 3


class Unsaved(Record):
    files: Mapping[str, str]  # path -> git's two-letter status
    folders: tuple[str, ...] = ()
    unsavable: str = ""
    doubt: str = ""


def status(
    world: World, repo: str, pathspecs: Sequence[str] = (), *, cwd: str = "", others: str = "all"
) -> dict[str, str] | None:
    """Absolute path -> status. `others` is how untracked files are listed: all, normal or no."""
    found = git.answer(world, cwd or repo, *git_status.arguments(others), "--", *pathspecs)
    if found.text is None:
        return None
    listing = git_status.read(repo, found.text, found.warnings)
    return {path: entry.code for path, entry in listing.tracked.items()} | listing.others


def tracked(world: World, cwd: str, pathspecs: Sequence[str]) -> list[str]:
    """`ls-files -v` entries: a tag, a space and the path from the repository's root."""
    return (git.ask(world, cwd, "ls-files", "-vz", "--full-name", "--", *pathspecs) or "").split("\0")[:-1]


def overlooked(world: World, repo: str, index: Iterable[str]) -> dict[str, str]:
    """Status is blind to edits in a file marked assume-unchanged or skip-worktree, so each counts as edited."""
    marked = (child(repo, entry[2:]) for entry in index if entry[0] == "S" or entry[0].islower())
    return {path: " M" for path in marked if world.kind(path)}


def submodules(world: World, repo: str) -> list[str]:
    """Those that are checked out."""
    settings = (line.partition("=") for line in (world.text(f"{repo}/.gitmodules") or "").splitlines())
    paths = (child(repo, value.strip().strip('"')) for key, _, value in settings if key.strip() == "path")
    return [path for path in paths if ".." not in path.split("/") and world.kind(f"{path}/.git")]


def is_ignored(world: World, path: str) -> bool:
    repo = world.repo_of(parent(path))
    return repo is not None and git.ask(world, repo, "check-ignore", "-q", "--", path) is not None


def ignored_among(world: World, paths: Sequence[str]) -> set[str]:
    """Those that git ignores. They need not exist any more."""
    by_repo: dict[str | None, list[str]] = {}
    for path in paths:
        by_repo.setdefault(world.repo_of(parent(path)), []).append(path)
    found = set()
    for repo, own in by_repo.items():
        feed = os.fsencode("".join(f"{path}\0" for path in own))
        try:
            listing = git.run(repo, "check-ignore", "-z", "--stdin", env=world.env, feed=feed) if repo else b""
        except git.GitFailed:
            continue  # none of them is ignored
        found.update(os.fsdecode(listing).split("\0")[:-1])
    return found


def has_tracked_files(world: World, folder: str) -> bool:
    repo = world.repo_of(folder)
    return repo is not None and bool(_near(world, repo, folder)[1])


def unsaved_under(world: World, folder: str) -> Loss:
    """The unsaved work in a folder. A repository's own history does not count."""
    found = _in_repository(world, folder, folder) if world.repo_of(folder) == folder else _scan(world, folder)
    return as_loss(world, found)


def folders_under(world: World, folder: str) -> tuple[str, ...]:
    return _everything(world, folder, folder, UNTRACKED).folders


def lost_with(disk: Disk, path: str) -> Loss:
    """What is lost when `path` goes, after the line's earlier commands have moved, copied and committed things."""
    world = disk.world
    found = merged(_scan(world, root) for root in _roots(disk.changes, path) if not world.is_temp(root))
    if not disk.changes:
        return as_loss(world, found)
    files = {
        file: code
        for file, code in found.files.items()
        if (places := places_of(disk.changes, file, code)) and all(within(place, path) for place in places)
    }
    return as_loss(world, found.replace(files=files))


def merged(parts: Iterable[Unsaved]) -> Unsaved:
    files: dict[str, str] = {}
    folders: list[str] = []
    unsavable = doubt = ""
    for part in parts:
        files.update(part.files)
        folders += part.folders
        unsavable, doubt = unsavable or part.unsavable, doubt or part.doubt
    return Unsaved(files, tuple(folders), unsavable, doubt)


def as_loss(world: World, found: Unsaved) -> Loss:
    files = tuple(found.files)
    folders = found.folders if files else ()
    return Loss(listed(world, files), files, folders, unsavable=found.unsavable, doubt=found.doubt)


def listed(world: World, files: Sequence[str], notes: Mapping[str, str] | None = None) -> str:
    """Such as `2 files: src/app.py, notes.md`."""
    first = files if len(files) <= _NAMED else sorted(files, key=worth)[:_NAMED]
    names = [world.pretty(file) + (notes or {}).get(file, "") for file in first]
    more = f" and {len(files) - _NAMED:,} more" if len(files) > _NAMED else ""
    return f"{counted(len(files), 'file')}: {', '.join(names)}{more}" if files else ""


def places_of(changes: Sequence[DiskChange], file: str, code: str) -> set[str]:
    """Where a file's content lies after the changes. Nowhere that matters, once git holds it."""
    places, stashes = {file}, list[set[str]]()
    staged = code[0] not in " ?!" and code[1] == " "
    for change in changes:
        kind, is_tracked = change.kind, staged or code not in (UNTRACKED, IGNORED)
        if kind in ("moved", "copied"):
            sources = {place for place in places if within(place, change.source)}
            places = places - {change.path} - (sources if kind == "moved" else set())
            places |= {change.path + place[len(change.source) :] for place in sources}
        elif kind == "file":
            places = places - {change.path}
        elif kind == "removed":
            places = {place for place in places if not covered(place, change.paths)}
        elif kind == "unstashed" and stashes:
            places = places | stashes.pop()
        elif kind in ("staged", "committed", "stashed"):
            # `source` says how far the command reaches: tracked, untracked or ignored files.
            reaches = is_tracked or change.source == "ignored" or (change.source == "untracked" and code != IGNORED)
            named = reaches and any(covered(place, change.paths) for place in places)
            if kind == "stashed":
                stashes.append(places if named else set())
                places = set() if named else places
            elif kind == "staged":
                staged = staged or named
            elif named or (staged and within(file, change.path)):
                return set()
    return places


def _roots(changes: Sequence[DiskChange], path: str) -> list[str]:
    """The places from which something may have come to lie under `path`."""
    roots, destroyed = [path], False
    for change in reversed(changes):
        # While a copy's source stands, losing the copy loses nothing.
        if change.kind == "moved" or (change.kind == "copied" and destroyed):
            for root in list(roots):
                if within(change.path, root):
                    roots.append(change.source)
                elif within(root, change.path):
                    roots.append(change.source + root[len(change.path) :])
        destroyed = destroyed or change.kind in ("removed", "file")
        roots = list(dict.fromkeys(roots))[:64]
    return roots


def _scan(world: World, path: str) -> Unsaved:
    if world.kind(path) is None:
        return Unsaved({})
    repo = world.repo_of(parent(path))
    if repo is None or within(path, f"{repo}/.git") or world.kind(f"{path}/.git") == "dir":
        top = next((root for root in (world.project, world.home) if within(path, root)), path)
        return _everything(world, path, top, UNTRACKED)
    return _in_repository(world, repo, path)


def _everything(world: World, path: str, root: str, code: str) -> Unsaved:
    """The work at or under a path of which git holds nothing."""
    search = WorkSearch(world, limit=MAX_FILES)
    search.add(path, root, ignored=code == IGNORED)
    search.finish(thorough=True)
    found = Unsaved(dict.fromkeys(search.files, code), tuple(search.folders))
    if search.servers:
        found = found.replace(unsavable=f"a running server keeps its data in {world.pretty(search.servers[0])}")
    elif search.unseen:
        why = "cannot be listed" if search.unseen[0] in world.unlisted else "holds too many files to list"
        found = found.replace(unsavable=f"{world.pretty(path)} {why}")
    if search.is_cut_short:
        found = found.replace(doubt=f"{world.pretty(path)} holds too much output to search for databases and the like")
    return merged([found, *(_whole_repository(world, nested, root, code) for nested in search.repositories)])


def _whole_repository(world: World, nested: str, root: str, code: str) -> Unsaved:
    """Its history goes with it, unless that is kept elsewhere, as for a submodule or a linked work tree."""
    edits = _in_repository(world, nested, nested)
    if world.kind(f"{nested}/.git") != "dir":
        return edits
    if is_regenerable(world, nested, root, ignored=code == IGNORED) and not edits.files and _all_pushed(world, nested):
        return Unsaved({})  # a dependency that the build has cloned
    history = files_under(world, f"{nested}/.git", limit=MAX_FILES)
    unseen = f"{world.pretty(nested)}/.git holds too many files to list" if history.cut_short else ""
    return merged([edits, Unsaved(dict.fromkeys(history.files, code), history.folders, unseen)])


def _all_pushed(world: World, repo: str) -> bool:
    return (
        git.ask(world, repo, "rev-list", "--max-count=1", "--exclude=refs/tags/*", "--all", "--not", "--remotes") == ""
    )


def _near(world: World, repo: str, path: str) -> tuple[dict[str, str] | None, list[str]]:
    """The status and index entries at, under or above a path. Many small questions become one large one."""
    asked: set[str] = world.remember(("narrow", repo), set)
    if len(asked) < _NARROW_QUERIES:
        asked.add(path)
    if path in asked:
        pathspec = (f":(literal){path}",)
        return status(world, repo, pathspec), tracked(world, repo, pathspec)
    changed, index = world.remember(
        ("whole", repo), lambda: (status(world, repo), _by_folder(repo, tracked(world, repo, ())))
    )
    if changed is not None and world.kind(path) != "dir":
        above = path
        while above not in changed and above != repo:
            above = parent(above)
        changed = {above: changed[above]} if above in changed else {}
    return changed, index.get(path, [])


def _by_folder(repo: str, entries: list[str]) -> dict[str, list[str]]:
    """For each tracked path and folder, its entries with an unusual tag, or else any one entry."""
    index: dict[str, list[str]] = {}
    for entry in entries:
        path = child(repo, entry[2:])
        while len(path) >= len(repo) and not is_root(path) and (entry[0] != "H" or path not in index):
            index.setdefault(path, []).append(entry)
            path = parent(path)
    return index


def _in_repository(world: World, repo: str, path: str) -> Unsaved:
    changed, index = _near(world, repo, path)
    if changed is None:
        return _everything(world, path, repo, UNTRACKED) if path != repo else Unsaved({}, unsavable=NO_ANSWER)
    inner = dict.fromkeys(submodules(world, repo), " M")
    entries = {
        max(entry, path, key=len): code
        for entry, code in (overlooked(world, repo, index) | inner | changed).items()
        if within(entry, path) or within(path, entry)
    }
    if not entries and not index and path != repo:  # git knows it by another case or Unicode form, if at all
        return _everything(world, path, repo, UNTRACKED)
    found = expanded(world, repo, entries)
    if found.files and world.kind(path) == "dir" and path != repo:
        return found.replace(folders=folders_under(world, path))
    return found


def expanded(world: World, repo: str, entries: Mapping[str, str]) -> Unsaved:
    """Status entries as files: folders are opened, and what is regenerable or already gone is dropped."""
    parts, edited = [], {}
    for entry, code in entries.items():
        if code == UNTRACKED and world.kind(entry) == "file":  # the commonest entry by far needs no search
            if not in_cache(world, entry, repo):
                edited[entry] = code
        elif code in (UNTRACKED, IGNORED):
            parts.append(_everything(world, entry, repo, code))
        elif world.kind(entry) == "dir":
            parts.append(_everything(world, entry, repo, UNTRACKED))
        elif world.kind(entry) in ("file", "link"):
            edited[entry] = code
    return merged([Unsaved(edited), *parts])
