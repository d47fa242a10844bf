"""The calibration for a file or folder that is deleted or replaced: how much it matters that it goes."""

from __future__ import annotations

from guard.effects import Loss
from guard.paths import name_of, parent, within
from guard.pipeline.harms import Harm
from guard.pipeline.harms.measuring import measure
from guard.secrets.catalogue import rule_for_path
from guard.system import locate, lstat
from guard.words import filled, hole
from guard.world import unsaved
from guard.world.regenerable import SYSTEM_CACHES, is_cache_name, is_database, is_regenerable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.context import Context
    from guard.effects import Effect, HarmKind
    from guard.world import World

_HOLDS_CACHES = (".cache", "Library/Caches")  # each folder in these is a cache, but they themselves are more
_USER_CACHES = (
    *(".npm/_cacache", ".npm/_npx", ".gradle/caches", ".cargo/registry"),
    *(f"AppData/Local/{name}" for name in ("npm-cache", "pip/cache", "uv/cache", "Yarn/Cache")),
)


def what_is_lost(effect: Effect, new_text: str, context: Context) -> Harm | None:
    world, path = context.world, effect.path
    is_outside = not world.in_project(path) and not world.is_temp(path)
    if effect.loss is None or (is_outside and _is_cache(world, path)):
        return None
    loss = measure(effect.loss, world, errs_on_the_safe_side=True)
    is_folder = world.kind(path) == "dir"
    deletes_folder = effect.kind == "delete" and is_folder and not world.is_temp(path)
    if deletes_folder and _is_paranoid(context):
        return Harm("paranoid", f"deletes the folder {world.pretty(path)}", loss, path)
    if is_folder and loss.real:
        loss = loss.replace(folders=tuple(dict.fromkeys((path, *loss.folders))))
    verb = "deletes" if effect.kind == "delete" else "replaces"
    if loss.real and _keeps_the_work(effect, new_text, loss, context):
        return None
    if is_outside and (loss.real or _matters_by_place(world, path)):
        unsaved_work = f"; unsaved: {loss.impact}" if loss.files and is_folder else ""
        return Harm("outside", f"{verb} {world.pretty(path)}, outside the project{unsaved_work}", loss, path, verb)
    if loss.real:
        verb += " unsaved work in"
        impact = f"{verb} {loss.impact}" if loss.files else loss.unsavable
        return Harm(_kind_of_unsaved(effect, loss, context), impact, loss, path, verb)
    if deletes_folder and unsaved.has_tracked_files(world, path):
        return Harm("tracked-folder", f"deletes {world.pretty(path)}; git holds all of it", loss, path)
    return None


def _is_paranoid(context: Context) -> bool:
    if override := context.policy.overrides.get("rm.recursive-force-paranoid"):
        return override != "off"
    return context.has("paranoid_rm")


def _matters_by_place(world: World, path: str) -> bool:
    """Inside another work tree, git and the build are relied on as in the project. The work tree itself is more."""
    if world.in_workspace(parent(path)):
        return False
    return world.kind(path) in ("file", "link") or bool(world.entries(path))


def _keeps_the_work(effect: Effect, new_text: str, loss: Loss, context: Context) -> bool:
    """A whole-file write that carries most of the unsaved lines over is an edit."""
    if not new_text or loss.files != (effect.path,) or _is_precious(effect.path, context):
        return False
    from guard.world.lines import lines_of, unsaved_lines, without

    old = unsaved_lines(context.world, effect.path) or []
    dropped = without(old, lines_of(new_text.encode(errors="replace")))
    return 2 * len(dropped) < len(old)


def _kind_of_unsaved(effect: Effect, loss: Loss, context: Context) -> HarmKind:
    if effect.bulk:
        return "unsaved-home" if context.world.project == context.world.home else "unsaved-bulk"
    is_minor = bool(loss.files) and all(_is_minor(file, effect, context) for file in loss.files)
    return "recent-file" if is_minor else "unsaved-file"


def _is_minor(path: str, effect: Effect, context: Context) -> bool:
    """Whether a warning is enough: the agent writes anew a file that holds nothing but its own work."""
    if _is_precious(path, context):
        return False
    if context.session.turn and context.policy.backup_enabled:
        from guard.undo.losses import scratch

        return effect.kind == "overwrite" and scratch.is_the_agents(path, context)
    try:  # with no record of who wrote what, the file's age must do
        return lstat(path).st_mtime >= context.session.started
    except OSError:
        return False


def surely_disposable(world: World, path: str, folder: str) -> bool:
    """Whether a path with holes is so however they are filled. `folder` is the part before the first one."""
    rest = filled(path[len(folder) :]).strip("/*")
    if ".." in path:
        return False
    if is_cache_name(name_of(path)):
        return True
    if path.startswith(hole("TMPDIR") + "/"):  # if that is not set, the rest lies under the root
        return bool(rest) and world.kind(locate("/" + rest, world.cwd)) is None
    is_temp = world.is_temp(folder) or (bool(rest) and folder in world.temp_roots())
    return bool(folder) and (is_temp or _holds_only_output(world, folder))


def _holds_only_output(world: World, folder: str) -> bool:
    return (
        world.in_workspace(folder)
        and is_regenerable(world, folder, world.repo_of(folder) or world.project, ignored=True)
        and not unsaved.unsaved_under(world, folder).real
        and not unsaved.has_tracked_files(world, folder)
    )


def _is_cache(world: World, path: str) -> bool:
    if any(within(parent(path), f"{world.home}/{folder}") for folder in _HOLDS_CACHES):
        return True
    if any(within(path, f"{world.home}/{folder}") for folder in _USER_CACHES) or path.startswith(SYSTEM_CACHES):
        return True
    # Under AppData or a dot folder of home, node_modules is an installation and not a project's dependencies.
    names = path[len(world.home) :].split("/")
    return within(path, world.home) and names[1][:1] != "." and names[1] != "AppData" and any(map(is_cache_name, names))


def _is_precious(path: str, context: Context) -> bool:
    return is_database(path) or rule_for_path(context.world, path) is not None
