"""Words -> arguments: braces, tildes, parameters, substitutions, splitting and globs, with holes for the unknown."""

from __future__ import annotations

import os

from guard.paths import with_slashes
from guard.shell.state import MAX_VALUE
from guard.shell.syntax import Arithmetic, Array, Parameter, Quoted, Substitution, assigned_name
from guard.system import is_absolute
from guard.words import MARK, UNKNOWN, hole, known
from guard.world.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from guard.shell.state import State, Value
    from guard.shell.syntax import Word
    from guard.shell.walk import Walk

# How a piece of a word is treated afterwards.
LITERAL, QUOTED, SPLIT, BREAK = range(4)
_BLANKS = " \t\n"
_ALWAYS_SET = frozenset({"$", "?", "!", "-", "RANDOM", "PPID", "BASHPID", "SECONDS", "LINENO", "UID", "EUID"})
_PLAIN_FROM_ENVIRONMENT = frozenset({"USER", "LOGNAME", "CI", "LANG", "TERM"})


class Expander:
    """Expands the words of one command. `state` moves on as they assign variables or run substitutions."""

    def __init__(self, walk: Walk, state: State) -> None:
        self.walk = walk
        self.state = state

    def arguments(self, words: Iterable[Word]) -> list[str]:
        return [field for word in words for field in self.fields(word)]

    def fields(self, word: Word) -> list[str]:
        text = "".join(part for part in word if isinstance(part, str))
        if "{" not in text or not ("," in text or ".." in text):
            return self._fields(word)
        from guard.shell import patterns

        try:
            variants = patterns.braces(word)
        except patterns.TooMany:
            return [self.string(word).partition("{")[0] + UNKNOWN]
        return [field for variant in variants for field in self._fields(variant)]

    def string(self, word: Word) -> str:
        """The word as one string, as in an assignment or a heredoc."""
        return "".join(" " if how == BREAK else text for text, how in self.pieces(word))

    def pattern(self, word: Word) -> str:
        return _as_pattern(self.pieces(word))

    def assignment(self, word: Word) -> tuple[str, Value]:
        name, first = assigned_name(word) or "", str(word[0])
        before = self.state.variables.get(name, ())
        if first.startswith(name + "["):
            element = self.string(word).partition("=")[2]
            return name, (*before, element) if isinstance(before, tuple) else (before, element)
        appends = first.startswith(name + "+")
        if len(word) > 1 and isinstance(word[1], Array):
            kept = before if isinstance(before, tuple) else (before,)
            return name, (*(kept if appends else ()), *self.arguments(word[1].words))
        start = (Parameter(name),) if appends else ()
        return name, self.string((*start, first.partition("=")[2], *word[1:]))

    def lookup(self, name: str) -> Value | None:
        """A variable's value; None if it is not set as far as Guard can see."""
        variables, world = self.state.variables, self.walk.world
        if name in variables:
            return variables[name]
        if name.isdigit() and name != "0" and isinstance(given := variables.get("@"), tuple):
            position = int(name[:9]) - 1
            if position < len(given):
                return given[position]
            return "" if all(map(known, given)) else UNKNOWN
        if name == "*" and isinstance(given := variables.get("@"), tuple):
            return given
        if name == "#" and isinstance(given := variables.get("@"), tuple):
            return str(len(given)) if all(map(known, given)) else UNKNOWN
        if name in ("PWD", "IFS"):
            return self.state.cwd if name == "PWD" else _BLANKS
        if name == "0":
            return hole("BASH_ARGV0")  # bash's other name for it: run as a program, it is the shell
        if name in _ALWAYS_SET:
            return UNKNOWN
        if self.walk.remote:
            return "~" if name == "HOME" else None
        value = world.shell_home if name == "HOME" else world.env.get(name)
        # Only paths are taken from the environment, so that no secret finds its way into a message.
        if value is None or name in _PLAIN_FROM_ENVIRONMENT:
            return value
        if is_absolute(value):
            return with_slashes(value)
        return hole(name) if value else ""

    def pieces(self, word: Word, quoted: bool = False) -> Iterator[tuple[str, int]]:
        expanded = QUOTED if quoted else SPLIT
        for number, part in enumerate(word):
            if isinstance(part, str):
                if number == 0 and part[:1] == "~" and not quoted and ("/" in part or len(word) == 1):
                    user, slash, rest = part[1:].partition("/")
                    yield self._home(user), QUOTED
                    part = slash + rest
                yield part, QUOTED if quoted else LITERAL
            elif isinstance(part, Quoted):
                yield from self.pieces(part.parts, True) if part.parts else (("", QUOTED),)
            elif isinstance(part, Parameter):
                yield from self._parameter(part, quoted)
            elif isinstance(part, Substitution):
                text, self.state = self.walk.substitute(part, self.state)
                yield text, expanded
            else:
                for inner in (part.parts,) if isinstance(part, Arithmetic) else part.words:
                    self.string(inner)  # for the commands that it may hold
                yield UNKNOWN, QUOTED

    def _home(self, user: str) -> str:
        if user in ("", "+", "-"):
            value = self.lookup({"": "HOME", "+": "PWD", "-": "OLDPWD"}[user])
            return value if isinstance(value, str) else UNKNOWN
        if self.walk.remote or not (user.isascii() and known(user)):
            return "~" + user
        return self.walk.world.home if user == self.walk.world.env.get("USER") else os.path.expanduser("~" + user)

    def _parameter(self, parameter: Parameter, quoted: bool) -> Iterator[tuple[str, int]]:
        value = self.lookup(parameter.name)
        if parameter.operator or parameter.prefix or parameter.index is not None or parameter.argument:
            from guard.shell.parameters import expand_parameter

            yield from expand_parameter(self, parameter, value, quoted)
        else:
            whole = parameter.name in ("@", "*") or not isinstance(value, tuple)
            yield from self.spread(parameter, value if whole else value and value[0], quoted)

    def spread(self, parameter: Parameter, value: Value | None, quoted: bool) -> Iterator[tuple[str, int]]:
        if value is None:
            value = hole(parameter.name) if parameter.name.isidentifier() else UNKNOWN
        elif quoted and isinstance(value, tuple) and (parameter.name == "*" or parameter.index == ("*",)):
            value = " ".join(value)
        self.walk.spend(len(value) >> 10)
        for number, text in enumerate((value,) if isinstance(value, str) else value):
            if number:
                yield "", BREAK
            yield text, QUOTED if quoted else SPLIT

    def _is_plain(self, text: str) -> bool:
        return not _has_any(text, "~*?[(")

    def _fields(self, word: Word) -> list[str]:
        first = word[0] if word else ""
        if len(word) == 1 and isinstance(first, str) and self._is_plain(first):
            return [first]
        if isinstance(first, str) and "=~" in first and (name := assigned_name(word)):
            return [f"{name}={self.assignment(word)[1]}"]  # bash expands the tilde in `of=~/x`
        separators = self.state.variables.get("IFS", _BLANKS)
        fields: list[list[tuple[str, int]]] = [[]]
        for text, how in self.pieces(word):
            if how == BREAK:
                fields.append([])
            elif how == SPLIT:
                for number, chunk in enumerate(split_fields(text, separators)):
                    fields += [[]] if number else []
                    fields[-1] += [(chunk, LITERAL)] if chunk else []
            elif text or how == QUOTED:
                fields[-1].append((text, how))
        self.walk.spend(len(fields) >> 4)
        return [match for field in fields if field for match in self._globbed(field)]

    def _globbed(self, field: list[tuple[str, int]]) -> list[str]:
        text = "".join(piece for piece, _ in field)
        if len(text) > 4096 or self.walk.remote or not known(text) or "noglob" in self.state.options:
            return [text if len(text) <= MAX_VALUE else UNKNOWN]
        if text == "[" or not any(how != QUOTED and _has_any(piece, "*?[(") for piece, how in field):
            return [text]
        from guard import globs
        from guard.shell import patterns

        pattern = _as_pattern(field)
        if not globs.is_pattern(pattern) or not (is_absolute(text) or known(self.state.cwd)):
            return [text]
        try:
            found = patterns.glob(
                pattern, self.state.cwd, Disk(self.walk.world, self.state.changes), self.state.options
            )
        except patterns.TooMany:
            return [text.replace("*", UNKNOWN).replace("?", UNKNOWN) + UNKNOWN]
        self.walk.spend(len(found) >> 4)
        self.walk.globbed.update(dict.fromkeys(found, text))
        return found or ([] if "nullglob" in self.state.options else [text])


def _has_any(text: str, characters: str) -> bool:
    return any(map(text.__contains__, characters))


def split_fields(text: str, separators: Value) -> list[str]:
    """Split at the characters of IFS, never inside a hole."""
    if not isinstance(separators, str) or not known(separators):
        separators = _BLANKS
    if MARK in text:
        separators = "".join(char for char in separators if not char.isalnum() and char != "_")
    for separator in separators[1:]:
        text = text.replace(separator, separators[0])
    return text.split(separators[0]) if separators else [text]


def _as_pattern(pieces: Iterable[tuple[str, int]]) -> str:
    from guard.globs import escape

    return "".join(escape(text) if how == QUOTED else text for text, how in pieces)
