"""The git commands that only read, where it matters what they print."""

from __future__ import annotations

from guard.argv.options import before_dashes, read_options
from guard.effects import Effect
from guard.paths import below, within
from guard.shell.state import Stream, joined
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from guard.argv.options import Options
    from guard.tools.git import Git

_NO_CONTENT = "--stat --shortstat --numstat --name-only --name-status --quiet -s -e -t -l -c -q"
_SAFE_TO_REPEAT = frozenset(
    "-m --modified -o --others -d --deleted -c --cached -i --ignored --exclude-standard --directory -z"
    " --name-only --staged --diff-filter".split()
)


def _rev_parse(git: Git) -> None:
    if git.args == ("--show-toplevel",) and git.repo:
        git.call.output = Stream(text=git.repo + "\n")


def _credential(git: Git) -> None:
    if read_options(git.args).operands == ("fill",):
        git.call.output = Stream(carries=((git.call, Effect("secret.token", impact="a stored git password")),))


def _grep(git: Git) -> None:
    """Without these options it searches only what git tracks, and then a named file is all that can be told."""
    from guard.tools.files import grep

    call, options = git.call, read_options(git.args, "-e -f -A -B -C -m --max-depth")
    if not options.has("--untracked --no-index") or call.command.remote:
        _content(git)
        return
    paths = options.operands if options.has("-e -f") else options.operands[1:]
    words = [*(word for word in before_dashes(git.args) if word not in paths), "--", *map(git.path, paths or ["."])]
    chosen = options.switch("--exclude-standard")
    ignored_too = options.has("--no-index") if chosen is None else not chosen
    call.program, call.args = "rg", ("--hidden", *(["--no-ignore"] if ignored_too else []), *words)
    grep.describe(call)


def _content(git: Git) -> None:
    call, options = git.call, read_options(git.args, "-L -S -G -n")
    if git.name == "ls-files" or options.has("--name-only"):
        if git.name not in ("show", "log") and all(name in _SAFE_TO_REPEAT for name, _ in options.given):
            call.output = Stream(listing=lambda: _listed(git))
    elif not options.has(_NO_CONTENT) and not call.command.remote:
        words = options.operands[1:] if git.name == "grep" else options.operands
        in_history = [f"{git.repo}/{word.partition(':')[2]}" for word in words if ":" in word and git.repo]
        files = [git.path(word) for word in words if ":" not in word and call.kind(git.path(word)) == "file"]
        carries = joined([call.open(path) for path in in_history + files]).carries
        if not carries and git.repo and git.name in ("diff", "show", "log"):
            carries = ((call, Effect("secret.in-diff", git.repo, reveals=_patch_of(git, git.repo, options))),)
        call.output = Stream(carries=carries)


def _patch_of(git: Git, repo: str, options: Options) -> Callable[[str, str], str]:
    """The lines of a file that the same command would print."""

    def lines(path: str, _: str) -> str:
        from guard.world.git import ask

        paths = [git.path(word) for word in options.operands if git.call.kind(git.path(word))]
        revisions = [word for word in options.operands if git.path(word) not in paths]
        if not known("".join(git.args)) or (paths and not any(within(path, each) for each in paths)):
            return ""
        kept = [word for word in git.args if word in ("--cached", "--staged", "--all") or word[1:].isdigit()]
        command = ("-c", "diff.autoRefreshIndex=false", git.name, "-p", "--no-ext-diff", "--no-textconv", "--no-color")
        patch = ask(git.call.world, repo, *command, *kept, "--end-of-options", *revisions, "--", f":(literal){path}")
        hunks = (patch or "").partition("\n@@")[2].split("\ncommit ")[0].split("\n")[1:]
        return "\n".join(line[1:] for line in hunks if line[:1] in "+- ")

    return lines


def _listed(git: Git) -> list[str] | None:
    """Ask git the same question. `diff` is put as `status`, which cannot rewrite the index or run a diff driver."""
    from guard.world import git as runner
    from guard.world import unsaved

    world, repo = git.call.world, git.repo
    if repo is None or not known("".join(git.args)):
        return None
    if git.name == "ls-files":
        text = runner.ask(world, git.cwd, "ls-files", "-z", *git.args)
        return None if text is None else text.split("\0")[:-1]
    if set(read_options(git.args).operands) - {"HEAD"}:
        return None
    entries = unsaved.status(world, repo, others="no")
    return None if entries is None else [below(repo, path) for path in entries]


HANDLERS = {
    **dict.fromkeys(("show", "log", "cat-file", "diff", "blame", "ls-files"), _content),
    "grep": _grep,
    "rev-parse": _rev_parse,
    "credential": _credential,
}
