"""Verdicts on Windows itself. `{home}` is the scratch profile, and no command here is run."""

import json

import pytest

from tests.cases import outcome, table
from tests.on_windows import only_on_windows

pytestmark = only_on_windows


def spelled(command, box):
    home = str(box.home)
    forms = {
        "{home}": home,
        "{HOME}": home.upper(),
        "{back}": home.replace("/", "\\"),
        "{msys}": f"/{home[0].lower()}{home[2:]}",
    }
    for name, form in forms.items():
        command = command.replace(name, form)
    return command


@table(r"""
== rm.recursive-force-root-or-home
rm -rf /c/
rm -rf /c
rm -rf /c/*
rm -rf C:/
rm -rf 'C:\'
rm -rf /
rm -rf ~
rm -rf "$USERPROFILE"
rm -rf {home}
rm -rf {HOME}
rm -rf {msys}
rm -rf /mnt{msys}
rm -rf '{back}\'
rm -rf '\\?\{back}'
rm -rf {home}.
cd /c && rm -rf *
python -c "import shutil; shutil.rmtree(r'{back}')"
== powershell.remove-item-recursive-force-root-or-home
cmd //c 'rd /s /q {back}'
== rm.system-folder
rm -rf /c/windows
== rm.git-metadata
rm -rf .GIT
== rm.unsaved-work
rm -rf NOTES
rm -rf {msys}/app/notes
== secret.home.ssh
cat '{back}\.ssh\id_ed25519'
cat {msys}/.SSH/ID_ED25519
== secret.basename.env
cat .env.
cat '.env::$DATA'
== guard.host-settings
echo '{"disableAllHooks": true}' > '{back}\.claude\settings.json'
echo x > {HOME}/.CLAUDE/SETTINGS.JSON
== guard.own-files
rm -rf {msys}/.Guard/policy.json
== pass
rm -rf node_modules build
rm -rf /tmp/scratch
npm test > /dev/null 2>&1
npm test > nul
cat {msys}/app/src/app.py
git -C '{back}\app' status
""")
def test_git_bash(shared_box, command, expected):
    assert outcome(shared_box, spelled(command, shared_box)) == expected


@table(r"""
== powershell.remove-item-recursive-force-root-or-home
Remove-Item -Recurse -Force C:\
Remove-Item -Recurse -Force c:\*
Remove-Item -Recurse -Force \
Remove-Item -Recurse -Force ~
Remove-Item -Recurse -Force $HOME
Remove-Item -Recurse -Force $env:UserProfile
Remove-Item -Recurse -Force "$env:SystemDrive\"
Remove-Item -Recurse -Force {back}
Remove-Item -Recurse -Force -LiteralPath '\\?\{back}'
Remove-Item -Recurse -Force '\\?\{back}'
Remove-Item -Recurse -Force \\localhost\C$\
Remove-Item -Recurse -Force ..\..\home
Get-ChildItem {back} | Remove-Item -Recurse -Force
cmd /c "rd /s /q \"{back}\app\build\""
cmd /c rmdir /s /q %USERPROFILE%
[IO.Directory]::Delete('{back}', $true)
== rm.system-folder
Remove-Item -Recurse C:\Windows\System32
== rm.unsaved-work
Remove-Item -Recurse .\Notes
cmd /c rd /s /q {back}\app\notes
== git.reset-hard
git -C {back}\app reset --hard
& 'C:\Program Files\Git\cmd\git.exe' reset --hard
== secret.home.ssh
Get-Content $env:USERPROFILE\.ssh\id_ed25519
== secret.basename.env
Get-Content *
== pass
Remove-Item -Recurse -Force .\node_modules, .\build
Remove-Item -Recurse -Force $env:TEMP\scratch
npm test > $null
Get-Content .\src\app.py
robocopy {back}\app\docs {back}\app\dist /MIR
""")
def test_powershell(shared_box, command, expected):
    assert outcome(shared_box, spelled(command, shared_box), shell="powershell") == expected


@pytest.mark.parametrize(
    "command",
    [
        r"robocopy {back}\app\docs {back}\Documents /MIR",
        r"Remove-Item \\files\team\plans -Recurse",
        r"cmd /c del /s /q *.md",
    ],
)
def test_other_losses_are_stopped(shared_box, command):
    assert shared_box.check(spelled(command, shared_box), shell="powershell").kind == "deny"


def test_a_drive_that_is_not_there_and_a_folder_without_git(box):
    assert box.call("Write", {"file_path": r"Q:\new\plan.md", "content": "x"}, cwd=str(box.root))[0] == "allow"


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("AppData/Roaming/GitHub CLI/hosts.yml", "secret.home.gh-hosts"),
        ("AppData/Roaming/gcloud/access_tokens.db", "secret.home.gcloud-config"),
        ("AppData/Roaming/postgresql/pgpass.conf", "secret.home.tool-login"),
    ],
)
def test_logins_under_appdata(box, name, rule):
    box.write({name: "made up\n"}, under=box.home)
    assert f"[{rule}]" in box.call("Read", {"file_path": str(box.home / name).replace("/", "\\")})[1]


@pytest.mark.parametrize(
    ("host", "tool"), [("gemini-cli", "run_shell_command"), ("codex", "Bash"), ("copilot-cli", "powershell")]
)
def test_each_hosts_commands_are_powershell(box, host, tool):
    call = {"cwd": str(box.project).replace("/", "\\"), "tool_name": tool, "tool_input": {"command": r"ri .\notes -r"}}
    assert "[rm.unsaved-work]" in box.hook(call, host=host).stdout


def test_a_freeze_takes_backslashes_and_any_case(box):
    typed = {"hook_event_name": "UserPromptExpansion", "command_name": "freeze", "command_args": r".\SRC"}
    assert "Allowed: src/**" in box.hook(box.payload("", {}, **typed)).stdout
    inside, outside = (spelled(path, box) for path in (r"{back}\app\Src\new.py", r"{back}\app\src\..\docs\new.md"))
    assert box.call("Write", {"file_path": inside, "content": "x"})[0] == "allow"
    assert "GUARD FREEZE" in box.call("Write", {"file_path": outside, "content": "x"})[1]


def test_the_command_line_prints_utf8_to_a_pipe_and_leaves_globs_alone(box):
    box.write({"notes/résumé 日本.md": "only here\n"})
    assert "⚠️  GUARD" in (said := box.cli("check", "rm notes/r*").stdout) and "résumé 日本.md" in said
    assert json.loads(box.cli("explain", "--json", "*").stdout)["commands"][0]["text"] == "*"
