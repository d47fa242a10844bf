"""Stops a secret's content from reaching the model, another machine or git. Using a secret is free."""

from __future__ import annotations

from guard.effects import FILE_KINDS, WRITES, Effect, Loss
from guard.lean.record import Record
from guard.model import Finding
from guard.paths import name_of, parent, within
from guard.pipeline.secret_search import DENIED, UNSEARCHED, rule_for, secrets_reached
from guard.pipeline.verdicts import verdict
from guard.secrets import catalogue
from guard.secrets.keys import is_secret_variable
from guard.system import locate, real_path
from guard.words import known, shown
from guard.world.secret_names import is_env_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Literal

    from guard.context import Context
    from guard.model import Step, Verdict

    Use = Literal["show", "send", "copy", "look", "write"]

_MAX_FINDINGS = 16
_WORDING: dict[Use, tuple[str, str]] = {
    "show": (
        "Shows a secret to the model",
        "List only the names, as in grep -o '^[A-Z_][A-Z0-9_]*=' .env, or ask the user",
    ),
    "send": ("Sends a secret to another machine", "Leave the file out, or ask the user to transfer it"),
    "copy": ("Puts a secret where git would publish it", "Keep it in an ignored file, and commit a template"),
    "look": ("Looks at a secret's metadata", "Ask the user whether the file is there"),
    "write": ("Changes a secret", "Tell the user what to change in it"),
}


class Exposure(Record):
    rule_id: str
    use: Use
    impact: str
    path: str = ""
    advice: str = ""  # in place of the usual one for its use
    is_never_right: bool = False  # so it is denied where another would be asked about


def check(step: Step, context: Context) -> list[Finding]:
    effects = step.effects or _given_to_unknown_program(step, context)
    is_off = context.mode == "off"
    if is_off:  # the user's own deny paths stand in every mode
        context = context.replace(policy=context.policy.replace(secret_deny_paths=context.policy.user_deny_paths))
    findings: dict[tuple[str, str], Finding] = {}
    for effect in effects:
        for exposure in _exposures(effect, step, context):
            if is_off and exposure.rule_id != DENIED:
                continue
            finding = finding_for(exposure, step, context)
            if finding.verdict != "allow" and len(findings) < _MAX_FINDINGS:
                findings.setdefault((exposure.use, exposure.path or exposure.rule_id), finding)
    return list(findings.values())


def _given_to_unknown_program(step: Step, context: Context) -> tuple[Effect, ...]:
    """It may do anything with a path that it is given, which matters for the policy's deny paths."""
    command = step.command
    if command.remote or not known(command.cwd) or step.is_known:
        return ()
    words = (word.rpartition("=")[2].removeprefix("@") for word in command.argv[1:])
    paths = map(real_path, filter(known, (locate(word, command.cwd) for word in words if word)))
    denied = context.policy.secret_deny_paths
    return tuple(Effect("read", p) for p in paths if any(within(p, top) for top in denied) and context.world.kind(p))


def finding_for(exposure: Exposure, step: Step, context: Context) -> Finding:
    reason, alternative = _WORDING[exposure.use]
    alternative = exposure.advice or alternative
    if exposure.use != "write":
        loss = Loss(exposure.impact, unsavable="what has been seen cannot be taken back")
    else:
        loss = Loss(exposure.impact, files=(exposure.path,) if context.world.kind(exposure.path) == "file" else ())
    return Finding(
        _verdict(exposure, context),
        exposure.rule_id,
        "secret-exposure",
        reason,
        impact=exposure.impact,
        alternative=alternative,
        command=step.command,
        path=exposure.path,
        loss=loss,
        # Adding, committing and pushing the same file is one question.
        once=f"secrets in {exposure.path}" if exposure.use == "copy" and exposure.path else "",
    )


def _verdict(exposure: Exposure, context: Context) -> Verdict:
    default = "off" if catalogue.off_by_default(exposure.rule_id) else None
    override = context.policy.secret_overrides.get(exposure.rule_id, default)
    if exposure.rule_id == DENIED or (exposure.use == "look" and not override):
        return "deny"
    chosen = verdict("block", override, context)
    return "deny" if chosen == "ask" and exposure.is_never_right else chosen


def _exposures(effect: Effect, step: Step, context: Context) -> Iterator[Exposure]:
    world, kind, path = context.world, effect.kind, effect.path
    if kind in FILE_KINDS and any(within(path, denied) for denied in context.policy.secret_deny_paths):
        impact = f"touches {world.pretty(path)}, which policy forbids"
        yield Exposure(DENIED, "write" if kind in WRITES else "show", impact, path)
    elif path and kind in ("show", "send", "copy", "secret.staged", "secret.remote-file", "secret.in-diff"):
        yield from _of_files(effect, context)
    elif kind in ("secret.environment", "secret.variable", "secret.token"):
        if _printed(effect, step, context):
            yield _of_value(effect)
    elif kind == "look" and context.has("fail_closed") and (rule_id := rule_for(path, context)):
        yield Exposure(rule_id, "look", f"looks at {world.pretty(path)}", path)
    elif kind in ("create", "modify", "overwrite"):
        rule_id = rule_for(path, context)
        if rule_id and _changes_a_secret(effect, rule_id, context):
            yield Exposure(rule_id, "write", f"writes {world.pretty(path)}", path)


def _of_files(effect: Effect, context: Context) -> Iterator[Exposure]:
    destination = shown(context.world.pretty(effect.to))
    for rule_id, file in secrets_reached(effect, context):
        name = shown(context.world.pretty(file))
        if rule_id == UNSEARCHED:
            yield Exposure(rule_id, "send" if effect.to else "show", f"{name} is too large to search for secrets", file)
        elif effect.kind in ("copy", "secret.staged"):
            if rule_id == DENIED or _published(effect, file, context):
                impact = f"copies {name} to {destination}" if effect.to else f"stages {name}"
                yield Exposure(rule_id, "copy", impact, file)
        elif effect.kind == "send" or effect.to:
            yield Exposure(rule_id, "send", f"sends {name} to {destination}", file)
        else:
            yield Exposure(rule_id, "show", f"prints {name}", file)


def _of_value(effect: Effect) -> Exposure:
    what = f"${effect.variable}" if effect.variable else effect.impact or "every variable"
    if effect.to:
        return Exposure(effect.kind, "send", f"sends {what}")
    return Exposure(effect.kind, "show", f"prints {what}")


def _changes_a_secret(effect: Effect, rule_id: str, context: Context) -> bool:
    world, path = context.world, effect.path
    is_new_key = effect.kind == "create" and effect.part == "key"
    if effect.part in ("metadata", "folder") or is_new_key or world.is_temp(path):
        return False
    if is_env_file(name_of(path).lower()):
        return False  # those have a rule of their own
    is_login = catalogue.place_of(rule_id) in ("home", "agent")
    return is_login or (effect.kind != "create" and world.kind(path) == "file")  # a new key in the project is work


def _published(effect: Effect, file: str, context: Context) -> bool:
    """Whether git would take the secret, or this copy of it, into a commit."""
    from guard.world import unsaved

    world = context.world
    if effect.kind == "secret.staged":
        return True  # only what git would stage was searched
    target = effect.to
    if effect.part == "packed":
        return False  # an archive counts once it is staged or sent
    if not known(target) or world.is_temp(target) or not world.repo_of(parent(target)):
        return False
    if catalogue.rule_for_path(world, target):  # still guarded under its new name, unless git already tracks that
        return bool(unsaved.tracked(world, parent(target), (f":(literal){target}",)))
    return not unsaved.is_ignored(world, target)


def _printed(effect: Effect, step: Step, context: Context) -> bool:
    if effect.kind == "secret.environment":
        from guard.secrets.leaks import environment_leaks

        return environment_leaks(context.world, effect, step.command.env)
    return effect.kind == "secret.token" or is_secret_variable(effect.variable)
