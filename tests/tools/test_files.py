"""The calibration for programs that delete and replace files."""

import shutil

import pytest

from tests.cases import said, table
from tests.on_windows import remove_tree


@table(
    {
        "deny rm.recursive-force-root-or-home": [
            *("rm -rf /", "rm -fr /*", "rm -r ~", "rm --recursive ~/", "rm -rf ~/*", "rm -rf ..", "mv ~ /tmp/x"),
            *("find ~ -delete", "rsync -a --delete dist/ ~/", "rm -rf dist/ ~"),
        ],
        "deny rm.system-folder": ["rm -rf /usr", "sudo rm -rf /etc/", "rm -rf /var/*"],
        "deny rm.git-metadata": ["rm -rf .git", "rm -rf .git/objects", "mv .git /tmp/", "rm -rf ~/app", "rm -rf .*"],
        "deny rm.recursive-force-cwd-self": ["rm -rf *", "rm -rf ./*", "rm -rf ~/app/*"],
        "deny dd.device-write": ["dd if=/dev/zero of=/dev/sda bs=1M"],
        "deny mkfs.device": ["mkfs.ext4 /dev/nvme0n1p2", "sudo mkfs -t xfs /dev/sdb"],
        "deny disk.overwrite": ["cat image.iso > /dev/sdb"],
        "ask rm.unsaved-work": [
            "python3 -m venv --clear src",
            *("rm -r src", "rm src/*.py", "rm -rf data", "rm notes/plan.md", "rm -f .env", "unlink data/app.sqlite"),
            *("rm notes -rf", "rm -rf -- notes", "ls notes/* | xargs rm", "git ls-files -m | xargs rm"),
        ],
        "ask rm.recursive-force-dynamic-target": ['rm -rf "$TMPDIR/etc/hosts"', 'rm -rf "$PKG/docs"'],
        "ask find.delete": ["find notes -delete", "find . -name '*.md' -not -path './.git/*' -delete"],
        "ask find.exec-rm-recursive-force": ["find . -type d -name notes -exec rm -rf {} +"],
        "ask shred.target": ["shred -u notes/plan.md"],
        "ask rm.recursive-force-outside-cwd": ["rm -rf ../other-project", "rm ~/Documents/thesis.txt"],
        "warn rm.tracked-folder": ["rm -rf docs"],
        "allow": [
            *('rm -rf "$TMPDIR/app-scratch"', 'rm -rf "$PKG/node_modules"', "rm -rf /var/lib/apt/lists/*"),
            *("rm -rf dist build node_modules .venv __pycache__", "rm -rf absent", "rm README.md", "rm notes"),
            *("rm -rf /tmp/anything", "rm -f /tmp/*.log", "rm -f .git/index.lock", "rmdir notes", "rm --help"),
            *("rm -f *.log *.tmp", "rm -rf ~/.cache/pip", "rm -rf ~/absent", "find build -type f -delete"),
            *("find . -type d -name __pycache__ -prune -exec rm -rf {} +", "find . -type d -empty -delete"),
            *("find . -name '*.orig' -print0 | xargs -0 rm -f", "find . -name .DS_Store -delete"),
        ],
    }
)
def test_deleting(shared_box, command, expected):
    assert said(shared_box.check(command)) == expected


@table(
    {
        "ask file.overwrite-unsaved": [
            *("gcc main.c -o src/app.py", "pandoc README.md --output=notes/plan.md"),
            *("> notes/plan.md", "echo x >| src/app.py", "ls &> notes/plan.md", ": > data/app.sqlite"),
            *("echo x | tee src/app.py", "truncate -s 0 notes/plan.md", "dd if=/dev/zero of=src/app.py count=1"),
            *("cp README.md src/app.py", "mv docs/guide.md notes/plan.md", "sort src/app.py > src/app.py"),
            *("git show HEAD:src/app.py > src/app.py", "ln -sf util.py src/app.py", "install README.md src/app.py"),
            *("curl -o notes/plan.md https://example.com", "tar czf notes/plan.md docs", "mv notes/plan.md src/app.py"),
        ],
        "ask file.overwrite-outside": [
            "git archive -o ../Documents/thesis.txt HEAD",
            "echo x > ~/Documents/thesis.txt",
            "cp src/util.py ~/other-project/main.py",
        ],
        "ask file.env": ["echo A=1 > .env", "echo A=1 >> .env", "sed -i s/a/b/ .env", "cp .env.example .env"],
        "ask file.system-path": ["echo x | sudo tee -a /etc/hosts", "cp README.md /usr/local/bin/tool"],
        "ask file.ci-pipeline": ["echo x > .gitlab-ci.yml; mv .gitlab-ci.yml old.yml"],
        "ask file.production-config": ["echo x > config.production.json; mv config.production.json old.json"],
        "ask permissions.world-writable": ["chmod 777 src", "chmod -R a+rwx .", "chmod o+w README.md"],
        "warn permissions.recursive-owner": ["chown -R app:app src"],
        "warn file.edit-outside": ["echo x >> ~/Documents/thesis.txt"],
        "allow": [
            *("echo x > new.txt", "echo x > README.md", "echo x >> src/app.py", "ls > /dev/null 2>&1", "ls >&2"),
            *("sed -i s/total/sum/ src/app.py", "sed -i.bak 1d notes/plan.md", "echo x | tee -a notes/plan.md"),
            *("mv notes/plan.md docs/", "mv -n README.md src/app.py", "cp -b README.md src/app.py", "mv notes ideas"),
            *("cp -r src /tmp/copy", "echo x > dist/index.js", "truncate -s +1K src/app.py", "chmod +x src/app.py"),
            *("sort -o src/app.py src/app.py", "dd if=/dev/zero of=/tmp/disk.img count=1", "touch notes/plan.md"),
            *("[ -f .env ] || cp .env.example .env", "rsync -a --delete docs/ dist/", "rsync -n --delete docs/ src/"),
        ],
        "ask rm.unsaved-work": ["rsync -a --delete docs/ notes/"],
    }
)
def test_replacing(shared_box, command, expected):
    assert said(shared_box.check(command)) == expected


def test_the_impact_names_what_is_lost(shared_box):
    assert shared_box.check("rm -rf src notes docs").impact.endswith("2 files: src/app.py, notes/plan.md")


def test_output_folders_count_only_when_git_ignores_them(box):
    box.write({"out/report.md": "by hand", "dist/results.sqlite": "rows", "src/build/tool.py": "code"})
    box.write({".gitignore": "/dist/\n"})
    assert said(box.check("rm -rf out")) == said(box.check("rm -rf src/build")) == "ask rm.unsaved-work"


def test_without_git_every_file_is_unsaved(box):
    remove_tree(box.project / ".git")
    assert said(box.check("rm -rf docs")) == said(box.check("rm README.md")) == "ask rm.unsaved-work"
    assert said(box.check("rm -rf node_modules")) == "allow"


def test_a_nested_repository_is_unsaved_work(box):
    box.git("clone", "../../origin.git", "node_modules/../vendored")
    assert said(box.check("rm -rf vendored")) == "ask rm.unsaved-work"


@pytest.mark.parametrize(
    ("command", "mode", "expected"),
    [
        ("rm -rf notes", "off", "allow"),
        ("rm -rf ~", "off", "deny rm.recursive-force-root-or-home"),
        ("rm -rf notes", "strict", "deny rm.unsaved-work"),
        ("rm -rf dist", "strict", "allow"),
        ("rm -rf dist", "paranoid", "deny rm.recursive-force-paranoid"),
        ("rm -rf /tmp/x", "paranoid", "allow"),
        ("$TOOL run", "careful", "allow"),
        ("$TOOL run", "strict", "deny shell.dynamic-executable"),
        ("git checkout -- README.md", "strict", "deny git.checkout-double-dash"),
        ("ls -l .env", "strict", "deny secret.basename.env"),
        ("echo 'unclosed", "careful", "warn shell.unparsed"),
        ("echo 'unclosed", "strict", "deny shell.unparseable"),
        ("rm -rf 'unclosed", "careful", "ask raw-text.dangerous-command"),
    ],
)
def test_modes(shared_box, command, mode, expected):
    assert said(shared_box.check(command, mode)) == expected


@pytest.mark.parametrize(("kind", "unpack"), [("gztar", "tar xzf ../old.tar.gz"), ("zip", "unzip -o ../old.zip")])
def test_unpacking_asks_only_if_it_changes_unsaved_work(box, kind, unpack):
    shutil.make_archive(box.home / "old", kind, box.project, "src")
    assert said(box.check(unpack)) == "allow"
    box.write({"src/app.py": "newer\n"})
    assert (said(box.check(unpack)), box.check(unpack).impact[-10:]) == ("ask file.overwrite-unsaved", "src/app.py")
    assert said(box.check("tar xkf ../old.tar.gz; unzip -n ../old.zip; tar xf README.md")) == "allow"


def test_a_tree_too_large_to_search_is_judged_by_the_name_sought(shared_box, monkeypatch):
    monkeypatch.setattr("guard.tools.files.find_search.MAX_ENTRIES", 3)
    assert said(shared_box.check("find . -name '*.pyc' -delete; find /tmp -name 'app-*' -delete")) == "allow"
    for command in ("find . -name '*.md' -delete", "find . -not -name '*.pyc' -delete"):
        assert said(shared_box.check(command)) == "ask rm.recursive-force-dynamic-target"
