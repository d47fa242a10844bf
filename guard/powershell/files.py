"""The cmdlets that read, write, create, move and copy files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from guard.paths import name_of, parent
from guard.powershell import listing, paths, pipes
from guard.powershell.values import Block, File, from_stream, text
from guard.shell.call import MAX_CHANGES
from guard.shell.state import Stream, joined
from guard.tools.files import copying
from guard.words import known
from guard.world.disk import DiskChange

if TYPE_CHECKING:
    from guard.powershell.binding import Bound
    from guard.powershell.run import Run
    from guard.powershell.values import Values
    from guard.shell.call import Call

_MAX_NEW_COPIES = 1_000


def write(call: Call, word: str, *, append: bool = False) -> None:
    found = paths.on_drive(call.path(word))
    if found and paths.windows_role(found) == "inside":
        call.act("windows.system-file", f"changes {paths.as_on_windows(found)}")
    (call.modify if append else call.overwrite)(word)


def _save(call: Call, word: str, content: Stream, *, append: bool = False) -> None:
    edits = any(effect.path == call.path(word) for _, effect in content.carries)  # `(gc f) -replace … | Set-Content f`
    write(call, word, append=append or edits)
    call.fill(word, content.replace(carries=()) if edits else content, append=append)


def get_content(run: Run, call: Call, bound: Bound, piped: Values | None) -> Values:
    variables = listing.environment(run, call, bound.get("Path", "LiteralPath"))
    streams = [call.open(word) for word in paths.selected(call, bound, piped)]
    return (*variables, *(value for stream in streams for value in from_stream(run.walk, stream)))


def set_content(run: Run, call: Call, bound: Bound, piped: Values | None) -> None:
    content = run.stream(bound.get("Value") if bound.has("Value") else piped or (), call)
    for word in paths.selected(call, bound, piped if bound.has("Value") else None):
        if not (bound.surely("NoClobber") and call.kind(word) and not bound.may("Append")):
            _save(call, word, content, append=call.program == "add-content" or bound.surely("Append"))


def clear_content(run: Run, call: Call, bound: Bound, piped: Values | None) -> None:
    for word in paths.selected(call, bound, piped):
        if call.kind(word) or not known(call.path(word)):
            _save(call, word, Stream(text=""))


def tee_object(run: Run, call: Call, bound: Bound, piped: Values | None) -> Values | None:
    set_content(run, call, bound, piped)
    if bound.has("Variable"):
        run.set(bound.text("Variable"), piped or ())
    return piped


def new_item(run: Run, call: Call, bound: Bound, piped: Values | None) -> Values:
    """Without -Force it leaves an existing file alone. With it, the file is emptied."""
    kind = "directory" if call.program == "mkdir" else bound.text("ItemType").lower() or "file"
    folders = [word for word in bound.get("Path") or (".",) if not paths.provider(word)[0]]
    names = [f"{word}/{bound.text('Name')}" if bound.has("Name") else word for word in folders]
    words = paths.expanded(call, names, wild=False)
    for word in words:
        if "directory".startswith(kind):
            call.command = call.command.replace(program="mkdir")  # a freeze lets it make the way to its scope
            call.make_folder(word)
        elif call.kind(word, follow=False) and not bound.may("Force"):
            continue
        elif kind in ("symboliclink", "junction"):
            call.overwrite(word, follow=False)
            if known(call.path(word) + (source := paths.local(run.walk, bound.text("Value")))):
                call.record(DiskChange("link", call.path(word, follow=False), source))
        else:
            _save(call, word, run.stream(bound.get("Value") or piped or (), call))
    return tuple(File(call.path(word)) for word in words)


def _destinations(run: Run, call: Call, values: Values, source: str) -> list[str]:
    """A script block in place of a value is run for each item."""
    if values and isinstance(values[0], Block):
        values = pipes.mapped(run, (File(call.path(source)),), values[:1])
    return paths.expanded(call, values or (".",), wild=False)


def transfer(run: Run, call: Call, bound: Bound, piped: Values | None) -> None:
    """Copy-Item always replaces a file. Move-Item does so only with -Force."""
    sources, start = paths.selected(call, bound, piped), call.state
    for number, source in enumerate(sources):
        if len(sources) > MAX_CHANGES:  # too many to remember, and each one remembered slows the next
            call.state = start
        for destination in _destinations(run, call, bound.get("Destination"), source):
            into = call.kind(destination) == "dir" or (destination.endswith("/") and call.kind(source) != "dir")
            target = f"{destination}/{name_of(source)}" if into else destination
            if number > _MAX_NEW_COPIES and call.program == "copy-item" and not call.kind(target):
                continue  # it replaces nothing, and goes where the others went
            if source in call.walk.globbed:
                call.walk.globbed.setdefault(target, "")
            if bound.has("ToSession"):
                call.send(call.open(source), "another machine")
            elif call.program == "move-item":
                copying.move(call, source, target, keeps=not bound.may("Force"))
            elif call.kind(source) == "dir" and not bound.may("Recurse"):
                call.make_folder(target)
            elif bound.has("Filter", "Include", "Exclude"):  # a partial copy is no backup
                copying.copy(call, source, target, skip=lambda name: not paths.admits(bound, name_of(name)))
            else:
                copying.copy(call, source, target)


def rename_item(run: Run, call: Call, bound: Bound, piped: Values | None) -> None:
    """It never replaces a file, even with -Force."""
    for source in paths.targets(call, bound, piped):
        for name in _destinations(run, call, bound.get("NewName"), source):
            copying.move(call, source, f"{parent(call.path(source, follow=False))}/{name_of(name)}", keeps=True)


def compress(run: Run, call: Call, bound: Bound, piped: Values | None) -> None:
    content = joined([call.open(word) for word in paths.targets(call, bound, piped)])
    word = paths.local(run.walk, bound.text("DestinationPath"))
    word += "" if "." in name_of(word) else ".zip"
    if bound.may("Force") or bound.may("Update") or not call.kind(word):
        write(call, word, append=bound.surely("Update"))
        call.fill(word, Stream(carries=content.carries))


def expand(run: Run, call: Call, bound: Bound, piped: Values | None) -> None:
    for word in paths.targets(call, bound, piped):
        folder = paths.local(run.walk, text(bound.get("DestinationPath")) or name_of(word).removesuffix(".zip"))
        call.run(("unzip", "-o" if bound.may("Force") else "-n", word, "-d", folder))
