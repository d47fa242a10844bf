"""One PowerShell process being followed: its state, its variables and where its output goes.

Unlike the bash walk it keeps a single state. After a branch, a variable stands for each value that it may have.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from guard.powershell import statements
from guard.powershell.paths import ASSUMED_TEMP
from guard.powershell.scanner import Scanner
from guard.powershell.values import FALSE, TRUE, either, text
from guard.shell.state import joined
from guard.shell.syntax import ShellSyntaxError
from guard.system import is_absolute
from guard.words import UNKNOWN, hole, known, shown
from guard.world.disk import Disk

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from guard.powershell.binding import Given
    from guard.powershell.syntax import Node
    from guard.powershell.values import Values
    from guard.shell.call import Call
    from guard.shell.state import State, Stream
    from guard.shell.walk import Walk

_SCOPES = ("global:", "script:", "local:", "private:", "using:", "variable:")
_CONSTANTS: dict[str, Values] = {"true": (TRUE,), "false": (FALSE,), "null": (), "pid": (UNKNOWN,)}
_READ_ONLY = ("$home", "$null", "$true", "$false", "$pid")  # after `$home = 'x'` fails, $home is still the home folder
# What Windows would hold. `~` is the home folder.
_WINDOWS = {
    "USERPROFILE": "~",
    "HOMEPATH": "~",
    "APPDATA": "~/AppData/Roaming",
    "LOCALAPPDATA": "~/AppData/Local",
    "TEMP": ASSUMED_TEMP,
    "TMP": ASSUMED_TEMP,
    "SYSTEMDRIVE": "C:",
    "SYSTEMROOT": "C:\\Windows",
    "WINDIR": "C:\\Windows",
    "PROGRAMFILES": "C:\\Program Files",
    "PROGRAMFILES(X86)": "C:\\Program Files (x86)",
    "PROGRAMDATA": "C:\\ProgramData",
}


class Run:
    def __init__(self, walk: Walk, state: State) -> None:
        self.walk = walk
        self.state = state
        self.console = walk.sink
        self.output: list[str] | None = None  # None while output goes to the console
        self.jump = ""  # break, continue, return, exit or throw, while one is under way
        self.guesses = 0  # how many branches have been taken without knowing the condition
        self.per_item = False  # in a loop over known items, where a condition's answer is trusted

    def main(self, source: str, arguments: Sequence[Given] = ()) -> None:
        self.call((), "")  # a secret variable that is printed needs some call to belong to
        if tree := self.parse(source):
            statements.invoke(self, tree, arguments, local=False)

    def parse(self, source: str) -> Node | None:
        """Text that does not parse is reported, and the commands that could be made out in it are judged."""
        scanner = Scanner(source, self.walk.depth)
        try:
            return scanner.script()
        except ShellSyntaxError as error:
            detail = f"the text could not be parsed as PowerShell ({error}), so its effect is unknown"
        self.call((), source).unresolved("shell.unparsed", detail)
        self.add_option("nounset")  # the assignments have been missed
        for command in scanner.commands:
            statements.visit(self, command)
        return None

    def call(self, argv: Sequence[str], written: str, line: int = 1) -> Call:
        origin = f"{self.walk.script}:{line}" if self.walk.script else ""
        return self.walk.call(argv, self.state, self.state.environment(), written, origin)

    def add_option(self, name: str) -> None:
        self.state = self.state.replace(options=self.state.options | {name})

    def recover(self, folder: str) -> None:
        """Past the part that depends on entering a missing folder, the shell is still in the one it was in."""
        cwd = self.state.cwd
        missing = known(cwd) and not self.walk.remote and Disk(self.walk.world, self.state.changes).kind(cwd) != "dir"
        if missing and "errexit" not in self.state.options:
            self.state = self.state.replace(cwd=folder)

    # Output

    def emit(self, values: Values) -> None:
        if self.output is None:
            self.show(values)
        else:
            self.output += values
            self.walk.spend(len(values) >> 4)

    def show(self, values: Values) -> None:
        if values:
            self.console.append(self.stream(values))

    def stream(self, values: Values, call: Call | None = None) -> Stream:
        if call is None and not all(map(known, values)):
            call = self.call((), shown(text(values))[:200])
        return joined([(call or self.walk.calls[-1]).stream_of(value + "\n") for value in values])

    def capture(self, action: Callable[[], object]) -> Values:
        """What `action` outputs."""
        outer, guesses = self.output, self.guesses
        self.output = output = list[str]()
        try:
            self.walk.scoped(action, depth=self.walk.depth + 1)
        finally:
            self.output = outer
        return either(self.walk, [(each,) for each in output]) if output and self.guesses > guesses else tuple(output)

    # Variables. PowerShell's own are kept under `$name`, apart from those of the environment.

    def get(self, name: str) -> Values:
        if name[:4].lower() == "env:":
            return (self.getenv(name[4:]),)
        key = _key(name)
        if isinstance(value := self.state.variables.get(key), tuple):
            return value
        if key in ("$home", "$pwd"):
            return (self.getenv("HOME") if key == "$home" else self.state.cwd,)
        return _CONSTANTS.get(key[1:], (hole(name if name.isidentifier() else "0"),))

    def set(self, name: str, values: Values) -> None:
        if name[:4].lower() == "env:":
            self.state = self.state.assign(name[4:], text(values)).replace(exported=self.state.exported | {name[4:]})
        elif _key(name) not in _READ_ONLY:
            self.state = self.state.assign(_key(name), values)
            if name.lower().startswith(_SCOPES[:2]):  # it outlives the function that sets it
                self.state = self.state.assign(" shared", (*{*self.state.variables.get(" shared", ()), _key(name)},))

    def getenv(self, name: str) -> str:
        return environment(self.walk, self.state, name)

    def branches(self, actions: Sequence[Callable[[], object]]) -> None:
        """Follow each of several ways on from here, and keep what holds after any of them."""
        start, ends, jump = self.state, [], ""
        self.guesses += 1
        for action in actions:
            self.state, self.jump = start, ""
            action()
            if self.jump:
                jump = self.jump
            else:
                ends.append(self.state)
        self.state, self.jump = (self._merged(ends), "") if ends else (self.state, jump)

    def _merged(self, states: Sequence[State]) -> State:
        base = max(states, key=lambda state: len(state.changes))
        variables = dict(base.variables)
        self.walk.spend(len(variables) >> 4)
        for name in {name for state in states for name in state.variables}:
            seen = [state.variables[name] for state in states if name in state.variables]
            if any(value is not seen[0] for value in seen):
                merged = either(self.walk, [value if isinstance(value, tuple) else (value,) for value in seen])
                variables[name] = merged if isinstance(seen[0], tuple) else text(merged)
            else:
                variables[name] = seen[0]
        # A copy that may not have been made is no backup.
        changes = tuple(c for c in base.changes if c.kind != "copied" or all(c in s.changes for s in states))
        cwd = base.cwd if all(state.cwd == base.cwd for state in states) else UNKNOWN
        return base.replace(cwd=cwd, variables=variables, changes=changes)


def _key(name: str) -> str:
    name = name.lower()
    name = name.partition(":")[2] if name.startswith(_SCOPES) else name
    return "$_" if name == "psitem" else f"${name}"


def environment(walk: Walk, state: State, name: str) -> str:
    """Only paths are taken from the real environment, so that no secret finds its way into a message."""
    world, upper = walk.world, name.upper()
    for spelling in (name, upper):
        if isinstance(value := state.variables.get(spelling), str):
            return value
    unknown = hole(name) if name.isidentifier() else UNKNOWN
    if walk.remote:
        return unknown
    value = world.home if upper == "HOME" else world.env.get(name, world.env.get(upper))
    if value is None and upper in _WINDOWS:
        return _WINDOWS[upper].replace("~", world.home)
    return value if value is not None and (is_absolute(value) or not value) else unknown
