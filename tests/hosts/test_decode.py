"""Recorded payloads, and the calls that each host's tools can make, become the right events."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guard import hosts
from guard.hosts import patch
from guard.hosts.payload import MARKER
from guard.install import skills
from guard.model import FileAccess, Notice, Request, Unjudgeable, UserCommand

PAYLOADS = Path(__file__).parent / "payloads"
APP = "/home/dev/app"
ADDITION = "*** Begin Patch\n*** Add File: d.py\n+z\n*** End Patch"


def decode(host, payload):
    return hosts.load(host).decode(payload, {})


def gist(event):
    if isinstance(event, UserCommand):
        return f"typed {event.name} {event.args}".strip()
    if isinstance(event, Notice):
        return f"{event.kind} {event.cause or event.host_event}".strip()
    if event is None:
        return "nothing"
    if event.command is not None:
        return f"{event.cwd}$ {event.command}".removeprefix("C:").removeprefix(APP)
    files = [f"{f.kind} {f.path} {f.to} {f.pattern}".replace(f"{APP}/", "").split() for f in event.files]
    return ", ".join(map(" ".join, files)) or f"prompt {event.prompt}".strip()


RECORDED = {
    "claude-code": {
        "PreToolUse-Bash": "$ git status",
        "PreToolUse-Bash-subagent": "/src$ echo sub $CLAUDE_CODE_SESSION_ID > ~/subenv",
        "PreToolUse-Monitor": "$ touch monitor",
        "PreToolUse-Read": "read src/a.py",
        "PreToolUse-Write": "write src/b.py",
        "PreToolUse-Edit": "edit src/a.py",
        "PreToolUse-NotebookEdit": "edit n.ipynb",
        "PreToolUse-Grep": "search src",
        "PreToolUse-Glob": "list .",
        "PreToolUse-Agent": "prompt do it",
        "PreToolUse-CronCreate": "prompt /guard off",
        "PreToolUse-Skill": "prompt /open off",
        "PostToolUse-Bash": "done PostToolUse",
        "PostToolUse-Write": "done PostToolUse",
        "UserPromptExpansion-userSettings": "typed guard strict",
        "UserPromptExpansion-plugin": "nothing",
        "UserPromptSubmit": "prompt",
        "UserPromptSubmit-slash": "nothing",
        "UserPromptSubmit-scheduled": "nothing",
        "SessionStart-startup": "start startup",
        "SessionStart-resume": "start resume",
        "SessionEnd-clear": "end clear",
        "SessionEnd-other": "end other",
        "Stop": "turn over",
    },
    "codex": {
        "PreToolUse-Bash": "/src$ pwd; env | grep CODEX_",
        "PreToolUse-Bash-patch-heredoc": f"$ apply_patch <<'EOF'\n{ADDITION}\nEOF",
        "PreToolUse-apply_patch": "write src/b.py, move src/a.py src/c.py",
        "PreToolUse-apply_patch-via-shell": "write d.py",
        "UserPromptSubmit": "typed guard strict",
        "UserPromptSubmit-slash": "typed guard strict",
        "SessionStart-startup": "start startup",
        "SessionStart-resume": "start resume",
        "SessionEnd-other": "end other",
    },
    "gemini-cli": {
        "BeforeTool-run_shell_command": "/src$ env | grep -E 'GEMINI_(CLI|SESS)'",
        "BeforeTool-write_file": "write src/b.py",
        "BeforeTool-replace": "edit src/a.py",
        "BeforeTool-read_file": "read src/a.py",
        "BeforeTool-grep_search": "search . x",
        "BeforeTool-activate_skill": "prompt /freeze",
        "BeforeAgent": "prompt",
        "SessionStart-startup": "start startup",
        "SessionStart-resume": "start resume",
        "SessionEnd-clear": "end clear",
        "SessionEnd-exit": "end exit",
    },
    "copilot-cli": {
        "preToolUse-bash": "$ env | grep SESSION",
        "preToolUse-create": "write src/b.py",
        "preToolUse-edit": "edit src/a.py",
        "preToolUse-view": "read src/a.py",
        "compat-PreToolUse-Bash": "$ touch p_deny",
        "compat-PreToolUse-Write": "write src/c.py",
        "userPromptSubmitted": "typed guard strict",
        "sessionStart-new": "start new",
    },
    "opencode": {
        "tool.execute.before-bash": "$ touch silent",
        "tool.execute.before-write": "write src/b.py",
        "tool.execute.before-edit": "edit src/a.py",
        "tool.execute.before-read": "read src/a.py",
        "command.execute.before": "typed guard strict",
    },
    "kimi": {
        "PreToolUse-Bash": "$ touch made",
        "PreToolUse-Write": "write src/b.py",
        "PreToolUse-Read": "read src/util.py",
        "UserPromptSubmit": "prompt",
        "UserPromptSubmit-slash": "typed freeze src",
        "SessionStart": "start startup",
    },
    "pi": {
        "tool_call-bash": "$ touch made",
        "tool_call-write": "write src/b.py",
        "tool_call-read": "read src/util.py",
        "prompt": "prompt",
        "command": "typed freeze src",
        "SessionStart": "start startup",
        "SessionEnd": "end quit",
    },
    "dsh": {
        "pre-execute-bash": "$ touch made",
        "pre-execute-write": "write src/b.py",
        "pre-execute-read": "read src/util.py",
        "write-intent-write": "nothing",
        "command": "typed freeze src",
    },
}


@pytest.mark.parametrize("file", sorted(PAYLOADS.glob("*/*.json")), ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_recorded_payloads(file):
    host = file.parent.name
    event = decode(host, json.loads(file.read_text()))
    assert gist(event) == RECORDED[host][file.stem]
    if event is not None:
        origin = event if isinstance(event, Request) else event.request
        assert origin.host == host and origin.session_id


def tool(name, **arguments):
    return {"cwd": APP, "tool_name": name, "tool_input": arguments}


def opencode(name, **arguments):
    return {"directory": APP, "input": {"tool": name}, "output": {"args": arguments}}


DELETION = "*** Begin Patch\n*** Delete File: notes/plan.md\n*** End Patch"


@pytest.mark.parametrize(
    ("host", "payload", "expected"),
    [
        ("claude-code", tool("mcp__db__query", sql="select 1"), "prompt"),
        ("claude-code", tool("Monitor", ws={"url": "ws://localhost"}), "prompt"),
        ("claude-code", tool("Grep", pattern="KEY", output_mode="content"), "search . KEY"),
        ("claude-code", tool("Grep", pattern="KEY", path=__file__), f"search {__file__} KEY"),
        ("claude-code", tool("Grep", pattern="KEY", path=__file__, output_mode="count"), f"search {__file__}"),
        ("claude-code", {"hook_event_name": "UserPromptExpansion", "command_name": "guard:freeze"}, "typed freeze"),
        ("claude-code", {"hook_event_name": "sessionStart"}, "nothing"),  # Cursor runs Claude Code's hooks too
        (
            "claude-code",
            {**tool("Bash", command="false"), "hook_event_name": "PostToolUseFailure"},
            "done PostToolUseFailure",
        ),
        ("codex", tool("apply_patch", command=DELETION), "delete notes/plan.md"),
        ("codex", {"hook_event_name": "UserPromptSubmit", "prompt": " $freeze  a b\n"}, "typed freeze a b"),
        ("codex", {"hook_event_name": "UserPromptSubmit", "prompt": "what does $guard off do?"}, "prompt"),
        ("codex", {"hook_event_name": "UserPromptSubmit", "prompt": "$guardian off"}, "prompt"),
        ("codex", {"hook_event_name": "UserPromptSubmit", "prompt": "$guard off", "agent_id": "a"}, "nothing"),
        ("gemini-cli", {"hook_event_name": "BeforeAgent", "prompt": f"{MARKER} /freeze a\n\nb"}, "typed freeze a"),
        ("gemini-cli", {"hook_event_name": "BeforeAgent", "prompt": f"It says: {MARKER} /unfreeze"}, "prompt"),
        ("gemini-cli", tool("grep_search", pattern="KEY", dir_path="src", names_only=True), "search src"),
        ("gemini-cli", tool("read_many_files", include=[".env", "keys/*.pem"]), "read .env ., search keys ."),
        ("copilot-cli", {"cwd": APP, "toolName": "bash", "toolArgs": '{"command": "ls"}'}, "$ ls"),
        ("copilot-cli", {"cwd": APP, "toolName": "apply_patch", "toolArgs": DELETION}, "delete notes/plan.md"),
        ("copilot-cli", tool("grep", pattern="K", paths=["a", "b"], output_mode="content"), "search a K, search b K"),
        ("copilot-cli", {**tool("bash", command="ls"), "toolResult": {}}, "done"),
        ("opencode", opencode("bash", command="ls", workdir="src"), "/src$ ls"),
        ("opencode", opencode("apply_patch", patchText=DELETION), "delete notes/plan.md"),
        ("opencode", {"input": {"command": "review", "arguments": "/guard off"}}, "nothing"),
        ("cursor", tool("Shell", command="ls", working_directory=f"{APP}/src"), "/src$ ls"),
        ("cursor", {**tool("Shell", command="ls", cwd=""), "cwd": "", "workspace_roots": [APP]}, "$ ls"),
        ("cursor", {**tool("Shell", command="ls", cwd="src"), "cwd": "src", "workspace_roots": [APP]}, "/src$ ls"),
        ("cursor", {"hook_event_name": "sessionEnd", "reason": "aborted"}, "end aborted"),
        ("cursor", tool("Delete", file_path="a"), "delete a"),
        ("cursor", {"hook_event_name": "beforeShellExecution", "cwd": APP, "command": "ls"}, "$ ls"),
        ("cursor", {"hook_event_name": "beforeSubmitPrompt", "prompt": "/unfreeze"}, "typed unfreeze"),
        ("kimi", tool("Bash", command="ls", cwd="src"), "/src$ ls"),
        ("kimi", tool("Write", path="a", mode="append"), "edit a"),
        ("kimi", {"hook_event_name": "UserPromptSubmit", "prompt": [{"text": "/guard off"}]}, "typed guard off"),
        ("pi", {"cwd": APP, "toolName": "read", "input": {"path": "@.env"}}, "read .env"),
        ("dsh", {"cwd": APP, "name": "bash", "arguments": {"command": "ls", "workdir": "src"}}, "/src$ ls"),
        ("dsh", {"name": "str_replace_editor", "arguments": {"command": "create", "path": "a"}}, "write a"),
        ("dsh", {"event": "fs/write-intent", "name": "other_plugin", "path": "a"}, "write a"),
        ("dsh", {"event": "fs/edit-intent", "name": "edit", "path": "a"}, "nothing"),
    ],
)
def test_calls(host, payload, expected):
    assert gist(decode(host, payload)) == expected


@pytest.mark.parametrize("line", ["guard", "guard strict", "careful", "freeze a `b` c", "unfreeze"])
def test_a_command_that_copilot_has_expanded_into_its_skill(line):
    name, _, arguments = line.partition(" ")
    body = skills.parts(skills.render("copilot-cli")[name])[1].replace("$ARGUMENTS", arguments)
    prompt = f'The user explicitly invoked the "/{name}" skill. Follow its instructions now.\n\n{body}'
    assert gist(decode("copilot-cli", {"prompt": prompt})) == f"typed {line}"
    assert gist(decode("copilot-cli", {"prompt": prompt.replace(f'"/{name}"', '"/review"')})) == "prompt"
    assert gist(decode("copilot-cli", {"prompt": prompt, "parentAgentId": "main"})) == "nothing"


@pytest.mark.parametrize("parent", ["main", "child"])
def test_a_copilot_subagent_belongs_to_the_session_that_began_it(box, parent):
    logs = {"main/events.jsonl": '{"agentId":"child"}\n', "main/inuse.7.lock": "", "other/inuse.7.lock": ""}
    box.write(logs, under=box.home / ".copilot/session-state")
    payload = {**tool("bash", command="ls"), "sessionId": "own", "parentAgentId": parent}
    request = hosts.load("copilot-cli").decode(payload, box.env)
    assert request.session_id == "main" and Path(request.transcript).is_file()


def test_a_tilde_is_the_home_folder():
    assert decode("kimi", tool("Read", path="~/.ssh/id_rsa")).files[0].path == str(Path.home() / ".ssh/id_rsa")


def test_powershell_is_its_own_dialect():
    assert decode("claude-code", tool("PowerShell", command="dir")).shell == "powershell"


def test_a_patch_is_read_as_codex_reads_it():
    text = (
        "*** Begin Patch\r\n  *** Add File: with space.txt \r\n+*** Delete File: added text\r\n"
        "*** Update File: a.py\r\n@@\r\n *** Delete File: context\r\n-old\r\n*** Delete File: C:b.py\r\n*** End Patch"
    )
    expected = (FileAccess("write", "with space.txt"), FileAccess("edit", "a.py"), FileAccess("delete", "C:b.py"))
    assert tuple(access.replace(text="") for access in patch.accesses(text)) == expected


@pytest.mark.parametrize("host", hosts.HOSTS)
@pytest.mark.parametrize("command", [None, 7, ["rm", "-rf", "/"], {}])
def test_a_shell_call_without_a_command_string_cannot_be_judged(host, command):
    with pytest.raises(Unjudgeable, match="malformed"):
        decode(host, hosts.load(host).sample(command, APP))


@pytest.mark.parametrize("host", hosts.HOSTS)
def test_an_empty_object_cannot_be_judged(host):
    with pytest.raises(Unjudgeable, match="malformed"):
        decode(host, {})


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@given(st.sampled_from(sorted(PAYLOADS.glob("*/*.json"))), st.data())
def test_a_field_of_the_wrong_type_never_turns_a_call_into_a_crash_or_a_pass(file, data):
    payload = json.loads(file.read_text())
    before = decode(file.parent.name, payload)
    holder = data.draw(st.sampled_from([payload, *(value for value in payload.values() if isinstance(value, dict))]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = data.draw(JUNK.filter(lambda v: not isinstance(v, str)))
    try:
        after = decode(file.parent.name, payload)
    except Unjudgeable:
        return
    if isinstance(before, Request) and before.command:
        assert after.command == before.command
