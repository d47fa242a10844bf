"""The standard library's private C modules, used in place of public ones that are slow to import."""

from __future__ import annotations

import sys

from guard.lean import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import _Hash

_WORTH_OPENSSL = 1 << 18  # bytes: loading it takes as long as the built-in code needs for this many
_hashed = 0


def timestamp(iso_time: object) -> float:
    """Raises what `datetime.fromisoformat` does. `datetime` would load its Python twin first."""
    seconds: float = load("_datetime").datetime.fromisoformat(iso_time).timestamp()
    return seconds


def quick_hash(key: int, data: bytes | memoryview) -> bytes:
    """Eight bytes that tell whether a cache is stale. It is no defence against anyone."""
    digest: bytes = load("_imp").source_hash(key % (1 << 31), data)
    return digest


def sha256(size: int) -> _Hash:
    """A hasher for about `size` bytes. OpenSSL's is ten times as fast as Python's own, but slow to load."""
    global _hashed
    _hashed += size
    builtin = "_sha2" if sys.version_info >= (3, 12) else "_sha256"
    return _hasher("sha256", builtin if _hashed < _WORTH_OPENSSL else "hashlib")


def sha1() -> _Hash:
    return _hasher("sha1", "_sha1")


def _hasher(name: str, module: str) -> _Hash:
    try:
        source = load(module)
    except ImportError:  # some distributions build Python with OpenSSL's hashes only
        source = load("hashlib")
    hasher: _Hash = getattr(source, name)(usedforsecurity=False)
    return hasher
