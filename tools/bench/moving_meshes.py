"""What it costs a 5v5 to have ten of the level's meshes move on every tick."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from defilade.components import Transform
from defilade.engine.arrays import Vec3
from defilade.engine.collector import short_pauses
from defilade.engine.level import Level
from defilade.engine.scene_tree import Node
from defilade.engine.world import World
from defilade.systems import Match
from defilade.tools.bench.figure import Figure, in_turns
from defilade.tools.bench.town import Sizes

_MESHES = 10
_SIZES = (0.8, 4.0)  # metres, at their longest: crates, barriers and short walls
_TURN_RATE = 40.0  # degrees a second


def _slide(node: Node, home: Vec3, seconds: float) -> None:
    node.move_to((home[0] + math.sin(seconds), home[1] + math.cos(seconds) - 1, home[2]))


def _turn(node: Node, home: Vec3, seconds: float) -> None:
    node.get(Transform).yaw = _TURN_RATE * seconds


def moving_meshes(sizes: Sizes) -> Iterator[Figure]:
    return on_level(Match("foundry").level, round(1.5 * sizes.seconds))


def on_level(level: Level, seconds: int) -> Iterator[Figure]:
    """Every tick counts, from the first, and so does the time taken to move the nodes."""
    Match(level).run(2)  # so that neither match pays for the level's first use
    for name, motion in (("sliding", _slide), ("turning", _turn)):
        matches = Match(level), _with_motion(level, motion)
        with short_pauses():
            taken = in_turns([partial(match.run, 1) for match in matches], seconds)
        still, moving = (seconds / each for each in taken)
        work = f"A 5v5 on {level.name} with ten meshes {name}"
        yield Figure(work, moving, "× real time", "none", still, at_least=0.5)


def _with_motion(level: Level, motion: Callable[[Node, Vec3, float], None]) -> Match:
    match, paths, physics = Match(level), level.imported.scene.paths(), level.physics
    fit = [
        node
        for node, (part, *_) in sorted(physics.meshes.items())
        if part.surface.solid and not part.surface.fixture and node not in level.model.anchored
        if _SIZES[0] < np.ptp(physics.points_of(node), axis=0).max() < _SIZES[1]
    ]
    chosen = fit[:: max(len(fit) // _MESHES, 1)][:_MESHES]
    nodes = [match.tree.get_node(f"Level/{paths[node]}") for node in chosen]
    homes = [(node, node.global_position) for node in nodes]

    def move_meshes(world: World) -> None:
        for node, home in homes:
            motion(node, home, world.time)

    match.add_system(move_meshes, "input")
    return match
