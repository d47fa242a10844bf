"""The text of a Makefile -> its rules and variables."""

from __future__ import annotations

import os

from guard.lean.record import Record
from guard.paths import joined_path
from guard.tools import scripts
from guard.tools.globbing import expanded
from guard.tools.projects.make.variables import split_outside, stem_of
from guard.words import UNKNOWN, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard.tools.projects.make.variables import Variables

MAX_FILES = 32
_CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")
_MODIFIERS = ("export", "override", "private")


class MakeRule(Record):
    needs: tuple[str, ...] = ()
    needs_first: tuple[str, ...] = ()  # order-only prerequisites
    recipe: tuple[tuple[str, int, str], ...] = ()  # file, line and text
    settings: tuple[tuple[str, str, str], ...] = ()  # the target's own variables: name, operator and value
    stem: str = ""


class Makefile:
    def __init__(self, variables: Variables) -> None:
        self.variables = variables
        self.rules: dict[str, MakeRule] = {}
        self.patterns: list[tuple[str, MakeRule]] = []
        self.phony: set[str] = set()
        self.first_target: list[str] = []
        self.files: list[str] = []
        self._open: list[str] = []  # the targets that the next recipe line belongs to
        self._open_patterns = range(0)
        self._replacing = False
        self._branches: list[tuple[bool | None, bool | None]] = []  # this branch is taken; an earlier one was

    def read(self, path: str, text: str | None = None, *, required: bool = True) -> None:
        call = self.variables.call
        secret = os.path.basename(path).startswith(".env") or path.endswith(".env")
        if text is None and not secret and len(self.files) < MAX_FILES and path not in self.files:
            text = scripts.text_of(call, path)
        if text is None:
            self.variables.complete &= not required and known(path) and call.kind(path) is None
            return
        self.files.append(path)
        self.variables.assign("MAKEFILE_LIST", "+=", path)
        call.walk.spend(len(text) >> 8)
        lines = _logical_lines(text)
        for number, line in lines:
            self.variables.at = path, number
            if line.startswith(self._recipe_prefix()) and (self._open or self._open_patterns):
                self._add_command(path, number, line[1:].replace("\\\n\t", "\\\n"))
            elif line := _without_comment(" ".join(part.strip() for part in line.split("\\\n"))):
                self._statement(line, lines)

    def _recipe_prefix(self) -> str:
        return self.variables.table.get(".RECIPEPREFIX", ("", False))[0][:1] or "\t"

    @property
    def _taken(self) -> bool | None:
        """Whether this line counts. None if that depends on something unknown."""
        answers = [taken for taken, _ in self._branches]
        return False if False in answers else None if None in answers else True

    def _statement(self, line: str, lines: Iterator[tuple[int, str]]) -> None:
        word, rest = _first_word(line)
        modifiers = []
        while word in _MODIFIERS and not rest.startswith(("=", ":", "?=", "+=")):
            modifiers.append(word)
            line, (word, rest) = rest, _first_word(rest)
        if word in (*_CONDITIONS, "else", "endif"):
            self._conditional(word, rest)
        elif word == "define":
            body = "\n".join(_until_endef(lines))
            self._assign(rest.rstrip(":+?= "), rest[len(rest.rstrip(":+?=")) :] or "=", body, modifiers)
        elif self._taken is False:
            return
        elif assignment := _assignment(line):
            self._open, self._open_patterns = [], range(0)
            self._assign(*assignment, modifiers)
        elif modifiers:
            self.variables.exported.update(self.variables.expand(line).split() or ["*"])
        elif word in ("include", "-include", "sinclude"):
            for name in self.variables.expand(rest).split():
                for path in expanded(self.variables.call, joined_path(self.variables.folder, name)):
                    self.read(path, required=word == "include")
        elif len(sides := split_outside(line, ":", 1)) == 2:
            self._rule(*sides)
        else:
            self.variables.expand(line)

    def _assign(self, name: str, operator: str, value: str, modifiers: list[str]) -> None:
        if self._taken is not False:
            name = self.variables.expand(name).strip()
            if self._taken is None:
                operator, value = ":=", UNKNOWN
            self.variables.assign(name, operator, value, override="override" in modifiers)
            if "export" in modifiers:
                self.variables.exported.add(name)

    def _conditional(self, word: str, rest: str) -> None:
        if word in _CONDITIONS:
            answer = self._holds(word, rest) if self._taken is not False else False
            self._branches.append((answer, answer))
        elif self._branches:
            _, earlier = self._branches.pop()
            if word == "else":
                answer = False if earlier or self._taken is False else self._holds(*_first_word(rest)) if rest else True
                unsure = earlier is None and answer is not False
                self._branches.append((None if unsure else answer, earlier if answer is False else answer))

    def _holds(self, word: str, rest: str) -> bool | None:
        if word.endswith("def"):
            value = self.variables.value(self.variables.expand(rest).strip())
            return bool(value) == (word == "ifdef") if known(value) else None
        parts = split_outside(rest[1:-1], ",", 1) if rest[:1] == "(" else rest.replace("'", '"').split('"')[1::2]
        sides = [self.variables.expand(part).strip() for part in parts]
        return (sides[0] == sides[1]) == (word == "ifeq") if len(sides) == 2 and all(map(known, sides)) else None

    def _rule(self, left: str, right: str) -> None:
        targets = [name.removeprefix("./") for name in self.variables.expand(left.removesuffix("&")).split()]
        self._replacing, right = not right.startswith(":"), right.removeprefix(":")
        right, *command = split_outside(right, ";", 1)
        if setting := _assignment(right):
            name = setting[0].split()[-1]
            for target in targets:
                rule = self.rules.get(target, MakeRule())
                self.rules[target] = rule.replace(settings=(*rule.settings, (name, *setting[1:])))
            return
        *static, right = self.variables.expand(right).split(":", 1)
        needs, _, first = ([name.removeprefix("./") for name in part.split()] for part in right.partition("|"))
        start = len(self.patterns)
        self._open = [target for target in targets if "%" not in target]
        self.patterns += ((target, MakeRule(tuple(needs))) for target in targets if "%" in target)
        self._open_patterns = range(start, len(self.patterns))
        self.variables.call.walk.spend((len(targets) * (1 + len(needs))) >> 8)
        for target in self._open:
            stem = stem_of(static[0].strip(), target) if static else ""
            own = (name.replace("%", stem, 1) if static else name for name in needs)
            rule = self.rules.get(target, MakeRule())
            self.rules[target] = rule.replace(
                needs=(*rule.needs, *own), needs_first=(*rule.needs_first, *first), stem=stem or rule.stem
            )
        self.phony.update(needs if ".PHONY" in targets else ())
        self.variables.exported.update(["*"] if ".EXPORT_ALL_VARIABLES" in targets else ())
        self.first_target = self.first_target or [name for name in self._open if name[:1] != "." or "/" in name][:1]
        if command:
            self._add_command(*self.variables.at, command[0])

    def _add_command(self, path: str, number: int, text: str) -> None:
        if self._taken is False:
            return
        self.variables.call.walk.spend(len(self._open) >> 5)
        replacing = self._replacing and self._taken  # a second recipe for a target takes the place of the first
        for target in self._open:
            rule = self.rules[target]
            self.rules[target] = rule.replace(recipe=(*(() if replacing else rule.recipe), (path, number, text)))
        for index in self._open_patterns:
            pattern, rule = self.patterns[index]
            self.patterns[index] = pattern, rule.replace(recipe=(*rule.recipe, (path, number, text)))
        self._replacing = False


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with those that continue it, and the number of the first."""
    pending: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        pending.append(line)
        if not line.endswith("\\") or line.endswith("\\\\"):
            yield number - len(pending) + 1, "\n".join(pending)
            pending = []


def _until_endef(lines: Iterator[tuple[int, str]]) -> Iterator[str]:
    depth = 1
    for _, line in lines:
        depth += {"define": 1, "endef": -1}.get(_first_word(line.strip())[0], 0)
        if not depth:
            return
        yield line


def _without_comment(line: str) -> str:
    if "#" not in line:
        return line.strip()
    return split_outside(line.replace("\\#", "\r"), "#", 1)[0].replace("\r", "#").strip()


def _first_word(line: str) -> tuple[str, str]:
    if line.startswith(("ifeq(", "ifneq(")):
        line = line.replace("(", " (", 1)
    word, rest = [*line.split(None, 1), "", ""][:2]
    return word, rest


def _assignment(line: str) -> tuple[str, str, str] | None:
    left, *value = split_outside(line, "=", 1)
    name = left.rstrip(":+?!")
    if not value or not name.strip() or len(split_outside(name, ":", 1)) > 1:
        return None
    return name.strip(), left[len(name) :] + "=", value[0].strip()
