"""Sight: a range, a field of view, and rays to several points of a body."""

import math
from collections.abc import Iterator

import numpy as np

from defilade.components import Aim, Body, Contact, Transform, Vision
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.physics import Layer
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.earshot import Pairs
from defilade.systems.sightings import send_sightings
from defilade.systems.signals import Spotted

# Head, chest, both shoulders and knees: as shares of the eye height, and metres to the side.
_HEIGHTS = np.array([1.0, 0.7, 0.8, 0.8, 0.3])
_SIDES = np.array([0.0, 0.0, -0.24, 0.24, 0.0])
_ARM = 1.4  # times as far out as the shoulder
_FEW = 24  # pairs; for fewer, a second batch of rays costs more than it saves
_MANY = 1000  # pairs; for fewer, finding every body's cell costs more than the rays that it saves
_BLINK = 0.35  # seconds out of sight that need no new reaction
_EXPECTED = 0.6  # of the reaction time, for an enemy that is already in mind
_SOUGHT = 0.2  # and for one that is where the bot has just stood up to shoot at it
_PRE_AIMED = 3.0  # metres from that place
_REACTION_SPREAD = (0.8, 1.2)


def see(arena: Arena, pairs: Pairs) -> None:
    table = arena.table
    yaw = np.radians(table[Transform.yaw])
    edge = np.cos(np.radians(table[Vision.field_of_view]) / 2)
    ahead = np.cos(yaw)[pairs.bot] * pairs.dy - np.sin(yaw)[pairs.bot] * pairs.dx
    in_view = (ahead >= edge[pairs.bot] * pairs.distance) | (
        pairs.distance < arena.settings.senses.touch_range
    )
    chosen = (in_view & (pairs.distance <= table[Vision.range][pairs.bot])).nonzero()[0]
    if not len(chosen):
        return
    eyes = table[Transform.position].copy()
    eyes[:, 2] += table[Body.eye_height]
    if len(chosen) > _MANY:
        chosen = _not_walled_off(arena, pairs, chosen)
    if len(chosen) > _FEW:
        chosen = _glimpsed(arena, pairs, chosen, eyes)
    bot, enemy = pairs.bot[chosen], pairs.enemy[chosen]
    points = _body_points(arena, pairs, chosen, _HEIGHTS, _SIDES)
    starts = eyes.take(bot, axis=0).repeat(len(_HEIGHTS), axis=0)
    clearness = arena.level.physics.clearness(starts, points.reshape(-1, 3), Layer.SIGHT)
    # Through a fence or thin foliage, an enemy must be nearer to be made out.
    needed = np.linalg.norm(eyes[enemy] - eyes[bot], axis=1) / np.maximum(table[Vision.range][bot], 1e-9)
    visible = clearness.reshape(-1, len(_HEIGHTS)) > needed[:, None]
    _discount_pinholes(arena, starts[:: len(_HEIGHTS)], points, visible)
    counts = visible.sum(axis=1)
    seen = counts.nonzero()[0]
    middles = (points[seen] * visible[seen, :, None]).sum(axis=1) / counts[seen, None]
    if not len(seen):
        return
    send_sightings(arena, bot[seen], enemy[seen], eyes)
    heeded = _heeded(arena, bot[seen], enemy[seen], pairs.distance[chosen[seen]])
    _note(arena, bot[seen[heeded]], enemy[seen[heeded]], eyes, middles[heeded])


def _heeded(arena: Arena, bot: Ints, enemy: Ints, distance: Floats) -> Ints | slice:
    """Of a crowd in sight, a bot keeps track of the one that it is aiming at, and the nearest others."""
    most = arena.settings.senses.most_tracked
    if len(bot) <= most or np.bincount(bot).max() <= most:
        return slice(None)
    order = np.lexsort((distance * (arena.table[Aim.target][bot] != arena.table.ids[enemy]), bot))
    ranked = bot[order]
    return order[np.arange(len(order)) - ranked.searchsorted(ranked) < most]


def _not_walled_off(arena: Arena, pairs: Pairs, chosen: Ints) -> Ints:
    """Drops the pairs that the tactical map knows to have a wall between them."""
    tactical, bodies = arena.level.tactical, arena.bodies
    cells = tactical.locator.cells_under(bodies.position)
    sure = (cells >= 0) & ~bodies.airborne & ~bodies.free
    bot, enemy = pairs.bot[chosen], pairs.enemy[chosen]
    return chosen[~(tactical.visibility.rules_out(cells[bot], cells[enemy]) & sure[bot] & sure[enemy])]


def _glimpsed(arena: Arena, pairs: Pairs, chosen: Ints, eyes: Floats) -> Ints:
    """Those worth a full look: near, or being aimed at, or showing the head or one other point.

    The other point changes with each look, so a distant shoulder is noticed a moment later than a head.
    """
    bot, enemy = pairs.bot[chosen], pairs.enemy[chosen]
    worth = pairs.distance[chosen] < arena.settings.senses.close_range
    worth |= arena.table[Aim.target][bot] == arena.table.ids[enemy]
    far = (~worth).nonzero()[0]
    which = [0, 1 + arena.world.tick // arena.think_period % (len(_HEIGHTS) - 1)]
    points = _body_points(arena, pairs, chosen[far], _HEIGHTS[which], _SIDES[which])
    starts = eyes.take(bot[far], axis=0).repeat(2, axis=0)
    blocked = arena.level.physics.blocked(starts, points.reshape(-1, 3), Layer.SIGHT)
    worth[far] = ~(blocked[0::2] & blocked[1::2])
    return chosen[worth]


def _discount_pinholes(arena: Arena, eyes: Floats, points: Floats, visible: Flags) -> None:
    """A shoulder alone counts only if the arm beside it shows too, as it does round a corner."""
    doubtful = (visible.any(axis=1) & ~(visible[:, 0] | visible[:, 1] | visible[:, 4])).nonzero()[0]
    if len(doubtful):
        shoulders, chests = points[doubtful, 2:4], points[doubtful, 1:2]
        arms = chests + (shoulders - chests) * (_ARM, _ARM, 0.0)
        starts = eyes[doubtful].repeat(2, axis=0)
        visible[doubtful, 2:4] &= ~arena.level.physics.blocked(
            starts, arms.reshape(-1, 3), Layer.SIGHT
        ).reshape(-1, 2)


def _body_points(arena: Arena, pairs: Pairs, chosen: Ints, heights: Floats, sides: Floats) -> Floats:
    enemy = pairs.enemy[chosen]
    feet = arena.bodies.position.take(enemy, axis=0)
    distance = np.maximum(pairs.distance[chosen], 1e-6)
    across, along = pairs.dx[chosen] / distance, pairs.dy[chosen] / distance
    points = np.empty((len(chosen), len(heights), 3))
    points[:, :, 0] = (feet[:, 0] - sides[:, None] * along).T
    points[:, :, 1] = (feet[:, 1] + sides[:, None] * across).T
    points[:, :, 2] = (feet[:, 2] + heights[:, None] * arena.table[Body.eye_height][enemy]).T
    return points


def _note(arena: Arena, rows: Ints, enemies: Ints, eyes: Floats, middles: Floats) -> None:
    now, bodies = arena.world.time, arena.bodies
    expires = now + arena.settings.senses.memory
    # One copy of each enemy serves all who see it.
    seen = np.flatnonzero(np.bincount(enemies))
    copies = (_tuples(vectors.take(seen, axis=0)) for vectors in (bodies.position, eyes, bodies.velocity))
    shown = dict(zip(seen.tolist(), zip(arena.table.ids[seen].tolist(), *copies, strict=True), strict=True))
    for row, other, middle in zip(rows.tolist(), enemies.tolist(), _tuples(middles), strict=True):
        bot, (enemy, position, eye, velocity) = arena.rows[row], shown[other]
        contact = bot.memory.contacts.get(enemy)
        if contact is None or not contact.visible:
            contact = _spot(bot, enemy, contact, position, eye)
        contact.source, contact.time, contact.seen_at, contact.visible = "sight", now, now, True
        contact.position, contact.eye, contact.aim_point, contact.error = position, eye, middle, 0.0
        contact.velocity, contact.expires = velocity, expires


def _tuples(vectors: Floats) -> Iterator[Vec3]:
    return zip(*vectors.T.tolist(), strict=True)


def _spot(bot: Bot, enemy: int, contact: Contact | None, position: Vec3, eye: Vec3) -> Contact:
    """An enemy has come into sight, and the bot needs time to react."""
    now = bot.now
    bot.emit(Spotted(bot.id, enemy))
    reaction = bot.vision.reaction_time * bot.random.uniform(*_REACTION_SPREAD)
    if contact is None:
        bot.memory.leads.pop(enemy, None)
        contact = bot.memory.contacts[enemy] = Contact(enemy, "sight", now, position, eye)
        contact.known_at = contact.ready_at = now + reaction
    elif now - contact.seen_at > _BLINK:
        sought = bot.claim.peeking and math.dist(bot.claim.threat, eye) < _PRE_AIMED
        contact.ready_at = max(contact.known_at, now + reaction * (_SOUGHT if sought else _EXPECTED))
    return contact
