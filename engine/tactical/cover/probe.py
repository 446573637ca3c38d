"""Asks of many places at once: what is in front, does it hide a body, and where can one fire from?"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.navigation.mesh import RAY_REACH
from defilade.engine.physics import Layer
from defilade.engine.physics.layers import share_stopped
from defilade.engine.tactical.batches import raised, units
from defilade.engine.tactical.tactical_map import TacticalMap

__all__ = ["FireSide", "Probe", "Stances"]

HEAD_ROOM = 0.04  # metres above the eyes that must be hidden too
CHEST, KNEES = 0.7, 0.42  # of the eyes' height
SHOULDER = 0.7  # of the body's radius
TALL_REACH = 1.5  # times the cover's reach, for a standing head, since a rock or a bank leans away
LEAN_STEP = 0.3  # metres between the places tried along an obstacle
STEP_BACK = 0.1  # metres from the obstacle on the way, to get round bumps in its outline
PEEK_TURNS = np.radians([0, 50])  # from straight ahead; round a blunt corner one fires at a slant
RECEDING = 0.25  # metres that an obstacle must fall back to make a blunt corner
SQUARE_ENOUGH = 0.64  # cosine; a face that is turned farther away is not the one to hide behind
LEAST_STOP = 1e-3  # of sight or a shot


class FireSide(IntEnum):
    """Left and right are those of a body that faces the obstacle."""

    OVER = 0
    LEFT = 1
    RIGHT = 2


class Stances(NamedTuple):
    """Bodies that face an obstacle."""

    feet: Floats
    facing: Floats  # (n, 3), level and of length 1
    gap: Floats  # metres from the body's middle to the obstacle

    @property
    def left(self) -> Floats:
        return self.facing[:, [1, 0, 2]] * (-1.0, 1.0, 0.0)

    def only(self, chosen: Flags | Ints) -> "Stances":
        return Stances(self.feet[chosen], self.facing[chosen], self.gap[chosen])


class Probe:
    def __init__(self, tactical: TacticalMap) -> None:
        self.navmesh, self.physics = tactical.navmesh, tactical.physics
        self.body, self.settings = tactical.body, tactical.settings
        self.crouched_eye, self.standing_eye = self.body.crouched_eye_height, self.body.eye_height
        self.chest = CHEST * self.crouched_eye
        # Metres from a spot that a navmesh query may reach, and from its obstacle's face that a ray may.
        self.farthest_walk = self.settings.peek_step + 3 * STEP_BACK + RAY_REACH
        longest = max(self.settings.fire_clearance, TALL_REACH * self.settings.cover_reach)
        self.farthest_ray = self.farthest_walk + self.body.radius + longest
        surfaces = [part.surface for part in self.physics.parts]
        sight, shots = (
            np.array([share_stopped(surface, layer) for surface in surfaces])
            for layer in (Layer.SIGHT, Layer.SHOTS)
        )
        # In most levels whatever stops shots also stops sight, and one ray answers for both.
        self._layers = (Layer.SIGHT, Layer.SHOTS) if ((shots > 0) & (sight == 0)).any() else (Layer.SIGHT,)

    def obstacle(self, feet: Floats, facing: Floats, reach: float | Floats) -> tuple[Floats, Ints, Floats]:
        """The distance to what first stops sight or shots at a crouching chest, its part and its normal."""
        starts = raised(feet, self.chest)
        ends = starts + facing * np.reshape(reach, (-1, 1))
        hits, *others = (self.physics.cast(starts, ends, layer, partial=True) for layer in self._layers)
        for other in others:
            hits.keep_nearer(other)
        return hits.fraction * reach, hits.part, hits.normal

    def screened(self, at: Stances, height: float, aside: float | Floats = 0.0, reach: float = 1.0) -> Flags:
        """Whether anything is close in front of a point of each body, `aside` metres to its left."""
        starts, ends = self._ray(at, height, aside, reach * self.settings.cover_reach)
        stopped = np.zeros(len(starts), np.bool_)
        for layer in self._layers:
            stopped |= self.physics.clearness(starts, ends, layer) < 1 - LEAST_STOP
        return stopped

    def shoulders_hidden(self, at: Stances) -> tuple[Flags, Flags]:
        aside = SHOULDER * self.body.radius
        return self.screened(at, self.chest, aside), self.screened(at, self.chest, -aside)

    def hides_crouched(self, at: Stances, gappy: Flags) -> Flags:
        """Behind something that is known to have gaps, such as a fence, half the body will do."""
        rays = [
            *self.shoulders_hidden(at),
            *(self.screened(at, height) for height in (self.chest, KNEES * self.crouched_eye)),
        ]
        head = self.screened(at, self.crouched_eye + HEAD_ROOM)
        hidden: Flags = head & (np.sum(rays, axis=0) >= np.where(gappy, len(rays) // 2, len(rays)))
        return hidden

    def stops(self, at: Stances, height: float, reach: float = 1.0) -> tuple[Floats, Floats]:
        """The shares of sight and of a shot that are stopped."""
        starts, ends = self._ray(at, height, 0.0, reach * self.settings.cover_reach)
        sight, shots = (
            1 - self.physics.clearness(starts, ends, layer) for layer in (Layer.SIGHT, Layer.SHOTS)
        )
        return sight, shots

    def hides_standing(self, at: Stances, concealment: Floats, protection: Floats) -> Flags:
        """Whether a body has room to stand, and is then as well off as when it crouches."""
        sight, shots = self.stops(at, self.standing_eye + HEAD_ROOM, TALL_REACH)
        high = (
            (sight >= concealment - LEAST_STOP) & (shots >= protection - LEAST_STOP) & self.can_stand(at.feet)
        )
        for aside in np.array([-SHOULDER, 0, SHOULDER]) * self.body.radius:
            high &= self.screened(at, CHEST * self.standing_eye, aside, TALL_REACH) | (concealment < 1)
        return high

    def can_stand(self, feet: Floats) -> Flags:
        return ~self.physics.blocked(raised(feet, self.chest), raised(feet, self.body.height), Layer.MOVEMENT)

    def fire_positions(self, at: Stances) -> Floats:
        """(n, 3, 3): feet for each `FireSide`, or NaN."""
        fire = np.full((len(at.feet), len(FireSide), 3), np.nan)
        over = self._can_fire(at)
        fire[over, FireSide.OVER] = at.feet[over]
        for turn in PEEK_TURNS:
            spots, sides = np.isnan(fire[:, FireSide.LEFT :, 0]).nonzero()
            fire[spots, FireSide.LEFT + sides] = self._round_corner(at.only(spots), 1.0 - 2 * sides, turn)
        return fire

    def _round_corner(self, at: Stances, sides: Floats, turn: float) -> Floats:
        """The nearest place to each side (1 is left) at which the whole body has passed the obstacle's end.

        A batch of rays has a fixed cost, which matters when a prop breaks, so they go in few batches.
        """
        steps = np.arange(2 * LEAN_STEP, self.settings.peek_step + 1e-6, LEAN_STEP)
        rows, step = np.arange(len(sides)).repeat(len(steps)), np.tile(steps, len(sides))
        reach = RECEDING / self.settings.cover_reach if turn else 1.0
        aside = sides[rows] * (step - SHOULDER * self.body.radius)
        past = ~self.screened(at.only(rows), self.chest, aside, reach)
        rows, step = rows[past], step[past]
        places, nearest = np.full((len(sides), 3), np.nan), np.diff(rows, prepend=-1) > 0
        for tried in (nearest, ~nearest):  # the first place past the end nearly always serves
            todo = np.flatnonzero(tried & np.isnan(places[rows, 0]))
            if len(todo):
                feet, good = self._peek(at.only(rows[todo]), sides[rows[todo]], step[todo], turn)
                served, first = np.unique(rows[todo][good], return_index=True)
                places[served] = feet[good][first]
        return places

    def _peek(self, at: Stances, sides: Floats, steps: Floats, turn: float) -> tuple[Floats, Flags]:
        """The feet after stepping aside, and whether one can fire from there."""
        outward = sides[:, None] * at.left
        wanted = at.feet + steps[:, None] * outward - STEP_BACK * at.facing
        feet, found = self.navmesh.nearest_many(wanted, STEP_BACK, 1.0)
        there = Stances(feet, at.facing * np.cos(turn) + outward * np.sin(turn), at.gap + STEP_BACK)
        good = found & (self.navmesh.raycast_many(at.feet, feet) >= 1) & self._can_fire(there)
        return feet, good & ~self.screened(there, self.standing_eye, -sides * (SHOULDER * self.body.radius))

    def _can_fire(self, at: Stances) -> Flags:
        starts, ends = self._ray(at, self.standing_eye, 0.0, self.settings.fire_clearance)
        blocked = self.physics.blocked(starts, ends, Layer.SIGHT) | self.physics.blocked(
            starts, ends, Layer.SHOTS
        )
        return ~blocked & self.can_stand(at.feet)

    def _ray(self, at: Stances, height: float, aside: float | Floats, beyond: float) -> tuple[Floats, Floats]:
        starts = raised(at.feet + np.reshape(aside, (-1, 1)) * at.left if np.any(aside) else at.feet, height)
        return starts, starts + at.facing * (at.gap + beyond)[:, None]

    def face(self, feet: Floats, facing: Floats, reach: float) -> tuple[Stances, Flags]:
        """Turn each body square to the obstacle within reach of it. Also say which have one."""
        gap, part, normal = self.obstacle(feet, facing, reach)
        square = units(normal * (-1.0, -1.0, 0.0))
        cosine = np.einsum("ij,ij->i", square, facing)
        turn = cosine > SQUARE_ENOUGH
        return Stances(
            feet, np.where(turn[:, None], square, facing), np.where(turn, gap * cosine, gap)
        ), part >= 0
