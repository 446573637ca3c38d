"""Finds a bot a free place in a spawn area."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.errors import UnplayableLevel
from defilade.engine.level import Level
from defilade.engine.navigation import PathStatus
from defilade.engine.tactical.lookouts import SECTOR_ANGLE
from defilade.engine.vectors import as_vec3, flat_distance, raised
from defilade.engine.wording import counted
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.world.spawn_areas import BASE_CELLS, SpawnArea

_CLEARANCE = 1.0  # metres from any other body
_BESIDE = 10.0  # metres of walking from an enemy
_IN_ITS_SIGHTS = 15.0  # metres from one with a line to the place
_STOREY = 1.9  # metres of height within which two bodies can touch
_TRIES = 24
_CORNERS = np.array([(x, y, 0.0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)])  # of a cell
_NEARLY = 0.9  # of the longest view, which is as good


def place_in(arena: Arena, bot: Bot, area: SpawnArea, clear: bool = False) -> tuple[Vec3, float] | None:
    """A free place and a yaw, or None if all are taken.

    A body that is standing on a place rules it out, and with `clear` so does an enemy beside it. To keep
    away from enemies further off would tell the bot where they are.
    """
    level, random = arena.level, bot.random
    fits = _is_clear if clear else is_free
    kind = bot.soldier.kind.casefold()
    others = {name.casefold() for name in arena.settings.kinds} - {kind}
    markers = [m for m in area.markers if str(m.options.get("kind")).casefold() not in others]
    markers = [m for m in markers if str(m.options.get("kind")).casefold() == kind] or markers
    first = random.below(len(markers) or 1)
    for marker in markers[first:] + markers[:first]:
        ground = level.navmesh.nearest(marker.position)
        if ground and fits(arena, bot, ground):
            return ground, marker.yaw
    start = random.below(len(area.cells))
    for attempt in range(_TRIES + len(area.cells) * (len(area.cells) < 4 * len(arena.rows) + BASE_CELLS)):
        cell = area.cells[
            random.below(len(area.cells)) if attempt < _TRIES else (start + attempt) % len(area.cells)
        ]
        position = as_vec3(level.tactical.positions[cell])
        if _is_in_play(level, area, cell) and fits(arena, bot, position):
            nearest = min(area.markers, key=lambda marker: math.dist(marker.position, position), default=None)
            return position, nearest.yaw if nearest else facing(bot, cell)
    if area.overflow is None or clear:
        return None
    return _squeezed_in(arena, bot, area) or place_in(arena, bot, area.overflow)


def most_places(level: Level, areas: Sequence[SpawnArea]) -> int:
    """No more bodies than this can be put in those areas, or anywhere else in play, by `place_in`."""
    squeezed = sum(len(area.cells) for area in areas if area.overflow)
    tactical, cells = level.tactical, level.tactical.usable
    for home in {tactical.cell_at(marker.position) for marker in level.markers if marker.kind == "spawn"}:
        if not cells[home]:
            cells = cells | (tactical.open & np.isfinite(tactical.distances_from(home)))
    return int(cells.sum()) + len(level.markers) + len(_CORNERS) * squeezed


def no_room(level: Level, bots: int) -> UnplayableLevel:
    return UnplayableLevel(
        f"{level.name}: there is no room for {counted(bots, 'bot')}. "
        "Use fewer with --bots, or enlarge the level with --scale."
    )


def _squeezed_in(arena: Arena, bot: Bot, area: SpawnArea) -> tuple[Vec3, float] | None:
    """A free place between the cells' middles, of which a small room has few."""
    tactical = arena.level.tactical
    for cell in area.cells.tolist():
        for place in tactical.positions[cell] + _CORNERS * tactical.cell_size:
            ground = arena.level.navmesh.nearest(as_vec3(place))
            if ground and is_free(arena, bot, ground) and tactical.cell_at(ground) in area.cells:
                return ground, area.markers[0].yaw
    return None


def _is_in_play(level: Level, area: SpawnArea, cell: int) -> bool:
    """Ground that is shut off from the rest will do if one of the area's markers is shut in with it."""
    tactical = level.tactical
    homes = (tactical.cell_at(marker.position) for marker in area.markers)
    return bool(
        tactical.usable[cell] or (tactical.open[cell] and any(tactical.reaches(h, cell) for h in homes))
    )


def _is_clear(arena: Arena, bot: Bot, position: Vec3) -> bool:
    """It is free, and no enemy is a few steps from it, or near and in plain view."""
    if not is_free(arena, bot, position):
        return False
    bodies = arena.bodies
    rows = (bodies.alive & arena.hostility[bot.side.index, bodies.team]).nonzero()[0]
    metres = np.linalg.norm(bodies.position[rows] - position, axis=1)
    eye, near = raised(position, bot.standing_eye_height), metres < _IN_ITS_SIGHTS
    for row in rows[near][metres[near].argsort(kind="stable")].tolist():
        enemy = arena.rows[row]
        if arena.clear_sight.sees(eye, enemy.eye):
            return False
        if enemy.distance_to(position) < _BESIDE:
            path = arena.level.navmesh.path(enemy.position, position)
            if path.status is PathStatus.COMPLETE and path.length < _BESIDE:
                return False
    return True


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


def facing(bot: Bot, cell: int) -> float:
    """Along the longest view; chance breaks ties, or open ground would favour one end of a level."""
    views = bot.level.tactical.sightlines[cell]
    return bot.random.choice(np.flatnonzero(views >= views.max() * _NEARLY).tolist()) * SECTOR_ANGLE
