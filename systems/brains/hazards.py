"""What holds a bot up, whatever its brain has decided: fire in its path, blindness, or a teammate's throw."""

import numpy as np

from defilade.components import NEVER, NO_SPOT, Urgency
from defilade.components.memory import Danger
from defilade.engine.behaviour import Key
from defilade.engine.navigation.crowd import Progress
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import sees_enemy
from defilade.systems.brains.dodging import SINGED, fires_under, is_near_a_grenade, known_dangers
from defilade.systems.world.areas_of_effect import in_fire

_ROUTED_AT = Key("@looked for a way round a fire", NEVER)
_ROUTE_AGAIN = 0.6  # seconds
_NEXT_STEPS = np.array([0.15, 0.3, 0.5])[:, None]  # of the way to `Steering.ahead`
_BERTH = 0.5  # metres beyond a fire's reach that a way round keeps
_PAUSE = 0.25  # seconds for which one think holds a bot up


def mind_hazards(bot: Bot) -> str:
    """Call it after a think. It returns the bot's state if it has held the bot up."""
    is_paused = bot.orders.paused_until > bot.now
    if not (bot.memory.dangers or bot.is_blind or is_paused) or bot.steering.progress != Progress.MOVING:
        return ""
    if (bot.order and bot.order.urgency is Urgency.DESPERATE) or fires_under(bot):
        return ""
    if fire := _fire_ahead(bot):
        return "" if _goes_round(bot, fire) else hold_up(bot, "wait_for_fire", "fire bars the way")
    if bot.is_blind and bot.claim.spot == NO_SPOT and not (bot.mind.intent.on_the_run or bot.under_fire):
        bot.call_out("blind", "I'm blind", bot.vision.blind_until - bot.now + 1)
        return hold_up(bot, "blinded", "a flash has blinded it")
    if is_paused and not (bot.under_fire or sees_enemy(bot) or is_near_a_grenade(bot)):
        return hold_up(bot, "wait_for_throw", bot.orders.paused_for)
    return ""


def hold_up(bot: Bot, state: str, reason: str) -> str:
    """It keeps its path."""
    bot.aim.planted_until = max(bot.aim.planted_until, bot.now + _PAUSE)
    bot.because(reason)
    bot.alert()
    return state


def _fire_ahead(bot: Bot) -> Danger | None:
    fires = known_dangers(bot, "fire") if bot.may("avoiding_fire") else ()
    if not fires:
        return None
    steps = bot.position + np.subtract(bot.steering.ahead, bot.position) * _NEXT_STEPS
    return next((f for f in fires if in_fire(bot.sight, f.place, f.radius + SINGED, steps).any()), None)


def _goes_round(bot: Bot, fire: Danger) -> bool:
    """If that is quicker than waiting for the fire to burn out."""
    goal, steering, tactical = bot.mind.destination, bot.steering, bot.level.tactical
    if goal is None or bot.now - bot.blackboard[_ROUTED_AT] < _ROUTE_AGAIN:
        return False
    bot.blackboard[_ROUTED_AT], fires = bot.now, known_dangers(bot, "fire")
    if in_fire(bot.sight, fire.place, fire.radius + SINGED, goal)[0]:
        return False
    worth = (fire.until - bot.now) * bot.shape.run_speed
    keep_out = [(each.place, each.reach + _BERTH) for each in fires]
    route = tactical.route(bot.position, goal, keep_out=keep_out, detour=worth)
    if route is None or route.length > steering.remaining + worth:
        return False
    if any(
        in_fire(bot.sight, f.place, f.radius + SINGED, tactical.positions[route.cells[1:]]).any()
        for f in fires
    ):
        return False
    bot.mind.destination = None
    bot.walk_to(goal, steering.wished_pace, crouch=steering.crouch, via=route.points[:-1])
    bot.because("going round a fire")
    return True
