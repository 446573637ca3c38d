"""Finding cover, checking that it still holds, and moving up to better."""

import math

import numpy as np

from defilade.components import NO_SPOT
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.engine.vectors import as_vec3, flat_distance, turn, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.cover.claims import claim, release
from defilade.systems.cover.from_sight import cover_from_sight
from defilade.systems.cover.queries import CoverQueries, CoverQuery
from defilade.systems.cover.search import CoverSearch, is_beset
from defilade.systems.cover.shelter import sheltered
from defilade.systems.cover.terms import SOLID

_OVERRUN = 0.75  # of the distance that is too close to choose a spot, at which one is given up
_FACING = 30.0  # degrees off the enemy within which a fan of rays is worth casting
_LOOK_AGAIN = 0.25  # seconds between two fans of rays
OUT_OF_RANGE = 1.7  # times the weapon's best range, beyond which a bot works its way closer
_WORTH_CLOSING = 3.0  # metres that a move for range must gain
_FEWEST_SEARCHES = 2  # that a team can make in a tick
LEASH = Key[tuple[Vec3, float] | None](
    "@leash", None
)  # a place, and the metres from it that a bot may move up


def can_take_cover(bot: Bot) -> bool:
    return bot.side.options.cover and bot.has_legs


def sees_cover_only(bot: Bot) -> bool:
    chosen = bot.side.options.cover_from_sight
    return bot.skill.cover_from_sight if chosen is None else chosen


def keep_or_find_cover(bot: Bot, query: CoverQuery, threat: Vec3 | None = None) -> bool:
    """Keep the claim if it still holds, or else make another. Call it on every think that wants cover.

    `threat` is the eye to hide from: by default the main enemy's, or the last that the claim knew.
    """
    held = bot.claim
    contact = bot.threat
    if threat is None and contact:
        threat = contact.eye
    if held.spot != NO_SPOT:
        if bot.under_fire or (contact and contact.visible):
            held.threatened_at = bot.now
        fault = _fault(bot, threat)
        if not fault:
            held.used_at = bot.now
            return True
        threat = threat or held.threat
        release(bot)
        held.next_search = bot.now
        return _find(bot, query, threat, f"{query.name}, as {fault}")
    return threat is not None and _find(bot, query, threat, query.name)


def _find(bot: Bot, query: CoverQuery, threat: Vec3, reason: str) -> bool:
    if not can_take_cover(bot) or bot.now < bot.claim.next_search:
        return False
    by_sight = sees_cover_only(bot)
    if by_sight and abs(turn(bot.transform.yaw, yaw_towards(bot.position, threat))) > _FACING:
        return False
    if not _affords_search(bot):
        bot.alert()
        return False
    result = bot.ask(cover_from_sight if by_sight else query, CoverSearch.against(bot, threat))
    spot, place = result.id, result.position
    if spot is None or place is None:
        bot.claim.next_search = bot.now + (_LOOK_AGAIN if by_sight else bot.settings.cover.retry)
        return False
    claim(bot, spot, place, threat, result.notes.get("weight", 1.0), reason)
    return True


def _affords_search(bot: Bot) -> bool:
    allowance = round(len(bot.side.bots) * bot.settings.cover.searches_per_bot)
    return bot.side.afford("cover searches", max(_FEWEST_SEARCHES, allowance))


def _fault(bot: Bot, threat: Vec3 | None) -> str:
    """Why the claim no longer holds, or nothing. It follows its prop and its enemy meanwhile."""
    held, level, tuning = bot.claim, bot.level, bot.settings.cover
    if level.physics.props and held.spot < len(level.cover):
        if not level.cover.active[held.spot]:
            return "the last was destroyed"
        place = as_vec3(level.cover.position[held.spot])
        if place != held.position:
            if not bot.may("following_cover") or math.dist(place, held.position) > tuning.follow:
                return "the last was moved away"
            held.position, held.peeking = place, False
            bot.alert()
    if threat is not None:
        held.threat = threat
    if not bot.may("leaving_exposed_cover"):
        return ""
    if flat_distance(held.position, held.threat) < tuning.too_close * _OVERRUN:
        return "the enemy reached the last"
    if (
        held.in_view
        and not is_beset(bot)
        and not sheltered(bot, np.array([held.position]), np.array([held.threat]))[0, 0]
    ):
        return "the last was exposed"
    return ""


def move_up(bot: Bot, queries: CoverQueries, wants_a_shot: bool) -> bool:
    """In a lull, claim safer cover, or a better shot. Each move must gain something, so none is undone."""
    held, tuning = bot.claim, bot.settings.cover
    if bot.now < held.next_review or not held.arrived or bot.weapon.reloading or sees_cover_only(bot):
        return False
    distance = flat_distance(held.position, held.threat)
    stalled = bot.now - held.claimed_at > tuning.patience
    too_far = distance > bot.gun.best_range * (1.0 if stalled else OUT_OF_RANGE)
    unsafe = held.weight < SOLID
    needs_shot = wants_a_shot and (too_far or not held.has_shot) and not is_beset(bot)
    if not (unsafe or needs_shot) or bot.under_fire or not bot.may("moving_up") or not _affords_search(bot):
        return False
    held.next_review = bot.now + tuning.review
    search = CoverSearch.against(bot, held.threat)
    for query in [queries.safer] * unsafe + [queries.shot] * needs_shot:
        result = bot.ask(query, search)
        if result.id is None or result.position is None:
            continue
        if (leash := bot.blackboard[LEASH]) and math.dist(result.position, leash[0]) > leash[1]:
            continue
        closer = flat_distance(result.position, held.threat) < distance - _WORTH_CLOSING
        if query is queries.safer or closer or not held.has_shot:
            claim(bot, result.id, result.position, held.threat, result.notes.get("weight", 1.0), query.name)
            return True
    return False
