"""The real hook judges a command, the command really runs, and `guard undo` brings everything back."""

import os

import pytest

from tests.on_windows import remove_tree
from tests.undo.support import ODD_NAMES, collect_garbage, git_state, guarded_run, ids, saved, store, tree, undo


def state(box):
    return tree(box.project), git_state(box)


def has_object(box, sha):
    return box.run("git", "cat-file", "-e", sha).returncode == 0


def commit(box, name, text="new\n"):
    box.write({name: text})
    box.git("add", "--", name)
    box.git("commit", "-m", f"Add {name}", "--", name)
    return box.git("rev-parse", "HEAD").strip()


def test_a_deleted_folder_returns_with_odd_names_modes_and_links(box):
    box.write({f"notes/{name}": os.fsencode(name) + b"\0\xff" for name in ODD_NAMES} | {"notes/a/b/run": "#!/bin/sh\n"})
    notes = box.project / "notes"
    (notes / "a/b/run").chmod(0o750)
    (notes / "empty").mkdir(mode=0o700)
    (notes / "link").symlink_to("../src")
    (notes / "dangling").symlink_to(os.fsdecode(b"no\xffwhere"))
    before, written = state(box), (notes / "plan.md").stat().st_mtime_ns
    guarded_run(box, "rm -rf notes")
    assert not notes.exists()
    undo(box)
    assert state(box) == before
    assert (notes / "plan.md").stat().st_mtime_ns > written
    assert "Nothing to undo" in undo(box)


def test_a_deleted_tracked_folder_returns_whole_though_only_the_edit_was_saved(box):
    before = state(box)
    snapshot_id = guarded_run(box, "rm -rf src")
    assert [entry.path for entry in saved(box, snapshot_id)] == [str(box.project / "src/app.py")]
    undo(box)
    assert state(box) == before


@pytest.mark.parametrize(
    "command",
    ["rm -rf src/*", "rm src/app.py src/util.py", "find . -name '*.md' -delete", "mv src/app.py notes/plan.md"],
)
def test_what_went_along_with_the_unsaved_work_returns_too(box, command):
    before = state(box)
    guarded_run(box, command)
    undo(box)
    assert state(box) == before


def test_a_tracked_file_is_not_checked_out_through_a_link_or_over_new_work(box):
    snapshot_id = guarded_run(box, "rm -r notes docs src/util.py")
    (box.project / "docs").symlink_to(box.home / "Documents")
    box.write({"src/util.py": "written since\n"})
    assert snapshot_id in box.cli("undo", "--yes").stdout
    assert os.listdir(box.home / "Documents") == ["thesis.txt"]
    assert (box.project / "src/util.py").read_text() == "written since\n"
    assert (box.project / "notes/plan.md").exists()


def test_a_hard_reset_returns_staged_and_unstaged_edits_apart(box):
    box.write(dict.fromkeys(ODD_NAMES, "staged, new\n") | {"src/util.py": "staged\n", "README.md": "only staged\n"})
    box.git("--literal-pathspecs", "add", "--", "src/util.py", "README.md", *ODD_NAMES)
    box.write({"src/util.py": "edited again\n", ODD_NAMES[2]: "edited again\n"})
    box.git("mv", "docs/guide.md", "docs/manual.md")
    before = state(box)
    guarded_run(box, "git reset --hard", "git.reset-hard")
    collect_garbage(box)
    assert (box.project / "src/util.py").read_text() == "rate = 1\n"
    undo(box)
    assert state(box) == before


@pytest.mark.parametrize("command", ["git checkout .", "git restore src", "git checkout -f feature"])
def test_discarded_edits_return(box, command):
    edited = (box.project / "src/app.py").read_bytes()
    guarded_run(box, command)
    assert (box.project / "src/app.py").read_bytes() != edited
    undo(box)
    assert (box.project / "src/app.py").read_bytes() == edited


def test_clean_returns_all_but_dependencies_and_caches(box):
    box.write(dict.fromkeys(ODD_NAMES, "untracked"))
    regenerable = (".venv", "__pycache__", "node_modules")
    before = {name: facts for name, facts in tree(box.project).items() if not name.startswith(regenerable)}
    guarded_run(box, "git clean -fdx")
    assert not (box.project / ".env").exists()
    undo(box)
    assert tree(box.project) == before


def test_cleared_stashes_return_in_order_after_gc(box):
    box.git("stash", "push", "--include-untracked", "-m", "second thoughts")
    before, sha = state(box), box.git("rev-parse", "stash").strip()
    guarded_run(box, "git stash clear", "git.stash-clear")
    collect_garbage(box)
    assert not has_object(box, sha)
    undo(box)
    assert state(box) == before
    box.git("stash", "pop")
    assert (box.project / "notes/plan.md").read_text() == "# Only here\n"


def test_a_deleted_branch_returns_after_gc(box):
    before, sha = state(box), box.git("rev-parse", "feature").strip()
    guarded_run(box, "git branch -D feature")
    collect_garbage(box)
    assert not has_object(box, sha)
    undo(box)
    assert state(box) == before
    box.git("fsck", "--full")


def test_a_branch_outlives_the_project_folder(box):
    sha = box.git("rev-parse", "feature").strip()
    snapshot_id = guarded_run(box, "git branch -D feature")
    remove_tree(box.project)
    refused = box.cli("restore", snapshot_id, "--yes", cwd=box.home)
    assert refused.returncode == 1
    assert "clone it there" in refused.stderr
    box.git("clone", box.root / "origin.git", box.project, cwd=box.home)
    undo(box)
    assert box.git("rev-parse", "feature").strip() == sha


@pytest.mark.parametrize("remote", [True, False])
def test_a_reset_branch_returns_with_its_files_and_edits(box, remote):
    if not remote:
        box.git("remote", "remove", "origin")
    sha = commit(box, "src/new.py")
    before = state(box)
    guarded_run(box, "git reset --hard HEAD~1", "git.reset-hard")
    collect_garbage(box)
    assert not has_object(box, sha)
    undo(box)
    assert state(box) == before


def test_a_branch_reset_sideways_moves_back(box):
    commit(box, "src/new.py")
    before = state(box)
    guarded_run(box, "git reset --hard feature")
    undo(box)
    assert state(box) == before


def test_a_detached_head_moves_back(box):
    box.git("checkout", "--detach")
    sha = commit(box, "src/new.py")
    before = state(box)
    guarded_run(box, "git reset --hard HEAD~1")
    undo(box)
    assert (state(box), box.git("rev-parse", "HEAD").strip()) == (before, sha)


def test_commits_made_since_a_reset_keep_their_branch(box):
    lost = commit(box, "src/new.py")
    guarded_run(box, "git reset --hard HEAD~1")
    since = commit(box, "src/other.py")
    assert f"restored/main-{lost[:7]}" in undo(box)
    assert box.git("rev-parse", "main", f"restored/main-{lost[:7]}").split() == [since, lost]


def test_a_new_file_in_the_way_of_a_branch_is_left_alone(box):
    lost = commit(box, "src/new.py")
    guarded_run(box, "git reset --hard HEAD~1")
    box.write({"src/new.py": "written since\n"})
    done = box.cli("undo", "--yes")
    assert (done.returncode, "src/new.py: later edits conflict with it" in done.stderr) == (1, True)
    assert (box.project / "src/new.py").read_text() == "written since\n"
    assert box.git("rev-parse", "main").strip() == lost


def test_a_force_push_is_partly_reversible_and_its_commits_return_locally(box):
    theirs = commit(box, "theirs.txt")
    box.git("push")
    box.git("reset", "--keep", "HEAD~1")
    commit(box, "ours.txt")
    verdict, message = box.bash("git push --force origin main")
    assert (verdict, "Reversible: partly" in message) == ("ask", True)
    box.git("push", "--force", "origin", "main")
    collect_garbage(box)
    assert not has_object(box, theirs)
    undo(box)
    assert box.git("rev-parse", f"restored/origin/main-{theirs[:7]}").strip() == theirs
    assert box.git("rev-parse", "origin/main") == box.git("rev-parse", "main")


def test_an_overwritten_env_returns_and_is_never_printed(box):
    (box.project / ".env").chmod(0o600)
    before = state(box)
    guarded_run(box, "cp .env.example .env")
    assert "hunter2" not in box.cli("restore").stdout + box.cli("undo", "--dry-run").stdout + undo(box)
    assert state(box) == before


def test_a_write_over_unsaved_work_is_saved(box):
    path = box.project / "notes/plan.md"
    verdict, message = box.call("Write", {"file_path": str(path), "content": "gone"})
    assert (verdict, "Reversible: yes" in message) == ("ask", True)
    path.write_text("gone")
    undo(box, "notes/plan.md")
    assert path.read_text() == "# Only here\n"


def test_a_dropped_table_returns_byte_for_byte(box):
    before = state(box)
    guarded_run(box, "sqlite3 data/app.sqlite 'DROP TABLE orders'")
    undo(box)
    assert state(box) == before


def test_a_protected_file_is_saved_before_a_write_is_refused(box):
    box.write({".guard/policy.json": '{"version": 1, "protected_paths": ["README.md"]}'}, under=box.home)
    assert box.call("Write", {"file_path": str(box.project / "README.md"), "content": ""})[0] == "deny"
    (snapshot_id,) = ids(box)
    assert [entry.path for entry in saved(box, snapshot_id)] == [str(box.project / "README.md")]


def test_saving_changes_nothing_in_the_repository(box):
    box.git("add", "src/app.py")
    before = tree(box.project), tree(box.project / ".git")
    assert "Reversible: yes" in box.bash("git reset --hard; git stash clear; git branch -D feature")[1]
    assert (tree(box.project), tree(box.project / ".git")) == before


def test_the_agent_cannot_read_a_saved_secret(box):
    (entry,) = saved(box, guarded_run(box, "rm .env"))
    copy = store(box).objects.path(entry.digest)
    assert box.bash(f"cat {copy}")[0] in ("ask", "deny")
    assert box.call("Read", {"file_path": copy})[0] in ("ask", "deny")


@pytest.mark.parametrize("command", ["git status", "rm -rf build", "rm -rf ~", "rm -rf /"])
def test_no_snapshot_is_taken_where_it_is_of_no_use(box, command):
    box.bash(command)
    assert ids(box) == []


@pytest.mark.parametrize(
    "command",
    ["rm -rf src notes", "git reset --hard", "git stash clear", "git branch -D feature", "git reset --hard HEAD~1"],
)
def test_what_is_missing_returns_although_no_end_was_reported(box, command):
    commit(box, "src/new.py")
    before = state(box)
    guarded_run(box, command, reported=False)
    undo(box)
    assert state(box) == before


@pytest.mark.parametrize(
    "command", ["rm -rf src", "cp .env.example .env", "git reset --hard HEAD~1", "git stash clear"]
)
def test_the_promise_holds_for_a_denied_call_that_the_user_ran(box, command):
    commit(box, "src/new.py")
    before = state(box)
    message = box.bash(command, permission_mode="dontAsk")[1]
    box.run("bash", "-c", command, check=True)
    collect_garbage(box)
    undo(box, message.partition("Reversible: yes, guard restore ")[2].split()[0], command="restore")
    assert state(box) == before
