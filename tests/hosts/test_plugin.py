"""The repository as a Claude Code plugin. ci/e2e-plugin.sh installs it in the real client."""

import json
import os
import shutil
import sys
import venv

import pytest

import guard
from guard.hosts.claude_code import SETUP
from guard.hosts.setup import grouped
from tests.breakage import copy_of_guard, old_python, truncate_bytecode
from tests.sandbox import ROOT


@pytest.fixture
def tools(box):
    """A PATH without Guard or Python on it."""
    folder = box.root / "bin"
    folder.mkdir()
    for name in ("git", "sh"):
        (folder / name).symlink_to(shutil.which(name))
    box.extra_env.update(PATH=str(folder), CLAUDE_PLUGIN_DATA=str(box.root))
    return folder


def send(box, command="", root=ROOT, **fields):
    payload = box.payload("Bash", {"command": command}, **fields)
    return box.run("sh", root / "plugin/guard-hook", input=json.dumps(payload))


def submit(box, root=ROOT):
    payload = {"hook_event_name": "UserPromptSubmit", "cwd": str(box.project), "prompt": 'what is "tool_name": for?'}
    return box.run("sh", root / "plugin/guard-hook", input=json.dumps(payload))


def test_the_plugin_keeps_step_with_the_package():
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"] == guard.__version__
    command = 'sh "${CLAUDE_PLUGIN_ROOT}/plugin/guard-hook"'
    expected = {hook.event: [grouped(hook, command)] for hook in SETUP.hooks}
    shipped = json.loads((ROOT / "plugin/hooks.json").read_text())
    for_powershell = shipped["hooks"]["PreToolUse"][0]["hooks"][0]["command"].removesuffix(command)
    expected["PreToolUse"][0]["hooks"][0] |= {"onFailure": "block", "command": for_powershell + command}
    assert shipped == {"hooks": expected, "modules": ["./masking.mjs"]}


def test_it_runs_on_a_bare_python_and_skips_one_that_is_too_old(box, tools):
    (tools / "python3").write_text("#!/bin/sh\nexit 1\n")
    (tools / "python3").chmod(0o755)
    (tools / "python3.11").symlink_to(os.path.realpath(sys.executable))
    assert (send(box, "git status").returncode, send(box, "git status").stdout) == (0, "")
    assert "[git.reset-hard]" in send(box, "git reset --hard").stdout


@pytest.fixture
def bare(box, tools):
    """The only Python on PATH has no library."""
    venv.create(box.root / "bare", symlinks=True)
    box.extra_env["PATH"] += f":{box.root}/bare/bin"


def typed(box, name, arguments):
    return send(box, hook_event_name="UserPromptExpansion", command_name=name, command_args=arguments)


def test_with_no_libraries_a_freeze_holds_and_the_next_prompt_goes_through(box, bare):
    assert "src" in json.loads(typed(box, "guard:freeze", "src").stdout)["reason"]
    prompt = send(box, hook_event_name="UserPromptSubmit", prompt="go")
    assert prompt.returncode == 0 and "frozen to" in prompt.stdout, prompt.stderr
    assert "GUARD FREEZE" in send(box, "touch docs/x").stdout


def test_what_needs_a_library_is_stopped_with_the_way_to_get_it(box, bare):
    assert "/guard setup" in typed(box, "guard:guard", "undo").stdout
    reply = send(box, "psql -c 'DROP TABLE orders'").stdout
    assert '"deny"' in reply and "/guard setup" in reply


def test_a_setup_that_cannot_fetch_says_why_and_leaves_nothing(box, bare):
    box.extra_env["CLAUDE_PLUGIN_DATA"] = str(box.root / "data")
    assert "No module named pip" in typed(box, "guard:guard", "setup").stdout
    assert not list((box.root / "data").glob("libraries*"))


def test_an_installed_guard_that_cannot_start_leaves_the_call_to_the_plugin(box, tools, bare):
    (tools / "guard-hook").write_text("#!/gone/python\n")
    (tools / "guard-hook").chmod(0o755)
    done = send(box, "git reset --hard")
    assert done.returncode == 0 and "[git.reset-hard]" in done.stdout


@pytest.mark.parametrize(("status", "expected"), [(1, 1), (137, 2)])
def test_an_installed_guard_that_fails_after_reading_the_payload(box, tools, bare, status, expected):
    """It exits with 1 only on a prompt."""
    (tools / "guard-hook").write_text(f"#!/bin/sh\nread -r payload; exit {status}\n")
    (tools / "guard-hook").chmod(0o755)
    assert send(box, "ls").returncode == expected


def test_with_only_an_old_python_it_blocks_calls_and_not_prompts(box, tools):
    old_python(tools / "python3")
    for done, status in ((send(box, "git status"), 2), (submit(box), 1)):
        assert done.returncode == status and "Python 3.11" in done.stderr


def test_damaged_bytecode_is_mended_and_a_damaged_plugin_blocks_calls_and_not_prompts(box, bare):
    root = copy_of_guard(box)
    shutil.copytree(ROOT / "plugin", root / "plugin")
    send(box, "git reset --hard", root)
    truncate_bytecode(root)
    assert "[git.reset-hard]" in send(box, "git reset --hard", root).stdout
    (root / "guard/model.py").unlink()
    for done, status in ((send(box, "ls", root), 2), (submit(box, root), 1)):
        assert done.returncode == status and "claude plugin install" in done.stderr


def test_git_bash_is_told_that_windows_is_not_supported(box, tools):
    box.extra_env["OS"] = "Windows_NT"
    done = send(box, "git status")
    assert done.returncode == 2 and "not supported on native Windows" in done.stderr
