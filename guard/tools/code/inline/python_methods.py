"""The attributes and methods of Python's values: text, paths, files, lists, tables and database connections."""

from __future__ import annotations

import os

from guard.paths import joined_path
from guard.tools.code.inline import operations as op
from guard.tools.code.inline import python_library, services
from guard.tools.code.inline.program import MAX_TEXT
from guard.tools.code.inline.values import Connection, Handle, Listing, Location, text_of
from guard.tools.globbing import expanded
from guard.words import MARK, UNKNOWN, filled, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard.tools.code.inline.operations import Args, Named
    from guard.tools.code.inline.program import Program

_PURE = frozenset(
    "startswith endswith lower upper strip lstrip rstrip split rsplit splitlines partition rpartition removeprefix"
    " removesuffix isdigit".split()
)
_UNCHANGING = ("read", "readline", "decode", "encode", "strip", "rstrip", "lstrip", "copy", "__enter__")
_REVEALING = ("replace", "get", "items", "values", "lower", "upper", "format", "removeprefix", "communicate")


def joined(folder: str, name: str) -> Location:
    path = joined_path(folder, name)
    return Location(path if len(path) <= MAX_TEXT else UNKNOWN)


def formatted(program: Program, template: str, mark: str, values: Iterator[object], named: Named | None = None) -> str:
    """`%s` or `{}` filled in. Widths and conversions do not matter here."""
    import re

    def fill(found: re.Match[str]) -> str:
        value = next(values, UNKNOWN) if not found[1] or found[1].isdigit() else (named or {}).get(found[1], UNKNOWN)
        return text_of(value) if isinstance(value, str | int) else program.derived(value)

    field = r"%(?:\((\w+)\))?[-\d.]*[sdrf]" if mark == "%" else r"\{(\w*)(?:[!:][^{}]*)?\}"
    return re.sub(field, fill, template)[:MAX_TEXT]


def attribute(program: Program, owner: object, name: str) -> object:
    if isinstance(owner, Connection):
        return owner
    if isinstance(owner, Handle):
        return owner.path if name == "name" else UNKNOWN
    if not isinstance(owner, Location):
        return owner if name in ("stdout", "buffer") and isinstance(owner, str) else UNKNOWN
    last = owner.rstrip("/").rpartition("/")[2]
    if name in ("parent", "parents"):
        above: list[object] = [owner]
        for _ in range(8):
            above.append(Location(text_of(op.folder_of(program, above[-1:], {}))))
        return above[1] if name == "parent" else above[1:]
    if name == "name" and last.startswith("tmp.guard-"):  # that of a TemporaryDirectory is its whole path
        return owner
    stem, suffix = os.path.splitext(last)
    parts = {"name": last, "stem": stem, "suffix": suffix, "parts": owner.split("/"), "path": str(owner)}
    return parts.get(name, UNKNOWN) if known(owner) else UNKNOWN


def call(program: Program, owner: object, method: str, args: Args, named: Named) -> object:
    services.method(program, owner, method, args, named)
    if isinstance(owner, Connection):
        return owner  # its cursor or session
    if isinstance(owner, Handle):
        if method in ("write", "writelines") and args:
            program.fill(owner.path, args[0], append=True)
        return program.read(owner.path) if method.startswith("read") else UNKNOWN
    if isinstance(owner, Location) and method in _OF_PATHS:
        return _OF_PATHS[method](program, [owner, *args], named)
    if isinstance(owner, list):
        return _of_list(owner, method, args)
    if isinstance(owner, dict):
        return _of_table(program, owner, method, args)
    return _of_text(program, owner, method, args, named) if isinstance(owner, str) else UNKNOWN


def _of_list(items: list[object], method: str, args: Args) -> object:
    if method in ("append", "add", "extend") and args and len(items) < MAX_TEXT >> 4:
        items += args[0] if method == "extend" and isinstance(args[0], list) else args[:1]
    elif method in ("remove", "discard") and args and isinstance(args[0], str) and args[0] in items:
        items.remove(args[0])
    elif method in ("pop", "insert", "clear"):
        items[:] = [UNKNOWN]
    return type(items)(items) if method == "copy" else UNKNOWN


def entry(program: Program, table: dict[object, object], key: object, default: object = UNKNOWN) -> object:
    """In a table of settings whose keys are not known, a key such as PORT is taken not to hold the secret."""
    from guard.secrets.keys import is_secret_variable

    if not isinstance(key, str | int) or not known(str(key)):
        return program.derived(table)
    unnamed = [value for name, value in table.items() if not known(str(name))]
    if key in table or not unnamed:
        return table.get(key, default)
    return UNKNOWN if str(key).isupper() and not is_secret_variable(str(key)) else program.derived(unnamed)


def _of_table(program: Program, table: dict[object, object], method: str, args: Args) -> object:
    if method == "get" and args:
        return entry(program, table, *args[:2])
    if method == "read" and args:  # a ConfigParser
        table[UNKNOWN] = program.derived([*map(program.read, op.words(args[0]))])
    views = {"keys": list(table), "values": list(table.values()), "items": [*map(list, table.items())]}
    return dict(table) if method == "copy" else views.get(method, UNKNOWN)


def _of_text(program: Program, text: str, method: str, args: Args, named: Named) -> object:
    if method in ("match", "search", "fullmatch") and args:  # a compiled pattern stands as its text
        return python_library.regex_test(method)(program, [text, *args], named)
    if method == "join" and args:
        parts = args[0] if isinstance(args[0], list) else [program.derived(args[0])]
        size = sum(len(text) + len(text_of(part)) for part in parts)
        return text.join(map(text_of, parts)) if size <= MAX_TEXT else program.derived(parts)
    if method == "format" and known(text):
        return formatted(program, text, "{", iter(args), named)
    exact = known(text) and not named and all(isinstance(arg, int) or known("".join(op.words(arg))) for arg in args)
    if exact and (method in _PURE or (method == "replace" and len(text) * len(op.word(args, 1)) <= MAX_TEXT)):
        try:
            result = getattr(str(text), method)(*(tuple(arg) if isinstance(arg, list) else arg for arg in args))
        except (TypeError, ValueError, OverflowError):
            return UNKNOWN
        return list(result) if isinstance(result, tuple) else result
    if method in _UNCHANGING:
        return text
    if method in ("split", "partition") and op.word(args)[:1] in ("=", ":"):
        name = program.before(text, op.word(args)[:1])
        return [name, UNKNOWN, program.derived(text)] if method == "partition" else [name, program.derived(text)]
    if method in ("split", "splitlines", "readlines"):
        return list[object](text.split()) if filled(text).strip() and not args else text
    return program.derived(text) if method in _REVEALING else UNKNOWN


def _glob(prefix: str) -> op.Operation:
    def found(program: Program, args: Args, named: Named) -> object:
        pattern = joined_path(op.word(args), prefix + op.word(args, 1)).removeprefix("./")
        if "**" in pattern and not op.may_mutate(program):
            return Listing([joined(op.word(args), UNKNOWN)])
        paths = expanded(program.call, pattern, hidden=True)
        return Listing(Location(path) for path in paths if program.kind(path) != "")

    return found


def _renamed(keeps_stem: bool) -> op.Operation:
    def path(program: Program, args: Args, named: Named) -> object:
        old = op.word(args)
        if old.endswith(MARK):
            return Location(UNKNOWN)
        return Location((os.path.splitext(old)[0] if keeps_stem else old[: old.rfind("/") + 1]) + op.word(args, 1))

    return path


def _as_path(operation: op.Operation) -> op.Operation:
    return lambda program, args, named: Location(text_of(operation(program, args[:1], named)))


_OF_PATHS = op.table(
    (op.remove, "unlink"),
    (op.write, "write_text write_bytes"),
    (op.read, "read_text read_bytes"),
    (op.open_file, "open"),
    (op.touch, "touch"),
    (op.make_folder, "mkdir"),
    (op.change_mode, "chmod rmdir"),
    (op.move, "rename replace"),
    (_as_path(op.home), "expanduser"),
    (_as_path(op.absolute), "resolve absolute"),
    (lambda program, args, named: Location(text_of(op.join(program, args, named))), "joinpath"),
    (lambda program, args, named: op.word(args), "as_posix"),
    (_renamed(keeps_stem=True), "with_suffix"),
    (_renamed(keeps_stem=False), "with_name"),
    (_glob(""), "glob"),
    (_glob("**/"), "rglob"),
    (python_library.entries, "iterdir"),
    (python_library.test("file", "dir", "special"), "exists"),
    (python_library.test("file"), "is_file"),
    (python_library.test("dir"), "is_dir"),
)
