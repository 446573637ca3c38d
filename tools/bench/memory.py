"""How much memory this process has used."""

import re
import sys
from pathlib import Path


def peak_megabytes() -> float:
    """The most that it has held at once; 0 on Windows, whose standard library cannot tell."""
    if sys.platform == "linux":  # `getrusage` would count the parent's peak too
        found = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return int(found[1]) * 1024 / 1e6 if found else 0.0
    if sys.platform == "win32":
        return 0.0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
