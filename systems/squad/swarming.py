"""Swarming: everyone leaves cover and rushes the target from several sides."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, NOBODY, Flank, Rush
from defilade.engine.arrays import Flags, Vec3
from defilade.engine.behaviour import (
    FAILURE,
    RUNNING,
    SUCCESS,
    Action,
    Candidates,
    PositionQuery,
    Status,
    condition,
    costly,
)
from defilade.engine.vectors import stepped, turn, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.membership import RESTING
from defilade.systems.cover.places import path_lengths, points_as_candidates
from defilade.systems.squad.signals import SwarmStarted
from defilade.systems.squad.squad import Squad
from defilade.systems.squad.targeting import cross_off, harm_to

_FRESH = 3.0  # seconds within which news of a wound, or the end of a flank, is acted on
_FURTHEST = 2.0  # times the ring's radius, from which a rush can start
_REST = 3.0  # seconds between two swarms
_SPREAD = 55.0  # degrees between two bots' ways in
_SIDE = 0.5  # of the ring's radius: where a bot turns in
_LONGEST_WAY = 8.0  # metres that coming from another side may add
_NEARLY_ROUND = 28.0  # metres from its staging spot
_ON_TARGET = 2.0  # metres


@condition
def has_the_upper_hand(squad: Squad) -> bool:
    state, target = squad.state, squad.target
    if target is None or not squad.may("swarming"):
        return False
    if state.swarm_until != NEVER:
        return state.swarmed in (target.enemy, NOBODY)
    if squad.now < max(state.next_swarm, state.blast_at) or _is_flank_nearly_ready(squad):
        return False
    fit = [bot for bot in squad.members if not bot.mind.blackboard[RESTING]]
    enemies = len(squad.side.enemies_left) if target.briefed else max(state.enemies, 1)
    outnumbered = len(fit) >= squad.tuning.outnumbered * enemies and squad.now - target.flanked_at < _FRESH
    if not outnumbered:
        is_alone = squad.silence < _FRESH and enemies == 1
        if not (is_alone and harm_to(squad, target.enemy) >= squad.tuning.badly_hurt):
            return False
    reach = _FURTHEST * squad.tuning.ring_radius
    return sum(bot.distance_to(target.position) < reach for bot in fit) >= 2


def _is_flank_nearly_ready(squad: Squad) -> bool:
    """A rush from several sides is worth a few seconds' wait."""
    waiting = [(bot, order) for bot, order in squad.under(Flank) if not (order.go or order.failed)]
    return bool(waiting) and all(bot.distance_to(order.staging) < _NEARLY_ROUND for bot, order in waiting)


def run_swarm(squad: Squad) -> Status:
    state, target = squad.state, squad.target
    if target is None:
        return FAILURE
    goal = squad.ground(target.position)
    if state.swarm_until == NEVER:
        state.swarm_until = squad.now + squad.tuning.swarm_time
        _set_off(squad, goal)
    state.swarmed = target.enemy
    for _, order in squad.under(Rush):
        if math.dist(order.goal, goal) > _ON_TARGET:
            order.goal = goal
    if _has_found_nobody(squad, goal):
        target.overrun = True
        if target.briefed:
            cross_off(squad)
        return SUCCESS
    return RUNNING if squad.now < state.swarm_until else SUCCESS


def end_swarm(squad: Squad) -> None:
    squad.state.swarm_until, squad.state.next_swarm = NEVER, squad.now + _REST
    squad.dismiss()


def _has_found_nobody(squad: Squad, goal: Vec3) -> bool:
    return squad.silence > _FRESH / 2 and any(bot.distance_to(goal) < _ON_TARGET for bot in squad.members)


def _set_off(squad: Squad, goal: Vec3) -> None:
    front = yaw_towards(goal, squad.centre)
    ranked = sorted((turn(front, yaw_towards(goal, bot.position)), bot.id, bot) for bot in squad.members)
    bearings = [bearing for bearing, *_ in ranked]
    for index in range(1, len(bearings)):
        bearings[index] = max(bearings[index], bearings[index - 1] + _SPREAD)
    shift = (sum(bearing for bearing, *_ in ranked) - sum(bearings)) / len(bearings)
    for (_, _, bot), bearing in zip(ranked, bearings, strict=True):
        side = bot.ask(side_to_rush_from, WayIn(bot, goal, front + bearing + shift)).position
        squad.order(bot, Rush(goal, side))
    caller = min(squad.members, key=lambda bot: bot.distance_to(goal))
    caller.emit(SwarmStarted(caller.id))
    caller.call_out("swarm", "Rush them")


@dataclass(slots=True)
class WayIn:
    bot: Bot
    goal: Vec3
    bearing: float  # from the goal, of the side that the bot is to come from


def ground_on_that_side(way: WayIn) -> Candidates:
    """None if the bot is that close already."""
    radius = _SIDE * way.bot.settings.squad.ring_radius
    side = way.bot.level.navmesh.nearest(stepped(way.goal, way.bearing, radius), radius / 2, 2.0)
    return points_as_candidates([side] if side and way.bot.distance_to(way.goal) >= radius else [])


@costly
def a_short_way_round(way: WayIn, sides: Candidates) -> Flags:
    level, start = way.bot.level, way.bot.position
    round_about = path_lengths(level, start, sides.positions) + path_lengths(level, sides.positions, way.goal)
    return np.asarray(round_about < path_lengths(level, start, way.goal) + _LONGEST_WAY)


side_to_rush_from = PositionQuery(ground_on_that_side, [a_short_way_round], name="a side to rush from")
swarm = Action(run_swarm, "swarm", on_stop=end_swarm)
