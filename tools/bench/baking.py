"""Loading and baking. Each start is a fresh process with a cache folder of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

from defilade.engine.importing import GlbNode, Sketch, import_scene, write_glb
from defilade.engine.level import Level, load_level
from defilade.engine.navigation import BakeSettings, bake
from defilade.engine.navigation.yardsticks import bare_bake
from defilade.systems import Match
from defilade.tools.bench.figure import Figure, seconds_of
from defilade.tools.bench.memory import peak_megabytes
from defilade.tools.bench.town import Sizes, Town

EDITED_SIDE = 60.0  # metres, about the size of the courtyard
REPEATS = 4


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
    yield Figure(f"Peak memory with {sizes.bots:,} bots", crowded.peak, "MB", at_most=400)


def navmesh_bake(sizes: Sizes) -> Iterator[Figure]:
    level = sizes.town.level
    parts, body, settings = level.imported.parts, level.settings.body, BakeSettings(links=False)
    ours = seconds_of(lambda: bake(parts, body, settings), 2)
    bare = seconds_of(bare_bake(parts, body, settings), 2)
    yield Figure("A navmesh bake on all cores", ours, "s", "bare Recast on one", bare, at_most=1)


def reload(sizes: Sizes) -> Iterator[Figure]:
    """Each version of the level has its crate somewhere new, so that none is in the cache."""
    town = Town(min(EDITED_SIDE, sizes.town.side), sizes.town.folder)
    paths = iter([_with_crate(town, 1.3 * step) for step in range(1 + 2 * REPEATS)])
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, DEFILADE_CACHE=cache):
        level = load_level(next(paths))
        cold = seconds_of(lambda: load_level(next(paths)), REPEATS)
        again = seconds_of(lambda: load_level(next(paths), previous=level), REPEATS)
        large = load_level(_with_crate(sizes.town, 0.0))
    name = f"A reload of the {town.side:g} m town with one crate moved"
    yield Figure(name, again, "s", "its cold load", cold, at_most=0.25)
    for built, side in ((level, town.side), (large, sizes.town.side)):
        seconds = min(_seconds_to_destroy(built) for _ in range(REPEATS))
        yield Figure(f"Rebuilding after a prop is destroyed on the {side:g} m town", seconds * 1000, "ms")


def _seconds_to_destroy(level: Level) -> float:
    level = replace(level)  # a copy, which remembers no rebuilt tile
    level.changed({level.props[0]: (1.0, 0.0, 0.0)})  # the first change also sorts the level's triangles
    return seconds_of(lambda: level.changed({level.props[0]: None}))


def _with_crate(town: Town, x: float) -> Path:
    (part,) = import_scene(town.path).parts
    (crate,) = Sketch().box("Crate", (x, 1.0, 0.0), (1.2, 1.2, 1.2)).scene().parts
    path = town.folder / f"town-{town.side:g}-crate-{x:g}.glb"
    nodes = [
        GlbNode("Town", part.vertices, part.faces),
        GlbNode("Crate", crate.vertices, crate.faces, properties={"destructible": True}),
    ]
    write_glb(path, nodes)
    return path


def _measure_this_process(level: str, settings: str, seconds: str) -> None:
    imported, began = peak_megabytes(), time.perf_counter()
    match = Match(load_level(level), json.loads(settings))
    match.step()
    loading = time.perf_counter() - began
    match.run(float(seconds))
    print(json.dumps([loading, peak_megabytes() - imported, peak_megabytes()]))


if __name__ == "__main__":
    _measure_this_process(*sys.argv[1:])
