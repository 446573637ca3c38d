"""Peeking for information: from where it waits, a bot steps aside to see ground that an enemy could be on."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from defilade.components import NEVER
from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, Key, PositionQuery, costly
from defilade.engine.plain_data import saved_as
from defilade.engine.vectors import flat_distance, raised, stepped, turn, yaw_towards, yaws_towards
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_wounded
from defilade.systems.brains.scanning import danger_cells
from defilade.systems.brains.stealth import silent_pace
from defilade.systems.cover.places import cells_as_candidates, chances, distances
from defilade.systems.knowledge.possible_positions import possible_cells
from defilade.systems.knowledge.terrain import Terrain

_STRIDE = 0.2  # metres between the places tried
_THERE = 0.25  # metres
_PAST_THE_EDGE = 0.6  # metres that a peek goes on after the ground has come into view
_SHORT_OF_THE_EDGE = 0.15  # metres; the shoulder shows, and the head does not
_SHORTEST = 0.7  # metres
_FURTHEST = 32.0  # metres
_TOO_NEAR = 4.0  # metres
_LOOK = (0.2, 0.7)  # seconds that a slow peek stays out
_SLOW = 0.55  # of a silent walk
_LONGEST = 7.0  # seconds
_RETRY = 0.3  # seconds


@saved_as("Peek")
@dataclass(slots=True)
class Peek:
    home: Vec3
    out: Vec3
    mark: Vec3  # at head height
    legs: int  # left to walk; an even number leads out
    why: str
    began_at: float
    turn_at: float = NEVER  # when it is to start on the next leg


_PEEK = Key[Peek | None]("peek", None)
_NEXT_PEEK = Key("next peek", NEVER)


def sidestep_to_see(bot: Bot, mark: Vec3, reach: float, beyond: float) -> Vec3 | None:
    """The nearer place to either side that is `beyond` metres past where `mark` comes into view."""
    position, navmesh, best, least = bot.position, bot.level.navmesh, None, reach
    for yaw in (yaw_towards(position, mark) + way for way in (90, -90)):
        room = (reach + beyond) * navmesh.raycast(position, stepped(position, yaw, reach + beyond))
        steps = np.arange(_STRIDE, min(room, least), _STRIDE)
        eyes = raised(position, bot.standing_eye_height) + np.outer(steps, stepped((0, 0, 0), yaw, 1))
        seeing = steps[bot.sight.has_shots(eyes, mark)] if len(steps) else steps
        if len(seeing):
            least = seeing.item(0)
            best = stepped(position, yaw, min(least + beyond, room))
    return best and navmesh.nearest(best)


def peek_from(bot: Bot, home: Vec3) -> bool:
    """Call it on each think of a bot that is to wait at `home`. Return whether it is out on a peek."""
    board, now = bot.blackboard, bot.now
    peek = board[_PEEK]
    if peek and (peek.home != home or now - peek.began_at > _LONGEST or not peek.legs):
        peek = board[_PEEK] = None
        board[_NEXT_PEEK] = now + bot.random.uniform(*bot.settings.habits.between_peeks)
    if peek is None and now >= board[_NEXT_PEEK] and flat_distance(bot.position, home) < 2 * _THERE:
        peek, board[_NEXT_PEEK] = _plan(bot, home), now + _RETRY
        board[_PEEK] = peek
    if peek:
        _make(bot, peek)
    return peek is not None


def _plan(bot: Bot, home: Vec3) -> Peek | None:
    tuning = bot.settings.habits
    if not (bot.may("peeking_for_information") and bot.side.afford("peeks", 1)):
        return None
    if bot.weapon.reloading or (ground := ground_to_check.run(bot).position) is None:
        return None
    mark = raised(ground, bot.standing_eye_height)
    out = sidestep_to_see(bot, mark, tuning.peek_reach, _PAST_THE_EDGE)
    if out is None or (metres := flat_distance(home, out)) < _SHORTEST:
        return None
    if metres > tuning.jiggle_reach:
        return Peek(home, out, mark, 2, "peeking at ground that an enemy could have reached unseen", bot.now)
    legs = 2 * (tuning.jiggles[0] + bot.random.below(max(tuning.jiggles[1] - tuning.jiggles[0], 0) + 1))
    if is_wounded(bot):
        out = sidestep_to_see(bot, mark, tuning.peek_reach, -_SHORT_OF_THE_EDGE) or out
        return Peek(home, out, mark, legs, "showing only a shoulder, to draw a shot while hurt", bot.now)
    return Peek(home, out, mark, legs, "jiggling, to see without being there long enough to be hit", bot.now)


def _make(bot: Bot, peek: Peek) -> None:
    is_jiggle = flat_distance(peek.home, peek.out) <= bot.settings.habits.jiggle_reach
    # It turns a look early, so that it never comes to a stand in view.
    near = _THERE + is_jiggle * bot.shape.run_speed * silent_pace(bot) / bot.settings.senses.think_rate / 2
    if peek.turn_at == NEVER and flat_distance(bot.position, _goal(peek)) < near:
        peek.turn_at = bot.now + (0.0 if is_jiggle or peek.legs % 2 else bot.random.uniform(*_LOOK))
    if NEVER < peek.turn_at <= bot.now:
        peek.legs, peek.turn_at = peek.legs - 1, NEVER
    bot.walk_to(_goal(peek), silent_pace(bot) * (1.0 if is_jiggle else _SLOW))
    bot.watch(peek.mark)
    bot.mind.manner = peek.why
    if is_jiggle:
        bot.alert()


def _goal(peek: Peek) -> Vec3:
    return peek.home if peek.legs % 2 or not peek.legs else peek.out


def ground_nearby(bot: Bot) -> Candidates:
    tactical = bot.side.briefing(Terrain).tactical
    return cells_as_candidates(tactical, tactical.cells_near(bot.position, _FURTHEST))


def an_enemy_could_be_there(bot: Bot, places: Candidates) -> Flags:
    return possible_cells(bot.side)[places.ids] & (distances(places, bot.position) > _TOO_NEAR)


def by_the_edge_of_its_view(bot: Bot, places: Candidates) -> Floats:
    """Less for each metre from the nearest cell at which an enemy could appear."""
    edges = bot.side.briefing(Terrain).tactical.positions[danger_cells(bot)]
    return np.asarray(-cdist(places.positions, edges).min(axis=1, initial=_FURTHEST))


@costly
def just_out_of_view(bot: Bot, places: Candidates) -> Flags:
    """Hidden from the bot, and in view from some way to one side, though not from the first step."""
    reach, rise = bot.settings.habits.peek_reach, np.array([0, 0, bot.standing_eye_height])
    feet, heads = np.tile(bot.position, (len(places), 1)), places.positions + rise
    across = np.cross(heads - feet, (0, 0, 1))
    across /= np.maximum(np.linalg.norm(across, axis=1, keepdims=True), _STRIDE)
    seen = np.zeros(len(places), np.bool_)
    for way in (across, -across):
        room = reach * bot.level.navmesh.raycast_many(feet, feet + way * reach)
        seen |= (room > _SHORTEST) & ~bot.sight.hidden(feet + way * room[:, None] + rise, heads)
    return np.asarray(seen & bot.sight.hidden(bot.eye, heads))


def the_way_it_faces(bot: Bot, places: Candidates) -> Floats:
    watched = bot.mind.intent.watch
    facing = yaw_towards(bot.position, watched) if watched else bot.transform.yaw
    return np.asarray(-np.abs(turn(facing, yaws_towards(bot.position, places.positions))))


def close_by(bot: Bot, places: Candidates) -> Floats:
    return -distances(places, bot.position)


def by_chance(bot: Bot, places: Candidates) -> Floats:
    return chances(bot.random, len(places))


# The weights are in degrees off what the bot is watching.
ground_to_check = PositionQuery(
    ground_nearby,
    require=[an_enemy_could_be_there, just_out_of_view],
    prefer={the_way_it_faces: 1, by_the_edge_of_its_view: 12, close_by: 2, by_chance: 50},
    name="ground to check",
    batch=32,
    most_tested=64,
)
