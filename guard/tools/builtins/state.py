"""Shell builtins that change the shell's own state."""

from __future__ import annotations

from guard.argv.options import read_options, without_leading
from guard.effects import Effect
from guard.shell.expand import Expander
from guard.shell.state import ALIAS, SET_LETTERS, Stream
from guard.system import is_absolute, locate, normal_path
from guard.words import UNKNOWN, hole, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.shell.call import Call

_STACK = " folders"  # a space keeps it apart from real variables


def describe(call: Call) -> None:
    call.output = Stream(text="")
    _BUILTINS[call.program](call)
    if call.outcome is None:
        call.succeeds()


def dump_environment(call: Call) -> None:
    loaded = tuple((call, Effect("show", path)) for path in call.state.loaded)
    call.output = Stream(carries=(*loaded, (call, Effect("secret.environment"))))


def _cd(call: Call) -> None:
    options = read_options(call.args)
    before, variables = call.state, call.state.variables
    stack = tuple(variables.get(_STACK, ()))
    if call.program == "popd":
        target, stack = stack[-1] if stack else UNKNOWN, stack[:-1]
    else:
        home = variables.get("HOME", "~" if call.command.remote else call.world.shell_home)
        target = (options.operands[0] if options.operands else str(home)) or "."
        target = str(variables.get("OLDPWD", UNKNOWN)) if target == "-" else target
        stack = (*stack, before.cwd) if call.program == "pushd" else stack
    folder, spelled = _arrival(call, target, physical=options.has("-P"))
    moved = {"OLDPWD": variables.get("PWD", before.cwd), "PWD": spelled, _STACK: stack}
    after = before.replace(cwd=folder, variables={**variables, **moved})
    certain = call.command.remote or (known(folder) and call.disk.kind(folder) == "dir")
    call.outcome = [after], [] if certain else [before]


def _arrival(call: Call, target: str, *, physical: bool) -> tuple[str, str]:
    """The real folder and its spelling. `cd link/..` goes back the way it came, unlike any other program."""
    start = str(call.state.variables.get("PWD", call.state.cwd))
    spelled = locate(target, start)
    if physical or call.command.remote or not known(spelled) or not is_absolute(spelled):
        return call.path(target), call.path(target)
    spelled = normal_path(spelled)
    return call.path(spelled), spelled


def _pwd(call: Call) -> None:
    call.output = Stream(text=call.state.cwd + "\n")


def _declare(call: Call) -> None:
    options = read_options(call.args, in_order=True)
    if not options.operands and not options.has("-f -F") and call.program != "local":
        dump_environment(call)
    for word in options.operands:
        name, equals, value = word.partition("=")
        name = name.removesuffix("+")
        if not known(name):  # `export $(cat .env | xargs)` loads that file
            paths = [effect.path for _, effect in call.stream_of(name).carries if effect.kind == "show"]
            call.state = call.state.replace(loaded=(*call.state.loaded, *paths))
            continue
        if call.program == "local":
            call.state = call.state.assign(" locals", (*call.state.variables.get(" locals", ()), name))
        if options.has("-n") and call.program != "export":  # a reference to another variable
            call.state = call.state.assign(name, Expander(call.walk, call.state).lookup(value) or UNKNOWN)
        elif equals or call.program == "local":
            call.state = call.state.assign(name, call.declared.get(name, value))
        if call.program == "export" or options.has("-x"):
            call.state = call.state.replace(exported=call.state.exported | {name})


def _alias(call: Call) -> None:
    for name, _, value in (word.partition("=") for word in call.args if "=" in word):
        call.state = call.state.assign(ALIAS + name, value)


def _printenv(call: Call) -> None:
    names = read_options(call.args).operands
    call.output = call.stream_of("\n".join(call.command.env.get(n, hole(n)) for n in names if n.isidentifier()))
    if not names:
        dump_environment(call)


def _unset(call: Call) -> None:
    for name in read_options(call.args).operands:
        call.state = call.state.assign(name, "")


def _set(call: Call) -> None:
    if not call.args:
        dump_environment(call)
    words = list(call.args)
    while words and words[0][:1] in ("-", "+") and words[0] != "--":
        word = words.pop(0)
        names = {SET_LETTERS.get(letter, "") for letter in word[1:]} | {words.pop(0) if "o" in word and words else ""}
        options = call.state.options
        call.state = call.state.replace(options=(options | names if word[0] == "-" else options - names) - {""})
    if words:
        call.state = call.state.assign("@", without_leading(words, "--"))


def _shopt(call: Call) -> None:
    options = read_options(call.args)
    change = call.state.options.union if options.has("-s") else call.state.options.difference
    call.state = call.state.replace(options=change(options.operands))


def _shift(call: Call) -> None:
    given, count = call.state.variables.get("@"), call.args[0] if call.args else "1"
    if isinstance(given, tuple) and all(map(known, given)):
        call.state = call.state.assign("@", given[int(count[:9]) :] if count.isdecimal() else (UNKNOWN,))


def _read(call: Call) -> None:
    """A variable read from a pipe stands for any line of it."""
    options = read_options(call.args, "-a -d -i -n -N -p -t -u" if call.program == "read" else "-d -n -O -s -u -C -c")
    names = (options.operands[1:] if call.program == "getopts" else options.operands) or ("REPLY",)
    whole = len(names) == 1 and call.program != "getopts"
    line = call.walk.hole_for(call.stdin if whole else Stream(carries=call.stdin.carries))
    for name in (*names, *options.values("-a")):
        call.state = call.state.assign(name, line)
    call.outcome = [call.state], [call.state]


def _trap(call: Call) -> None:
    operands = read_options(call.args, in_order=True).operands
    if len(operands) > 1 and operands[0] not in ("-", "", *call.state.traps):
        call.state = call.state.replace(traps=(*call.state.traps, operands[0]))


def _jump(call: Call) -> None:
    call.walk.escaped[call.program].append(call.state)
    call.outcome = [], []


def _test(call: Call) -> None:
    from guard.shell.conditions import outcome

    words = call.args[:-1] if call.program == "[" else call.args
    if len(words) == 2 and words[0] in ("-e", "-f", "-s", "-r"):
        call.touches("look", words[1])
    call.outcome = outcome(call.walk, words, call.state)


def _false(call: Call) -> None:
    call.outcome = [], [call.state]


_BUILTINS = {
    name: handler
    for names, handler in (
        (": true", lambda call: None),
        ("false", _false),
        ("cd pushd popd", _cd),
        ("pwd", _pwd),
        ("export local declare typeset readonly", _declare),
        ("alias", _alias),
        ("printenv", _printenv),
        ("unset", _unset),
        ("set", _set),
        ("shopt", _shopt),
        ("shift", _shift),
        ("read mapfile readarray getopts", _read),
        ("trap", _trap),
        ("exit return break continue", _jump),
        ("test [", _test),
    )
    for name in names.split()
}


HANDLERS = dict.fromkeys(_BUILTINS, describe)
