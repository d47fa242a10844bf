"""The agent is never alone: an undo takes back the call's own work, and leaves everybody else's."""

import json
import os
import shutil
import subprocess
import time

import pytest

from guard.world import writers
from tests.session.driving import type_in
from tests.undo.support import (
    carry_out,
    history,
    open_calls,
    program,
    prompt,
    python,
    store,
    tree,
    undo,
    unseen,
    write_tool,
)

CAP = '{"version": 1, "backup": {"max_snapshot_mb": 1}}'


def text(box, name):
    return (box.project / name).read_text()


def event(box, name, **fields):
    return box.hook({"session_id": "s1", "hook_event_name": name, "cwd": str(box.project), **fields}).stdout


def end(box, command, call_id, **fields):
    payload = box.payload("Bash", {"command": command}, hook_event_name="PostToolUse", tool_use_id=call_id, **fields)
    return box.hook(payload).stdout


def user_works(box):
    box.write({"mine.md": "by hand\n", "src/app.py": "rewritten by hand\n", "README.md": "# Mine\n"})
    box.run("sh", "-ec", "git add mine.md src; git commit -qm mine", check=True)
    return tree(box.project), box.git("rev-parse", "HEAD")


@pytest.mark.parametrize("command", ["git reset --hard", "npm test", "rm -rf src", "npm run dev &"])
@pytest.mark.parametrize("then", ["nothing", "Stop", "UserPromptSubmit"])
def test_the_users_work_after_a_call_with_no_end_stays(box, command, then):
    prompt(box)
    carry_out(box, "ls")
    box.bash(command, tool_use_id="call")
    if command.endswith("&"):
        end(box, command, "call")
    if then == "Stop":
        assert event(box, "Stop", stop_hook_active=False) == ""
    mine = user_works(box)
    if then == "UserPromptSubmit":
        prompt(box)
    for arguments in (["--turn"], [], []):
        box.cli("undo", *arguments, "--yes")
        assert (tree(box.project), box.git("rev-parse", "HEAD")) == mine
    assert "ran" not in {call["outcome"] for call in json.loads(box.cli("history", "--json").stdout) if call["session"]}


def test_what_an_unconfirmed_call_overwrote_is_offered_by_path(box):
    program(box, "tool", "echo other > notes/plan.md")
    box.bash("tool")
    box.run("tool")
    assert "to take it back: guard undo notes/plan.md" in undo(box)
    assert text(box, "notes/plan.md") == "other\n"
    undo(box, "notes/plan.md")
    assert text(box, "notes/plan.md") == "# Only here\n"


def test_what_the_user_did_while_the_question_waited_stays(box):
    box.bash("rm -rf notes", tool_use_id="call")
    box.write({"README.md": "typed while thinking\n"})
    box.git("commit", "-qm", "mine", "README.md")
    head = box.git("rev-parse", "HEAD")
    time.sleep(5.3)
    shutil.rmtree(box.project / "notes")
    end(box, "rm -rf notes", "call", duration_ms=20)
    undo(box)
    assert (text(box, "README.md"), box.git("rev-parse", "HEAD")) == ("typed while thinking\n", head)
    assert text(box, "notes/plan.md") == "# Only here\n"


@pytest.mark.parametrize("other", [{"session": "s2"}, {"agent_id": "helper"}])
@pytest.mark.parametrize("has_ended", [True, False])
def test_anothers_writes_during_a_slow_call_stay(box, other, has_ended):
    box.bash("slow", tool_use_id="slow")
    for name in ("theirs.py", "src/util.py"):
        call = {"file_path": str(box.project / name)}
        box.call("Write", call, tool_use_id=name, **other)
        box.write({name: "theirs\n"})
        if has_ended or name == "theirs.py":
            box.hook(box.payload("Write", call, hook_event_name="PostToolUse", tool_use_id=name, **other))
    box.write({"docs/guide.md": "by the slow call\n"})
    end(box, "slow", "slow")
    slow = next(operation for operation in history(box).operations if operation.command == "slow")
    plan = undo(box, slow.id, command="restore")
    assert [text(box, name) for name in ("theirs.py", "src/util.py", "docs/guide.md")] == [
        *["theirs\n"] * 2,
        "# Guide\n",
    ]
    assert "keep     theirs.py (someone else changed it)" in plan.partition("Left as it is:")[2]
    assert "replace  docs/guide.md" in plan.partition("Changed while the call ran")[2]


def test_anothers_commit_during_a_slow_call_stays(box):
    box.bash("slow", tool_use_id="slow")
    carry_out(box, "git commit -qam theirs", session="s2")
    head = box.git("rev-parse", "HEAD")
    box.write({"made.txt": "x\n"})
    end(box, "slow", "slow")
    undo(box, "--session", "s1")
    assert (box.git("rev-parse", "HEAD"), box.git("status", "--short")) == (head, "?? notes/\n")


def test_a_file_that_another_wrote_and_the_call_then_deleted_comes_back_as_they_wrote_it(box):
    box.bash("slow", tool_use_id="slow")
    carry_out(box, "echo theirs >> notes/plan.md", session="s2")
    (box.project / "notes/plan.md").unlink()
    end(box, "slow", "slow")
    undo(box)
    assert text(box, "notes/plan.md") == "# Only here\ntheirs\n"


def test_a_typed_command_acts_on_its_own_session(box):
    carry_out(box, "echo b > b.txt", session="B")
    carry_out(box, "echo a > a.txt", session="A")
    assert "In session A" in box.cli("undo", "--turn", "--dry-run").stdout
    assert "In session B" in box.cli("undo", "--turn", "--dry-run", "--session", "B").stdout
    type_in(box, "/guard undo --turn --yes", session="B")
    assert [(box.project / name).exists() for name in ("a.txt", "b.txt")] == [True, False]
    assert "Nothing to redo" in type_in(box, "/guard redo --yes", session="A")
    assert "--session all" in type_in(box, "/guard undo --yes", session="B")


def test_a_file_that_the_user_saved_during_a_call_is_not_scratch(box):
    prompt(box)
    carry_out(box, "git stash -qu")
    unseen(box, "echo 'an idea' > IDEAS.md")
    verdict, message = box.bash("git clean -fd")
    assert (verdict, "[git.clean-force]" in message, "IDEAS.md" in message) == ("ask", True, True)


@pytest.mark.parametrize("command", ["job&echo ok", "job & echo ok", "(job &)", "setsid job", "sh -c 'job&'"])
def test_what_a_job_deletes_later_is_recorded(box, command):
    carry_out(box, command, run="true")
    shutil.rmtree(box.project / "notes")
    assert "notes/plan.md" in box.bash("ls")[1]
    undo(box)
    assert text(box, "notes/plan.md") == "# Only here\n"


def test_what_goes_after_the_turn_is_nobodys_loss_but_can_be_named(box):
    carry_out(box, "job &", run="true")
    event(box, "Stop", stop_hook_active=False)
    shutil.rmtree(box.project / "notes")
    assert (prompt(box), open_calls(box)) == ({}, [])
    undo(box)
    assert not (box.project / "notes").exists()
    undo(box, "notes")
    assert text(box, "notes/plan.md") == "# Only here\n"


def test_a_loss_found_at_the_turns_end_is_told_with_the_next_prompt(box):
    box.bash("tool")
    shutil.rmtree(box.project / "notes")
    assert event(box, "Stop", stop_hook_active=False) == ""
    assert "notes/plan.md" in prompt(box)["systemMessage"]
    assert prompt(box) == {}


@pytest.mark.parametrize(
    "command", ["mv data/raw.csv data/train.csv", "tool", "mv data moved", "mv data/raw.csv README.md"]
)
def test_what_is_too_large_to_save_is_renamed_back(box, command):
    box.write({"policy.json": CAP}, under=box.guard_home)
    box.write({"data/raw.csv": os.urandom(2 << 20), "data/node_modules/x/index.js": "x"})
    program(box, "tool", "mv data/raw.csv data/train.csv")
    before = tree(box.project)
    carry_out(box, command)
    after = tree(box.project)
    assert "rename" in undo(box)
    assert tree(box.project) == before
    undo(box, command="redo")
    assert tree(box.project) == after


def test_a_turn_of_renames_and_edits_goes_back(box):
    box.write({"web/node_modules/x/index.js": "x", "web/main.js": "one\n"})
    prompt(box)
    before = tree(box.project)
    for command in ("echo two >> web/main.js", "mv web site", "echo three >> site/main.js", "mv site front"):
        carry_out(box, command)
    undo(box, "--turn")
    assert tree(box.project) == before


@pytest.mark.parametrize("command", ["gzip data/raw.csv", "tool"])
def test_an_archive_stays_if_its_source_cannot_come_back(box, command):
    box.write({"policy.json": CAP}, under=box.guard_home)
    box.write({"data/raw.csv": os.urandom(2 << 20)})
    program(box, "tool", "tar cf data/raw.csv.gz data/raw.csv; rm data/raw.csv")
    carry_out(box, command)
    after = tree(box.project)
    done = box.cli("undo", "--yes")
    assert (done.returncode, tree(box.project)) == (1, after)
    assert "data/raw.csv.gz (it may be the only copy of data/raw.csv" in done.stdout


def test_a_moved_file_stays_if_its_old_place_is_taken(box):
    carry_out(box, "mv notes/plan.md plan.md")
    box.write({"notes/plan.md": "a new plan\n"})
    box.cli("undo", "--yes")
    assert (text(box, "plan.md"), text(box, "notes/plan.md")) == ("# Only here\n", "a new plan\n")


@pytest.mark.parametrize("command", ["tool", 'mv "$(cat ~/name)" thesis.txt', "mv ~/Documents/thesis.txt ."])
def test_a_file_that_was_moved_in_is_never_the_one_that_goes(box, command):
    program(box, "tool", "mv ~/Documents/thesis.txt .")
    box.write({"name": f"{box.home}/Documents/thesis.txt"}, under=box.home)
    carry_out(box, command)
    box.cli("undo", "--yes")
    assert [path.read_text() for path in box.home.rglob("thesis.txt")] == ["Introduction\n"]


def test_an_undone_edit_is_built_again(box):
    box.write({"Makefile": "dist/out: src/util.py\n\tcp src/util.py dist/out\n"})
    write_tool(box, "src/util.py", "rate = 2\n", tool="Edit")
    box.run("make", check=True)
    time.sleep(0.02)
    undo(box)
    box.run("make", check=True)
    assert text(box, "dist/out") == "rate = 1\n"


def test_old_data_does_not_cost_a_notebook_its_place(box):
    box.write({"policy.json": CAP}, under=box.guard_home)
    notebook = "cell\n" * 60_000
    box.write({f"data/images/{n}.png": os.urandom(20_000) for n in range(80)} | {"study.ipynb": notebook})
    box.age()
    assert "guard undo" in unseen(box, ": > study.ipynb")
    undo(box)
    assert text(box, "study.ipynb") == notebook
    assert json.loads(box.cli("status", "--json").stdout)["uncovered"] == []


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("data/runs/a/out/model.safetensors", "rm -rf data"),
        ("node_modules/.cache/dev.sqlite", "git clean -fdx"),
        ("__pycache__/notes.db", "git clean -fdx"),
        (".venv/.env", "rm -rf .venv"),
    ],
)
def test_what_is_precious_is_work_in_a_cache_too(box, name, command):
    box.write({name: "precious\n"})
    assert carry_out(box, command) == ("ask", "")
    undo(box)
    assert text(box, name) == "precious\n"


def test_weights_past_the_cap_are_not_promised(box):
    box.write({"policy.json": CAP}, under=box.guard_home)
    box.write({"data/runs/a/out/model.safetensors": bytes(2 << 20)})
    assert "Reversible: partly" in box.bash("rm -rf data")[1]


@pytest.mark.parametrize(
    "name", ["node_modules/pad/test/fixture.db", "node_modules/.cache/server.pem", ".mypy_cache/a.db"]
)
def test_what_tools_keep_in_their_caches_is_not(box, name):
    box.write({name: "x"})
    assert box.check("rm -rf node_modules .mypy_cache").verdict == "allow"


def test_a_repository_in_a_cache_comes_back(box):
    script = "mkdir -p node_modules/fork; cd node_modules/fork; git init -q; echo x > x; git add x; git commit -qm x"
    box.run("sh", "-ec", script, check=True)
    carry_out(box, "git clean -ffdx")
    undo(box)
    assert box.git("log", "--format=%s", cwd=box.project / "node_modules/fork") == "x\n"


def test_every_call_without_a_checkpoint_is_told(box):
    box.write({"snapshots/content": "in the way"}, under=box.guard_home)
    for _ in range(2):
        verdict, message = box.bash("npm test")
        assert (verdict, "This call cannot be undone" in message) == ("warn", True)


def test_an_emptied_checkpoint_is_told(box):
    box.bash("tool", tool_use_id="call")
    (marker,) = open_calls(box)
    os.truncate(marker, 0)
    assert "could not be recorded" in end(box, "tool", "call")
    assert open_calls(box) == []


@pytest.mark.parametrize("way", ["/proc", "lsof"])
def test_a_log_is_not_touched_under_its_writer(box, monkeypatch, way):
    code = "log = open('server.txt', 'a', buffering=1)\nfor line in sys.stdin: log.write(line); print(flush=True)"
    with subprocess.Popen(python(code), cwd=box.project, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def serve():
            server.stdin.write(b"served\n")
            server.stdin.flush()
            server.stdout.readline()

        serve()
        if way == "lsof":  # as on macOS
            if not shutil.which("lsof"):
                pytest.skip("needs lsof")
            monkeypatch.setattr("guard.system.open_files._PROCESSES", "/nowhere")
        paths = [str(box.project / name) for name in ("server.txt", "README.md")]
        assert writers.open_for_writing(paths) == set(paths[:1])
        box.bash("codemod", tool_use_id="call")
        serve()
        box.write({"src/util.py": "changed\n"})
        end(box, "codemod", "call")
        assert "server.txt (a running program keeps writing it" in undo(box)
        serve()
        server.stdin.close()
    assert (text(box, "server.txt"), text(box, "src/util.py")) == ("served\n" * 3, "rate = 1\n")


def test_no_command_reads_another_projects_log(box):
    carry_out(box, "echo x > ~/other-project/x", cwd=str(box.home / "other-project"), session="s2")
    (log,) = box.guard_home.glob("snapshots/logs/*")
    log.write_text("damaged\n")
    unseen(box, "rm -r notes")
    for arguments in (["history"], ["diff"], ["restore"], ["undo", "--yes"], ["redo", "--yes"]):
        done = box.cli(*arguments)
        assert (done.returncode, done.stderr) == (0, "")
    assert store(box).totals().count > 0
