"""Warns each bot of the nearest enemy that its team has seen out of the bot's view, with a line to it."""

import numpy as np
from scipy.spatial.distance import cdist

from defilade.components import NOBODY, Aim, Contact, Transform, Vision
from defilade.engine.arrays import Floats, Ints
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3
from defilade.systems.arena import Arena
from defilade.systems.memory import learn
from defilade.systems.side import Side
from defilade.systems.sightings import sighted_by

_NEARER = 0.6  # of the distance to its target, within which another enemy is worth turning from it for
_MARGIN = 3.0  # metres nearer again
_TURNING = 0.35  # seconds for which a warning is heeded, and no other is given


def watch_backs(arena: Arena) -> None:
    for side in arena.sides if arena.due else ():
        if side.options.teamwork and side.may("radio") and side.may("heeding_calls"):
            _warn(arena, side)


def _warn(arena: Arena, side: Side) -> None:
    now, lasts = arena.world.time, arena.settings.senses.radio_memory
    ids, sightings = sighted_by(arena, side.index, lasts)
    if not len(ids):
        return
    rows = arena.due_rows[arena.bodies.team[arena.due_rows] == side.index]
    for row, which in _nearest_behind(arena, rows, np.ascontiguousarray(sightings["eye"])).items():
        bot = arena.rows[row]
        if now >= bot.memory.warned_until:
            enemy, (time, feet, eye, *_) = int(ids[which]), sightings[which].tolist()
            learn(bot, Contact(enemy, "radio", time, as_vec3(feet), as_vec3(eye)), lasts)
            bot.memory.warned_of, bot.memory.warned_until = enemy, now + _TURNING
            bot.alert()


def _nearest_behind(arena: Arena, rows: Ints, enemies: Floats) -> dict[int, int]:
    """For each row that has one, an index into `enemies`. A crouching bot counts as standing."""
    table, bodies = arena.table, arena.bodies
    standing = np.array([shape.height - shape.eye_depth for shape in arena.settings.bodies.values()])
    eyes = bodies.position.take(rows, axis=0)
    eyes[:, 2] += standing[bodies.shape[rows]]
    reach = np.linalg.norm(table[Aim.point][rows] - eyes, axis=1) * _NEARER - _MARGIN
    reach[table[Aim.target][rows] == NOBODY] = np.inf
    reach = np.minimum(reach, arena.settings.senses.warning_range)
    distance = cdist(eyes, enemies)
    bot, enemy = np.divmod((distance < reach[:, None]).ravel().nonzero()[0], len(enemies))
    if not len(bot):
        return {}
    distance, offset = distance[bot, enemy], enemies[enemy] - eyes[bot]
    yaw, edge = np.radians(table[Transform.yaw][rows]), np.radians(table[Vision.field_of_view][rows]) / 2
    ahead = np.cos(yaw)[bot] * offset[:, 1] - np.sin(yaw)[bot] * offset[:, 0]
    found = (ahead < np.cos(edge)[bot] * distance).nonzero()[0]
    found = found[~arena.level.physics.blocked(eyes[bot[found]], enemies[enemy[found]], Layer.SIGHT)]
    # The nearest comes last, and so is the one kept.
    found = found[np.argsort(-distance[found], kind="stable")]
    return dict(zip(rows[bot[found]].tolist(), enemy[found].tolist(), strict=True))
