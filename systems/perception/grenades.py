"""A bot notices a grenade once it has seen it or heard it land, and likewise smoke and fire."""

import math

import numpy as np

from defilade.components import Grenade, Grenades
from defilade.components.grenades import AreaEffect
from defilade.components.memory import Danger
from defilade.engine.arrays import Flags, Floats
from defilade.engine.kernels import bodies_within, in_field_of_view
from defilade.engine.vectors import pitch_towards, raised, turn, yaw_towards
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.evidence import Evidence
from defilade.systems.perception.hearing import reaches
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.world.line_of_sight import every_pair

_CONCERN = 3.0  # times the blast's radius, within which a bot might walk into it
_SHAPE_OF_VIEW = 16 / 9  # its width over its height
_SAME_PLACE = 1.5  # metres
_SAME_TIME = 0.5  # seconds by which smoke or fire may outlast what was foreseen
_HEART = 0.6  # metres above the ground
_OUTLINE = 0.8 * np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1)])  # in radii


def notice_grenades(arena: Arena) -> None:
    grenades = arena.world.resource(Grenades)
    for grenade in grenades.flying:
        _notice_flying(arena, grenade)
    for area in (*grenades.smokes, *grenades.fires):
        _notice_area(arena, area)


def expects(bot: Bot, danger: Danger) -> bool:
    effect, place = danger.effect, danger.place
    until = danger.until - _SAME_TIME * (effect in ("smoke", "fire"))
    for known in bot.memory.dangers:
        if known.effect == effect and known.until >= until and math.dist(known.place, place) < _SAME_PLACE:
            return True
    return False


def _notice_flying(arena: Arena, grenade: Grenade) -> None:
    kind, now = arena.settings.throwable(grenade.kind), arena.world.time
    near = bodies_within(arena.body_table, arena.due_rows, grenade.arc[-1], _concern(kind))
    if not near:
        return
    danger = _danger_of(grenade, kind, now)
    for row in near:
        bot = arena.rows[row]
        is_own = grenade.thrower == bot.id
        if not expects(bot, danger) and (is_own or _senses(arena, bot, grenade, kind.clatter)):
            noticed = danger if is_own else _danger_of(grenade, kind, now + bot.vision.reaction_time)
            arena.world.resource(Evidence).grenades.append((bot.id, noticed))


def _concern(kind: GrenadeSettings) -> float:
    return _CONCERN * kind.radius * (kind.damage > 0) if kind.effect == "blast" else math.inf


def _danger_of(grenade: Grenade, kind: GrenadeSettings, known_at: float) -> Danger:
    """A smoke is of no account until it has burst."""
    due = grenade.lands_at if kind.impact else grenade.bursts_at
    until = due + kind.lasts * (kind.effect in ("smoke", "fire"))
    known_at = max(known_at, due) if kind.effect == "smoke" else known_at
    return Danger(grenade.arc[-1], known_at, until, kind.reach, kind.effect, kind.radius)


def _senses(arena: Arena, bot: Bot, grenade: Grenade, clatter: float) -> bool:
    distance, eye, vision = bot.distance_to(grenade.position), bot.eye, bot.vision
    if grenade.bounced and reaches(arena, eye, grenade.position, distance, clatter * bot.hearing.keenness):
        return True
    off_centre = math.hypot(
        turn(bot.transform.yaw, yaw_towards(eye, grenade.position)),
        (pitch_towards(eye, grenade.position) - bot.transform.pitch) * _SHAPE_OF_VIEW,
    )
    in_view = distance < vision.range and off_centre <= vision.field_of_view / 2
    return in_view and not bot.is_blind and arena.sight.sees(eye, grenade.position)


def _notice_area(arena: Arena, area: AreaEffect) -> None:
    kind, now = arena.settings.throwable(area.kind), arena.world.time
    danger = Danger(area.place, now, area.until, kind.reach, kind.effect, area.radius)
    unaware = [bot for bot in arena.due if bot.has_memory and not expects(bot, danger)]
    if not unaware:
        return
    heart = raised(area.place, _HEART)
    outline = heart + _OUTLINE[: None if kind.effect == "smoke" else -1] * area.radius_at(now)
    seen = _sees_outline(arena, unaware, outline, area)
    for bot, is_seen in zip(unaware, seen.tolist(), strict=True):
        earshot = max(kind.clatter * bot.hearing.keenness, area.radius)
        if is_seen or reaches(arena, bot.eye, heart, bot.distance_to(area.place), earshot):
            arena.world.resource(Evidence).grenades.append((bot.id, danger))


def _sees_outline(arena: Arena, bots: list[Bot], outline: Floats, area: AreaEffect) -> Flags:
    """Whether any point of it is in view, not behind other smoke, and not walled off from the middle."""
    rows, now = np.array([bot.row for bot in bots]), arena.world.time
    eyes, points = every_pair(arena.bodies.eyes(rows), outline)
    ranges = np.array([bot.vision.range * (not bot.is_blind) for bot in bots]).repeat(len(outline))
    seen = in_field_of_view(arena.body_table, rows.repeat(len(outline)), points)
    seen &= np.hypot(*(points - eyes).T[:2]) < ranges
    if seen.any():
        others = (smoke for smoke in arena.world.resource(Grenades).smokes if smoke is not area)
        sight = arena.clear_sight.through([(smoke.place, smoke.radius_at(now)) for smoke in others])
        seen[seen] = ~sight.hidden(eyes[seen], points[seen])
    if seen.any():
        seen[seen] = ~arena.clear_sight.shielded(raised(area.place, _HEART), points[seen])
    return np.asarray(seen.reshape(len(bots), len(outline)).any(axis=1))
