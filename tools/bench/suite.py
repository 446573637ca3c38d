"""Every benchmark, by name."""

from collections.abc import Callable, Iterator, Sequence

from defilade.engine.level import Level
from defilade.levels import DEFAULT_LEVEL
from defilade.systems import Match
from defilade.tools.bench import (
    baking,
    barrels,
    bomb_rounds,
    brains,
    learning,
    moving_meshes,
    queries,
    reach,
    recording,
    restarts,
    tactics,
    ticks,
)
from defilade.tools.bench.figure import Figure
from defilade.tools.bench.town import Sizes


def _frame_rate(sizes: Sizes) -> Iterator[Figure]:
    from defilade.tools.viewer.framerate import crowd_frame_rates

    rates = crowd_frame_rates(sizes.town.level, sizes.bots)
    name, moving = (
        f"The viewer with {sizes.bots:,} bots paused",
        f"{rates.orbiting:.1f} with the camera moving",
    )
    yield Figure(name, rates.crowded, "fps", "the empty level", rates.empty, at_least=1 / 3, note=moving)


def _workers(sizes: Sizes) -> Iterator[Figure]:
    from defilade.tools.playtest.scaling import measure_scaling
    from defilade.tools.playtest.variant import Variant

    match = Match(DEFAULT_LEVEL)
    scaling = measure_scaling(Variant(match.level, match.settings, 3 * sizes.seconds), 3 * sizes.seconds)
    name, beside = "The speed-up of two playtest workers", "two independent processes"
    yield Figure(name, scaling.pool_speedup, "×", beside, scaling.independent_speedup, at_least=0.85)


SPEED: dict[str, Callable[[Sizes], Iterator[Figure]]] = {
    "tick": ticks.crowd_ticks,
    "5v5": ticks.small_matches,
    "bomb-tick": ticks.bomb_ticks,
    "meshes": moving_meshes.moving_meshes,
    "recording": recording.recorded_match,
    "restarts": restarts.restarts,
    "barrels": barrels.chain,
    "rays": queries.rays,
    "paths": queries.paths,
    "visibility": queries.visibility,
    "start": baking.starts,
    "bake": baking.navmesh_bake,
    "reload": baking.reload,
    "brains": brains.brains,
    "steps": learning.steps,
}
# These take minutes each, or need a renderer, so they run only when named.
ON_REQUEST: dict[str, Callable[[Sizes], Iterator[Figure]]] = {
    "viewer": _frame_rate,
    "stalls": recording.stalls,
    "workers": _workers,
    "crowd-tactics": tactics.crowd_tactics,
    "reach": reach.reach,
}
TACTICS: dict[str, Callable[[Level, Sequence[int]], Iterator[Figure]]] = {
    "cover": tactics.cover,
    "teamwork": tactics.teamwork,
    "difficulty": tactics.difficulty,
    "assault": tactics.assault,
    "retake": tactics.retake,
    "bomb": bomb_rounds.balance,
    "habits": bomb_rounds.habits,
    "policies": learning.policies,
}
