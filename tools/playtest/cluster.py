"""Plays matches on a Dask cluster, whose workers need Defilade installed and nothing else."""

import pickle
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from typing import Any

from defilade.engine.errors import DefiladeError, InputError
from defilade.tools.playtest.variant import Payload
from defilade.tools.playtest.worker import CRASHED, Job, MatchOutcome, play_remotely

_CONNECTING = 10  # seconds
_AWAITING_WORKERS = 120  # seconds


def play_on_cluster(
    payloads: Sequence[Payload], jobs: Sequence[Job], address: str
) -> Generator[tuple[Job, MatchOutcome], None, None]:
    """Yield each job with its outcome. The scheduler itself gives a lost worker's match to another."""
    distributed = _import_distributed()
    with _connect(distributed, address) as client:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # As a task, a level stays with the scheduler. Scattered, it would die with its workers.
            packed = [client.submit(bytes, pickle.dumps(payload), pure=False) for payload in payloads]
        futures = {
            client.submit(play_remotely, payloads[variant].key, packed[variant], seed, pure=False): (
                variant,
                seed,
            )
            for variant, seed in jobs
        }
        for future in distributed.as_completed(list(futures), loop=client.loop):
            try:
                outcome = future.result()
            except distributed.KilledWorker:
                outcome = CRASHED
            except ImportError as error:
                raise InputError(f"{address}: {error}. Install Defilade on the whole cluster.") from error
            except (CancelledError, OSError) as error:
                raise DefiladeError(
                    f"{address}: the cluster dropped the matches ({error}). See that it is up, and has "
                    "Defilade installed; the same command then carries on from here."
                ) from error
            yield futures.pop(future), outcome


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
