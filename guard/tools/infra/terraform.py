"""Terraform: what a saved plan would do, and which commands print sensitive values."""

from __future__ import annotations

from guard.argv.forms import has_any
from guard.argv.options import read_options
from guard.paths import joined_path
from guard.tools.infra.tokens import prints_secret
from guard.tools.lookup import option, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from guard.shell.call import Call

_VALUES = ("-var", "-var-file", "-target", "-replace", "-state", "-state-out", "-backup", "-out", "-parallelism")
_MODE_FIELD, _DESTROY_MODE = 17, 1  # in the protobuf message of a plan file
_MAX_PLAN = 1 << 26
_SECRET_HINTS = ("pw", "pass", "secret", "token", "credential", "connection_string", "kubeconfig", "kube_config")


def describe(call: Call) -> None:
    if has_any(call.args, ("-help", "--help", "-h")):
        return
    verb, *rest = _operands(call.args) or ("",)
    as_json = has_any(call.args, ("-json", "--json"))
    if verb == "apply" and rest and _is_destroy_plan(call, _path(call, rest[-1])):
        call.run([call.program, "apply", "-destroy"])
        call.wrapper = False
    elif (verb == "show" and as_json) or (verb, *rest) == ("state", "pull"):
        prints_secret(call, "the state, with its sensitive values")
    elif verb == "output" and (rest or as_json) and _is_sensitive(call, "".join(rest[:1])):
        prints_secret(call, "sensitive outputs")


def _operands(args: Sequence[str]) -> tuple[str, ...]:
    """Its long options have one dash or two."""
    doubled = [f"--{arg.lstrip('-')}" if arg[:1] == "-" else arg for arg in args]
    return read_options(doubled, " ".join(f"-{name}" for name in _VALUES)).operands


def _path(call: Call, word: str) -> str:
    folder = option(call, "-chdir") or "."
    return call.path(joined_path(folder, word))


def _is_destroy_plan(call: Call, path: str) -> bool:
    for other in reversed(call.walk.calls):
        saved = option(other, "-out --out") if other.program in HANDLERS and "plan" in other.args else ""
        if saved and _path(other, saved) == path:
            return has_any(other.args, ("-destroy", "--destroy"))
    if call.kind(path) != "file":
        return False
    import zipfile

    from guard.world.archive import UNREADABLE

    try:
        with zipfile.ZipFile(path) as plan, plan.open("tfplan") as message:
            return (_MODE_FIELD, _DESTROY_MODE) in _numbers(message.read(_MAX_PLAN))
    except (*UNREADABLE, LookupError):
        return False  # Terraform cannot apply it either, unless it is encrypted


def _numbers(message: bytes) -> Iterator[tuple[int, int]]:
    """The top-level integer fields of a protobuf message. A plan's other fields all start with their length."""
    at = 0
    while at < len(message):
        key, at = _varint(message, at)
        value, at = _varint(message, at)
        if key & 7 == 0:
            yield key >> 3, value
        else:
            at += value


def _varint(message: bytes, start: int) -> tuple[int, int]:
    value = 0
    for count, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << (7 * count)
        if byte < 0x80:
            return value, start + count + 1
    raise ValueError("the number has no end")


def _is_sensitive(call: Call, name: str) -> bool:
    """Whether this output is, or without a name any. One that is not declared here goes by its name."""
    import re

    from guard.secrets.keys import is_secret_variable

    folder = _path(call, ".")
    files = [file for file in call.disk.entries(folder) if file.endswith((".tf", ".tofu"))] if call.kind(folder) else []
    text = "\n".join(read(call, f"{folder}/{file}") for file in files)
    pieces = re.split(r'(?m)^\s*output\s+"?([\w-]+)"?\s*\{', text)
    bodies = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    asked = [body for output, body in bodies.items() if name in ("", output)]
    if asked:
        own_lines = (re.split(r"(?m)^\}", body)[0] for body in asked)
        return any(re.search(r"\bsensitive\s*=\s*true", lines) for lines in own_lines)
    return not name or is_secret_variable(name.upper()) or any(hint in name.lower() for hint in _SECRET_HINTS)


HANDLERS = dict.fromkeys(("terraform", "tofu", "terragrunt"), describe)
