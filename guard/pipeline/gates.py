"""What the freeze and the phase, ship and budget gates share."""

from __future__ import annotations

from guard.hosts import HOSTS
from guard.model import Finding
from guard.session import scope
from guard.system import normal_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from guard.context import Context
    from guard.model import Decision, Layer, Request
    from guard.store.records import StateError
    from guard.world import World

    Decide = Callable[[Request, Context], Decision]


def unreadable(error: StateError, layer: Layer) -> Finding:
    """A damaged file must not lock the agent out, nor lift a gate unnoticed."""
    return Finding("warn", "gate.unreadable", "guard-failure", f"A gate is not enforced: {error}", layer=layer)


def is_hosts_note(path: str, world: World) -> bool:
    """Some hosts write their plans and memory with the same tool as the project's files."""
    notes = (f"{host.user_folder(world.home, world.env)}/{name}" for host in HOSTS.values() for name in host.notes)
    return scope.covers(map(normal_path, notes), path)
