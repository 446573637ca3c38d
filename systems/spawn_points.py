"""Where teams start: at the designer's markers, or else at the two ends of the play area."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from defilade.components import TEAMS
from defilade.engine.arrays import Ints, Vec3
from defilade.engine.importing.model import Marker
from defilade.engine.level import Level
from defilade.engine.tactical.lookouts import SECTOR_ANGLE
from defilade.engine.vectors import as_vec3, flat_distance
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot

_CLEARANCE = 1.0  # metres from any other body
_STOREY = 1.9  # metres of height within which two bodies can touch
_TRIES = 24
_BASE_CELLS = 40  # a base holds at least this many cells, or five for each bot
_NEARLY = 0.9  # of the longest view, which is as good
_FIELD_REACH = 62.0  # metres of walking from the heart of a level to either base, at most
_REACH_PER_BOT = 0.3  # metres more
_ENDS = 0.97  # the ends of a level are this far through its cells by distance, which leaves out odd corners


@dataclass(frozen=True, slots=True)
class SpawnArea:
    cells: Ints
    markers: Sequence[Marker] = ()  # tried first


def spawn_areas(level: Level, sizes: Sequence[int], scattered: bool = False) -> list[SpawnArea]:
    """Red's area, then blue's, for teams of those sizes."""
    tactical = level.tactical
    usable = np.flatnonzero(tactical.usable)
    if scattered:
        return [SpawnArea(usable)] * 2
    spawns = [m for m in level.markers if m.kind == "spawn" and level.navmesh.nearest(m.position)]
    markers = [[m for m in spawns if m.team == team] or [m for m in spawns if not m.team] for team in TEAMS]
    seeds = [[tactical.cell_at(marker.position) for marker in own] for own in markers]
    if not all(seeds):
        field = _battlefield(level, usable, sum(sizes))
        if not any(seeds):
            seeds[0] = [_far_from(level, _far_from(level, int(field[0]), field), field)]
        for team in (1, 0):
            seeds[team] = seeds[team] or [_far_from(level, seeds[1 - team][0], field)]
    areas = []
    for own, cells, size in zip(markers, seeds, sizes, strict=True):
        distance = np.min([tactical.distances_from(cell)[usable] for cell in cells[:8]], axis=0)
        count = max(min(_BASE_CELLS, len(usable) // 4), 5 * size, 1)
        areas.append(SpawnArea(usable[np.argsort(distance, kind="stable")[:count]], own))
    return areas


def place_in(arena: Arena, bot: Bot, area: SpawnArea) -> tuple[Vec3, float] | None:
    """A free place and a yaw, or None if all are taken.

    Only a body that is standing on a place rules it out: to keep away from enemies further off would
    tell the bot where they are.
    """
    level, random = arena.level, bot.random
    kind = bot.soldier.kind.casefold()
    others = {name.casefold() for name in arena.settings.kinds} - {kind}
    markers = [m for m in area.markers if str(m.options.get("kind")).casefold() not in others]
    markers = [m for m in markers if str(m.options.get("kind")).casefold() == kind] or markers
    first = random.below(len(markers) or 1)
    for marker in markers[first:] + markers[:first]:
        ground = level.navmesh.nearest(marker.position)
        if ground and is_free(arena, bot, ground):
            return ground, marker.yaw
    start = random.below(len(area.cells))
    for attempt in range(_TRIES + len(area.cells) * (len(area.cells) < 4 * len(arena.rows) + _BASE_CELLS)):
        cell = area.cells[
            random.below(len(area.cells)) if attempt < _TRIES else (start + attempt) % len(area.cells)
        ]
        position = as_vec3(level.tactical.positions[cell])
        if level.tactical.usable[cell] and is_free(arena, bot, position):
            nearest = min(area.markers, key=lambda marker: math.dist(marker.position, position), default=None)
            return position, nearest.yaw if nearest else _facing(bot, cell)
    return None


def is_free(arena: Arena, bot: Bot, position: Vec3) -> bool:
    bodies, room = arena.bodies, max(_CLEARANCE, 2 * bot.shape.radius)
    for row in (abs(bodies.position[:, 0] - position[0]) < room).nonzero()[0].tolist():
        other = arena.rows[row]
        near = (
            flat_distance(other.position, position) < room and abs(other.position[2] - position[2]) < _STOREY
        )
        if near and other.alive and other is not bot:
            return False
    return True


def _battlefield(level: Level, usable: Ints, bots: int) -> Ints:
    """The cells within a fair walk of where the cover is, so that on a vast level the teams still meet."""
    tactical = level.tactical
    spots = level.cover.position[tactical.usable[level.cover.cell]]
    places = spots if len(spots) else tactical.positions[usable]
    heart = tactical.cell_at(places[np.linalg.norm(places - np.median(places, axis=0), axis=1).argmin()])
    near = usable[tactical.distances_from(heart)[usable] <= _FIELD_REACH + _REACH_PER_BOT * bots]
    return near if len(near) else usable


def _facing(bot: Bot, cell: int) -> float:
    """Along the longest view; chance breaks ties, or open ground would favour one end of a level."""
    views = bot.level.tactical.sightlines[cell]
    return bot.random.choice(np.flatnonzero(views >= views.max() * _NEARLY).tolist()) * SECTOR_ANGLE


def _far_from(level: Level, cell: int, usable: Ints) -> int:
    distance = level.tactical.distances_from(cell)[usable]
    reached = np.flatnonzero(np.isfinite(distance))
    if not len(reached):
        return int(usable[-1])
    ranked = reached[np.argsort(distance[reached], kind="stable")]
    return int(usable[ranked[math.floor(_ENDS * (len(ranked) - 1))]])
