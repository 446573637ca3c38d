"""The candidate places that a tactical action chooses among, and what a bot observes of each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from defilade.components import (
    NO_SPOT,
    Body,
    CoverClaim,
    Flank,
    Follow,
    Health,
    Hold,
    Move,
    Rush,
    Steering,
    Use,
)
from defilade.components.orders import Order
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.systems.bot import Bot
from defilade.systems.brains.obeying import known_leader
from defilade.systems.cover.places import path_lengths
from defilade.systems.cover.shelter import CROWN
from defilade.systems.cover.terms import facing_cosines
from defilade.systems.policies import shortlists
from defilade.systems.policies.layout import (
    ANGLES,
    COVER,
    ENEMIES,
    ENEMY,
    HELD,
    HERE,
    OBJECTIVE,
    ORDER,
    PLACES,
    SPOTS,
    STEPS,
    TEAMMATE,
    TEAMMATES,
    WAY_BACK,
    Records,
)
from defilade.systems.policies.viewpoints import Viewpoints, flat, squashed

_FAR_AHEAD = 20.0  # metres ahead of a bot that knows of no enemy, at the place that its cover should face
_MOST_AVOIDED = 3  # enemies that a way back is hidden from
_STEP = 4.0  # metres, at most, to a place on the ground
_SHORTEST_STEP = 0.8  # metres
_SHORT_OF_A_WALL = 0.9
_A_STRIDE = 3.0  # metres gained or lost that are observed as one half


@dataclass(slots=True)
class Landmarks:
    """The places in the world that each bot's observation has told it of; NaN where there is none."""

    teammates: Floats
    enemies: Floats
    enemy_eyes: Floats
    order: Floats
    objective: Floats
    has_a_shot: Flags  # at the first enemy
    ways: NDArray[np.complex128]  # the directions of the steps
    room: Floats  # metres that can be walked along each

    @classmethod
    def blank(cls, view: Viewpoints) -> "Landmarks":
        shapes = ((TEAMMATES, 3), (ENEMIES, 3), (ENEMIES, 3), (3,), (3,))
        teammates, enemies, eyes, order, objective = (np.full((len(view.rows), *s), np.nan) for s in shapes)
        return cls(teammates, enemies, eyes, order, objective, view.rows < 0, view.facing, view.yaw)


def place_of(order: Order | None, bot: Bot) -> Vec3 | None:
    """Where the order would have the bot go next."""
    match order:
        case Move(goal=goal) | Rush(goal=goal) | Hold(place=goal) | Use(place=goal):
            return goal
        case Flank():
            return order.post if order.go else order.staging
        case Follow():
            leader = known_leader(bot, order)
            return leader.position if leader else None
    return None


def offer_places(view: Viewpoints, into: Records, marks: Landmarks) -> tuple[Floats, Ints, Floats]:
    """Describe the places. Return their positions, their spots' ids, and the eyes that cover is against."""
    count, who = len(view.rows), view.each[:, None]
    places, spots = np.full((count, len(PLACES), 3), np.nan), np.full((count, len(PLACES)), NO_SPOT)
    places[:, HERE], places[:, ORDER], places[:, OBJECTIVE] = view.feet, marks.order, marks.objective
    places[:, ENEMY], places[:, TEAMMATE] = marks.enemies[:, 0], marks.teammates[:, 0]
    places[:, STEPS] = _steps(view, marks)
    threat = _threats(view, marks)
    nearest = shortlists.nearest_spots(view)
    places[:, COVER], spots[:, COVER] = _cover(view, into[:, COVER], threat, nearest)
    knows = ~np.isnan(marks.enemies[:, 0, 0])
    if len(blocked := (knows & ~marks.has_a_shot).nonzero()[0]):
        places[blocked, ANGLES] = shortlists.angles(
            view, blocked, nearest[blocked], marks.enemies[blocked, 0]
        )
    if len(hurt := (knows & (view.own(Health.current) < view.own(Health.maximum))).nonzero()[0]):
        places[hurt, WAY_BACK] = shortlists.ways_back(view, hurt, marks.enemy_eyes[hurt, :_MOST_AVOIDED])
    present = ~np.isnan(places[..., 0])
    present[~view.arena.table.has(Steering)[view.rows], HERE + 1 :] = False
    places = np.where(present[..., None], places, view.feet[:, None])

    view.locate(into, places, who)
    at = flat(places)
    for name, mark in (
        ("enemy", marks.enemies[:, 0]),
        ("order", marks.order),
        ("objective", marks.objective),
    ):
        metres = abs(at - flat(mark)[:, None])
        into[f"towards_{name}"] = squashed(metres[:, :1] - metres, _A_STRIDE)
        if name == "enemy":
            into["enemy_distance"] = squashed(metres)
    into["teammate_distance"] = squashed(
        np.fmin.reduce(abs(at[:, None] - flat(marks.teammates)[..., None]), 1)
    )
    _sight(view, into, places, spots, present, marks, threat)
    numbers = into[..., None].view(np.float32)
    numbers[np.isnan(numbers)] = 0
    numbers[~present] = 0
    return places, spots, threat


def _steps(view: Viewpoints, marks: Landmarks) -> Floats:
    metres = np.minimum(marks.room * _SHORT_OF_A_WALL, _STEP)
    ends = view.feet[:, None].repeat(metres.shape[1], axis=1)
    flat(ends)[:] += marks.ways * metres
    ground, found = view.arena.level.navmesh.nearest_many(ends.reshape(-1, 3))
    ground[~found | (metres.ravel() < _SHORTEST_STEP)] = np.nan
    return ground.reshape(ends.shape)


def _threats(view: Viewpoints, marks: Landmarks) -> Floats:
    """The eyes to take cover from: the first enemy's, or its claim's, or else some straight ahead."""
    ahead = view.arena.bodies.eyes(view.rows)
    flat(ahead)[:] += view.facing * _FAR_AHEAD
    unseen = np.where((view.own(CoverClaim.spot) != NO_SPOT)[:, None], view.own(CoverClaim.threat), ahead)
    return np.where(np.isnan(marks.enemy_eyes[:, 0]), unseen, marks.enemy_eyes[:, 0])


def _cover(view: Viewpoints, into: Records, threat: Floats, nearest: Ints) -> tuple[Floats, Ints]:
    level, cover = view.arena.level, view.arena.level.cover
    spots = np.full((len(view.rows), 1 + SPOTS), NO_SPOT)
    if not len(cover):
        return np.full((*spots.shape, 3), np.nan), spots
    held = view.own(CoverClaim.spot)
    spots[:, 0] = np.where(held < len(cover), held, NO_SPOT)
    ranked = shortlists.cover_to_fight_from(view, nearest, threat)
    spots[:, 1 : 1 + ranked.shape[1]] = ranked
    spots[~(cover.active[spots] & np.array([bot.side.options.cover for bot in view.bots])[:, None])] = NO_SPOT
    places, offered = cover.position.take(spots, axis=0), spots != NO_SPOT
    walks = np.full(spots.shape, np.inf)
    walks[offered] = path_lengths(level, view.feet.take(offered.nonzero()[0], axis=0), places[offered])
    lost = np.isinf(walks)
    places[lost], spots[lost] = np.nan, NO_SPOT
    into["detour"] = squashed(walks - np.linalg.norm(places - view.feet[:, None], axis=2))
    into["protection"], into["high"] = cover.weight[spots], cover.high[spots]
    into["facing"] = facing_cosines(cover, spots, places, threat)
    return places, spots


def _sight(
    view: Viewpoints,
    into: Records,
    places: Floats,
    spots: Ints,
    present: Flags,
    marks: Landmarks,
    threat: Floats,
) -> None:
    """One batch of rays, from the enemies' believed eyes. Smoke is no cover, and is left out."""
    arena, count = view.arena, len(view.rows)
    standing, crouching = arena.eye_heights[view.own(Body.shape)].T
    # To each place: a crouching head from two enemies, and standing eyes there and at a spot's two sides.
    ends = places[:, None].repeat(5, axis=1)
    ends[:, 3:] = np.nan
    if len(arena.level.cover):
        sides = arena.level.cover.fire[spots[:, COVER], 1:].swapaxes(1, 2)
        ends[:, 3:, COVER] = sides
    ends[:, :2, :, 2] += (crouching * CROWN)[:, None, None]
    ends[:, 2:, :, 2] += standing[:, None, None]
    eyes = threat[:, None].repeat(5, axis=1)
    eyes[:, 1] = marks.enemy_eyes[:, 1]
    asked = present[:, None] & ~np.isnan(ends[..., 0] + eyes[..., :1])
    asked[:, :, ENEMY] = False
    asked[np.isnan(marks.enemies[:, 0, 0]) & (spots[:, HELD] == NO_SPOT)] = False
    hidden = np.zeros((count, 5, len(PLACES)), np.bool_)
    hidden[asked] = arena.clear_sight.hidden(eyes[asked.nonzero()[:2]], ends[asked])
    into["hides"], into["hides_from_second"] = hidden[:, 0], hidden[:, 1]
    into["shot"] = (asked & ~hidden)[:, 2:].any(axis=1)
