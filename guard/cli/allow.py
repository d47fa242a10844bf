"""`guard allow`: lasting exceptions for commands that Guard stops."""

from __future__ import annotations

import re
from itertools import islice

import click

from guard import allowed_commands, engine, policy, system
from guard.allowed_commands import NotAllowable, StoredException
from guard.audit import history, log
from guard.cli.common import examples, fail, here, json_option, say, say_json, say_table
from guard.model import Request, stricter_mode
from guard.session import sessions
from guard.session.sessions import Session
from guard.store.records import StateError
from guard.world import World

EXAMPLES = examples(
    "guard allow 'git push --force origin feature'",
    "guard allow 3fa9c01b7d2e4a10 --everywhere",
    "guard allow mcp__flows__delete_project",
    "guard allow --list",
    "guard allow --remove 5be0a1c2",
)
_TOOL = re.compile(r"(?i)mcp[_:][\w.:-]+")
_LOG_ID = re.compile(r"[0-9a-fA-F]{6,16}")


@click.command("allow", epilog=EXAMPLES)
@click.argument("target", metavar="[COMMAND_OR_LOG_ID]", required=False)
@click.option("--everywhere", is_flag=True, help="In every project, not only this repository and its work trees.")
@click.option("--list", "listing", is_flag=True, help="List the exceptions.")
@click.option("--remove", is_flag=True, help="Remove the exception with this id, or for this command.")
@json_option
def allow(target: str | None, everywhere: bool, listing: bool, remove: bool, as_json: bool) -> None:
    """Let a stopped command pass from now on. With no argument, the latest one that was stopped here.

    The exception is for that command alone, under the rules that stopped it. Local work is still saved first.
    """
    world = here()
    try:
        if listing:
            _list(world, as_json=as_json)
        elif remove:
            _remove((target or "").strip(), world)
        else:
            found = _wanted(target, world)
            _add([exception.replace(repository="") for exception in found] if everywhere else found, world)
    except (NotAllowable, StateError) as error:
        raise fail(f"{error}.") from None


def _wanted(target: str | None, world: World) -> list[StoredException]:
    if target and _TOOL.fullmatch(target.strip()):
        return _for_tool(target.strip(), world)
    if target is not None and not _LOG_ID.fullmatch(target.strip()):
        return _for_call(Request(world.cwd, target, system.TYPED_SHELL), world)
    if target:
        query = history.Query(id=target.strip().lower())
    elif session_id := sessions.named_by(world.env):
        query = history.Query(notable=True, session=session_id)
    else:
        query = history.Query(notable=True, project=world.project)
    entries = history.newest_first(policy.load(world).audit_folder, query)
    found = list(islice((entry for entry in entries if target or entry.get("decision") == "deny"), 2))
    if not found:
        what = f"No entry has the id {target}" if target else "Nothing has been stopped here"
        raise NotAllowable(f"{what}. Give the command itself, or an id from guard logs")
    if target and len(found) > 1:
        raise NotAllowable(f"Several entries begin with {target}. Give more of the id")
    return allowed_commands.from_log(found[0], world.env)


def _for_tool(tool: str, world: World) -> list[StoredException]:
    """Under the rules that last stopped it here, or else those that its name alone is stopped by."""
    entries = history.newest_first(policy.load(world).audit_folder, history.Query(notable=True, project=world.project))
    stop = next((entry for entry in entries if entry.get("toolName") == tool and entry.get("exceptions")), None)
    bare_call = Request(world.cwd, tool=tool, arguments={})
    found = allowed_commands.from_log(stop, world.env) if stop else _for_call(bare_call, world)
    return [exception.replace(key=allowed_commands.tool_key(tool), command=tool) for exception in found]


def _for_call(request: Request, world: World) -> list[StoredException]:
    session = sessions.current(world.guard_home, world.project, world.env)
    mode = stricter_mode(session.mode if session else "off", "careful")
    context = engine.context_for(world.cwd, Session(mode=mode), world.env)
    decision = engine.judge(request, context)
    if decision.kind != "deny":
        if standing := [
            e for e in allowed_commands.every(world.guard_home) if e.command == request.command and not e.has_lapsed
        ]:
            return standing[:1]  # so that --everywhere can widen it
        raise NotAllowable("Guard does not stop that command here and now, so it needs no exception")
    if found := allowed_commands.for_decision(decision, context.world):
        return found
    raise NotAllowable(allowed_commands.refusal(str(decision.rule_id)))


def _add(found: list[StoredException], world: World) -> None:
    allowed_commands.add(world.guard_home, found)
    for exception in found:
        _log("allow", exception, world)
        say(f"✅ GUARD: Allowed from now on: {exception.command}\n{allowed_commands.reach(exception, world)}")
        say(f"To take it back: guard allow --remove {exception.id}")


def _remove(target: str, world: World) -> None:
    named = [e for e in allowed_commands.every(world.guard_home) if target.lower() == e.id or target == e.command]
    if not named:
        raise NotAllowable("There is no such exception. Give an id from guard allow --list")
    for exception in named:
        allowed_commands.remove(world.guard_home, exception.id)
        _log("disallow", exception, world)
        say(f"Removed the exception for: {exception.command}")


def _list(world: World, *, as_json: bool) -> None:
    stored = allowed_commands.every(world.guard_home)
    if as_json:
        say_json([{"id": e.id, **e.as_dict(), "lapsed": e.has_lapsed} for e in stored])
    elif stored:
        rows = (
            (e.id, e.repository.removesuffix("/.git") or "everywhere", ", ".join(e.rules), e.command) for e in stored
        )
        say_table(("ID", "WHERE", "RULES", "COMMAND"), rows)
        if lapsed := [exception.id for exception in stored if exception.has_lapsed]:
            say(f"Lapsed, since they let more pass than they show: {', '.join(lapsed)}. Allow those commands again.")
    else:
        say("There are no exceptions.")


def _log(event: str, exception: StoredException, world: World) -> None:
    if problem := log.event(
        event, exception.for_the_log, Request(world.cwd), policy.load(world), project=world.project
    ):
        say(f"Guard problem: {problem}", err=True)
