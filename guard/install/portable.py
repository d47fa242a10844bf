"""The command line for a project's settings, which are committed: it names no machine, and needs no Guard."""

from __future__ import annotations

import json
import shlex

from guard import hosts
from guard.install import powershell_hooks
from guard.model import Note, Notice, Reply, Request

_LAUNCHER = "~/.guard/bin/guard-hook.py"
_PLUGIN_FOLDERS = {"claude-code": "~/.claude/plugins/cache/guard-skill"}
_ABSENT = (
    "This project uses Guard, which is not installed here, so nothing is guarded."
    " Install the guard-skill package with pipx or uv, then restart the agent."
)


def line(host: str, arguments: str) -> str:
    """The launcher is quickest, and an installed package will do. With neither, calls run."""
    passing, notice = _printing(hosts.load(host).encode(Reply())), _printing(_notice(host))
    is_start = """grep -Ei '"session_?start"' | grep -vq '"compact"'"""
    if host in _PLUGIN_FOLDERS:
        is_start += f" && test ! -d {_PLUGIN_FOLDERS[host]}"
    absent = f"if tr -d '\\n' | {is_start}; then {notice}; else {passing}; fi"
    return _for_powershell(host, arguments) + (
        f"{{ set -- {arguments} ; test -r {_LAUNCHER} && . {_LAUNCHER} && exit;"
        f" command -v guard-hook >/dev/null && exec guard-hook {arguments} ; {absent}; }}"
    )


def _for_powershell(host: str, arguments: str) -> str:
    """To `sh` this is one string, which it prints to nowhere. To PowerShell it is code, and the rest is a comment."""
    if not hosts.HOSTS[host].windows:
        return ""
    unread = "[Console]::In.ReadToEnd() -match"
    notice, stop = powershell_hooks.printing(_notice(host)), powershell_hooks.printing_stop(host)
    code = (
        "if (Get-Command guard-hook -ErrorAction Ignore)"
        f" {{ guard-hook {arguments}; if ({unread} 'tool_?name') {{ {stop} }} }}"  # it could not start
        f" elseif ({unread} 'SessionStart(?!.*compact)') {{ {notice} }}"
    )
    return f'echo "\\" | Out-Null; {code}; exit #" >/dev/null; '


def _notice(host: str) -> object:
    return hosts.load(host).encode_note(Note(for_user=_ABSENT), Notice("start", Request("/")))


def is_portable(command: str) -> bool:
    return f"test -r {_LAUNCHER} " in command


def _printing(reply: object) -> str:
    return f"echo {shlex.quote(json.dumps(reply))}" if reply else ":"
