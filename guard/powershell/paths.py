"""PowerShell's paths as this machine's: backslashes, drives, providers and wildcards."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from guard import globs, windows_paths
from guard.paths import child, name_of, parent, split_root
from guard.powershell.values import File, items
from guard.system import HAS_DRIVES, is_absolute, is_hidden, locate
from guard.words import MARK, filled, hole, known

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from guard.powershell.binding import Bound
    from guard.shell.call import Call
    from guard.shell.walk import Walk

MAX_ENTRIES = 50_000
ASSUMED_TEMP = "/tmp/."
"""`$env:TEMP` where it is not set. The dot marks it as a guess."""
_DRIVE = re.compile(r"(?:/mnt/([a-z])|\0([A-Z]):\0)(?:/|\Z)")
_PROVIDER = re.compile(r"(env|variable|function|alias|hklm|hkcu|cert|wsman|registry:):[\\/]?", re.IGNORECASE)


class TooMany(Exception):
    pass


def like(pattern: str, name: str, *, cased: bool = False) -> bool:
    """Wildcards ignore case on every system. A separator may be written either way."""
    pattern, name = pattern[:999].replace("\\", "/"), name.replace("\\", "/")
    pattern = pattern.replace("(", "\\(")  # PowerShell has no extended globs
    return globs.matches(pattern, name) if cased else globs.matches(pattern.lower(), name.lower())


def is_wild(word: str) -> bool:
    return any(mark in word.removeprefix("//?/") for mark in "*?[")


def provider(word: str) -> tuple[str, str]:
    """For `Env:NAME` and the like, the provider and the item. The file system's name is empty."""
    match = _PROVIDER.match(word)
    return (match[1].lower(), word[match.end() :]) if match else ("", word)


def local(walk: Walk, word: str) -> str:
    """Outside Windows a drive is sought under /mnt, as in WSL. One that is not there becomes a hole."""
    if isinstance(word, File):
        return word
    word = word.rpartition("FileSystem::")[2]
    if HAS_DRIVES and not walk.remote and (is_absolute(word) or windows_paths.has_drive(word)):
        word = word.replace("\\", "/")
        is_from_the_root = word[0] == "/" and word[1:2] not in ("/", "?")
        return "/." + word if is_from_the_root else word  # the dot keeps `\tmp` from being read as Git Bash's
    word = word.removeprefix("\\\\?\\")
    if word.startswith("\\\\"):
        return hole("network:") + word[1:].replace("\\", "/")
    word = word.replace("\\", "/")
    if word.partition("/")[0] == "~" and not walk.remote:
        return walk.world.home + word[1:]
    if word[:5].lower() == "temp:":
        return f"{walk.world.temp_roots()[0]}/{word[5:]}"
    if windows_paths.has_drive(word):
        mount = f"/mnt/{word[0].lower()}"
        return (mount if walk.world.kind(mount) == "dir" else hole(word[:2].upper())) + "/" + word[2:].lstrip("/")
    if word.startswith(ASSUMED_TEMP + "/") and "*" in word and not word[len(ASSUMED_TEMP) :].strip("/*."):
        return hole("TEMP") + word[len(ASSUMED_TEMP) :]  # outside Windows it is empty, which makes this `/*`
    return word


def on_drive(path: str) -> str:
    """A path on a drive that is not this machine's own, as Windows has it; empty for any other."""
    if not (match := _DRIVE.match(path)) or not known(rest := path[match.end() :]):
        return ""
    return windows_paths.without_dots(f"{(match[1] or match[2]).upper()}:/{rest}")


def windows_role(path: str) -> str:
    """A folder's content counts as the folder."""
    return windows_paths.role(parent(path) if name_of(path) in ("*", "*.*") else path)


def as_on_windows(path: str) -> str:
    return path.replace("/", "\\")


def admits(bound: Bound, name: str) -> bool:
    """Whether -Filter, -Include and -Exclude let a name through. A pattern that is not known may."""
    return all(
        any(not known(pattern) or like(pattern.replace("*.*", "*"), name) for pattern in patterns)
        for patterns in (bound.get("Filter"), bound.get("Include"))
        if patterns
    ) and not any(like(pattern, name) for pattern in bound.get("Exclude"))


def entries(call: Call, folder: str, *, hidden: bool) -> Iterator[tuple[str, str]]:
    """The path and kind of each thing in a folder. Only -Force shows those that are hidden."""
    found = call.disk.entries(folder)
    call.walk.spend(len(found) >> 5)
    paths = ((child(folder, name), kind) for name, kind in sorted(found.items()))
    return ((path, kind) for path, kind in paths if hidden or not is_hidden(path))


def below(call: Call, folder: str, *, hidden: bool, depth: int = MAX_ENTRIES) -> list[str]:
    found: list[str] = []
    pending = [(folder, 0)]
    for each, level in pending:
        for path, kind in entries(call, each, hidden=hidden):
            found.append(path)
            pending += [(path, level + 1)] * (kind == "dir" and level < depth)
        if len(found) > MAX_ENTRIES:
            raise TooMany
    return found


def matching(call: Call, word: str, *, hidden: bool) -> list[str]:
    """The existing paths that a word with wildcards names."""
    start, rest = split_root(locate(word, call.state.cwd)) if is_absolute(word) else (call.state.cwd, word)
    found = [start]
    for name in filter(None, rest.split("/")):
        if is_wild(name):
            listed = (
                path for each in found for path, _ in entries(call, call.path(each), hidden=hidden or name[0] == ".")
            )
            found = [path for path in listed if like(name, name_of(path))]
        else:
            found = [call.path(child(folder, name), follow=False) for folder in found]
    return [path for path in found if call.disk.kind(path)]


def expanded(call: Call, words: Iterable[str], *, hidden: bool = False, wild: bool = True) -> list[str]:
    """Local paths for the words. What came from a wildcard or a listing is noted, since that counts as bulk."""
    found, given = [], tuple(words)
    listed = items(call.walk, given)  # unlike `call.each`, this keeps a file object apart from a pattern
    call.walk.globbed.update(dict.fromkeys(set(listed) - set(given) - call.walk.globbed.keys(), ""))
    for each in filter(None, call.each(listed)):
        word = local(call.walk, each)
        can_look = known(call.path(word)) and not call.command.remote
        if wild and can_look and is_wild(word) and not isinstance(word, File):
            paths = matching(call, word, hidden=hidden)
            call.walk.globbed.update(dict.fromkeys(paths, word))
            found += paths
        else:
            found.append(word)
            if each in call.walk.globbed:
                call.walk.globbed.setdefault(word, "")
    return found


def targets(call: Call, bound: Bound, piped: Sequence[str] | None = None) -> list[str]:
    """What -Path, -LiteralPath or else the pipeline names in the file system, before the filters."""
    words = bound.get("Path", "FilePath") if bound.has("Path", "FilePath", "LiteralPath") else piped or ()
    words = [word for word in words if not provider(word)[0]]
    return expanded(call, words, hidden=bound.may("Force")) + expanded(call, bound.get("LiteralPath"), wild=False)


def selected(call: Call, bound: Bound, piped: Sequence[str] | None = None) -> list[str]:
    return [word for word in targets(call, bound, piped) if MARK in word or admits(bound, name_of(filled(word)))]
