"""Plays matches in processes on this machine, each within a time limit."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress

from defilade.tools.playtest.variant import Payload
from defilade.tools.playtest.worker import (
    CRASHED,
    MOST_ATTEMPTS,
    Job,
    MatchOutcome,
    keep,
    play_within,
    set_up,
)
from defilade.tools.processes import Crew, TimedOut, WorkerLost


def play_in_pool(
    payloads: Sequence[Payload], jobs: Sequence[Job], workers: int, timeouts: Sequence[float]
) -> Generator[tuple[Job, MatchOutcome], None, None]:
    """Yield each job with its outcome, in the order in which they end."""
    crew = Crew()

    def play(job: Job) -> MatchOutcome:
        variant, seed = job
        outcomes = (
            play_within(crew, payloads[variant], seed, timeouts[variant]) for _ in range(MOST_ATTEMPTS)
        )
        return next((outcome for outcome in outcomes if outcome != CRASHED), CRASHED)

    return crew.each(play, jobs, workers)


def sets_up_within(payload: Payload, timeout: float) -> bool:
    """Whether building a match neither hangs nor ends its process. It may still raise."""
    with closing(Crew()) as crew, suppress(TimedOut, WorkerLost), crew.worker() as worker:
        worker.call(keep, payload, False)
        worker.call(set_up, payload.key, timeout=timeout)
        return True
    return False
