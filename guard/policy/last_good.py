"""The last good version of each configuration file, which stands in for what a fault would drop.

The copies lie in Guard's home, out of a repository's reach. A call whose files are sound and unchanged does not
import this.
"""

from __future__ import annotations

import os

from guard.policy import document
from guard.policy.document import Report
from guard.policy.reading import read
from guard.store.files import write_atomically
from guard.system import is_link
from guard.words import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from guard.policy.document import Version

_MAX_FAULT = 500  # characters: a repository chooses the keys that a fault names


def earlier(file: Version) -> dict[str, Any] | None:
    """The last good content of a file that is still there. Deleting one is no typo."""
    if file.data is None or file.data == file.copied:
        return None
    return document.parse(file.copied, Report(file.copy))


def to_copy(file: Version, *, usable: bool, fell_back: bool) -> dict[str, bytes]:
    """A version with a fault is good enough if that cost nothing, or one stray field would leave no copy at all."""
    # A link that a repository has pointed at a secret would otherwise get that secret copied.
    doubtful = bool(file.report.problems) and is_link(file.report.file)
    if not usable or fell_back or doubtful or not isinstance(file.data, bytes) or file.data == file.copied:
        return {}
    return {file.copy: file.data}


def tell(report: Report, *, usable: bool, fell_back: bool) -> list[str]:
    """The announcement of a file's faults. Where the copy stands in, the report says so too."""
    if not report.problems:
        return []
    fault, others = report.problems[0][:_MAX_FAULT], len(report.problems) - 1
    if others:
        fault += f" (guard policy check lists {counted(others, 'more fault')})"
    if fell_back:
        kept = "what its last good version protected" if usable else "its last good version"
        report.problems[-1] += f" (until then, {kept} stays in force)"
        return [f"{fault}. Until then, {kept} stays in force."]
    return [f"{fault}. Until then, {'the rest of the file applies' if usable else 'nothing in the file applies'}."]


def store(guard_home: str, copies: Mapping[str, bytes | None]) -> None:
    """None removes a copy. A full disk costs the copy, never the call."""
    try:
        for copy, data in copies.items():
            if data is None:
                os.unlink(copy)
            else:
                write_atomically(copy, data)
        # Rules that were compiled for other projects take it that the copies are as they left them.
        for name in os.listdir(f"{guard_home}/cache"):
            if name.endswith(".rules"):
                os.unlink(f"{guard_home}/cache/{name}")
    except OSError:
        pass


def amend(guard_home: str, copy: str, change: Callable[[dict[str, Any]], object]) -> None:
    """Make a user's deliberate removal in the copy too, or a fault elsewhere in the file would bring it back."""
    from guard.policy.writing import encoded

    if (content := document.parse(read(copy), Report(copy))) is not None:
        change(content)
        store(guard_home, {copy: encoded(content)})
