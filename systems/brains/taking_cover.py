"""The cover behaviours of the priority tree."""

import numpy as np

from defilade.components import NEVER, NO_SPOT
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import (
    FAILURE,
    RUNNING,
    Action,
    Candidates,
    Key,
    PositionQuery,
    Selector,
    Sequence,
    Status,
    action,
    condition,
)
from defilade.engine.vectors import between, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import cover_queries
from defilade.systems.brains.conditions import (
    can_hit,
    declines,
    is_badly_hurt,
    is_in_a_sudden_death_duel,
    must_reload,
    uses_cover,
)
from defilade.systems.brains.scanning import look_as_ordered
from defilade.systems.cover import using
from defilade.systems.cover.choosing import keep_or_find_cover, move_up, sees_cover_only
from defilade.systems.cover.claims import release
from defilade.systems.cover.places import distances, points_as_candidates
from defilade.systems.cover.terms import SQUARELY, facing_cosines
from defilade.systems.knowledge.expecting import remembers_enemy

_BACKING_TO = Key[Vec3 | None]("@backing off to", None)
_A_STEP = 2.0  # metres to cover
_BACK_OFF = 8.0  # metres that a bot looks along each way of backing off
_BACK_OFF_PACE = 0.8
_WAYS = (180.0, 90.0, -90.0)  # degrees from the enemy: back, left and right
_NO_WAY = 0.6  # metres
_HOLD_COURSE = 1.5  # metres of a way left, at which the bot chooses again


@condition
def wants_cover(bot: Bot) -> bool:
    held = bot.claim
    if is_in_a_sudden_death_duel(bot) and not (held.arrived or must_reload(bot)):
        return False
    if held.spot != NO_SPOT:
        tuning = bot.settings.habits if bot.order and bot.order.picks_fights else bot.settings.cover
        calm = bot.now - max(held.threatened_at, bot.weapon.ready_at) > tuning.linger
        return not calm or (not held.arrived and bot.threat is not None)
    if bot.threat is None or not uses_cover(bot):
        return False
    if must_reload(bot):
        return bot.under_fire or bot.may("reloading_in_cover")
    return bot.under_fire and not _stands_its_ground(bot)


def _stands_its_ground(bot: Bot) -> bool:
    """With `stand_ground`, it keeps shooting unless cover is a step away."""
    contact, cover = bot.threat, bot.level.cover
    if contact is None or not can_hit(bot, contact) or declines(bot, contact):
        return False
    if not (bot.order and bot.order.stand_ground):
        return False
    spots = cover.near(bot.position, _A_STEP)
    here = np.array([bot.position]).repeat(len(spots), 0)
    return not (facing_cosines(cover, spots, here, contact.position) > SQUARELY).any()


@condition
def has_cover_to_fight_from(bot: Bot) -> bool:
    queries = cover_queries(bot)
    if not keep_or_find_cover(bot, queries.fight):
        return False
    move_up(bot, queries, wants_a_shot=bot.threat is not None)
    return True


@condition
def has_cover_to_hide_in(bot: Bot) -> bool:
    queries = cover_queries(bot)
    if not keep_or_find_cover(bot, queries.hide):
        return False
    move_up(bot, queries, wants_a_shot=False)
    return True


@condition
def is_in_cover(bot: Bot) -> bool:
    return using.is_in_cover(bot)


@condition
def looks_for_cover_by_sight(bot: Bot) -> bool:
    return sees_cover_only(bot)


def _run(bot: Bot, hurt: bool) -> Status:
    if using.run_to_cover(bot, hurt):
        return RUNNING
    release(bot)
    bot.claim.next_search = bot.now + bot.settings.cover.retry
    return FAILURE


take_cover = Action[Bot](lambda bot: _run(bot, hurt=False), "take_cover")
flee_to_cover = Action[Bot](lambda bot: _run(bot, hurt=True), "take_cover")


@action
def fight_from_cover(bot: Bot) -> Status:
    using.hold_cover(bot, peek=not declines(bot, bot.threat))
    _stay_watchful(bot)
    return RUNNING


@action
def hide(bot: Bot) -> Status:
    using.hold_cover(bot, hurt=True)
    _stay_watchful(bot)
    return RUNNING


def _stay_watchful(bot: Bot) -> None:
    """A bot that stays in cover after its enemy has gone looks where its order would have it."""
    if bot.order and bot.order.scan and bot.claim.hidden and not remembers_enemy(bot):
        look_as_ordered(bot, bot.order)


def _ways_back(bot: Bot) -> Candidates:
    """As far as it can walk straight back from its enemy, and to either side."""
    position, contact = bot.position, bot.threat
    facing = yaw_towards(position, contact.position) if contact else bot.transform.yaw
    ends = [stepped(position, facing + way, _BACK_OFF) for way in _WAYS]
    return points_as_candidates(
        [between(position, end, bot.level.navmesh.raycast(position, end)) for end in ends]
    )


def leads_somewhere(bot: Bot, ways: Candidates) -> Flags:
    return distances(ways, bot.position) >= _NO_WAY


def long_way(bot: Bot, ways: Candidates) -> Floats:
    """Rounded, so that of ways that are all clear the first is taken."""
    return distances(ways, bot.position).round(2)


_way_to_back_off = PositionQuery(_ways_back, [leads_somewhere], {long_way: 1}, name="a way to back off")


@action
def back_away(bot: Bot) -> Status:
    """Keep facing the enemy, along the longest free way of back, left and right."""
    contact = bot.threat
    if contact is None or not bot.may("backing_away") or not (contact.seen_at > NEVER or bot.under_fire):
        return FAILURE
    goal = bot.blackboard[_BACKING_TO]
    if goal is None or goal != bot.mind.destination or bot.blocked or bot.distance_to(goal) < _HOLD_COURSE:
        goal = bot.ask(_way_to_back_off, bot).position if bot.has_legs else None
        if goal is None:
            return FAILURE
    bot.walk_to(goal, _BACK_OFF_PACE)
    bot.blackboard[_BACKING_TO] = bot.mind.destination
    bot.watch(contact.eye)
    bot.mind.intent.on_the_run = True
    return RUNNING


fight_from_this_cover = Selector(Sequence(is_in_cover, fight_from_cover), take_cover)
survive = Sequence(
    is_badly_hurt,
    uses_cover,
    Selector(Sequence(has_cover_to_hide_in, Selector(Sequence(is_in_cover, hide), flee_to_cover)), back_away),
    name="survive",
)
use_cover = Sequence(
    wants_cover,
    Selector(
        Sequence(has_cover_to_fight_from, fight_from_this_cover),
        Sequence(looks_for_cover_by_sight, back_away),
    ),
    name="use cover",
)
