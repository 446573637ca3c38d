"""What the player points at, and a place there for each companion."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, between, direction, raised
from defilade.systems.bot import Bot
from defilade.systems.cover.places import distances, reachable, ring_round, to_nearest
from defilade.systems.world.ground import ground_at

_SHORT_OF_A_WALL = 0.4  # metres
_ON_AN_ENEMY = 1.0  # metres from an enemy in sight, within which the line is taken to point at it
_DEEPEST = 50.0  # metres below the pointed place at which ground is looked for
_ELBOW_ROOM = 1.3  # metres between two companions
_RINGS = (0.0, 1.5, 3.0, 4.5)  # metres from the pointed place


def pointed_place(player: Bot) -> Vec3 | None:
    """The ground under what is in the crosshair; None for the sky."""
    eye, way = np.array(player.eye), np.array(direction(*player.controls.look))
    reach = player.settings.companion.point_range
    hit = player.sight.first_shield(player.eye, as_vec3(eye + way * reach))
    reach = math.dist(hit.point, player.eye) if hit else reach
    for contact in sorted(
        player.memory.contacts.values(), key=lambda each: player.distance_to(each.position)
    ):
        along = float(np.clip((contact.aim_point - eye) @ way, 0, reach))
        if contact.visible and math.dist(eye + way * along, contact.aim_point) < _ON_AN_ENEMY:
            return contact.position
    if hit is None:
        return None
    point = between(hit.point, player.eye, min(_SHORT_OF_A_WALL / max(reach, 1e-6), 1.0))
    floor = player.level.physics.ray(point, raised(point, -_DEEPEST), Layer.MOVEMENT)
    return floor.point if floor else point


@dataclass(slots=True)
class Posting:
    bot: Bot
    place: Vec3
    taken: list[Vec3]  # by the companions before it


def place_for(bot: Bot, pointed: Vec3, taken: list[Vec3]) -> Vec3 | None:
    ground = ground_at(bot.level, pointed)
    return ground and bot.ask(_place_at_the_marker, Posting(bot, ground, taken)).position


def round_the_marker(posting: Posting) -> Candidates:
    return ring_round(posting.bot.level, posting.place, _RINGS)


def round_the_marker_past_walls(posting: Posting) -> Candidates:
    """The marker may be on a crate or a ledge that cannot be climbed."""
    tactical = posting.bot.level.tactical
    cells = tactical.cells_near(posting.place, _RINGS[-1])
    return Candidates(cells, tactical.positions[cells])


def not_taken(posting: Posting, places: Candidates) -> Flags:
    return to_nearest(places, posting.taken) > _ELBOW_ROOM


def near_the_marker(posting: Posting, places: Candidates) -> Floats:
    return -distances(places, posting.place)


_place_at_the_marker = PositionQuery(
    round_the_marker,
    [not_taken, reachable],
    {near_the_marker: 1},
    PositionQuery(
        round_the_marker_past_walls, [not_taken, reachable], {near_the_marker: 1}, name="a place near it"
    ),
    name="a place at the marker",
)
