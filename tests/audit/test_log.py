import json
import os
import shutil
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guard.audit import history, summary, usage
from guard.audit import log as audit
from guard.model import Notice
from tests.logbook import commands, entries, folder, log, policy, request
from tests.sandbox import LAUNCH, ROOT, Sandbox

SAMPLES = ROOT / "tests/samples/audit"


@pytest.fixture
def bare(tmp_path):
    box = Sandbox(tmp_path.resolve())
    box.project.mkdir(parents=True)
    return box


def today(box):
    return Path(audit.day_file(folder(box), time.time()))


def test_a_stop_is_logged_privately_and_redacted(bare):
    log(bare, "TOKEN=hunter2 git reset --hard", "ask")
    (entry,) = entries(bare)
    assert (entry["decision"], entry["verdict"], entry["ruleId"]) == ("deny", "ask", "git.reset-hard")
    assert entry["command"] == entry["segment"] == "TOKEN=<redacted> git reset --hard"
    assert "hunter2" not in today(bare).read_text()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (today(bare), today(bare).parent, bare.guard_home)]
    assert modes == [0o600, 0o700, 0o700]


def test_a_long_command_is_cut_after_redaction(bare):
    log(bare, "x" * (audit.MAX_COMMAND - 30) + " postgres://app:" + "hunter2" * 5 + "@db/shop")
    (entry,) = entries(bare)
    assert entry["truncated"]
    assert "hunter2" not in entry["command"]


def test_the_blocked_scope_keeps_stops_and_approvals(bare):
    for verdict, layer in [("allow", ""), ("warn", "warn"), ("ask", "block"), ("deny", "block"), ("warn", "approval")]:
        log(bare, f"{verdict} {layer}", verdict, layer=layer, settings={"audit_scope": "blocked"})
    assert commands(bare) == ["warn approval", "deny block", "ask block"]


def test_the_first_entry_of_a_day_prunes_only_old_log_files(bare):
    for days in (9, 8, 7, 1):
        log(bare, f"{days} days ago", at=time.time() - days * audit.DAY)
    stranger = today(bare).with_name("2001-notes.jsonl")
    stranger.touch()
    log(bare, "now", settings={"audit_retention_days": 7})
    assert commands(bare) == ["now", "1 days ago", "7 days ago"]
    assert stranger.exists()


@pytest.mark.parametrize("spoil", [os.mkdir, os.mkfifo, lambda path: os.symlink("/dev/full", path)])
def test_an_unwritable_log_is_a_problem_and_no_error(bare, spoil):
    today(bare).parent.mkdir(parents=True)
    assert history.problems(folder(bare), time.time()) == []
    spoil(today(bare))
    decision = log(bare, "git reset --hard", "ask")
    assert decision.verdict == "ask"
    assert "audit log" in decision.problems[0]
    assert "is not a file" in history.problems(folder(bare), time.time())[0]


def test_an_entry_behind_a_torn_line_is_read(bare):
    log(bare, "first")
    with today(bare).open("ab") as file:
        file.write(b'\xff\n[]\n{"ts": 3}\n' + today(bare).read_bytes()[:70])
    log(bare, 'echo {"ts": "second"}')
    assert commands(bare) == ['echo {"ts": "second"}', "first"]


@given(st.lists(st.text(max_size=90), max_size=12), st.integers(1, 300))
def test_reading_backwards_gives_every_line_whatever_the_block_size(tmp_path_factory, texts, size):
    path = tmp_path_factory.mktemp("log") / "2026-01-01.jsonl"
    for text in texts:
        audit.append(str(path), {"ts": "2026-01-01", "command": text})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(history, "_BLOCK_BYTES", size)
        assert [entry["command"] for entry in history.newest_first(str(path.parent))] == texts[::-1]


def test_suspects_are_stops_that_were_approved_or_retried(bare):
    for command in ("left alone", "retried", "confirmed"):
        log(bare, command, "ask")
    audit.ran(request(bare, "confirmed"), policy(bare))
    for command in ("approved", "other session"):
        log(bare, command, "ask")
    log(bare, "code granted", "deny", code="ab12cd34")
    log(bare, "retried", "ask")
    log(bare, "ls")
    log(bare, "approved", "warn", layer="approval")
    log(bare, "other session", "ask", session="s2")
    audit.event("approve", "approved ab12cd34, once", request(bare, None), policy(bare))
    assert [(entry["command"], entry["suspect"]) for entry in entries(bare, suspect=True, notable=True)] == [
        ("code granted", "approved"),
        ("approved", "approved"),
        ("confirmed", "approved"),
        ("retried", "retried"),
    ]
    assert [entry.get("event") for entry in entries(bare)].count("confirmed") == 1


def test_fifty_parallel_hooks_lose_no_line(box):
    sent = [f"echo {number} {'x' * 6000}" for number in range(50)]
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(box.bash, sent))
    lines = [line for path in audit.day_files(folder(box)) for line in Path(path).read_text().splitlines()]
    assert sorted(json.loads(line)["command"] for line in lines) == sorted(sent)


def test_writers_that_never_pause_split_no_line(box):
    path = box.root / "log.jsonl"
    code = LAUNCH + f"from guard.audit import log\nfor n in range(500): log.append({str(path)!r}, {{'n': 'x' * n}})"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: box.run(sys.executable, "-c", code, check=True), range(4)))
    assert sorted(len(json.loads(line)["n"]) for line in path.read_text().splitlines()) == sorted([*range(500)] * 4)


def test_the_hook_logs_a_file_tool_without_its_content(box):
    box.call("Write", {"file_path": str(box.project / "new.txt"), "content": "private words"})
    assert commands(box) == [str(box.project / "new.txt")]
    assert "private words" not in today(box).read_text()


def test_a_session_counts_once_with_its_last_outcome(bare):
    ends = {"a": "logout", "b": "abort", "c": "error", "resumed": "other"}
    for session, reason in ends.items():
        usage.note(Notice("start", request(bare, None, session=session)), bare.env)
        usage.note(Notice("end", request(bare, None, session=session), cause=reason), bare.env)
    usage.note(Notice("start", request(bare, None, session="resumed"), cause="resume"), bare.env)
    counts = summary.sessions(bare.env, history.Query())
    assert counts == {"recording": True, "total": 4, "success": 1, "abort": 1, "error": 1, "open": 1}


@pytest.mark.parametrize(("env", "files"), [({"GUARD_NO_TELEMETRY": "1"}, {}), ({}, {".telemetry-disabled": ""})])
def test_the_usage_record_can_be_switched_off(bare, env, files):
    bare.write(files, under=bare.guard_home)
    usage.note(Notice("start", request(bare, None)), bare.env | env)
    assert not os.path.exists(usage.path(bare.env))


def test_format_1_still_opens(bare):
    shutil.copytree(SAMPLES / "format-1", bare.guard_home)
    totals = summary.decisions(entries(bare))
    assert [totals[name] for name in ("allow", "warn", "ask", "deny", "approved")] == [1, 0, 1, 0, 1]
    assert commands(bare, suspect=True) == ["git reset --hard"]
    assert summary.sessions(bare.env, history.Query())["success"] == 1
