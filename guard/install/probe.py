"""The self-test: a registered command line, run as its host would run it, on calls that are only ever judged."""

from __future__ import annotations

import json
import subprocess
import tempfile

from guard import hosts
from guard.hosts.setup import CALL_SECONDS
from guard.install import launcher
from guard.model import Reply
from guard.system import HOME_VARIABLE, NEEDED_VARIABLES, NO_WINDOW
from guard.world import World

HARMLESS = "git status"
DANGEROUS = "rm -rf /"  # stopped in every mode


def fault(host: str, command: str, world: World) -> str:
    """What is wrong with the hook; empty if it lets the harmless call pass and stops the dangerous one."""
    try:
        harmless, dangerous = (_ask(host, command, text, world) for text in (HARMLESS, DANGEROUS))
    except FileNotFoundError as error:
        return f"the hook cannot start ({error.strerror})"
    except subprocess.TimeoutExpired:
        return f"the hook gave no answer in {CALL_SECONDS} s"
    for done in (harmless, dangerous):
        if done.returncode:
            cause = done.stderr.strip().partition("\n")[0] or "no message"
            return f"the hook exits with status {done.returncode} ({cause})"
    try:
        passed, stopped = (json.loads(done.stdout or "null") for done in (harmless, dangerous))
    except ValueError:
        return "the hook's answer is not JSON, so the agent ignores it"
    if passed != hosts.load(host).encode(Reply()):
        return f"the hook does not let `{HARMLESS}` pass"
    return "" if '"deny"' in json.dumps(stopped) else f"the hook does not stop `{DANGEROUS}`"


def _ask(host: str, command: str, text: str, world: World) -> subprocess.CompletedProcess[str]:
    """In a scratch Guard home, so that the test leaves no session, log line or snapshot."""
    with tempfile.TemporaryDirectory(prefix="guard-self-test-") as scratch:
        env = {name: world.env[name] for name in NEEDED_VARIABLES if name in world.env}
        env |= {HOME_VARIABLE: world.home, "GUARD_HOME": f"{scratch}/.guard"}
        payload = json.dumps(hosts.load(host).sample(text, scratch))
        return subprocess.run(
            launcher.argv(host, command),
            input=payload,
            cwd=scratch,
            env=env,
            capture_output=True,
            encoding="utf-8",
            creationflags=NO_WINDOW,
            errors="replace",
            timeout=CALL_SECONDS,
        )
