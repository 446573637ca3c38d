"""Before red goes in: bots work their way up the lanes to see who is there, or to be seen there."""

from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, Move
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.behaviour import Candidates, Key, PositionQuery, costly
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import raised
from defilade.systems.bot import Bot
from defilade.systems.cover.places import cells_as_candidates, chances, distances, to_nearest
from defilade.systems.retake.briefing import Briefing
from defilade.systems.retake.planning.plan import STRIDE, Walk

_FIRST_STOP = (0.3, 0.55)  # of the walk to the entrance, about where the teams could first meet
_BOUND = (7.0, 13.0)  # metres from one stop to the next
_BEHIND = 10.0  # metres by which each bot on a lane keeps behind the one before
_SHOW = 8.0  # metres short of an entrance to which a fake goes
_AHEAD = 2 * STRIDE  # steps to the furthest point that a bot heads for
_ASIDE = 4.5  # metres from the lane within which it stops
_THERE = 1.0  # metres
_LOOKS_AHEAD = 8  # steps


@saved_as("Errand")
@dataclass(slots=True)
class Errand:
    site: str
    order: int
    origin: int  # the cell at which its walk begins
    rank: int  # how many are ahead of it on that lane
    reason: str
    loud: bool = False  # it is there to be noticed, so it runs up to the entrance
    step: int = 0  # that it has reached
    stop: int = -1  # the step at which it is to wait next
    place: Vec3 | None = None  # beside that step
    leaves_at: float = NEVER


@dataclass(slots=True)
class Stop:
    bot: Bot
    on_the_lane: Vec3
    further_on: Vec3


ERRAND = Key[Errand | None]("@errand", None)


def lane_of(bot: Bot, errand: Errand) -> Walk:
    briefing = bot.side.briefing(Briefing)
    site = briefing.site(errand.site)
    return briefing.walk(site, site.orders[errand.order], errand.origin)


def run_errand(bot: Bot) -> Move | None:
    errand = bot.blackboard[ERRAND]
    if errand is None:
        return None
    walk = lane_of(bot, errand)
    if errand.stop < 0 or NEVER < errand.leaves_at <= bot.now:
        _choose_a_stop(bot, errand, walk)
    ahead = walk.points[errand.step : errand.step + 2 * _AHEAD]
    errand.step += int(np.linalg.norm(ahead - bot.position, axis=1).argmin()) + bot.blocked
    errand.step = min(errand.step, errand.stop)
    if errand.place is None or errand.stop - errand.step > _AHEAD:
        return Move(walk.waypoint(errand.step, errand.stop), reason=errand.reason, loud=errand.loud)
    if errand.leaves_at == NEVER and (bot.distance_to(errand.place) < _THERE or bot.blocked):
        errand.leaves_at = bot.now + bot.random.uniform(*bot.settings.bomb.pause)
    further = walk.point(min(errand.stop + _LOOKS_AHEAD, len(walk.points) - 1))
    return Move(errand.place, reason=errand.reason, loud=errand.loud, chokes=(further,), probe=True)


def is_in_place(bot: Bot, errand: Errand) -> bool:
    """It has gone as far up its lane as it is going to."""
    return errand.leaves_at != NEVER and errand.stop >= _last_stop(errand, lane_of(bot, errand))


def _last_stop(errand: Errand, walk: Walk) -> int:
    if errand.loud:
        return _step_at(walk, walk.remaining[max(walk.entry, 0)] + _SHOW + errand.rank * _ASIDE)
    return _step_at(walk, walk.remaining[walk.start] + errand.rank * _BEHIND)


def _step_at(walk: Walk, remaining: float) -> int:
    return int(np.abs(walk.remaining - remaining).argmin())


def _choose_a_stop(bot: Bot, errand: Errand, walk: Walk) -> None:
    """Each is a bound further on, up to the last that the site cannot see."""
    if errand.loud:
        left = 0.0
    elif errand.stop < 0:
        left = (
            walk.length
            - bot.random.uniform(*_FIRST_STOP) * (walk.length - walk.remaining[max(walk.entry, 0)])
            + errand.rank * _BEHIND
        )
    else:
        left = walk.remaining[errand.stop] - bot.random.uniform(*_BOUND)
    stop = min(_step_at(walk, left), _last_stop(errand, walk))
    if stop > errand.stop:
        further = walk.point(min(stop + _LOOKS_AHEAD, len(walk.points) - 1))
        errand.stop, errand.leaves_at = stop, NEVER
        errand.place = bot.ask(place_to_pause, Stop(bot, walk.point(stop), further)).position or walk.point(
            stop
        )


def ground_beside_the_lane(stop: Stop) -> Candidates:
    tactical = stop.bot.level.tactical
    cells = tactical.cells_near(stop.on_the_lane, _ASIDE)
    return cells_as_candidates(tactical, cells[tactical.usable[cells]])


def not_through_a_wall(stop: Stop, places: Candidates) -> Floats:
    starts = np.tile(stop.on_the_lane, (len(places), 1))
    return np.asarray(stop.bot.level.navmesh.raycast_many(starts, places.positions) >= 1)


def clear_of_teammates(stop: Stop, places: Candidates) -> Floats:
    errands = (mate.blackboard[ERRAND] for mate in stop.bot.teammates)
    return to_nearest(places, [errand.place for errand in errands if errand and errand.place], 2 * _ASIDE)


def off_the_middle(stop: Stop, places: Candidates) -> Floats:
    return distances(places, stop.on_the_lane) * chances(stop.bot.random, len(places))


@costly
def hidden_from_further_on(stop: Stop, places: Candidates) -> Floats:
    rise = stop.bot.standing_eye_height
    return np.asarray(
        stop.bot.sight.hidden(raised(stop.further_on, rise), places.positions + np.array([0, 0, rise]))
    )


# The weights are in metres.
place_to_pause = PositionQuery(
    ground_beside_the_lane,
    require=[not_through_a_wall],
    prefer={clear_of_teammates: 1, off_the_middle: 1, hidden_from_further_on: 3},
    name="a place to pause on a lane",
)
