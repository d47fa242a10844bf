"""What `:h`, `:t`, `:r`, `:e`, `:a` and their kin make of a word."""

from __future__ import annotations

from guard.paths import name_of
from guard.system import is_absolute, locate, normal_path
from guard.words import UNKNOWN, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from guard.world.disk import Disk


def modified(text: str, modifiers: Iterable[str], cwd: str, disk: Disk) -> str:
    for modifier in modifiers:
        if not known(text):
            return UNKNOWN
        if modifier in ("a", "A", "P"):
            text = _absolute(text, modifier, cwd, disk)
        elif modifier.startswith(("s", "gs")):
            text = _substituted(text, modifier)
        else:
            text = _part(text, modifier)
    return text


def _part(text: str, modifier: str) -> str:
    has_extension = "." in text.rpartition("/")[2]
    root, _, extension = text.rpartition(".") if has_extension else (text, "", "")
    head = text.rstrip("/").rpartition("/")[0].rstrip("/") or ("/" if text.startswith("/") else ".")
    parts = {"h": head, "t": name_of(text), "r": root, "e": extension, "l": text.lower(), "u": text.upper()}
    return parts.get(modifier, UNKNOWN)


def _absolute(text: str, modifier: str, cwd: str, disk: Disk) -> str:
    path = locate(text, cwd)
    if not text or not known(path) or not is_absolute(path):
        return text and UNKNOWN
    if modifier != "P":
        path = normal_path(path)
    return path if modifier == "a" else disk.resolve(path)


def _substituted(text: str, modifier: str) -> str:
    written = modifier.removeprefix("g")[1:]
    old, new, *_ = *written[1:].split(written[0]), ""
    if not old or any(char in written for char in "$`&\\'"):
        return UNKNOWN
    return text.replace(old, new, -1 if modifier[0] == "g" else 1)
