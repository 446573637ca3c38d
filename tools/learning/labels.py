"""The action that comes nearest to what a bot, or a person, did."""

import math

import numpy as np

from defilade.components import NO_SPOT, Move
from defilade.components.grenades import Effect
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.vectors import flat_distance
from defilade.systems import Bot
from defilade.systems.brains.membership import RESTING
from defilade.systems.brains.stealth import silent_pace
from defilade.systems.policies.layout import (
    ANGLES,
    COVER,
    ENEMY,
    HERE,
    OBJECTIVE,
    ORDER,
    STEPS,
    TACTICAL_SHAPE,
    THROWS,
    WAY_BACK,
    Stance,
)
from defilade.systems.policies.observing import Observations
from defilade.systems.policies.places import place_of
from defilade.systems.policies.viewpoints import flat

_THERE = 0.5  # metres
_SAME_SPOT = 1.5  # metres between a goal and a cover spot that will do for it
_SAME_PLACE = 3.0  # and likewise for an enemy, an order's place or the objective
_A_WALK = 1.1  # times the silent pace


def bots_action(bot: Bot, seen: Observations, row: int) -> int:
    """From what its brain has settled on, by its last think in the step that began with the observation."""
    mask, places = seen.masks[row].reshape(TACTICAL_SHAPE), seen.places[row]
    offered, order, intent, held = mask[:, 0, 0], bot.order, bot.mind.intent, bot.claim
    throw = bot.settings.throwable(bot.orders.throw.kind).effect if bot.orders.throw else None
    goal, is_resting = bot.mind.destination, bot.blackboard[RESTING]
    if held.spot != NO_SPOT:
        slot = _nearest(places, offered, COVER, held.position, _SAME_SPOT)
        if slot is not None:
            return _number(mask, slot, Stance.CROUCH if is_resting else Stance.RUN, throw)
    if order and offered[ORDER]:
        is_obeying = (order.label and intent.label == order.label) or (goal and goal == place_of(order, bot))
        if is_obeying or (held.spot == NO_SPOT and not isinstance(order, Move) and not bot.aim.engaged):
            return _number(mask, ORDER, Stance.RUN, throw)
    if goal and intent.peeking_at and (slot := _nearest(places, offered, ANGLES, goal, math.inf)):
        return _number(mask, slot, Stance.RUN, throw)
    if goal is None or flat_distance(goal, bot.position) < _THERE:
        return _number(mask, HERE, Stance.CROUCH if bot.steering.crouch else Stance.RUN, throw)
    stance = Stance.WALK if bot.steering.wished_pace < silent_pace(bot) * _A_WALK else Stance.RUN
    if intent.on_the_run:
        stance = Stance.CROUCH if is_resting else Stance.DASH
    if stance == Stance.CROUCH and offered[WAY_BACK] and not bot.memory.dangers:
        return _number(mask, WAY_BACK, stance, throw)
    slot = _nearest(places, offered, slice(OBJECTIVE, ENEMY + 1), goal, _SAME_PLACE)
    return _number(mask, slot or _step_towards(places, offered, bot.steering.ahead), stance, throw)


def persons_action(
    seen: Observations, row: int, path: list[Vec3], pace: float, crouched: bool, throw: Effect | None
) -> int:
    """From where the person went next. `pace` is a share of the silent one."""
    mask, places = seen.masks[row].reshape(TACTICAL_SHAPE), seen.places[row]
    offered, end = mask[:, 0, 0], path[-1]
    has_stopped = flat_distance(path[-len(path) // 4], end) < _THERE / 2
    stance = Stance.CROUCH if crouched else Stance.RUN
    if crouched and has_stopped and (slot := _nearest(places, offered, COVER, end, _THERE * 2)):
        return _number(mask, slot, stance, throw)
    if flat_distance(path[0], path[len(path) // 2]) < _THERE / 2:
        return _number(mask, HERE, stance, throw)
    stance = Stance.WALK if pace < _A_WALK else Stance.RUN
    return _number(mask, _step_towards(places, offered, path[len(path) // 2]), stance, throw)


def _nearest(places: Floats, offered: Flags, slots: slice, goal: Vec3, within: float) -> int | None:
    metres = np.where(offered[slots], np.linalg.norm(places[slots] - goal, axis=1), math.inf)
    return slots.start + int(metres.argmin()) if metres.min() < within else None


def _step_towards(places: Floats, offered: Flags, goal: Vec3) -> int:
    here = flat(places)[HERE]
    turns = abs(np.angle((flat(places)[STEPS] - here) * (complex(*goal[:2]) - here).conjugate()))
    return (
        STEPS.start + int(np.where(offered[STEPS], turns, math.inf).argmin())
        if offered[STEPS].any()
        else HERE
    )


def _number(mask: Flags, slot: int, stance: Stance, throw: Effect | None) -> int:
    """It is always one that the mask allows."""
    stance = stance if mask[slot, stance, 0] else Stance.RUN
    thrown = THROWS.index(throw) if mask[slot, stance, THROWS.index(throw)] else 0
    return int(np.ravel_multi_index((slot, stance, thrown), TACTICAL_SHAPE))
