"""Which files the processes of Linux and macOS have open for writing."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

_PROCESSES = "/proc"
_LSOF_SECONDS = 1.5
_MAX_ASKED = 200  # paths on lsof's command line


def written(paths: Collection[str]) -> set[str]:
    return _from_proc(set(paths)) if os.path.isdir(f"{_PROCESSES}/self/fd") else _from_lsof(paths)


def _from_proc(paths: set[str]) -> set[str]:
    found = set()
    for process in os.listdir(_PROCESSES):
        if process.isdigit() and int(process) != os.getpid():
            found |= _written_by(f"{_PROCESSES}/{process}/fd", paths)
    return found


def _written_by(handles: str, paths: set[str]) -> set[str]:
    found = set()
    try:
        for number in os.listdir(handles):
            try:
                # The link's own permissions say how the file was opened.
                if (path := os.readlink(link := f"{handles}/{number}")) in paths and os.lstat(link).st_mode & 0o200:
                    found.add(path)
            except FileNotFoundError:
                continue  # closed since the listing
    except OSError:
        pass  # the process has ended, or is another user's
    return found


def _from_lsof(paths: Collection[str]) -> set[str]:
    import subprocess

    command = ["lsof", "-n", "-P", "-w", "-F", "an", "-p", f"^{os.getpid()}", "--", *list(paths)[:_MAX_ASKED]]
    try:
        output = subprocess.run(command, capture_output=True, timeout=_LSOF_SECONDS).stdout
    except (OSError, subprocess.TimeoutExpired):
        return set()
    fields = os.fsdecode(output).split("\n")
    written = {name[1:] for access, name in zip(fields, fields[1:], strict=False) if access in ("aw", "au")}  # noqa: RUF007
    return written.intersection(paths)
