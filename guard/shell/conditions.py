"""Decides simple `test`, `[` and `[[` conditions, so that a script is followed only where it would go."""

from __future__ import annotations

from guard.system import locate
from guard.words import filled, holes, known
from guard.world.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.shell.state import State
    from guard.shell.walk import Outcome, Walk

_FILE_KINDS = {"-e": ("file", "dir", "special"), "-f": ("file",), "-r": ("file", "dir"), "-d": ("dir",)}
_COMPARISONS = {
    "-eq": int.__eq__,
    "-ne": int.__ne__,
    "-lt": int.__lt__,
    "-le": int.__le__,
    "-gt": int.__gt__,
    "-ge": int.__ge__,
}


def outcome(walk: Walk, words: Sequence[str], state: State) -> Outcome:
    negated = len(words) > 1 and words[0] == "!"
    words = words[negated:]
    walk.found = ""
    answer = _evaluate(walk, words, state)
    yes = no = state
    if answer is None and len(words) == 2 and not filled(words[1]):
        proven = state.replace(nonempty=state.nonempty.union(holes(words[1])))
        yes, no = (state, proven) if words[0] == "-z" else (proven, state)
    holds, fails = [] if answer is False else [yes], [] if answer else [no]
    return (fails, holds) if negated else (holds, fails)


def _evaluate(walk: Walk, words: Sequence[str], state: State) -> bool | None:
    if len(words) == 1:
        words = ("-n", words[0])
    if len(words) == 2 and words[0] in ("-n", "-z") and (filled(words[1]) or known(words[1])):
        return bool(words[1]) == (words[0] == "-n")
    if not all(map(known, words)):
        return None
    if len(words) == 2 and words[0] in _FILE_KINDS and not walk.remote and known(state.cwd):
        disk = Disk(walk.world, state.changes)
        path = disk.resolve(locate(words[1], state.cwd))
        found = bool(words[1]) and disk.kind(path) in _FILE_KINDS[words[0]]
        walk.found = path if found else ""
        return found if disk.kind(path) else None
    if len(words) == 3 and words[1] in ("=", "==", "!="):
        return (words[0] == words[2]) == (words[1] != "!=")
    if len(words) == 3 and words[1] in _COMPARISONS and all(w.isdecimal() and len(w) < 19 for w in words[::2]):
        left, right = int(words[0]), int(words[2])
        return _COMPARISONS[words[1]](left, right)
    return None
