"""Where to look: the chokes and danger cells that an enemy could reach soonest, shared between teammates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, NO_SPOT, Move
from defilade.components.orders import Order
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.behaviour import Candidates, Key, PositionQuery, costly
from defilade.engine.navigation.crowd import Progress
from defilade.engine.plain_data import saved_as
from defilade.engine.tactical import TacticalMap
from defilade.engine.vectors import raised, stepped, turn, yaw_towards, yaws_towards
from defilade.systems.bot import Bot
from defilade.systems.cover.places import near
from defilade.systems.knowledge.expecting import remembers_enemy
from defilade.systems.knowledge.possible_positions import HORIZON, soonest_arrivals
from defilade.systems.knowledge.terrain import Terrain

_TOO_NEAR = 2.5  # metres
_SAME_PLACE = 3.5  # metres round a watched cell that count as checked
_SAME_WAY = 12.0  # degrees either side of it, likewise
_LINGER = 0.3  # seconds for which a cell stays its watcher's, who may well go on watching it
_STALE = 4.0  # seconds unchecked, beyond which a cell is no more pressing
_WALKING_ARC = 70.0  # degrees off the way ahead, beyond which a walking bot does not look
_PASSED = 100.0  # and at which it gives up what it was looking at
_FAR = 15.0  # metres at which the way ahead is looked along
_CHOICES_A_TICK = 4  # for a team


@saved_as("Attention")
@dataclass(frozen=True, slots=True)
class Attention:
    point: Vec3 | None  # None: the way ahead
    until: float


@dataclass(slots=True)
class Scan:
    bot: Bot
    chokes: Sequence[Vec3]
    checked: Floats  # for each cell, when it was last checked, or will be until
    walking: bool


ATTENTION = Key("@attention", Attention(None, NEVER))
_CHECKED = Key[Floats | None]("@when each cell was checked, or will be until", None)


def look_as_ordered(bot: Bot, order: Order) -> None:
    """Call it on every think. With nothing to watch, the action tree looks the way ahead."""
    if isinstance(order, Move) and order.watch:
        bot.watch(order.watch)
    elif order.scan and not remembers_enemy(bot):
        attention = bot.blackboard[ATTENTION]
        is_over = bot.now >= attention.until or (attention.point and _is_passed(bot, attention.point))
        if is_over and bot.side.afford("danger checks", _CHOICES_A_TICK):
            attention = bot.blackboard[ATTENTION] = _choose(
                bot, order.chokes if bot.may("watching_chokes") else ()
            )
        if attention.point and bot.distance_to(attention.point) > _TOO_NEAR:
            bot.watch(attention.point)
        elif isinstance(order, Move) and bot.mind.intent.watch is None:
            _look_where_it_is_going(bot, order.goal)


def attend_to(bot: Bot, point: Vec3, until: float) -> None:
    """Watch it in place of the last danger cell, which the bot then does not swing back to."""
    bot.watch(point)
    bot.blackboard[ATTENTION] = Attention(point, until)


def _look_where_it_is_going(bot: Bot, goal: Vec3) -> None:
    head = raised(goal, bot.standing_eye_height)
    if bot.distance_to(goal) > _TOO_NEAR and bot.has_line(bot.eye, head):
        bot.watch(head)
    elif _is_walking(bot):
        bot.watch(stepped(bot.eye, yaw_towards(bot.position, bot.steering.ahead), _FAR))


def _is_walking(bot: Bot) -> bool:
    return (
        bot.steering.progress == Progress.MOVING
        and bot.steering.remaining > _TOO_NEAR
        and bot.steering.pace > 0
    )


def _is_passed(bot: Bot, point: Vec3) -> bool:
    position = bot.position
    off = turn(yaw_towards(position, bot.steering.ahead), yaw_towards(position, point))
    return abs(off) > _PASSED and _is_walking(bot) and not (bot.order and bot.order.chokes)


def danger_cells(bot: Bot) -> Ints:
    tactical = _map(bot)
    return tactical.danger(tactical.cell_at(bot.position))


def _map(bot: Bot) -> TacticalMap:
    return bot.side.briefing(Terrain).tactical


def _choose(bot: Bot, chokes: Sequence[Vec3]) -> Attention:
    until = bot.now + bot.random.uniform(*bot.settings.retake.attention)
    if not bot.side.enemies_left:
        return Attention(None, until)
    checked = _checked(bot)
    checked[checked == bot.blackboard[ATTENTION].until + _LINGER] = bot.now
    scan = Scan(bot, chokes, checked, _is_walking(bot) and not chokes)
    # In cover, the inspector goes on showing why that cover was chosen.
    place = (
        bot.ask(place_to_watch, scan) if bot.claim.spot == NO_SPOT else place_to_watch.run(scan)
    ).position
    if place is None:
        return Attention(None, until)
    checked[_taken_in(bot, place)] = until + _LINGER
    return Attention(raised(place, bot.standing_eye_height), until)


def _checked(bot: Bot) -> Floats:
    """The team's record. A bot that shares nothing remembers only what it has just been watching."""
    internals, shares = bot.side.state.internals, bot.side.has_radio and bot.may("sharing_danger")
    checked = internals[_CHECKED] if shares else None
    if checked is None:
        checked = np.full(len(_map(bot)), NEVER)
        if shares:
            internals[_CHECKED] = checked
        elif last := bot.blackboard[ATTENTION].point:
            checked[_taken_in(bot, last)] = bot.now
    return checked


def _taken_in(bot: Bot, place: Vec3) -> Ints:
    """The cells that a look at one place checks: those round it, and those in view the same way."""
    tactical = _map(bot)
    seen = tactical.visibility.seen_from(tactical.cell_at(bot.position))
    bearings = yaws_towards(bot.position, tactical.positions.take(seen, axis=0))
    same_way = np.abs(turn(yaw_towards(bot.position, place), bearings)) < _SAME_WAY
    return np.concatenate([seen[same_way], tactical.cells_near(place, _SAME_PLACE)])


def chokes_and_danger_cells(scan: Scan) -> Candidates:
    bot, tactical = scan.bot, _map(scan.bot)
    danger = danger_cells(bot) if bot.may("watching_danger") else np.zeros(0, np.int64)
    cells = np.concatenate([np.array([tactical.cell_at(choke) for choke in scan.chokes], np.int64), danger])
    feet = np.concatenate([np.reshape(scan.chokes, (-1, 3)), tactical.positions.take(danger, axis=0)])
    heading = yaw_towards(bot.position, bot.steering.ahead) if scan.walking else bot.transform.yaw
    soonest = soonest_arrivals(bot.side)  # a team that cannot tell takes an enemy to be anywhere
    bearings = yaws_towards(bot.position, feet)
    notes = {
        "is_choke": np.arange(len(cells)) < len(scan.chokes),
        "soonest": np.zeros(len(cells)) if soonest is None else soonest[cells],
        "metres": np.hypot(*(feet - bot.position).T[:2]),
        "off": np.abs(turn(heading, bearings)),
        "turn": np.abs(turn(bot.transform.yaw, bearings)),
    }
    return Candidates(cells, feet, notes)


def worth_a_look(scan: Scan, places: Candidates) -> Flags:
    """An enemy could soon be there, it is not underfoot, and a walking bot need not turn its back."""
    notes = places.notes
    pressing = notes["is_choke"] | (notes["soonest"] < HORIZON)
    ahead = notes["off"] < _WALKING_ARC if scan.walking else True
    return np.asarray(pressing & (notes["metres"] > _TOO_NEAR * (1 + scan.walking)) & ahead)


@costly
def in_view(scan: Scan, places: Candidates) -> Flags:
    bot = scan.bot
    return ~bot.sight.without_smoke.hidden(
        bot.eye, places.positions + np.array([0, 0, bot.standing_eye_height])
    )


def reached_soon(scan: Scan, places: Candidates) -> Floats:
    return np.asarray(-places.notes["soonest"], np.float64)


def long_unchecked(scan: Scan, places: Candidates) -> Floats:
    """As far below 0 as it can be above, while a teammate is watching it."""
    seconds = scan.bot.now - scan.checked[places.ids]
    return np.where(seconds < 0, -_STALE, np.minimum(seconds, _STALE))


def a_choke(scan: Scan, places: Candidates) -> Flags:
    return np.asarray(places.notes["is_choke"])


def small_turn(scan: Scan, places: Candidates) -> Floats:
    """In quarter turns off the present look, and for a walking bot off the way ahead as well."""
    return np.asarray((places.notes["turn"] + places.notes["off"] * scan.walking) / -90)


# The weights are in seconds sooner that an enemy could be there.
place_to_watch = PositionQuery(
    chokes_and_danger_cells,
    require=[worth_a_look, in_view],
    prefer={reached_soon: 1, long_unchecked: 0.5, a_choke: 4.5, small_turn: 2, near: 0.02},
    name="a place to watch",
    batch=24,
    most_tested=24,
)
