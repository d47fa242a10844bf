"""Checkpoints and undo on Windows, with Python standing in for a program that Guard cannot read."""

import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from tests.on_windows import only_on_windows
from tests.undo.support import assert_sound, git_state, open_calls, tree, undo

pytestmark = only_on_windows
ODD_BYTES = b"one\r\ntwo\n\x1a\x00three\r"  # text mode would change the line ends, and stop at Ctrl+Z


@contextmanager
def during(box, command="mystery.exe", **fields):
    call = box.payload("PowerShell", {"command": command}, **fields)
    assert '"deny"' not in box.hook(call).stdout
    yield
    box.hook(call | {"hook_event_name": "PostToolUse"})


@contextmanager
def held(path, mode):
    code = f"import sys; file = open({str(path)!r}, {mode!r}); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        yield


def test_what_a_program_destroys_comes_back_byte_for_byte(box):
    box.git("config", "core.autocrlf", "true")
    (box.project / "docs/guide.md").unlink()
    box.git("checkout", "docs")
    box.write({"notes/plan é.md": ODD_BYTES, "notes/locked.txt": "read-only\r\n"})
    os.chmod(box.project / "notes/locked.txt", stat.S_IREAD)
    before = tree(box.project)
    assert before["docs/guide.md"][1] == b"# Guide\r\n"
    with during(box):
        os.chmod(box.project / "notes/locked.txt", stat.S_IWRITE)
        shutil.rmtree(box.project / "notes")
        (box.project / "docs/guide.md").unlink()
        box.write({"src/app.py": "", "made.txt": "new\n"})
    after = tree(box.project)
    undo(box)
    assert tree(box.project) == before
    undo(box, command="redo")
    assert tree(box.project) == after


@pytest.mark.parametrize("command", ["git reset --hard", "git clean -fd", "git branch -D feature", "git stash drop"])
def test_gits_discards_come_back(box, command):
    box.git("add", "src/app.py")
    before = tree(box.project), git_state(box)
    with during(box, command):
        box.run(*command.split(), check=True)
    undo(box)
    assert (tree(box.project), git_state(box)) == before


def test_a_deleted_repository_comes_back(box):
    inner = box.project / "vendor/lib"
    box.git("clone", "--quiet", box.project, inner)
    head = box.git("rev-parse", "HEAD", cwd=inner)
    with during(box):
        box.run("cmd", "/c", "rd", "/s", "/q", "vendor", check=True)
    undo(box)
    assert box.git("rev-parse", "HEAD", cwd=inner) == head and box.git("status", "--short", cwd=inner) == ""


@pytest.mark.parametrize(("mode", "why"), [("rb", "another program has it open"), ("ab", "keeps writing it")])
def test_a_file_that_is_held_open_is_reported_and_left(box, mode, why):
    with during(box):
        box.write({"src/app.py": "wrecked\n"})
        (box.project / "notes/plan.md").unlink()
    with held(box.project / "src/app.py", mode):
        done = box.cli("undo", "--yes")
    assert why in done.stdout + done.stderr
    assert (box.project / "src/app.py").read_text() == "wrecked\n" and (box.project / "notes/plan.md").exists()
    assert sorted(os.listdir(box.project / "src")) == ["app.py", "util.py"]
    undo(box, r"src\app.py")
    assert "cart" in (box.project / "src/app.py").read_text()


def test_rows_return_to_a_database_that_is_open(box):
    with closing(sqlite3.connect(box.project / "data/app.sqlite", isolation_level=None)) as server:
        with during(box):
            server.execute("DROP TABLE orders")
        undo(box)
        assert server.execute("SELECT * FROM orders").fetchall() == [(1,)]


def test_sessions_at_once_share_the_store(box):
    def work(number):
        for turn in range(3):
            with during(box, session=f"s{number}"):
                box.write({f"notes/{number}.md": f"{turn}\n"})

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, range(3)))
    changed = {path for operation in assert_sound(box) for path in operation.touched}
    assert changed == {f"{box.project}/notes/{number}.md" for number in range(3)} and not open_calls(box)
