"""What a tick costs: for 1,000 bots, for 100, and for ten."""

import statistics
from collections.abc import Iterator
from functools import partial

import numpy as np

from defilade.engine.collector import short_pauses
from defilade.engine.navigation.yardsticks import bare_crowd
from defilade.levels import shipped_levels
from defilade.systems import Match
from defilade.tools.bench.figure import Figure, in_turns, seconds_of
from defilade.tools.bench.town import Sizes

_WARM_UP = 0.25  # of the measured time; by then the first bots have died and respawned
_WALK = 150.0  # metres, at most, along each axis to a bare agent's goal
_SYSTEMS_SHOWN = 5
_BOMB_SPAN = 12  # times the usual measurement, so that it takes in several rounds


def crowd_ticks(sizes: Sizes) -> Iterator[Figure]:
    level = sizes.town.level
    large, small = Match(level, sizes.crowd()), Match(sizes.small.level, sizes.crowd(sizes.bots // 10))
    rate = large.world.tick_rate
    starts = np.array([bot.position for bot in large.bots])
    away = np.random.default_rng(0).uniform(-_WALK, _WALK, starts.shape) * (1, 1, 0)
    usable = level.tactical.positions[level.tactical.usable]
    goals = level.tactical.positions[
        level.tactical.cells_at(np.clip(starts + away, usable.min(0), usable.max(0)))
    ]
    bare = bare_crowd(level.navmesh, starts, goals, level.settings.body)
    ours, theirs, fewer = [], [], []
    with short_pauses():
        for match in (large, small):
            match.run(sizes.seconds * _WARM_UP)
        before = large.world.schedule.timings()
        # They take turns, a second at a time, so that a busy machine slows each alike.
        for _ in range(round(sizes.seconds)):
            ours += [seconds_of(large.step) * 1e3 for _ in range(rate)]
            theirs += [seconds_of(lambda: bare.update(1 / rate)) * 1e3 for _ in range(rate // 3)]
            fewer += [seconds_of(small.step) * 1e3 for _ in range(rate)]
    spent = {
        name: (total - before[name]) * 1e3 / len(ours)
        for name, total in large.world.schedule.timings().items()
    }
    costliest = sorted(spent, key=spent.__getitem__, reverse=True)[:_SYSTEMS_SHOWN]
    note = ", ".join(f"{name} {spent[name]:.1f}" for name in costliest)
    tick, name = statistics.mean(ours), f"A tick of {sizes.bots:,} bots on {sizes.town.side:g} m"
    yield Figure(
        name, tick, "ms", "a bare DetourCrowd update", statistics.mean(theirs), at_most=3.5, note=note
    )
    yield Figure(name, tick, "ms", "real time", 1e3 / rate, at_most=1)
    slow = float(np.percentile(ours, 99))
    yield Figure("Its 99th percentile", slow, "ms", "the median tick", statistics.median(ours), at_most=2)
    few = f"{sizes.bots // 10} bots on {sizes.small.side:g} m"
    yield Figure(name, tick, "ms", few, statistics.mean(fewer), at_most=16)


def small_matches(sizes: Sizes) -> Iterator[Figure]:
    seconds = 6 * sizes.seconds
    for name in shipped_levels():
        match = Match(name)
        with short_pauses():
            taken = seconds_of(lambda match=match: match.run(seconds))  # type: ignore[misc]
        yield Figure(f"A 5v5 deathmatch on {name}", seconds / taken, "× real time", at_least=30)


def bomb_ticks(sizes: Sizes) -> Iterator[Figure]:
    """Whole rounds, one after another, on each shipped level that has bomb sites."""
    for name in shipped_levels():
        deathmatch = Match(name)
        if not any(marker.kind == "site" for marker in deathmatch.level.markers):
            continue
        matches = Match(deathmatch.level, {"mode": "bomb"}), deathmatch
        seconds = round(_BOMB_SPAN * sizes.seconds)
        with short_pauses():
            for match in matches:
                match.run(seconds * _WARM_UP)
            taken = in_turns([partial(match.run, 1) for match in matches], seconds)
        ours, theirs = (1e3 * each / seconds / deathmatch.world.tick_rate for each in taken)
        yield Figure(
            f"A tick of a 5v5 bomb round on {name}", ours, "ms", "a deathmatch's", theirs, at_most=1.5
        )
