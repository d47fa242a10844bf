"""A project install that is committed, on the machines of teammates with and without Guard."""

import json
import os
import subprocess

import pytest

from guard import hosts
from guard.install.styles import registered
from guard.install.target import target_for
from guard.model import Reply
from guard.world import World
from tests.undo.support import ids

WITH_PROJECT_SETTINGS = [name for name, host in hosts.HOSTS.items() if host.project_folder]


def entry(box, host="claude-code", *, project=True):
    target = target_for(host, World(str(box.project), box.env), project=project)
    return registered(target)[target.setup.hooks[0].event]


def as_teammate(box, command, payload, path=os.defpath):
    env = {"HOME": str(box.root / "teammate"), "PATH": path}
    done = box.run("sh", "-c", command, input=json.dumps(payload, indent=1), env=env)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "null")


@pytest.mark.parametrize("host", WITH_PROJECT_SETTINGS)
def test_it_names_no_machine_and_lets_calls_run_without_guard(box, host):
    assert box.cli("install", host, "--project", "--always").returncode == 0
    added = box.git("ls-files", "--others", "--exclude-standard").split()
    assert [name for name in added if str(box.home) in (box.project / name).read_text()] == []
    call = hosts.load(host).sample("git reset --hard", str(box.project))
    assert as_teammate(box, entry(box, host), call) == hosts.load(host).encode(Reply())


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini-cli"])
def test_a_teammate_without_guard_is_told_when_a_session_starts(box, host):
    box.cli("install", host, "--project")
    start = {"hook_event_name": "SessionStart", "source": "startup"}
    assert "not installed here" in as_teammate(box, entry(box, host), start)["systemMessage"]
    assert as_teammate(box, entry(box, host), start | {"source": "compact"}) is None


def test_a_teammate_needs_only_the_package(box):
    box.cli("install", "claude-code", "--project", "--always")
    reply = as_teammate(box, entry(box), box.payload("Bash", {"command": "git reset --hard"}), os.environ["PATH"])
    assert "[git.reset-hard]" in reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_user_and_a_project_install_give_one_verdict_and_one_checkpoint(box):
    for flags in ((), ("--project",)):
        box.cli("install", "claude-code", "--always", *flags)
    payload = box.root / "payload.json"
    payload.write_text(json.dumps(box.payload("Bash", {"command": "rm -r notes"}, tool_use_id="call-1")))
    lines = (f"{entry(box, project=project)} <{payload}" for project in (False, True))
    hooks = [subprocess.Popen(line, shell=True, env=box.env, stdout=subprocess.PIPE) for line in lines]
    first, second = (hook.communicate()[0] for hook in hooks)
    assert first == second and b"Reversible: yes" in first
    assert len(ids(box)) == 1
    assert [entry["ruleId"] for entry in json.loads(box.cli("logs", "--json").stdout)] == ["rm.unsaved-work"]


def test_uninstall_names_what_remains_and_leaves_no_launcher_to_block_it(box):
    for flags in ((), ("--project",)):
        box.cli("install", "claude-code", *flags)
    said = box.cli("uninstall", "--yes", cwd=box.home / "other-project").stdout
    assert f"cd {box.project} && guard uninstall claude-code --project" in said
    assert not (box.guard_home / "bin/guard-hook.py").exists()
