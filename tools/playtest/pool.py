"""Plays matches in processes on this machine.

The standard pools give up altogether, or hang, when one worker is killed. Here each worker has its own pipe
and one match at a time, so its loss costs that match another try and nothing more.
"""

import multiprocessing
import os
import signal
from collections import Counter, deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

from defilade.engine.errors import DefiladeError
from defilade.tools.playtest.variant import Payload
from defilade.tools.playtest.worker import CRASHED, MOST_ATTEMPTS, Job, MatchOutcome, play

_SPAWN = multiprocessing.get_context("spawn")  # forking would copy native libraries' threads


def play_in_pool(
    payloads: Sequence[Payload], jobs: Sequence[Job], workers: int
) -> Generator[tuple[Job, MatchOutcome], None, None]:
    """Yield each job with its outcome, in the order in which they end."""
    waiting, attempts = deque(jobs), Counter[Job]()
    crew: list[_Worker] = []
    stillborn = 0
    try:
        while waiting or crew:
            while len(crew) < workers and len(waiting) > sum(worker.job is None for worker in crew):
                crew.append(_Worker())
            ready = wait([worker.pipe for worker in crew])
            for worker in [worker for worker in crew if worker.pipe in ready]:
                job = worker.job
                try:
                    outcome = worker.pipe.recv()
                except (EOFError, OSError):
                    outcome = CRASHED
                stillborn = stillborn + 1 if outcome is CRASHED and job is None else 0
                if outcome is CRASHED or not waiting:
                    crew.remove(worker.dismissed())
                else:
                    worker.give(waiting.popleft(), payloads)
                if job is not None:
                    attempts[job] += 1
                    if outcome is CRASHED and attempts[job] < MOST_ATTEMPTS:
                        waiting.appendleft(job)
                    else:
                        yield job, outcome
            if stillborn > MOST_ATTEMPTS * workers:
                raise DefiladeError(
                    "The workers end as soon as they start. In a script of your own, "
                    'call playtest() under if __name__ == "__main__".'
                )
    finally:
        for worker in crew:
            worker.dismissed()


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = _SPAWN.Pipe()
        self.job: Job | None = None  # None until it has said that it is ready
        self._has: set[int] = set()  # the payloads that it has been sent
        self._process = _SPAWN.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def give(self, job: Job, payloads: Sequence[Payload]) -> None:
        self.job, variant = job, job[0]
        with suppress(OSError):  # if it has just died, the next read says so
            self.pipe.send((job, None if variant in self._has else payloads[variant]))
        self._has.add(variant)

    def dismissed(self) -> "_Worker":
        self._process.kill()
        self._process.join()
        self.pipe.close()
        return self


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.dup2(2, 1)  # what a user's code prints must not spoil the JSON
    payloads: dict[int, Payload] = {}
    with suppress(EOFError, OSError):  # the parent has gone
        pipe.send(None)
        while True:
            (variant, seed), payload = pipe.recv()
            outcome = play(payloads.setdefault(variant, payload), seed)
            print(end="", flush=True)
            pipe.send(outcome)
