"""What differs on a Mac or with a newer git, as far as Linux can show it."""

import os
import sys

import pytest

from guard import system
from guard.install import launcher
from tests.cases import outcome
from tests.undo.support import carry_out, undo, unseen


@pytest.mark.parametrize("target", [".git/reftable", ".git/reftable/*"])
def test_the_reftable_is_vital(box, target):
    box.write({".git/reftable/tables.list": "0x01.ref\n"})
    assert outcome(box, f"rm -rf {target}") == "rm.git-metadata"


def test_a_file_that_git_knows_by_another_case_is_not_taken_for_saved(box):
    box.git("config", "core.ignoreCase", "true")
    (box.project / "src/app.py").rename(box.project / "src/App.py")
    assert outcome(box, "rm src/App.py") == "rm.unsaved-work"


@pytest.mark.parametrize(("platform", "expected"), [("darwin", "file.overwrite-unsaved"), ("linux", "pass")])
def test_a_trailing_slash_means_the_content_to_bsd_cp(box, monkeypatch, platform, expected):
    box.write({"docs/plan.md": "another\n"})
    monkeypatch.setattr(system, "HAS_GNU_TOOLS", platform == "linux")
    assert outcome(box, "cp -R docs/ notes") == expected


def test_a_shim_with_no_git_behind_it_is_no_answer(box):
    box.write({"shim/git": "#!/bin/sh\necho 'xcrun: error: invalid active developer path' >&2\nexit 1\n"})
    (box.project / "shim/git").chmod(0o755)
    box.extra_env["PATH"] = f"{box.project}/shim:{os.environ['PATH']}"
    assert "git.stash-clear" in box.bash("git stash clear")[1]


def test_the_launcher_names_homebrews_lasting_link(tmp_path, monkeypatch):
    link = tmp_path / "opt/python@3.13/bin/python3.13"
    link.parent.mkdir(parents=True)
    link.touch()
    monkeypatch.setattr(sys, "_base_executable", f"{tmp_path}/Cellar/python@3.13/3.13.1/bin/python3.13")
    assert launcher._lasting_python() == str(link)


def test_an_undo_leaves_jujutsus_store(box):
    box.write({".jj/.gitignore": "/*\n", ".jj/repo/op_heads/old": "1\n"})
    unseen(box, "mv .jj/repo/op_heads/old .jj/repo/op_heads/new; rm notes/plan.md")
    undo(box)
    assert (box.project / "notes/plan.md").exists()
    assert os.listdir(box.project / ".jj/repo/op_heads") == ["new"]


def test_deleting_jujutsus_store_is_not_called_reversible_unless_it_is(box):
    box.write({".jj/.gitignore": "/*\n", ".jj/repo/op_heads/old": "1\n"})
    assert "Reversible: yes" in box.bash("rm -rf .jj")[1]
    carry_out(box, "rm -rf .jj")
    undo(box)
    assert (box.project / ".jj/repo/op_heads/old").read_text() == "1\n"
