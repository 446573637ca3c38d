"""Loading and baking. Each start is a fresh process with a cache folder of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from defilade.engine.level import load_level
from defilade.engine.navigation import BakeSettings, bake
from defilade.engine.navigation.yardsticks import bare_bake
from defilade.systems import Match
from defilade.tools.bench.figure import Figure, seconds_of
from defilade.tools.bench.memory import peak_megabytes
from defilade.tools.bench.town import Sizes


@dataclass(frozen=True, slots=True)
class Start:
    process: float  # seconds, with Python's own start and its imports
    loading: float  # seconds, from the file to the end of the first tick
    megabytes: float  # the peak, less what the imports took
    peak: float


def _start(level: Path, cache: str, settings: dict[str, object], seconds: float = 0.0) -> Start:
    command = [sys.executable, "-m", __name__, str(level), json.dumps(settings), str(seconds)]
    began = time.perf_counter()
    printed = subprocess.check_output(command, env={**os.environ, "DEFILADE_CACHE": cache})
    return Start(time.perf_counter() - began, *json.loads(printed))


def starts(sizes: Sizes) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as cache:
        cold, warm, large = (_start(town.path, cache, {}) for town in (sizes.town, sizes.town, sizes.large))
        crowded = _start(sizes.town.path, cache, sizes.crowd(), sizes.seconds / 2)
    town, name = f"the {sizes.town.side:g} m town", f"A cold load of the {sizes.large.side:g} m town"
    yield Figure(name, large.loading, "s", town, cold.loading, at_most=5)
    yield Figure(f"{name}, memory", large.megabytes, "MB", town, cold.megabytes, at_most=5)
    whole = f"with Python's start and imports, {warm.process:.2f} s against {cold.process:.2f} s"
    yield Figure(
        f"A warm start of {town}", warm.loading, "s", "its cold start", cold.loading, 0.25, note=whole
    )
    yield Figure(f"Peak memory with {sizes.bots:,} bots", crowded.peak, "MB", at_most=1000)


def navmesh_bake(sizes: Sizes) -> Iterator[Figure]:
    level = sizes.town.level
    parts, body, settings = level.imported.parts, level.settings.body, BakeSettings(links=False)
    ours = seconds_of(lambda: bake(parts, body, settings), 2)
    bare = seconds_of(bare_bake(parts, body, settings), 2)
    yield Figure("A navmesh bake on all cores", ours, "s", "bare Recast on one", bare, at_most=1)


def _measure_this_process(level: str, settings: str, seconds: str) -> None:
    imported, began = peak_megabytes(), time.perf_counter()
    match = Match(load_level(level), json.loads(settings))
    match.step()
    loading = time.perf_counter() - began
    match.run(float(seconds))
    print(json.dumps([loading, peak_megabytes() - imported, peak_megabytes()]))


if __name__ == "__main__":
    _measure_this_process(*sys.argv[1:])
