"""git clean: which of the files that git does not hold would go."""

from __future__ import annotations

from guard import system
from guard.argv.options import read_options
from guard.globs import covers
from guard.paths import child, parent, within
from guard.shell.writes import delete_through_links
from guard.tools.git.losses import discard, note_unknown_options
from guard.words import known
from guard.world import earlier_steps, history, unsaved
from guard.world.disk import covered
from guard.world.git import ask
from guard.world.unsaved import IGNORED, UNTRACKED, folders_under

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from guard.argv.options import Options
    from guard.effects import Loss
    from guard.tools.git import Git
    from guard.world.disk import Disk


def describe(git: Git) -> None:
    options = read_options(git.args, "-e --exclude", "--force --dry-run --interactive --quiet")
    is_forced = options.has("-f --force -i --interactive") or not git.is_set("clean.requireForce", default=True)
    if not options.has("-n --dry-run") and is_forced:
        loss = discard(
            git, "git.clean-force", lambda disk, repo: _lost(git, options, disk, repo), confined=not _twice(options)
        )
        git.rewrites(options.operands, loss)
        if system.DELETES_FOLLOW_LINKS and git.repo:
            delete_through_links(git.call, _swept(git, options, git.repo))
        for word in (options.operands or (".",)) if options.has("-x -X") else ():
            git.call.act("git.sweeps-output", path=git.path(word))
    note_unknown_options(git)


def _twice(options: Options) -> bool:
    """Forced twice, it removes nested repositories too."""
    return len(options.values("-f --force")) > 1


def _swept(git: Git, options: Options, repo: str) -> list[str]:
    """All that may go, caches included."""
    entries = unsaved.status(
        git.call.world, repo, list(filter(known, options.operands)) or ["."], cwd=git.cwd, others="normal"
    )
    return [path for path, code in (entries or {}).items() if code in _codes(options)]


def _codes(options: Options) -> tuple[str, ...]:
    untracked = () if options.has("-X") else (UNTRACKED,)
    return (*untracked, IGNORED) if options.has("-x -X") else untracked


def _lost(git: Git, options: Options, disk: Disk, repo: str) -> Loss:
    world, paths = disk.world, options.operands if all(map(known, options.operands)) else ()
    into_folders = options.has("-d") or bool(options.operands)
    entries = unsaved.status(world, repo, paths or (".",), cwd=git.cwd, others="all" if into_folders else "normal")
    if entries is None:
        return history.unknown(unsaved.NO_ANSWER)
    entries |= {path: UNTRACKED for path, code in entries.items() if _unstaged(disk, path, code)}
    codes = _codes(options)
    spared = [] if options.has("-X") else options.values("-e --exclude")

    def goes(path: str) -> bool:
        if _is_spared(spared, path[len(repo) :], is_folder=world.kind(path) == "dir"):
            return False
        return world.kind(path) != "dir" or (into_folders and (_twice(options) or not world.kind(f"{path}/.git")))

    found = unsaved.expanded(world, repo, {p: code for p, code in entries.items() if code in codes and goes(p)})
    files = {
        path: code
        for path, code in found.files.items()
        if goes(path) and unsaved.places_of(disk.changes, path, code) == {path}
    }
    folders = dict.fromkeys((*found.folders, *(parent(path) for path in files if parent(path) != repo)))
    if files and into_folders and UNTRACKED in codes:
        folders |= dict.fromkeys(
            f for top in filter(goes, _new_folders(git, repo, paths)) for f in folders_under(world, top)
        )
    for root in map(git.path, paths or (".",)):
        files |= dict.fromkeys(_moved_in(disk, root, codes), UNTRACKED)
    loss = unsaved.as_loss(world, found.replace(files=files, folders=tuple(folders)))
    if files:
        loss = loss.replace(impact=f"deletes {loss.impact}, which git does not hold")
    elif loss.unsavable:
        loss = history.unknown(loss.unsavable)
    return history.combined(
        loss, *earlier_steps.exposed(disk, repo, git.cwd, paths, new=True), nothing="nothing would be lost"
    )


def _is_spared(patterns: Sequence[str], path: str, *, is_folder: bool) -> bool:
    """The patterns are read as in .gitignore, and the last that fits decides. `path` is from the repository's root."""
    is_spared = False
    for pattern in patterns:
        glob = pattern.removeprefix("!")
        subject = parent(path) if glob.endswith("/") and not is_folder else path
        is_anchored = "/" in glob.rstrip("/")
        if covers(("/" if is_anchored else "/**/") + glob.strip("/"), subject):
            is_spared = not pattern.startswith("!")
    return is_spared


def _unstaged(disk: Disk, path: str, code: str) -> bool:
    reaches = {change.source for change in disk.changes if change.kind == "unstaged" and covered(path, change.paths)}
    return code != IGNORED and ("all" in reaches or ("new" in reaches and code[0] == "A"))


def _new_folders(git: Git, repo: str, paths: Sequence[str]) -> list[str]:
    """Status leaves out the folders that hold no file, and an undo should bring those back too."""
    query = "ls-files -z --others --directory --exclude-standard --full-name --".split()
    names = (ask(git.call.world, git.cwd, *query, *paths) or "").split("\0")
    return [child(repo, name[:-1]) for name in names if name.endswith("/")]


def _moved_in(disk: Disk, root: str, codes: Sequence[str]) -> Iterator[str]:
    """The work that earlier commands on the line have put where it will be swept up."""
    for place in {change.path for change in disk.changes if change.kind == "moved" and within(change.path, root)}:
        code = IGNORED if unsaved.is_ignored(disk.world, place) else UNTRACKED
        if code in codes and not unsaved.tracked(disk.world, disk.world.project, (f":(literal){place}",)):
            yield from unsaved.lost_with(disk, place).files


HANDLERS = {
    "clean": describe,
}
