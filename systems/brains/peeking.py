"""Peeking for information: from where it waits, a bot steps aside to see ground that an enemy could be on."""

import math
from dataclasses import dataclass

import numpy as np

from defilade.components import NEVER, Move
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, Key, PositionQuery, costly
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import flat_distance, raised, stepped, turn, yaw_towards, yaws_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_wounded
from defilade.systems.brains.scanning import attend_to, danger_cells
from defilade.systems.brains.stealth import silent_pace
from defilade.systems.brains.wariness import corner_being_sliced
from defilade.systems.cover.places import by_chance, cells_as_candidates, distances, near, to_nearest
from defilade.systems.knowledge.expecting import could_be_near
from defilade.systems.knowledge.possible_positions import HORIZON, soonest_arrivals
from defilade.systems.knowledge.terrain import Terrain

_STRIDE = 0.2  # metres between the places tried
_THERE = 0.25  # metres
_PAST_THE_EDGE = 0.6  # metres that a peek goes on after the ground has come into view
_SHORT_OF_THE_EDGE = 0.15  # metres; the shoulder shows, and the head does not
_SHORTEST = 0.7  # metres
_FURTHEST = 40.0  # metres
_TOO_NEAR = 4.0  # metres
_LOOK = (0.2, 0.7)  # seconds that a slow peek stays out
_SLOW = 0.8  # of a silent walk
_INTERRUPTED = 0.5  # seconds
_AT_A_CORNER = 4.5  # metres
_CALM = 1.1  # times as long between peeks, with no enemy sure to be near
_RETRY = 0.3  # seconds


@saved_as("Peek")
@dataclass(slots=True)
class Peek:
    home: Vec3
    out: Vec3
    mark: Vec3  # at head height
    legs: int  # left to walk; an even number leads out
    why: str
    made_at: float = math.inf  # when it was last carried on with
    turn_at: float = NEVER  # when it is to start on the next leg


@dataclass(slots=True)
class Unseen:
    bot: Bot
    reach: float  # metres that it may step aside


_PEEK = Key[Peek | None]("@peek", None)
_NEXT_PEEK = Key("@next peek", NEVER)


def sidestep(bot: Bot, mark: Vec3, reach: float, beyond: float, to_hide: bool = False) -> Vec3 | None:
    """The nearer place to either side that is `beyond` metres past where `mark` comes into view, or goes."""
    position, navmesh, best, least = bot.position, bot.level.navmesh, None, reach
    for yaw in (yaw_towards(position, mark) + way for way in (90, -90)):
        room = (reach + beyond) * navmesh.raycast(position, stepped(position, yaw, reach + beyond))
        steps = np.arange(_STRIDE, min(room, least), _STRIDE)
        eyes = raised(position, bot.standing_eye_height) + np.outer(steps, stepped((0, 0, 0), yaw, 1))
        changed = steps[bot.sight.has_shots(eyes, mark) != to_hide] if len(steps) else steps
        if len(changed):
            least = changed.item(0)
            best = stepped(position, yaw, min(least + beyond, room))
    return best and navmesh.nearest(best)


def peek_as_ordered(bot: Bot, order: Move) -> bool:
    """Call it on each think of a bot with that order. Return whether it is out on a peek."""
    board, now, tuning = bot.blackboard, bot.now, bot.settings.habits
    under_way, is_there = board[_PEEK], flat_distance(bot.position, order.goal) < 2 * _THERE
    if under_way and (now - under_way.made_at > _INTERRUPTED or not under_way.legs or bot.blocked):
        at_home = flat_distance(under_way.home, order.goal) < 2 * _THERE
        board[_NEXT_PEEK] = now + (1.0 if order.tense else _CALM) * bot.random.uniform(
            *(tuning.between_peeks if at_home else tuning.between_corners)
        )
        under_way = board[_PEEK] = None
    is_due = (order.probe and is_there) or (order.tense and not is_there and _is_at_a_corner(bot))
    if under_way is None and is_due and now >= board[_NEXT_PEEK] and _is_free(bot):
        board[_NEXT_PEEK], home = now + _RETRY, order.goal if is_there else bot.position
        ducks = is_there and order.tense and bot.random.random() < tuning.ducking
        reach = tuning.peek_reach if is_there else tuning.jiggle_reach - _PAST_THE_EDGE
        under_way = (_duck(bot, home) if ducks else None) or _look(bot, home, reach)
        if under_way is None and is_there and not ducks and could_be_near(bot, home, _FURTHEST):
            under_way = _duck(bot, home)
        board[_PEEK] = under_way
    if under_way:
        _make(bot, under_way)
    return under_way is not None


def _is_at_a_corner(bot: Bot) -> bool:
    edge = corner_being_sliced(bot)
    return edge is not None and flat_distance(bot.position, edge) < _AT_A_CORNER


def _is_free(bot: Bot) -> bool:
    is_able = not (bot.weapon.reloading or bot.body.using or bot.body.airborne)
    return is_able and bot.may("peeking_for_information") and bot.side.afford("peeks", 1)


def _look(bot: Bot, home: Vec3, reach: float) -> Peek | None:
    ground = ground_to_check.run(Unseen(bot, reach)).position
    mark = ground and raised(ground, bot.standing_eye_height)
    out = mark and sidestep(bot, mark, reach, _PAST_THE_EDGE)
    if mark is None or out is None or (metres := flat_distance(home, out)) < _SHORTEST:
        return None
    if metres > bot.settings.habits.jiggle_reach:
        return Peek(home, out, mark, 2, "peeking at ground that an enemy could have reached unseen")
    if is_wounded(bot):
        out = sidestep(bot, mark, reach, -_SHORT_OF_THE_EDGE) or out
        return Peek(home, out, mark, _legs(bot), "showing only a shoulder, to draw a shot while hurt")
    return Peek(home, out, mark, _legs(bot), "jiggling, to see without being there long enough to be hit")


def _duck(bot: Bot, home: Vec3) -> Peek | None:
    """In and out of the cover beside an angle that it holds."""
    mark, reach = bot.mind.intent.watch, bot.settings.habits.jiggle_reach - _PAST_THE_EDGE
    out = sidestep(bot, mark, reach, _PAST_THE_EDGE, to_hide=True) if mark else None
    if mark is None or out is None or flat_distance(home, out) < _SHORTEST:
        return None
    return Peek(home, out, mark, _legs(bot), "jiggling its angle, so as not to be a still target")


def _legs(bot: Bot) -> int:
    least, most = bot.settings.habits.jiggles
    return 2 * (least + bot.random.below(max(most - least, 0) + 1))


def _make(bot: Bot, peek: Peek) -> None:
    is_jiggle = flat_distance(peek.home, peek.out) <= bot.settings.habits.jiggle_reach
    # It turns a look early, so that it never comes to a stand in view.
    near = _THERE + is_jiggle * bot.shape.run_speed * silent_pace(bot) / bot.settings.senses.think_rate / 2
    if peek.turn_at == NEVER and flat_distance(bot.position, _goal(peek)) < near:
        peek.turn_at = bot.now + (0.0 if is_jiggle or peek.legs % 2 else bot.random.uniform(*_LOOK))
    if NEVER < peek.turn_at <= bot.now:
        peek.legs, peek.turn_at = peek.legs - 1, NEVER
    bot.walk_to(_goal(peek), silent_pace(bot) * (1.0 if is_jiggle else _SLOW))
    attend_to(bot, peek.mark, bot.now + _INTERRUPTED)
    bot.mind.manner, peek.made_at = peek.why, bot.now
    if is_jiggle:
        bot.alert()


def _goal(peek: Peek) -> Vec3:
    return peek.home if peek.legs % 2 or not peek.legs else peek.out


def ground_nearby(search: Unseen) -> Candidates:
    bot = search.bot
    tactical = bot.side.briefing(Terrain).tactical
    return cells_as_candidates(tactical, tactical.cells_near(bot.position, _FURTHEST))


def an_enemy_could_soon_be_there(search: Unseen, places: Candidates) -> Flags:
    bot = search.bot
    soonest = soonest_arrivals(bot.side)
    is_possible = soonest is None or soonest[places.ids] < HORIZON
    return np.asarray(is_possible & (distances(places, bot.position) > _TOO_NEAR))


def by_the_edge_of_its_view(search: Unseen, places: Candidates) -> Floats:
    """Less for each metre from the nearest cell at which an enemy could appear."""
    bot = search.bot
    edges = bot.side.briefing(Terrain).tactical.positions[danger_cells(bot)]
    return -to_nearest(places, edges, _FURTHEST)


@costly
def just_out_of_view(search: Unseen, places: Candidates) -> Flags:
    """Hidden from the bot, and in view from some way to one side, though not from the first step."""
    bot = search.bot
    reach, rise = search.reach, np.array([0, 0, bot.standing_eye_height])
    feet, heads = np.tile(bot.position, (len(places), 1)), places.positions + rise
    across = np.cross(heads - feet, (0, 0, 1))
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), _STRIDE)
    seen = np.zeros(len(places), np.bool_)
    for way in (across, -across):
        room = reach * bot.level.navmesh.raycast_many(feet, feet + way * reach)
        seen |= (room > _SHORTEST) & ~bot.sight.hidden(feet + way * room[:, None] + rise, heads)
    return np.asarray(seen & bot.sight.hidden(bot.eye, heads))


def the_way_it_faces(search: Unseen, places: Candidates) -> Floats:
    bot = search.bot
    watched = bot.mind.intent.watch
    facing = yaw_towards(bot.position, watched) if watched else bot.transform.yaw
    return np.asarray(-np.abs(turn(facing, yaws_towards(bot.position, places.positions))))


# The weights are in degrees off what the bot is watching.
ground_to_check = PositionQuery(
    ground_nearby,
    require=[an_enemy_could_soon_be_there, just_out_of_view],
    prefer={the_way_it_faces: 1, by_the_edge_of_its_view: 12, near: 2, by_chance: 50},
    name="ground to check",
    batch=32,
    most_tested=64,
)
