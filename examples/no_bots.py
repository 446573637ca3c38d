"""Cover and path queries with no bots and no match: where can one hide from a sniper, and how to get there?

python examples/no_bots.py [LEVEL]
"""

import sys
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery, costly
from defilade.engine.level import Level, load_level
from defilade.engine.navigation import PathStatus
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, raised
from defilade.levels import find_level

SEARCH = 30.0  # metres
SNIPER_RANGE = 15.0  # metres


@dataclass(frozen=True)
class Question:
    level: Level
    feet: Vec3
    sniper: Vec3  # the eyes


def spots_nearby(ask: Question) -> Candidates:
    ids = ask.level.cover.near(ask.feet, SEARCH)
    return Candidates(ids, ask.level.cover.position[ids])


def close_by(ask: Question, spots: Candidates) -> Floats:
    return np.asarray(1 - np.linalg.norm(spots.positions - ask.feet, axis=1) / SEARCH)


@costly
def stops_the_shot(ask: Question, spots: Candidates) -> Flags:
    body = ask.level.settings.body
    eyes = spots.positions + np.array([0, 0, body.crouch_height - body.eye_depth])
    return ask.level.physics.blocked(eyes, ask.sniper, Layer.SHOTS)


@costly
def can_be_reached(ask: Question, spots: Candidates) -> Flags:
    paths = ask.level.navmesh.paths(np.tile(ask.feet, (len(spots), 1)), spots.positions)
    return np.asarray(paths.status == PathStatus.COMPLETE)


shelter = PositionQuery(spots_nearby, require=[stops_the_shot, can_be_reached], prefer={close_by: 1})


def main(name: str = "courtyard") -> None:
    level = load_level(find_level(name))
    tactical = level.tactical
    feet = max(tactical.regions, key=lambda region: len(region.cells)).centre
    in_view = tactical.positions[tactical.visibility.seen_from(tactical.cell_at(feet))]
    perch = as_vec3(in_view[np.abs(np.linalg.norm(in_view - feet, axis=1) - SNIPER_RANGE).argmin()])
    result = shelter.run(Question(level, feet, raised(perch, 1.65)))
    if result.position is None:
        print("There is nowhere to hide.")
        return
    path = level.navmesh.path(feet, result.position)
    print(f"Spot {result.id} of {len(result.candidates)} nearby is the best, a walk of {path.length:.1f} m:")
    for x, y, z in path.points:
        print(f"  {x:6.1f} {y:6.1f} {z:6.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
