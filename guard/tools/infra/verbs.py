"""Reads what a program's subcommand says that it does, as `mcp` reads a tool's name."""

from __future__ import annotations

from guard.argv.forms import has_any
from guard.argv.options import before_dashes
from guard.tools import vocabulary
from guard.words import shown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.shell.call import Call

_MAX_DEPTH = 5
_CHANGES_NOTHING = "help -h -help --help -n --dry-run --dryrun -dry-run --simulate --preview-only --what-if"
_SWITCHES = frozenset("-y --yes -f --force -q --quiet -v --verbose --json --debug --all".split())
_ERASING = ("--erase", "--wipe")
_WIDENING = frozenset({"all", "recurse", "recursive", "prefix", "purge"})
_TAKE_ANY_WORD = frozenset(
    "man info tldr apropos whatis whereis type hash say cowsay figlet banner logger notify-send open xdg-open code"
    " pytest jest vitest mocha ava rspec phpunit ctest tox nox behave cypress playwright locate mdfind pgrep pidof"
    " pydoc ri ping dig host nslookup claude codex gemini llm gt jj".split()
)
"""Their operands are topics, test names, text, or branches that undo covers."""


def describe(call: Call) -> None:
    if call.program in _TAKE_ANY_WORD or not _says_so(call):
        return
    pairs = zip(call.args, (*call.args[1:], "-"), strict=False)
    flags = [arg for arg, following in pairs if arg != "-n" or following[:1] == "-"]  # with a value, -n gives a name
    harmless = "--cache-only" if call.program in vocabulary.KEEPERS else "--list"  # they list what they do delete
    if not has_any(flags, [*_CHANGES_NOTHING.split(), harmless]):
        said = shown(" ".join((call.program, *call.args[:_MAX_DEPTH])))[:120]
        call.act("service.delete", f"{said} says that it deletes something lasting")


def _says_so(call: Call) -> bool:
    options = [arg for arg in before_dashes(call.args) if arg.startswith("-")]
    if any(option.startswith(_ERASING) and "cache" not in option for option in options):
        return True
    is_wide = not _WIDENING.isdisjoint(option.lstrip("-") for option in options)
    return vocabulary.subcommand_deletes(_subcommand(call.args), call.program, is_wide=is_wide)


def _subcommand(args: Sequence[str]) -> list[list[str]]:
    """The words of each leading operand. One that may be an option's value is never the verb."""
    path: list[list[str]] = []
    for earlier, arg in zip(("", *args), before_dashes(args), strict=False):
        if arg.startswith("-"):
            continue
        is_name = arg[:1].isalpha() and arg.replace("-", "").replace(":", "").replace("_", "").isalnum()
        words = vocabulary.words_of(arg) if is_name else []
        if earlier.startswith("-") and "=" not in earlier and earlier not in _SWITCHES:
            path += [words] if words and vocabulary.VERBS.isdisjoint(words) else []
        elif is_name and len(path) < _MAX_DEPTH:
            path.append(words)
        else:
            break
    return path


# Any program that has no handler is read so too.
HANDLERS = dict.fromkeys("doppler firebase infisical op security supabase turso vault vercel".split(), describe)
