"""Properties and methods of objects, and the .NET calls that touch files or the network."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from guard.paths import name_of, parent
from guard.powershell import commands, operators, pipes
from guard.powershell.paths import local
from guard.powershell.values import (
    RANDOM_NAME,
    Block,
    File,
    Process,
    Table,
    block,
    derived,
    flag,
    items,
    later,
    origin,
    text,
)
from guard.system import is_absolute
from guard.words import UNKNOWN, known
from guard.world.disk import Disk

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from guard.powershell.run import Run
    from guard.powershell.values import Values

_PATHS = ("fullname", "path", "providerpath", "pspath")
_FILE_PARTS: dict[str, Callable[[str], str]] = {
    "name": name_of,
    "basename": lambda path: os.path.splitext(name_of(path))[0],
    "extension": lambda path: os.path.splitext(path)[1],
    "directoryname": parent,
    "directory": lambda path: File(parent(path)),
    "parent": lambda path: File(parent(path)),
}
_MEASURES = ("length", "count", "linenumber", "filename", "keys", "name", "key", "statuscode")
_ANSWERS = ("contains", "startswith", "endswith", "equals", "containskey", "indexof", "gettype", "add", "addrange")
_ON_TEXT: dict[str, Callable[..., str | bool]] = {
    "tolower": str.lower,
    "toupper": str.upper,
    "trim": str.strip,
    "trimend": str.rstrip,
    "trimstart": str.lstrip,
    "replace": str.replace,
    "startswith": str.startswith,
    "endswith": str.endswith,
    "contains": str.__contains__,
}
# Each .NET call is the cmdlet that does the same, with the parameters that its arguments go to.
_AS_CMDLETS = {
    **dict.fromkeys(("io.file.delete", "io.directory.delete"), "remove-item LiteralPath Recurse"),
    **{f"io.file.writeall{what}": "set-content LiteralPath Value" for what in ("text", "lines", "bytes")},
    **{f"io.file.appendall{what}": "add-content LiteralPath Value" for what in ("text", "lines")},
    **{f"io.file.read{what}": "get-content LiteralPath" for what in ("alltext", "alllines", "allbytes", "lines")},
    **dict.fromkeys(("io.file.move", "io.directory.move"), "move-item LiteralPath Destination Force"),
    "io.file.copy": "copy-item LiteralPath Destination",
    "io.file.create": "set-content LiteralPath",
    "io.directory.createdirectory": "mkdir Path",
    "downloadstring": "invoke-webrequest Uri",
    "downloaddata": "invoke-webrequest Uri",
    "downloadfile": "invoke-webrequest Uri OutFile",
    "uploadfile": "invoke-webrequest Uri InFile",
    "uploadstring": "invoke-webrequest Uri Body",
}


def read(run: Run, values: Values, name: str) -> Values:
    return tuple(each for value in values for each in _property(run, value, name))


def _property(run: Run, value: str, name: str) -> Values:
    stream = origin(run.walk, value)
    if isinstance(value, Table):
        return value.entries.get(name, (UNKNOWN,) if name in _MEASURES else derived(run.walk, (value,)))
    if isinstance(value, Process):
        return (Process(value + UNKNOWN) if name == "id" else value if name in ("name", "processname") else UNKNOWN,)
    if (name in _PATHS and not (stream and stream.carries)) or value == RANDOM_NAME:
        return (value,)
    if stream and (listing := stream.listing) and name in _FILE_PARTS:
        return later(run.walk, lambda: None if (found := listing()) is None else read(run, tuple(found), name))
    if isinstance(value, File) and known(value):
        if name in _FILE_PARTS:
            return (_FILE_PARTS[name](value),)
        if name == "psiscontainer":
            return flag(Disk(run.walk.world, run.state.changes).kind(value) == "dir")
    return (UNKNOWN,) if name in (*_MEASURES, *_PATHS) else derived(run.walk, (value,))


def _as_cmdlet(run: Run, row: str, arguments: Sequence[Values], written: str) -> Values:
    cmdlet, *names = row.split()
    shown = ", ".join(text(values)[:200] for values in arguments[:1])
    return commands.run_cmdlet(run, cmdlet, dict(zip(names, arguments, strict=False)), f"{written}({shown})")


def call(run: Run, values: Values, name: str, arguments: Sequence[Values]) -> Values:
    words = [text(argument) for argument in arguments]
    blocks = [value for argument in (values, *arguments) for value in argument if isinstance(value, Block)]
    if name in _AS_CMDLETS:
        return _as_cmdlet(run, _AS_CMDLETS[name], arguments, f".{name}")
    if name == "delete" and (found := tuple(each for each in items(run.walk, values) if isinstance(each, File))):
        return _as_cmdlet(run, _AS_CMDLETS["io.file.delete"], [found, *arguments], ".Delete")
    if name == "kill" and any(isinstance(value, Process) for value in values):
        return _as_cmdlet(run, "stop-process InputObject", [values], ".Kill")
    if blocks and name == "where":
        return pipes.kept(run, values, partial(pipes.passes, run, blocks[0]))
    if blocks and name in ("foreach", "invoke"):
        return pipes.mapped(run, values, blocks[:1])
    if name == "split" and words:
        return operators.split(run, values, words[0])
    if name == "tostring" and (not words or values == (RANDOM_NAME,)):
        return values
    if name in _ON_TEXT and len(values) == 1 and known(text((*values, *words))) and len(text((*values, *words))) < 999:
        try:
            result = _ON_TEXT[name](values[0], *words)
            return flag(result) if isinstance(result, bool) else (result,)
        except TypeError:  # an overload that Python's method lacks
            pass
    if name in _ANSWERS:
        return (UNKNOWN,)
    return derived(run.walk, (*values, *words))


def temporary_file(run: Run) -> Values:
    return (f"{run.walk.world.temp_roots()[0]}/{RANDOM_NAME}",)


def call_static(run: Run, owner: str, name: str, arguments: Sequence[Values]) -> Values:
    method, words = f"{owner}.{name}", [text(argument) for argument in arguments]
    if method in _AS_CMDLETS:
        return _as_cmdlet(run, _AS_CMDLETS[method], arguments, f"[{owner}]::{name}")
    if method in ("io.path.combine", "io.path.join"):
        rooted = max((place for place, word in enumerate(words) if is_absolute(word) and name == "combine"), default=0)
        return (text(words[rooted:], "/"),)
    if method == "io.path.gettemppath":
        return (run.walk.world.temp_roots()[0] + "/",)
    if method == "io.path.gettempfilename":
        return temporary_file(run)
    if method in ("guid.newguid", "io.path.getrandomfilename"):
        return (RANDOM_NAME,)
    if method == "io.path.getfullpath" and words:
        return (run.call((), "").path(local(run.walk, words[0])),)
    if method == "environment.getenvironmentvariable" and words and known(words[0]):
        return (run.getenv(words[0]),)
    if method == "environment.getenvironmentvariables":
        return commands.run_cmdlet(run, "get-childitem", {"Path": ("env:",)}, f"[{owner}]::{name}()")
    if method == "environment.getfolderpath" and [word.lower() for word in words] == ["userprofile"]:
        return (run.getenv("HOME"),)
    if method == "scriptblock.create" and words:
        tree = commands.parse_code(run, run.call((), "[scriptblock]::Create(…)"), words[0])
        return (block(tree),) if tree else ()
    if owner == "console" and name.startswith("write"):
        run.show(tuple(words))
    silent = owner == "console" or name.startswith(("is", "exists", "set"))
    return (UNKNOWN,) if silent else derived(run.walk, words)
