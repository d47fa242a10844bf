"""Programs whose output can be worked out from their arguments."""

from __future__ import annotations

import os

from guard.argv.options import read_options, without_leading
from guard.paths import joined_path
from guard.shell.state import MAX_VALUE, Stream
from guard.words import UNKNOWN, known
from guard.world.disk import DiskChange

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.shell.call import Call


def describe(call: Call) -> None:
    text = _PRINTERS[call.program](call)
    call.output = Stream() if text is None else call.stream_of(text)
    if call.program != "which":
        call.succeeds()


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    from guard.shell.escapes import unescape

    return unescape(text)


def _echo(call: Call) -> str:
    words, flags = list(call.args), ""
    while words and len(words[0]) > 1 and words[0][0] == "-" and not words[0][1:].strip("neE"):
        flags += words.pop(0)
    text = " ".join(words)
    return (_unescaped(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _printf(call: Call) -> str:
    if call.args[:1] == ("-v",) and len(call.args) > 1:
        call.state = call.state.assign(call.args[1], formatted(call.args[2:]))
        return ""
    return formatted(without_leading(call.args, "--"))


def formatted(args: tuple[str, ...]) -> str:
    template, *values = args or ("",)
    head, *fields = _unescaped(template.replace("%%", "\\x25\1")).replace("%\1", "\1").split("%")
    if not fields or len(template) * len(values) > MAX_VALUE:
        return (UNKNOWN if fields else head).replace("\1", "%")
    text = []
    for start in range(0, len(values) or 1, len(fields)):
        text.append(head)
        for number, field in enumerate(fields, start):
            value = values[number] if number < len(values) else ""
            rest = field.lstrip("-+ #0123456789.")
            text += (_unescaped(value) if rest[:1] == "b" else value, rest[1:])
    return "".join(text).replace("\1", "%")


def _mktemp(call: Call) -> str | None:
    options = read_options(call.args, "-p --suffix")
    template = options.operands[0] if options.operands else "tmp."
    temp = "/tmp" if call.command.remote else call.world.temp_roots()[0]
    in_temp = not options.operands or options.has("-t --tmpdir")
    folder = options.value("-p --tmpdir") or (temp if in_temp else "")
    name = joined_path(folder, f"{template.rstrip('X')}XXXXXX{len(call.walk.calls)}")
    if known(path := call.path(name)):
        if not call.command.remote and not call.world.is_temp(path) and call.kind(os.path.dirname(path)) != "dir":
            return None  # it fails and prints nothing, unless something unseen makes the folder
        call.touches("create", name, part="metadata")
        call.record(DiskChange("dir" if options.has("-d --directory") else "file", path, content=Stream(text="")))
    return name + "\n"


def _path_part(call: Call) -> str | None:
    operands = read_options(call.args).operands
    if not operands or not known("".join(operands)):
        return None
    if call.program in ("realpath", "readlink"):
        plain = len(operands) == 1 and not any(arg.startswith("--relative") for arg in call.args)
        reads_one_link = call.program == "readlink" and call.args == operands  # only its options make it resolve
        return call.path(operands[0]) + "\n" if plain and not reads_one_link else None
    path = operands[0].rstrip("/") or "/"
    if call.program == "dirname":
        return (os.path.dirname(path) or ".") + "\n"
    return os.path.basename(path).removesuffix("".join(operands[1:2])) + "\n"


def _which(call: Call) -> str | None:
    return f"/usr/bin/{call.args[0]}\n" if len(call.args) == 1 else None


_PRINTERS = {
    "echo": _echo,
    "printf": _printf,
    "yes": lambda call: (" ".join(call.args) or "y") + "\n",
    "mktemp": _mktemp,
    "which": _which,
    **dict.fromkeys(("dirname", "basename", "realpath", "readlink"), _path_part),
}


HANDLERS = dict.fromkeys(_PRINTERS, describe)
