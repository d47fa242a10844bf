"""The git commands that delete or move references, and those that destroy git's own safety nets."""

from __future__ import annotations

from guard import system
from guard.argv.options import read_options
from guard.effects import Commit, Loss
from guard.shell.writes import delete_through_links
from guard.tools.git import ignored
from guard.tools.git.losses import discard, note_unknown_options
from guard.tools.git.saving import note_message
from guard.words import known, shown
from guard.world import earlier_steps, history, unsaved
from guard.world.disk import DiskChange
from guard.world.git import ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.effects import GitKind
    from guard.tools.git import Git
    from guard.world.disk import Disk

_MAX_REFS = 100
_LISTING = "-l --list -v --verbose --show-current --contains --merged --no-merged --points-at -n --verify"


def drop(git: Git, kind: GitKind, prefix: str, names: Sequence[str], kept: Sequence[str] = ()) -> None:
    def measure(disk: Disk, repo: str) -> Loss:
        each = git.call.each(names)
        if not all(map(known, each)):
            return history.unknown(f"which references {shown(' '.join(names))} names is not known until it runs")
        if len(each) > _MAX_REFS:
            return history.unknown(f"it drops {len(each):,} references, which is too many to look into")
        refs = [prefix + name for name in each]
        loss = history.stranded(disk, repo, refs, [name for name in kept if known(name)])
        if kind == "git.tag-delete":  # the name is lost even where the commit is not
            tags = tuple(Commit(ref, sha) for ref in refs if (sha := history.resolve(disk.world, repo, ref)))
            return Loss(
                f"deletes the tag {', '.join(each)}; {loss.impact}", repo=repo, commits=tags, unsavable=loss.unsavable
            )
        moves = [step.kind for step in earlier_steps.steps(disk, repo, "committed", "switched")]
        if "committed" in moves and moves[-1] == "switched":  # the branch may be the one that was just committed to
            fresh = earlier_steps.discarded(earlier_steps.uncommitting(disk, repo), repo, index=True)
            return history.combined(loss, *fresh, nothing=loss.impact)
        return loss

    discard(git, kind, measure)
    if git.repo:
        git.call.record(DiskChange("unbranched", git.repo, paths=frozenset(prefix + n for n in names if known(n))))


def _branch(git: Git) -> None:
    values = "-u --set-upstream-to --sort --format --contains --points-at"
    options = read_options(git.args, values, "--delete --force --move --copy --remotes --list --all --verbose --merged")
    names, forced = options.operands, options.has("-f --force")
    changes = options.has("-d --delete -D -m --move -M -c --copy -C -u --set-upstream-to --unset-upstream")
    if not changes and (not names or options.has(_LISTING + " -a --all -r --remotes")):
        return
    git.writes()
    if options.has("-D") or (forced and options.has("-d --delete")):
        drop(git, "git.branch-force-delete", "refs/remotes/" if options.has("-r --remotes") else "refs/heads/", names)
    elif names and (options.has("-M -C") or (forced and options.has("-m --move -c --copy"))):
        drop(git, "git.branch-reset", "refs/heads/", names[-1:], names[:-1] or ["HEAD"])
    elif forced:
        drop(git, "git.branch-reset", "refs/heads/", names[:1], names[1:] or ["HEAD"])
    elif not changes:
        _keeps(git, names)


def _keeps(git: Git, names: Sequence[str]) -> None:
    """A new branch or tag holds on to its commits for the rest of the line."""
    if git.repo and all(map(known, names)):
        git.call.record(DiskChange("branched", git.repo, names[1] if len(names) > 1 else "HEAD"))
        git.call.succeeds()


def _tag(git: Git) -> None:
    options = read_options(git.args, "-m --message -F --file -u --sort --format --contains", "--delete --force --list")
    if options.has("-d --delete"):
        git.writes()
        drop(git, "git.tag-delete", "refs/tags/", options.operands)
    elif options.operands and not options.has(_LISTING):
        git.writes()
        note_message(git, options)
        _keeps(git, options.operands)


def _update_ref(git: Git) -> None:
    options = read_options(git.args, "-m")
    git.writes()
    note_unknown_options(git)
    if options.operands:
        drop(git, "git.branch-reset", "", options.operands[:1], () if options.has("-d") else options.operands[1:2])


def _reflog(git: Git) -> None:
    options = read_options(git.args)
    verb = "".join(options.operands[:1])
    expires_now = verb == "expire" and any(value in ("now", "all", "0") for _, value in options.given)
    if verb in ("delete", "drop", "expire") and not options.has("-n --dry-run"):
        git.writes()
        if verb != "expire" or expires_now:
            why = "removes the reflog entries that lead back to earlier commits"
            discard(git, "git.reflog-delete", lambda disk, repo: Loss(why, unsavable="reflog entries are not saved"))


def _housekeeping(git: Git) -> None:
    options = read_options(git.args)
    if options.has("-n --dry-run --analyze"):
        return
    git.writes()
    if git.name.startswith("filter-"):
        git.rewrites()
        why = "rewrites every commit that it is given"
        discard(git, "git.filter-history", lambda disk, repo: Loss(why, unsavable="a rewritten history is not saved"))
    elif git.name == "prune" or options.value("--prune") in ("now", "all"):
        why = "erases the unreachable commits, such as dropped stashes, that could still be recovered"
        discard(git, "git.prune", lambda disk, repo: Loss(why, unsavable="unreachable objects are not saved"))


def _worktree(git: Git) -> None:
    options = read_options(git.args, "-b -B --reason", "--force --detach")
    verb, *words = options.operands or ("list",)
    if verb != "list":
        git.writes()
    if verb == "add" and words:
        if branch := options.value("-B"):
            drop(git, "git.branch-reset", "refs/heads/", [branch], words[1:] or ["HEAD"])
        git.call.make_folder(git.path(words[0]))
        if known(folder := git.path(words[0])):
            git.call.record(DiskChange("file", f"{folder}/.git"))
    elif verb == "remove" and words:
        folder = git.path(words[0])
        git.call.touches("rewrite", folder)
        if system.DELETES_FOLLOW_LINKS and git.repo and known(folder):
            delete_through_links(git.call, [_worktree_named(git.call.disk, git.repo, folder)])
        if options.has("-f --force"):
            discard(git, "git.worktree-remove-force", lambda disk, repo: _in_worktree(disk, repo, folder))
        else:
            ignored.note_removal(git, lambda disk, repo: _worktree_named(disk, repo, folder))


def _worktree_named(disk: Disk, repo: str, folder: str) -> str:
    """Git also accepts the last part of a work tree's path."""
    if disk.world.kind(folder):
        return folder
    paths = (line[9:] for line in (ask(disk.world, repo, "worktree", "list", "--porcelain") or "").splitlines())
    return next((path for path in paths if path.endswith("/" + folder.rpartition("/")[2])), folder)


def _in_worktree(disk: Disk, repo: str, folder: str) -> Loss:
    if not known(folder):
        return history.unknown("the work tree's path is not known until it runs")
    folder = _worktree_named(disk, repo, folder)
    files = unsaved.unsaved_under(disk.world, folder)
    parts = [files.replace(impact=f"deletes unsaved work in {files.impact}")]
    if disk.world.repo_of(folder) == folder and history.current_branch(disk.world, folder) == "HEAD":
        parts.append(history.stranded(disk, folder, ["HEAD"]))
    return history.combined(*parts, nothing="nothing would be lost")


HANDLERS = {
    "branch": _branch,
    "tag": _tag,
    "update-ref": _update_ref,
    "reflog": _reflog,
    "worktree": _worktree,
    **dict.fromkeys(("gc", "prune", "filter-branch", "filter-repo"), _housekeeping),
}
