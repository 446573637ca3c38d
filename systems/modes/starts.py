"""Puts the places of a start on a level's ground."""

import math
from dataclasses import replace

from defilade.engine.arrays import Vec3
from defilade.engine.errors import Problem
from defilade.engine.level import Level
from defilade.engine.vectors import raised
from defilade.systems.retake.planning.overrides import nearest_usable_ground
from defilade.systems.settings import Settings
from defilade.systems.settings.starts import Start
from defilade.systems.world.ground import can_use, ground_at

_FAR_OFF = 3.0  # metres from the ground, beyond which a place is worth a warning
_BESIDE = 0.6  # metres from the navmesh, which stops short of walls, within which a place is on the ground


def on_the_ground(level: Level, start: Start) -> Start:
    bots = tuple(replace(bot, pos=_standing_place(level, bot.pos)) for bot in start.bots)
    return replace(start, bots=bots, bomb=start.bomb and _bomb_place(level, start.bomb))


def start_problems(level: Level, settings: Settings) -> list[Problem]:
    """The places that are far from any ground."""
    given, problems = settings.given_starts, []
    for number, start in enumerate(given.starts, 1):
        placed = on_the_ground(level, start)
        moves = [(f"bot {n + 1}", bot.pos, placed.bots[n].pos) for n, bot in enumerate(start.bots)]
        moves += [("the bomb", start.bomb, placed.bomb)] if start.bomb and placed.bomb else []
        for what, place, ground in moves:
            if (metres := math.dist(place, ground)) > _FAR_OFF:
                message = (
                    f"{given.source}: start {number}: {what} is {metres:.1f} m from any walkable ground, "
                    f"and goes to {[round(each, 1) for each in ground]}. Put it on the floor; Z is up."
                )
                problems.append(Problem("warning", message, position=ground))
    return problems


def _standing_place(level: Level, place: Vec3) -> Vec3:
    """A bot is on ground that is shut off from the rest only if it was put there."""
    ground = ground_at(level, place)
    return ground if ground and math.dist(ground, place) <= _BESIDE else nearest_usable_ground(level, place)


def _bomb_place(level: Level, place: Vec3) -> Vec3:
    """Exactly as given, if it lies where it can be defused."""
    ground = nearest_usable_ground(level, place)
    eye = raised(ground, level.settings.body.crouched_eye_height)
    is_there = math.dist(ground, place) <= _BESIDE and can_use(level, ground, eye, place, _BESIDE)
    return place if is_there else ground
