"""The hook's failures and its installation on Windows, each run as its host would."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from guard import hosts
from guard.system import shell_command
from tests.on_windows import only_on_windows
from tests.sandbox import ROOT

pytestmark = only_on_windows
SUPPORTED = ["claude-code", "gemini-cli", "codex", "copilot-cli"]
BY_POWERSHELL = SUPPORTED[1:]


@pytest.fixture
def box(box):
    box.extra_env["GUARD_HOME"] = f"{box.home}/Zoë's guard"
    return box


def registered(box, host, number=0, *, under=None):
    """The words that the host starts for one of its events; the first comes before a tool call."""
    setup, info = hosts.load(host).SETUP, hosts.HOSTS[host]
    file = under / info.project_folder / setup.file if under else box.home / info.folder / setup.file
    (entry,) = json.loads(file.read_bytes())["hooks"][setup.hooks[number].event]
    (handler,) = entry.get("hooks", [entry])
    if "args" in handler:
        return [handler["command"], *handler["args"]]
    return shell_command(handler["powershell" if host == "copilot-cli" else "command"])


def answer(box, argv, payload, **options):
    return box.run(*argv, input=json.dumps(payload, ensure_ascii=False), **options)


def call(box, host, command):
    return hosts.load(host).sample(command, str(box.project))


@pytest.mark.parametrize("host", SUPPORTED)
def test_install_doctor_and_uninstall(box, host):
    box.write({"notes/é.md": "only here\n"})
    assert "Self-test passed" in (done := box.cli("install", host, "--always")).stdout, done.stderr
    assert r"notes/\u00e9.md" in answer(box, registered(box, host), call(box, host, "rm notes/é.md")).stdout
    assert "already up to date" in box.cli("install", "--refresh").stdout
    problems = [problem["what"] for problem in json.loads(box.cli("doctor", "--json").stdout)["problems"]]
    assert [what for what in problems if "not yet trusted" not in what] == []
    assert box.cli("uninstall", host).returncode == 0
    assert not (box.home / hosts.HOSTS[host].folder).exists()


@pytest.mark.parametrize("host", BY_POWERSHELL)
@pytest.mark.parametrize("lost", ["python.exe", "guard-hook.py"])
def test_a_hook_that_cannot_start_stops_calls_and_no_prompt(box, host, lost):
    box.cli("install", host, "--always")
    before_tool, prompt = ([word.replace(lost, "gone") for word in registered(box, host, n)] for n in (0, 1))
    done = answer(box, before_tool, call(box, host, "git status"))
    assert done.returncode == 0 and '"deny"' in json.dumps(json.loads(done.stdout))
    done = answer(box, prompt, {"prompt": "go"})
    assert done.returncode != 2 and not done.stdout


@pytest.mark.parametrize("host", SUPPORTED)
def test_a_fault_is_a_json_stop(box, host):
    done = box.hook(call(box, host, "ls"), host=host, setup="sys.modules['guard.hook.before_call'] = None")
    assert done.returncode == 0 and '"deny"' in done.stdout and "guard.internal-error" in done.stdout


def test_the_deadline_ends_a_busy_judgement(box):
    slow = "from guard import engine; engine.examine = lambda *_: any(n < 0 for n in range(10**12))"
    assert "deadline passed" in box.hook(call(box, "codex", "ls"), host="codex", setup=slow).stdout


def test_a_hook_that_is_stuck_in_the_system_exits(box):
    box.cli("install", "claude-code", "--always")
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(registered(box, "claude-code"), env=box.env, **pipes) as waiting_for_input:
        assert waiting_for_input.wait(60) == 1 and b"deadline" in waiting_for_input.stderr.read()


@pytest.mark.parametrize("host", [name for name in hosts.HOSTS if name not in SUPPORTED])
def test_the_other_hosts_are_refused_by_name(box, host):
    refusal = f"does not support {hosts.HOSTS[host].title} on native Windows"
    assert refusal in box.cli("install", host).stderr
    done = box.hook(call(box, host, "ls"), host=host)
    assert done.returncode == 2 and refusal in done.stderr


@pytest.mark.parametrize("host", ["claude-code", "gemini-cli", "codex"])
def test_a_committed_entry_tells_a_teammate_without_guard(box, host):
    folders = box.env["PATH"].split(";")
    box.extra_env["PATH"] = ";".join(folder for folder in folders if not os.path.exists(f"{folder}/guard-hook.exe"))
    start = f"sys.path.insert(0, {str(ROOT)!a}); from guard.hook import main; main()"
    box.write({"bin/guard-hook.cmd": f'@"{sys.executable}" -c "import sys; {start}" %*\n'}, under=box.home)
    with_guard = box.env | {"PATH": f"{box.home}/bin;{box.env['PATH']}"}
    assert (done := box.cli("install", host, "--project", "--always", env=with_guard)).returncode == 0, done.stderr
    argv, start = registered(box, host, under=box.project), {"hook_event_name": "SessionStart", "source": "startup"}
    assert "[git.reset-hard]" in answer(box, argv, call(box, host, "git reset --hard"), env=with_guard).stdout
    assert (done := answer(box, argv, call(box, host, "git reset --hard"))).returncode == 0 and not done.stdout
    assert "not installed here" in json.loads(answer(box, argv, start).stdout)["systemMessage"]
    box.write({"bin/guard-hook.cmd": "@exit /b 1\n"}, under=box.home)
    assert '"deny"' in answer(box, argv, call(box, host, "git status"), env=with_guard).stdout


def test_the_plugin_says_that_it_is_not_supported(box):
    line = json.loads((ROOT / "plugin/hooks.json").read_bytes())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    done = box.run(*shell_command(line))
    assert done.returncode == 2 and "not supported on native Windows" in done.stderr


def test_a_git_in_the_project_is_never_started(box):
    shutil.copy(os.environ["COMSPEC"], box.project / "git.exe")
    assert "src/app.py (+2)" in box.bash("git reset --hard")[1]
