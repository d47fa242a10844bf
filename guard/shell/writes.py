"""Turns "this program writes or deletes that word" into effects, each with a way to find what it would lose."""

from __future__ import annotations

import sys
import time

from guard import system
from guard.effects import Effect
from guard.paths import name_of, parent, within
from guard.shell.state import Stream
from guard.words import MARK, filled, hole, holes, known, shown
from guard.world.disk import DiskChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from guard.effects import FileKind, Loss, Part
    from guard.shell.call import Call

_DISKS = ("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "nbd", "mem")
_RUN_FILES = (".log", ".out", ".pid", ".tmp")
LINK_SEARCH_SECONDS = 1.5  # for all the searches of one call
_EVERYTHING = ("*", "**", "*.*")


def is_disk(path: str) -> bool:
    return path.startswith("/dev/") and path[5:].startswith(_DISKS)


def _loss(call: Call, path: str) -> Callable[[], Loss]:
    disk = call.disk

    def find() -> Loss:
        from guard.world.unsaved import lost_with

        return lost_with(disk, path)

    return find


def write(call: Call, word: str, kind: FileKind, *, follow: bool = True, part: Part = "content") -> None:
    for each in call.each([word]):
        path = call.path(each, follow=follow and not each.startswith("/dev/"))
        if is_disk(path):
            call.act("remote.delete" if call.command.remote else "disk.overwrite", f"overwrites the disk {shown(path)}")
        elif call.command.remote:
            change_remote_file(
                call, call.command.remote, path if part == "content" and each else "", replaces=kind == "overwrite"
            )
        elif each and (not within(path, "/dev") or within(path, "/dev/shm")):
            _write(call, path, kind, bulk=each in call.walk.globbed, part=part)


def _write(call: Call, path: str, kind: FileKind, *, bulk: bool, part: Part) -> None:
    present = call.disk.kind(path) if known(path) else "file"
    if present == "special" or (present == "dir" and kind == "overwrite"):
        return
    loss = _loss(call, path) if present and kind == "overwrite" and known(path) else None
    call.effects.append(Effect(kind if present else "create", path, bulk=bulk, loss=loss, part=part))
    if known(path) and (kind == "overwrite" or not present):
        call.record(DiskChange("file", path, content=Stream() if kind == "overwrite" else Stream(text="")))


def delete(call: Call, words: Iterable[str], *, recursive: bool) -> None:
    removed = set()
    swept: dict[str, str] = {}
    copies = {path for change in call.state.changes if change.kind == "copied" for path in (change.path, change.source)}
    for word in filter(None, call.each(words)):
        path = call.path(word, follow=False)
        if call.command.remote:
            _delete_remote(call, path)
        elif _is_temp_or_empty(call, word):
            continue
        elif not known(path):
            call.complete = False
            call.effects.append(Effect("delete", path, bulk=recursive))
            _delete_if_empty(call, word, recursive=recursive)
        elif (kind := call.disk.kind(path)) != "dir" or recursive:
            bulk = kind == "dir" or word in call.walk.globbed
            call.effects.append(Effect("delete", path, bulk=bulk, loss=_loss(call, path) if kind else None))
            removed.add(path)
            if recursive and system.DELETES_FOLLOW_LINKS:
                delete_through_links(call, [path])
            if path in copies:  # its twin may be the next to go
                call.record(DiskChange("removed", paths=frozenset({path})))
            if recursive and name_of(call.walk.globbed.get(word, "")) in _EVERYTHING[:2]:
                swept[parent(path)] = word
    call.effects[:0] = (Effect("folder.emptied", folder) for folder in swept)  # report a folder before its files
    if removed and call.walk.lost_track:
        from guard.shell.limits import not_followed

        not_followed(call.walk, call.state, call.command.text, "more files were moved before it than Guard can follow")
    if removed:
        call.record(DiskChange("removed", paths=frozenset(removed)))


def delete_through_links(call: Call, paths: Iterable[str]) -> None:
    """The folders that the links at or under these paths lead to may be emptied too. Unsearched, they lead anywhere."""
    from guard.world.tree import files_under

    world, disk, tops = call.world, call.disk, list(paths)
    due = world.remember(("link search began", world.calls_judged), time.monotonic) + LINK_SEARCH_SECONDS
    for top in tops:
        tree = files_under(world, top, limit=sys.maxsize, deadline=due)
        if tree.cut_short:
            call.delete([hole("junction")], recursive=True)
            return
        for link in (path for path in tree.files if world.entries(parent(path)).get(name_of(path)) == "link"):
            target = disk.resolve(link)
            if disk.kind(target) == "dir" and not any(within(target, other) for other in tops):
                call.effects.append(Effect("delete", target, bulk=True, loss=_loss(call, target)))
                tops.append(target)


def _is_temp_or_empty(call: Call, word: str) -> bool:
    """A whole variable that gets a name from mktemp, on a branch where that assignment has not run."""
    name = "".join(holes(word))
    if word != hole(name) or not name.isidentifier() or name in call.world.env:
        return False
    assignments = [text for other in call.walk.calls if (text := other.command.text).startswith(f"{name}=")]
    return bool(assignments) and all(text.partition("=")[2].strip('"$(`').startswith("mktemp") for text in assignments)


def _delete_if_empty(call: Call, word: str, *, recursive: bool) -> None:
    """An unknown variable may be empty, which turns `"$DIR"/*` into `/*`."""
    names = holes(word)
    if not recursive or not names or "nounset" in call.state.options:
        return
    if any(not name.isidentifier() or name in call.state.nonempty or name in call.world.env for name in names):
        return
    rest = filled(word)
    if rest and (rest.endswith("/") or name_of(rest) in _EVERYTHING or not word.endswith(MARK)):
        path = call.path(rest.removesuffix(name_of(rest)) or "." if name_of(rest) in _EVERYTHING else rest)
        if known(path):
            call.effects.append(_emptied(call, path, names))


def _emptied(call: Call, path: str, names: list[str]) -> Effect:
    variable = shown(hole(names[0]))
    if call.command.in_script:
        from guard.shell.unset import is_never_set

        if all(is_never_set(call, name) for name in names):
            return Effect("folder.emptied", path, impact=f"{variable} is never set")
    return Effect("folder.emptied", path, if_empty=variable)


def _delete_remote(call: Call, path: str) -> None:
    from guard.world.regenerable import disposable_by_name

    if not disposable_by_name(path):
        call.act(
            "remote.delete",
            f"deletes {shown(path).removeprefix('$(…)/')} on {call.command.remote}, where Guard cannot look",
            path=path,
        )


def change_remote_file(call: Call, place: str, path: str, *, replaces: bool = False) -> None:
    from guard.world.regenerable import REMOTE_TEMP_FOLDERS, disposable_by_name

    is_scratch = path.rstrip("/") in REMOTE_TEMP_FOLDERS or within(path, "/dev") or path.endswith(_RUN_FILES)
    if path and not is_scratch and not disposable_by_name(path):
        change_remote(call, place, f"writes {shown(path).removeprefix('$(…)/')}", path, replaces=replaces)


def change_remote(call: Call, place: str, deed: str, path: str = "", *, replaces: bool = False) -> None:
    """Whoever logs in, it is the same machine."""
    subject = f"machine {place.rpartition('@')[2].lower()}" if "$" not in place else ""
    call.effects.append(Effect("remote.change", path, impact=f"{deed} on {place}", subject=subject, replaces=replaces))
