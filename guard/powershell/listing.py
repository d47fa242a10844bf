"""The cmdlets that list, test, build and enter paths."""

from __future__ import annotations

from typing import TYPE_CHECKING

from guard.effects import Effect
from guard.paths import name_of, parent
from guard.powershell import paths
from guard.powershell.values import File, flag, items, later, text
from guard.shell.state import Stream
from guard.system import is_hidden
from guard.words import UNKNOWN, known

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from guard.powershell.binding import Bound
    from guard.powershell.run import Run
    from guard.powershell.values import Values
    from guard.shell.call import Call

_STACK = " locations"


def environment(run: Run, call: Call, words: Sequence[str]) -> Values:
    """The values of the words that name something in `Env:`."""
    found = []
    for drive, name in map(paths.provider, words):
        if drive == "env" and name and not paths.is_wild(name):
            found.append(run.getenv(name))
        elif drive == "env":

            def reveals(path: str, content: str, pattern: str = name or "*") -> str:
                return "\n".join(line for line in content.splitlines() if paths.like(pattern, line.partition("=")[0]))

            found.append(run.walk.hole_for(Stream(carries=((call, Effect("secret.environment", reveals=reveals)),))))
        elif drive:
            found.append(UNKNOWN)
    return tuple(found)


def get_item(run: Run, call: Call, bound: Bound, piped: Values | None) -> Values:
    words = paths.selected(call, bound, piped)
    for word in words:
        call.touches("look", word)
    return (*environment(run, call, bound.get("Path")), *(File(call.path(word, follow=False)) for word in words))


def get_childitem(run: Run, call: Call, bound: Bound, piped: Values | None) -> Values:
    literal = bound.has("LiteralPath")
    given = bound.get("Path", "LiteralPath") or ((".",) if piped is None else piped)
    variables = environment(run, call, given)
    words = [paths.local(run.walk, word) for word in call.each(items(run.walk, given)) if not paths.provider(word)[0]]
    unseen = [word for word in words if not known(call.path(word)) or call.command.remote]
    words = [word for word in words if word not in unseen]
    for word in words:
        call.touches("look", word)

    def find() -> list[str] | None:
        try:
            found = [path for word in words for path in _children(call, bound, word or ".", literal=literal)]
        except paths.TooMany:
            return None
        call.walk.globbed.update({path: "" for path in found if path not in call.walk.globbed})
        if bound.surely("Name"):
            return [path.removeprefix(call.path(words[0]) + "/") for path in found]
        return [File(path) for path in found]

    pattern = bound.text("Filter") or (bound.get("Include") or ("*",))[0]
    beyond = (File(call.path(word) if paths.is_wild(word) else f"{call.path(word)}/{pattern}") for word in unseen)
    return (*variables, *beyond, *(later(run.walk, find) if words else ()))


def _children(call: Call, bound: Bound, word: str, *, literal: bool) -> Iterator[str]:
    hidden = bound.may("Force") or bound.has("Hidden", "Attributes")
    deep = bound.may("Recurse") or bound.has("Depth")
    depth = int(bound.text("Depth")[:6]) if bound.text("Depth").isdecimal() else paths.MAX_ENTRIES if deep else 0
    wild = not literal and not isinstance(word, File) and paths.is_wild(word)
    roots = paths.matching(call, word, hidden=hidden) if wild else [call.path(word)]
    found: list[str] = []
    if (deep and not literal and not any(call.disk.kind(root) == "dir" for root in roots)) or (deep and wild):
        # With -Recurse, a last part that names no folder is looked for at every level.
        folder, _, name = word.rpartition("/")
        for each in paths.matching(call, folder + "/" if folder or word[0] == "/" else ".", hidden=hidden):
            inner = paths.below(call, each, hidden=hidden, depth=depth)
            found += (path for path in inner if paths.like(name, name_of(path)))
    for root in roots:
        if call.disk.kind(root) == "dir" and (deep or not wild):
            found += paths.below(call, root, hidden=hidden, depth=depth) if deep or not bound.has("Include") else ()
        else:
            found.append(root)
    for path in dict.fromkeys(found):
        if paths.admits(bound, name_of(path)) and (kind := call.disk.kind(path)):
            unwanted = bound.surely("File" if kind == "dir" else "Directory")
            if not unwanted and not (bound.surely("Hidden") and not is_hidden(path)):
                yield path


def test_path(run: Run, call: Call, bound: Bound, piped: Values | None) -> Values:
    words = paths.selected(call, bound, piped)
    for word in words:
        call.touches("look", word)
    unclear = len(words) != 1 or not known(call.path(words[0])) or bound.has("IsValid", "OlderThan", "NewerThan")
    if unclear or call.command.remote:
        return (UNKNOWN,)
    wanted = {"l": ("file",), "c": ("dir",)}.get(bound.text("PathType")[:1].lower(), ("file", "dir", "special"))
    return flag(call.kind(words[0]) in wanted)


def join_path(run: Run, call: Call, bound: Bound, piped: Values | None) -> Values:
    rest = [name.lstrip("/\\") for name in (*bound.get("ChildPath", "AdditionalChildPath"), *bound.extra)]
    return tuple(text((folder.rstrip("/\\"), *rest), "/") for folder in bound.get("Path") or piped or ())


def split_path(run: Run, call: Call, bound: Bound, piped: Values | None) -> Values:
    def part(word: str) -> str:
        if not known(name_of(word)) or bound.has("LeafBase", "Extension", "Qualifier", "NoQualifier"):
            return UNKNOWN
        return name_of(word) if bound.has("Leaf") else parent(word.rstrip("/")) if "/" in word else ""

    return tuple(part(word.replace("\\", "/")) for word in bound.get("Path", "LiteralPath") or piped or ())


def set_location(run: Run, call: Call, bound: Bound, piped: Values | None) -> None:
    """After a folder that is not there, the next command runs where the last one did, unless the error ends it all."""
    here, stack = run.state.cwd, tuple(run.state.variables.get(_STACK, ()))
    if call.program == "pop-location":
        folder, stack = stack[-1] if stack else UNKNOWN, stack[:-1]
    elif bound.text("Path") in ("-", "+") or paths.provider(bound.text("Path"))[0]:
        folder = UNKNOWN
    elif call.program == "set-location" and not bound.text("Path", "LiteralPath") and not piped:
        folder = run.getenv("HOME")
    else:
        words = paths.targets(call, bound, piped) or ["."]
        folder = call.path(words[0]) if len(words) == 1 else UNKNOWN
    action = bound.text("ErrorAction") or text(run.get("ErrorActionPreference"))
    stops = action.lower() == "stop" or "errexit" in run.state.options or bool(call.command.remote)
    if known(folder) and call.disk.kind(folder) != "dir" and not stops:
        return
    stack = (*stack, here) if call.program == "push-location" else stack
    run.state = run.state.assign(_STACK, stack).replace(cwd=folder)
