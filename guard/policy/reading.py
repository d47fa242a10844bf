"""Gets the bytes of a configuration file, whatever a repository has put under its name."""

from __future__ import annotations

import os
import stat

from guard.system import is_link

MAX_BYTES = 16 << 20


def read(path: str) -> bytes | OSError | None:
    """The content, the reason why there is none, or None if nothing is there."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):  # opening a pipe or a device could stall the hook
            return OSError(0, "not a regular file")
        if found.st_size > MAX_BYTES:
            return OSError(0, "larger than 16 MiB")
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return OSError(0, "a link to nothing") if is_link(path) else None
    except OSError as error:
        return error
