"""Which of Guard's own commands would loosen it. Reading and tightening are free."""

from __future__ import annotations

from guard.argv.options import read_options
from guard.model import MODES, mode_named
from guard.paths import joined_path
from guard.pipeline import protection
from guard.session import sessions
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from guard.context import Context
    from guard.model import Command
    from guard.pipeline.protection import Breach

    Test = Callable[[list[str], Command, Context], bool]

_VALUE_OPTIONS = "--session --since --to"


def breach_of(arguments: Sequence[str], command: Command, context: Context) -> tuple[Breach, str] | None:
    """What `guard ARGUMENTS` would do wrong, with the impact in words."""
    words = list(arguments)
    while words[:1] == ["--"]:
        del words[0]
    if not words or words[0].startswith("-") or _asks_for_help(words):
        return None
    if words[0] in _GROUPS:
        words[:2] = [" ".join([word for word in words if word != "--"][:2])]
    name, rest = words[0], words[1:]
    if not known(name):
        return protection.LOOSENING, "runs a Guard command that is known only at run time"
    if name in ("undo", "redo", "restore"):
        exports = _has(rest, "--to")
        is_answered = _has(rest, "-y --yes") or command.fed_by or not all(map(known, rest))
        unasked = (exports or is_answered) and not _has(rest, "-n --dry-run")
        return (protection.RESTORE, "restores a snapshot without asking the user") if unasked else None
    if name not in USER_ONLY:
        return None
    impact, harmless = USER_ONLY[name]
    return None if all(map(known, rest)) and harmless(rest, command, context) else (protection.LOOSENING, impact)


def _asks_for_help(words: list[str]) -> bool:
    """Behind another option, `--help` may be that option's value."""
    first_option = next((word for word in words if word.startswith("-")), "")
    return first_option in ("--help", "-h")


def _has(words: list[str], names: str) -> bool:
    """Each name is read by itself: Guard's own options have no `--no-X` to take them back."""
    return any(name in names.split() for name, _ in read_options(words, _VALUE_OPTIONS).given)


def _never(words: list[str], command: Command, context: Context) -> bool:
    return False


def _dry_run(words: list[str], command: Command, context: Context) -> bool:
    return _has(words, "--dry-run")


def _aimed_at(words: list[str], command: Command, context: Context) -> tuple[list[str], list[Context]]:
    """The operands, and every session that the command may act on."""
    from guard.world import World

    options = read_options(words, _VALUE_OPTIONS)
    named = options.value("--session")
    world = context.world
    env = {"GUARD_SESSION_ID": named} if named else {**world.env, **command.env}
    project = World(command.cwd, world.env).project if known(command.cwd) else world.project
    other = sessions.current(world.guard_home, project, env) if context.session.id or named else None
    others = [context.replace(session=other)] if other and other.id != context.session.id else []
    return list(options.operands), [context, *others]


def _raises_mode(words: list[str], command: Command, context: Context) -> bool:
    operands, targets = _aimed_at(words, command, context)
    chosen = [MODES.index(mode) for word in operands if (mode := mode_named(word))]
    return all(level >= MODES.index(target.mode) for level in chosen for target in targets)


def _narrows_scope(words: list[str], command: Command, context: Context) -> bool:
    from guard.session import scope, spelling

    operands, targets = _aimed_at(words, command, context)
    frozen = [target.session.scope for target in targets if target.session.scope]
    if not frozen or not known(command.cwd):
        return not frozen
    try:
        entries = spelling.scope_of(
            [joined_path(command.cwd, spelling.expanded(path, context.world)) for path in operands], context.world
        )
    except ValueError:
        return False
    return all(scope.includes(old, entry) for old in frozen for entry in entries)


def _keeps_hook(words: list[str], command: Command, context: Context) -> bool:
    if _has(words, "--dry-run"):
        return True
    if command.env.get("GUARD_HOME", "") not in ("", context.world.env.get("GUARD_HOME")):
        return False  # the hook would leave the user's policy and sessions behind
    if _has(words, "--always"):
        return not _has(words, "--on-demand")
    from guard.install import receipt

    installs = receipt.load(context.world).installs.values()
    if not context.session.chosen and context.session.mode != "off":
        return False  # this very hook is always on
    return not any(entry.always for entry in installs)


def _lowers_budget(words: list[str], command: Command, context: Context) -> bool:
    from guard.budget.budgets import only_tightens
    from guard.world import World

    if not known(command.cwd):
        return False
    return all(only_tightens(words, world) for world in (context.world, World(command.cwd, context.world.env)))


def _adds_usage(words: list[str], command: Command, context: Context) -> bool:
    values = (word.rpartition("=")[2] for word in words)
    return not any(value[:1] == "-" and value[1:2] in "0123456789.$" for value in values)


def _keeps_exceptions(words: list[str], command: Command, context: Context) -> bool:
    return _has(words, "--list --remove")


def _revokes(words: list[str], command: Command, context: Context) -> bool:
    return _has(words, "--revoke")


def _adds_new_books(words: list[str], command: Command, context: Context) -> bool:
    """A book that takes the name of one in force replaces it, perhaps by a weaker one."""
    from guard import policy
    from guard.policy.custom.collect import collect

    in_force = {source.name.lower() for _, source, _ in collect(policy.scopes(context.world)).sources}
    named = {name.lower() for word in words for name in word.replace("=", ",").split(",")}
    all_named = any(word.startswith("--only") for word in words) or not any("/" in w or ":" in w for w in words)
    return not in_force or (all_named and not in_force & named)


def _not_removal(words: list[str], command: Command, context: Context) -> bool:
    return not any(word in ("remove", "rm") for word in words[:2])


_GROUPS = ("phase", "budget", "policy", "rule")
USER_ONLY: dict[str, tuple[str, Test]] = {
    "mode": ("lowers the mode", _raises_mode),
    "freeze": ("widens the frozen scope", _narrows_scope),
    "unfreeze": ("lifts the freeze", _never),
    "allow": ("makes a lasting exception", _keeps_exceptions),
    "approve": ("approves a stopped call", _never),
    "install": ("may leave the hook on demand where it is always on; add --always", _keeps_hook),
    "uninstall": ("removes the hook", _dry_run),
    "gui": ("starts the dashboard, which can change the policy", _never),
    "import": ("brings in another guard's settings, which may be looser", _never),
    "policy apply": ("replaces the policy", _never),
    "policy set": ("changes the policy", _never),
    "policy unset": ("changes the policy", _never),
    "policy trust": ("lets the project's policy loosen the user's", _revokes),
    "rule add": ("may replace a rulebook that is in force; name new ones with --only", _adds_new_books),
    "rule remove": ("removes rules", _never),
    "rule update": ("replaces rules with a version that may stop less", _never),
    "rule migrate": ("rewrites the rule files", _never),
    "rule wrapper": ("stops Guard from looking through a wrapper", _not_removal),
    "phase reset": ("ends the sprint and its gates", _never),
    "phase skip": ("skips the ship gate", _never),
    "budget set": ("raises the budget", _lowers_budget),
    "budget add": ("takes usage off the budget", _adds_usage),
    "budget clear": ("removes the budget", _never),
}
"""Command -> what it does when it loosens, and the test of the cases in which it does not."""
