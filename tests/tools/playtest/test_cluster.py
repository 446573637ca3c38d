import json
import os
import socket
import subprocess
import sys
import time

import pytest

from defilade.engine.errors import InputError
from defilade.systems import Match
from defilade.tools.playtest import cluster as clustering
from defilade.tools.playtest import playtest

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PLUGIN = """
import os, re, time
from neighbour import UNLUCKY

def plugin(match):
    def trouble(world):
        if world.tick == 10 and world.seed == UNLUCKY:
            raise ValueError("no such luck")
        if world.tick == 20 and "DOOMED" in os.environ:
            os.kill(os.getppid(), 9)
            time.sleep(600)
        if world.tick == 20 and world.seed == 4 and "FAULTY" in os.environ:
            os._exit(9)
        if world.tick == 20 and world.seed == 5:
            re.match("(a+)+b", "a" * 99)
    match.add_system(trouble)
"""
OTHER_RECAST = """
from defilade.engine.navigation import _native
def other(voxels, x, y, triangles, *rest, bake_tile=_native.bake_tile):
    return bake_tile(voxels, x, y, triangles * 1.01, *rest)
_native.bake_tile = other
"""


@pytest.fixture
def start(tmp_path_factory):
    """Starts a Dask program with a folder and a cache of its own."""
    processes = []

    def start(program, *arguments, **variables):
        home = tmp_path_factory.mktemp(program)
        environment = os.environ | {"DEFILADE_CACHE": str(home), "DASK_TEMPORARY_DIRECTORY": str(home)}
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *LOOPBACK, *arguments]
        with (home / "log").open("w") as log:
            processes.append(subprocess.Popen(command, cwd=home, env=environment | variables, stderr=log))
        return processes[-1]

    yield start
    for process in processes:
        process.terminate()
        process.wait()


def address_in(file):
    for _ in range(1200):
        try:
            return json.loads(file.read_text())["address"]
        except (OSError, ValueError):
            time.sleep(0.1)
    raise TimeoutError("the scheduler did not start")


def test_a_cluster_with_none_of_the_files_plays_the_same_matches_and_may_lose_a_worker(
    start, variant, plain_run, tmp_path
):
    start("scheduler", "--port", "0", "--scheduler-file", str(tmp_path / "scheduler.json"))
    remote = variant(remote_trouble=PLUGIN, neighbour="UNLUCKY = 3")
    Match(remote.level, remote.settings)
    assert len(remote.payload.code.files) == 2
    for file in tmp_path.glob("*.py"):
        file.unlink()
    address = address_in(tmp_path / "scheduler.json")
    doomed = start("worker", address, "--no-nanny", "--nthreads", "1", DOOMED="1")
    start("worker", address, "--nthreads", "2")
    start("worker", address, "--no-nanny", "--nthreads", "1", FAULTY="1")
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(3, timeout=120)

    (results,) = playtest([remote], range(1, 13), cluster=address, timeout=8)
    assert doomed.wait(10) != 0
    raised, hung = results.failures
    assert (raised.seed, raised.error, hung.seed) == (
        3,
        "ValueError: no such luck",
        5,
    ) and "8 s" in hung.error
    played = [plain_run(remote, seed) for seed in range(1, 13) if seed not in (3, 5)]
    assert results.to_json()["matches"] == played


def test_a_worker_with_another_recast_is_refused(start, variant, tmp_path):
    (tmp_path / "other.py").write_text(OTHER_RECAST)
    start("scheduler", "--port", "0", "--scheduler-file", str(tmp_path / "scheduler.json"))
    address = address_in(tmp_path / "scheduler.json")
    start("worker", address, "--no-nanny", "--preload", str(tmp_path / "other.py"))
    with pytest.raises(InputError, match=r"worker tcp://127.0.0.1:\d+ has another build of Recast"):
        playtest([variant()], [1], cluster=address)


def test_no_scheduler_at_the_address(variant, monkeypatch):
    monkeypatch.setattr(clustering, "_CONNECTING", 0.3)
    with socket.socket() as reserved:  # bound by this test, and not listening
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no scheduler answers there"):
            playtest([variant()], [1], cluster=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")


def test_without_dask_the_cure_is_given(variant, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="pip install"):
        playtest([variant()], [1], cluster="unused")
