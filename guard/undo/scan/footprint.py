"""The places that a call may reach, and what its analysis says of them."""

from __future__ import annotations

from guard.effects import WRITES
from guard.lean.record import Record
from guard.paths import child, is_root, name_of, parent, within
from guard.system import is_absolute, locate, real_path
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from guard.effects import Effect, Loss
    from guard.model import Analysis, Step
    from guard.world import World

_NO_FILES = ("/dev", "/proc", "/sys")
_MAX_WORDS = 64


class Footprint(Record):
    roots: tuple[str, ...] = ()  # work trees and plain folders, scanned for unsaved work
    named: tuple[str, ...] = ()  # the paths that the call writes
    removed: tuple[str, ...] = ()  # those that it deletes or moves away, build output included
    edited: tuple[str, ...] = ()  # those that it edits in place
    moves: tuple[tuple[str, str], ...] = ()  # from where to where; the second is empty if it is not known
    rewritten: tuple[str, ...] = ()  # any file that is under these may change, as in a checkout
    git: tuple[str, ...] = ()  # the work trees in which it has git write
    mentioned: tuple[str, ...] = ()  # other places outside the roots that it enters or is given
    files_at_risk: tuple[str, ...] = ()
    staged_at_risk: tuple[tuple[str, str], ...] = ()  # work tree and path
    commits_at_risk: tuple[tuple[str, str, str, str], ...] = ()  # work tree, ref, commit, and where the ref will be
    was_stopped: bool = False  # the rules asked about what is at risk, or denied it
    was_shown: bool = True  # False if something other than a person may have answered

    @property
    def has_risk(self) -> bool:
        return bool(self.files_at_risk or self.staged_at_risk or self.commits_at_risk)


def is_too_wide(world: World, folder: str) -> bool:
    """Home, the folders above it, a whole drive and the temp folders hold everything, and are never scanned."""
    return within(world.home, folder) or is_root(folder) or folder in world.temp_roots()


def project_root(world: World) -> str | None:
    """A home folder that is itself a repository is not scanned, but the folder in it where the agent works is."""
    return next((root for root in (world.project, world.cwd) if not is_too_wide(world, root)), None)


def of_call(analysis: Analysis, world: World, *, is_file_tool: bool) -> Footprint:
    everything = [effect for step in analysis.steps for effect in step.effects]
    effects = [effect for effect in everything if effect.kind in WRITES and _is_worth_saving(effect, world)]

    def paths(*kinds: str, among: Sequence[Effect] = effects) -> tuple[str, ...]:
        return tuple(dict.fromkeys(effect.path for effect in among if effect.kind in kinds))

    moves = tuple((effect.path, effect.to if known(effect.to) else "") for effect in effects if effect.kind == "move")
    named = dict.fromkeys((*paths(*WRITES - {"rewrite"}), *(landing for _, landing in moves if landing)))
    places = [] if is_file_tool else [world.cwd, *(path for step in analysis.steps for path in _places(step, world))]
    roots = () if is_file_tool else _roots(places, world)
    return Footprint(
        roots=roots,
        named=tuple(path for path in named if not is_too_wide(world, path)),
        removed=(*paths("delete", "move"), *paths("git.sweeps-output", among=everything)),
        edited=paths("modify"),
        moves=moves,
        rewritten=paths("rewrite"),
        git=paths("git.write", "git.fetch", among=everything),
        mentioned=tuple(p for p in dict.fromkeys(places) if p not in named and not any(within(p, r) for r in roots)),
    )


def with_risks(footprint: Footprint, losses: Iterable[Loss], world: World) -> Footprint:
    files: dict[str, None] = {}
    staged: dict[tuple[str, str], None] = {}
    commits: dict[tuple[str, str, str, str], None] = {}
    for loss in losses:
        files |= dict.fromkeys(_resolved(path, world) for path in (*loss.folders, *loss.files) if loss.files)
        staged |= dict.fromkeys((loss.repo, path) for path in loss.staged)
        commits |= dict.fromkeys((loss.repo, commit.ref, commit.sha, commit.to) for commit in loss.commits)
    return footprint.replace(
        roots=tuple(dict.fromkeys((*(risk[0] for risk in (*staged, *commits)), *footprint.roots))),
        files_at_risk=tuple(path for path in files if not within(path, f"{world.guard_home}/snapshots")),
        staged_at_risk=tuple(staged),
        commits_at_risk=tuple(commits),
    )


def _resolved(path: str, world: World) -> str:
    """The name that reaches the path through no link."""
    folder = parent(path)
    return child(world.remember(("real", folder), lambda: real_path(folder)), name_of(path))


def _is_worth_saving(effect: Effect, world: World) -> bool:
    """What is moved out of a temp folder is saved, or an undo would remove its only copy."""
    path = effect.path
    if not is_absolute(path) or not known(path):
        return False
    is_disposable = world.is_temp(path) and not (effect.kind == "move" and effect.to and not world.is_temp(effect.to))
    return not is_disposable and not any(within(path, folder) for folder in (*_NO_FILES, world.guard_home))


def _roots(places: Iterable[str], world: World) -> tuple[str, ...]:
    """The project, and each other repository that the call enters or names."""
    folders = dict.fromkeys(path if world.kind(path) == "dir" else parent(path) for path in places)
    others = (world.repo_of(folder) for folder in folders if world.kind(folder))
    usable = (root for root in others if root and not is_too_wide(world, root) and not world.is_temp(root))
    return tuple(dict.fromkeys(filter(None, (project_root(world), *usable))))


def _places(step: Step, world: World) -> Iterator[str]:
    command = step.command
    if command.remote or not known(command.cwd):
        return
    yield command.cwd
    for effect in step.effects:
        if (effect.kind in WRITES or effect.is_git) and is_absolute(effect.path) and known(effect.path):
            yield effect.path
    explained = {effect.path for effect in step.effects}
    for word in (word.rpartition("=")[2] for word in command.argv[1:_MAX_WORDS]):
        path = locate(word, command.cwd)
        if known(path) and len(word) < 1024 and world.kind(path) and (real := real_path(path)) not in explained:
            yield real  # a program may do anything to what it is given
