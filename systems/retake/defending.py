"""A defender's duty: hold its order, and stop a defuse."""

import math

import numpy as np

from defilade.components import NEVER, NO_SPOT, Bomb
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Key, Selector, Sequence, Status, action, condition
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import must_reload
from defilade.systems.brains.fighting import approach
from defilade.systems.retake.assigning import hold_for
from defilade.systems.retake.briefing import Briefing, site_of
from defilade.systems.retake.danger import watch_for_danger
from defilade.systems.retake.reports import TEAM_MEMORY, expected_enemy
from defilade.systems.retake.tasks import TASK, give_order, order_of, personality_of
from defilade.systems.retake.tracking import POSSIBLE

_ALARMED_AT = Key("enemy last known at the bomb", NEVER)
_AT_THE_BOMB = 2.0  # metres, beside the error of a sound
_ALARM = 1.5  # seconds for which a defender goes on contesting
_FRESH = 1.0  # seconds
_IN_A_FIGHT = 1.5  # seconds since a report within which its enemy is worth going to
_CLOSE_ENOUGH = 3.0  # metres from the bomb
_A_STEP = 2.0  # metres to cover
_FACING = 0.6  # cosine of the angle between that cover's obstacle and the enemy
_SETTLED = 4.0  # metres from its hold within which a defender watches its chokes
_SAY_AGAIN = 8.0  # seconds


@condition
def suspects_a_defuse(bot: Bot) -> bool:
    """It has seen, heard or been told of an enemy at the bomb. Nobody tells it that a defuse has begun."""
    bomb, now = bot.side.objective(Bomb), bot.now
    known = [(each.position, each.time, each.error) for each in bot.threats if each.source != "hit"]
    known += [(each.position, each.time, 0.0) for each in bot.side.blackboard[TEAM_MEMORY]]
    if any(
        now - time < _FRESH and math.dist(at, bomb.position) < _AT_THE_BOMB + error
        for at, time, error in known
    ):
        bot.blackboard[_ALARMED_AT] = now
    return now - bot.blackboard[_ALARMED_AT] < _ALARM and bomb.live and bot.may("contesting")


@condition
def can_afford_to_move(bot: Bot) -> bool:
    """A defender that has a shot does not give it up to run across the open."""
    contact = bot.threat
    if contact is None or not contact.visible or bot.claim.spot != NO_SPOT or must_reload(bot):
        return True
    cover, towards = bot.level.cover, np.subtract(contact.position, bot.position)[:2]
    facing = cover.normal[cover.near(bot.position, _A_STEP)] @ towards > _FACING * math.hypot(*towards)
    return bool(facing.any()) or not bot.may("standing_ground")


@action
def contest(bot: Bot) -> Status:
    bomb = bot.side.objective(Bomb).position
    if bot.distance_to(bomb) > _CLOSE_ENOUGH or not bot.has_line(bot.eye, raised(bomb, bot.shape.radius)):
        bot.walk_to(bomb)
    else:
        bot.stop()
    bot.watch(raised(bomb, bot.shape.crouch_height - bot.shape.eye_depth))
    bot.call_out("contesting", "They are on the bomb", _SAY_AGAIN)
    return RUNNING


def _intruder(bot: Bot) -> Vec3 | None:
    """The nearest enemy that the team has just placed in the site or at its doors."""
    site, tactical = site_of(bot.side), bot.side.briefing(Briefing).tactical
    reach = bot.settings.retake.support_range
    places = (each.position for each in bot.side.blackboard[TEAM_MEMORY] if bot.now - each.time < _IN_A_FIGHT)
    near = (place for place in places if site.metres_to_bomb[tactical.cell_at(place)] < reach)
    return min(near, key=bot.distance_to, default=None)


def _is_needed_at_hold(bot: Bot) -> bool:
    """A baiter stays while an enemy that the team has not placed could be coming up its way in."""
    if personality_of(bot) == "pusher":
        return False
    side, order = bot.side, order_of(bot)
    placed = {each.enemy for each in side.blackboard[TEAM_MEMORY]}
    missing = [enemy for enemy in side.enemies_left if enemy not in placed]
    sets = side.state.workings[POSSIBLE]
    if order is None or sets is None or not missing or not bot.may("minding_the_flank"):
        return False
    return bool(sets.of_any(missing, bot.now)[order.way.cells[order.start : order.way.entry + 1]].any())


@action
def support(bot: Bot) -> Status:
    """Leave the hold for a fight that a teammate is in."""
    enemy = _intruder(bot) if bot.may("supporting") else None
    if enemy is None or bot.weapon.reloading or _is_needed_at_hold(bot) or not approach(bot, enemy):
        return FAILURE
    expected = expected_enemy(bot)
    bot.watch(expected.appears_at if expected else raised(enemy, bot.standing_eye_height))
    return RUNNING


@action
def hold(bot: Bot) -> Status:
    if not bot.may("holding"):
        return FAILURE
    orders = site_of(bot.side).orders
    # With no team tree to give it one, a bot takes an order by its number.
    task = bot.blackboard[TASK] or give_order(bot, bot.soldier.number % len(orders))
    order = orders[task.order]
    if task.place is None:
        holds = (hold_for(bot, order), *order.spares)
        task.place = holds[bot.soldier.number // len(orders) % len(holds)]
    bot.walk_to(task.place)
    bot.because(f"holding {order.name}")
    watch_for_danger(bot, order.chokes if bot.distance_to(task.place) < _SETTLED else ())
    return RUNNING


contest_the_defuse = Sequence(suspects_a_defuse, contest, name="contest the defuse")
defender_duty = Selector(contest_the_defuse, hold, name="defend the site")
