"""Calls functions in worker processes.

The standard pools give up altogether, or hang, when one worker is killed, and cannot stop a call. Here each
worker has its own pipe and one call at a time, so its loss costs that call and nothing more. Each is awaited
by a thread of its own, since Windows cannot wait for more than 63 pipes at once.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

from defilade.engine.errors import DefiladeError
from defilade.tools.processes import keeper

J = TypeVar("J")
R = TypeVar("R")

_SPAWN = multiprocessing.get_context("spawn")  # forking would copy native libraries' threads
_MOST_STARTS = 3  # in a row that fail
_LONGEST_WAIT = 1e6  # seconds; the system cannot count much further, so a longer limit is none
_GLANCE = 0.25  # seconds between looks for Ctrl-C, which on Windows does not end a wait


class WorkerLost(Exception):
    """The process ended before it answered."""


class TimedOut(Exception):
    """The call ran past its limit."""


class Worker:
    def __init__(self) -> None:
        self.known: set[str] = set()  # the keys of what it has been sent and keeps
        self.pipe, theirs = _SPAWN.Pipe()
        self.process = _SPAWN.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs:
            self.process.start()

    def call(self, function: Callable[..., R], *arguments: Any, timeout: float | None = None) -> R:
        """The function must be importable. If it raises, the worker is lost."""
        try:
            self.pipe.send((function, arguments))
            if timeout is not None and timeout < _LONGEST_WAIT and not self.pipe.poll(timeout):
                raise TimedOut
            result: R = self.pipe.recv()
        except (EOFError, OSError) as error:
            raise WorkerLost from error
        return result


class Crew:
    """Starts workers as they are needed, and keeps them for the next call. Any thread may use it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._living: set[Worker] = set()
        self._idle: list[Worker] = []
        self._keeper: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        """Lend one. If the block raises, as on `TimedOut`, its process is killed."""
        with self._lock:
            worker = self._idle.pop() if self._idle else None
        worker = worker or self._started()
        try:
            yield worker
        except BaseException:
            self._dismiss(worker)
            raise
        with self._lock:
            self._idle.append(worker)

    def each(
        self, work: Callable[[J], R], jobs: Iterable[J], at_once: int
    ) -> Generator[tuple[J, R], None, None]:
        """Yield each job with its result as it ends, and then close. `work` runs in a thread."""
        waiting = iter(jobs)
        running: dict[Future[R], J] = {}
        with ThreadPoolExecutor(at_once) as threads:
            try:
                running = {threads.submit(work, job): job for job in islice(waiting, at_once)}
                while running:
                    for future in wait(running, _GLANCE, FIRST_COMPLETED).done:
                        running |= {threads.submit(work, job): job for job in islice(waiting, 1)}
                        yield running.pop(future), future.result()
            finally:
                self.close()

    def close(self) -> None:
        """Kill every worker. A call that is under way raises `WorkerLost`."""
        with self._lock:
            self._is_closed = True
            for worker in list(self._living):
                self._kill(worker)
            self._idle.clear()
            if self._keeper:
                self._keeper.communicate()
                self._keeper = None

    def _started(self) -> Worker:
        for _ in range(_MOST_STARTS):
            with self._lock:
                if self._is_closed:
                    raise WorkerLost
                worker = self._hire()
            with suppress(WorkerLost):
                worker.call(os.getpid)
                return worker
            self._dismiss(worker)
        raise DefiladeError(
            "The workers end as soon as they start. In a script of your own, "
            'call playtest() under if __name__ == "__main__".'
        )

    def _hire(self) -> Worker:
        try:
            self._keeper = self._keeper or subprocess.Popen(
                [sys.executable, "-I", "-S", keeper.__file__],
                0,
                stdin=subprocess.PIPE,
                start_new_session=True,
            )
            worker = Worker()
        except OSError as error:
            raise DefiladeError(f"A worker cannot be started ({error}). Use fewer --workers.") from error
        self._living.add(worker)
        self._tell_keeper(worker)
        return worker

    def _dismiss(self, worker: Worker) -> None:
        with self._lock:
            if worker in self._living:
                self._kill(worker)
        worker.pipe.close()

    def _kill(self, worker: Worker) -> None:
        self._living.remove(worker)
        assert worker.process.pid
        keeper.kill(worker.process.pid)
        self._tell_keeper(worker)
        worker.process.join()

    def _tell_keeper(self, worker: Worker) -> None:
        assert self._keeper and self._keeper.stdin
        with suppress(OSError):
            self._keeper.stdin.write(f"{worker.process.pid}\n".encode())


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if sys.platform != "win32":
        os.setsid()  # so that whatever it starts can be killed with it
    os.dup2(2, 1)  # what a user's code prints must not spoil the JSON
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            function, arguments = pipe.recv()
            result = function(*arguments)
            print(end="", flush=True)
            pipe.send(result)
