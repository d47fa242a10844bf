"""What a frozen scope covers, and which writes it sees."""

import glob
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guard.session import scope, spelling
from guard.world import World
from tests.on_windows import with_slashes
from tests.session.driving import event, judge, stops, type_in, write

FREEZE = "freeze.outside-scope"

OUTSIDE = """\
echo x > docs/x
echo x >> docs/guide.md
: > README.md
ls 2> errors.log
echo x | tee src/ok.txt docs/x
sed -i s/a/b/ docs/guide.md
perl -pi -e s/a/b/ docs/guide.md
mv src/util.py docs/
mv docs/guide.md src/
cp src/util.py docs/
rm docs/guide.md
touch src-old/x
touch src/../docs/x
mkdir -p lib/new
ln -s ../src docs/link
chmod +x docs/guide.md
truncate -s 0 README.md
dd if=src/app.py of=docs/x
rsync -a src/ docs/
find docs -name '*.md' -delete
cd docs && touch x
sudo sh -c 'echo x > docs/x'
for d in src docs; do touch $d/x; done
touch ~/Documents/x
echo x > "$SOMEWHERE"
echo x > "src$SUFFIX/x"
echo x > "src/$NAME/../../docs/x"
git checkout feature
git checkout feature -- docs/guide.md
git restore --source feature docs
git merge feature
git pull
git rebase feature
git stash pop
git clean -fd
git mv docs/guide.md docs/manual.md
git rm docs/guide.md
git apply change.patch
python3 -c "open('docs/x', 'w').write('x')"
"""
FREE = """\
rm -rf build
mkdir -p dist/x && echo x > dist/x/y.js
echo x > src/new.py
mkdir -p src/deep/er && touch src/deep/er/x
sed -i s/a/b/ src/util.py
mv src/util.py src/tools.py
cp docs/guide.md src/
cd src && touch x
rm src/util.py
echo x > "src/$NAME.py"
cat docs/guide.md | grep Guide
ls docs > /dev/null 2>&1
echo x > /dev/stderr
echo x > /tmp/guard-freeze-note
t=$(mktemp) && cp README.md "$t" && rm "$t"
cp README.md "/tmp/$NAME"
echo 'touch docs/x'
ssh build-host 'touch docs/x'
git status && git diff && git log
git add -A && git commit -m work
git checkout -b topic
git checkout -- src/util.py
npm test
"""


@pytest.mark.parametrize("command", OUTSIDE.splitlines())
def test_a_write_outside_is_denied(shared_box, command):
    assert FREEZE in stops(judge(shared_box, command, mode="off", scope=["src"]))


@pytest.mark.parametrize("command", FREE.splitlines())
def test_reads_temp_files_and_writes_inside_are_free(shared_box, command):
    assert stops(judge(shared_box, command, scope=["src"])) == set()


@pytest.mark.parametrize("kind", ["write", "edit", "delete"])
def test_file_tools_are_held_to_the_scope(shared_box, kind):
    assert stops(judge(shared_box, file=(kind, "docs/guide.md"), scope=["src"])) == {FREEZE}
    assert stops(judge(shared_box, file=(kind, "src/util.py"), scope=["src"])) == set()


def test_git_may_rewrite_files_that_are_all_in_scope(shared_box):
    assert FREEZE not in stops(judge(shared_box, "git reset --hard", scope=["src"]))
    assert FREEZE in stops(judge(shared_box, "git reset --hard", scope=["docs"]))


def test_the_folders_above_a_new_scope_may_be_made(shared_box):
    assert stops(judge(shared_box, "mkdir -p lib lib/new", scope=["lib/new/**"])) == set()
    assert stops(judge(shared_box, "mkdir lib/old", scope=["lib/new/**"])) == {FREEZE}
    assert FREEZE in stops(judge(shared_box, "rm -r src", scope=["src/*.py"]))


def test_the_hosts_plans_and_memory_stay_writable(shared_box):
    for path, expected in (("plans/a.md", set()), ("projects/app/memory/a.md", set()), ("other.md", {FREEZE})):
        decision = judge(shared_box, file=("write", f"{shared_box.home}/.claude/{path}"), scope=["src"])
        assert stops(decision) & {FREEZE} == expected


def test_the_denial_reads_as_documented(box):
    (box.project / "src/feature").mkdir()
    type_in(box, "/freeze src/feature/** tests/feature/**")
    assert write(box, "docs/guide.md")[1].splitlines()[:6] == [
        "🔒 GUARD FREEZE: declining write outside the frozen scope",
        "File: docs/guide.md",
        "Reason: not in the allowed scope",
        "Allowed: src/feature/**, tests/feature/**",
        "",
        "To unfreeze: /unfreeze",
    ]


def test_links_are_judged_by_where_they_lead(box):
    (box.project / "src/out").symlink_to("../docs")
    (box.project / "src/readme").symlink_to("../README.md")
    (box.project / "alias").symlink_to("src")
    type_in(box, "/freeze alias/")
    verdicts = [write(box, path)[0] for path in ("src/new.py", "alias/new.py", "src/out/x", "src/readme")]
    assert verdicts == ["allow", "allow", "deny", "deny"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("src/ ./docs//", ["src", "docs"]),
        ("src/**, tests/**", ["src/**", "tests/**"]),
        ("src,docs", ["src", "docs"]),
        ("'my docs' src", ["my docs", "src"]),
        ("my\\ docs", ["my docs"]),
        ("my docs src", ["my docs", "src"]),
        ("my docs/*.md", ["my docs/*.md"]),
        ("src/*.py docs/*.md", ["src/*.py", "docs/*.md"]),
        ("@src `docs`", ["src", "docs"]),
        ("@types", ["@types"]),
        ("it's", ["it's"]),
        ("{src,tests}/api", ["src/api", "tests/api"]),
        ("~/app/src", ["src"]),
        ("src/../docs", ["docs"]),
    ],
)
def test_paths_as_people_type_them(box, text, expected):
    box.write({"my docs/a.md": "", "@types/a.ts": ""})
    world = World(str(box.project), box.env)
    entries = spelling.scope_of(spelling.typed_paths(spelling.split(text), world), world)
    assert entries == tuple(f"{box.project}/{entry}" for entry in expected)


def test_a_scope_is_anchored_where_it_was_typed(box):
    box.write({"src/docs/a.md": ""})
    shown = type_in(box, "/freeze docs tests nwe", cwd=str(box.project / "src"))
    assert "Allowed: src/docs/**, tests/**, src/nwe\n" in shown
    assert "src/nwe does not exist yet" in shown


@pytest.mark.parametrize(
    ("entry", "path", "covered"),
    [
        ("/p/src", "/p/src-old/a", False),
        ("/p/src/**", "/p/src", True),
        ("/p/src/*.py", "/p/src/a.py", True),
        ("/p/src/*.py", "/p/src/sub/a.py", False),
        ("/p/src/**/*.py", "/p/src/a.py", True),
        ("/p/src/**/*.py", "/p/src/a/b/c.py", True),
        ("/p/src/**/*.py", "/p/src/a/b/c.md", False),
        ("/p/*/tests", "/p/lib/tests/a.py", True),
        ("/p/app/[id]", "/p/app/[id]/page.tsx", True),
        ("/p/app/[id]/*.tsx", "/p/app/[id]/page.tsx", True),
        ("/", "/p/a", True),
    ],
)
def test_what_an_entry_covers(entry, path, covered):
    assert scope.covers([entry], path) is covered


TREE = ["a/a/a.py", "a/b/b.md", "a/a.py", "b/ab/a.py", "b.md"]


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    top = with_slashes(tmp_path_factory.mktemp("tree"))
    for name in TREE:
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).touch()
    return top


@given(st.lists(st.sampled_from(["a", "b", "*", "**", "*.py", "a*", "?", "[ab]"]), min_size=1, max_size=4))
def test_a_glob_covers_what_the_standard_library_finds(tree, names):
    entry = f"{tree}/{'/'.join(names)}"
    while entry.endswith("/**"):  # the library would ask for a folder in front of it
        entry = entry.removesuffix("/**")
    found = [path.replace(os.sep, "/") for path in glob.glob(entry, recursive=True)]
    for path in (f"{tree}/{name}" for name in TREE):
        assert scope.covers([entry], path) == any(f"{path}/".startswith(f"{top}/") for top in found)


@pytest.mark.parametrize(
    ("command", "denied"),
    [
        ("black .", True),
        ("ruff format", True),
        ("python -m ruff check --fix src tests", True),
        ("prettier --write '**/*.md'", True),
        ("gofmt -w ./...", True),
        ("ruff format src", False),
        ("cd src && black -l 100 .", False),
        ("eslint -c package.json --fix src/app.py", False),
        ("prettier --write 'src/**/*.js'", False),
        ("black --check .", False),
        ("prettier --write src/not-yet.js", False),
        ('black "$(cat /nowhere)"', True),
        ('cd "$(cat /nowhere)" && black .', True),
    ],
)
def test_a_formatter_is_kept_to_the_scope(shared_box, command, denied):
    assert (FREEZE in stops(judge(shared_box, command, scope=["src"]))) is denied


def test_a_script_may_write_build_output_and_nothing_else(box):
    script = "rm -rf build dist; mkdir -p build; echo ok > build/report\n"
    box.write({"run-tests.sh": script, "release.sh": script, "check.sh": "echo x >> README.md", "lint.sh": ": > .env"})
    box.run("rm", "-r", "build")
    denied = [
        FREEZE in stops(judge(box, f"sh {name}.sh", scope=["src"]))
        for name in ("run-tests", "release", "check", "lint")
    ]
    assert denied == [False, False, True, True]


def test_a_denial_from_a_script_names_the_step(box):
    box.write({"check.sh": "true\necho x >> README.md\n"})
    assert "Step: echo x >> README.md (check.sh:2)" in judge(box, "sh check.sh", scope=["src"]).finding.message


def test_add_widens_the_scope(box):
    type_in(box, "/freeze src")
    assert write(box, "docs/new.md")[0] == "deny"
    type_in(box, "/freeze --add docs")
    assert [write(box, name)[0] for name in ("docs/new.md", "src/new.py", "tests/new.py")] == ["allow", "allow", "deny"]


def test_a_scope_of_which_no_path_exists_is_not_set(box):
    assert "agents" in type_in(box, "/freeze only the agents folder")
    assert write(box, "docs/new.md")[0] == "allow"


def test_a_freeze_follows_the_agent_into_a_work_tree(box):
    box.git("worktree", "add", "../tree", "feature")
    inside, outside = (judge(box, f"touch ../tree/{name}/x", scope=["src"]) for name in ("src", "docs"))
    assert (stops(inside), stops(outside)) == (set(), {FREEZE})


def test_clear_keeps_the_mode_and_the_freeze_and_says_so(box):
    type_in(box, "/guard strict")
    type_in(box, "/freeze src")
    event(box, "SessionEnd", reason="clear")
    said = event(box, "SessionStart", session="s2", source="clear")["systemMessage"]
    assert "The mode stays strict" in said and "frozen to src" in said
    assert write(box, "docs/new.md", session="s2")[0] == box.bash("git reset --hard", session="s2")[0] == "deny"
