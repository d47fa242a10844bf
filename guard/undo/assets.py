"""The protected assets: which they are, and the manual backup of them and of the project's unsaved work."""

from __future__ import annotations

import glob
import os
import time
from collections.abc import Iterator

from guard.effects import Commit, Loss
from guard.hosts import protected
from guard.lean.record import Record
from guard.model import Gap, Receipt
from guard.paths import child, within
from guard.policy.model import Policy
from guard.system import is_link, normal_path, real_path
from guard.undo.log import calls
from guard.undo.log.operation import Operation
from guard.undo.scan.copying import Copier
from guard.undo.scan.footprint import Footprint, with_risks
from guard.undo.store import retention
from guard.undo.store.folder import Store
from guard.world import World, git, history
from guard.world.disk import Disk
from guard.world.unsaved import unsaved_under

_CONFIGURATION = ("policy.json", "rules")
_INSTALLED = ("node_modules", "__pycache__")


class Asset(Record):
    path: str  # a file, a folder or a glob; it need not exist
    kind: str  # guard, chosen (in protected_paths), or a host's settings, skill or state
    host: str = ""

    @property
    def is_glob(self) -> bool:
        return self.kind == "chosen" and glob.has_magic(self.path) and not os.path.lexists(self.path)


def assets(world: World, policy: Policy) -> list[Asset]:
    folders = (world.guard_home, child(world.project, ".guard"))
    return list(
        dict.fromkeys(
            [
                *(Asset(f"{folder}/{name}", "guard") for folder in folders for name in _CONFIGURATION),
                *(Asset(path, "chosen") for path in policy.protected_paths),
                *(Asset(item.path, item.kind, item.host) for item in protected.everything(world)),
            ]
        )
    )


def paths_of(asset: Asset) -> Iterator[str]:
    """Every file, link and folder of an asset. Where it is itself a link, as dotfiles often are, the target too."""
    roots = glob.glob(asset.path, recursive=True, include_hidden=True) if asset.is_glob else [asset.path]
    for root in filter(os.path.lexists, map(normal_path, roots)):
        target = real_path(root)
        yield from dict.fromkeys((root, target))
        for folder, folders, files in os.walk(target):
            folders[:] = [name for name in folders if name not in _INSTALLED or asset.kind == "chosen"]
            yield from (child(normal_path(folder), name) for name in (*folders, *files))
            folders[:] = [name for name in folders if not is_link(f"{folder}/{name}")]  # the walk enters a junction


def backup(world: World, policy: Policy) -> Receipt:
    """It has no id if there was nothing to save."""
    losses = [Loss("", tuple(path for asset in assets(world, policy) for path in paths_of(asset)))]
    if not within(world.home, world.project) or world.repo_of(world.project):  # all of home would count as unsaved
        losses += [unsaved_under(world, world.project), *_only_in_git(world)]
    store, footprint = Store(world.guard_home), with_risks(Footprint(), losses, world)
    operation = Operation(kind="backup", started=time.time(), projects=(world.project,), command="guard backup")
    try:
        with store.in_use():
            copier = Copier(world, store.objects, store.limits(policy))
            receipt = calls.begin(operation, footprint, copier, store, promises=True)
    finally:
        retention.prune(store, policy)
    return receipt.replace(gaps=(*(Gap("failure", loss.unsavable) for loss in losses if loss.unsavable), *receipt.gaps))


def _only_in_git(world: World) -> Iterator[Loss]:
    """Staged content, stashes, and the branches that no remote has; with no remote, those that HEAD does not hold."""
    if (repo := world.repo_of(world.project)) is None:
        return
    yield history.uncommitted(Disk(world), repo, index=True)
    elsewhere = "--remotes" if git.ask(world, repo, "for-each-ref", "--count=1", "refs/remotes") else "HEAD"
    unshared = set((git.ask(world, repo, "rev-list", "--branches", "--not", elsewhere, "--") or "").split())
    listing = git.ask(world, repo, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads") or ""
    branches = (Commit(*row.split()) for row in listing.split("\n")[:-1])
    commits = (*history.stashes(world, repo), *(branch for branch in branches if branch.sha in unshared))
    yield Loss("", repo=repo, commits=commits)
