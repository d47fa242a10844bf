"""Random command lines, really run in a scratch project. Whatever work one destroys, Guard must have named first."""

import random
import shutil

import pytest

from tests.sandbox import Sandbox

PATHS = [
    *("notes", "notes/", "notes/plan.md", "notes/*", "src", "src/app.py", "src/*.py", "docs", "README.md", "dist"),
    *("dist/", "new", "new/", "new/notes", "new/plan.md", "plan.md", "data", ".env"),
]
FORMS = [
    *("rm -rf {}", "rm -f {} {}", "mv {} {}", "mv {} {}", "cp -r {} {}", "cp -r {} {}", "cp -n {} {}", "mkdir -p new"),
    *("echo x > {}", "cat {} > {}", "ln -sf {} {}", "find {} -type f -delete", "(cd {} && rm -f ./*)", "test -e {}"),
    *(
        "git add {}",
        "git add -A",
        "git commit -qm x",
        "git commit -qam x",
        "git stash",
        "git stash -u",
        "git stash pop",
    ),
    *(
        "git checkout -- {}",
        "git checkout HEAD {}",
        "git restore {}",
        "git clean -fd",
        "git clean -fdx {}",
        "git reset",
    ),
    *("git rm -rf {}", "git mv -f {} {}", "git rm -r --cached {}", "rsync -a --delete {} {}"),
]
WORK = ("src/app.py", "notes/plan.md", ".env", "data/app.sqlite")


def line(chance):
    commands = [chance.choice(FORMS).format(*chance.choices(PATHS, k=2)) for _ in range(chance.randint(1, 4))]
    return "".join(command + chance.choice(("; ", " && ", " && ", " || ")) for command in commands) + "true"


def silently_lost(box, command):
    """The work that is then neither in a file nor in git, although no stop named it."""
    work = {name: (box.project / name).read_bytes() for name in WORK}
    findings = [finding for finding in box.check(command).findings if finding.verdict in ("ask", "deny")]
    if any(finding.verdict == "deny" or (finding.loss and finding.loss.unsavable) for finding in findings):
        return []
    named = {file for finding in findings if finding.loss for file in finding.loss.files}
    box.run("bash", "-c", command)
    held = "git rev-list --objects --all --reflog --indexed-objects --no-object-names | git cat-file --batch"
    left = box.run(
        "sh",
        "-c",
        f"find . -path ./.git -prune -o -type f -exec cat {{}} +; {held}",
        text=False,
        encoding=None,
        errors=None,
    )
    return [name for name, text in work.items() if text not in left.stdout and str(box.project / name) not in named]


@pytest.mark.parametrize("seed", range(4))
def test_what_a_line_destroys_was_named(shared_box, tmp_path, seed):
    chance = random.Random(seed)
    for number in range(25):
        command, root = line(chance), tmp_path.resolve() / str(number)
        shutil.copytree(shared_box.root, root, symlinks=True)
        assert silently_lost(Sandbox(root), command) == [], command
