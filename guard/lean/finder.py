"""Imports Guard's own modules straight from their bytecode. Python's search costs as much as running most of them."""

from __future__ import annotations

import _frozen_importlib_external as loaders
import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _io import FileIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import CodeType, ModuleType

_CACHED = f".{sys.implementation.cache_tag}.pyc"
_CHECKED_BY_TIME = loaders.MAGIC_NUMBER + bytes(4)
_HEADER_BYTES = 16
_MAX_BYTES = 1 << 16  # a longer file is cut short, and so left to Python


def use_in_hook_process() -> None:
    """The launcher starts Python with -S. A program that merely imports Guard keeps its own ways of importing."""
    if sys.flags.no_site:
        sys.meta_path.insert(0, Finder())


class Finder:
    """Whatever is not a module with current bytecode is left to Python, which also writes that bytecode."""

    def __init__(self) -> None:
        self._found: dict[str, CodeType] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not path or not name.startswith("guard."):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        is_package = not os.access(f"{folder}/{stem}.py", os.F_OK)
        if is_package:
            folder, stem = f"{folder}/{stem}", "__init__"
        source, cached = f"{folder}/{stem}.py", f"{folder}/__pycache__/{stem}{_CACHED}"
        try:
            self._found[name] = _current_code(source, cached)
        except (OSError, EOFError, ValueError, TypeError, OverflowError):
            return None
        spec = ModuleSpec(name, self, origin=source)  # type: ignore[arg-type]
        spec.has_location, spec.cached = True, cached
        spec.submodule_search_locations = [folder] if is_package else None
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self._found.pop(module.__name__), module.__dict__)


def _current_code(source: str, cached: str) -> CodeType:
    facts = os.stat(source)
    stamp = int(facts.st_mtime).to_bytes(4, "little") + facts.st_size.to_bytes(4, "little")
    with FileIO(cached) as file:
        data = file.read(_MAX_BYTES)
    if data[:_HEADER_BYTES] != _CHECKED_BY_TIME + stamp:
        raise ValueError("stale bytecode")
    code: CodeType = marshal.loads(data[_HEADER_BYTES:])
    return code
