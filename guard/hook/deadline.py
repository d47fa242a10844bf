"""The hook's own time limit. It is shorter than any host's, since a host that times a hook out runs the call."""

from __future__ import annotations

import time

from guard import system
from guard.model import Unjudgeable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.model import Decision

SECONDS = 5.0


class Overdue(BaseException):
    """Not an Exception, so that no handler on the way up swallows it."""


def start() -> float:
    """Returns the moment at which `Overdue` will be raised."""
    system.set_alarm(SECONDS, _raise_overdue)
    return time.monotonic() + SECONDS


def cancel() -> None:
    system.cancel_alarm()


def failure(error: BaseException) -> Decision:
    from guard import engine

    return engine.failure(Unjudgeable(f"the {SECONDS:g} s deadline passed") if isinstance(error, Overdue) else error)


def _raise_overdue(*_: object) -> None:
    raise Overdue
