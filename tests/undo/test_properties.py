"""Random trees come back exactly, however they were damaged."""

import os
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guard import system
from tests.on_windows import IS_WINDOWS, remove_tree
from tests.sandbox import HOME_FILES, Sandbox
from tests.undo.support import git_state, program, restore, save, tree, undo

NAMES = (
    st.binary(min_size=1, max_size=12)
    .map(lambda raw: os.fsdecode(raw.replace(b"/", b" ").replace(b"\0", b"\n")))
    .filter(lambda name: name.strip(". ") and not name.lower().startswith((".git", "git~")))
)
FILES = st.tuples(st.binary(max_size=200), st.sampled_from([0o400, 0o600, 0o644, 0o755]))
LEAVES = FILES | NAMES
if IS_WINDOWS:  # a link needs a privilege there, and a name is text
    NAMES, LEAVES = st.text("abé -[]'#%", min_size=1, max_size=12).filter(lambda name: name[-1] != " "), FILES
TREES = st.recursive(LEAVES, lambda inner: st.dictionaries(NAMES, inner, max_size=4), max_leaves=10)


def plant(path, node):
    """A dict is a folder, a string a link, and a pair a file with its mode."""
    if isinstance(node, dict):
        path.mkdir()
        for name, inner in node.items():
            plant(path / name, inner)
    elif isinstance(node, str):
        path.symlink_to(node)
    else:
        path.write_bytes(node[0])
        path.chmod(node[1])


def scratch(folder):
    box = Sandbox(Path(folder).resolve())
    box.write({".gitconfig": HOME_FILES[".gitconfig"], "app/keep": ""}, under=box.home)
    return box


@given(TREES, st.randoms(use_true_random=False))
def test_any_damage_is_restored_and_the_restore_can_be_taken_back(node, chance):
    with tempfile.TemporaryDirectory() as folder:
        box = scratch(folder)
        work = box.project / "work"
        plant(work, {"first": (b"1", 0o644), "rest": node})
        before, snapshot_id = tree(work), save(box, work)
        edited = []
        for path in sorted(work.rglob("*"), reverse=True):
            if chance.random() < 0.5:
                continue
            if path.is_dir() and not path.is_symlink():
                remove_tree(path)
                continue
            system.unlink(str(path))
            if chance.random() < 0.5:
                path.write_bytes(b"written since the snapshot" * 10)
                edited.append(path)
        edited = [path for path in edited if path.exists()]
        outcome = restore(box, snapshot_id)
        assert (outcome.failures, tree(work)) == ((), before)
        if edited:
            restore(box, outcome.safety_id)
            assert {path.read_bytes() for path in edited} == {b"written since the snapshot" * 10}


GIT_STEPS = (
    *("git add -A", "git add -A && git commit -qm x", "git commit -qam x", "git stash -q", "git stash -qu"),
    *("git stash drop -q", "git stash pop -q", "git reset -q", "git reset -q --hard", "git reset -q --hard HEAD~1"),
    *("git reset -q --soft HEAD~1", "git switch -qc b$RANDOM", "git switch -q main", "git checkout -q --detach"),
    *("git branch -qD side", "git tag t$RANDOM", "git clean -qfdx", "git merge -q side", "git rebase -q side"),
    "git reflog expire --expire-unreachable=now --all && git gc -q --prune=now",
)
FILE_STEPS = (
    *("mkdir -p $(dirname {0}) && echo {n} > {0}", "echo {n} >> {0}", "rm -rf {0}", "mv {0} {1}", "chmod +x {0}"),
    *("rm -rf {0} && ln -s {1} {0}", "rm -rf {0} && mkdir {0} && echo {n} > {0}/in", "git add -f {0}"),
)
PLACES = ("keep", "one", "two", "dir", "dir/one", "dir/sub/two", "local.secret", "ignored/one")


def random_script(chance, steps):
    lines = (chance.choice(GIT_STEPS if chance.random() < 0.4 else FILE_STEPS) for _ in range(steps))
    script = (line.format(*chance.sample(PLACES, 2), n=chance.random()) for line in lines)
    return "\n".join(line.replace("$RANDOM", str(chance.randrange(1000))) for line in script)


def whole_state(box):
    """Git keeps no empty folder, and neither does a checkpoint."""
    files = {name: facts for name, facts in tree(box.project).items() if facts[1] is not None}
    head = box.run("sh", "-c", "cat .git/HEAD .git/MERGE_HEAD .git/rebase-merge/onto").stdout
    return files, git_state(box), head


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 24))))
def test_undo_gives_the_state_before_an_unknown_program_and_redo_the_one_after(seed, tmp_path):
    chance, box = random.Random(seed), scratch(tmp_path)
    box.write({".gitignore": "*.secret\nignored/\n", "one": "1\n", "dir/one": "1\n"})
    start = "git init -q --template=; git add -A; git commit -qm 1; git switch -qc side; echo side > one"
    box.run(
        "bash", "-ec", f"{start}; git commit -qam 2; git switch -q main; git commit -q --allow-empty -m 3", check=True
    )
    box.run("bash", "-c", random_script(chance, 10))
    script = random_script(chance, 6)
    program(box, "tool", script)
    first, repository = whole_state(box), tree(box.project / ".git")

    assert box.bash("tool", tool_use_id="call") == ("allow", "")
    assert tree(box.project / ".git") == repository
    box.run("tool")
    second, repository = whole_state(box), tree(box.project / ".git")
    box.hook(box.payload("Bash", {"command": "tool"}, hook_event_name="PostToolUse", tool_use_id="call"))
    assert tree(box.project / ".git") == repository

    undo(box)
    assert whole_state(box) == first, script
    undo(box, command="redo")
    assert whole_state(box) == second, script
