"""`/guard setup`: gives the plugin the libraries that it cannot bring along. Nothing is fetched until it is typed."""

from __future__ import annotations

import os
import sys

from guard.store.files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

FOLDER_VARIABLE = "GUARD_LIBRARIES"
"""Set by plugin/hook.py, to the folder that the plugin takes its libraries from."""

_OFFER = "GUARD: Calls are judged and saved. For undo, history and reading SQL, type /guard setup once."


def offer(env: Mapping[str, str]) -> str:
    """What to say at a session's start; empty after the first time."""
    folder = env.get(FOLDER_VARIABLE, "")
    if not folder or os.path.exists(folder) or os.path.exists(f"{folder}.offered"):
        return ""
    write_atomically(f"{folder}.offered", b"")
    return _OFFER


def install(env: Mapping[str, str]) -> str:
    """They take their place in one step, so a failed download leaves what was there."""
    import shutil
    import subprocess
    import tempfile
    import tomllib
    from pathlib import Path

    from guard.resources import resource
    from guard.secrets.redact import redact

    folder = env.get(FOLDER_VARIABLE)
    if not folder:
        return "GUARD: Nothing to set up: this Guard has its libraries already."
    wanted = tomllib.loads(Path(resource("SKILL.md")).with_name("pyproject.toml").read_text("utf-8"))["project"][
        "dependencies"
    ]
    uv = shutil.which("uv", path=env.get("PATH"))
    installer = (
        [uv, "pip", "install", "--python", sys.executable] if uv else [sys.executable, "-I", "-m", "pip", "install"]
    )
    Path(folder).parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=Path(folder).parent) as scratch:
        argv = [*installer, "--quiet", "--target", f"{scratch}/new", *wanted]
        done = subprocess.run(argv, cwd=scratch, env=env, input="", capture_output=True, errors="replace", check=False)
        if done.returncode:
            cause = redact(done.stderr.strip().rpartition("\n")[2])
            return f"GUARD: Setup failed, and nothing was changed: {cause}\nIt needs the network, and pip or uv."
        if os.path.exists(folder):
            os.rename(folder, f"{scratch}/old")
        os.rename(f"{scratch}/new", folder)
    return f"GUARD: Set up in {folder}. /guard undo, history, diff and status work now."
