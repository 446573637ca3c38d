"""Where to look: the chokes and danger cells that an enemy could reach soonest, shared between teammates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from defilade.components import NEVER
from defilade.engine.arrays import Floats, Ints, Vec3
from defilade.engine.behaviour import Key, action
from defilade.engine.navigation.crowd import Progress
from defilade.engine.physics import Layer
from defilade.engine.vectors import as_vec3, raised, yaw_towards
from defilade.systems.bot import Bot
from defilade.systems.retake.briefing import Briefing
from defilade.systems.retake.planning.walks import search
from defilade.systems.retake.tracking import POSSIBLE, possible_cells
from defilade.systems.side import Side

_HORIZON = 5.0  # seconds; an enemy that needs longer is no danger yet
_SURVEY_INTERVAL = 0.7  # seconds, and for each so many cells of the level, as long again
_SURVEY_CELLS = 20_000
_TOO_NEAR = 2.5  # metres
_SAME_PLACE = 3.5  # metres round a watched cell that count as checked
_SAME_WAY = 12.0  # degrees either side of it, likewise
_LINGER = 0.3  # seconds for which a cell stays its watcher's, who may well go on watching it
_STALE = 4.0  # seconds unchecked, beyond which a cell is no more pressing
_WALKING_ARC = 100.0  # degrees off the way ahead, beyond which a walking bot does not look
_MOST_TESTED = 24  # of the best cells, with a ray from the bot's own eye
_CHOICES_A_TICK = 4  # for a team

# The ranking, in seconds sooner that an enemy could be there.
_PER_SECOND_UNCHECKED = 0.5
_BEING_WATCHED = 2.0
_A_CHOKE = 4.5
_PER_QUARTER_TURN = 0.6  # off the way ahead, or the present look
_PER_METRE = 0.02


@dataclass(frozen=True, slots=True)
class Attention:
    point: Vec3 | None  # None: the way ahead
    until: float
    is_choke: bool = False


@dataclass(slots=True)
class Survey:
    soonest: NDArray[np.float32]  # for each cell, seconds before an enemy could be in it, up to the horizon
    time: float


ATTENTION = Key("attention", Attention(None, NEVER))
_SURVEY = Key[Survey | None]("how soon an enemy could be anywhere", None)
_CHECKED = Key[Floats | None]("when each cell was checked, or will be until", None)


@action
def survey_danger(side: Side) -> None:
    workings, briefing = side.state.workings, side.briefing(Briefing)
    last, interval = workings[_SURVEY], _SURVEY_INTERVAL * (1 + len(briefing.tactical) / _SURVEY_CELLS)
    if workings[POSSIBLE] is None or (last and side.now - last.time < interval):
        return
    cells, speed = possible_cells(side).nonzero()[0], briefing.steps.speed
    soonest = np.full(len(briefing.tactical), _HORIZON, np.float32)
    if len(cells):
        soonest[:] = np.minimum(search(briefing.tactical.graph, cells, _HORIZON * speed)[0] / speed, _HORIZON)
    workings[_SURVEY] = Survey(soonest, side.now)


def watch_for_danger(bot: Bot, chokes: Sequence[Vec3] = ()) -> None:
    """Call it on every think. With nothing worth watching, the action tree looks the way ahead."""
    attention = bot.blackboard[ATTENTION]
    if bot.now >= attention.until and bot.side.afford("danger checks", _CHOICES_A_TICK):
        until = bot.now + bot.random.uniform(*bot.settings.retake.attention)
        attention = bot.blackboard[ATTENTION] = _choose(
            bot, chokes if bot.may("watching_chokes") else (), until
        )
    if attention.point and bot.distance_to(attention.point) > _TOO_NEAR:
        bot.watch(attention.point)


def danger_cells(bot: Bot) -> Ints:
    briefing = bot.side.briefing(Briefing)
    return briefing.tactical.danger(briefing.cell_of(bot))


def _choose(bot: Bot, chokes: Sequence[Vec3], until: float) -> Attention:
    tactical, survey = bot.side.briefing(Briefing).tactical, bot.side.state.workings[_SURVEY]
    if not bot.side.enemies_left:
        return Attention(None, until)
    danger = danger_cells(bot) if bot.may("watching_danger") else np.zeros(0, np.int64)
    cells = np.concatenate([np.array([tactical.cell_at(choke) for choke in chokes], np.int64), danger])
    feet = np.concatenate([np.reshape(chokes, (-1, 3)), tactical.positions.take(danger, axis=0)])
    is_choke = np.arange(len(cells)) < len(chokes)
    # With no radio there is no survey, and an enemy might be anywhere.
    soonest = survey.soonest[cells] if survey else np.zeros(len(cells))
    walking = bot.steering.progress == Progress.MOVING and bot.steering.pace > 0
    heading = yaw_towards(bot.position, bot.steering.ahead) if walking else bot.transform.yaw
    dx, dy = (feet - bot.position).T[:2]
    metres, bearings = np.hypot(dx, dy), np.degrees(np.arctan2(-dx, dy))
    off = _apart(bearings, heading)
    checked = _checked(bot, len(tactical))
    checked[checked == bot.blackboard[ATTENTION].until + _LINGER] = bot.now
    unchecked = bot.now - checked[cells]
    rank = np.where(unchecked < 0, -_BEING_WATCHED, _PER_SECOND_UNCHECKED * np.minimum(unchecked, _STALE))
    rank += _A_CHOKE * is_choke - soonest - _PER_QUARTER_TURN * off / 90 * (1 + walking) - _PER_METRE * metres
    worth = (
        (metres > _TOO_NEAR) & (is_choke | (soonest < _HORIZON)) & (off < (_WALKING_ARC if walking else 360))
    )
    best = np.flatnonzero(worth)
    best = best[np.argsort(-rank[best], kind="stable")[:_MOST_TESTED]]
    heads = feet[best] + (0.0, 0.0, bot.standing_eye_height)
    best = best[~bot.level.physics.blocked(np.array(bot.eye), heads, Layer.SIGHT)] if len(best) else best
    if not len(best):
        return Attention(None, until)
    chosen = int(best[0])
    checked[_taken_in(bot, feet[chosen], float(bearings[chosen]))] = until + _LINGER
    return Attention(raised(as_vec3(feet[chosen]), bot.standing_eye_height), until, bool(is_choke[chosen]))


def _taken_in(bot: Bot, place: Floats, bearing: float) -> Ints:
    """The cells that a look at one place checks: those round it, and those in view the same way."""
    briefing = bot.side.briefing(Briefing)
    tactical = briefing.tactical
    seen = tactical.visibility.seen_from(briefing.cell_of(bot))
    dx, dy = (tactical.positions.take(seen, axis=0) - bot.position).T[:2]
    same_way = _apart(np.degrees(np.arctan2(-dx, dy)), bearing) < _SAME_WAY
    return np.concatenate([seen[same_way], tactical.cells_near(place, _SAME_PLACE)])


def _checked(bot: Bot, count: int) -> Floats:
    """The team's record; a bot that shares nothing keeps its own."""
    shares = bot.side.options.teamwork and bot.may("radio") and bot.may("sharing_danger")
    if not shares:
        return _own_record(bot, count)
    checked = bot.side.state.workings[_CHECKED]
    if checked is None:
        checked = bot.side.state.workings[_CHECKED] = np.full(count, NEVER)
    return checked


def _own_record(bot: Bot, count: int) -> Floats:
    """It remembers only what it has just been watching."""
    checked, last = np.full(count, NEVER), bot.blackboard[ATTENTION]
    if last.point:
        checked[_taken_in(bot, np.array(last.point), yaw_towards(bot.position, last.point))] = bot.now
    return checked


def _apart(bearings: Floats, yaw: float) -> Floats:
    return np.abs((bearings - yaw + 180) % 360 - 180)
