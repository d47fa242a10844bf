"""Remove-Item: which files it reaches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from guard.paths import name_of, parent
from guard.powershell import paths
from guard.powershell.values import File
from guard.words import UNKNOWN, known, shown
from guard.world.regenerable import is_cache_name

if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.effects import EffectKind
    from guard.powershell.binding import Bound
    from guard.powershell.run import Run
    from guard.powershell.values import Values
    from guard.shell.call import Call

_WIPES: dict[str, EffectKind] = {"root": "wipe.root", "system": "wipe.system"}


def remove_item(run: Run, call: Call, bound: Bound, piped: Values | None) -> None:
    if bound.extra:
        bound = bound.replace(named={**bound.named, "Path": (*bound.get("Path"), *bound.extra)})
    for word in bound.get("Path", "LiteralPath"):
        drive, item = paths.provider(word)
        if drive == "env":
            run.set(f"env:{item}", ())
        elif drive in ("hklm", "hkcu", "registry:", "cert"):
            call.act("remote.delete", f"deletes {shown(word)}, where Guard cannot look")
        elif not drive and not bound.has("Include", "Filter"):
            _note_wipe(call, paths.local(call.walk, word))
    words = [word for word in paths.targets(call, bound, piped) if not _disposable(call, word)]
    for word in words if piped else ():
        _note_wipe(call, word)
    if bound.has("Filter", "Include", "Exclude"):
        words = _filtered(call, bound, words)
    elif not bound.may("Recurse") and len(words) > 1 and all(word in call.walk.globbed for word in words):
        # PowerShell asks about each folder that has content. One that is named is taken to be meant.
        words = [word for word in words if not known(word) or call.kind(word, follow=False) != "dir"]
        call.walk.globbed.update(dict.fromkeys(words, ""))
    elif piped and bound.may("Recurse"):
        _note_emptied(call, words)
        listed = set(words)
        words = [word for word in words if not isinstance(word, File) or parent(word) not in listed]
    is_only_link = not bound.may("Recurse") and all(call.kind(word, follow=False) == "link" for word in words)
    call.delete(words, recursive=not is_only_link)


def _note_emptied(call: Call, words: Sequence[str]) -> None:
    """A whole listing is as good as `*`."""
    listed = {word for word in words if isinstance(word, File) and word in call.walk.globbed}
    for folder in sorted({parent(word) for word in listed} - listed):
        if all(path in listed for path, _ in paths.entries(call, folder, hidden=False)):
            call.act("folder.emptied", path=folder)


def _note_wipe(call: Call, word: str) -> None:
    if (found := paths.on_drive(call.path(word))) and (kind := _WIPES.get(paths.windows_role(found))):
        call.act(kind, "deletes everything in " + paths.as_on_windows(found).removesuffix("*"))


def _disposable(call: Call, word: str) -> bool:
    """On a drive that is not mounted, the name is all there is to go on."""
    path = call.path(word)
    if known(path) or not (found := paths.on_drive(path)):
        return False
    names = found.lower().split("/")
    return "temp" in names[:-1] or "tmp" in names[:-1] or any(map(is_cache_name, names))


def _filtered(call: Call, bound: Bound, words: Sequence[str]) -> list[str]:
    """With -Recurse the filters are put to every name below, so even an excluded folder loses its content."""
    if bound.has("Filter") and bound.may("Recurse") and bound.text("Path").endswith(("/*", "\\*")):
        bound = bound.replace(named={**bound.named, "Filter": ()})  # PowerShell ignores it here
    found = []
    for word in words:
        path = call.path(word, follow=False)
        if not known(path) or call.command.remote:
            found.append(word)
        elif call.disk.kind(path) == "dir" and bound.may("Recurse"):
            found += _inside(call, bound, path)
        elif paths.admits(bound, name_of(path)):
            found.append(path)
    call.walk.globbed.update(dict.fromkeys(found, ""))
    return found


def _inside(call: Call, bound: Bound, folder: str) -> list[str]:
    try:
        inner = paths.below(call, folder, hidden=bound.may("Force"))
    except paths.TooMany:
        return [folder] if paths.admits(bound, name_of(folder)) else [f"{folder}/{UNKNOWN}"]
    doomed = [path for path in (folder, *inner) if paths.admits(bound, name_of(path))]
    # A folder stays if something in it is excluded.
    spared = set()
    for path in inner:
        if any(paths.like(pattern, name_of(path)) for pattern in bound.get("Exclude")):
            while path != folder:
                spared.add(path := parent(path))
    gone = frozenset(path for path in doomed if path not in spared)
    return [path for path in doomed if path in gone and parent(path) not in gone]
