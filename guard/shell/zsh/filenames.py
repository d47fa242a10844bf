"""zsh's globs: groups, the `^` and `~` of extended globs, and qualifiers such as `*(.)`."""

from __future__ import annotations

from guard import globs
from guard.shell import limits, patterns
from guard.shell.expand import QUOTED
from guard.shell.state import Stream
from guard.shell.zsh.lexer import modifier_length
from guard.shell.zsh.modifiers import modified
from guard.system import is_absolute, locate
from guard.words import UNKNOWN, known
from guard.world.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.shell.state import State
    from guard.shell.walk import Walk

_KINDS = {".": "file", "/": "dir", "@": "link"}
_FOLLOWED = frozenset("./@F^-,ND")
_ONLY_NARROW = _FOLLOWED | frozenset("*=p%rwxAIERWXsStUGLlamcMhkKnoOY+[]0123456789d")
"""Qualifiers that pick among the matches or sort them: by age, size, owner or place in the list."""
_SHIELDS = {ord(char): chr(0xFDD0 + number) for number, char in enumerate("\\*?[()|^~#")}
"""Quoted characters stand as noncharacters while a pattern is taken apart."""
_PLAIN = {ord(shield): chr(code) for code, shield in _SHIELDS.items()}
_ESCAPED = {code: "\\" + char for code, char in _PLAIN.items()}


def as_bash_pattern(pattern: str) -> str:
    """zsh's `(a|b)` is bash's `@(a|b)`. Groups inside groups, or across folders, are not followed."""
    result, depth, is_escaped = "", 0, False
    for char in pattern:
        if not is_escaped and char in "()":
            depth = depth + 1 if char == "(" else max(depth - 1, 0)
        if depth > 1 or (depth and char == "/"):
            return UNKNOWN
        result += "@(" if char == "(" and not is_escaped else char
        is_escaped = char == "\\" and not is_escaped
    return result


def generated(walk: Walk, state: State, field: Sequence[tuple[str, int]]) -> list[str] | None:
    """The words that a field stands for; None if it holds nothing that bash lacks."""
    written = "".join(text.translate(_SHIELDS) if how == QUOTED else text for text, how in field)
    is_extended = "extendedglob" in state.options and any(char in written for char in "^~#")
    if "noglob" in state.options or not (is_extended or "(" in written or "***/" in written):
        return None
    pattern, qualifiers, modifiers = _taken_apart(written)
    if "e" in qualifiers or any(after[:1].isalpha() for after in qualifiers.split("+")[1:]):
        code = written.translate(_PLAIN).replace(":", " : ")  # its words stand out
        limits.not_followed(walk, state, code, "a glob qualifier runs code that is not followed")
        return [UNKNOWN]
    disk = Disk(walk.world, state.changes)
    can_look = known(written) and not walk.remote and (is_absolute(written) or known(state.cwd))
    found = _matches(pattern, state, disk, hidden=_turns_on("D", qualifiers)) if can_look else None
    if found is None or not _ONLY_NARROW.issuperset(qualifiers):
        return [UNKNOWN if modifiers else _fixed_folder(pattern) + UNKNOWN]
    walk.spend(len(found) >> 4)
    is_exact = _FOLLOWED.issuperset(qualifiers)
    tests = qualifiers if is_exact else _leading_tests(qualifiers)
    kept = [word for word in found if _passes(tests, locate(word, state.cwd), disk)]
    words = [modified(word, modifiers, state.cwd, disk) for word in kept]
    takes_all = not modifiers and not qualifiers.strip("ND")
    walk.globbed.update(dict.fromkeys(words, (pattern if takes_all else written).translate(_PLAIN)))
    if not words:
        return [] if _turns_on("N", qualifiers) or "nullglob" in state.options else [written.translate(_PLAIN)]
    return sorted(words) if is_exact else [walk.hole_for(Stream(listing=lambda: words))]


def _taken_apart(written: str) -> tuple[str, str, list[str]]:
    """The pattern, its qualifiers and their modifiers."""
    pattern, opener, last = written.rpartition("(")
    if not opener or not pattern or not last.endswith(")") or "|" in last or "~" in last:
        return written, "", []
    qualifiers, colon, rest = last[:-1].removeprefix("#q").partition(":")
    rest, modifiers = colon + rest, []
    while length := modifier_length(rest, counted=True):
        modifiers.append(rest[1:length])
        rest = rest[length:]
    return pattern, qualifiers, [*modifiers, "?"] if rest else modifiers


def _turns_on(letter: str, qualifiers: str) -> bool:
    before, found, _ = qualifiers.rpartition(letter)
    return bool(found) and before.rpartition(",")[2].count("^") % 2 == 0


def _fixed_folder(pattern: str) -> str:
    end = next((at for at, char in enumerate(pattern) if char in "*?[(^~#"), len(pattern))
    return pattern[: pattern.rfind("/", 0, end) + 1].translate(_PLAIN)


def _matches(pattern: str, state: State, disk: Disk, *, hidden: bool) -> list[str] | None:
    is_extended = "extendedglob" in state.options
    if "***/" in pattern or "(#" in pattern or (is_extended and "#" in pattern):
        return None
    wanted, *unwanted = map(as_bash_pattern, pattern.split("~") if is_extended else [pattern])
    if is_extended:
        wanted = "/".join(map(_negated, wanted.split("/")))
    if not known(wanted + "".join(unwanted)):
        return None
    options = state.options | {"dotglob"} if hidden else state.options
    try:
        found = patterns.glob(wanted.translate(_ESCAPED), state.cwd, disk, options)
    except patterns.TooMany:
        return None
    unwanted = [each.translate(_ESCAPED) for each in unwanted]
    return [word for word in found if word and not any(globs.matches(each, word) for each in unwanted)]


def _negated(segment: str) -> str:
    before, caret, after = segment.partition("^")
    if not caret or before.endswith("["):
        return segment
    if after.startswith("@(") and after.find(")") == len(after) - 1:
        after = after[2:-1]
    return UNKNOWN if "(" in after or "^" in after else f"{before}!({after})"


def _leading_tests(qualifiers: str) -> str:
    """The qualifiers before the first that is not followed. Whatever is picked in the end has passed them."""
    end = next(at for at, char in enumerate(qualifiers) if char not in _FOLLOWED)
    return "" if "," in qualifiers else qualifiers[:end]


def _passes(qualifiers: str, path: str, disk: Disk) -> bool:
    return any(_passes_all(alternative, path, disk) for alternative in qualifiers.split(","))


def _passes_all(qualifiers: str, path: str, disk: Disk) -> bool:
    is_negated = follows_links = False
    for qualifier in qualifiers:
        is_negated ^= qualifier == "^"
        follows_links ^= qualifier == "-"
        if qualifier in _KINDS or qualifier == "F":
            place = disk.resolve(path, follow=follows_links)
            holds = disk.kind(place) == _KINDS.get(qualifier, "dir") and (qualifier != "F" or bool(disk.entries(place)))
            if holds == is_negated:
                return False
    return True
