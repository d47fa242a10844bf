"""Looks through to local script files, and holds what the readers of package.json, Makefiles and code share."""

from __future__ import annotations

from guard.argv.programs import family
from guard.paths import child, is_root, name_of, open_text, parent
from guard.shell import nested
from guard.shell.expand import Expander
from guard.shell.state import SET_LETTERS, ZSH, State, Stream, joined
from guard.system import is_absolute
from guard.words import known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence

    from guard.shell.call import Call

FRAMEWORKS = {"python": ("manage.py",), "ruby": ("rails", "rake", "bundle"), "php": ("artisan", "console")}
"""Entry points that are known by name and arguments; their own text only loads the framework."""

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "mksh")
_INTERPRETERS = ("python", "pypy", "node", "tsx", "deno", "bun", "ruby", "perl", "php", "uv", "pwsh")
_READS_WITH_F = ("awk", "gawk", "make", "just")
_INSTALLED = ("/node_modules/", "/site-packages/", "/.venv/bin/", "/venv/bin/", "/.venv/Scripts/", "/venv/Scripts/")
_SYSTEM = ("/usr/", "/bin/", "/sbin/", "/opt/homebrew/", "/nix/store/", "C:/Program Files", "C:/Windows/")
_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=:,@%+")


def label(call: Call, word: str) -> str:
    return call.world.pretty(call.path(word)) if known(word) else ""


def start_options(shell: str, letters: str, names: Sequence[str] = ()) -> frozenset[str]:
    """The options of a shell that is started with these letters, and with `-o` before each of these names."""
    options = frozenset(SET_LETTERS[letter] for letter in letters if letter in SET_LETTERS)
    if shell != "zsh":
        return options.union(names)
    from guard.tools.builtins.zsh import switched

    return switched(options - {"noglob"} | {ZSH}, names, on=True)  # zsh's `-f` is about start-up files


def run_script(call: Call, word: str, args: Sequence[str], options: frozenset[str] = frozenset()) -> None:
    call.run_shell(call.open(word), args=args, name=word, script=label(call, word), options=options)


def source(call: Call) -> None:
    if not call.args:
        return
    word, *args = call.args
    if known(word):
        call.state = call.state.replace(loaded=(*call.state.loaded, call.path(word)))
    if name_of(word).startswith(".env") or word.endswith(".env"):
        if "xtrace" in call.state.options:  # the shell prints each assignment, on standard error
            call.walk.terminal.append(call.open(word))
        call.walk.sets_unseen = True
        return  # its values must stay out of the analysis, and so out of every message
    outer = call.state.variables
    own = {"BASH_SOURCE": word, **({"@": tuple(args)} if args else {})}
    if call.state.is_zsh:
        own["0"] = word

    def restored(state: State) -> State:
        kept = {name: value for name, value in state.variables.items() if name not in own}
        return state.replace(variables=kept | {name: outer[name] for name in own if name in outer})

    call.state = call.state.replace(variables={**outer, **own})
    nested.run_here(call, call.open(word), label(call, word))
    call.state = restored(call.state)
    if call.outcome:
        call.outcome = [restored(state) for state in call.outcome[0]], [restored(state) for state in call.outcome[1]]


def run_file(call: Call) -> bool:
    """Follow `./x.sh` or any other file with a `#!` line. False if it is an installed program or a binary."""
    word = call.command.argv[0]
    if call.kind(word) != "file" or is_installed(call, word):
        return False
    code = call.open(word)
    text = call.text(code)
    if word.lower().endswith(".ps1"):
        call.run(("pwsh", "-File", word, *call.args))
    elif text is None or (code.file and not known(text)):
        if not word.endswith(".sh") and not _has_shell_line(code.file):
            return False
        run_script(call, word, call.args)  # it may have been downloaded just now
    elif text.startswith("#!"):
        return _run_by_first_line(call, word, text)
    elif word.endswith((".py", ".js", ".rb", ".pl", ".php")) or name_of(word) in FRAMEWORKS["php"]:
        return False
    else:
        run_script(call, word, call.args)  # the shell itself runs a file that the kernel cannot
    return True


def _has_shell_line(path: str) -> bool:
    """For a file that is too large to be read whole."""
    try:
        with open_text(path) as file:
            first = file.readline(256)
    except OSError:
        return False
    return first.startswith("#!") and interpreter_of(first)[0] in _SHELLS


def _run_by_first_line(call: Call, word: str, text: str) -> bool:
    program, flags = interpreter_of(text.partition("\n")[0])
    if program in _SHELLS:
        letters = flags[0] if flags and flags[0][:2] != "--" else ""
        run_script(call, word, call.args, start_options(program, letters))
    elif any(name_of(word) in names for names in FRAMEWORKS.values()):
        return False
    elif family(program) in _INTERPRETERS + _READS_WITH_F:
        call.run((program, *flags, word, *call.args))
    else:
        return False
    return True


def interpreter_of(first_line: str) -> tuple[str, list[str]]:
    """The program that a `#!` line names, and its options."""
    words = first_line[2:].split()
    if words and name_of(words[0]) == "env":
        words.pop(0)
        while words and (words[0].startswith("-") or "=" in words[0]):
            words.pop(0)
    return (name_of(words[0]), words[1:]) if words else ("", [])


def is_installed(call: Call, word: str) -> bool:
    """Somebody else's program, known by its name if at all."""
    path = call.path(word)
    if call.world.in_project(path) and not is_root(call.world.project):
        return any(folder in path[len(call.world.project) :] for folder in _INSTALLED)
    in_bin_folder = "/bin/" in path and known(path) and not call.world.is_temp(path) and "." not in name_of(path)
    return in_bin_folder or path.startswith(_SYSTEM) or any(folder in path for folder in _INSTALLED)


def text_of(call: Call, path: str) -> str | None:
    """A local file's text as this command will find it, which an earlier command on the line may have written."""
    if call.kind(path) != "file":
        return None
    found = call.disk.trace(call.path(path))
    if isinstance(found, str):
        text = call.world.text(found)
        return text if text is not None and known(text) else None
    return call.text(found.content) if found and isinstance(found.content, Stream) else None


def folders_above(folder: str) -> Iterator[str]:
    """The folder and each of its parents."""
    while known(folder) and is_absolute(folder):
        yield folder
        if is_root(folder):
            return
        folder = parent(folder)


def nearest(call: Call, folder: str, names: Sequence[str]) -> str | None:
    """The first of these files in the folder or above it."""
    paths = (child(each, name) for each in folders_above(folder) for name in names)
    return next((path for path in paths if call.kind(path) == "file"), None)


def follow(call: Call, path: str, action: Callable[[], None]) -> None:
    """Do all that a file orders under one limit on work and depth. A file that is already under way is skipped."""
    nested.enter(call, action, label(call, path), 1)


def run_lines(
    call: Call,
    text: str,
    path: str,
    line: int,
    cwd: str,
    env: Mapping[str, str] | None = None,
    args: Sequence[str] = (),
) -> None:
    """Run shell text that stands at this line of a file. For use inside `follow`."""
    if "$" in text and label(call, path) not in call.walk.script_texts:
        call.walk.script_texts[label(call, path)] = text_of(call, path) or text
    call.walk.scoped(lambda: call.run_shell(text, line=line, cwd=cwd, env=env, args=args), script=label(call, path))


def captured(call: Call, action: Callable[[], None]) -> str:
    """What the commands that `action` runs would print, as text or as a hole."""
    output: list[Stream] = []
    call.walk.scoped(action, sink=output)
    stream = joined(output)
    return call.walk.hole_for(stream) if stream.text is None or stream.carries else stream.text.rstrip("\n")


def variable(call: Call, name: str) -> str | None:
    """An environment variable as the shell would give it: a hole where the value may be a secret, None if unset."""
    value = Expander(call.walk, State(call.state.cwd, call.command.env)).lookup(name)
    return value if isinstance(value, str) else None


def quoted(word: str) -> str:
    """`shlex.quote` would import `re` for every `npm test -- file`."""
    return word if word and _PLAIN.issuperset(word) else "'" + word.replace("'", "'\\''") + "'"
