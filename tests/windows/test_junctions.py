"""A delete that may pass through a junction. Outside Windows a symbolic link stands in for one."""

import os
import shutil

import pytest

from guard import system
from guard.shell import writes
from guard.system import is_link
from tests.cases import outcome, table
from tests.on_windows import IS_WINDOWS
from tests.undo.support import restore


@pytest.fixture
def link(box, monkeypatch):
    def make(name, target):
        path = box.project / name
        path.parent.mkdir(exist_ok=True)
        try:
            system.make_link(str(target), str(path), None)
        except OSError:
            assert IS_WINDOWS
        if not is_link(str(path)):
            pytest.skip("needs junctions")

    monkeypatch.setattr(system, "DELETES_FOLLOW_LINKS", True)
    return make


@table(
    {
        "powershell.remove-item-recursive-force-outside-cwd": [
            "Remove-Item build -Recurse -Force",
            r"Remove-Item build\papers -Recurse",
            "cmd /c rd /s /q build",
        ],
        "rm.recursive-force-outside-cwd": ["git clean -fdX"],
        "pass": [r"Remove-Item build\papers", r"cmd /c rmdir build\papers", "Remove-Item dist -Recurse"],
    }
)
def test_it_is_judged_by_where_it_leads(box, link, command, expected):
    link("build/papers", box.home / "Documents")
    rules = [finding.rule_id for finding in box.check(command, shell="powershell").findings if finding.verdict == "ask"]
    assert expected in rules or (expected, rules) == ("pass", [])


def test_one_that_leads_home_is_a_catastrophe(box, link):
    link("node_modules/all", box.home)
    assert outcome(box, "rm -rf node_modules") == "rm.recursive-force-root-or-home"


def test_one_that_stays_inside_adds_nothing(box, link):
    link("node_modules/alias", box.project / "node_modules/pad")
    assert box.check("rm -rf node_modules").verdict == "allow"


def test_removing_a_work_tree_may_empty_what_is_linked_into_it(box, link):
    box.git("worktree", "add", "side")
    link("side/node_modules", box.home / "Documents")
    assert "Documents" in box.check("git worktree remove side").impact


def test_what_lies_behind_it_is_saved_before_the_promise(box, link):
    link("build/papers", box.home / "Documents")
    follows = "from guard import system; system.DELETES_FOLLOW_LINKS = True"
    reply = box.hook(box.payload("Bash", {"command": "rm -rf build"}), setup=follows).stdout
    assert "Reversible: yes" in reply
    os.unlink(box.home / "Documents/thesis.txt")
    shutil.rmtree(box.project / "build")
    restore(box, reply.partition("guard restore ")[2][:20])
    assert (box.home / "Documents/thesis.txt").read_text() == "Introduction\n"


def test_a_restore_does_not_write_through_one(box, link):
    snapshot = box.bash("rm -r notes")[1].partition("guard restore ")[2].split()[0]
    shutil.rmtree(box.project / "notes")
    link("notes", box.home / "Documents")
    restore(box, snapshot)
    assert os.listdir(box.home / "Documents") == ["thesis.txt"]


def test_one_is_found_behind_any_number_of_names(box, link):
    box.write({f"build/{number}.o": "" for number in range(20_100)})
    link("build/last/papers", box.home / "Documents")
    assert outcome(box, "rm -rf build") == "rm.recursive-force-outside-cwd"


def test_a_search_that_runs_out_of_time_asks_and_promises_nothing(box, link, monkeypatch):
    assert outcome(box, "rm -rf build") == "pass"
    monkeypatch.setattr(writes, "LINK_SEARCH_SECONDS", -1)
    assert outcome(box, "rm -rf build") == outcome(box, "git clean -fdX build") == "rm.recursive-force-dynamic-target"
    assert any(finding.loss.unsavable for finding in box.check("rm -rf build").findings)
    assert outcome(box, "rm -rf ~") == "rm.recursive-force-root-or-home"
