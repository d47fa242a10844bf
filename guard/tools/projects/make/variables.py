"""make's variables and its text functions. Whatever is not worked out here becomes a hole."""

from __future__ import annotations

import os

from guard.paths import joined_path
from guard.system import is_absolute, normal_path
from guard.tools import scripts
from guard.tools.globbing import expanded
from guard.words import UNKNOWN, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from guard.shell.call import Call

MAX_DEPTH = 24
MAX_TEXT = 1 << 17
_BUILT_IN = {"RM": "rm -f", "MAKE": "make", "CC": "cc", "CXX": "g++", "AR": "ar", "SHELL": "/bin/sh", "CPP": "cc -E"}
_SET_BY_MAKE = ("MAKE", ".", "COMPILE.", "LINK.", "MFLAGS")


def split_outside(text: str, mark: str, limit: int = -1) -> list[str]:
    """Split at a character wherever it is not inside brackets."""
    parts: list[str] = []
    depth = start = 0
    at = text.find(mark)
    scanned = 0
    while at >= 0 and len(parts) != limit:
        depth += sum(text.count(char, scanned, at) for char in "({") - sum(text.count(c, scanned, at) for c in ")}")
        if depth <= 0:
            parts.append(text[start:at])
            start = at + 1
        scanned, at = at, text.find(mark, at + 1)
    return [*parts, text[start:]]


def stem_of(pattern: str, name: str) -> str:
    """What `%` stands for; empty if the name does not fit."""
    head, percent, tail = pattern.partition("%")
    fits = percent and len(name) > len(head) + len(tail) and name.startswith(head) and name.endswith(tail)
    return name[len(head) : len(name) - len(tail)] if fits else ""


def _fits(patterns: str, name: str) -> bool:
    return any(pattern == name or stem_of(pattern, name) for pattern in patterns.split())


def _patsubst(old: str, new: str, text: str) -> str:
    return " ".join(new.replace("%", stem_of(old, name), 1) if _fits(old, name) else name for name in text.split())


def _each(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda text: " ".join(map(change, text.split()))


_FUNCTIONS: dict[str, tuple[int, Callable[..., str]]] = {
    "subst": (3, lambda old, new, text: text.replace(old, new) if old else text),
    "patsubst": (3, lambda old, new, text: _patsubst(old.strip(), new.strip(), text)),
    "strip": (1, _each(str)),
    "findstring": (2, lambda part, text: part if part in text else ""),
    "filter": (2, lambda patterns, text: " ".join(name for name in text.split() if _fits(patterns, name))),
    "filter-out": (2, lambda patterns, text: " ".join(name for name in text.split() if not _fits(patterns, name))),
    "sort": (1, lambda text: " ".join(sorted(set(text.split())))),
    "firstword": (1, lambda text: "".join(text.split()[:1])),
    "lastword": (1, lambda text: "".join(text.split()[-1:])),
    "words": (1, lambda text: str(len(text.split()))),
    "dir": (1, _each(lambda name: name[: name.rfind("/") + 1] or "./")),
    "notdir": (1, _each(lambda name: name.rpartition("/")[2])),
    "basename": (1, _each(lambda name: os.path.splitext(name)[0])),
    "addprefix": (2, lambda prefix, text: " ".join(prefix.strip() + name for name in text.split())),
    "addsuffix": (2, lambda suffix, text: " ".join(name + suffix.strip() for name in text.split())),
    **dict.fromkeys(("info", "warning", "error"), (1, lambda text: "")),
}


class Variables:
    def __init__(self, call: Call, folder: str, given: Mapping[str, str]) -> None:
        self.call = call
        self.folder = folder
        self.given = given  # on the command line, where they beat the file's
        self.table = {name: (value, True) for name, value in given.items()}  # the text, and whether it expands on use
        self.table["CURDIR"] = self.table["PWD"] = folder, False
        self.exported = set(given)
        self.complete = True  # False once something unseen may have set a variable
        self.at = "", 0  # the file and line being read
        self._expanding: list[str] = []
        self._expansions = 0

    def defines(self, name: str) -> bool:
        return name in self.table or self.call.getenv(name) is not None

    def assign(self, name: str, operator: str, value: str, *, override: bool = False) -> None:
        if (name in self.given and not override) or (operator == "?=" and self.defines(name)):
            return
        if operator == "+=" and name in self.table:
            before, lazy = self.table[name]
            self.table[name] = f"{before} {value if lazy else self.expand(value)}".lstrip()[:MAX_TEXT], lazy
        elif operator == "!=":
            self.table[name] = self._shell(self.expand(value)), False
        elif operator.startswith(":"):
            self.table[name] = self.expand(value), False
        else:
            self.table[name] = value, True

    def for_recipe(self, settings: Sequence[tuple[str, str, str]], automatic: Mapping[str, str]) -> Variables:
        own = Variables(self.call, self.folder, self.given)
        own.table, own.exported, own.complete, own.at = dict(self.table), self.exported, self.complete, self.at
        for name, value in automatic.items():
            own.table[name] = value, False
            own.table[name + "D"] = os.path.dirname(value) or ".", False
            own.table[name + "F"] = os.path.basename(value), False
        for setting in settings:
            own.assign(*setting)
        return own

    def environment(self) -> dict[str, str]:
        """What a recipe's shell inherits. A variable that would run a command each time is left unknown."""
        names = [name for name in (self.table if "*" in self.exported else self.exported) if name in self.table]
        return {
            name: UNKNOWN if "shell" in self.table[name][0] else self.value(name)
            for name in names[:200]
            if name.isidentifier() and name != "PWD"
        }

    def value(self, name: str) -> str:
        if name not in self.table:
            found = _BUILT_IN.get(name, scripts.variable(self.call, name)) if known(name) else UNKNOWN
            unset = self.complete and not name.startswith(_SET_BY_MAKE)  # and so empty, as in `rm -rf $(TYPO)/*`
            return found if found is not None else "" if unset else UNKNOWN
        text, lazy = self.table[name]
        if not lazy:
            return text
        if name in self._expanding:
            return UNKNOWN
        return self._inside(name, lambda: self.expand(text))

    def _inside(self, name: str, action: Callable[[], str]) -> str:
        if len(self._expanding) >= MAX_DEPTH:
            return UNKNOWN
        self._expanding.append(name)
        try:
            return action()
        finally:
            self._expanding.pop()

    def expand(self, text: str) -> str:
        parts, start = [], 0
        while (at := text.find("$", start)) >= 0:
            self._expansions += 1
            self.call.walk.spend(self._expansions % 4 == 0)
            parts.append(text[start:at])
            opener = text[at + 1 : at + 2]
            if opener in ("(", "{"):
                start = _closing(text, at + 1) + 1
                parts.append(self._inside("", lambda inner=text[at + 2 : start - 1]: self._reference(inner)))  # type: ignore[misc]
            else:
                start = at + 2
                parts.append("$" if opener == "$" else self.value(opener))
        result = "".join(parts) + text[start:]
        return result if len(result) <= MAX_TEXT else UNKNOWN

    def _reference(self, text: str) -> str:
        name, space, rest = text.partition(" ")
        if space and name.replace("-", "").isalpha():
            return self._function(name, rest.lstrip())
        name, colon, change = self.expand(text).partition(":")
        value = self.value(name)
        old, equals, new = change.partition("=")
        if not colon or not equals:
            return value
        return (
            UNKNOWN if not known(value) else _patsubst(*((old, new) if "%" in old else (f"%{old}", f"%{new}")), value)
        )

    def _function(self, name: str, rest: str) -> str:
        if name in _FUNCTIONS:
            count, function = _FUNCTIONS[name]
            args = [self.expand(arg) for arg in split_outside(rest, ",", count - 1)]
            return function(*args) if len(args) == count and all(map(known, args)) else UNKNOWN
        if name == "shell":
            return self._shell(self.expand(rest))
        if name in ("wildcard", "abspath", "realpath"):
            return self._paths(name, self.expand(rest))
        first, *others = split_outside(rest, ",", 2 if name in ("if", "foreach") else -1)
        if name in ("if", "or") and known(test := self.expand(first).strip()):
            if name == "or":
                return test or (self._function("or", ",".join(others)) if others else "")
            return self.expand("".join(others[:1] if test else others[1:]))
        if name == "call":
            values = {str(number): self.expand(arg) for number, arg in enumerate(others, 1)}
            return self._with(values, f"$({first.strip()})")
        if name == "foreach" and len(others) == 2 and known(items := self.expand(others[0])):
            return " ".join(self._with({first.strip(): item}, others[1]) for item in items.split())
        self.complete &= name != "eval" and "$(eval" not in rest
        return UNKNOWN

    def _with(self, values: Mapping[str, str], text: str) -> str:
        saved = {name: self.table[name] for name in values if name in self.table}
        self.table.update((name, (value, False)) for name, value in values.items())
        result = self.expand(text)
        for name in values:
            del self.table[name]
        self.table.update(saved)
        return result

    def _paths(self, function: str, text: str) -> str:
        if not known(text):
            return UNKNOWN
        paths = [joined_path(self.folder, name) for name in text.split()]
        if function != "wildcard":
            return " ".join(map(normal_path, paths))
        found = (
            each for path in paths for each in expanded(self.call, path) if not known(each) or self.call.kind(each)
        )
        return " ".join(path if is_absolute(text.lstrip()) else path.removeprefix(self.folder + "/") for path in found)

    def _shell(self, command: str) -> str:
        call = self.call
        return scripts.captured(call, lambda: scripts.run_lines(call, command, *self.at, self.folder)).replace(
            "\n", " "
        )


def _closing(text: str, start: int) -> int:
    """Where the bracket that opens at `start` closes, or the end of the text."""
    opener = text[start]
    closer = ")" if opener == "(" else "}"
    depth, scanned = 0, start
    while (at := text.find(closer, scanned)) >= 0:
        depth += text.count(opener, scanned, at) - 1
        if depth == 0:
            return at
        scanned = at + 1
    return len(text)
