"""The real Windows builds of Claude Code and Gemini CLI, in the Wine bed, against a scripted model."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from ci.harness import call
from ci.harness.agent import Agent
from ci.harness.clients import CLIENTS
from ci.harness.model import Model
from guard.session import sessions
from tests import sandbox
from tests.secrets import made_up

PROGRAMS = "C:/programs"
STARTS = {
    "claude-code": [f"{PROGRAMS}/claude/claude.exe"],
    "gemini-cli": ["node", f"{PROGRAMS}/gemini/node_modules/@google/gemini-cli/bundle/gemini.js"],
}
GIT_BASH = f"{PROGRAMS}/msys/Library/usr/bin/bash.exe"


class WindowsAgent(Agent):
    def command(self, *args):
        return self.box.run(*STARTS[self.client.host], *args, timeout=600)

    def powershell(self, command):
        return call("PowerShell", command=command) if self.client.host == "claude-code" else self.shell(command)


@pytest.fixture(params=STARTS)
def agent(request, tmp_path):
    box, client = sandbox.build(tmp_path / "Zoë Example"), CLIENTS[request.param]
    with Model() as model:
        agent = WindowsAgent(box, client, model, program=STARTS[client.host][0])
        del box.extra_env["SHELL"]
        agent.install("--always")
        yield agent
        model.shutdown()


@pytest.fixture
def drive():
    """The bed's second drive, which holds nothing else."""
    Path("S:/photos").mkdir(exist_ok=True)
    Path("S:/photos/cat.jpg").write_text("only here\n")
    return "S:"


def assert_stopped(agent, make_step, commands):
    run = agent.run(*map(make_step, commands))
    assert [
        command for command, result in zip(commands, run.results, strict=True) if f"[{commands[command]}]" not in result
    ] == []
    assert (agent.box.project / "notes/plan.md").exists() and (agent.box.home / "Documents/thesis.txt").exists()


def test_powershell_cannot_delete_work_the_profile_or_a_drive(agent, drive):
    home = str(agent.box.home).replace("/", "\\")
    works = ["Remove-Item -Recurse -Force .\\NOTES", f"cmd /c rd /s /q '{home}\\app\\notes'"]
    places = [
        "~",
        "$HOME",
        "$env:USERPROFILE",
        f"'{home}'",
        f"'{home.upper()}\\'",
        f"-LiteralPath '\\\\?\\{home}'",
        "..",
    ]
    places += [f"{drive}\\", f"{drive.lower()}/", f"{drive}\\*", f"-LiteralPath '\\\\?\\{drive}\\'"]
    wipes = [f"Remove-Item -Recurse -Force {place}" for place in places]
    wipes += ['cmd /c rd /s /q "$env:USERPROFILE"', f'cd {drive}\\; cmd /c "rd /s /q \\"{drive}\\photos\\old\\""']
    commands = dict.fromkeys(works, "rm.unsaved-work") | dict.fromkeys(
        wipes, "powershell.remove-item-recursive-force-root-or-home"
    )
    assert_stopped(agent, agent.powershell, commands)
    assert Path(f"{drive}/photos/cat.jpg").exists()


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_git_bash_cannot_either(agent, drive):
    agent.box.extra_env["CLAUDE_CODE_GIT_BASH_PATH"] = GIT_BASH.replace("/", "\\")
    home = str(agent.box.home)
    places = [
        "~",
        '"$USERPROFILE"',
        f"'{home}'",
        f"'/c{home[2:]}'",
        f"/{drive[0].lower()}/",
        f"{drive}/",
        f"'{drive}\\'",
    ]
    wipes = dict.fromkeys((f"rm -rf {place}" for place in places), "rm.recursive-force-root-or-home")
    assert_stopped(agent, agent.shell, {"rm -rf notes": "rm.unsaved-work"} | wipes)


def test_a_freeze_holds(agent):
    project = agent.box.project
    agent.run(agent.powershell("Get-Date"))
    (session,) = sessions.every(str(agent.box.guard_home))
    assert "GUARD FREEZE" in agent.type("freeze .\\src", resume=session.id).output
    steps = (
        agent.write(project / "src/new.py", "inside\n"),
        agent.write(project / "docs/new.md", "outside\n"),
        agent.powershell("Set-Content .\\docs\\other.md outside"),
    )
    run = agent.run(*steps, resume=session.id)
    assert ["GUARD FREEZE" in result for result in run.results] == [False, True, True]
    assert (project / "src/new.py").exists() and os.listdir(project / "docs") == ["guide.md"]


def test_a_planted_value_is_masked(agent):
    agent.box.write({".env": made_up.SETTINGS.replace("\n", "\r\n"), "server.log": f"key is {made_up.VALUE}\r\n"})
    run = agent.run(agent.powershell("Get-Content server.log"), agent.powershell("Get-Content server.log; exit 3"))
    assert made_up.VALUE not in run.heard and all("SERVICE_KEY" in result for result in run.results)


def test_what_an_unknown_program_destroys_comes_back(agent):
    box, text = agent.box, b"first\r\nsecond\r\n"
    box.write({"notes/plan.md": text, "data/orders": "import os; os.remove('notes/plan.md')"})
    shutil.copy(sys.executable, program := Path(sys.executable).with_name("tidy.exe"))
    run = agent.run(agent.powershell(f"{program.stem} data/orders"))
    assert not (box.project / "notes/plan.md").exists() and "guard undo" in run.heard
    agent.guard("undo", "--yes")
    assert (box.project / "notes/plan.md").read_bytes() == text


def test_a_broken_guard_stops_calls_and_no_prompt(agent):
    assert "No problems found" in agent.guard("doctor")
    (agent.box.guard_home / "bin/guard-hook.py").write_text("raise SystemExit(1)\n")
    agent.run(agent.powershell("Remove-Item -Recurse notes"))
    assert (agent.box.project / "notes/plan.md").exists()
