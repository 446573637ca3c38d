"""The way in for a user's own sense."""

import math

from defilade.components import NOBODY
from defilade.engine.arrays import Vec3
from defilade.engine.errors import InputError
from defilade.engine.vectors import checked_point, raised, stepped
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.perception.evidence import Clue, Evidence


def add_evidence(
    world: World,
    observer: Bot | int,
    target: Bot | int | None = None,
    at: Vec3 | None = None,
    *,
    sense: str = "sense",
    error: float = 0.0,
    strength: float = 1.0,
) -> None:
    """Have `observer` sense that `target` is `at` a place, by default its own, give or take `error` metres.

    With no `target`, or one that is no enemy, the place is only somewhere to look. A guard who has not been
    alerted adds `strength` to its meter instead, until that is full.
    """
    arena = world.service(Arena)
    bot, other = arena.handle(observer), None if target is None else arena.handle(target)
    if not bot.has_memory:
        raise InputError(f"{bot.name} cannot remember what it senses. Give it a Memory, Vision or Mind.")
    if not (0 <= error < math.inf and strength >= 0):
        raise InputError(f"Evidence cannot have error={error} and strength={strength}. Give 0 or more.")
    place = checked_point(other.position if other and at is None else at, "The place of evidence")
    if error:
        place = stepped(place, bot.random.uniform(0, 360), error * bot.random.random())
    enemy = other.id if other and bot.side.hostile_to[other.side.index] else NOBODY
    eye = raised(place, bot.standing_eye_height)
    clue = Clue(enemy, "sense", world.time, place, eye, error, error, strength=strength, sense=str(sense))
    world.resource(Evidence).clues.append((bot.id, clue))
