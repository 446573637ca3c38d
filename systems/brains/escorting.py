"""Keeping near a player without getting under its feet or into its line of fire."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, NO_SPOT, Follow, Move
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import FAILURE, RUNNING, Candidates, Key, PositionQuery, Status, action
from defilade.engine.vectors import direction, raised, stepped, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.cover.places import distances, near, points_as_candidates, ring_round, to_nearest

_PLACE = Key[Vec3 | None]("@place by the leader", None)
_ASIDE = Key[tuple[Vec3 | None, float]]("@making way", (None, NEVER))  # where to, and until when
_IN_LINE_SINCE = Key("@in the line of fire since", NEVER)
_LANE = 0.9  # metres to either side of a line that count as in it
_MARGIN = 0.6  # metres more, for a place to go to
_LINE_LENGTH = 30.0  # metres
_FORESIGHT = 0.8  # seconds of the leader's walk that are kept clear
_WALKING = 0.5  # m/s
_GLANCE = 0.5  # seconds for which a look at a companion is not yet an aim
_SLACK = 1.6  # times the gap, that the leader may go from a follower's place before it picks another
_SIDESTEPS = (1.6, 2.6, 4.0)  # metres
_SIDESTEP_TIME = 1.5  # seconds at most
_THERE = 0.4  # metres
_ELBOW_ROOM = 1.5  # metres from others
_CATCH_UP = 3.0  # metres from its place over which a follower speeds up to a run
_SLOWEST = 0.4  # of the run speed
_FLANK = 55.0  # degrees outwards from the leader's look that a follower watches
_FAR = 15.0  # metres


@dataclass(slots=True)
class Escort:
    bot: Bot
    leader: Bot
    gap: float = 0.0


def keep_station(bot: Bot, leader: Bot, gap: float) -> None:
    """Walk to a place behind or beside the leader, and watch the flank on that side."""
    place, escort = bot.blackboard[_PLACE], Escort(bot, leader, gap)
    if place is None or leader.distance_to(place) > gap * _SLACK or not _is_clear(escort, place):
        place = bot.blackboard[_PLACE] = bot.ask(_place_by_the_leader, escort).position
    away = bot.distance_to(place or leader.position)
    if away > (_THERE if place else gap):
        pace = max(away / _CATCH_UP, math.hypot(*leader.body.velocity[:2]) / bot.shape.run_speed, _SLOWEST)
        bot.walk_to(place or leader.position, min(pace, 1.0))
    else:
        bot.stop()
    if away < gap and not bot.threat:
        yaw = leader.transform.yaw
        outwards = math.copysign(
            _FLANK, math.sin(math.radians(yaw_towards(leader.position, bot.position) - yaw))
        )
        bot.watch(stepped(bot.eye, yaw + outwards, _FAR))


@action
def make_way(bot: Bot) -> Status:
    """Step aside for the player who commands it."""
    order = bot.order
    player = bot.side.bot(order.commander) if order and order.commander is not None else None
    if order is None or player is None or not bot.may("making_way"):
        return FAILURE
    place, until = bot.blackboard[_ASIDE]
    if place is None or bot.now > until or bot.distance_to(place) < _THERE:
        place = bot.ask(_place_aside, Escort(bot, player)).position if _is_a_hindrance(bot, player) else None
        if place is None:
            del bot.blackboard[_ASIDE]
            return FAILURE
        bot.blackboard[_ASIDE], bot.blackboard[_PLACE] = (place, bot.now + _SIDESTEP_TIME), place
        if isinstance(order, Move) and bot.distance_to(order.goal) < _SIDESTEPS[0]:
            order.goal = place
    bot.walk_to(place, bot.settings.patrol.search_pace if order.quiet else 1.0, crouch=order.crouch)
    bot.mind.intent.on_the_run, bot.mind.intent.hold_fire = True, order.quiet
    bot.because("it is in the player's way")
    return RUNNING


def _is_a_hindrance(bot: Bot, player: Bot) -> bool:
    """The player is walking into it, or is shooting or has been aiming through it."""
    order, here, escort = bot.order, points_as_candidates(bot.position), Escort(bot, player)
    if isinstance(order, Move) and bot.distance_to(order.goal) > _SIDESTEPS[0]:  # it is on its way
        return False
    if not _off_the_path(escort, here, 0.0)[0]:
        return True
    is_down = bot.claim.spot != NO_SPOT and bot.body.crouched
    chest = raised(bot.position, bot.body.eye_height)
    if is_down or _off_the_line(escort, here, 0.0)[0] or not bot.has_line(player.eye, chest):
        del bot.blackboard[_IN_LINE_SINCE]
        return False
    if bot.blackboard[_IN_LINE_SINCE] == NEVER:
        bot.blackboard[_IN_LINE_SINCE] = bot.now
    if player.controls.fire or (order and not order.quiet):
        return True
    return isinstance(order, Follow) and bot.now - bot.blackboard[_IN_LINE_SINCE] > _GLANCE


def _is_clear(escort: Escort, place: Vec3) -> bool:
    """A mere look from the leader does not shift a follower that is in its place."""
    places = points_as_candidates(place)
    is_there = escort.bot.distance_to(place) < 2 * _THERE
    return bool(_off_the_path(escort, places, 0.0)[0] and (is_there or _off_the_line(escort, places, 0.0)[0]))


def _outside(places: Candidates, start: Vec3, way: Floats, length: float, half_width: float) -> Flags:
    """Whether each lies outside the lane that runs from `start` along the level unit vector `way`."""
    offsets = places.positions[:, :2] - start[:2]
    along, across = offsets @ way, np.abs(offsets @ (way[1], -way[0]))
    return np.asarray((along < 0) | (along > length) | (across > half_width))


def _off_the_line(escort: Escort, places: Candidates, margin: float) -> Flags:
    way = np.array(direction(escort.leader.transform.yaw, 0.0)[:2])
    return _outside(places, escort.leader.position, way, _LINE_LENGTH, _LANE + margin)


def _off_the_path(escort: Escort, places: Candidates, margin: float) -> Flags:
    """It goes by where the leader is trying to walk, since a body in the way may have stopped it."""
    leader = escort.leader
    wish = np.array(leader.controls.move) * leader.shape.run_speed
    if (speed := float(np.hypot(*wish))) < _WALKING:
        return np.ones(len(places), np.bool_)
    is_other_floor = np.abs(places.positions[:, 2] - leader.position[2]) > leader.shape.height
    length = speed * _FORESIGHT + _LANE + margin
    return np.asarray(
        _outside(places, leader.position, wish / speed, length, _LANE + margin) | is_other_floor
    )


def out_of_the_line_of_fire(escort: Escort, places: Candidates) -> Flags:
    return _off_the_line(escort, places, _MARGIN)


def out_of_the_way(escort: Escort, places: Candidates) -> Flags:
    return _off_the_path(escort, places, _MARGIN)


def elbow_room(escort: Escort, places: Candidates) -> Flags:
    taken = [
        mate.position if mate is escort.leader else mate.mind.destination or mate.position
        for mate in escort.bot.teammates
    ]
    return to_nearest(places, taken) > _ELBOW_ROOM


def round_the_leader(escort: Escort) -> Candidates:
    rings = [escort.gap * share for share in (0.65, 1.0, 1.4)]
    return ring_round(escort.bot.level, escort.leader.position, rings)


def round_itself(escort: Escort) -> Candidates:
    return ring_round(escort.bot.level, escort.bot.position, _SIDESTEPS)


def behind_the_leader(escort: Escort, places: Candidates) -> Floats:
    """Less for each metre ahead of the leader's shoulder."""
    way = np.array(direction(escort.leader.transform.yaw, 0.0))
    return np.asarray(-np.maximum((places.positions - escort.leader.position) @ way + 1, 0))


def at_the_gap(escort: Escort, places: Candidates) -> Floats:
    return -np.abs(distances(places, escort.leader.position) - escort.gap)


def on_its_own_side(escort: Escort, places: Candidates) -> Floats:
    """So that it need not cross the line of fire to get there."""
    leader = escort.leader
    left = np.array(direction(leader.transform.yaw + 90, 0.0))
    own = np.subtract(escort.bot.position, leader.position) @ left
    return np.asarray((places.positions - leader.position) @ left * own >= 0, np.float64)


_place_by_the_leader = PositionQuery(
    round_the_leader,
    [out_of_the_line_of_fire, out_of_the_way, elbow_room],
    {behind_the_leader: 1.5, at_the_gap: 1, on_its_own_side: 1, near: 0.5},
    name="a place by the leader",
)
_place_aside = PositionQuery(
    round_itself,
    [out_of_the_line_of_fire, out_of_the_way, elbow_room],
    {near: 1, on_its_own_side: 2},
    PositionQuery(round_itself, [out_of_the_way], {behind_the_leader: 1, near: 0.5}, name="further along"),
    name="a place aside",
)
