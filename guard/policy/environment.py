"""The environment variables, under their own names and cc-safety-net's. They come after the files."""

from __future__ import annotations

from guard.model import stricter_mode
from guard.paths import expand_home
from guard.policy.document import Report
from guard.policy.fields import LEVELS, level_named
from guard.system import is_absolute, real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from guard.policy.draft import Draft, Setting
    from guard.policy.model import Policy
    from guard.world import World

SWITCHES = {
    "STRICT": ("safety.overrides.fail_closed",),
    "PARANOID": ("safety.overrides.paranoid_rm", "safety.overrides.paranoid_interpreters"),
    "PARANOID_RM": ("safety.overrides.paranoid_rm",),
    "PARANOID_INTERPRETERS": ("safety.overrides.paranoid_interpreters",),
    "WORKTREE": ("workflow.worktree_mode",),
}
"""The flags that also answer to the oldest prefix, with the fields that each switches on."""
IGNORE_WEAKENINGS = "IGNORE_PROJECT_WEAKENINGS"
VARIABLES = ("LEVEL", *SWITCHES, "AUDIT_SCOPE", "AUDIT_HOME", "DEBUG", IGNORE_WEAKENINGS)
SOURCE = "environment"

_announced: set[str] = set()


def spellings(variable: str) -> list[str]:
    """Its names, the one that wins first."""
    oldest = [f"SAFETY_NET_{variable}"] if variable in SWITCHES else []
    return [f"GUARD_{variable}", f"CC_SAFETY_NET_{variable}", *oldest]


def flag(env: Mapping[str, str], variable: str) -> str | None:
    """The name under which a flag is switched on, if it is."""
    name, value = next(_set(env, variable), ("", ""))
    return name if value.lower() in ("1", "true") else None


def legacy_variables(env: Mapping[str, str]) -> dict[str, str]:
    """Each older name that is set, with the name to use instead."""
    return {old: f"GUARD_{v}" for v in VARIABLES for old in spellings(v)[1:] if env.get(old, "").strip()}


def apply(draft: Draft, world: World) -> list[str]:
    """Lay the variables over the files' settings, and return their faults."""
    report = Report(SOURCE)
    for name, value in _set(world.env, "LEVEL"):
        level = level_named(value)
        report.expect(level, name, value, LEVELS)
        if level:
            _raise_level(draft, level, name)
            break
    for variable, fields in SWITCHES.items():
        if source := flag(world.env, variable):
            for field in fields:
                draft.set(field, True, source)
            if variable != "WORKTREE":  # a capability does nothing in a session that is off
                _raise_level(draft, "careful", source)
    if source := flag(world.env, "DEBUG"):
        draft.set("debug", True, source)
    _apply_audit(draft, world, report)
    return report.problems


def announce(policy: Policy, configured: Iterable[Setting], loosenings: Iterable[object]) -> None:
    """Warn on stderr of a bad variable, once per process. In debug mode, say what is configured as well."""
    lines = {"warning": [problem for problem in policy.problems if problem.startswith(f"{SOURCE}: ")]}
    if policy.debug:
        settings = [f"setting: {setting.name} = {setting.value} ({setting.source})" for setting in configured]
        lines["debug"] = settings + [str(loosening) for loosening in loosenings]
    for kind, said in lines.items():
        if fresh := [line for line in said if line not in _announced]:
            from guard import debug

            _announced.update(fresh)
            debug.say(fresh, kind)


def _raise_level(draft: Draft, level: str, source: str) -> None:
    if stricter_mode(level, draft.value("safety.level")) != draft.value("safety.level"):
        draft.set("safety.level", level, source)


def _apply_audit(draft: Draft, world: World, report: Report) -> None:
    name, scope = next(_set(world.env, "AUDIT_SCOPE"), ("", ""))
    if name:
        report.expect(scope.lower() in ("all", "blocked"), name, scope, "all or blocked; until then it acts as blocked")
        draft.set("audit.scope", "all" if scope.lower() == "all" else "blocked", name)
    name, home = next(_set(world.env, "AUDIT_HOME"), ("", ""))
    home = expand_home(home, world.home)
    if name and report.expect(is_absolute(home), name, home, "an absolute path"):
        draft.set("audit.folder", real_path(f"{home}/.guard/logs"), name)


def _set(env: Mapping[str, str], variable: str) -> Iterator[tuple[str, str]]:
    """The names that hold a value. An empty one is unset."""
    return ((name, value) for name in spellings(variable) if (value := env.get(name, "").strip()))
