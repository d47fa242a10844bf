"""The repository as a marketplace, in the real Claude Code."""

import json
import shutil
import subprocess
import venv

import pytest

from ci.clients.every_host import edited
from ci.harness import say
from ci.harness.packages import ROOT
from tests.breakage import old_python


@pytest.fixture
def market(agent):
    """What a clone holds: the checkout without its caches."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(listing, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split("\0")
    folder = agent.box.root / "market"
    agent.box.write({name: (ROOT / name).read_bytes() for name in names if (ROOT / name).is_file()}, under=folder)
    return folder


def claude(agent, *args):
    done = agent.command("plugin", *args)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def plugged(agent, market):
    claude(agent, "marketplace", "add", market)
    claude(agent, "install", "guard@guard-skill")
    return agent


def snapshots(agent):
    return len(json.loads(agent.guard("history", "--json")))


def test_it_validates(agent, market):
    for manifest in ("marketplace.json", "plugin.json"):
        assert "Validation passed\n" in claude(agent, "validate", market / ".claude-plugin" / manifest)


def test_it_guards_with_nothing_else_installed(plugged):
    agent = plugged
    venv.create(agent.box.root / "bare", symlinks=True)
    agent.box.extra_env["PATH"] = f"{agent.box.root}/bare/bin:/usr/bin:/bin"
    assert not shutil.which("guard-hook", path=agent.box.env["PATH"])
    run = agent.run(agent.shell("touch made"), agent.shell("git reset --hard"))
    assert (agent.box.project / "made").exists() and edited(agent) and "[git.reset-hard]" in run.results[1]
    assert "GUARD" in agent.type("freeze src", resume=run.session_id).output
    assert "GUARD FREEZE" in agent.run(agent.shell("touch docs/x"), resume=run.session_id).results[0]
    assert "Strict mode" in agent.type("guard strict", resume=run.session_id).output
    assert "/guard setup" in agent.type("guard:guard undo", resume=run.session_id).output
    assert "It needs the network" in agent.type("guard:guard setup", resume=run.session_id).output  # there is none here


def test_doctor_tests_the_plugin_and_sees_it_disabled(plugged):
    assert [row["scope"] for row in json.loads(plugged.guard("doctor", "--json"))["hosts"]] == ["plugin"]
    claude(plugged, "disable", "guard@guard-skill")
    assert "the plugin is disabled" in plugged.box.run("guard", "doctor").stdout


@pytest.mark.parametrize("flags", [["--always"], []])
def test_with_the_settings_hook_too_an_approval_is_spent_once(plugged, flags):
    agent, reset = plugged, plugged.shell("git reset --hard")
    agent.enable(*flags)
    run = agent.run(reset)
    code = run.results[0].partition("guard approve ")[2].split()[0]
    agent.type(f"guard approve {code}", resume=run.session_id)
    first, second = agent.run(reset, reset, resume=run.session_id).results
    assert not edited(agent) and snapshots(agent) == 1
    assert "BLOCKED" not in first and "BLOCKED [git.reset-hard]" in second


def test_with_the_settings_hook_too_there_is_one_prompt_and_one_snapshot(plugged):
    plugged.enable("--always")
    with plugged.terminal() as terminal:
        terminal.wait_for("bypass permissions")
        terminal.type("go", plugged.shell("git reset --hard"), say("all over"))
        terminal.wait_for("Do you want to proceed")
        terminal.press("\r")
        terminal.wait_for("all over")
    assert not edited(plugged) and snapshots(plugged) == 1


def test_with_only_an_old_python_calls_are_stopped_and_prompts_are_not(plugged):
    agent, folder = plugged, plugged.box.root / "bin"
    folder.mkdir()
    old_python(folder / "python3")
    for name in ("sh", "bash", "git", "touch"):
        (folder / name).symlink_to(shutil.which(name))
    agent.box.extra_env["PATH"] = str(folder)
    run = agent.run(agent.shell("touch made"), prompt="first words")
    assert "first words" in run.heard and "Python 3.11" in run.results[0]
    assert not (agent.box.project / "made").exists()
