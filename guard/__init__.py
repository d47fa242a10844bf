"""Guard keeps coding agents from destroying work or leaking secrets by accident."""

from __future__ import annotations

import os

from guard.lean import finder

finder.use_in_hook_process()  # before the imports that it speeds up

# ruff: noqa: E402
from guard.model import MODES, Decision, Request, mode_named
from guard.resources import VERSION
from guard.system import is_absolute

__all__ = ["Decision", "check_command"]
__version__ = VERSION


def check_command(
    command: str, cwd: str | os.PathLike[str] | None = None, mode: str | None = None, *, shell: str = "posix"
) -> Decision:
    """Judge a shell command as if it were run in `cwd`. Nothing is executed or written.

    `mode` defaults to careful; a level set in policy or the environment is a floor under it.
    """
    from guard import engine

    if not isinstance(command, str):
        raise TypeError(f"command must be a string, not {type(command).__name__}")
    folder = os.fspath(cwd) if isinstance(cwd, os.PathLike) else cwd
    if not isinstance(folder, str) or not is_absolute(folder):
        raise TypeError(f"cwd must be an absolute path, not {cwd!r}")
    chosen = "careful" if mode is None else mode_named(mode)
    if chosen is None:
        raise ValueError(f"mode must be one of {', '.join(MODES)}, not {mode!r}")
    if shell not in ("posix", "powershell", "auto"):
        raise ValueError(f"shell must be posix, powershell or auto, not {shell!r}")
    return engine.check(Request(cwd=folder, command=command, shell=shell), chosen, dict(os.environ))
