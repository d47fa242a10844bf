"""Phase concurrency: no writes in a read-only phase. Also judges `guard phase done`."""

from __future__ import annotations

from guard.model import Finding, Request
from guard.pipeline import changes
from guard.pipeline.gates import unreadable
from guard.sprint import graph, sprints
from guard.store.records import StateError
from guard.system import SHELL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from guard.context import Context
    from guard.model import Command, Step
    from guard.pipeline.gates import Decide
    from guard.sprint.graph import Phase
    from guard.sprint.sprints import Sprint


def check(steps: Sequence[Step], context: Context, decide: Decide) -> list[Finding]:
    try:
        sprint = sprints.load(context.world, sprints.project_of(context.world))
    except StateError as error:
        return [unreadable(error, "phase")]
    if sprint is None:
        return []
    findings = _first_write(steps, sprint, context) if sprint.read_only else []
    for step in steps:
        verb, phase = _phase_command(step, sprint)
        if phase and verb == "done" and phase.verify:
            findings += _judge_verify(phase, step.command, sprint, context, decide)
        if phase and verb == "start":
            sprint = sprint.starting(phase.name, phase.concurrency)
        elif phase and (refusal := sprint.refusal(phase.name)):
            reason, _, way_on = refusal.partition(". ")
            stop = Finding("deny", "phase.sign-off", "phase-gate", reason, alternative=way_on, layer="phase")
            findings.append(stop.replace(command=step.command))
    return findings


def _first_write(steps: Sequence[Step], sprint: Sprint, context: Context) -> list[Finding]:
    name = sprint.current
    for change in changes.of(steps, context.world):
        reason = f"Phase {name} is read-only (concurrency: read), and this call {change.in_words}"
        way_on = f"Report what should change. When the phase is over, run guard phase done {name}, then make the change"
        return [
            Finding(
                "deny",
                "phase.read-only",
                "concurrency-safety",
                reason,
                alternative=way_on,
                layer="phase",
                command=change.step.command,
                path=change.effect.path if change.effect else "",
            )
        ]
    return []


def _phase_command(step: Step, sprint: Sprint) -> tuple[str, Phase | None]:
    """The verb and the phase of `guard phase start NAME` or `guard phase done NAME`."""
    words = [word for use in step.guard_uses if use.kind == "command" for word in use.words if word != "--"]
    if words[-3:-1] not in (["phase", "start"], ["phase", "done"]):
        return "", None
    return words[-2], next((phase for phase in sprint.phases if phase.name == graph.normal(words[-1])), None)


def _judge_verify(finished: Phase, command: Command, sprint: Sprint, context: Context, decide: Decide) -> list[Finding]:
    """`guard phase done` judges it too, but only the hook knows the session's mode and scope."""
    under_way: set[str] = context.world.remember("verifying", set)
    if finished.name in under_way:
        stops = [Finding("deny", "phase.verify", "phase-gate", "it runs itself without end")]
    else:
        under_way.add(finished.name)
        decision = decide(Request(sprints.tree_of(context.world, sprint.project), finished.verify, SHELL), context)
        under_way.remove(finished.name)
        stops = [decision.finding] if decision.finding and decision.kind == "deny" else []
    return [
        stop.replace(
            verdict="deny",
            reason=f"The verify command of phase {finished.name} ({finished.verify}) may not run: {stop.reason}",
            alternative="Ask the user to correct verify in the phase_graph, then to run guard phase reset",
            layer="phase",
            command=command,
            loss=None,
            message="",
        )
        for stop in stops
    ]
