"""Judges a stream of calls, in order, on several cores."""

from __future__ import annotations

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import lru_cache
from itertools import islice

from guard import engine
from guard.context import Context
from guard.model import Command, Decision
from guard.reports.replay.transcripts import PastCall

ContextIn = Callable[[str], Context]

BATCH = 200
_REMEMBERED_FOLDERS = 64
_worker_context_in: ContextIn


def decisions(requests: Iterable[PastCall], context_in: ContextIn, jobs: int) -> Iterator[tuple[PastCall, Decision]]:
    """One context serves all of a process's calls in a folder, so disk and git are asked each question once."""
    context_in, rest = lru_cache(_REMEMBERED_FOLDERS)(context_in), iter(requests)
    jobs = jobs if "fork" in multiprocessing.get_all_start_methods() else 1
    # Workers are forked only now, so that they start with modules loaded and answers remembered.
    for request in islice(rest, BATCH if jobs > 1 else None):
        yield request, _decide(request, context_in)
    if not (batch := list(islice(rest, BATCH))):
        return
    waiting: deque[tuple[list[PastCall], Future[list[Decision]]]] = deque()
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (context_in,)) as pool:
        while batch or waiting:
            if batch and len(waiting) <= 2 * jobs:  # bounded, so that memory does not grow with the input
                waiting.append((batch, pool.submit(_decide_batch, batch)))
                batch = list(islice(rest, BATCH))
            else:
                asked, answers = waiting.popleft()
                yield from zip(asked, answers.result(), strict=True)


def _start_worker(context_in: ContextIn) -> None:
    global _worker_context_in
    _worker_context_in = context_in
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to answer


def _decide_batch(batch: Sequence[PastCall]) -> list[Decision]:
    return [_decide(request, _worker_context_in) for request in batch]


def _decide(request: PastCall, context_in: ContextIn) -> Decision:
    """Keeps only what a report needs, since the rest is costly to send between processes."""
    try:
        context = context_in(request.cwd)
        context.world.facts.clear()
        decision = engine.decide(request, context.replace(session=context.session.replace(started=request.started)))
    except Exception as error:  # the hook would have stopped this call, so it counts as a stop
        return engine.failure(error)
    findings = (
        finding.replace(loss=None, command=finding.command and Command((), "", "", finding.command.text))
        for finding in decision.findings
    )
    return Decision(tuple(findings), problems=decision.problems)
