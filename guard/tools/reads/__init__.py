"""Proves that a command changes nothing. An option that is not listed, an abbreviated one too, ends the proof."""

from __future__ import annotations

from guard.argv.options import read_options
from guard.effects import READS
from guard.paths import with_slashes
from guard.system import is_absolute
from guard.tools.reads.options import FIND, GIT, GIT_GLOBALS, LISTS_REFS, PROGRAMS, TAKE_ANY_WORDS, WRAPPERS
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from guard.argv.options import Options
    from guard.model import Command, Step
    from guard.tools.reads.options import Reader
    from guard.world import World

_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin")
_HARMLESS_VARIABLES = frozenset("COLUMNS IFS LANG LC_ALL LC_COLLATE NO_COLOR TZ".split())
_ONLY_PRINTS = READS | {"secret.variable", "secret.environment"}
_CMDLETS = frozenset("get-childitem get-content get-item get-location select-string test-path".split())
_BASIC = frozenset({"ls", "cat", "head", "tail", "get-content", "get-childitem"})
_GIT_OPTIONS_THAT_ACT = frozenset({"-c", "--config-env", "--exec-path", "--ext-diff", "--output", "--textconv"})


def is_proven(step: Step) -> bool:
    command = step.command
    if not step.complete or step.changes_files or any(effect.kind not in _ONLY_PRINTS for effect in step.effects):
        return False
    if command.file_tool:
        return True
    is_namesake = bool(command.argv) and with_slashes(command.argv[0]).rpartition("/")[0] not in _SYSTEM_FOLDERS
    if is_namesake or not _HARMLESS_VARIABLES.issuperset(command.env):
        return False
    program, args = command.program, command.argv[1:]
    if program in TAKE_ANY_WORDS:
        return True
    if not all(known(word[:1]) and (known(word.partition("=")[0]) or word[0] != "-") for word in args):
        return False  # it may turn out to be any option
    if program in WRAPPERS:
        return _harmless(WRAPPERS[program], args, in_order=True) is not None and (step.wrapper or program == "command")
    if program == "git":
        git = _harmless(GIT_GLOBALS, args, in_order=True)
        return git is not None and _is_listed(GIT, git.operands)
    if program == "find":
        return _find_only_selects(args)
    return program in _CMDLETS or _is_listed(PROGRAMS, (program, *args))


def is_basic(command: Command, world: World) -> bool:
    """Whether it only lists or prints files, or shows git's status, diff or log."""
    if not command.argv or command.env or command.via:
        return False
    path, args = with_slashes(command.argv[0]), command.argv[1:]
    if "/" in path and (not is_absolute(path) or world.in_project(path)):
        return False  # `./ls` is not `ls`
    if command.program != "git":
        return command.program in _BASIC
    git = _harmless(GIT_GLOBALS, args, in_order=True)
    may_act = any(arg.partition("=")[0] in _GIT_OPTIONS_THAT_ACT or not known(arg) for arg in args)
    return git is not None and not may_act and git.operands[:1] in (("status",), ("diff",), ("log",))


def _is_listed(readers: Mapping[str, Reader], words: Sequence[str]) -> bool:
    length = next((count for count in (3, 2) if len(words) >= count and " ".join(words[:count]) in readers), 1)
    name = " ".join(words[:length])
    options = _harmless(readers[name], words[length:]) if name in readers else None
    if options is None:
        return False
    if name in ("branch", "tag"):
        return not options.operands or options.has(LISTS_REFS)
    if name == "date":
        return all(word.startswith("+") for word in options.operands)  # any other sets the clock
    if name == "sed" or name.endswith("awk"):
        from guard.tools.reads import scripts

        texts = options.values("-e --expression") or options.operands[:1]
        return all(map(scripts.sed_only_prints if name == "sed" else scripts.awk_only_prints, texts))
    return True


def _harmless(reader: Reader, args: Sequence[str], *, in_order: bool = False) -> Options | None:
    """The options, if each of them is listed."""
    options = read_options(args, reader.values, in_order=in_order)
    listed = f" {reader.switches} {reader.values} "
    names = ("-#" if name[1:].isdigit() and f" {name} " not in listed else name for name, _ in options.given)
    has_too_many = reader.operands is not None and len(options.operands) > reader.operands
    return None if has_too_many or not all(" " not in name and f" {name} " in listed for name in names) else options


def _find_only_selects(args: Sequence[str]) -> bool:
    words, switches, values = iter(args), FIND.switches.split(), FIND.values.split()
    for word in words:
        if word in values:
            next(words, None)
        elif word.startswith("-") and word not in switches:
            return False
    return True
