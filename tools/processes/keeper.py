"""Kills a parent's workers once the parent has gone, however it went.

It runs as a small process of its own, since a worker that is stuck in a native call can do nothing for
itself. The parent writes a worker's id to it as the worker starts, and again when it has ended.
"""

import os
import signal
import sys
from contextlib import suppress


def kill(worker: int) -> None:
    """Except on Windows, the programs that the worker has started go too."""
    if sys.platform == "win32":
        with suppress(OSError):
            os.kill(worker, signal.SIGTERM)
    else:
        for send in (os.kill, os.killpg):
            with suppress(OSError):
                send(worker, signal.SIGKILL)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    living: set[int] = set()
    for line in sys.stdin:
        living ^= {int(line)}
    for each in living:
        kill(each)
