"""What the agent may throw away unasked: a little that only it has written since the user's last prompt."""

from __future__ import annotations

from guard.paths import below
from guard.undo.losses import authorship
from guard.undo.store.folder import Store
from guard.undo.store.objects import digest_of
from guard.world import git, lines
from guard.world.regenerable import is_precious
from guard.world.secret_names import rule_for_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from guard.context import Context
    from guard.effects import Loss
    from guard.undo.losses.authorship import Writing

_MAX_OUTPUTS = 2_000


def size_of(loss: Loss, context: Context) -> dict[str, int] | None:
    """The lines that would go with each file. None if anything else would: commits, or somebody else's work."""
    if loss.commits or loss.unsavable or loss.doubt or len(loss.files) > authorship.SCRATCH_LINES:
        return None
    sizes = {}
    for path in loss.files:
        writing = _writing(path, context)
        if writing is None or writing.turn != context.session.turn or rule_for_name(path):
            return None
        if not _was_saved(writing.turn_base, path, context):
            return None
        own = lines.unsaved_lines(context.world, path)
        sizes[path] = len(lines.on_disk(path)) // authorship.BYTES_A_LINE if own is None else len(own)
    return sizes if _staged_as_they_are(loss.staged, loss, context) else None


def is_own_output(loss: Loss, context: Context) -> bool:
    """Whether these are all ignored files that a program of the agent's made in this session, whatever their size."""
    if not 0 < len(loss.files) <= _MAX_OUTPUTS or loss.staged or loss.commits or loss.unsavable or loss.doubt:
        return False
    for path in loss.files:
        writing = None if is_precious(path) else _writing(path, context)
        if writing is None or writing.base or not writing.is_generated or writing.turn < context.session.started:
            return False
    return True


def is_the_agents(path: str, context: Context) -> bool:
    """Whether all that is unsaved in a file is the agent's, from whichever turn."""
    writing = _writing(path, context)
    return writing is not None and _was_saved(writing.base, path, context)


def _writing(path: str, context: Context) -> Writing | None:
    world = context.world
    log = world.remember("authorship", lambda: authorship.Authorship(Store(world.guard_home), world.project))
    return log.of(path, digest_of(lines.on_disk(path)))


def _was_saved(digest: str, path: str, context: Context) -> bool:
    """Whether the version that the agent began from held no unsaved work."""
    if not digest:
        return True
    held = lines.committed(context.world, path)
    return digest in (digest_of(held), digest_of(held.replace(b"\n", b"\r\n")))


def _staged_as_they_are(paths: Iterable[str], loss: Loss, context: Context) -> bool:
    """A staged version that differs from the file may be the user's."""
    names = {f":0:{below(loss.repo, path)}": path for path in paths}
    try:
        staged = lines.blobs(context.world, loss.repo, list(names))
    except git.GitFailed:
        return False
    return all(path in loss.files and staged.get(name) == lines.on_disk(path) for name, path in names.items())
