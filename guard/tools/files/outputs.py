"""Programs that write their result to the file that an option names."""

from __future__ import annotations

from guard.argv.options import read_options
from guard.paths import joined_path
from guard.tools.files.readers import read_inputs, transformed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard.shell.call import Call

_OUTPUT_OPTIONS = {"pandoc": ("-o", "--output"), "pg_dump": ("-f", "--file"), "mysqldump": ("-r", "--result-file")}
_WRITTEN_BY_HAND = tuple(".c .cc .cpp .h .hpp .go .rs .py .js .ts .java .swift .md .rst .tex .txt".split())
_OPENSSL_PRINTING = ("base64", "enc", "rsa", "ec", "pkey", "pkcs8", "pkcs12")


def _virtual_environment(call: Call) -> None:
    options = read_options(call.args, "-p --python --prompt", "--clear")
    call.delete(options.operands if options.has("--clear") and not options.has("-h --help") else (), recursive=True)


def _uv(call: Call) -> None:
    """Newer releases also want --force to clear a folder that is no environment. Older ones do not."""
    values = "-p --python --prompt --directory --project --link-mode --index -i --index-url --cache-dir --color"
    options = read_options(call.args, values)
    verb, folder = (*options.operands, ".venv", ".venv")[:2]
    if verb in ("venv", "virtualenv", "v") and options.has("-c --clear") and not options.has("-h --help"):
        call.delete([joined_path(options.value("--directory") or "", folder)], recursive=True)


def _result(call: Call) -> None:
    """Replacing the last result is the program's job. Replacing a source file is a slip, as in `cc -o main.c`."""
    for word in _values(call, *_OUTPUT_OPTIONS.get(call.program, ("-o",))):
        if word.endswith(_WRITTEN_BY_HAND):
            call.overwrite(word)
        else:
            call.modify(word)


def _values(call: Call, *names: str) -> list[str]:
    """These programs have long options with one dash, which getopt would take for clusters."""
    following = [value for name, value in zip(call.args, call.args[1:], strict=False) if name in names]
    attached = [value for name, _, value in (arg.partition("=") for arg in call.args) if name in names]
    return [word for word in following + attached if word not in ("", "-")]


def _openssl(call: Call) -> None:
    for word in _values(call, "-out", "-keyout"):
        call.overwrite(word)
    hides_key = {"-out", "-pubout", "-nokeys"}.intersection(call.args) or (
        "-noout" in call.args and "-text" not in call.args
    )
    if call.args and call.args[0] in _OPENSSL_PRINTING and not hides_key:
        call.output = transformed(read_inputs(call, _values(call, "-in")))


HANDLERS = {
    **dict.fromkeys(
        ("cc", "gcc", "g++", "c++", "clang", "clang++", "rustc", "go", "swiftc", *_OUTPUT_OPTIONS), _result
    ),
    **dict.fromkeys(("venv", "virtualenv"), _virtual_environment),
    "openssl": _openssl,
    "uv": _uv,
}
