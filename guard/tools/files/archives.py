"""Archivers, compressors and patch: what they write, and whose content they pack."""

from __future__ import annotations

from guard.argv.options import read_options
from guard.paths import joined_path
from guard.shell.state import Stream
from guard.tools.files.copying import copy, is_answered
from guard.tools.files.filters import excluding, is_excluded, listed_in
from guard.tools.files.readers import read_inputs, transformed
from guard.tools.files.unpacking import Unpacking, makers_of, unpack
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.argv.options import Options
    from guard.model import Command
    from guard.shell.call import Call

_TARS = ("tar", "gtar", "bsdtar")
_TAR_VALUES = (
    "-f --file -C --directory --exclude --include -X --exclude-from -T --files-from -I --use-compress-program -b"
    " --blocking-factor -g --listed-incremental -K --starting-file -N --newer --strip-components --transform --xform"
    " --owner --group --mode --mtime --sort --format --suffix --warning --to-command"
)
_TAR_FLAGS = "--extract --create --list --keep-old-files --keep-newer-files --skip-old-files --to-stdout --backup"
_ENDINGS = {"gzip": ".gz", "gunzip": ".gz", "bzip2": ".bz2", "bunzip2": ".bz2", "xz": ".xz", "unxz": ".xz"}


def _tar_options(args: Sequence[str]) -> Options:
    """In the old style, the letters of the first word take their values from the next words in turn."""
    words = list(args)
    if words and words[0][:1] != "-":
        letters, spelled = words.pop(0), []
        for name in (f"-{letter}" for letter in letters):
            spelled += [name, words.pop(0)] if words and name in _TAR_VALUES.split() else [name]
        words[:0] = spelled
    return read_options(words, _TAR_VALUES, _TAR_FLAGS)


def _tar(call: Call) -> None:
    options = _tar_options(call.args)
    if options.only_informs:
        return
    archive, folder = options.value("-f --file") or "-", joined_path(".", *options.values("-C --directory"))
    names = [*options.operands, *listed_in(call, options.values("-T --files-from"))]
    excluded = options.values("--exclude") + listed_in(call, options.values("-X --exclude-from"))
    if options.has("-x --extract --get") and not options.has("-O --to-stdout --to-command"):
        strip = options.value("--strip-components") or ""
        how = Unpacking(
            folder,
            chosen=names + options.values("--include"),
            excluded=excluded,
            strip=int(strip[:3]) if strip.isdecimal() else 0,
            keeps=options.has("-k --keep-old-files --skip-old-files --backup"),
            only_older=options.has("--keep-newer-files"),
        )
        unpack(call, archive, how)
        for maker in makers_of(call, archive):
            if maker.program in _TARS and not how.keeps:
                _copy_through(call, maker, how)
    elif options.has("-c --create"):
        members = [joined_path(folder, name) for name in names]
        _pack(call, archive, members, excluded, removes=options.has("--remove-files"))
    elif options.has("-r --append -u --update --delete") and archive != "-":
        call.modify(archive)


def _copy_through(call: Call, packer: Command, how: Unpacking) -> None:
    """`tar c … | tar x` is a copy."""
    options = _tar_options(packer.argv[1:])
    excluded = [*options.values("--exclude"), *how.excluded]
    for name in options.operands if options.has("-c --create") else ():
        if landing := how.landing(f"{name}/"):
            source = joined_path(packer.cwd, *options.values("-C --directory"), name)
            copy(call, source, f"{how.folder}/{landing.rstrip('/')}", skip=lambda path: is_excluded(excluded, path))


def _pack(call: Call, archive: str, members: list[str], excluded: list[str], *, removes: bool) -> None:
    content = excluding(read_inputs(call, members), excluded)
    if archive == "-":
        call.output = content
        return
    (call.overwrite if call.program in _TARS else call.modify)(archive)
    before = len(call.effects)
    call.fill(archive, content)
    call.effects[before:] = [effect.replace(part="packed") for effect in call.effects[before:]]
    for word in members if removes else ():
        call.touches("move", word, follow=False)


def _zip(call: Call) -> None:
    cut = next((at for at, word in enumerate(call.args) if word in ("-x", "--exclude")), len(call.args))
    options = read_options(call.args[:cut], "-P -b -n -t")
    if options.operands:
        archive, *members = options.operands
        _pack(call, archive, members, list(call.args[cut + 1 :]), removes=options.has("-m --move"))


def _unzip(call: Call) -> None:
    options = read_options(call.args, "-d -P")
    if not options.operands or options.has("-l -t -p -c -v -Z -z -h") or options.only_informs:
        return
    cut = call.args.index("-x") if "-x" in call.args else len(call.args)
    excluded = read_options(call.args[cut:], "-d -P").operands
    archive, *chosen = options.operands[: len(options.operands) - len(excluded)] or options.operands
    how = Unpacking(
        options.value("-d") or ".",
        chosen=chosen,
        excluded=excluded,
        flat=options.has("-j"),
        keeps=options.has("-n -B") or not (options.has("-o") or is_answered(call)),
        only_older=options.has("-u -f"),
    )
    unpack(call, f"{archive}.zip" if call.kind(f"{archive}.zip") and not call.kind(archive) else archive, how)


def _seven_zip(call: Call) -> None:
    options = read_options(call.args, attached="-o -x -a -p -t -i -m -s")
    if options.operands[:1] in (("x",), ("e",)) and options.operands[1:] and "o" not in options.values("-s"):
        verb, archive, *chosen = options.operands
        mode = options.value("-a")
        replaces = mode == "oa" if mode else options.has("-y") or is_answered(call)
        excluded = [value.partition("!")[2] for value in options.values("-x")]
        how = Unpacking(options.value("-o") or ".", chosen, excluded, flat=verb == "e", keeps=not replaces)
        unpack(call, archive, how)
    elif options.operands[:1] in (("a",), ("u",)) and options.operands[1:]:
        _, archive, *members = options.operands
        _pack(
            call, archive, members or ["."], [value.partition("!")[2] for value in options.values("-x")], removes=False
        )


def _python_module(call: Call) -> None:
    """`python -m tarfile` and `python -m zipfile`."""
    options = read_options(call.args, "--filter")
    if options.has("-e --extract") and options.operands:
        unpack(call, options.operands[0], Unpacking("".join(options.operands[1:2]) or "."))


def _compress(call: Call) -> None:
    options = read_options(call.args, "-S -T")
    ending = _ENDINGS[call.program]
    expands = "un" in call.program or options.has("-d --decompress --uncompress")
    if options.has("-c --stdout") or not options.operands:
        call.output = transformed(read_inputs(call, options.operands))
    elif not options.has("-l --list -t --test") and not options.only_informs:
        for word in options.operands:
            call.touches("modify", word)
            if options.has("-f --force") and expands and word.endswith(ending):
                call.overwrite(word.removesuffix(ending))


def _patch(call: Call) -> None:
    options = read_options(call.args, "-p --strip -i --input -d --directory -o --output -r -F -z -B")
    if options.has("--dry-run -C --check") or options.only_informs:
        return
    call.changes_files = True
    listed = options.value("-i --input") or "".join(options.operands[1:2])
    folder = options.value("-d --directory") or "."
    named = options.values("-o --output") or options.operands[:1]
    patch = call.open(listed) if listed else call.stdin
    patched(call, patch, folder, options.value("-p --strip") or "0", named)
    if options.has("-R --reverse"):
        undoes_diff(call, patch)


def undoes_diff(call: Call, patch: Stream) -> None:
    """`git diff` applied in reverse is `git restore` by another name."""
    diff = next((source.argv for source in patch.sources if source.argv[:2] == ("git", "diff")), None)
    paths = [word for word in read_options(diff[2:]).operands if word != "HEAD"] if diff else []
    if diff and all(map(call.kind, paths)):  # anything else names commits, and those stay
        call.run(["git", "restore", "--", *(paths or [":/"])])
        call.wrapper = False


def patched(call: Call, patch: Stream, folder: str, strip: str, named: tuple[str, ...] | list[str] = ()) -> None:
    """Modify the files that a unified diff names, or anything under `folder` if it cannot be read."""
    lines = (call.text(patch) or "").splitlines()
    heads = [line[4:].partition("\t")[0] for line in lines if line.startswith(("--- ", "+++ "))]
    depth = int(strip[:3]) if strip.isdecimal() else 1
    names = named or [head.split("/", depth)[-1] for head in heads if head != "/dev/null" and known(head)]
    for name in dict.fromkeys(names):
        call.modify(joined_path(folder, name))
    if not names:
        call.touches("modify", folder)


HANDLERS = {
    **dict.fromkeys(_TARS, _tar),
    **dict.fromkeys(_ENDINGS, _compress),
    **dict.fromkeys(("7z", "7za", "7zz"), _seven_zip),
    **dict.fromkeys(("tarfile", "zipfile"), _python_module),
    "zip": _zip,
    "unzip": _unzip,
    "patch": _patch,
}
