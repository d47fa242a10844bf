"""Runs a find expression over the disk, read only. A test that Guard cannot decide counts as both true and false."""

from __future__ import annotations

import time

from guard.globs import matches
from guard.lean.record import Record
from guard.paths import child, name_of
from guard.system import lstat
from guard.tools.files.find import RUNNERS, action_end
from guard.words import known
from guard.world.disk import Disk
from guard.world.regenerable import CACHES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeAlias

    from guard.shell.call import Call
    from guard.shell.state import State

    Test: TypeAlias = "Callable[[FoundFile, set[object]], bool | None]"  # notes the actions that it reaches in the set

MAX_ENTRIES = 100_000
MAX_SECONDS = 2.0
_MANY = 200
_KINDS = {"f": "file", "d": "dir", "l": "link"}
_NO_VALUE = frozenset(
    "-depth -d -xdev -mount -follow -noleaf -daystart -true -readable -writable -executable -nouser -nogroup -ls -quit"
    " -ignore_readdir_race -nowarn -warn".split()
)
_ALWAYS = frozenset("-depth -d -xdev -mount -follow -noleaf -daystart -true -maxdepth -mindepth -regextype".split())


class FoundFile(Record):
    spelled: str
    path: str
    kind: str
    disk: Disk
    level: int = 0


def search(
    call: Call, state: State, roots: Sequence[str], expression: Sequence[str], action: int | None
) -> list[str] | None:
    """The paths that reach the action at that position, or with None that are printed. None if that is unknown."""
    disk, starts = Disk(call.world, state.changes), call.each(roots)
    if call.command.remote or not all(known(call.path(root)) for root in starts):
        return None
    test = _Reader(expression).alternatives()
    lowest, deepest = _limit(expression, "-mindepth", 0), _limit(expression, "-maxdepth", MAX_ENTRIES)
    implicit = not any(word in (*RUNNERS, "-delete", "-print", "-print0") for word in expression)
    follows = "-L" in call.args[:2] or "-H" in call.args[:2]
    paths = [(root, call.path(root, follow=follows)) for root in starts]
    pending = [FoundFile(root, path, disk.kind(path) or "", disk) for root, path in paths if disk.kind(path)]
    found, deadline = [], time.monotonic() + MAX_SECONDS
    for count, entry in enumerate(pending):
        depth = entry.level
        if count > MAX_ENTRIES or time.monotonic() > deadline:
            return None
        reached: set[object] = set()
        if depth >= lowest and ((test(entry, reached) is not False and implicit) or action in reached):
            found.append(entry)
        is_pruned = "prune" in reached and "-depth" not in expression  # by then the folder has been searched
        if entry.kind == "dir" and depth < deepest and not is_pruned:
            prefix = entry.spelled.removesuffix("/")
            inside = disk.entries(entry.path).items()
            pending += (FoundFile(f"{prefix}/{n}", child(entry.path, n), kind, disk, depth + 1) for n, kind in inside)
    if action is not None and expression[action] == "-delete":  # it cannot remove a folder that keeps anything
        found = [entry for entry in found if entry.kind != "dir" or not disk.entries(entry.path)]
    words = [entry.spelled for entry in found]
    return list(dict.fromkeys(map(_cache_folder, words))) if len(words) > _MANY else words


def _cache_folder(word: str) -> str:
    """Thousands of matches inside node_modules are judged as that one folder."""
    parts = word.split("/")
    return "/".join(parts[: next((at + 1 for at, part in enumerate(parts) if part in CACHES), len(parts))])


def _limit(expression: Sequence[str], name: str, default: int) -> int:
    value = "".join(expression[expression.index(name) + 1 :][:1]) if name in expression else ""
    return int(value[:9]) if value.isdecimal() else default


class _Reader:
    def __init__(self, words: Sequence[str]) -> None:
        self.words, self.at = words, 0

    def _next(self) -> str:
        return self.words[self.at] if self.at < len(self.words) else ")"

    def alternatives(self) -> Test:
        tests = [self._conjunction()]
        while self._next() in ("-o", "-or", ","):
            self.at += 1
            tests.append(self._conjunction())
        return _chain(tests, stop_at=True)

    def _conjunction(self) -> Test:
        tests = []
        while self._next() not in ("-o", "-or", ",", ")"):
            self.at += self._next() in ("-a", "-and")
            tests.append(self._single())
        return _chain(tests, stop_at=False)

    def _single(self) -> Test:
        start, word = self.at, self._next()
        self.at += 1
        if word in ("!", "-not"):
            inner = self._single()
            return lambda entry, reached: None if (answer := inner(entry, reached)) is None else not answer
        if word == "(":
            group = self.alternatives()
            self.at += 1
            return group
        if word in RUNNERS:
            self.at = action_end(self.words, start) + 1
            return lambda entry, reached: reached.add(start)
        if word in ("-delete", "-print", "-print0", "-prune"):
            mark = {"-delete": start, "-prune": "prune"}.get(word)
            return lambda entry, reached: reached.update({mark}) is None  # type: ignore[func-returns-value]
        takes_value = word not in _NO_VALUE and word not in ("-empty", "-false")
        if word == "-depth" and self._next().lstrip("+-").isdecimal():  # BSD's test of how deep an entry lies
            word, takes_value = "-level", True
        value = self._next() if takes_value else ""
        self.at += takes_value
        return lambda entry, reached: _decide(word, value, entry) if known(value) else None


def _chain(tests: Sequence[Test], *, stop_at: bool) -> Test:
    def run(entry: FoundFile, reached: set[object]) -> bool | None:
        result: bool | None = not stop_at
        for test in tests:
            pruned = "prune" in reached
            answer = test(entry, reached)
            if result is None and not pruned:
                reached.discard("prune")  # only a certain prune hides files
            if answer is stop_at:
                return stop_at
            result = None if answer is None else result
        return result

    return run


def _decide(test: str, value: str, entry: FoundFile) -> bool | None:
    if test in _ALWAYS or test == "-false":
        return test != "-false"
    if test in ("-name", "-iname", "-path", "-ipath", "-wholename"):
        text = name_of(entry.spelled) if test.endswith("name") and test != "-wholename" else entry.spelled
        if value[:1] == "*" and value[1:].replace(".", "").isalnum() and test == "-name":
            return text.endswith(value[1:])
        return matches(value.lower(), text.lower()) if test.startswith("-i") else matches(value, text)
    if test == "-level":
        return _compares(value, entry.level, int(value.lstrip("+-")[:9]))
    if test == "-type":
        return entry.kind in (_KINDS.get(letter, "special") for letter in value.split(","))
    if test in ("-regex", "-iregex"):
        from guard.tools.files.regexes import compiled

        pattern = compiled([value], basic="\\(" in value or "\\|" in value, ignore_case=test == "-iregex")
        return bool(pattern.fullmatch(entry.spelled)) if pattern else None
    if test == "-empty" and entry.kind == "dir":
        return not entry.disk.entries(entry.path)
    return _by_metadata(test, value, entry)


def _by_metadata(test: str, value: str, entry: FoundFile) -> bool | None:
    if test not in ("-empty", "-mtime", "-mmin", "-size") or entry.disk.trace(entry.path) != entry.path:
        return None
    try:
        facts = lstat(entry.path)
        if test == "-empty":
            return entry.kind == "file" and facts.st_size == 0
        wanted = int(value.lstrip("+-").rstrip("ckMG"))
    except (OSError, ValueError):
        return None
    if test == "-size":
        actual = -(-facts.st_size // {"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}.get(value[-1], 512))
    else:
        actual = int((time.time() - facts.st_mtime) // (86400 if test == "-mtime" else 60))
    return _compares(value, actual, wanted)


def _compares(value: str, actual: int, wanted: int) -> bool:
    return {"+": actual > wanted, "-": actual < wanted}.get(value[0], actual == wanted)
