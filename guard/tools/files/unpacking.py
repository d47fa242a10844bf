"""Where an archive's members land, whichever program unpacks it and wherever the archive comes from."""

from __future__ import annotations

import posixpath

from guard.argv.options import read_options
from guard.globs import has_wildcard, matches
from guard.lean.record import Record
from guard.paths import joined_path, name_of
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from guard.model import Command
    from guard.shell.call import Call
    from guard.world.archive import Member


class Unpacking(Record):
    folder: str = "."
    chosen: Sequence[str] = ()  # names, folders or globs; none means every member
    excluded: Sequence[str] = ()
    strip: int = 0  # leading folders that are dropped from each name
    flat: bool = False  # all of them are
    keeps: bool = False  # existing files stay, or get a backup
    only_older: bool = False

    def landing(self, name: str) -> str | None:
        """Where a member goes, relative to the folder. None if it is not taken."""
        from guard.tools.files.filters import is_excluded

        plain = posixpath.normpath(name)
        wanted = map(posixpath.normpath, self.chosen)
        if self.chosen and not any(matches(each, plain) or matches(f"{each}/*", plain) for each in wanted):
            return None
        if is_excluded(self.excluded, plain):
            return None
        return name_of(name) if self.flat else "/".join(name.split("/")[self.strip :]) or None


def unpack(call: Call, archive: str, how: Unpacking) -> None:
    """`archive` is a file, or `-` for standard input."""
    call.touches("modify", how.folder)
    root = call.path(how.folder)
    if how.keeps or call.kind(how.folder) != "dir" or call.world.is_temp(root):
        return
    from guard.world.archive import replaced

    def landing(name: str) -> str | None:
        relative = how.landing(name)
        return relative and call.path(f"{root}/{relative}", follow=False)

    members = _members(call, archive)
    if members is None:  # of an archive that cannot be read, only the members that are named are known
        named = (landing(name) for name in how.chosen if not has_wildcard(name))
        paths = [path for path in named if path and call.kind(path) == "file"]
    else:
        paths = replaced(call.world, members, landing, only_older=how.only_older)
    for path in paths:
        call.walk.globbed.setdefault(path, "")
        call.overwrite(path)


def makers_of(call: Call, archive: str) -> Sequence[Command]:
    """The commands of this line that the archive comes from."""
    if archive == "-" or archive.startswith("/dev/"):
        return call.open(archive).sources
    path = call.path(archive)
    return [
        other.command
        for other in reversed(call.walk.calls)
        if any(effect.path == path and effect.kind in ("create", "overwrite") for effect in other.effects)
    ]


def _members(call: Call, archive: str) -> Iterable[Member] | None:
    from guard.world.archive import is_readable, members_of_file

    for maker in makers_of(call, archive):
        if maker.program == "git" and "archive" in maker.argv:
            return _exported(call, maker)
    stream = call.open(archive)
    # A decompressor earlier in the pipe leaves only the name of the file that it read.
    for path in (stream.file, *(effect.path for _, effect in stream.carries)):
        if path and known(path) and call.world.kind(path) == "file" and is_readable(path):
            return members_of_file(path)
    return None


def _exported(call: Call, git: Command) -> Iterable[Member] | None:
    from guard.world.archive import members_of_tree

    options = read_options(git.argv[1:], "-C -c -o --output --format --prefix --remote --add-file --mtime")
    folder = joined_path(git.cwd, *options.values("-C"))
    if len(options.operands) < 2 or options.has("--remote") or not known(folder + "".join(options.operands)):
        return None
    _, tree, *paths = options.operands
    return members_of_tree(call.world, folder, tree, paths, options.value("--prefix") or "")
