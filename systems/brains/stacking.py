"""Stacking up: before opening a door that an enemy is believed to be behind, gather beside it."""

from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import (
    FAILURE,
    RUNNING,
    Candidates,
    Key,
    PositionQuery,
    Sequence,
    Status,
    action,
    condition,
)
from defilade.engine.importing.fixtures import Doorway
from defilade.engine.navigation.crowd import Progress
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_armed, looks_after_itself
from defilade.systems.combat.hands import DOOR_NOTICED
from defilade.systems.cover.places import distances, near, points_as_candidates, to_nearest
from defilade.systems.world.fixtures import foot_of, shut_door_between

_IN_FILE = 0.85  # metres from one place in a stack to the next
_OFF_THE_WALL = 0.55  # metres
_DEEPEST = 3  # places on each side of a door
_NUDGE = 0.45  # metres that a place may move to be on the navmesh
_IN_PLACE = 0.4  # metres
_COMING = 10.0  # metres from the door within which a walking teammate is waited for
_GOING_IN = 8.0  # seconds after stacking up for which a bot does not do so again
_STOREY = 2.5  # metres


@saved_as("Stack")
@dataclass(slots=True)
class Stack:
    door: int  # its index among the level's doors
    place: Vec3
    began_at: float
    arrived_at: float = NEVER


@dataclass(slots=True)
class Stacking:
    bot: Bot
    doorway: Doorway


_STACK = Key[Stack | None]("@stack", None)
_WENT_IN = Key("@left its stack", NEVER)


@condition
def is_at_a_dangerous_door(bot: Bot) -> bool:
    doors = bot.level.doors
    if not doors or bot.now - bot.blackboard[_WENT_IN] < _GOING_IN or not bot.may("stacking_up"):
        return False
    threat, stack = bot.threat, bot.blackboard[_STACK]
    stale = stack is not None and bot.now - stack.began_at > _GOING_IN
    if stale or bot.under_fire or (threat and threat.visible):
        del bot.blackboard[_STACK]
        return False
    if stack is None and bot.steering.progress == Progress.MOVING:
        doorway = shut_door_between(bot.level, bot.position, bot.steering.ahead, DOOR_NOTICED)
        if doorway and _believes_an_enemy_behind(bot, doorway):
            place = bot.ask(place_in_a_stack, Stacking(bot, doorway)).position
            bot.blackboard[_STACK] = place and Stack(doors.index(doorway), place, bot.now)
    return bot.blackboard[_STACK] is not None


@action
def stack_up(bot: Bot) -> Status:
    """It fails when it is time to go in, and whatever the bot was doing carries on through the door."""
    stack = bot.blackboard[_STACK]
    if stack is None or stack.door >= len(bot.level.doors):
        return FAILURE
    doorway, (listening, longest) = (
        bot.level.doors[stack.door],
        bot.settings.traversal.stack_wait,
    )
    if stack.arrived_at == NEVER and (bot.distance_to(stack.place) < _IN_PLACE or bot.blocked):
        stack.arrived_at = bot.now
    ready = (
        stack.arrived_at != NEVER
        and bot.now - stack.arrived_at >= listening
        and not _is_anyone_coming(bot, doorway)
    )
    if ready or bot.now - stack.began_at >= longest or doorway.node in bot.level.physics.poses:
        bot.blackboard[_STACK], bot.blackboard[_WENT_IN] = None, bot.now
        return FAILURE
    bot.walk_to(stack.place, bot.settings.senses.quiet_pace * 0.95)
    bot.watch(raised(foot_of(doorway), bot.standing_eye_height))
    bot.call_out("stacking", "Stack up", every=_GOING_IN)
    bot.because(f'an enemy is believed to be behind "{doorway.path}"')
    return RUNNING


def _believes_an_enemy_behind(bot: Bot, doorway: Doorway) -> bool:
    leaf, reach = doorway.leaf, bot.settings.traversal.behind_door
    side = leaf.local(bot.position)[1]
    places = (contact.position for contact in (*bot.threats, *bot.memory.leads.values()))
    return any(
        leaf.gap_to(place) < reach
        and abs(place[2] - leaf.bottom) < _STOREY
        and leaf.local(place)[1] * side < 0
        for place in places
    )


def _is_anyone_coming(bot: Bot, doorway: Doorway) -> bool:
    leaf, foot = doorway.leaf, foot_of(doorway)
    side = leaf.local(bot.position)[1]
    for mate in bot.teammates:
        stack = mate.blackboard[_STACK]
        walking = mate.steering.progress == Progress.MOVING and mate.distance_to(foot) < _COMING
        nearing = leaf.gap_to(mate.steering.ahead) < leaf.gap_to(mate.position)
        if (
            stack.arrived_at == NEVER
            if stack
            else walking and nearing and leaf.local(mate.position)[1] * side > 0
        ):
            return True
    return False


def places_by_the_door(stacking: Stacking) -> Candidates:
    """Along the wall on both sides; and back from both jambs, for a door at the end of a corridor."""
    bot, leaf = stacking.bot, stacking.doorway.leaf
    out = np.sign(leaf.local(bot.position)[1]) * (leaf.half_width + _OFF_THE_WALL)
    wanted = [
        leaf.at(side * (leaf.half_length + along), out * (1 + back / _OFF_THE_WALL), leaf.bottom)
        for side in (-1, 1)
        for rank in range(_DEEPEST)
        for along, back in ((_OFF_THE_WALL + rank * _IN_FILE, 0.0), (-_NUDGE / 2, (rank + 1) * _IN_FILE))
    ]
    points, found = bot.level.navmesh.nearest_many(wanted, _NUDGE)
    return points_as_candidates(points[found])


def on_this_side(stacking: Stacking, places: Candidates) -> Flags:
    bot, leaf = stacking.bot, stacking.doorway.leaf
    front = leaf.at(0, np.sign(leaf.local(bot.position)[1]) * (leaf.half_width + _IN_FILE), leaf.bottom)
    return np.asarray(bot.level.navmesh.raycast_many(np.tile(front, (len(places), 1)), places.positions) >= 1)


def not_taken(stacking: Stacking, places: Candidates) -> Flags:
    taken = [stack.place for mate in stacking.bot.teammates if (stack := mate.blackboard[_STACK])]
    return to_nearest(places, taken) > 2 * stacking.bot.shape.radius


def out_of_the_doorway(stacking: Stacking, places: Candidates) -> Floats:
    leaf = stacking.doorway.leaf
    return np.array(
        [abs(leaf.local(place)[0]) > leaf.half_length for place in places.positions.tolist()], float
    )


def at_the_door(stacking: Stacking, places: Candidates) -> Floats:
    return -distances(places, foot_of(stacking.doorway))


# The weights are in metres of walking.
place_in_a_stack = PositionQuery(
    places_by_the_door,
    require=[on_this_side, not_taken],
    prefer={out_of_the_doorway: 6, at_the_door: 2, near: 1},
    name="a place beside a door",
)
stack_at_a_door = Sequence(
    is_at_a_dangerous_door, looks_after_itself, is_armed, stack_up, name="stack at a door"
)
