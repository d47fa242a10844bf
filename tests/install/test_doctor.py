"""`guard doctor` finds each way in which Guard can be silently off, and its fix mends it."""

import json
import os
import shlex
import time
import uuid

import pytest

from guard import hosts
from guard.session import sessions
from tests.gates import stamp


def problems(guard):
    report = guard("doctor", "--json", status=1)
    assert not report["ok"] and all(problem["fix"] for problem in report["problems"])
    return "\n".join(f"{problem['what']} => {problem['fix']}" for problem in report["problems"])


def with_command(command):
    return lambda hooks: hooks["PreToolUse"][0]["hooks"][0].update(command=command)


def test_nothing_installed_is_a_problem(guard):
    assert "not installed for any agent" in guard("doctor", status=1)


def test_healthy_installs_pass_and_the_check_leaves_no_trace(box, guard):
    names = [name for name in hosts.HOSTS if name != "codex" and hosts.is_supported(name)]
    guard("install", *names)
    before = sorted(box.guard_home.rglob("*"))
    report = guard("doctor", "--json")
    assert [(row["host"], row["ok"]) for row in report["hosts"]] == [(name, True) for name in names]
    assert sorted(box.guard_home.rglob("*")) == before


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (with_command("/gone/python3 -I -S /x/guard-hook.py claude-code"), "program /gone/python3 is missing"),
        (with_command("true guard-hook"), "does not stop"),
        (with_command("echo guard-hook"), "not JSON"),
        (with_command("false guard-hook"), "status 1"),
        (lambda hooks: hooks["PreToolUse"][0].update(matcher="Bash"), "edited or are out of date"),
        (lambda hooks: hooks.pop("UserPromptExpansion"), "edited or are out of date"),
        (lambda hooks: hooks.clear(), "no longer registered"),
    ],
)
def test_a_damaged_registration_is_found_and_its_fix_works(guard, settings, damage, expected):
    guard("install", "claude-code", "--always")
    content = json.loads(settings.read_text())
    damage(content["hooks"])
    settings.write_text(json.dumps(content))
    found = problems(guard)
    assert expected in found and "`guard install claude-code --always`" in found
    guard(*shlex.split(found.split("`")[-2])[1:])
    assert "No problems" in guard("doctor")


@pytest.mark.parametrize(
    ("host", "file", "content", "expected"),
    [
        ("claude-code", "app/.claude/settings.local.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("claude-code", ".claude/settings.json", "{", "not valid JSON"),
        ("claude-code", ".guard/policy.json", "{,}", "policy.json"),
        ("claude-code", ".guard/bin/guard-hook.py", "", "does not stop"),
        ("codex", ".codex/config.toml", "", "not yet trusted"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
        ("gemini-cli", "app/.gemini/settings.json", '{"hooksConfig": {"disabled": ["guard"]}}', "hooksConfig.disabled"),
        ("gemini-cli", "app/.gemini/settings.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
        ("copilot-cli", ".copilot/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("dsh", ".dsh/guard.mjs", "", "no longer registered"),
    ],
)
def test_files_that_switch_guard_off(box, guard, host, file, content, expected):
    guard("install", host)
    box.write({file: content}, under=box.home)
    assert expected in problems(guard)


def test_a_folder_that_gemini_distrusts_is_unguarded(box, guard):
    guard("install", "gemini-cli")
    rules = {str(box.home): "DO_NOT_TRUST"}
    box.write({".gemini/trustedFolders.json": json.dumps(rules)}, under=box.home)
    assert f"{box.home} is not trusted" in problems(guard)
    rules[str(box.project / "src")] = "TRUST_PARENT"
    box.write({".gemini/trustedFolders.json": json.dumps(rules)}, under=box.home)
    assert "No problems" in guard("doctor")


def test_pi_needs_a_project_with_the_hook_to_be_trusted(box, guard):
    assert "not yet trusted" in guard("install", "pi", "--project")
    box.write({".pi/agent/trust.json": json.dumps({str(box.home): True})}, under=box.home)
    assert "No problems" in guard("doctor")
    box.write({".pi/agent/trust.json": json.dumps({str(box.home): True, str(box.project): False})}, under=box.home)
    assert "not yet trusted" in problems(guard)


@pytest.mark.parametrize("name", ["CC_SAFETY_NET_LEVEL=strict", "CC_SAFETY_NET_PARANOID=1", "SAFETY_NET_STRICT=1"])
def test_a_supported_name_of_a_variable_is_no_problem(box, guard, name):
    guard("install", "claude-code")
    box.extra_env.update([name.split("=")])
    assert "No problems" in guard("doctor")


SESSION, SUBAGENT = (str(uuid.UUID(int=number)) for number in (1, 2))


def transcript(box, host, *, ago, tool="Bash", cwd=None, name=SESSION):
    """One call, so many seconds ago, in a session that began after Guard was installed an hour ago."""
    os.utime(box.guard_home / "installs.json", (time.time() - 3600,) * 2)
    cwd = str(cwd or box.project)
    if host == "codex":
        path = f".codex/sessions/2026/12/30/rollout-2026-12-30T10-00-00-{name}.jsonl"
        call = {"type": "function_call", "name": "exec_command", "arguments": '{"cmd": "ls"}'}
        rows = [{"type": "session_meta", "payload": {"id": name, "session_id": SESSION, "cwd": cwd}}]
        rows += [{"type": "response_item", "payload": call}]
    else:
        path = f".claude/projects/app/{SESSION}{'' if name == SESSION else f'/subagents/{name}'}.jsonl"
        call = {"type": "tool_use", "id": "call", "name": tool, "input": {"command": "ls"}}
        rows = [{"type": "assistant", "cwd": cwd, "message": {"content": [call]}}]
    lines = [json.dumps({**row, "timestamp": stamp(-ago)}) for row in rows]
    box.write({path: "\n".join([*lines, "[]", "{half"])}, under=box.home)


def missed(box):
    """Whether doctor has a problem about unseen calls, and whether it has a note."""
    report = json.loads(box.cli("doctor", "--json").stdout)
    return "never saw" in str(report["problems"]), "never saw" in str(report["notes"])


@pytest.mark.parametrize("name", [SESSION, SUBAGENT])
@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_calls_that_the_hook_never_saw(box, guard, host, name):
    guard("install", host)
    transcript(box, host, ago=600, name=name)
    assert missed(box) == (True, False)
    box.hook(box.payload("Bash", {"command": "ls"}, session=SESSION), "--on-demand", host=host)
    assert missed(box) == (False, False)
    os.utime(sessions.path_of(str(box.guard_home), SESSION), (time.time() - 900,) * 2)  # it went off half-way
    assert missed(box) == (True, False)
    guard("install", "--refresh")
    assert missed(box) == (False, True)


def test_calls_that_the_hook_was_never_meant_to_see(box, guard):
    guard("install", "claude-code", "--project")
    for unguarded in ({"ago": 8 * 86400}, {"ago": 600, "cwd": box.home}, {"ago": 600, "tool": "TodoWrite"}):
        transcript(box, "claude-code", **unguarded)
        assert missed(box) == (False, False)
    transcript(box, "claude-code", ago=600)
    assert missed(box) == (True, False)
