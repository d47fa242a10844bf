"""The hook process: one payload in, one reply out. Hosts run the call if we crash or stall, so neither may show."""

from __future__ import annotations

import gc
import os
import sys

from guard import hosts, system
from guard.hook import deadline
from guard.lean import fastjson
from guard.model import Note, Notice, Reply, Request, Unjudgeable, UserCommand
from guard.paths import guard_home_of
from guard.store import pending
from guard.system import working_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

MAX_PAYLOAD_BYTES = 64 << 20
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # more than an ordinary call makes
USAGE = "usage: guard-hook HOST [--on-demand], with the host's payload on standard input"
_REINSTALL = "The user reinstalls guard-skill, then runs: guard install --refresh"
_USE_WSL = "Run the agent and Guard in WSL, or take Guard's hook out of the agent's settings."


def main() -> None:
    sys.exit(run(sys.argv[1:]))


def run(args: list[str]) -> int:
    """Exit code 2 with a message on stderr is the one failure signal that blocks on every host. With 1 they go on."""
    names = [arg for arg in args if arg != "--on-demand"]
    if len(names) != 1 or names[0] not in hosts.HOSTS:
        print(f"{USAGE}\nHOST is one of: {', '.join(hosts.HOSTS)}", file=sys.stdout if "--help" in args else sys.stderr)
        return 0 if "--help" in args else 2
    system.use_utf8()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    may_stop, is_call, env = True, True, dict(os.environ)
    try:
        due = deadline.start()
        payload = _read_payload()
        may_stop = _may_be_call(payload)  # all that is known, should the host's module fail
        if (sender := hosts.sender(names[0], payload, env)) is None:
            deadline.cancel()
            return 0
        if not hosts.is_supported(sender):
            print(f"{hosts.unsupported(sender)}, so tool calls are BLOCKED. {_USE_WSL}", file=sys.stderr)
            deadline.cancel()
            return 2 if may_stop else 1
        host = hosts.load(sender)
        event = host.decode(payload, env)
        may_stop, is_call = not isinstance(event, Notice) or event.kind == "done", isinstance(event, Request)
        reply = _answer(host, event, start_mode="off" if "--on-demand" in args else "careful", env=env, due=due)
        gc.freeze()  # or Python would search all of memory for cycles on its way out
        deadline.cancel()
        if reply is not None:
            print(fastjson.dumps(reply), flush=True)
        return 0
    except (Exception, deadline.Overdue) as error:
        deadline.cancel()
        if may_stop:
            return _refuse(names[0], error, is_call=is_call)
        print(f"Guard failed ({type(error).__name__}) and may stop tool calls. Run guard doctor.", file=sys.stderr)
        return 1


def _may_be_call(payload: dict[str, Any]) -> bool:
    """A stop would drop a prompt, and make the agent go on at the end of its turn."""
    is_other_event = not payload.keys().isdisjoint(("prompt", "stop_hook_active", "stopReason"))
    return not is_other_event or any(key.startswith("tool") for key in payload)


def _refuse(host: str, error: BaseException, *, is_call: bool) -> int:
    """The stop for a call that could not be judged. Whatever broke it may break this too, and the stop must stand."""
    try:
        from guard.messages import render

        decision = deadline.failure(error)
        text = render(decision)
        # PowerShell turns a child's status 2 into 1, which would let the call run.
        is_reply = is_call and system.SHELL == "powershell" and hosts.is_supported(host)
        if is_reply:
            print(fastjson.dumps(hosts.load(host).encode(Reply("deny", text))), flush=True)
        else:
            print(text, file=sys.stderr, flush=True)
    except Exception:
        print(f"BLOCKED: Guard is damaged ({type(error).__name__}). {_REINSTALL}", file=sys.stderr)
        return 2
    try:
        from guard import engine
        from guard.audit import log
        from guard.session.sessions import Session

        deadline.start()
        request = Request(working_folder(), tool="", host=host)
        log.record(request, decision, engine.context_for(request.cwd, Session(), dict(os.environ)))
    except (Exception, deadline.Overdue):
        pass
    deadline.cancel()
    return 0 if is_reply else 2


def _answer(
    host: hosts.Host,
    event: Request | UserCommand | Notice | None,
    *,
    start_mode: str,
    env: Mapping[str, str],
    due: float,
) -> dict[str, Any] | None:
    """Each kind of event loads only what it needs."""
    if isinstance(event, Request):
        from guard.hook import before_call, calls

        context = calls.open_context(event, start_mode, env)
        reply = before_call.answer(event, context, due, can_ask=host.can_ask(event, env))
        return host.encode(reply.replace(host_event=event.host_event))
    if isinstance(event, UserCommand):
        from guard.hook import typed

        deadline.cancel()  # a restore may take long, and no tool call waits on it
        return host.encode_typed(typed.run(event, start_mode, env))
    if isinstance(event, Notice):
        if event.kind == "prompt" and event.result and host.SETUP.holds_prompts:
            from guard.hook import results

            if why := results.hold_back(event, start_mode, env):
                return host.encode_typed(why)
            event = event.replace(result=None)  # the user has chosen to send it
        note = _note(event, start_mode, env, due)
        return host.encode_note(note, event) if note != Note() else None
    return None


def _note(notice: Notice, start_mode: str, env: Mapping[str, str], due: float) -> Note:
    note = Note()
    if notice.result:
        from guard.hook import results

        note = results.screen(notice, start_mode, env)
    if notice.kind == "text":
        return note
    home, request = guard_home_of(env), notice.request
    starts = {"done": pending.of_call(home, request), "turn over": pending.of_session(home, request.session_id)}
    if notice.kind not in starts or pending.find(home, starts[notice.kind]):
        from guard.hook import events

        note = note.followed_by(events.take(notice, start_mode, env, due))
    return note


def _read_payload() -> dict[str, Any]:
    data = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise Unjudgeable("the payload is too large: the limit is 64 MiB")
    if not data.strip():
        raise Unjudgeable("the payload is empty")
    try:
        payload = fastjson.loads(data.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError:
        raise Unjudgeable("the payload is not UTF-8") from None
    except ValueError as error:
        raise Unjudgeable(f"the payload is malformed JSON ({error})") from None
    if not isinstance(payload, dict):
        raise Unjudgeable("the payload is malformed: not a JSON object")
    return payload
