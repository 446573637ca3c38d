import multiprocessing.connection
import os
import subprocess
import sys
import threading
import time

import pytest

from defilade.tools.processes import Crew, crew

pytestmark = pytest.mark.slow

PARENT = """
from defilade.tools.processes import Crew
HANG = '''
import re, subprocess, sys
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
print("hanging", flush=True)
re.match("(a+)+b", "a" * 32)
'''
with Crew().worker() as worker:
    worker.call(exec, HANG, {})
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there a worker's own programs are left")
def test_a_killed_parent_takes_its_hung_worker_and_that_ones_programs_with_it():
    with subprocess.Popen([sys.executable, "-c", PARENT], stderr=subprocess.PIPE) as parent:
        assert parent.stderr.readline() == b"hanging\n"
        parent.kill()
        parent.communicate(timeout=20)  # the pipe ends only when all who share it have


def test_more_than_63_work_at_once_and_no_wait_is_for_more_than_windows_allows(monkeypatch):
    def limited(handles, timeout=None, wait=multiprocessing.connection.wait):
        assert len(handles) <= 63
        return wait(handles, timeout)

    def work(number):
        with many.worker() as worker:
            all_started.wait(120)
            return worker.call(eval, "__import__('os').getpid()", timeout=60)

    monkeypatch.setattr(multiprocessing.connection, "wait", limited)
    if sys.platform == "linux":  # seventy interpreters would take a minute to start
        monkeypatch.setattr(crew, "_SPAWN", multiprocessing.get_context("fork"))
    many, all_started = Crew(), threading.Barrier(70)
    pids = dict(many.each(work, range(70), 70))
    assert len(set(pids.values()) - {os.getpid()}) == 70 and not multiprocessing.active_children()


def test_closing_early_ends_the_calls_that_are_under_way():
    def work(seconds):
        with sleepers.worker() as worker:
            return worker.call(time.sleep, seconds)

    sleepers = Crew()
    ended = sleepers.each(work, [600, 0], 2)
    assert next(ended) == (0, None)
    ended.close()
    assert not multiprocessing.active_children()
