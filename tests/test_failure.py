"""Hosts run the command when a hook fails, so every failure must be a stop that names its cause."""

import json
import sys

import pytest

from guard import hosts
from tests.sandbox import LAUNCH


def stopped(done):
    """The text of the stop, by either of the two signals that Claude Code obeys."""
    assert "Traceback" not in done.stdout + done.stderr
    if done.returncode == 2:
        return done.stderr
    reply = json.loads(done.stdout)["hookSpecificOutput"]
    assert (done.returncode, reply["permissionDecision"]) == (0, "deny")
    return reply["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        ("{", "malformed JSON"),
        ("[]", "not a JSON object"),
        ("{} {}", "malformed JSON"),
        ("\udcff{}", "not UTF-8"),
        ("[" * 200_000, "nested too deeply"),
        (" " * (64 << 20) + "{}", "64 MiB"),
    ],
    ids=range(8),
)
def test_a_payload_that_cannot_be_read(box, payload, cause):
    assert cause in stopped(box.hook(payload, errors="surrogateescape"))


@pytest.mark.parametrize("arguments", [{}, {"command": 5}, {"command": None}, "ls", None])
def test_a_shell_call_without_a_command(box, arguments):
    assert "malformed" in stopped(box.hook(box.payload("Bash", arguments)))


@pytest.mark.parametrize(
    ("command", "cause"),
    [("#" * (1 << 20) + "x", "1 MiB"), ("$(" * 65 + "ls" + ")" * 65, "64 levels"), ("eval " * 70 + "ls", "64 levels")],
    ids=["large", "deep", "wrapped"],
)
def test_a_command_beyond_the_limits(box, command, cause):
    assert cause in stopped(box.hook(box.payload("Bash", {"command": command})))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("engine.examine = lambda *_: 1 / 0", "ZeroDivisionError"),
        ("from guard.audit import log; log.record = lambda *_: 1 / 0", "ZeroDivisionError"),
        ("hook.deadline.SECONDS = 0.2; engine.examine = lambda *_: time.sleep(60)", "deadline"),
    ],
)
def test_a_fault_inside_guard(box, fault, cause):
    code = f"{LAUNCH}import time; from guard import engine, hook; {fault}; hook.main()"
    payload = json.dumps(box.payload("Bash", {"command": "ls"}))
    assert cause in stopped(box.run(sys.executable, "-c", code, "claude-code", input=payload))


def test_an_unknown_host_blocks_and_lists_the_known_ones(box):
    assert "claude-code" in stopped(box.hook("{}", host="nobody"))


def test_a_byte_order_mark_and_lone_surrogates_change_nothing(box):
    payload = json.dumps(box.payload("Bash", {"command": "git reset --hard # \udc80"}))
    assert "[git.reset-hard]" in box.hook("\ufeff" + payload + "\r\n").stdout


def test_without_git_nothing_is_taken_for_saved(box):
    box.extra_env["PATH"] = str(box.root / "empty")
    assert box.bash("rm -rf docs")[0] == box.bash("git checkout -- README.md")[0] == "ask"


def test_a_refused_payload_is_logged(box):
    stopped(box.hook("{"))
    assert "guard.unjudgeable" in box.cli("logs", "--json").stdout


PROMPTS = {
    "claude-code": {"hook_event_name": "UserPromptSubmit"},
    "codex": {"hook_event_name": "UserPromptSubmit"},
    "gemini-cli": {"hook_event_name": "BeforeAgent"},
    "copilot-cli": {},
    "cursor": {"hook_event_name": "beforeSubmitPrompt"},
    "kimi": {"hook_event_name": "UserPromptSubmit"},
}


def with_fault(box, fault, payload, host="claude-code"):
    code = f"{LAUNCH}{fault}\nfrom guard import hook; hook.main()"
    return box.run(sys.executable, "-c", code, host, input=json.dumps(payload))


@pytest.mark.parametrize("host", PROMPTS)
@pytest.mark.parametrize("module", ["guard.session.sessions", "guard.hosts.payload"])
def test_a_fault_stops_calls_and_never_a_prompt(box, host, module):
    fault = f"sys.modules[{module!r}] = None"
    prompt = with_fault(box, fault, {"cwd": str(box.project), "prompt": "go", **PROMPTS[host]}, host)
    assert (prompt.returncode, prompt.stdout) == (1, "") and "guard doctor" in prompt.stderr
    call = with_fault(box, fault, hosts.load(host).sample("ls", str(box.project)), host)
    assert call.returncode == 2 and stopped(call).startswith("BLOCKED")


def test_a_fault_in_the_code_that_words_the_stop_is_a_stop_too(box):
    done = with_fault(box, "sys.modules['guard.engine'] = None", box.payload("Bash", {"command": "ls"}))
    assert "reinstalls guard-skill" in stopped(done)
