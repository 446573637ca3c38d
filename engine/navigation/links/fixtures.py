"""Links up and down ladders, and between the stops of lifts."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.fixtures import Fixtures, Ladder, Lift
from defilade.engine.navigation.links.ends import AROUND, is_buried
from defilade.engine.navigation.links.flight import GIRTH, UP
from defilade.engine.navigation.links.vaults import RAY_SPACING
from defilade.engine.navigation.mesh import NavMesh
from defilade.engine.navigation.polygons import LinkKind, Links
from defilade.engine.physics import Layer, Physics
from defilade.engine.physics.pose import Pose
from defilade.engine.vectors import as_vec3, flat_distance, raised

__all__ = ["fixture_links", "ladder_ways", "lift_ways"]

NARROWEST_LADDER = 0.25  # metres
WIDEST_CLIMB = 1.0  # metres of a broad ladder that one link serves
STAND_OFF = 0.1  # metres between a body and the ladder or the lift that it faces
FOOT_REACH = 0.6  # metres from there to the ground
TOP_REACH = 1.2  # metres from the back of a ladder's top to the ground that it leads to
ASIDE = 0.8  # metres from a ladder's side at which a landing is looked for
LEANING = 0.3  # metres from foot to head
STOREY_STEP = 0.5  # metres between the heights at which such ground is looked for
BOARDING_RISE = 0.7  # of a jump's height, between a deck and its landing; as in native/steer_queue.cpp


def fixture_links(mesh: NavMesh, fixtures: Fixtures, physics: Physics, body: BodyShape) -> Links:
    climbs = [way for ladder in fixtures.ladders for way in ladder_ways(ladder, mesh, physics, body)]
    rides = [way for lift in fixtures.lifts for way in lift_ways(lift, mesh, physics, body)]
    return Links.joined([Links.of(climbs, LinkKind.LADDER), Links.of(rides, LinkKind.LIFT)])


def ladder_ways(
    ladder: Ladder, mesh: NavMesh, physics: Physics, body: BodyShape
) -> Iterator[tuple[Vec3, Vec3]]:
    """Up and down each face that has ground at its foot, to each floor that it passes."""
    box, joined = ladder.box, set[tuple[int, int]]()
    faces = [face for face in box.faces() if 2 * face[2] >= NARROWEST_LADDER] or box.faces()
    if leans := math.hypot(*ladder.lean) > LEANING:
        faces = [min(box.faces(), key=lambda face: float(face[1] @ ladder.lean))]
    for middle, out, half in faces:
        count = max(round(2 * half / WIDEST_CLIMB), 1)
        depth = min(
            2 * float((middle - box.at(0, 0, box.bottom)) @ out), math.inf if leans else 2 * TOP_REACH
        )
        for share in (np.arange(count) + 0.5) / count * 2 - 1:
            base = middle + np.cross(UP, out) * half * share
            stand = base + out * (body.radius + STAND_OFF)
            foot = _open_ground(stand, FOOT_REACH, max(body.highest_ledge, 1.0), mesh, physics)
            if foot is None or (foot - base) @ out < 0:
                continue
            behind, side = (
                base - out * (depth + body.radius + STAND_OFF),
                np.cross(UP, out) * (half / count + ASIDE),
            )
            exits = [behind, stand + side, stand - side, stand + out * ASIDE]  # the last three are a hatch's
            for top in _landings(exits, foot, box.top, mesh, physics, body):
                storeys = math.floor(foot[2]), math.floor(top[2])
                if count > 1 or storeys not in joined or (top - base) @ out < -depth:
                    joined.add(storeys)
                    yield from ((foot, top), (top, foot))


def lift_ways(lift: Lift, mesh: NavMesh, physics: Physics, body: BodyShape) -> Iterator[tuple[Vec3, Vec3]]:
    """From each landing at each stop to each landing at every other."""
    landings = [list(_docks(lift, stop, mesh, physics, body)) for stop in lift.stops]
    for here, there in itertools.permutations(landings, 2):
        for start, end in itertools.product(here, there):
            if flat_distance(start, end) <= mesh.tiles.voxels.tile_size:
                yield start, end


def _landings(
    exits: list[Floats], foot: Vec3, top: float, mesh: NavMesh, physics: Physics, body: BodyShape
) -> Iterator[Vec3]:
    """On each floor, the ground by the first of the exits that can be got to."""
    last = foot[2]
    for height in np.arange(foot[2] + 2 * body.step, top + 2 * STOREY_STEP, STOREY_STEP).tolist():
        wanted = (np.array([*point[:2], height]) for point in exits)
        for ground in filter(
            None, (_open_ground(point, TOP_REACH, STOREY_STEP / 2 + 0.01, mesh, physics) for point in wanted)
        ):
            if (
                ground[2] > last + 2 * body.step
                and _is_roomy(ground, physics, body)
                and _can_top_out(foot, ground, top, physics, body)
            ):
                last = ground[2]
                yield ground


def _is_roomy(ground: Vec3, physics: Physics, body: BodyShape) -> bool:
    """Not the ladder's own top, against its wall."""
    chests = np.tile(raised(ground, body.crouch_height / 2), (len(AROUND), 1))
    return not physics.blocked(chests, chests + AROUND * body.radius * GIRTH, Layer.MOVEMENT).any()


def _can_top_out(foot: Vec3, ground: Vec3, top: float, physics: Physics, body: BodyShape) -> bool:
    """The way up is clear, and so is the way across, be it between the rails or over the ladder's top."""
    for crest in (ground[2], min(max(top, ground[2]), ground[2] + body.height)):
        chest = crest + body.crouch_height / 2
        corners = np.array([raised(foot, body.step), (*foot[:2], chest), (*ground[:2], chest)])
        if not physics.blocked(corners[:-1], corners[1:], Layer.MOVEMENT).any():
            return True
    return False


def _docks(lift: Lift, stop: Vec3, mesh: NavMesh, physics: Physics, body: BodyShape) -> Iterator[Vec3]:
    box = lift.box._replace(bottom=lift.deck).moved(stop)
    with_lift = physics.posed({**physics.poses, lift.node: Pose(stop)})
    rise = max(body.step, BOARDING_RISE * body.jump_height)
    for middle, out, half in box.faces():
        for share in (0.0, -0.5, 0.5):
            edge = middle + np.cross(UP, out) * half * share
            dock = _open_ground(edge + out * (body.radius + STAND_OFF), FOOT_REACH, rise, mesh, physics)
            if dock is None or (dock - edge) @ out <= 0:
                continue
            low = max(dock[2], box.bottom) + body.step
            heights = np.arange(low, low + body.height - body.step, RAY_SPACING)
            starts, ends = (np.c_[np.tile(point[:2], (len(heights), 1)), heights] for point in (dock, box))
            if not with_lift.blocked(starts, ends, Layer.MOVEMENT).any():
                yield dock
                break


def _open_ground(point: Floats, reach: float, rise: float, mesh: NavMesh, physics: Physics) -> Vec3 | None:
    ground = mesh.nearest(as_vec3(point), reach, rise)
    return None if ground is None or is_buried(np.array([ground]), physics)[0] else ground
