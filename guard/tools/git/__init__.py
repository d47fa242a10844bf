"""git: its global options and aliases, and which module knows each subcommand."""

from __future__ import annotations

from guard.argv.options import before_dashes, read_options
from guard.lean import load
from guard.lean.record import Record
from guard.paths import is_root, joined_path, parent
from guard.shell.state import Stream
from guard.tools.index import GIT_SUBCOMMANDS
from guard.words import UNKNOWN, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from guard.effects import Loss
    from guard.shell.call import Call

_GLOBAL_VALUES = "-c -C --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"
_MODULES = {name: module for module, names in GIT_SUBCOMMANDS.items() for name in names.split()}
_READS = frozenset(
    "status shortlog describe rev-list ls-tree merge-base name-rev for-each-ref show-ref show-branch count-objects"
    " check-ignore check-attr diff-tree diff-index diff-files range-diff cherry whatchanged fsck help version var"
    " verify-commit verify-tag hash-object merge-tree lfs difftool".split()
)
_PATCH_OPTIONS = frozenset({"-p", "-u", "--patch"})
_RUNS_ITS_WORDS = ("submodule", "bisect", "filter-branch", "grep", "ls-remote")  # or reads -h otherwise
_SWITCHES = frozenset(
    "--force --hard --merge --keep --soft --mixed --staged --worktree --cached --all --delete --mirror --prune --abort"
    " --skip --quiet --discard-changes --force-with-lease --no-verify --amend --dry-run --ours --theirs".split()
)
_SWITCH_LETTERS = "fdDxqrnva"


class Git(Record):
    """One git command, with its global options read."""

    call: Call
    name: str
    args: tuple[str, ...]
    cwd: str
    config: Mapping[str, str]
    relocated: bool  # the repository was chosen by --git-dir or its like

    @property
    def repo(self) -> str | None:
        """The work tree's root; None where Guard cannot look at it."""
        if self.call.command.remote or not known(self.cwd) or self.relocated:
            return None
        folder = self.cwd
        while self.call.disk.kind(f"{folder}/.git") is None:
            if is_root(folder):
                return None
            folder = parent(folder)
        return folder

    def path(self, word: str) -> str:
        return self.call.path(joined_path(self.cwd, word), follow=False)

    def is_set(self, key: str, *, default: bool) -> bool:
        """A switch in git's configuration, with `-c` counted."""
        from guard.world.git import ask

        value = self.config.get(key.lower())
        if value is None and self.repo:
            value = ask(self.call.world, self.repo, "config", "--type=bool", "--get", key)
        return default if value is None else value.strip().lower() not in ("false", "0", "no", "off")

    def writes(self) -> None:
        self.call.act("git.write", path=self.repo or self.cwd)

    def rewrites(self, paths: tuple[str, ...] = (), loss: Callable[[], Loss] | None = None) -> None:
        """It changes files in the work tree: those under `paths`, or any."""
        from guard.effects import Effect
        from guard.globs import has_wildcard

        self.writes()
        if self.call.command.remote:
            self.call.touches("rewrite", self.cwd)
        else:
            plain = paths and not any(has_wildcard(path) or path[:1] == ":" for path in paths)
            for path in map(self.path, paths) if plain else (self.repo or self.cwd,):
                self.call.effects.append(Effect("rewrite", path, loss=loss))


def describe(call: Call) -> None:
    options = read_options(call.args, _GLOBAL_VALUES, in_order=True)
    if not options.operands or options.has("--help -h --version") or _asks_for_help(options.operands):
        return
    name, args = options.operands[0], options.operands[1:]
    prints_no_content = name in _READS or (name == "log" and _PATCH_OPTIONS.isdisjoint(args))
    if prints_no_content and not options.given and not any(arg.startswith("--output") for arg in args):
        return
    cwd = call.state.cwd
    for folder in options.values("-C"):
        cwd = call.path(folder if folder.startswith("\0") else joined_path(cwd, folder))
    work_tree = options.value("--work-tree") or call.command.env.get("GIT_WORK_TREE")
    git_dir = options.value("--git-dir") or call.command.env.get("GIT_DIR")
    root = call.path(work_tree) if work_tree else cwd
    relocated = bool(work_tree or git_dir) and call.path(git_dir or ".git") != f"{root}/.git"
    config = {key.lower(): value for key, _, value in (pair.partition("=") for pair in options.values("-c"))}
    config |= {pair.partition("=")[0].lower(): UNKNOWN for pair in options.values("--config-env")}
    config |= _config_from_environment(call.command.env)
    _run(Git(call, name, args, cwd if relocated else root, config, relocated), 0)


def _asks_for_help(words: tuple[str, ...]) -> bool:
    """Git prints its usage wherever the option stands, unless the one before it takes it as its value."""
    name, options = words[0], before_dashes(words)
    at = next((at for at, word in enumerate(options) if word in ("--help", "-h")), None)
    if at is None or (name in _RUNS_ITS_WORDS and at > 1):
        return False
    before = options[at - 1]
    if before.startswith("--"):
        return "=" in before or before in _SWITCHES
    return not before.startswith("-") or before[-1] in _SWITCH_LETTERS


def _config_from_environment(env: Mapping[str, str]) -> dict[str, str]:
    numbers = (name.removeprefix("GIT_CONFIG_KEY_") for name in env if name.startswith("GIT_CONFIG_KEY_"))
    return {env[f"GIT_CONFIG_KEY_{n}"].lower(): env.get(f"GIT_CONFIG_VALUE_{n}", UNKNOWN) for n in numbers}


def _run(git: Git, depth: int) -> None:
    call = git.call
    if not known(git.name):
        call.unresolved("shell.dynamic-structure", "git's subcommand is not known until it runs")
    elif git.name in _READS or git.name in ("diff", "show", "log"):
        for target in read_options(git.args, "--output").values("--output"):
            call.overwrite(git.path(target))
    if git.name == "log" and _PATCH_OPTIONS.isdisjoint(git.args):
        return
    if module := _MODULES.get(git.name):
        load(f"guard.tools.git.{module}").HANDLERS[git.name](git)
    elif known(git.name) and git.name not in _READS:
        _alias(git, depth)
    call.output = call.output or (Stream() if call.wrapper else None)


def _alias(git: Git, depth: int) -> None:
    call, value = git.call, git.config.get(f"alias.{git.name.lower()}")
    if value is None and known(git.cwd) and not call.command.remote:
        from guard.world.git import ask

        value = ask(call.world, git.cwd, "config", "--get", f"alias.{git.name}")
    if value is None:
        return
    if not known(value) or depth > 8:
        call.unresolved("git.alias-config", f"what the alias {git.name} stands for cannot be resolved")
    elif value.startswith("!"):
        call.run_shell(value[1:].strip() + ' "$@"', args=git.args, cwd=git.repo or git.cwd)
    elif words := [word.strip("'\"") for word in value.split()]:
        _run(git.replace(name=words[0], args=(*words[1:], *git.args)), depth + 1)


HANDLERS = {
    "git": describe,
}
