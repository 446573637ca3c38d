"""What recording costs a match, in CPU time: in all, and on its slowest ticks."""

import statistics
from collections.abc import Callable, Iterator

import numpy as np

from defilade.engine.collector import short_pauses
from defilade.systems import Match
from defilade.systems.recording import Recorder, Timeline
from defilade.tools.bench.figure import Figure, cpu_seconds
from defilade.tools.bench.town import Sizes, Town


def recorded_match(sizes: Sizes) -> Iterator[Figure]:
    """Opening the recorder counts, and so does closing its file."""
    level = Match("foundry").level
    Match(level).run(2)  # so that neither match pays for the level's first use
    plain, recorded, seconds = Match(level), Match(level), round(3 * sizes.seconds)
    unrecorded = 0.0

    def play_both() -> None:
        nonlocal unrecorded
        with Recorder(recorded, sizes.town.folder / "5v5.dfr") as recorder:
            # They take turns, a second at a time, so that a busy machine slows each alike.
            for _ in range(seconds):
                unrecorded += cpu_seconds(lambda: list(plain.play(1)))
                list(recorder.play(1))

    with short_pauses():
        both = cpu_seconds(play_both)
    ours, theirs = (1e3 * each / plain.world.tick for each in (both - unrecorded, unrecorded))
    yield Figure(f"A tick of a recorded 5v5 on {level.name}", ours, "ms", "unrecorded", theirs, at_most=1.3)


def stalls(sizes: Sizes) -> Iterator[Figure]:
    smaller = Town(round(0.45 * sizes.town.side), sizes.town.folder)  # a fifth of the ground
    yield from stalls_of(smaller, sizes.crowd(sizes.bots // 5), round(2 * sizes.seconds))
    yield from stalls_of(sizes.town, sizes.crowd(), round(sizes.seconds))


def stalls_of(town: Town, settings: dict[str, object], seconds: int) -> Iterator[Figure]:
    """Into a file, as `run --record` does it, and through a live timeline, as the viewer does."""
    match = Match(town.level, settings)
    name = f"The 99.9th-percentile tick of {len(match.bots):,} bots"
    match.run(1)  # the first ticks pay for the level's first use, recorded or not
    with Recorder(match, town.folder / "crowd.dfr") as recorder:
        recorder.catch_up()
        yield _slowest(f"{name}, recorded", recorder.step, seconds * match.world.tick_rate)
    del recorder
    yield _slowest(f"{name}, viewed", Timeline.live(match).step, seconds * match.world.tick_rate)


def _slowest(name: str, step: Callable[[], object], ticks: int) -> Figure:
    with short_pauses():
        taken = [1e3 * cpu_seconds(step) for _ in range(ticks)]
    slow, note = float(np.percentile(taken, 99.9)), f"the slowest {max(taken):.0f}"
    return Figure(name, slow, "ms", "the median tick", statistics.median(taken), at_most=4, note=note)
