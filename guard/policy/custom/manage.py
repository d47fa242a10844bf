"""Changes to a scope's rule.json and rulebooks. Each checks everything first, and returns what it did in words."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from guard.policy import document, last_good, writing
from guard.policy.custom import rulebook, sources
from guard.policy.custom.rulebook import A_NAME, Book
from guard.policy.custom.sources import MAX_SOURCES, Source
from guard.policy.document import ConfigError, Report
from guard.policy.model import Scope
from guard.policy.reading import read
from guard.store.files import Lock
from guard.words import counted
from guard.world import World

_EMPTY_LISTING = {"rules": list, "overrides": dict, "transparent_wrappers": list}


@contextmanager
def editing(world: World, scope: Scope) -> Iterator[dict[str, Any]]:
    """The content of rule.json, written back if the block changes it and ends without an error."""
    with Lock(f"{world.guard_home}/cache/rules"):
        content = _listing(scope)
        before = writing.encoded(content)
        yield content
        if writing.encoded(content) != before:
            writing.write(scope, scope.sources_file, writing.encoded(content))


def listed(scope: Scope) -> list[Source]:
    return [source for text in _listing(scope)["rules"] if (source := sources.source_from(text))]


def unlisted(scopes: Sequence[Scope], in_use: Container[str]) -> tuple[list[Book], list[str]]:
    """The rulebooks in a scope's folder that no rule.json lists, such as those of a repository that publishes them,
    and their faults.
    """
    books = []
    faults: list[str] = []
    for scope in scopes:
        for file in sorted(Path(scope.folder).glob("rules/*/rulebook.json")):
            try:
                if (path := file.as_posix()) not in in_use:
                    books.append(checked(scope, file.parent.name, read(path), path))
            except ConfigError as error:
                faults += error.problems
    return books, faults


def checked(scope: Scope, name: str, data: bytes | OSError | None, origin: str) -> Book:
    """A valid rulebook, or an error that lists its faults as those of `origin`."""
    report = Report(origin)
    if data is None:
        report.add("", "missing", "Create it: guard rule doc has the format")
    report.expect(rulebook.is_name(name), "name", name, A_NAME)
    content = document.parse(data, report)
    book = None if content is None else rulebook.validate(content, name, scope, report)
    if book is None or not rulebook.is_name(name):
        raise ConfigError(*report.problems)
    return book


def install(world: World, scope: Scope, books: Mapping[Source, Book]) -> list[str]:
    """Store and list rulebooks, all or none. Only a copy from the same repository is ever replaced."""
    with editing(world, scope) as listing:
        present = {source.name.lower(): source for source in listed(scope)}
        faults = [fault for source, book in books.items() if (fault := _clash(scope, source, book, present))]
        if len(present.keys() | {source.name.lower() for source in books}) > MAX_SOURCES:
            faults.append(f"{scope.sources_file}: rules: over the limit of {MAX_SOURCES} sources. Choose with --only")
        if faults:
            raise ConfigError(*faults)
        lines = []
        for source, book in books.items():
            earlier, old = present.get(source.name.lower()), _stored(scope, source.name)
            if old != book.content:
                writing.write(scope, scope.book_file(source.name), writing.encoded(book.content))
            if earlier:
                listing["rules"][listing["rules"].index(str(earlier))] = str(source)
                lines += changes(old or {}, book)
            else:
                listing["rules"].append(str(source))
                size = counted(len(book.specs), "rule")
                lines.append(f"Added {book.name} {book.content['version']} ({size}): {scope.book_file(book.name)}")
    return lines


def changes(old: Mapping[str, Any], book: Book) -> list[str]:
    """What a new copy of a rulebook adds, drops and alters. The old one may be damaged."""
    if old == book.content:
        return [f"{book.name} {book.content['version']} is up to date"]
    old_rules = old["rules"] if isinstance(old.get("rules"), list) else []
    before = {str(rule.get("name")): rule for rule in old_rules if isinstance(rule, dict)}
    after = {rule["name"]: rule for rule in book.content["rules"]}
    lines = [f"Updated {book.name}: {old.get('version', 'missing')} -> {book.content['version']}"]
    for name, rule in after.items():
        if name not in before:
            lines.append(f"  + added {name}: {rule['reason']}")
        elif fields := [key for key in {**before[name], **rule} if before[name].get(key) != rule.get(key)]:
            lines.append(f"  ~ changed {name}")
            lines += [
                f"      {k}: {document.quoted(before[name].get(k))} -> {document.quoted(rule.get(k))}" for k in fields
            ]
    return lines + [f"  - removed {name}" for name in before if name not in after]


def remove(world: World, scope: Scope, source: Source) -> str:
    """A fetched copy goes with its entry. A book written here may be the only copy, so it stays."""
    file = scope.book_file(source.name)
    with editing(world, scope) as listing:
        listing["rules"] = [text for text in listing["rules"] if text != str(source)]
        for key in list(listing["overrides"]):
            if sources.rule_key(key).startswith(f"{source.name.lower()}/"):
                del listing["overrides"][key]
    _forget(world, scope, "rules", str(source))
    if not source.repository:
        return f"Removed {source.name} from {scope.sources_file}. {file} is yours, and is left in place"
    folder = writing.real_target(scope, os.path.dirname(file))
    with suppress(FileNotFoundError):
        os.unlink(f"{folder}/rulebook.json")
    with suppress(OSError):
        os.rmdir(folder)
    return f"Removed {source.name} from {scope.sources_file}, and its copy"


def add_wrapper(world: World, scope: Scope, name: str) -> bool:
    """Whether it is new."""
    if fault := sources.wrapper_fault(name):
        raise ConfigError(". ".join(fault))
    with editing(world, scope) as listing:
        new = name.lower() not in [str(known).lower() for known in listing["transparent_wrappers"]]
        if new:
            listing["transparent_wrappers"].append(name)
    return new


def remove_wrapper(world: World, scope: Scope, name: str) -> bool:
    """Whether it was there."""
    with editing(world, scope) as listing:
        before = listing["transparent_wrappers"]
        listing["transparent_wrappers"] = [known for known in before if str(known).lower() != name.lower()]
    _forget(world, scope, "transparent_wrappers", name)
    return bool(before != listing["transparent_wrappers"])


def migrate(world: World, scope: Scope, legacy_file: str) -> list[str]:
    """Turn a file of inline rules into a rulebook. The file itself is left as it is."""
    report, name = Report(legacy_file), f"{scope.name}-rules"
    content = document.load(report)
    if content is None or not report.expect(content.get("version") == 1, "version", content.get("version"), "1"):
        raise ConfigError(*report.problems)
    rules = content.get("rules", [])
    commands = [rule.get("command") for rule in rules if isinstance(rule, dict)] if isinstance(rules, list) else []
    book = {
        "rulebook_version": 1,
        "name": name,
        "version": "1.0.0",
        "migrated_from": os.path.basename(legacy_file),
        "allowed_commands": list(dict.fromkeys(filter(rulebook.is_word, commands))),
        "rules": rules,
    }
    return install(world, scope, {Source(name): checked(scope, name, writing.encoded(book), legacy_file)})


def _forget(world: World, scope: Scope, key: str, entry: str) -> None:
    def drop(content: dict[str, Any]) -> None:
        if isinstance(content.get(key), list):
            content[key] = [known for known in content[key] if str(known).lower() != entry.lower()]

    last_good.amend(world.guard_home, scope.copy_of(world.guard_home, scope.sources_file), drop)


def _listing(scope: Scope) -> dict[str, Any]:
    content, report = writing.existing(scope.sources_file) or {}, Report(scope.sources_file)
    content = {"version": 1, **content}
    for key, kind in _EMPTY_LISTING.items():
        value = content.setdefault(key, kind())
        report.expect(isinstance(value, kind), key, value, "a list" if kind is list else "an object")
    if report.problems:
        raise ConfigError(*report.problems)
    return content


def _stored(scope: Scope, name: str) -> dict[str, Any] | None:
    return document.load(Report(scope.book_file(name)))


def _clash(scope: Scope, source: Source, book: Book, present: Mapping[str, Source]) -> str | None:
    earlier, file = present.get(source.name.lower()), scope.book_file(source.name)
    if earlier and (earlier.name, earlier.repository) != (source.name, source.repository):
        return f"{scope.sources_file}: rules: {earlier} has the same name. Run guard rule remove {earlier.name} first"
    replaceable = earlier is not None and bool(source.repository)
    if not replaceable and read(file) is not None and _stored(scope, source.name) != book.content:
        return f"{file}: another rulebook is already there. Move it away first"
    return None
