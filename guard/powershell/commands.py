"""Runs one command of a pipeline: a function, a cmdlet, a script or a native program, under its redirections."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from guard import windows_paths
from guard.paths import name_of, parent
from guard.powershell import binding, expressions, files, paths, statements
from guard.powershell.binding import Bound, Given
from guard.powershell.values import Block, Table, derived, from_stream, text
from guard.shell import nested
from guard.shell.state import Stream, joined
from guard.system import HAS_DRIVES, is_absolute
from guard.words import UNKNOWN, hole, holes, known, shown
from guard.world.disk import Disk

if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from guard.powershell.run import Run
    from guard.powershell.syntax import Argument, Invocation, Node
    from guard.powershell.values import Values
    from guard.shell.call import Call

_RESHAPING = ("format-", "convertto-", "convertfrom-", "out-", "group-", "compare-", "get-unique", "join-string")


def run_command(run: Run, command: Invocation, piped: Values | None) -> Values:
    head = expressions.evaluate(run, command.head) if command.head else ()
    arguments = [given for argument in command.arguments for given in _evaluated(run, argument)]
    if not command.redirects:
        return _dispatch(run, command, head, arguments, piped)
    call, destination, appends = run.call((), command.text, command.line), None, False
    for redirect in command.redirects:  # files are opened, and emptied, before the command runs
        target = paths.local(run.walk, text(expressions.evaluate(run, redirect.target)))
        target = "/dev/null" if target.lower() in ("", "nul") else target
        files.write(call, target, append=redirect.appends)
        if redirect.stream in "1*":
            destination, appends = target, redirect.appends
    run.state = call.state
    output = _dispatch(run, command, head, arguments, piped)
    if destination is None:
        return output
    call.state = run.state.replace(cwd=call.state.cwd)
    call.fill(destination, run.stream(output, call), append=appends)
    run.state = run.state.replace(changes=call.state.changes)
    return ()


def _evaluated(run: Run, argument: Argument) -> Iterator[Given]:
    values = tuple(value for node in argument.values for value in expressions.evaluate(run, node))
    if argument.name != "@":
        bare = bool(argument.values) and all(node.kind == "bare" for node in argument.values)
        yield Given(argument.name, values if argument.values else None, bare)
    elif len(values) == 1 and isinstance(values[0], Table):
        yield from (Given(f"-{name}", value) for name, value in values[0].entries.items())
    else:
        yield from (Given("", (value,)) for value in values)


def _dispatch(run: Run, command: Invocation, head: Values, arguments: list[Given], piped: Values | None) -> Values:
    from guard.powershell import cmdlets  # its handlers come back here

    if not head:
        return piped or ()
    written = (*run.state.variables.get(f"$alias:{head[0].lower()}", ()), head[0])[0]
    name = written.lower()
    if name.startswith("microsoft.powershell."):
        name = name.rpartition("\\")[2]
    defined = head if isinstance(written, Block) else run.state.variables.get(f"$function:{name}", ())
    if defined and isinstance(defined[0], Block):
        return call_block(run, defined[0], arguments, piped, local=command.operator != ".")
    if name in ("cd..", "cd\\", "cd~"):
        name, arguments = "cd", [Given("", (name[2:],))]
    cmdlet = cmdlets.ALIASES.get(name, name)
    if cmdlet in cmdlets.CMDLETS:
        bound = binding.bind(binding.parameters(cmdlets.CMDLETS[cmdlet][0]), arguments)
        if not (bound.foreign and name in cmdlets.ALSO_PROGRAMS):
            return _cmdlet(run, cmdlet, bound, piped, command.text, command.line)
    if name.endswith(".ps1"):
        call = run.call((paths.local(run.walk, written),), command.text, command.line)
        return run_script(run, call, call.command.argv[0], arguments, local=command.operator != ".")
    output = run_native(run, written, arguments, piped, command.text, command.line)
    values = [value for given in arguments for value in given.values or ()]
    for value in values if "-" in name else ():  # a cmdlet that takes a script block is taken to run it
        if isinstance(value, Block):
            output += call_block(run, value, (), (UNKNOWN,))
    reshapes = cmdlet.startswith(_RESHAPING) and cmdlet != "convertto-securestring"
    return derived(run.walk, (*(piped or ()), *values)) if reshapes else output


def call_block(
    run: Run, body: Block, arguments: Sequence[Given], piped: Values | None, *, local: bool = True
) -> Values:
    key = f"block {id(body.node)}"
    if key in run.walk.running:
        return (UNKNOWN,)
    action = partial(statements.invoke, run, body.node, arguments, piped=piped, declared=body.parameters, local=local)
    return run.walk.scoped(partial(run.capture, action), running=(*run.walk.running, key))


def run_cmdlet(run: Run, name: str, named: Mapping[str, Values], written: str) -> Values:
    """For a method or another shell's command that does what this cmdlet does."""
    return _cmdlet(run, name, Bound(named), None, shown(written), 1)


def _cmdlet(run: Run, name: str, bound: Bound, piped: Values | None, written: str, line: int) -> Values:
    from guard.powershell import cmdlets

    rehearsal = bound.surely("WhatIf") if bound.has("WhatIf") else run.get("WhatIfPreference") == ("True",)
    if rehearsal and name.startswith(cmdlets.CHANGING):
        return ()
    words = [word for key, values in bound.named.items() for word in (f"-{key}", *values)]
    call = run.call((name, *words, *bound.extra), written, line)
    before = run.state
    output = cmdlets.CMDLETS[name][1](run, call, bound, bound.get("InputObject") or piped)
    if call.state is not before:
        run.state = run.state.replace(changes=call.state.changes)
    return output or ()


def run_native(
    run: Run, name: str, arguments: Sequence[Given], piped: Values | None, written: str, line: int
) -> Values:
    walk, output = run.walk, list[Stream]()
    program = paths.local(walk, name)
    if not known(program) and known(name):  # on a drive that is not mounted
        program = name_of(program)
    if program.lower().endswith((".cmd", ".bat")) and "/" not in program and not _is_here(run, program):
        program = program[:-4]
    call = run.call((program,), written, line)
    stdin = Stream() if piped is None else run.stream(piped, call)
    if piped and not stdin.sources:  # text that is piped in has no command behind it, and some layers look for one
        stdin = stdin.replace(sources=(call.command.replace(argv=("echo", *piped), program="echo"),))
    argv = (program, *(word for given in arguments for word in _native_words(call, given)))
    call.command, call.args = call.command.replace(argv=argv, fed_by=stdin.sources), argv[1:]
    ok, failed = walk.scoped(partial(walk.dispatch, call), stdin=stdin, sink=output)
    if ends := ok or failed:
        run.state = run.state.replace(changes=ends[0].changes)
    return from_stream(walk, joined(output))


def _is_here(run: Run, name: str) -> bool:
    return Disk(run.walk.world, run.state.changes).kind(f"{run.state.cwd}/{name}") == "file"


def _native_words(call: Call, given: Given) -> list[str]:
    if given.name:
        return [given.name if given.values is None else f"{given.name}:{text(given.values, ',')}"]
    words = []
    globs = given.bare and call.program != "cmd" and not call.command.remote  # cmd reads wildcards itself
    for word in [text(given.values or (), ",")] if given.bare else given.values or ():
        path = paths.local(call.walk, word)
        if "\\" in word and _is_path(call, word, path):
            word = path
        if given.bare and word.partition("/")[0] == "~":
            word = path
        if globs and paths.is_wild(word) and known(call.path(word)):
            found = paths.matching(call, word, hidden=False)
            found = [path if is_absolute(word) else path.removeprefix(call.state.cwd + "/") for path in found]
            call.walk.globbed.update(dict.fromkeys(found, word))
            words += found or [word]
        else:
            words.append(word)
    return words


def _is_path(call: Call, word: str, path: str) -> bool:
    """A backslash in a program's argument may as well belong to a pattern or to code."""
    if word.startswith((".\\", "..\\", "~\\")) or (HAS_DRIVES and windows_paths.has_drive(word)) or call.kind(path):
        return True
    return path[0] != "/" and path[-1] != "/" and "/" in path and call.kind(parent(path)) == "dir"


def parse_code(run: Run, call: Call, code: str, *, piped: bool = False) -> Node | None:
    for name in holes(code):  # installers are run as `iex "& { $(irm …) } -Option"`
        if (stream := call.stream_behind(name)) and any(each.program in nested.DOWNLOADERS for each in stream.sources):
            code = hole(name)
    source = nested.code_text(call, code, piped=piped)
    return None if source is None else run.parse(source)


def run_script(run: Run, call: Call, word: str, arguments: Sequence[Given], *, local: bool = True) -> Values:
    """Follow a .ps1 file. `exit` ends only the script."""
    path, content, outer = call.path(word), call.open(word), run.get("PSScriptRoot")
    output: list[str] = []

    def start() -> None:
        run.set("PSScriptRoot", (parent(path),))
        if tree := run.parse(source or ""):
            output.extend(run.capture(partial(statements.invoke, run, tree, arguments, local=local)))

    if (source := nested.code_text(call, content)) is not None:
        nested.enter(call, start, call.world.pretty(path), 1)
    elif content.file and call.kind(word) == "file":
        call.unresolved("shell.unparsed", f"{call.world.pretty(path)} is too large or not UTF-8, so it was not read")
    run.jump = ""
    run.set("PSScriptRoot", outer)
    return tuple(output)
