"""Configuration files as people save them, as they break them, and as earlier releases wrote them."""

import json
import os
import shutil
from pathlib import Path

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from guard.cli.configuring import SCHEMAS, schema_text
from guard.policy import trust
from guard.policy.custom import rulebook, rulesfile, sources
from guard.policy.fields import FIELDS
from guard.policy.model import Policy, Scope
from tests.policy.support import describe, load, outcome, put, set_policy

SAMPLES = Path(__file__).parent.parent / "samples/policy"
FILES = ["policy.json", "rules.json", "rules/rule.json", "rules/infra/rulebook.json", "rules/git-habits/rulebook.json"]
SECRET_ALLOW = "secret_protection.allow_paths"
ALLOW = "destructive_command_protection.allow_paths"


@pytest.fixture
def configured(box):
    shutil.copytree(SAMPLES / "home", box.guard_home)
    return box


def in_force(box):
    commands = ["git add -A", "mytool stack destroy", "mytool stack destroy --dry-run", "deployctl purge 12", "ls"]
    return describe(box).as_json(), [outcome(box, command) for command in commands]


def test_the_stored_samples_open(configured):
    report, outcomes = in_force(configured)
    assert (report["problems"], report["level"]) == ((), "custom")
    assert outcomes == [
        ("ask", "custom.git-habits/no-add-all"),
        ("ask", "custom.infra/no-destroy"),
        ("allow", None),
        ("ask", "team.purge"),
        ("allow", None),
    ]


def test_a_stored_pin_still_trusts(box):
    shutil.copytree(SAMPLES / "project", box.project / ".guard")
    pin = Path(trust.pin_file(str(box.guard_home), Scope("project", str(box.project / ".guard"))))
    box.write({pin.name: (SAMPLES / "trust.json").read_bytes()}, under=pin.parent)
    assert load(box).worktree_mode
    pin.write_text("{")
    assert not load(box).worktree_mode
    assert load(box).problems[0].startswith(f"{pin.as_posix()}: damaged")


@pytest.mark.parametrize(
    "resave",
    [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n"), lambda t: "\n" + t.replace("\n", "\n\n")],
    ids=["bom", "crlf", "blank-lines"],
)
def test_a_resaved_file_means_the_same(configured, resave):
    clean = in_force(configured)
    for name in FILES:
        put(configured, "user", name, resave((SAMPLES / "home" / name).read_text()))
    assert in_force(configured) == clean


@pytest.mark.parametrize("name", FILES[:4])
@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n "version": 1,\n // why\n "a": 1\n}', "line 3: invalid JSON, a comment"),
        ('\ufeff\r\n{\r\n "version": 1 /* why */\r\n}', "line 3: invalid JSON, a comment"),
        ('{\n "version": 1,\n\n}', "line 2: invalid JSON, a trailing comma"),
        ('{\n "a": [\n  1,\n ]\n}', "line 3: invalid JSON, a trailing comma"),
        ('{"a": "\\s"}', "each backslash twice"),
        ("", "empty"),
        ("[]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
    ids=range(9),
)
def test_a_file_that_does_not_parse_is_named_with_the_cause(configured, name, text, said):
    file = put(configured, "user", name, text)
    assert any(problem.startswith(f"{file}: ") and said in problem for problem in load(configured).problems)


@pytest.mark.parametrize("name", FILES[:4])
@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink("gone", path)])
def test_what_is_no_file_is_reported(configured, name, make):
    (configured.guard_home / name).unlink()
    make(configured.guard_home / name)
    assert any(f"{name}: cannot be read" in problem for problem in load(configured).problems)
    assert outcome(configured, "git reset --hard")[1] == "git.reset-hard"


def test_every_fault_is_reported_at_once_and_the_rest_applies(box):
    overrides = {"git.reset-hrad": "off", "git.push-force": "maybe", "secret.basename.env": "off", "git.rebase": "ask"}
    file = set_policy(
        box,
        "user",
        {
            "safety.levle": "strict",
            "safety.overrides.paranoid_rm": "true",
            "safety.overrides.fail_closed": True,
            "audit.retention_days": 366,
            "destructive_command_protection.overrides": {**overrides, "rm.git-metadata": "off"},
        },
    )
    found = load(box)
    assert (found.fail_closed, found.paranoid_rm, found.overrides) == (True, None, {"git.rebase": "ask"})
    assert [
        problem.removeprefix(f"{file}: ").replace("destructive_command_protection", "") for problem in found.problems
    ] == [
        "safety.levle: unknown field. Did you mean safety.level?",
        'safety.overrides.paranoid_rm: "true" is not valid. Use true or false',
        "audit.retention_days: 366 is not valid. Use a whole number from 1 to 365",
        ".overrides.git.reset-hrad: unknown rule. Did you mean git.reset-hard?",
        '.overrides.git.push-force: "maybe" is not valid. Use "on", "off", "warn", "ask" or "deny"',
        ".overrides.secret.basename.env: unknown rule. Move it to secret_protection.overrides",
        ".overrides.rm.git-metadata: this rule is catastrophic, and no setting lifts it. Remove the override",
    ]


@pytest.mark.parametrize(
    ("field", "fix"),
    [
        ("level", "Did you mean safety.level?"),
        ("secret_protection.Enable", "Did you mean secret_protection.enabled?"),
        ("destructive_command_protection.allowPaths", "Did you mean destructive_command_protection.allow_paths?"),
        ("destructive_command_protection.remarks", "Remove it"),
    ],
)
def test_an_unknown_field_gets_a_fitting_fix(box, field, fix):
    file = set_policy(box, "user", {field: True})
    assert load(box).problems == (f"{file}: {field}: unknown field. {fix}",)


@pytest.mark.parametrize(
    ("field", "entry", "expected"),
    [
        (ALLOW, "~/scratch/", "{home}/scratch"),
        (ALLOW, "scratch", "is relative"),
        (ALLOW, "~/scratch/*", "wildcard"),
        (ALLOW, "~", "whole home"),
        (ALLOW, "/", "whole home"),
        (ALLOW, "~/scratch/../..", "whole home"),
        (ALLOW, "~/app/to-home", "whole home"),
        ("secret_protection.deny_paths", "config/prod.yml", "{home}/app/config/prod.yml"),
        ("secret_protection.deny_paths", "${HOME}/vault", "{home}/vault"),
        ("secret_protection.deny_paths", "$HOME", "whole home"),
        ("secret_protection.deny_paths", "$VAULT/x", "cannot be expanded"),
        (SECRET_ALLOW, "$HOME/code/**/.env.test", "{home}/code/**/.env.test"),
        (SECRET_ALLOW, "./**/.env.test", "{home}/app/**/.env.test"),
        (SECRET_ALLOW, "~/**/.env", "whole home"),
        (SECRET_ALLOW, "/**/.env", "whole home"),
        (SECRET_ALLOW, "**/.env", "wildcard"),
        (SECRET_ALLOW, "tests/**/*.pem", "wildcard"),
        (SECRET_ALLOW, "tests/**/a/b", "single file name"),
        (SECRET_ALLOW, "~/.guard/snapshots", "Guard's own"),
        ("protected_paths", "migrations/**/*.sql", "{home}/app/migrations/**/*.sql"),
    ],
)
def test_path_entries(box, field, entry, expected):
    (box.project / "to-home").symlink_to(box.home)
    set_policy(box, "user", {field: [entry]})
    found = load(box, box.project / "src")
    paths = getattr(found, FIELDS[field].attribute)
    if expected.startswith("{home}"):
        assert (paths, found.problems) == ((expected.format(home=box.home),), ())
    else:
        assert paths == ()
        assert f"{field}[0]" in found.problems[0]
        assert expected in found.problems[0]


def places(value, path=()):
    yield path
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield from places(child, (*path, key))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.parametrize("name", FILES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data(), value=JSON)
def test_any_value_anywhere_is_a_fault_of_that_file_at_worst(configured, name, data, value):
    content = json.loads((SAMPLES / "home" / name).read_text())
    *above, last = data.draw(st.sampled_from(list(places(content))[1:]))
    holder = content
    for key in above:
        holder = holder[key]
    holder[last] = value
    put(configured, "user", name, content)
    assert all(problem.startswith(str(configured.guard_home)) for problem in load(configured).problems)
    assert outcome(configured, "deployctl purge 1; git add -A; mytool stack destroy")[1] != "guard.internal-error"


def test_the_schemas_accept_the_samples_and_know_the_same_fields():
    schemas = {name: json.loads(schema_text(name)) for name in SCHEMAS}
    for file in [*(SAMPLES / "home").rglob("*.json"), SAMPLES / "project/policy.json"]:
        jsonschema.validate(json.loads(file.read_text()), schemas[file.stem])

    def leaves(schema, prefix=""):
        for key, inner in schema["properties"].items():
            yield from leaves(inner, f"{prefix}{key}.") if "properties" in inner else [(prefix + key, inner)]

    fields = dict(leaves(schemas["policy"]))
    assert fields.keys() == {*FIELDS, "version", "$schema"}
    for name, schema in fields.items():
        assert "default" not in schema or schema["default"] == getattr(Policy, FIELDS[name].attribute)
    book, entry = schemas["rulebook"], schemas["rules"]["definitions"]["rule"]
    for schema, keys in [
        (schemas["rule"], sources.KEYS),
        (book, rulebook.BOOK_KEYS),
        (book["definitions"]["version1"], rulebook.RULE_KEYS[1]),
        (book["definitions"]["version2"], rulebook.RULE_KEYS[2]),
        (schemas["rules"], rulesfile.KEYS),
        (entry, rulesfile.ENTRY_KEYS),
        (entry["properties"]["match"], rulesfile.MATCH_KEYS),
    ]:
        assert schema["properties"].keys() == set(keys)
