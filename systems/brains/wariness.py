"""How a bot walks where enemies may be: quietly, on a line of its own, and slicing each corner."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, Move
from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key
from defilade.engine.navigation.crowd import Progress
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import directions, flat_distance, stepped, turn, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.scanning import attend_to
from defilade.systems.brains.stealth import keep_quiet
from defilade.systems.knowledge.expecting import could_be_near, remembers_enemy

_FAN = np.arange(-60.0, 61.0, 4.0)  # degrees from the way ahead
_FAN_REACH = 25.0  # metres
_DEEP = 3.5  # metres that must open up behind an edge for it to be a corner
_BEHIND = 5.0  # metres round the ground behind a corner within which an enemy makes it a threat
_NEAREST = 2.0  # metres; a nearer corner would swing the aim too fast
_PASSED = 75.0  # degrees from the way ahead
_LONGEST_SLICE = 1.2  # seconds before a corner is looked for again
_ROUNDING = 1.5  # seconds more for which a bot keeps away from it
_BETWEEN_FANS = 0.5  # seconds
_A_TURN = 20.0  # degrees from its look that halve a corner's appeal
_SETTLING = 2.5  # metres of path left, within which a bot heads straight for its goal
_ELBOW_ROOM = 1.6  # metres from a teammate within which steering is left alone
_WIDEST = 5.0  # metres to either side that a corridor is measured
_EASING = 3.0  # metres of walking over which a bot makes for its line
_A_STEP_UP = 0.6  # metres
_IN_THE_OPEN = 0.35  # of the usual veer, with no wall to either side
_NEW_LINE = 15.0  # seconds


@saved_as("Corner")
@dataclass(frozen=True, slots=True)
class Corner:
    """An edge, at eye height, from behind which more ground comes into view with each step."""

    edge: Vec3 | None
    side: float  # 1 if the wall is to the left of the way, or -1
    until: float


_CORNER = Key("@corner", Corner(None, 0.0, NEVER))
_LAST_CORNER = Key("@last corner", _CORNER.default)
_LINE = Key("@line", (0.5, NEVER))  # its share of the way from the left wall to the right, and until when


def move_warily(bot: Bot) -> None:
    """Call it after a think has said where to walk and what to watch."""
    steering = bot.steering
    if bot.mind.destination is None or steering.progress == Progress.ARRIVED:
        return
    keep_quiet(bot)
    position, ahead = bot.position, steering.ahead
    if steering.progress != Progress.MOVING or steering.remaining < _SETTLING or bot.body.using:
        return
    if not bot.side.afford("corners", bot.settings.habits.corners_per_tick):
        return
    heading = yaw_towards(position, ahead)
    corner = _corner_to_slice(bot, heading)
    if corner.edge:
        attend_to(bot, corner.edge, corner.until)
        bot.mind.manner = "slicing a corner that an enemy could be behind"
    if bot.may("taking_own_line") and (veer := _veer(bot, heading, _corner_to_round(bot, heading, corner))):
        steering.veer = veer
        bot.mind.manner = bot.mind.manner or "on its own line, so that one burst cannot hit the whole team"


def corner_being_sliced(bot: Bot) -> Vec3 | None:
    corner = bot.blackboard[_CORNER]
    return corner.edge if bot.now < corner.until else None


def _corner_to_slice(bot: Bot, heading: float) -> Corner:
    order, corner = bot.order, bot.blackboard[_CORNER]
    knows_better = remembers_enemy(bot) or (isinstance(order, Move) and order.watch)
    is_running = (
        bot.steering.wished_pace > bot.settings.senses.quiet_pace
    )  # too fast to take a corner in slices
    if knows_better or is_running or not bot.may("slicing_corners"):
        return _CORNER.default
    if bot.now >= corner.until or (corner.edge and _is_passed(bot, heading, corner.edge)):
        corner = bot.blackboard[_CORNER] = _find_corner(bot, heading)
    return corner


def _corner_to_round(bot: Bot, heading: float, sliced: Corner) -> Corner:
    """The last one sliced, for as long as it is near and ahead, though nothing is hidden behind it now."""
    if sliced.edge:
        bot.blackboard[_LAST_CORNER] = sliced
    last, berth = bot.blackboard[_LAST_CORNER], bot.settings.habits.berth
    is_near = (
        last.edge
        and flat_distance(bot.position, last.edge) < 1.5 * berth
        and bot.now < last.until + _ROUNDING
    )
    return last if last.edge and is_near and not _is_passed(bot, heading, last.edge) else sliced


def _is_passed(bot: Bot, heading: float, edge: Vec3) -> bool:
    position = bot.position
    return (
        flat_distance(position, edge) < _NEAREST or abs(turn(heading, yaw_towards(position, edge))) > _PASSED
    )


def _find_corner(bot: Bot, heading: float) -> Corner:
    """The edge that is about to uncover the most ground, of those that an enemy could be behind."""
    eye, reach = bot.eye, bot.settings.habits.slice_range
    none = Corner(None, 0.0, bot.now + _BETWEEN_FANS)
    if not could_be_near(bot, bot.position, reach + _BEHIND):
        return none
    ends = eye + directions(heading + _FAN) * _FAN_REACH
    depths = bot.sight.first_sight_blockers(eye, ends).fraction * _FAN_REACH
    bearings = (_FAN[:-1] + _FAN[1:]) / 2
    # Walking on opens an edge whose wall lies outside it, away from the way ahead.
    near, far = np.where(bearings > 0, [depths[1:], depths[:-1]], [depths[:-1], depths[1:]])
    opening = (far - near > np.maximum(_DEEP, near)) & (near > 1.3 * _NEAREST) & (near < reach)
    turns = np.abs(turn(bot.transform.yaw, heading + bearings))
    appeal = opening * (far - near) / np.maximum(near, _NEAREST) / (1 + turns / _A_TURN)
    for index in (-appeal).argsort(kind="stable")[:2].tolist():
        yaw, metres = heading + bearings.item(index), near.item(index)
        if appeal[index] and could_be_near(bot, stepped(bot.position, yaw, metres + _DEEP), _BEHIND):
            return Corner(
                stepped(eye, yaw, metres), math.copysign(1, bearings[index]), bot.now + _LONGEST_SLICE
            )
    return none


def _veer(bot: Bot, heading: float, corner: Corner) -> float:
    """Degrees to the left: towards its own share of the corridor's width, or away from the corner."""
    position, navmesh, tuning = bot.position, bot.level.navmesh, bot.settings.habits
    if any(bot.distance_to(mate.position) < _ELBOW_ROOM for mate in bot.nearest_teammates(2)):
        return 0.0
    share, until = bot.blackboard[_LINE]
    if bot.now >= until:
        share, _ = bot.blackboard[_LINE] = bot.random.uniform(*tuning.line), bot.now + _NEW_LINE
    left, right = (
        _WIDEST * navmesh.raycast(position, stepped(position, heading + way, _WIDEST)) for way in (90, -90)
    )
    shift = (left - share * (left + right)) * (_IN_THE_OPEN if left == right else 1.0)
    veer = min(max(math.degrees(math.atan2(shift, _EASING)), -tuning.veer), tuning.veer)
    if corner.edge:  # along the tangent to a circle round it
        wide = math.degrees(math.asin(min(tuning.berth / flat_distance(position, corner.edge), 1.0)))
        away = wide - corner.side * turn(heading, yaw_towards(position, corner.edge))
        veer = -corner.side * min(max(away, -corner.side * veer), 2 * tuning.veer)
    clear = (
        veer * part
        for part in (1.0, 0.5)
        if navmesh.raycast(position, stepped(position, heading + veer * part, _SETTLING)) >= 1
    )
    if not (veer := next(clear, 0.0) if veer else 0.0):
        return 0.0
    # A jump, a door or a ladder needs the run-up that steering gives it.
    path = navmesh.path(position, bot.steering.ahead)
    is_plain = path.links.count(None) == len(path.links) and path.length < 2 * _SETTLING
    return veer if is_plain and abs(path.points[-1][2] - bot.steering.ahead[2]) < _A_STEP_UP else 0.0
