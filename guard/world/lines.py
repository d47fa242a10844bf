"""Compares texts by their lines, in any order, and reads the versions that git holds."""

from __future__ import annotations

import os

from guard.paths import below, child, parent
from guard.system import is_link, read_link
from guard.world import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from guard.world import World

MAX_TEXT = 2 << 20
_CONFLICT_MARKERS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")
_MAX_FILES_COMPARED = 200


def is_text(data: bytes) -> bool:
    return len(data) <= MAX_TEXT and b"\0" not in data


def lines_of(text: bytes) -> list[bytes]:
    """Without indentation, blank lines and conflict markers, none of which is anybody's work."""
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith(_CONFLICT_MARKERS)]


def without(lines: Iterable[bytes], others: Iterable[bytes]) -> list[bytes]:
    """The lines that are left when each of the others has cancelled one like it."""
    counts: dict[bytes, int] = {}
    for line in others:
        counts[line] = counts.get(line, 0) + 1
    left = []
    for line in lines:
        counts[line] = counts.get(line, 0) - 1
        if counts[line] < 0:
            left.append(line)
    return left


def blobs(world: World, repo: str, names: Sequence[str]) -> dict[str, bytes]:
    """The content of each name, such as `HEAD:README.md`, that git has. Raises `GitFailed`."""
    asked = [name for name in dict.fromkeys(names) if "\n" not in name]
    feed = os.fsencode("".join(f"{name}\n" for name in asked))
    output = git.run(repo, "cat-file", "--batch", env=world.env, feed=feed) if asked else b""
    found, at = {}, 0
    for name in asked:
        end = output.index(b"\n", at)
        header, at = output[at:end].split(b" "), end + 1
        if header[-1].isdigit():
            size = int(header[-1])
            if header[-2] == b"blob":
                found[name] = output[at : at + size]
            at += size + 1
    return found


def committed(world: World, path: str) -> bytes:
    """The version of a file in HEAD; empty if there is none."""
    repo = world.repo_of(parent(path))
    if repo is None:
        return b""
    name = f"HEAD:{below(repo, path)}"
    try:
        return world.remember((repo, name), lambda: blobs(world, repo, [name]).get(name, b""))
    except git.GitFailed:
        return b""


def unsaved_lines(world: World, path: str) -> list[bytes] | None:
    """The lines of a file that HEAD does not hold. None if it is not text."""
    content = on_disk(path)
    return without(lines_of(content), lines_of(committed(world, path))) if is_text(content) else None


def is_in_the_files(world: World, repo: str, base: str, tip: str) -> bool:
    """Whether all that changed from `base` to `tip` is in the work tree now. With no base, all that `tip` holds."""
    compared = (base, tip) if base else ("--root", "--no-commit-id", tip)
    listing = git.ask(world, repo, "diff-tree", "-r", "-z", "--no-renames", "--name-only", *compared)
    names = (listing or "").split("\0")[:-1]
    if listing is None or len(names) > _MAX_FILES_COMPARED:
        return False
    try:
        held = blobs(world, repo, [f"{commit}:{name}" for name in names for commit in (base, tip) if commit])
    except git.GitFailed:
        return False
    return all(
        _has_change(held.get(f"{base}:{name}", b""), held.get(f"{tip}:{name}", b""), on_disk(child(repo, name)))
        for name in names
    )


def stash_is_in_the_files(world: World, repo: str, sha: str) -> bool:
    """A stash has the staged version as its second parent, and untracked files as its third."""
    parents = (git.ask(world, repo, "rev-parse", f"{sha}^@") or "").split()
    if len(parents) < 2 or not is_in_the_files(world, repo, parents[0], sha):
        return False
    staged_too = is_in_the_files(world, repo, parents[0], parents[1])
    return staged_too and all(is_in_the_files(world, repo, "", untracked) for untracked in parents[2:])


def _has_change(old: bytes, new: bytes, now: bytes) -> bool:
    if now == new:
        return True
    if not is_text(new) or not is_text(now):
        return False
    old_lines, new_lines, lines = (text.splitlines() for text in (old, new, now))
    added, removed = without(new_lines, old_lines), without(old_lines, new_lines)
    lacking, surplus = without(new_lines, lines), without(lines, new_lines)
    return bool(added or removed) and set(added).isdisjoint(lacking) and set(removed).isdisjoint(surplus)


def on_disk(path: str) -> bytes:
    try:
        if is_link(path):
            return os.fsencode(read_link(path))
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            return file.read(8 * MAX_TEXT)
    except OSError:
        return b""
