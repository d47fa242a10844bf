"""The small script that hosts start, and the command line that starts it.

Hosts run the call when a hook cannot start, and drop the user's prompt when one exits with 2. So each stage that can
find the next one missing ends in `_STOP`, which holds up tool calls alone.
"""

from __future__ import annotations

import compileall
import marshal
import os
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import click

from guard.install import portable, powershell_hooks
from guard.resources import PACKAGE, resource
from guard.system import SHELL, shell_command
from guard.world import World

NAMES = ("guard-hook", "guard-hook.py")
REFRESH = "guard install --refresh"

_SEEN_TO_USE_A_POSIX_SHELL = ("claude-code", "codex", "gemini-cli", "copilot-cli", "kimi")
_PYC_HEADER_BYTES = 16

# It reads the payload. If grep itself fails, the event counts as a tool call.
_STOP = """grep -Eic '"tool_?(name|call)" *:' | grep -qx 0 && exit 1; exit 2"""

# Codex trusts a hash of this line: any change switches Guard off there. So it names no Python, and all that may change
# is in the script. The host's shell reads that itself, which saves a process. The braces keep it one command for a host
# that adds a redirection, and it has no `$` for a host to fill in.
_COMMAND = "{{ set -- {arguments} ; test -r {script} && . {script} && exit; echo {missing} >&2; {stop}; }}"
_MISSING = f"Guard has lost its launcher, so tool calls are BLOCKED. The user mends it with: {REFRESH}"

# Its two parts are files that the plugin uses too. Python compiles it on every call, so it stays short.
_SCRIPT = '''\
# Starts Guard's hook. Written by `guard install`, launcher version 2. A shell reads the top, and Python the rest.
":" r""" "
test -x {python} && exec {python} -I -S {script} "$@"
{shell_part}
python=$(find_python {same_version}) && exec "$python" -I -S {script} "$@"
stop_tool_calls {no_python}
"""
{python_part}
{guard_home}start({paths!a}, sys.argv[1:], {damaged!a})
'''
_NO_PYTHON = f"""\
Guard's Python, {{python}}, is gone and PATH has no other of version 3.11 or later, so tool calls are BLOCKED. \
To recover, the user installs one, reinstalls guard-skill with it, then runs `{REFRESH}`.
"""
_DAMAGED = f"""\
The guard-skill package was removed or is damaged (%r), so tool calls are BLOCKED. \
To recover, the user reinstalls guard-skill, then runs `{REFRESH}` to keep Guard or `guard uninstall` to remove it.
"""
_WAY_OUT = "To go on without Guard right now, the user runs: {empty} {script}"
_EMPTIES_A_FILE = {"posix": "echo >", "powershell": "Clear-Content"}


def path(world: World) -> Path:
    return Path(world.guard_home, "bin", NAMES[1])


def _lasting_python() -> str:
    """Homebrew removes a version's folder at each patch upgrade, but keeps its link under `opt`."""
    python = Path(getattr(sys, "_base_executable", sys.executable)).as_posix()
    linked = re.sub(r"/Cellar/(python[^/]*)/[^/]+/", r"/opt/\1/", python)
    return linked if Path(linked).exists() else python


def text(world: World) -> str:
    """It names the interpreter behind the virtual environment, which outlives an upgrade or removal of Guard."""
    python, script = _lasting_python(), shlex.quote(path(world).as_posix())
    same_version = f"python3.{sys.version_info.minor}"  # only it can load the compiled libraries
    libraries = Path(click.__file__).parent.parent  # differs from Guard's own folder in an editable install
    # An agent started from the desktop has none of the shell's variables.
    moved = f"os.environ.setdefault('GUARD_HOME', {world.guard_home!a})\n" if world.env.get("GUARD_HOME") else ""
    way_out = _WAY_OUT.format(empty=_EMPTIES_A_FILE[SHELL], script=script)
    return _SCRIPT.format(
        python=shlex.quote(python),
        same_version=same_version,
        shell_part=Path(resource("plugin/python.sh")).read_text("utf-8"),
        python_part=Path(resource("plugin/start.py")).read_text("utf-8"),
        script=script,
        paths=list(dict.fromkeys([os.path.dirname(PACKAGE), str(libraries), *_site_folders()])),
        guard_home=moved,
        no_python=shlex.quote(_NO_PYTHON.format(python=python) + way_out),
        damaged=_DAMAGED + way_out.replace("%", "%%"),
    )


def command(host: str, world: World, *, always: bool, is_shared: bool = False) -> str:
    arguments = host if always else f"{host} --on-demand"
    if SHELL == "powershell" and not is_shared:
        return shlex.join([_lasting_python(), "-I", "-S", path(world).as_posix(), *arguments.split()])
    script = shlex.quote(path(world).as_posix())
    line = _COMMAND.format(arguments=arguments, script=script, missing=shlex.quote(_MISSING), stop=_STOP)
    line = portable.line(host, arguments) if is_shared else line
    return line if host in _SEEN_TO_USE_A_POSIX_SHELL else shlex.join(["/bin/sh", "-c", line])


def argv(host: str, command: str) -> list[str]:
    """What a host starts for a registered command."""
    if SHELL == "posix":
        return ["/bin/sh", "-c", command]
    return shell_command(command) if portable.is_portable(command) else powershell_hooks.argv(host, command)


def words(command: str) -> list[str]:
    """A registered command's words, or those of the line that it hands to `sh`."""
    found = shlex.split(command)
    return shlex.split(found[2]) if found[:2] == ["/bin/sh", "-c"] and len(found) == 3 else found


def is_ours(command: object) -> bool:
    """Whether a registered command starts Guard's hook, be it the launcher or `guard-hook` entered by hand."""
    try:
        return isinstance(command, str) and any(
            os.path.basename(word).removesuffix(".exe") in NAMES for word in words(command)
        )
    except ValueError:
        return False


def is_always(command: str) -> bool:
    return "--on-demand" not in words(command)


def python_in(script: str) -> str:
    """The interpreter that a launcher prefers; empty if it names none."""
    line = next((line for line in script.splitlines() if line.startswith("test -x ")), "")
    with suppress(ValueError, IndexError):
        return shlex.split(line)[2]
    return ""


def compile_package() -> None:
    """Some installers write no bytecode, and a sandboxed hook may not be able to. Python checks only its header."""
    if not os.access(PACKAGE, os.W_OK):
        return
    for cached in Path(PACKAGE).rglob(f"*.{sys.implementation.cache_tag}.pyc"):
        try:
            marshal.loads(cached.read_bytes()[_PYC_HEADER_BYTES:])
        except (OSError, EOFError, ValueError, TypeError):
            with suppress(OSError):
                cached.unlink()
    compileall.compile_dir(PACKAGE, quiet=2, optimize=0)


def _site_folders() -> list[str]:
    return [folder for folder in sys.path if folder.endswith(("site-packages", "dist-packages"))]
