"""The text of a justfile -> its recipes, variables and settings."""

from __future__ import annotations

import os

from guard import system
from guard.lean.record import Record
from guard.paths import joined_path
from guard.tools import scripts
from guard.tools.projects.just.expressions import is_open, term_end, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

    from guard.shell.call import Call

MAX_FILES = 32
_THIS_SYSTEM = (system.NAME, "unix" if system.NAME != "windows" else "")
_SYSTEMS = ("windows", "openbsd", "linux", "macos", "unix")


class Parameter(Record):
    name: str
    default: Sequence[str]
    many: bool
    exported: bool


class Recipe(Record):
    name: str
    path: str
    parameters: Sequence[Parameter]
    before: Sequence[Sequence[str]]  # each dependency's name and the tokens of its arguments
    after: Sequence[Sequence[str]]
    attributes: Mapping[str, Sequence[str]]
    body: Sequence[tuple[int, str]]


class Justfile:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.recipes: dict[str, Recipe] = {}
        self.aliases: dict[str, str] = {}
        self.variables: dict[str, tuple[int, Sequence[str]]] = {}  # the line and the tokens of the value
        self.settings: dict[str, Sequence[str]] = {}
        self.exported: list[str] = []
        self.default: list[str] = []
        self.files: list[str] = []

    def recipe(self, name: str) -> Recipe | None:
        return self.recipes.get(self.aliases.get(name, name))

    def read(self, path: str) -> None:
        text = scripts.text_of(self.call, path) if path not in self.files and len(self.files) < MAX_FILES else None
        self.files.append(path)
        self.call.walk.spend(len(text or "") >> 8)
        attributes: dict[str, Sequence[str]] = {}
        for number, words, body in _items(text or ""):
            if words[0] == "[":
                attributes |= _attributes(words[1:-1])
                continue
            if ":=" in words[:3] or (words[0] == "set" and ":" not in words):
                self._define(number, words)
            elif words[0] == "import" and ":" not in words:
                self.read(joined_path(os.path.dirname(path), words[-1][1:-1]))
            elif ":" in words:
                systems = [name for name in attributes if name in _SYSTEMS]
                if not systems or any(name in _THIS_SYSTEM for name in systems):
                    self._add(_recipe(path, words[words[0] == "@" :], attributes, body))
            attributes = {}

    def _define(self, number: int, words: Sequence[str]) -> None:
        at = words.index(":=") if ":=" in words else len(words)
        name, value = words[at - 1], words[at + 1 :]
        keyword = words[0] if at > 1 else ""
        if keyword == "alias":
            self.aliases[name] = "".join(value)
        elif keyword != "set":
            self.variables[name] = number, value
            self.exported += [name] * (keyword == "export")
        elif list(value) != ["false"]:
            self.settings[name] = value

    def _add(self, recipe: Recipe) -> None:
        self.recipes[recipe.name] = recipe
        if "default" in recipe.attributes:
            self.default.insert(0, recipe.name)
        elif recipe.path == self.files[0]:
            self.default.append(recipe.name)


def _items(text: str) -> Iterator[tuple[int, list[str], list[tuple[int, str]]]]:
    """Each statement's line and tokens, with the indented lines under it."""
    lines, at = text.split("\n"), 0
    while at < len(lines):
        start, at = at, at + 1
        words = tokens(lines[start])
        while is_open(words) and at < min(len(lines), start + 50):
            at += 1
            words = tokens("\n".join(lines[start:at]))
        first = at
        while words and at < len(lines) and lines[at][:1] in ("", " ", "\t"):
            at += 1
        if words:
            yield start + 1, words, _body(lines[first:at], first + 1)


def _body(lines: Sequence[str], first: int) -> list[tuple[int, str]]:
    indent = next((len(line) - len(line.lstrip()) for line in lines if line.strip()), 0)
    body: list[tuple[int, str]] = []
    for number, line in enumerate(lines, first):
        if body and body[-1][1].endswith("\\"):
            body[-1] = body[-1][0], f"{body[-1][1]}\n{line[indent:]}"
        elif body or line.strip():
            body.append((number, line[indent:]))
    return body


def _attributes(words: Sequence[str]) -> dict[str, Sequence[str]]:
    found: dict[str, list[str]] = {}
    arguments: list[str] = []
    for word in words:
        if word[0].isalpha():
            arguments = found[word] = []
        elif word[0] in "'\"":
            arguments.append(word)
    return dict(found)


def _recipe(
    path: str, words: Sequence[str], attributes: Mapping[str, Sequence[str]], body: Sequence[tuple[int, str]]
) -> Recipe:
    parameters, at, marks = [], 1, ""
    while at < len(words) and words[at] != ":":
        word, at = words[at], at + 1
        if word in ("+", "*", "$"):
            marks += word
            continue
        end = term_end(words, at + 1) if list(words[at : at + 1]) == ["="] else at
        parameters.append(Parameter(word, words[at + 1 : end], "+" in marks or "*" in marks, "$" in marks))
        at, marks = end, ""
    groups: tuple[list[Sequence[str]], ...] = [], []
    later, at = False, at + 1
    while at < len(words):
        end = term_end(words, at) if words[at] == "(" else at + 1
        if words[at] == "&&":
            later = True
        elif dependency := words[at + 1 : end - 1] if words[at] == "(" else words[at:end]:
            groups[later].append(dependency)
        at = end
    return Recipe(words[0], path, parameters, groups[0], groups[1], attributes, body)
