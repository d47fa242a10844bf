"""What a command can do, and what that can cost. Tools speak these words, and rules and gates listen for them."""

from __future__ import annotations

from guard.lean.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    # fmt: off
    FileKind = Literal[
        "create",
        "modify",  # in place: an append, an edit, its permissions
        "overwrite",
        "delete",
        "move",  # away, to `to`
        "rewrite",  # any file under the path may change, as in a checkout or a formatter's run
        "look",  # at its metadata
        "read",  # the program uses its content
        "show",  # its content reaches the model
        "send",  # its content leaves the machine, for `to`
        "copy",  # its content, or with no path the `text`, lands in `to`
    ]
    GitKind = Literal[
        "git.write", "git.fetch", "git.commit", "git.push", "git.merge", "git.rebase", "git.sweeps-output",
        "git.no-verify", "git.alias-config", "git.ssh-env", "git.ignored-files",
        "git.checkout-ambiguous", "git.checkout-double-dash", "git.checkout-force", "git.checkout-pathspec-from-file",
        "git.checkout-ref-path", "git.switch-discard-changes", "git.switch-force", "git.restore-unstaged",
        "git.restore-worktree", "git.reset-hard", "git.reset-merge", "git.rm-force", "git.clean-force",
        "git.merge-abort", "git.rebase-abort", "git.submodule-force", "git.worktree-remove-force",
        "git.branch-force-delete", "git.branch-reset", "git.tag-delete", "git.stash-clear", "git.stash-drop",
        "git.reflog-delete", "git.prune", "git.filter-history",
        "git.push-delete", "git.push-force", "git.push-lease", "git.push-mirror",
    ]
    SecretKind = Literal[
        "secret.environment", "secret.variable", "secret.token", "secret.staged", "secret.remote-file",
        "secret.in-diff",
    ]
    DatabaseKind = Literal[
        "database.flush", "database.reset", "database.rollback", "database.upload",
        "sql.delete-all", "sql.drop", "sql.drop-definition", "sql.truncate", "sql.update-all",
    ]
    CodeKind = Literal[
        "code.dangerous", "code.downloaded", "code.generated", "code.inline", "code.piped",
        "shell.dynamic-executable", "shell.dynamic-structure", "shell.unparsed",
    ]
    SystemKind = Literal[
        "folder.emptied", "disk.overwrite", "disk.unresolved", "wipe.root", "wipe.system", "windows.system-file",
        "permissions.open", "permissions.owner", "sudo.delete", "system.crontab", "credential.export",
        "process.broad-kill", "process.fork-bomb", "process.kill-by-pattern", "powershell.stop-process",
        "docker.host-access", "docker.privileged", "docker.rm", "cluster.delete", "resource.create",
        "http.delete", "remote.change", "remote.delete", "service.delete", "production.change", "package.install",
    ]
    EffectKind = Literal[FileKind, GitKind, SecretKind, DatabaseKind, CodeKind, SystemKind]

    HarmKind = Literal[
        "root-or-home", "system-folder", "project-root", "git-metadata",  # catastrophes
        "git-internals", "git-leftover", "system-path", "env-file", "ci-pipeline", "production-config", "outside-edit",
        "outside", "paranoid", "tracked-folder", "unsaved-bulk", "unsaved-file", "unsaved-home", "recent-file",
        "unresolved", "destructive-text",
        "loss", "nothing",  # for an effect that is not about one file: whether it would cost anything
    ]
    # fmt: on
    Reach = Literal["tracked", "untracked", "ignored"]
    Part = Literal["content", "metadata", "folder", "key", "packed"]

WRITES: frozenset[EffectKind] = frozenset({"create", "modify", "overwrite", "delete", "move", "rewrite"})
READS: frozenset[EffectKind] = frozenset({"look", "read", "show", "secret.in-diff"})
FILE_KINDS: frozenset[EffectKind] = WRITES | READS | frozenset({"send", "copy"})
DESTROYS: frozenset[EffectKind] = frozenset({"delete", "overwrite"})
"""What was at the path exists no more."""
DISPLACES: frozenset[EffectKind] = DESTROYS | frozenset({"move"})
"""What was at the path is no longer there."""
GIT_DISCARDS: frozenset[EffectKind] = frozenset(
    {
        "git.checkout-ambiguous", "git.checkout-double-dash", "git.checkout-force", "git.checkout-pathspec-from-file",
        "git.checkout-ref-path", "git.switch-discard-changes", "git.switch-force", "git.restore-unstaged",
        "git.restore-worktree", "git.reset-hard", "git.reset-merge", "git.merge-abort", "git.rebase-abort",
    }
)  # fmt: skip
"""They throw away uncommitted changes, which a stash would keep."""
GIT_KINDS: frozenset[EffectKind] = GIT_DISCARDS | frozenset(
    {
        "git.write", "git.fetch", "git.commit", "git.push", "git.merge", "git.rebase", "git.sweeps-output",
        "git.no-verify", "git.alias-config", "git.ssh-env", "git.ignored-files", "git.rm-force", "git.clean-force",
        "git.submodule-force", "git.worktree-remove-force", "git.branch-force-delete", "git.branch-reset",
        "git.tag-delete", "git.stash-clear", "git.stash-drop", "git.reflog-delete", "git.prune", "git.filter-history",
        "git.push-delete", "git.push-force", "git.push-lease", "git.push-mirror",
    }
)  # fmt: skip
SHIPS: frozenset[EffectKind] = frozenset({"git.commit", "git.push"})
WIPES: frozenset[EffectKind] = frozenset({"disk.overwrite", "wipe.root", "wipe.system"})
"""Catastrophes that need no look at the disk."""
GUESSES: frozenset[EffectKind] = frozenset(
    {
        "shell.dynamic-executable",
        "shell.dynamic-structure",
        "shell.unparsed",
        "code.generated",
        "code.piped",
        "disk.unresolved",
    }
)
"""They say only that Guard could not follow something."""
HARMLESS: frozenset[EffectKind] = (
    READS
    | SHIPS
    | frozenset({"send", "copy", "rewrite", "git.write", "git.fetch", "package.install", "resource.create"})
)
"""No built-in rule is about these. They matter to secrets, the freeze and the gates."""


class Commit(Record):
    """A commit that would become unreachable, with the history behind it."""

    ref: str  # refs/heads/x, refs/tags/x, refs/remotes/origin/x, refs/stash or HEAD
    sha: str
    label: str = ""  # a stash's message
    to: str = ""  # the commit that the ref will point at afterwards, if it moves and that is known


class Loss(Record):
    """What exists nowhere else and would be gone. Paths are absolute and name today's files."""

    impact: str
    files: tuple[str, ...] = ()  # regular files and symbolic links
    folders: tuple[str, ...] = ()  # folders that go with them, empty ones included
    repo: str = ""  # the work tree that `staged` and `commits` belong to
    staged: tuple[str, ...] = ()  # paths whose content in the index would go
    commits: tuple[Commit, ...] = ()
    unsavable: str = ""  # why some of it cannot be saved: it is remote, unresolved or too much to list
    doubt: str = ""  # why more, or something else, may be lost than is listed
    measured: bool = True  # False when its target is not known, so that nothing at all can be said

    @property
    def real(self) -> bool:
        return bool(self.files or self.staged or self.commits or self.unsavable)


class Effect(Record):
    """One thing that a command does."""

    kind: EffectKind
    path: str = ""  # the local file or repository: absolute, and resolved unless it has holes
    to: str = ""
    impact: str = ""  # in words, for a kind that is not about one file
    loss: Callable[[], Loss] | None = None  # looks at disk and git, so it is called only when needed
    bulk: bool = False  # reached by recursion, a glob or a search, and not named by itself
    part: Part = "content"  # what is created, modified or copied
    text: str = ""  # what is written or sent, where that is known
    variable: str = ""  # the variable that is printed
    subject: str = ""  # the machine, container or cluster, where one yes holds for it for the whole session
    pattern: str = ""  # what is matched against whole command lines, to find the processes to end
    if_empty: str = ""  # it happens only if this unknown variable is empty
    reach: Reach = "untracked"  # the widest kind of file that is staged
    branches: Callable[[], tuple[str, ...]] | None = None  # those that a push lands on; one with a hole is unknown
    tips: tuple[str, ...] = ()  # what a push sends, as git names it
    replaces: bool = False  # a change on another machine that leaves nothing of the file's content
    confined: bool = False  # a git discard that touches only one work tree's uncommitted changes
    reveals: Callable[[str, str], str] | None = None  # (path, content) -> the part that gets past grep and the like

    @property
    def certain(self) -> bool:
        return not self.if_empty

    @property
    def is_git(self) -> bool:
        return self.kind in GIT_KINDS
