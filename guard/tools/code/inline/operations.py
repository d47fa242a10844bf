"""What the library calls of all languages come down to. Each takes the program, the arguments and named options."""

from __future__ import annotations

import os

from guard.paths import joined_path, name_of
from guard.system import normal_path
from guard.tools.code.inline.values import Handle, Listing, Name, flattened, text_of, truth
from guard.tools.globbing import expanded
from guard.words import MARK, UNKNOWN, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import TypeAlias

    from guard.tools.code.inline.program import Program

    Args: TypeAlias = "Sequence[object]"
    Named: TypeAlias = "Mapping[object, object]"
    Operation: TypeAlias = "Callable[[Program, Args, Named], object]"

RESPONSE = Name("<response>")
_MUTATING = ("remove", "unlink", "rm", "delete", "system", "subprocess", "write", "rename", "move", "truncate")


def table(*rows: tuple[Operation, str]) -> dict[str, Operation]:
    """Each operation under all the names that a language has for it."""
    return {name: operation for operation, names in rows for name in names.split()}


def word(args: Args, position: int = 0, default: str = UNKNOWN) -> str:
    return text_of(args[position]) if position < len(args) else default


def words(value: object) -> list[str]:
    return [text_of(item) for item in flattened(value)]


def _targets(args: Args) -> list[str]:
    return words([arg for arg in args if not isinstance(arg, dict)])


def _is_rehearsal(named: Named) -> bool:
    return any(truth(named.get(key)) for key in ("noop", "dry_run", "dryRun"))


# Deleting and writing


def remove(program: Program, args: Args, named: Named) -> object:
    """The first argument, which may be a list. A folder goes only with the option `recursive`."""
    if not _is_rehearsal(named):
        program.delete(_targets(args[:1]), recursive=truth(named.get("recursive")) is not False)
    return None


def remove_all(program: Program, args: Args, named: Named) -> object:
    program.delete(_targets(args), recursive=False)
    return UNKNOWN


def remove_tree(program: Program, args: Args, named: Named) -> object:
    return remove(program, args, {**named, "recursive": True})


def remove_trees(program: Program, args: Args, named: Named) -> object:
    return remove_tree(program, [[arg for arg in args if isinstance(arg, str | list)]], named)


def remove_matches(program: Program, args: Args, named: Named) -> object:
    return remove_tree(program, [[expanded(program.call, each) for each in _targets(args[:1])]], named)


def write(program: Program, args: Args, named: Named) -> object:
    mode = text_of(named.get("flag", named.get("mode", "w")))
    appends = mode[:1] == "a" or named.get("append") is True or Name("FILE_APPEND") in args
    program.write(word(args), append=appends or "x" in mode)
    program.fill(word(args), args[1] if args[1:] else UNKNOWN, append=appends)
    return UNKNOWN


def append(program: Program, args: Args, named: Named) -> object:
    return write(program, args, {"append": True})


def truncate(program: Program, args: Args, named: Named) -> object:
    program.write(word(args))
    return None


def touch(program: Program, args: Args, named: Named) -> object:
    program.write(word(args), append=True)
    return None


def change_mode(program: Program, args: Args, named: Named) -> object:
    program.do(lambda call: call.touches("modify", word(args)), word(args))
    return None


def make_folder(program: Program, args: Args, named: Named) -> object:
    program.do(lambda call: call.make_folder(word(args)), word(args))
    return None


def move(program: Program, args: Args, named: Named) -> object:
    program.transfer(word(args), word(args, 1), moves=True)
    return word(args, 1)


def copy(program: Program, args: Args, named: Named) -> object:
    program.transfer(word(args), word(args, 1), moves=False)
    return word(args, 1)


def open_file(program: Program, args: Args, named: Named) -> object:
    """A file that is opened for reading stands for its content."""
    path, mode = word(args), word(args, 1, text_of(named.get("mode", "r")))
    if args and isinstance(args[0], int):
        return program.input() if args[0] == 0 else UNKNOWN
    if not known(mode) or set(mode.partition(":")[0]).isdisjoint("wax+"):
        return program.read(path)
    program.write(path, append=mode[0] != "w" or "x" in mode)
    if mode[0] == "w":
        program.fill(path, "", append=False)
    return Handle(path)


def read(program: Program, args: Args, named: Named) -> object:
    return RESPONSE if word(args).startswith(("http://", "https://")) else open_file(program, args[:1], {})


def read_settings(program: Program, args: Args, named: Named) -> object:
    """The table that a .env file holds. Only the values of secret names are secrets."""
    from guard.secrets.keys import is_secret_variable

    path = word(args, 0, text_of(named.get("dotenv_path", named.get("path", ".env"))))
    content = program.read(path)
    lines = program.call.lines(program.call.stream_of(content))
    if lines is None:
        return content
    names = (line.partition("=")[0].split()[-1] for line in lines if line.partition("=")[0].strip() and "=" in line)
    return {name: program.derived(content) if is_secret_variable(name) else UNKNOWN for name in names}


# Paths


def join(program: Program, args: Args, named: Named) -> object:
    """As Python and `path.resolve` do it: an absolute part starts afresh."""
    return joined_path(*_targets(args) or ["."])


def join_plainly(program: Program, args: Args, named: Named) -> object:
    return "/".join(filter(None, _targets(args))) or "."


def absolute(program: Program, args: Args, named: Named) -> object:
    path = program.home(word(args))
    path = path if path.startswith(MARK) else joined_path(word(args, 1, program.call.state.cwd), path)
    return normal_path(path) if known(path) else path


def folder_of(program: Program, args: Args, named: Named) -> object:
    path = word(args)
    return UNKNOWN if MARK in name_of(path) and path.startswith(MARK) else os.path.dirname(path) or "."


def base_name(program: Program, args: Args, named: Named) -> object:
    return name_of(word(args)) if known(name_of(word(args))) else UNKNOWN


def home(program: Program, args: Args, named: Named) -> object:
    return program.home(word(args, 0, "~"))


def working_folder(program: Program, args: Args, named: Named) -> object:
    return program.call.state.cwd


def change_folder(program: Program, args: Args, named: Named) -> object:
    program.enter(word(args))
    return None


def temp_folder(program: Program, args: Args, named: Named) -> object:
    return program.call.world.temp_roots()[0]


def temporary(program: Program, args: Args, named: Named) -> object:
    return program.temporary(text_of(named.get("dir") or ""))


def temporary_beside(program: Program, args: Args, named: Named) -> object:
    """Node's `mkdtemp` adds to the prefix that it is given."""
    return word(args) + name_of(program.temporary())


def may_mutate(program: Program) -> bool:
    """Walking a whole tree is worth its time only then."""
    return any(clue in program.text for clue in _MUTATING)


def glob(program: Program, args: Args, named: Named) -> object:
    pattern = word(args)
    if "**" in pattern and not may_mutate(program):
        return UNKNOWN
    return Listing(path for path in expanded(program.call, pattern) if program.kind(path) != "")


def list_folder(program: Program, args: Args, named: Named) -> object:
    folder = word(args, 0, ".")
    if program.kind(folder) is None:
        return UNKNOWN
    return Listing(sorted(program.call.disk.entries(program.call.path(folder))))


# Processes and output


def shell(program: Program, args: Args, named: Named) -> object:
    """Returns the output."""
    return program.run(word(args), cwd=_folder(named), env=_variables(named))


def spawn(program: Program, args: Args, named: Named) -> object:
    """A program and its arguments. With the option `shell` they are one line of shell."""
    argv = _targets([*args, named.get("args", [])])
    stdin = program.call.stream_of(given) if isinstance(given := named.get("input"), str) else None
    command = " ".join(argv) if truth(named.get("shell")) else argv
    return program.run(command, cwd=_folder(named), env=_variables(named), stdin=stdin)


def system(program: Program, args: Args, named: Named) -> object:
    """One string is shell, and several are a program with its arguments. What it prints is seen."""
    program.show([(shell if len(_targets(args)) == 1 else spawn)(program, _targets(args), named)])
    return UNKNOWN


def _folder(named: Named) -> str | None:
    given = named.get("cwd", named.get("chdir"))
    return None if given is None else text_of(given)


def _variables(named: Named) -> dict[str, str]:
    given = named.get("env")
    items = given.items() if isinstance(given, dict) else ()
    return {name: value for name, value in items if isinstance(name, str) and isinstance(value, str) and known(value)}


def show(program: Program, args: Args, named: Named) -> object:
    if isinstance(target := named.get("file"), Handle):
        program.fill(target.path, program.derived(*args), append=True)
    else:
        program.show([*args, *named.values()])
    return None


def same(program: Program, args: Args, named: Named) -> object:
    return args[0] if args else UNKNOWN


def derived(program: Program, args: Args, named: Named) -> object:
    return RESPONSE if RESPONSE in args else program.derived(*args, *named.values())


def variable(program: Program, args: Args, named: Named) -> object:
    return program.variable(word(args), *args[1:2]) if args else program.environment()
