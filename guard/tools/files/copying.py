"""mv, cp, install and ln: where each source lands, and what lay there."""

from __future__ import annotations

import os

from guard import system
from guard.argv.options import read_options
from guard.effects import Effect
from guard.paths import child, name_of, parent, within
from guard.shell.state import Stream
from guard.words import known
from guard.world.disk import DiskChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from guard.argv.options import Options
    from guard.shell.call import Call

_FLAGS = (
    "--force --no-clobber --interactive --recursive --archive --backup --no-target-directory --symbolic --directory"
    " --update --parents"
)
_VALUES = "-t --target-directory -S --suffix --sparse --no-preserve"
_FORCES, _ASKS, _SPARES = ("-f", "--force"), ("-i", "--interactive"), ("-n", "--no-clobber")
_MAX_MERGED = 2_000


def describe(call: Call) -> None:
    program = call.program.removeprefix("g")
    values = _VALUES + (" -m --mode -o --owner -g --group" if program == "install" else "")
    options = read_options(call.args, values, _FLAGS)
    call.output = Stream(text="")
    call.changes_files = not options.only_informs
    if options.only_informs:
        return
    if call.command.remote:
        _change_there(call, program, options)
        return
    if program == "install" and options.has("-d --directory"):
        for word in options.operands:
            call.make_folder(word)
        return
    arrived = True
    for source, target in _pairs(call, options):
        is_current = options.has("-u --update") and options.value("--update") != "all"
        keeps = _keeps(call, program, options) or (is_current and is_up_to_date(call, source, target))
        if program == "ln":
            _link(call, source, target, options)
        elif program == "mv":
            arrived &= move(call, source, target, keeps=keeps)
        elif call.kind(source) != "dir" or options.has("-r -R -a --recursive --archive"):
            arrived &= copy(call, source, target, keeps=keeps)
    if arrived:
        call.succeeds()


def _change_there(call: Call, program: str, options: Options) -> None:
    """What lies in the way on another machine is not known. A copy under a backup's name replaces no work."""
    *sources, target = (*options.operands, *options.values("-t --target-directory")) or ("",)
    is_backup = program == "cp" and any(mark in name_of(target) for mark in (".bak", ".orig", ".old", "backup"))
    replaces = options.has("-f --force") if program == "ln" else not options.has("-n --no-clobber -d --directory")
    if sources and replaces and not is_backup:
        call.overwrite(target)
    for source in sources if program == "mv" else ():
        call.touches("move", source)


def _keeps(call: Call, program: str, options: Options) -> bool:
    """Whether a file that is in the way stays, or gets a backup. For mv the last of -f, -i and -n counts."""
    last = next((name for name, _ in reversed(options.given) if name in (*_FORCES, *_ASKS, *_SPARES)), "")
    if _backs_up(options) or options.value("--update") in ("none", "none-fail"):
        return True
    if last in _SPARES or (last in _ASKS and not is_answered(call)):
        return True
    only_links = options.has("-l --link -s --symbolic-link") and not options.has("-f --force --remove-destination")
    return program == "cp" and (only_links or options.has("-n --no-clobber --attributes-only"))


def _backs_up(options: Options) -> bool:
    return options.has("-b --backup") and options.value("--backup") not in ("none", "off")


def is_answered(call: Call) -> bool:
    """Whether something is piped in to answer a program's question. Without that, the answer is no."""
    return bool(call.stdin.sources or call.stdin.text or call.stdin.file)


def is_up_to_date(call: Call, source: str, target: str, *, wins_ties: bool = True) -> bool:
    """Whether the target is a newer file than the source, and this line has changed neither."""
    paths = call.path(source), call.path(target)
    if any(call.kind(path) != "file" or call.disk.trace(path) != path for path in paths):
        return False
    is_edited = any(e.kind == "modify" and e.path == paths[0] for other in call.walk.calls for e in other.effects)
    offered, present = (os.stat(path).st_mtime_ns for path in paths)
    return not is_edited and (present >= offered if wins_ties else present // 10**9 > offered // 10**9)


def _pairs(call: Call, options: Options) -> list[tuple[str, str]]:
    sources, target = list(options.operands), options.value("-t --target-directory")
    into_folder = target is not None
    if target is None:
        default = "." if call.program == "ln" else ""
        target = sources.pop() if len(sources) > 1 else default
    sources = call.each(sources)
    if options.has("--parents"):
        return [(source, f"{target}/{source}") for source in sources if target]
    follows = not (call.program == "ln" and options.has("-n -h --no-dereference"))
    if not options.has("-T --no-target-directory"):
        many = len(sources) > 1 and known(target)
        into_folder = into_folder or many or call.kind(target, follow=follows) == "dir"
        into_folder = into_folder or (target.endswith("/") and any(call.kind(word) != "dir" for word in sources))
    is_bsd_copy = call.program == "cp" and not system.HAS_GNU_TOOLS  # to it, `src/` means what is in the folder
    whole = {source for source in sources if into_folder and not (is_bsd_copy and source.endswith("/"))}
    return [(source, f"{target}/{name_of(source)}" if source in whole else target) for source in sources if target]


def move(call: Call, source: str, target: str, *, keeps: bool = False) -> bool:
    """Returns whether the file is sure to arrive."""
    old, new = call.path(source, follow=False), call.path(target, follow=False)
    if target == "/dev/null":
        call.delete([source], recursive=False)
    if old == new or target == "/dev/null" or (keeps and call.kind(target, follow=False)):
        return False
    _land(call, source, target, follow=False)
    call.effects.append(Effect("move", old, to=new, bulk=call.kind(source, follow=False) == "dir"))
    return _record(call, "moved", old, new)


def copy(
    call: Call, source: str, target: str, *, keeps: bool = False, skip: Callable[[str], bool] | None = None
) -> bool:
    """Returns whether the copy is sure to arrive. `skip` tells which paths below a folder are left out."""
    old, new = call.path(source), call.path(target)
    if old == new or (keeps and call.kind(target) == "file"):
        return False
    if target in ("/dev/stdout", "/dev/tty", "/dev/stderr"):
        call.output = call.open(source)
        return False
    if call.kind(source) == "dir" == call.kind(target):
        call.touches("create", target, bulk=True)
        for name in [] if keeps else _clashes(call, old, new):
            if not (skip and skip(name)):
                call.walk.globbed.setdefault(child(new, name), "")
                call.overwrite(child(new, name))
    else:
        _land(call, source, target, follow=True)
    return skip is None and _record(call, "copied", old, new)


def _land(call: Call, source: str, target: str, *, follow: bool) -> None:
    content, new = call.open(source), call.path(target, follow=follow)
    made_here = isinstance(call.disk.trace(call.path(source)), DiskChange)
    if made_here and any(effect.path == new for _, effect in content.carries):
        call.modify(target)  # `sed … f > tmp && mv tmp f` is an edit in place
    elif call.kind(source, follow=follow) == "dir":
        call.touches("create", target, bulk=True, follow=follow)
    else:
        call.overwrite(target, follow=follow)
    call.effects += (effect.replace(kind="copy", to=new) for _, effect in content.carries if effect.kind == "show")


def _record(call: Call, kind: str, old: str, new: str) -> bool:
    """A copy into a folder that is not there fails, and so is no backup. So does a folder put over a file."""
    disk = call.disk
    arrives = known(old + new) and disk.kind(old) is not None and disk.kind(parent(new)) == "dir"
    arrives = arrives and not (disk.kind(old) == "dir" and (disk.kind(new) == "file" or within(new, old)))
    if arrives:
        call.record(DiskChange(kind, new, old))
    return arrives


def _clashes(call: Call, old: str, new: str) -> list[str]:
    """The files that both folders have, relative to them."""
    found, pending = list[str](), [""]
    for prefix in pending:
        theirs = call.disk.entries(child(new, prefix).removesuffix("/"))
        for name, kind in call.disk.entries(child(old, prefix).removesuffix("/")).items():
            if name in theirs and len(pending) + len(found) < _MAX_MERGED:
                if kind == "dir":
                    pending.append(f"{prefix}{name}/")
                else:
                    found.append(prefix + name)
    return found


def _link(call: Call, source: str, target: str, options: Options) -> None:
    present = call.kind(target, follow=False)
    if present and not options.has("-f -F --force"):
        return
    if present == "link" or (present and _backs_up(options)):
        call.touches("modify", target, follow=False)
    else:
        call.overwrite(target, follow=False)
    if known(source) and known(path := call.path(target, follow=False)):
        call.record(
            DiskChange("link", path, source)
            if options.has("-s --symbolic")
            else DiskChange("copied", path, call.path(source))
        )


def _ditto(call: Call) -> None:
    """It merges what a folder holds into the target."""
    options = read_options(call.args, "--arch --bom")
    *sources, target = options.operands or ("",)
    for source in sources:
        if options.has("-x"):
            call.touches("modify", target)
        elif options.has("-c"):
            call.overwrite(target)
        else:
            is_into_folder = call.kind(source) == "file" and call.kind(target) == "dir"
            copy(call, source, f"{target}/{name_of(source)}" if is_into_folder else target)


HANDLERS = {**dict.fromkeys(("mv", "gmv", "cp", "gcp", "install", "ln"), describe), "ditto": _ditto}
