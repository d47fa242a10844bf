"""The places that matter by what they are: those that must never go, and those where any write counts."""

from __future__ import annotations

from guard import windows_paths
from guard.effects import DISPLACES, Loss
from guard.paths import name_of, within
from guard.pipeline.harms import Harm
from guard.words import known
from guard.world import SYSTEM_FOLDERS
from guard.world.secret_names import is_env_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.effects import Effect, EffectKind, HarmKind
    from guard.world import World

_GIT_VITALS = ("objects", "refs", "HEAD", "hooks", "packed-refs", "reftable")
_GIT_PARTS = (*_GIT_VITALS, "index", "config", "logs", "modules", "worktrees")
_VERBS: dict[EffectKind, str] = {"create": "creates", "delete": "removes", "move": "removes"}
_SYSTEM_TREES = "/etc /private/etc /usr /bin /sbin /lib /boot /var /private/var /System /Library /sys /proc".split()
_CI_FOLDERS = "/.github/workflows/ /.circleci/ /.buildkite/ /.gitlab/ci/ /.woodpecker/ /.gitea/workflows/".split()
_CI_FILES = frozenset(
    ".gitlab-ci.yml jenkinsfile .travis.yml azure-pipelines.yml bitbucket-pipelines.yml .drone.yml cloudbuild.yaml"
    " appveyor.yml buildspec.yml .woodpecker.yml".split()
)
_CONFIG_ENDINGS = (".json", ".yml", ".yaml", ".toml", ".ini", ".conf", ".cfg", ".tfvars", ".tf", ".properties", ".xml")
_CONFIG_WORDS = frozenset({"config", "settings", "environments"})
_SAMPLE_WORDS = frozenset({"example", "sample", "template", "test", "tests", "fixtures", "md", "docs"})


def catastrophe(effect: Effect, world: World) -> Harm | None:
    path = effect.path
    if not path or not known(path):
        return None
    takes_something = effect.kind == "folder.emptied" or (effect.kind in DISPLACES and world.kind(path) is not None)
    kind = _vital_place(effect, world) if takes_something else None
    if kind is None:
        return None
    impact = f"{_catastrophic_verb(effect, world)} {world.pretty(path)}"
    if effect.if_empty:
        impact = f"if {effect.if_empty} is empty, this {impact}"
    return Harm(kind, impact, Loss(impact, unsavable="that is too much to save"), path)


def _catastrophic_verb(effect: Effect, world: World) -> str:
    if effect.kind == "move":
        return "moves"
    return "deletes everything in" if world.kind(effect.path) == "dir" else "destroys"


def _vital_place(effect: Effect, world: World) -> HarmKind | None:
    path, git = effect.path, f"{world.project}/.git"
    if within(world.home, path) or windows_paths.role(path) == "root":
        return "root-or-home"
    if _is_system_folder(path):
        return "system-folder"
    if within(world.project, path) and effect.kind != "move":
        has_git = world.kind(git) is not None
        if effect.kind == "folder.emptied":  # `rm -rf *` leaves .git. Without git, its files are judged one by one
            return "project-root" if has_git else None
        return "git-metadata" if has_git else "project-root"
    return "git-metadata" if within(path, git) and _is_vital_to_git(effect, git, world) else None


def _is_vital_to_git(effect: Effect, git: str, world: World) -> bool:
    if effect.path == git:
        return True
    part, _, below = effect.path.removeprefix(f"{git}/").partition("/")
    if part not in _GIT_VITALS or effect.kind == "overwrite":
        return False
    sweeps_objects = part in ("objects", "reftable") and effect.bulk and not _is_leftover(effect.path, world)
    return not below or sweeps_objects


def _is_leftover(path: str, world: World) -> bool:
    """Something inside .git that git does not miss."""
    return path.endswith((".lock", ".tmp")) or (world.kind(path) == "dir" and not world.entries(path))


def guarded_place(effect: Effect, world: World) -> Harm | None:
    """The harm of a write that matters whatever it loses."""
    kind = _guarded_kind(effect, world)
    if kind is None:
        return None
    path = effect.path
    impact = f"{_VERBS.get(effect.kind, 'changes')} {world.pretty(path)}"
    if kind in ("system-path", "outside-edit"):
        return Harm(kind, impact, path=path)
    return Harm(kind, impact, Loss(impact, files=(path,) if world.kind(path) == "file" else ()), path)


def _guarded_kind(effect: Effect, world: World) -> HarmKind | None:
    path, name = effect.path, name_of(effect.path).lower()
    deletes_nothing = effect.kind == "delete" and not effect.loss
    if "/.git/" in path and not deletes_nothing:
        part = path.partition("/.git/")[2].partition("/")[0]
        is_needed = part in _GIT_PARTS or part.startswith("sharedindex.")
        return "git-internals" if is_needed and not _is_leftover(path, world) else "git-leftover"
    if effect.kind == "delete" or (effect.kind == "create" and effect.bulk):
        return None
    if _changes_system(effect, world):
        return "system-path"
    if effect.kind == "create":
        return None
    is_file = world.kind(path) == "file"
    if is_file and effect.kind in ("modify", "overwrite") and is_env_file(name):
        return "env-file"
    if name in _CI_FILES or any(folder in path for folder in _CI_FOLDERS):
        return "ci-pipeline"
    if _is_production_config(world.pretty(path).lower()):
        return "production-config"
    return "outside-edit" if is_file and effect.kind == "modify" and not world.in_workspace(path) else None


def _changes_system(effect: Effect, world: World) -> bool:
    path = effect.path
    if effect.kind == "modify" and effect.bulk and (within(world.home, path) or _is_system_folder(path)):
        return True
    is_users = within(path, world.home) or world.in_project(path)
    is_systems = any(within(path, tree) for tree in _SYSTEM_TREES) or windows_paths.role(path) == "inside"
    return is_systems and not is_users


def _is_system_folder(path: str) -> bool:
    return path in SYSTEM_FOLDERS or windows_paths.role(path) == "system"


def _is_production_config(path: str) -> bool:
    if "pr" not in path:  # spares most calls the import
        return False
    from guard.argv.production import names_production, words_of

    words = words_of(path)
    is_setting = path.endswith(_CONFIG_ENDINGS) or not _CONFIG_WORDS.isdisjoint(words)
    # One name at a time, so that `no/prod.yml` is not read as "no prod".
    return is_setting and _SAMPLE_WORDS.isdisjoint(words) and any(map(names_production, path.split("/")))
