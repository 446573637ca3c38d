"""Plays matches on a Dask cluster, whose workers need Defilade installed and nothing else."""

import multiprocessing
import pickle
import warnings
from collections import defaultdict
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from functools import lru_cache
from typing import Any

from defilade.engine.errors import DefiladeError, InputError
from defilade.engine.navigation.fingerprint import recast_fingerprint
from defilade.systems.recording.code import own_fingerprint
from defilade.tools.playtest.variant import Payload
from defilade.tools.playtest.worker import CRASHED, MOST_ATTEMPTS, Job, MatchOutcome, play_within
from defilade.tools.processes import Crew

_CONNECTING = 10  # seconds
_AWAITING_WORKERS = 120  # seconds
_ANOTHER_VERSION = "another version of Defilade. Install the same one on all."

_crew = Crew()  # on a Dask worker, the processes that play for it, since its own threads cannot be stopped


def play_on_cluster(
    payloads: Sequence[Payload], jobs: Sequence[Job], address: str, timeouts: Sequence[float]
) -> Generator[tuple[Job, MatchOutcome], None, None]:
    """Yield each job with its outcome. The scheduler itself gives a lost worker's match to another."""
    distributed = _import_distributed()
    with _connect(distributed, address) as client:
        # Each match checks too, for a worker that joins later or does not answer now.
        flaws = client.run(_flaw, payloads[0].release, payloads[0].recast, on_error="ignore")
        for worker, flaw in sorted(flaws.items()):
            if flaw:
                raise InputError(f"The worker {worker} has {flaw}")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # As a task, a level stays with the scheduler. Scattered, it would die with its workers.
            packed = [client.submit(bytes, pickle.dumps(payload), pure=False) for payload in payloads]
        futures: dict[Any, Job] = {}
        crashed_on: dict[Job, list[str]] = defaultdict(list)

        def submit(job: Job, **placing: Any) -> Any:
            variant, seed = job
            future = client.submit(_play, packed[variant], seed, timeouts[variant], pure=False, **placing)
            futures[future] = job
            return future

        ending = distributed.as_completed(map(submit, jobs), loop=client.loop)
        for future in ending:
            job = futures.pop(future)
            worker, outcome = _result(distributed, future, address)
            if worker and outcome == CRASHED and len(tried := crashed_on[job]) + 1 < MOST_ATTEMPTS:
                tried.append(worker)  # the fault may be that machine's
                others = sorted(client.nthreads().keys() - set(tried))
                ending.add(submit(job, workers=others, allow_other_workers=True) if others else submit(job))
            else:
                yield job, outcome


def _result(distributed: Any, future: Any, address: str) -> tuple[str, MatchOutcome]:
    try:
        result: tuple[str, MatchOutcome] = future.result()
    except distributed.KilledWorker:
        return "", CRASHED
    except ImportError as error:
        raise InputError(f"{address}: {error}. Install Defilade on the whole cluster.") from error
    except (AttributeError, TypeError) as error:  # it could not make sense of the task
        raise InputError(f"{address}: {error}. A worker may have {_ANOTHER_VERSION}") from error
    except (CancelledError, OSError) as error:
        raise DefiladeError(
            f"{address}: the cluster dropped the matches ({error}). See that it is up, and has "
            "Defilade installed; the same command then carries on from here."
        ) from error
    return result


def _flaw(release: str, recast: str) -> str:
    """On a worker: what it has that would make its matches differ from the sender's."""
    if release != own_fingerprint():
        return _ANOTHER_VERSION
    if recast != recast_fingerprint():
        return "another build of Recast, which bakes differently. Build Defilade with the same one on all."
    return ""


def _play(packed: bytes, seed: int, timeout: float) -> tuple[str, MatchOutcome]:
    """On a worker: its address, and the match's outcome."""
    payload, address = _unpacked(packed), _import_distributed().get_worker().address
    if flaw := _flaw(payload.release, payload.recast):
        raise InputError(f"The worker {address} has {flaw}")
    # Python forbids a daemon to have children for fear of orphans, which a crew does not leave.
    multiprocessing.current_process().daemon = False
    return address, play_within(_crew, payload, seed, timeout, remote=True)


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Payload:
    payload: Payload = pickle.loads(packed)  # Dask itself sends tasks as pickles
    return payload


def _import_distributed() -> Any:
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            '--cluster needs Dask. Install it with: pip install "distributed>=2024.8"'
        ) from error
    return distributed


def _connect(distributed: Any, address: str) -> Any:
    try:
        client = distributed.Client(address, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f'--cluster "{address}": no scheduler answers there ({error}). '
            "Give the address that dask scheduler printed, such as tcp://127.0.0.1:8786."
        ) from error
    try:
        client.wait_for_workers(1, timeout=_AWAITING_WORKERS)
    except TimeoutError as error:
        client.close()
        raise InputError(f"{address}: the scheduler has no workers. Start some with dask worker.") from error
    return client
