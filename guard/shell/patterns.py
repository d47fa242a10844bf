"""Pathname and brace expansion."""

from __future__ import annotations

from guard.globs import is_pattern, literal_of, matches
from guard.system import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.shell.syntax import Part, Word
    from guard.world.disk import Disk

MAX_MATCHES = 20_000
MAX_FOLDERS = 5_000
MAX_BRACE_WORDS = 1_024


class TooMany(Exception):
    """An expansion passed its bound, so its result counts as unknown."""


def glob(pattern: str, cwd: str, disk: Disk, options: frozenset[str] = frozenset()) -> list[str]:
    """The existing paths that match, spelled as the pattern spells them. `**` reaches down, as it does in zsh."""
    segments = pattern.split("/")
    found, visited = [""], 0

    def listing(prefix: str) -> dict[str, str]:
        nonlocal visited
        if (visited := visited + 1) > MAX_FOLDERS:
            raise TooMany
        return disk.entries(disk.resolve(locate(prefix, cwd)))

    def visible(name: str, segment: str) -> bool:
        return name[0] != "." or segment[0] == "." or "dotglob" in options

    for number, segment in enumerate(segments, 1):
        slash = "/" if number < len(segments) else ""
        if segment == "**" and slash:
            for prefix in found:  # grows as folders are met
                found += [f"{prefix}{n}/" for n, kind in listing(prefix).items() if kind == "dir" and n[0] != "."]
        elif is_pattern(segment):
            found = [
                prefix + name + slash
                for prefix in found
                for name, kind in listing(prefix).items()
                if (kind != "file" or not slash) and visible(name, segment) and matches(segment, name)
            ]
        else:
            found = [prefix + literal_of(segment) + slash for prefix in found]
        if len(found) > MAX_MATCHES:
            raise TooMany
    if not is_pattern(segments[-1]):
        found = [p for p in found if disk.kind(disk.resolve(locate(p, cwd), follow=False))]
    return sorted(found)


def braces(word: Word) -> list[Word]:
    """The words that `a{b,c}` and `{1..3}` stand for."""
    pending: list[list[Part]] = [[atom for part in word for atom in (part if isinstance(part, str) else (part,))]]
    done: list[Word] = []
    budget = 400_000
    while pending:
        atoms = pending.pop()
        group = _first_group(atoms)
        if group is None:
            done.append(_rejoined(atoms))
        else:
            start, end, choices = group
            budget -= len(atoms) * len(choices)
            if budget < 0 or len(done) + len(pending) + len(choices) > MAX_BRACE_WORDS:
                raise TooMany
            pending += ([*atoms[:start], *choice, *atoms[end + 1 :]] for choice in reversed(choices))
    return done


def _first_group(atoms: list[Part]) -> tuple[int, int, list[list[Part]]] | None:
    """The leftmost braces that hold a comma or a range."""
    open_groups: list[list[int]] = []
    best = None
    for at, atom in enumerate(atoms):
        if atom == "{":
            open_groups.append([at])
        elif atom == "," and open_groups:
            open_groups[-1].append(at)
        elif atom == "}" and open_groups:
            cuts = [*open_groups.pop(), at]
            if (best is None or cuts[0] < best[0]) and (
                len(cuts) > 2 or (at - cuts[0] < 40 and _range(atoms[cuts[0] + 1 : at]))
            ):
                best = cuts
    if best is None:
        return None
    choices = [atoms[best[n] + 1 : best[n + 1]] for n in range(len(best) - 1)]
    return best[0], best[-1], choices if len(choices) > 1 else _range(choices[0])


def _range(atoms: list[Part]) -> list[list[Part]]:
    bounds = "".join(atom if isinstance(atom, str) else " " for atom in atoms).split("..")
    if len(bounds) not in (2, 3):
        return []
    letters = all(len(bound) == 1 and bound.isalpha() for bound in bounds[:2])
    try:
        first, last = (ord(bound) if letters else int(bound) for bound in bounds[:2])
        step = abs(int(bounds[2])) or 1 if len(bounds) == 3 else 1
    except ValueError:
        return []
    if abs(last - first) // step > MAX_BRACE_WORDS:
        raise TooMany
    width = max((len(bound) for bound in bounds[:2] if bound.startswith("0")), default=0)
    values = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    return [list(chr(value) if letters else str(value).zfill(width)) for value in values]


def _rejoined(atoms: list[Part]) -> Word:
    parts: list[Part] = []
    run: list[str] = []
    for atom in atoms:
        if isinstance(atom, str):
            run.append(atom)
        else:
            parts += ("".join(run), atom) if run else (atom,)
            run = []
    return (*parts, "".join(run)) if run else tuple(parts)
