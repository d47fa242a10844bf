"""ssh, scp, rsync and their like, and what any program's download does to the local disk."""

from __future__ import annotations

from guard.argv.options import read_options, take_options, without_leading
from guard.paths import child, name_of
from guard.shell.state import Stream
from guard.shell.writes import change_remote, change_remote_file
from guard.system import is_absolute
from guard.tools.files.copying import copy, is_up_to_date
from guard.tools.files.filters import DELETING, SENDING, is_filtered, listed_in, rsync_filters
from guard.tools.files.readers import transformed
from guard.words import known, shown
from guard.world.disk import DiskChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.argv.options import Options
    from guard.shell.call import Call
    from guard.tools.files.filters import Filter

_SSH_VALUES = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_SCP_VALUES = "-c -D -F -i -J -l -o -P -S -X"
_RSYNC_VALUES = (
    "-e --rsh -f --filter -B --block-size -T --temp-dir -M --remote-option -@ --modify-window --exclude --include"
    " --exclude-from --include-from --files-from --rsync-path --port --backup-dir --suffix --link-dest --copy-dest"
    " --compare-dest --partial-dir --chmod --chown --usermap --groupmap --copy-as --bwlimit --timeout --contimeout"
    " --log-file --log-file-format --out-format --info --debug --stderr --outbuf --password-file --early-input"
    " --max-size --min-size --max-delete --max-alloc --checksum-choice --checksum-seed --compress-choice"
    " --compress-level --compress-threads --skip-compress --address --sockopts --stop-after --stop-at --protocol"
    " --iconv --write-batch --only-write-batch --read-batch"
)
_MIRRORS = "--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded"
_BACKS_UP = "-b --backup --backup-dir"
_MAX_COMPARED = 5_000


def _ssh(call: Call) -> None:
    before = read_options(call.args, _SSH_VALUES, in_order=True)
    if not before.operands or before.has("-G -V -O -Q"):
        return
    host, words = shown(before.operands[0]), read_options(before.operands[1:], _SSH_VALUES, in_order=True).operands
    call.send(call.stdin, host)
    call.run_shell(" ".join(words) if words else call.stdin, remote=host, cwd="~")


def is_remote(word: str) -> bool:
    return ":" in word.partition("/")[0] and not is_absolute(word)


def download(call: Call, source: str, target: str, *, keeps: bool = False) -> None:
    """Fetch `place:path`. What a remote folder holds is not known, so it only modifies the local one."""
    is_folder = call.kind(target) == "dir" or target.endswith("/")
    landing = f"{target}/{name_of(source.rpartition(':')[2])}" if is_folder and source[-1:] != "/" else target
    if call.kind(landing) == "dir" or landing.endswith("/"):
        call.touches("modify", landing)
    elif not (keeps and call.kind(landing)):
        call.overwrite(landing)


def _scp(call: Call) -> None:
    _transfer(call, read_options(call.args, _SCP_VALUES).replace(given=()))


def _rsync(call: Call) -> None:
    options = read_options(call.args, _RSYNC_VALUES)
    if not options.has("-n --dry-run --list-only --only-write-batch") and not options.only_informs:
        _transfer(call, options)


def _transfer(call: Call, options: Options) -> None:
    if len(options.operands) < 2:
        return
    sources, target = call.each(options.operands[:-1]), options.operands[-1]
    filters = list(rsync_filters(call, options, sources[0])) if sources else []
    mirrors = options.has(_MIRRORS) and options.value("--max-delete") not in ("0", "-1")
    pairs = [pair for source in sources for pair in _landings(call, options, source, target)]
    if is_remote(target) or call.command.remote:
        for source, _ in pairs:
            if not is_remote(source):
                call.send(_selected(call, source, filters), shown(target))
        if mirrors:
            call.act("remote.delete", f"deletes whatever {shown(target)} has and the source lacks")
        elif not options.has(f"--ignore-existing {_BACKS_UP}"):
            place, _, path = target.partition(":") if is_remote(target) else (call.command.remote, "", target)
            change_remote_file(call, shown(place), (path or "~") if is_remote(target) else call.path(path))
        return
    if mirrors and not options.has(_BACKS_UP):
        protecting = [rule for rule in filters if rule.kind[:1] in "PR" or not options.has("--delete-excluded")]
        for landing in dict.fromkeys(landing for _, landing in pairs):
            merged = [source for source, each in pairs if each == landing]
            _delete_extra(call, merged, landing, sending=filters, protecting=protecting)
    for source, landing in pairs:
        _arrive(call, options, source, landing=landing, filters=filters)
    call.output = Stream()


def _landings(call: Call, options: Options, source: str, target: str) -> list[tuple[str, str]]:
    """Each thing that is taken from a source, with the path that it gets."""
    if names := listed_in(call, options.values("--files-from")):
        return [(f"{source}/{name}", f"{target}/{name}") for name in names]
    path = source.rpartition(":")[2] if is_remote(source) else source
    if options.has("-R --relative"):
        return [(source, f"{target}/{path.rpartition('/./')[2]}")]
    into_folder = call.kind(target) == "dir" or target.endswith("/") or call.kind(source) == "dir"
    return [(source, f"{target}/{name_of(path)}" if into_folder and _lead(call, source) else target)]


def _lead(call: Call, source: str) -> str:
    """What filters see before a path in the source: its own name, unless only its content is taken."""
    contents_only = call.program == "rsync" and (source.endswith(("/", "/.")) or source == ".")
    return "" if contents_only else name_of(source.rpartition(":")[2]) + "/"


def _selected(call: Call, source: str, filters: Sequence[Filter]) -> Stream:
    root, lead = call.path(source), _lead(call, source)

    def reveals(path: str, text: str) -> str:
        relative = (lead + path.removeprefix(root).lstrip("/")).rstrip("/")
        return "" if is_filtered(filters, SENDING, relative) else text

    return transformed(call.open(source), reveals)


def _arrive(call: Call, options: Options, source: str, *, landing: str, filters: Sequence[Filter]) -> None:
    keeps, lead = options.has(f"--ignore-existing {_BACKS_UP}"), _lead(call, source)
    if is_remote(source):
        download(call, f"{source}/", landing, keeps=keeps)
        return

    def skip(name: str) -> bool:
        paths = f"{source}/{name}", f"{landing}/{name}"
        is_current = options.has("-u --update") and is_up_to_date(call, *paths, wins_ties=False)
        return is_current or is_filtered(filters, SENDING, (lead + name).rstrip("/"))

    is_partial = bool(filters) or options.has("-u --update --existing")
    if call.kind(source) == "file" and skip(""):
        return
    copy(call, source, landing, keeps=keeps, skip=skip if is_partial else None)
    if options.has("--remove-source-files"):
        call.touches("move", source)
        if known(path := call.path(source)) and not is_partial:
            call.record(DiskChange("removed", paths=frozenset({path})))


def _delete_extra(
    call: Call, sources: Sequence[str], target: str, *, sending: Sequence[Filter], protecting: Sequence[Filter]
) -> None:
    """What the target has and no source sends. Of a source that cannot be seen, that may be everything."""
    new, lead = call.path(target), _lead(call, sources[0])
    if not known(new):
        call.delete([target], recursive=True)
        return
    roots = [path for source in sources if not is_remote(source) and known(path := call.path(source))]
    if roots and all(call.kind(root) == "file" for root in roots):
        return
    extra, pending = [], [""]
    for prefix in pending:
        offered = {name for root in roots for name in call.disk.entries(child(root, prefix).removesuffix("/"))}
        for name, kind in call.disk.entries(child(new, prefix).removesuffix("/") or "/").items():
            relative, is_folder = lead + prefix + name, kind == "dir"
            if is_filtered(protecting, DELETING, relative, is_folder=is_folder):
                continue
            is_sent = name in offered and not is_filtered(sending, SENDING, relative, is_folder=is_folder)
            if not is_sent or (is_folder and len(pending) > _MAX_COMPARED):
                extra.append(child(new, prefix + name))
            elif is_folder:
                pending.append(f"{prefix}{name}/")
    call.walk.globbed.update(dict.fromkeys(extra, ""))
    if extra and not call.world.in_project(new):
        call.act("folder.emptied", path=new)
    call.delete(extra, recursive=True)


def _over_ssh(call: Call) -> None:
    """`tailscale ssh HOST COMMAND`, and the clients that take ssh's arguments."""
    if call.program in ("autossh", "mosh") or call.args[:1] == ("ssh",):
        call.run(["ssh", *without_leading(take_options(call.args, "-M", "")[1], "ssh")])


def _sftp(call: Call) -> None:
    options = read_options(call.args, "-b -B -c -D -F -i -J -l -o -P -R -S -s -X")
    host, _, folder = "".join(options.operands[:1]).partition(":")
    orders = call.text(call.open(options.value("-b") or "-")) or ""
    for verb, *words in filter(None, map(str.split, orders.splitlines() if host else ())):
        if verb in ("put", "mput") and words:
            call.run(["scp", *(words[:-1] or words), f"{host}:{words[-1] if words[1:] else folder}"])
        elif verb in ("rm", "rename"):
            call.run(["ssh", host, "rm" if verb == "rm" else "mv", *words])


def _ansible(call: Call) -> None:
    """An ad hoc command. A module other than the shell's is known by the state that it asks for."""
    options = read_options(
        call.args, "-m --module-name -a --args -i --inventory -l --limit -u --user -e --extra-vars -f"
    )
    hosts, line = shown("".join(options.operands[:1])), options.value("-a --args") or ""
    if not hosts or options.has("-C --check --list-hosts"):
        return
    if (options.value("-m --module-name") or "command").rpartition(".")[2] in ("command", "shell", "raw"):
        call.run(["ssh", hosts, line])
    elif any(word.startswith(("dest=", "state=absent", "state=stopped", "state=restarted")) for word in line.split()):
        change_remote(call, hosts, "changes a file or a service")


HANDLERS = {
    **dict.fromkeys(("autossh", "mosh", "tailscale", "tsh"), _over_ssh),
    "ansible": _ansible,
    "sftp": _sftp,
    "ssh": _ssh,
    "scp": _scp,
    "rsync": _rsync,
}
