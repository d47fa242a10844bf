"""The safer alternative for a loss, fitted to the files and the state at hand, so that it works as it is given."""

from __future__ import annotations

from guard.effects import GIT_DISCARDS
from guard.model import STOPS
from guard.paths import parent, within
from guard.system import relative_path
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.model import Decision, Finding
    from guard.world import World

_MAX_NAMED = 3
_DELETES = ("rm.unsaved-work", "git.clean-force")


def fitted(decision: Decision, world: World) -> dict[int, str]:
    """By the finding's position. Only the one that decides has its alternative shown."""
    top = decision.finding
    if top is None or top.verdict not in STOPS or not (advice := _advice(top, world)):
        return {}
    return {number: advice for number, finding in enumerate(decision.findings) if finding is top}


def _advice(finding: Finding, world: World) -> str:
    loss, command = finding.loss, finding.command
    is_discard = finding.effect in GIT_DISCARDS
    if not (loss and command and known(command.cwd) and (is_discard or finding.rule_id in _DELETES)):
        return ""
    from guard.world import conflicts, unsaved

    files = list(dict.fromkeys((*loss.files, *loss.staged)))
    repo = loss.repo or world.repo_of(command.cwd)
    if is_discard and repo and conflicts.under_way(world, repo):  # git refuses to stash then
        commits = "git branch kept-rebase && " if finding.effect == "git.rebase-abort" else ""
        return f"{commits}git diff HEAD > conflict.patch, which keeps the work so far"
    if loss.commits:
        return f"git branch kept-{loss.commits[0].sha[:7]} {loss.commits[0].sha[:12]}, which keeps the commits"
    if not files or not repo or finding.effect == "git.reset-hard":
        return ""
    is_in_reach = all(world.repo_of(parent(file)) == repo for file in files) and within(command.cwd, repo)
    if is_in_reach and not conflicts.under_way(world, repo) and not unsaved.ignored_among(world, files):
        return _stashing(files, command.cwd)
    return "Git cannot keep all of this. Name only what should go, or leave it to the user"


def _stashing(files: Sequence[str], cwd: str) -> str:
    if len(files) > _MAX_NAMED:
        return "git stash push -u -- PATH…, naming the same paths, which keeps their changes"
    return f"git stash push -u -- {' '.join(_spelled(file, cwd) for file in files)}, which keeps the changes"


def _spelled(path: str, cwd: str) -> str:
    import shlex

    return shlex.quote(relative_path(path, cwd))
