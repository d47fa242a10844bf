"""Guard's hook as Windows starts it: as a list of words where the host takes one, or else as a line of PowerShell."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Sequence
from typing import Any

from guard import hosts
from guard.model import Reply
from guard.system import shell_command

_FAILED = "The hook of Guard failed, so tool calls are BLOCKED. The user runs guard doctor, or: guard install --refresh"
_QUOTES = "'\u2018\u2019\u201a\u201b"  # PowerShell takes the curly ones for quotes too
_WORD = rf"'((?:[^{_QUOTES}]|[{_QUOTES}]{{2}})*)'"
_CALL = re.compile(rf"^(?:try \{{ )?&((?: {_WORD})+)")


def handler_fields(host: str, command: str, *, key: str, before_tool: bool) -> dict[str, Any]:
    """What an entry holds in place of `key` and the `command`, which is the words as a POSIX shell would quote them."""
    program, *arguments = words = shlex.split(command)
    if hosts.HOSTS[host].windows == "words":
        return {key: program, "args": arguments}
    return {"powershell" if key == "bash" else key: _guarded(host, words) if before_tool else _call(words)}


def argv(host: str, command: str) -> list[str]:
    """What the host starts before a tool call."""
    words = shlex.split(command)
    return words if hosts.HOSTS[host].windows == "words" else shell_command(_guarded(host, words))


def command_in(line: str) -> str:
    """The `command` that a line was made from. Any other line is its own."""
    if not (call := _CALL.match(line)):
        return line
    return shlex.join(re.sub(rf"([{_QUOTES}])\1", r"\1", word) for word in re.findall(_WORD, call[1]))


def printing(reply: object) -> str:
    """With no double quote, which hosts and versions of PowerShell pass on in different ways."""
    return _quoted(json.dumps(reply).replace('"', "~")) + ".Replace('~', [string][char]34)"


def printing_stop(host: str) -> str:
    return printing(hosts.load(host).encode(Reply("deny", _FAILED)))


def _guarded(host: str, words: Sequence[str]) -> str:
    """A host runs the call when its hook fails, and PowerShell would not pass on the status that stops it."""
    return f"try {{ {_call(words)}; if ($LASTEXITCODE) {{ throw }} }} catch {{ {printing_stop(host)}; exit 0 }}"


def _call(words: Sequence[str]) -> str:
    return " ".join(("&", *map(_quoted, words)))


def _quoted(word: str) -> str:
    return "'" + re.sub(f"[{_QUOTES}]", r"\g<0>\g<0>", word) + "'"
