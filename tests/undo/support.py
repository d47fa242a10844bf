"""Ways to save, destroy and compare scratch files."""

import itertools
import json
import os
import shlex
import stat
import sys
import time
from pathlib import Path

from guard import engine
from guard.effects import Loss
from guard.hook import checkpoints
from guard.model import Decision, Finding, Request
from guard.session.sessions import Session
from guard.settling import Facts, settle
from guard.store import pending
from guard.store.files import remove
from guard.undo.log import calls
from guard.undo.log.history import History
from guard.undo.restore import applying, choosing
from guard.undo.store import formats
from guard.undo.store.folder import Store
from guard.world import World
from tests.on_windows import IS_WINDOWS
from tests.sandbox import LAUNCH

_CALLS = itertools.count()
ODD_NAMES = ["with space.txt", "new\nline", "caf\udce9 \udcff", "-rf", "star*", 'quo"te', "back\\slash"]
if IS_WINDOWS:  # it forbids most of those
    ODD_NAMES = ["with space.txt", "café", "-rf", "[star]", "quo'te"]


def world(box, cwd=None):
    return World(str(cwd or box.project), box.env)


def store(box):
    return Store(str(box.guard_home))


def history(box):
    return History(world(box), everywhere=True, with_open_calls=False)


def saved(box, snapshot_id):
    """The files that were saved as at risk."""
    log = history(box)
    return log.promised(log.by_id[snapshot_id])


def ids(box):
    return [operation.id for operation in history(box).operations]


def open_calls(box):
    return pending.find(str(box.guard_home), "", pending.RUNNING)


def tree(root, leave_out=""):
    """Every name under a folder with its kind, mode and content."""
    found = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(folder, name) for name in (*folders, *files) if not (leave_out and leave_out in name)):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
            found[path.relative_to(root).as_posix()] = (stat.filemode(mode), content)
    return found


def git_state(box):
    queries = (["ls-files", "--stage", "-z"], ["for-each-ref"], ["stash", "list", "--format=%H %gs"])
    return [box.git(*query) for query in queries]


def loss_of(*roots):
    paths = [path for root in roots for path in (root, *(() if root.is_symlink() else root.rglob("*")))]
    folders = {path for path in paths if path.is_dir() and not path.is_symlink()}
    return Loss("files", tuple(str(p) for p in paths if p not in folders), tuple(map(str, sorted(folders))))


def ask(loss, **fields):
    return Finding("ask", "test.rule", "mass-deletion", "would lose work", loss=loss).replace(**fields)


def protect(box, *findings, command="rm -rf it", seconds=60, **settings):
    """What the hook does with these findings for a call that it denies, in this process."""
    context = engine.context_for(str(box.project), Session(), box.env)
    context = context.replace(policy=context.policy.replace(**settings))
    request = Request(cwd=str(box.project), command=command)
    deadline = time.monotonic() + checkpoints.MARGIN + calls.MARGIN + seconds
    receipt = checkpoints.take(request, Decision(findings), context, deadline, is_shown=True)
    remove(pending.of_call(str(box.guard_home), request) + pending.RUNNING)
    return settle(Decision(findings), Facts(receipt=receipt))


def save(box, *roots, **options):
    decision = protect(box, ask(loss_of(*roots)), **options)
    assert decision.reversible == f"yes, guard restore {decision.snapshot_id}", decision.reversible
    return decision.snapshot_id


def restore(box, snapshot_id, *paths):
    log, operation = choosing.find(History(world(box)), snapshot_id)
    return applying.carry_out(log, choosing.by_id(log, operation, paths).selection, "guard restore")


def guarded_run(box, command, rule=None, *, reported=True):
    """Put a command to the real hook, then run it in the sandbox as if the user had said yes."""
    verdict, message = box.bash(command)
    assert verdict in ("ask", "warn"), message
    assert "Reversible: yes, guard restore " in message
    assert rule is None or f"[{rule}]" in message
    box.run("bash", "-c", command, check=True)
    if reported:
        box.hook(box.payload("Bash", {"command": command}, hook_event_name="PostToolUse"))
    return message.partition("guard restore ")[2].split()[0]


def program(box, name, script):
    """Put a program that Guard cannot read on the PATH."""
    box.write({f"bin/{name}": f"#!/bin/sh\n{script}\n"}, under=box.home)
    (box.home / "bin" / name).chmod(0o755)
    box.extra_env["PATH"] = f"{box.home}/bin:{os.environ['PATH']}"


def carry_out(box, command, *, tool="Bash", run=None, **fields):
    """A whole call as Claude Code makes it, with a yes to any question. Gives the verdict and the note after it."""
    call = {"command": command} if tool == "Bash" else command
    fields = {"tool_use_id": f"call-{next(_CALLS)}", **fields}
    verdict, _ = box.call(tool, call, **fields)
    assert verdict != "deny"
    done = box.run("bash", "-c", run or command)
    ending = "PostToolUseFailure" if done.returncode else "PostToolUse"
    reply = json.loads(box.hook(box.payload(tool, call, hook_event_name=ending, **fields)).stdout or "{}")
    if reply:
        assert reply["hookSpecificOutput"] == {"hookEventName": ending, "additionalContext": reply["systemMessage"]}
    return verdict, reply.get("systemMessage", "")


def unseen(box, script, **fields):
    """Have an unknown program run `script`. Gives the note after the call."""
    program(box, "tool", script)
    verdict, note = carry_out(box, "tool", **fields)
    assert verdict == "allow"
    return note


def write_tool(box, name, text, tool="Write"):
    """The Write or Edit tool leaves `text` in a file."""
    path = box.project / name
    return carry_out(
        box, {"file_path": str(path), "content": text}, tool=tool, run=f"printf %s {shlex.quote(text)} > {path}"
    )


def prompt(box, text="Go on"):
    payload = {"session_id": "s1", "hook_event_name": "UserPromptSubmit", "cwd": str(box.project), "prompt": text}
    return json.loads(box.hook(payload).stdout or "{}")


def collect_garbage(box):
    box.git("reflog", "expire", "--expire-unreachable=now", "--all")
    box.git("gc", "--quiet", "--prune=now")


def undo(box, *args, command="undo"):
    done = box.cli(command, *args, "--yes")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python(code):
    return [sys.executable, "-c", LAUNCH + code]


def needed_by(log, operation):
    promised = log.store.get(formats.PROMISE, operation.promise).objects if operation.promise else ()
    return {*promised, *log.stored_changes(operation).objects}


def assert_sound(box):
    """Every operation opens, and every object that one needs matches its name."""
    log = history(box)
    assert all(log.store.objects.intact(digest) for each in log.operations for digest in needed_by(log, each))
    assert not log.damaged
    return log.operations
