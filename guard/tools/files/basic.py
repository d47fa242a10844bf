"""Programs that delete, create, empty or change the permissions of files."""

from __future__ import annotations

from guard import system
from guard.argv.options import before_dashes, read_options
from guard.argv.programs import family
from guard.shell.state import Stream
from guard.words import known, shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.shell.call import Call

_ALWAYS_CHANGE = frozenset("touch mkdir rmdir rm unlink chmod chown chgrp truncate".split())


def describe(call: Call) -> None:
    if not _only_informs(call):
        _ACTIONS[family(call.program)](call)
        call.changes_files = call.program in _ALWAYS_CHANGE
    call.output = call.output or Stream(text="")
    call.succeeds()


def _only_informs(call: Call) -> bool:
    """GNU's tools take an option from anywhere. To BSD's, one that follows an operand is a file name."""
    is_gnu = system.HAS_GNU_TOOLS and not call.command.remote and call.getenv("POSIXLY_CORRECT") is None
    words = before_dashes(call.args)
    return not {"--help", "--version"}.isdisjoint(words) if is_gnu else read_options(words, in_order=True).only_informs


def _rm(call: Call) -> None:
    options = read_options(call.args, flags="--recursive --force --dir --verbose --interactive")
    unknown_flags = any(not known(word) for word in call.args if word[:1] == "-")
    call.delete(options.operands, recursive=unknown_flags or options.has("-r -R --recursive"))


def _rmdir(call: Call) -> None:
    """It and `trash` lose nothing, but they are writes."""
    for word in call.each(read_options(call.args).operands):
        call.touches("modify" if call.program == "rmdir" else "move", word, follow=False)


def _shred(call: Call) -> None:
    options = read_options(call.args, "-n --iterations -s --size --random-source")
    for word in options.operands:
        call.overwrite(word)


def _touch(call: Call) -> None:
    for word in read_options(call.args, "-d --date -r --reference -t").operands:
        call.modify(word, part="metadata")


def _mkdir(call: Call) -> None:
    options = read_options(call.args, "-m --mode")
    for word in options.operands:
        call.make_folder(word)


def _truncate(call: Call) -> None:
    options = read_options(call.args, "-s --size -r --reference", "--no-create")
    grows = (options.value("-s --size") or "")[:1] in ("+", ">", "%")
    for word in options.operands:
        (call.modify if grows else call.overwrite)(word)


def _dd(call: Call) -> None:
    settings = dict(word.partition("=")[::2] for word in call.args)
    content = call.open(settings["if"]) if "if" in settings else call.stdin
    if "of" not in settings:
        call.output = Stream(carries=content.carries)
        return
    (call.modify if "append" in settings.get("oflag", "") else call.overwrite)(settings["of"])
    call.fill(settings["of"], Stream(carries=content.carries))


def _permissions(call: Call) -> None:
    args = [f"a{word}" if word[:1] == "-" and word[1:2] in ("r", "w", "x", "s") else word for word in call.args]
    options = read_options(args, "--reference --from", "--recursive")
    mode, *targets = ("", *options.operands) if options.has("--reference") else options.operands or ("",)
    recursive = options.has("-R --recursive")
    for word in call.each(targets):
        call.touches("modify", word, bulk=recursive, part="metadata")
        path = call.path(word)
        if call.world.is_temp(path):
            continue
        if call.program == "chmod" and _opens_to_all(mode):
            call.act("permissions.open", f"lets every user on the machine change {shown(call.world.pretty(path))}")
        elif call.program != "chmod" and recursive:
            call.act("permissions.owner", f"changes the owner of everything under {shown(call.world.pretty(path))}")


def _opens_to_all(mode: str) -> bool:
    if mode.isdecimal():
        return mode[-1] in "2367" and not (len(mode) == 4 and mode[0] == "1")  # sticky, as /tmp is
    clauses = (clause.replace("=", "+").partition("+") for clause in mode.split(","))
    return any(("o" in who or "a" in who) and "w" in what.partition("-")[0] for who, _, what in clauses)


def _mkfs(call: Call) -> None:
    options = read_options(call.args, "-t --type -L -b -O -E -m -U -i -I -N -T -d")
    is_dry_run = options.has("-n") and call.program.startswith(("mke2fs", "mkfs.ext"))  # elsewhere -n is a label
    if not is_dry_run:
        for word in options.operands:
            if word.startswith("/dev/") or call.kind(word):
                call.overwrite(word)
            elif not known(word):
                call.act("disk.unresolved", f"formats {shown(word)}, which cannot be resolved")


def _ssh_keygen(call: Call) -> None:
    options = read_options(call.args, "-f -t -N -C -b -P -a -m -E -O -R -F -s -I -n -V -Y")
    if not options.has("-l -y -e -i -p -c -R -F -H -B -L -s -Y -A -Q"):
        default = f"{call.world.home}/.ssh/id_{options.value('-t') or 'ed25519'}"
        call.overwrite(options.value("-f") or default, part="key")


_ACTIONS = {
    **dict.fromkeys(("mkfs", "mke2fs", "mkswap", "newfs_apfs", "newfs_hfs", "newfs_msdos", "newfs_exfat"), _mkfs),
    **dict.fromkeys(("rm", "grm", "unlink", "srm"), _rm),
    **dict.fromkeys(("rmdir", "trash", "trash-put"), _rmdir),
    **dict.fromkeys(("chmod", "chown", "chgrp"), _permissions),
    **dict.fromkeys(("shred", "gshred"), _shred),
    "touch": _touch,
    "mkdir": _mkdir,
    "truncate": _truncate,
    "dd": _dd,
    "ssh-keygen": _ssh_keygen,
}
HANDLERS = dict.fromkeys(_ACTIONS, describe)
