import json
import re
import sys

import pexpect
import pytest

from tests.policy.support import book, guard, load, outcome, put, rule, set_books, snapshot
from tests.sandbox import LAUNCH, ROOT

HIT, PASS = ("ask", "custom.team/no-destroy"), ("allow", None)
WRONG = [{"command": "mytool demolish", "expect": "allowed"}]


@pytest.fixture
def publish(box):
    """Commits rulebooks to a local repository, which is also what acme/rules stands for."""
    repository = box.root / "hub/acme/rules.git"
    box.git("init", "--template=", repository)
    box.git("config", "--global", f"url.{box.root}/hub/.insteadOf", "https://github.com/")

    def commit(*books, under=".guard/rules"):
        box.write({f"{under}/{each['name']}/rulebook.json": json.dumps(each) for each in books}, under=repository)
        box.git("add", "-A", cwd=repository)
        box.git("commit", "--allow-empty", "-m", "Rules", cwd=repository)
        return repository

    return commit


def listed(box, folder=None):
    return json.loads(((folder or box.guard_home) / "rules/rule.json").read_text())["rules"]


@pytest.mark.parametrize("spelling", ["acme/rules", "file://{path}", "{path}", "acme/rules#main/team"])
@pytest.mark.parametrize("under", [".cc-safety-net/rules", "books"])
def test_add_keeps_a_copy_that_works_without_the_repository(box, publish, spelling, under):
    repository = publish(book(), under=under)
    source = spelling.format(path=repository)
    assert "Added team 1.0.0 (1 rule)" in guard(box, "rule", "add", source).output
    repository.rename(box.root / "elsewhere")
    assert outcome(box, "mytool demolish") == HIT
    assert listed(box) == [source.removesuffix("#main/team") + "#main/team"]


def test_only_and_project(box, publish):
    publish(book(), book("second"), book("third"))
    assert "Choose from: second, team, third" in guard(box, "rule", "add", "acme/rules", "--only", "nope").output
    assert guard(box, "rule", "add", "acme/rules", "--only", "team", "third", "--project").exit_code == 0
    assert listed(box, box.project / ".guard") == ["acme/rules#main/team", "acme/rules#main/third"]


@pytest.mark.parametrize("ref", ["v1", "release/1", "short", "long"])
def test_ref(box, publish, ref):
    repository = publish(book())
    box.git("tag", "-a", "v1", "-m", "One", cwd=repository)
    box.git("branch", "release/1", cwd=repository)
    commit = box.git("rev-parse", "HEAD", cwd=repository).strip()
    publish(book(rules=[rule(path=["smash"])]))
    guard(box, "rule", "add", "acme/rules", "--ref", {"short": commit[:8], "long": commit}.get(ref, ref))
    assert "up to date" in guard(box, "rule", "update").output
    assert (outcome(box, "mytool demolish"), outcome(box, "mytool smash")) == (HIT, PASS)


@pytest.mark.parametrize(
    ("content", "args", "said"),
    [
        (book(version=""), ["acme/rules"], "team/rulebook.json: version"),
        (book(tests=WRONG), ["acme/rules"], "should be allowed, but is blocked"),
        (book(), ["acme/rules", "--ref", "nope"], "git failed"),
        (book(), ["acme/rules", "--ref=--upload-pack=x"], "not a ref"),
        (book(), ["acme/missing"], "git failed"),
        (book(), ["https://me:hunter2@github.com/acme/rules"], "credential helper"),
    ],
)
def test_a_refused_add_changes_nothing(box, publish, content, args, said):
    publish(content, book("sound"))
    done = guard(box, "rule", "add", *args)
    assert (done.exit_code, (box.guard_home / "rules").exists()) == (1, False)
    assert said in done.output
    assert "hunter2" not in done.output


def test_add_never_replaces_a_book_that_was_written_here(box, publish):
    publish(book())
    file = put(box, "user", "rules/team/rulebook.json", book(version="mine"))
    assert "already there" in guard(box, "rule", "add", "acme/rules").output
    assert guard(box, "rule", "add", "team").exit_code == 0
    assert "same name" in guard(box, "rule", "add", "acme/rules").output
    assert guard(box, "rule", "remove", "team").exit_code == 0
    assert (listed(box), json.loads(file.read_text())["version"]) == ([], "mine")


def test_update_prints_what_changed_and_a_broken_book_keeps_its_copy(box, publish):
    publish(book(), book("other", [rule("kept", path=["a"]), rule("dropped", path=["b"])]))
    guard(box, "rule", "add", "acme/rules")
    publish(book(rulebook_version=9), book("other", [rule("kept", path=["c"]), rule("new", path=["d"])], version="2"))
    done = guard(box, "rule", "update")
    assert done.exit_code == 1
    for said in ("other: 1.0.0 -> 2", "~ changed kept", "+ added new", "- removed dropped", "team stays as it was"):
        assert said in done.output
    assert (outcome(box, "mytool demolish"), outcome(box, "mytool d")[1]) == (HIT, "custom.other/new")


def test_remove_takes_the_copy_and_its_overrides(box):
    set_books(box, "project", book(), rules=["acme/rules#main/team"], overrides={"team/no-destroy": {"reason": "No."}})
    assert "Listed: team" in guard(box, "rule", "remove", "taem").output
    assert guard(box, "rule", "remove", "acme/rules").exit_code == 0
    assert (outcome(box, "mytool demolish"), load(box).problems) == (PASS, ())
    assert not (box.project / ".guard/rules/team").exists()


def test_verify_runs_fixtures_without_executing_or_writing(box):
    tests = [{"command": "touch ran; mytool demolish", "expect": "blocked", "rule": "no-destroy"}]
    set_books(box, "user", book(tests=[*tests, {"command": "git reset --hard", "expect": "allowed"}]))
    before = snapshot(box.home)
    assert guard(box, "rule", "verify").output == "Valid: 1 custom rule, and 2 fixtures passed.\n"
    assert snapshot(box.home) == before

    set_books(box, "user", book(tests=WRONG))
    done = guard(box, "rule", "verify")
    assert done.exit_code == 1
    assert 'tests[0]: "mytool demolish" should be allowed, but is blocked by custom.team/no-destroy' in done.output
    assert outcome(box, "mytool demolish") == HIT


def test_list(box):
    set_books(box, "project", book(), overrides={"team/no-destroy": "off"}, transparent_wrappers=["rtk"])
    text = guard(box, "rule", "list").output
    assert re.search(r"custom.team/no-destroy +block +off +project", text)
    assert re.search(r"git.push-force +block +on +built-in .*G-007", text)
    assert re.search(r"secret.cli.codex.config +block +off +built-in +A coding agent's", text)
    assert re.search(r"rm.recursive-force-paranoid +block +with paranoid_rm ", text)
    report = json.loads(guard(box, "rule", "list", "--custom", "--json").output)
    assert ([row["id"] for row in report["rules"]], report["wrappers"]) == ([HIT[1]], ["rtk"])


def test_list_keeps_ids_whole_on_a_narrow_terminal(box):
    argv = ["-c", LAUNCH + "import guard.__main__", "rule", "list"]
    terminal = pexpect.spawn(sys.executable, argv, cwd=box.project, env=box.env, dimensions=(24, 60), timeout=60)
    assert b"rm.recursive-force-root-or-home  (block, always, built-in" in terminal.read()


def test_the_examples_in_doc_are_valid(box):
    text = guard(box, "rule", "doc").output
    files = re.findall(r"`\.guard/(\S+)`:\n\n```json\n(.*?)```", text, re.DOTALL)
    for name, content in files:
        put(box, "project", name, content)
    assert len(files) == 3
    assert re.fullmatch(r"Valid: [1-9].* and [1-9].* passed.\n", guard(box, "rule", "verify").output)
    assert all(field in text for field in ("block_args", "exclude_args", "transparent_wrappers", "stop_and_explain"))


def test_the_example_in_the_manual_is_valid(box):
    put(box, "user", "policy.json", (ROOT / "docs/policy.md").read_text().split("```")[1].removeprefix("json"))
    assert load(box).problems == ()


def test_wrappers(box):
    assert guard(box, "rule", "wrapper", "add", "bash").exit_code == 1
    guard(box, "rule", "wrapper", "add", "rtk", "--project")
    assert "already" in guard(box, "rule", "wrapper", "add", "rtk", "--project").output
    assert load(box).wrappers == {"rtk"}
    assert [guard(box, "rule", "wrapper", "remove", "rtk").exit_code for _ in range(2)] == [0, 1]
    assert not load(box).wrappers


def test_a_broken_rule_json_is_not_overwritten(box):
    file = put(box, "user", "rules/rule.json", '{"version": 1, "rules": ["mine"],}')
    assert "trailing comma" in guard(box, "rule", "wrapper", "add", "rtk").output
    assert "mine" in file.read_text()


def test_migrate(box):
    def legacy(word):
        return json.dumps(
            {"version": 1, "rules": [{"name": word, "command": "x", "block_args": [word], "reason": "r"}]}
        )

    box.write({".cc-safety-net/config.json": legacy("a"), "app/.safety-net.json": legacy("b")}, under=box.home)
    assert [guard(box, "rule", "migrate").exit_code for _ in range(2)] == [0, 0]
    assert [outcome(box, f"x {word}")[1] for word in "ab"] == ["custom.user-rules/a", "custom.project-rules/b"]
    assert (box.project / ".safety-net.json").exists()
