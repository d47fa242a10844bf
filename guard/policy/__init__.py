"""Files and environment -> one immutable Policy. Loading never raises, and leaves writing to `save_cache`."""

from __future__ import annotations

import os

from guard.paths import child, is_root, parent
from guard.policy.model import Policy, Scope
from guard.system import lstat, real_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from guard.policy.custom.compiled import CustomRules
    from guard.world import World

PREFIXES = ("GUARD_", "CC_SAFETY_NET_", "SAFETY_NET_")


def load(world: World) -> Policy:
    """With nothing configured this is a few stats, and imports nothing more."""
    policy = Policy(audit_folder=f"{world.guard_home}/logs")
    try:
        found = scopes(world)
        rules = custom_rules(world, found)
        copies: dict[str, bytes | None] = dict.fromkeys(_copies_of_deleted(world))
        variables = any(name.startswith(PREFIXES) and name != "GUARD_HOME" for name in world.env)
        if variables or any(_present(scope.policy_file) for scope in found):
            from guard.policy import environment, layers

            resolved = layers.resolve(world, found, rules)
            environment.announce(resolved.policy, resolved.configured, resolved.loosenings)
            policy = resolved.policy
            copies.update(resolved.copies)
        elif rules:
            policy = rules.added_to(policy)
        if copies or (rules and rules.unsaved):
            return policy.replace(save_cache=lambda: _save(world, copies, rules))
        return policy
    except Exception as error:
        fault = f"the configuration could not be loaded ({error!r}). Run guard doctor"
        return policy.replace(problems=(fault,), announcements=(f"Only the built-in rules apply: {fault}.",))


def remember(world: World) -> None:
    """Store the good versions now, as the next hook call would."""
    if save := load(world).save_cache:
        save()


def scopes(world: World) -> list[Scope]:
    """The user's scope, then the project's if it has one of its own."""
    project = project_scope(world)
    own = os.path.lexists(project.folder) and real_path(project.folder) != world.guard_home
    return [user_scope(world), project] if own else [user_scope(world)]


def user_scope(world: World) -> Scope:
    return Scope("user", world.guard_home)


def project_scope(world: World) -> Scope:
    """At the git root. Without git, in the nearest folder above that has one, short of home."""
    if not os.path.lexists(child(world.project, ".git")):
        root = world.project
        while root != world.home and not is_root(root):
            if os.path.isdir(f"{root}/.guard") and f"{root}/.guard" != world.guard_home:
                return Scope("project", f"{root}/.guard")
            root = parent(root)
    return Scope("project", child(world.project, ".guard"))


def custom_rules(world: World, found: Sequence[Scope]) -> CustomRules | None:
    having = [scope for scope in found if _present(scope.rules_file) or _present(scope.sources_file)]
    if not having:
        return None
    from guard.policy import custom

    return custom.load(having, world.guard_home)


def _copies_of_deleted(world: World) -> list[str]:
    """They must go, or a new file with a typo would bring back a version that the user has done away with."""
    if not os.path.isdir(f"{world.guard_home}/last-good"):
        return []
    copies = []
    for scope in (user_scope(world), project_scope(world)):
        folder = scope.copies(world.guard_home)
        try:
            names = [name for name in os.listdir(folder) if name.endswith(".json")]
        except OSError:
            continue
        copies += [f"{folder}/{name}" for name in names if not _present(scope.original_of(name))]
    return copies


def _save(world: World, copies: Mapping[str, bytes | None], rules: CustomRules | None) -> None:
    if changed := {**copies, **(rules.copies if rules else {})}:
        from guard.policy import last_good

        last_good.store(world.guard_home, changed)
    if rules:
        rules.save()


def _present(path: str) -> bool:
    """A file in a folder that cannot be read counts, so that the fault gets reported."""
    try:
        lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        pass
    return True
