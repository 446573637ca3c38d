"""Moving as one: towards a call, the position to take, the rest of the team, or just on patrol."""

import math

from defilade.components import Move
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Action, Status, condition
from defilade.engine.vectors import between, stepped, turn, yaw_towards
from defilade.systems.brains.fighting import cautious_pace
from defilade.systems.brains.membership import RESTING, SQUAD
from defilade.systems.brains.patrolling import beat_of
from defilade.systems.squad.forming import full_strength
from defilade.systems.squad.front import line_to_hold, patrol_goal
from defilade.systems.squad.squad import Squad, middle_of
from defilade.systems.squad.targeting import cross_off

_NEW_GOAL = 4.0  # metres that a goal must move before the squad turns to it
_AT_GOAL = 3.0  # metres
_SHORT_OF_A_WALL = 0.9
_WAITING_PACE = 0.35  # of the run speed, for a bot that has got ahead


def march(squad: Squad, goal: Vec3, pace: float, reason: str, facing: Vec3 | None = None) -> bool:
    """Keep everyone walking to `goal` together. Returns False once they are there, or cannot get there."""
    state, moves = squad.state, squad.under(Move)
    if state.heading is None or len(moves) < len(squad.members) or math.dist(goal, state.heading) > _NEW_GOAL:
        state.heading, ground = goal, squad.ground(goal)
        ahead = yaw_towards(ground, facing) if facing else yaw_towards(squad.centre, ground)
        for rank, bot in enumerate(
            sorted(
                squad.members,
                key=lambda bot: turn(ahead, yaw_towards(ground, bot.position) + 180),
                reverse=True,
            )
        ):
            beside = abreast(
                squad, ground, ahead, squad.tuning.spacing * (rank - (len(squad.members) - 1) / 2)
            )
            squad.order(bot, Move(squad.ground(beside), pace, reason=reason, label="move_with_squad"))
        return True
    walking = [(bot, order) for bot, order in moves if bot.mind.destination == order.goal]
    last = max((bot.steering.remaining for bot, _ in walking), default=0.0)
    together = squad.may("keeping_together") and len(walking) == len(moves)
    for bot, order in walking:
        early = together and bot.steering.remaining < last - squad.tuning.straggle
        order.pace, order.reason = _WAITING_PACE if early else pace, reason
    return not any(bot.blocked or bot.distance_to(order.goal) < _AT_GOAL for bot, order in walking)


def abreast(squad: Squad, place: Vec3, yaw: float, metres: float) -> Vec3:
    """So far to the left of one who faces `yaw` there, but never beyond a wall, in another corridor."""
    beside = stepped(place, yaw + 90, metres)
    return between(place, beside, squad.level.navmesh.raycast(place, beside) * _SHORT_OF_A_WALL)


def halt(squad: Squad) -> None:
    squad.state.heading = None
    squad.dismiss()


@condition
def is_in_contact(squad: Squad) -> bool:
    target = squad.target
    if target is None or target.briefed or len(squad.members) < 2:
        return False
    if squad.silence < squad.side.settings.senses.memory:
        return True
    return squad.silence < squad.tuning.search_time and line_to_hold(squad, target.position) is not None


def run_close_in(squad: Squad) -> Status:
    """Those who cannot see the target come up together, to where they can."""
    target = squad.target
    if target is None or not squad.may("searching"):
        return FAILURE
    hurt = [bot for bot in squad.members if bot.mind.blackboard[RESTING]]
    if len(hurt) >= squad.tuning.too_many_hurt * len(squad.members):
        march(squad, middle_of(hurt), 1.0, "guarding the wounded", facing=target.position)
        return RUNNING
    if line := line_to_hold(squad, target.position):
        march(squad, line, 1.0, "holding the line", facing=target.position)
        return RUNNING
    fighting = any(bot.aim.engaged or bot.under_fire for bot in squad.members)
    pace = 1.0 if fighting else cautious_pace(squad.side.settings, math.dist(squad.centre, target.position))
    march(squad, target.position, pace, "answering the squad's call")
    return RUNNING


def run_advance(squad: Squad) -> Status:
    state, target, leader = squad.state, squad.target, squad.members[0]
    if target and target.briefed:
        if not march(squad, target.position, 1.0, "making for the position"):
            cross_off(squad)
    elif not squad.may("patrolling") or beat_of(leader) or not squad.may("keeping_together"):
        return FAILURE
    elif friend := _friend_to_join(squad):
        march(squad, friend, 1.0, "joining the others")
    elif len(squad.members) < 2:
        return FAILURE
    elif not march(squad, state.heading or patrol_goal(squad), squad.side.settings.patrol.pace, "on patrol"):
        state.heading = None
    return RUNNING


def _friend_to_join(squad: Squad) -> Vec3 | None:
    """Where a squad at half strength or less should go to join another."""
    if 2 * len(squad.members) > full_strength(squad.side):
        return None
    leader = squad.members[0]
    for mate in leader.teammates:
        if mate.blackboard[SQUAD] not in (0, squad.state.id):
            return mate.position if leader.distance_to(mate.position) > squad.tuning.join_range / 2 else None
    return None


close_in = Action(run_close_in, "close_in", on_stop=halt)
advance = Action(run_advance, "advance", on_stop=halt)
