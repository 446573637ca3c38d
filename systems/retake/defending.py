"""A defender's orders: stop a defuse, go to a teammate's fight, await a known enemy, or hold its way in."""

import math

from defilade.components import NEVER, Bomb, Move, Urgency
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Action, Key, Selector, Sequence, condition
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_armed, is_too_far
from defilade.systems.brains.fighting import is_as_near_as_can_be, steady_goal
from defilade.systems.knowledge.expecting import expected_enemy, remembers_enemy, reports_to_act_on
from defilade.systems.knowledge.possible_positions import keep_track
from defilade.systems.retake.assignments import approach_of, assigned_site, personality_of
from defilade.systems.retake.briefing import Briefing
from defilade.systems.retake.directing import SAY_AGAIN, directing, gives, wait
from defilade.systems.retake.holding import has_fought, is_moving_off, note_a_fight, reconsider_hold, settle

_ALARMED_AT = Key("@enemy last known at the bomb", NEVER)
_AT_THE_BOMB = 2.0  # metres, beside the error of a sound
_ALARM = 1.5  # seconds for which a defender goes on contesting
_FRESH = 1.0  # seconds
_IN_A_FIGHT = 1.5  # seconds since a report within which its enemy is worth going to
_CLOSE_ENOUGH = 3.0  # metres from the bomb
_SETTLED = (
    5.5,
    14.0,
)  # metres from its hold at which a defender watches its chokes: before a plant, and after


@condition
def suspects_a_defuse(bot: Bot) -> bool:
    """It has seen, heard or been told of an enemy at the bomb. Nobody tells it that a defuse has begun."""
    bomb, now = bot.side.objective(Bomb), bot.now
    for known in (*bot.threats, *reports_to_act_on(bot.side)):
        is_fresh = now - known.time < _FRESH and known.source != "hit"
        if is_fresh and math.dist(known.position, bomb.position) < _AT_THE_BOMB + known.error:
            bot.blackboard[_ALARMED_AT] = now
    return now - bot.blackboard[_ALARMED_AT] < _ALARM and bomb.live and bot.may("contesting")


def contest(bot: Bot) -> Move:
    bomb = bot.side.objective(Bomb).position
    has_it = bot.distance_to(bomb) <= _CLOSE_ENOUGH and bot.sight.has_shot(
        bot.eye, raised(bomb, bot.shape.radius)
    )
    bot.call_out("contesting", "They are on the bomb", SAY_AGAIN)
    head = raised(bomb, bot.shape.crouched_eye_height)
    return Move(bomb, 0.0 if has_it else 1.0, head, "an enemy at the bomb", urgency=Urgency.PRESSING)


def _intruder(bot: Bot) -> Vec3 | None:
    """The nearest enemy that the team has just placed in the site or at its doors."""
    site, tactical = assigned_site(bot), bot.side.briefing(Briefing).tactical
    reach = bot.settings.retake.support_range
    places = (each.position for each in reports_to_act_on(bot.side) if bot.now - each.time < _IN_A_FIGHT)
    near = (place for place in places if site.metres_to_bomb[tactical.cell_at(place)] < reach)
    return min(near, key=bot.distance_to, default=None)


def _is_needed_at_hold(bot: Bot) -> bool:
    """A baiter stays while an enemy that the team has not placed could be coming up its way in."""
    if personality_of(bot) == "pusher":
        return False
    side, approach = bot.side, approach_of(bot)
    placed = {each.enemy for each in reports_to_act_on(side)}
    missing = [enemy for enemy in side.enemies_left if enemy not in placed]
    sets = keep_track(side)
    if approach is None or sets is None or not missing or not bot.may("minding_the_flank"):
        return False
    way = approach.way
    return bool(sets.of_any(missing, bot.now)[way.cells[approach.start : way.entry + 1]].any())


def support(bot: Bot) -> Move | None:
    """Leave the hold for a fight that a teammate is in."""
    enemy = _intruder(bot) if bot.may("supporting") and not remembers_enemy(bot) else None
    if enemy is None or bot.weapon.reloading or _is_needed_at_hold(bot):
        return None
    goal, expected = steady_goal(bot, enemy), expected_enemy(bot)
    watch = expected.appears_at if expected else raised(enemy, bot.standing_eye_height)
    return None if is_as_near_as_can_be(bot, goal) else Move(goal, 1.0, watch, "a teammate is in a fight")


def await_enemy(bot: Bot) -> Move | None:
    """Stand, and aim at where it would appear."""
    expected, contact = expected_enemy(bot), bot.threat
    if is_too_far(bot, expected.position if expected else contact.position if contact else bot.position):
        return None
    if expected and not bot.under_fire:
        return wait(bot, "an enemy could soon be in view", expected.appears_at)
    if contact and (expected or remembers_enemy(bot)):
        return wait(bot, "an enemy was just there", contact.eye)
    return None


def hold(bot: Bot) -> Move | None:
    if not bot.may("holding"):
        return None
    held = reconsider_hold(bot, settle(bot))
    assert held.place is not None
    approach, planted = assigned_site(bot).orders[held.order], bot.side.objective(Bomb).planted
    chokes = (held.watch,) if held.watch else approach.chokes
    reason, is_there = (
        held.reason or f"holding {approach.name}",
        bot.distance_to(held.place) < _SETTLED[planted],
    )
    return Move(
        held.place,
        reason=reason,
        chokes=chokes if is_there else (),
        probe=not held.has_fallen_back,
        tense=is_there and planted and not held.has_fallen_back,
    )


def reposition(bot: Bot) -> Move | None:
    """Leave a place that the enemy knows of, without waiting to see whether it comes back."""
    return hold(bot) if has_fought(bot) or is_moving_off(bot) else None


def stand_firm(bot: Bot) -> None:
    order = bot.order
    assert order is not None
    note_a_fight(bot)
    order.stand_ground, order.picks_fights = bot.may("standing_ground"), not order.urgency


defend_the_site = Sequence(
    Selector(
        Sequence(suspects_a_defuse, is_armed, gives(contest), name="contest the defuse"),
        gives(reposition),
        gives(support),
        gives(await_enemy),
        gives(hold),
        gives(wait),
        name="defend the site",
    ),
    Action(stand_firm),
)
defender_orders = directing(defend_the_site)
