"""`guard undo`, `restore`, `backup` and `repair`, as a user runs them."""

import json
import shlex
import shutil

import pexpect
import pytest
from click.testing import CliRunner

from guard.cli import main
from tests.on_windows import remove_tree
from tests.undo.support import (
    carry_out,
    collect_garbage,
    git_state,
    ids,
    program,
    python,
    save,
    saved,
    tree,
)

POLICY = '{"version": 1, "protected_paths": ["~/Documents", "docs/*.md"]}'


@pytest.fixture
def guard(box, monkeypatch):
    def run(*args, status=0, cwd=box.project, answer=None):
        monkeypatch.chdir(cwd)
        result = CliRunner().invoke(main, args, env=box.env, input=answer, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def lost(box):
    box.write({"notes/deep/more.md": "more"})
    snapshot_id = save(box, box.project / "notes", command="rm -rf notes")
    shutil.rmtree(box.project / "notes")
    return snapshot_id


def test_the_list_is_newest_first_with_time_command_and_size(box, guard, lost):
    newer = save(box, box.project / ".env", command="rm .env \x1b[2J")
    header, first, second = guard("restore").splitlines()
    assert header.split() == ["ID", "Time", "Size", "Holds", "Command"]
    assert (first.startswith(newer), first.endswith("rm .env \\x1b[2J")) == (True, True)
    assert second.split()[3:] == ["16", "bytes", "2", "files", "rm", "-rf", "notes"]
    assert [row["id"] for row in json.loads(guard("restore", "--json"))] == [newer, lost]


def test_nothing_changes_without_a_yes(box, guard, lost):
    assert "--yes" in guard("undo", status=1)
    assert "create   notes/plan.md" in guard("undo", answer="n\n", status=1)
    assert "create   notes/plan.md" in guard("restore", lost, "--dry-run", "--yes")
    assert not (box.project / "notes").exists()
    guard("undo", answer="y\n")
    assert (box.project / "notes/plan.md").exists()


def test_a_terminal_is_asked(box, lost):
    program, *args = python("import guard.__main__")
    terminal = pexpect.spawn(program, [*args, "undo"], cwd=box.project, env=box.env)
    terminal.expect_exact("Make 4 changes? [y/N]")
    terminal.sendline("y")
    terminal.expect_exact("Restored 4 items")
    terminal.close()
    assert (box.project / "notes/plan.md").exists()


@pytest.mark.parametrize("path", ["../notes/deep", "notes/deep/", "~/app/notes/deep/more.md"])
def test_chosen_paths_are_restored_alone(box, guard, lost, path):
    guard("restore", lost[-4:], path, "--yes", cwd=box.project / "src")
    assert set(tree(box.project / "notes")) == {"deep", "deep/more.md"}


def test_mistakes_name_the_fix(guard, lost):
    assert "guard restore --all" in guard("restore", "../../policy", status=1)
    assert "does not hold src" in guard("restore", lost, "src", status=1)


def test_undo_passes_over_what_was_never_lost_and_other_projects(box, guard, lost):
    save(box, box.project / ".env")
    assert "Nothing to undo" in guard("undo", "--yes", cwd=box.home / "other-project")
    assert "Nothing to undo" in guard("undo", "--yes", cwd=box.home)
    assert lost in guard("undo", "--yes", cwd=box.project / "src")


def test_undo_walks_back_and_each_step_can_be_taken_back(box, guard):
    plan = box.project / "notes/plan.md"
    for text in ("second", "third"):
        program(box, text, f"printf {text} > {plan}")
        carry_out(box, text)
    safety = guard("undo", "--yes").split()[-1]
    assert plan.read_text() == "second"
    guard("undo", "--yes")
    assert "Nothing to undo" in guard("undo", "--yes")
    assert plan.read_text() == "# Only here\n"
    guard("restore", safety, "--yes")
    assert plan.read_text() == "third"


def test_files_return_after_the_project_folder_is_gone(box, guard, lost):
    remove_tree(box.project)
    assert lost in guard("restore", cwd=box.home)
    guard("restore", lost, "--yes", cwd=box.home)
    assert (box.project / "notes/plan.md").read_text() == "# Only here\n"


def test_a_folder_that_became_a_link_is_not_written_through(box, guard, lost):
    (box.project / "notes").symlink_to(box.home / "Documents")
    before = tree(box.home / "Documents")
    assert "its target is left alone" in guard("restore", lost, "--yes")
    assert not (box.project / "notes").is_symlink()
    assert tree(box.home / "Documents") == before


def test_a_file_that_became_a_link_is_replaced_and_its_target_kept(box, guard, lost):
    (box.project / "notes").mkdir()
    (box.project / "notes/plan.md").symlink_to(box.home / "Documents/thesis.txt")
    guard("restore", lost, "--yes")
    assert (box.home / "Documents/thesis.txt").read_text() == "Introduction\n"
    assert (box.project / "notes/plan.md").read_text() == "# Only here\n"


def test_a_folder_in_a_files_place_is_kept(box, guard, lost):
    box.write({"notes/plan.md/new": "new work"})
    assert "notes/plan.md: a folder" in guard("restore", lost, "--yes", status=1)
    assert (box.project / "notes/plan.md/new").exists()


def test_backup_holds_protected_assets_and_unsaved_work(box, guard):
    files = {".guard/policy.json": POLICY, "dotfiles/claude.json": "{}", ".claude/projects/chat.jsonl": "{}"}
    box.write(files, under=box.home)
    (box.home / ".claude/settings.json").symlink_to("../dotfiles/claude.json")
    guard("backup")
    (snapshot_id,) = ids(box)
    assert {entry.path.removeprefix(f"{box.home}/") for entry in saved(box, snapshot_id)} == {
        *(".guard/policy.json", ".claude/settings.json", "dotfiles/claude.json", "Documents/thesis.txt"),
        *(f"app/{name}" for name in ("docs/guide.md", ".env", "data/app.sqlite", "notes/plan.md", "src/app.py")),
    }


def test_backup_holds_the_index_stashes_and_unpushed_branches(box, guard):
    box.git("add", "src/app.py")
    before = git_state(box)
    guard("backup")
    box.run("sh", "-c", "git reset --hard; git stash clear; git branch -D feature", check=True)
    collect_garbage(box)
    guard("undo", "--yes")
    assert git_state(box) == before


def test_an_incomplete_backup_fails_and_says_why(box, guard):
    box.write({".guard/policy.json": '{"version": 1, "backup": {"max_snapshot_mb": 1}}'}, under=box.home)
    box.write({"video.raw": bytes(2 << 20)})
    assert "video.raw not saved (over the 1 MB size cap)" in guard("backup", status=1)


def test_repair_changes_nothing_and_its_advice_works(box, guard):
    box.write({".guard/policy.json": POLICY, ".claude/settings.json": '{"model": "x"}'}, under=box.home)
    assert "No problems" in guard("repair")
    guard("backup")
    sound = tree(box.home / ".claude"), tree(box.home / "Documents"), tree(box.project)
    box.write({".claude/settings.json": '{"model": ', "app/docs/guide.md": ""}, under=box.home)
    save(box, box.home / ".claude/settings.json")  # a newer copy, but of the damage
    shutil.rmtree(box.home / "Documents")
    broken = tree(box.home)
    faults = json.loads(guard("repair", "--json", status=1))
    assert "~/.claude/settings.json is damaged: not valid JSON" in guard("repair", status=1)
    assert (len(faults), tree(box.home)) == (3, broken)
    for fault in faults:
        guard(*shlex.split(fault["fix"])[1:], "--yes")
    assert (tree(box.home / ".claude"), tree(box.home / "Documents"), tree(box.project)) == sound
    assert "No problems" in guard("repair")


def test_repair_turns_to_git_when_nothing_is_saved(box, guard):
    box.write({".guard/policy.json": '{"version": 1, "protected_paths": ["README.md"]}'}, under=box.home)
    (box.project / "README.md").unlink()
    (fault,) = json.loads(guard("repair", "--json", status=1))
    box.run(*shlex.split(fault["fix"]), check=True)
    assert "No problems" in guard("repair")


def test_repair_finds_a_corrupt_object(box, guard, lost):
    (box.guard_home / "snapshots/content" / saved(box, lost)[0].digest).write_text("rot")
    assert f"is corrupt or missing; needed by {lost}" in guard("repair", status=1)
