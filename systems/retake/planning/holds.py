"""Chooses where defenders stand, what they watch, and where attackers guard a defuser from."""

from collections.abc import Sequence

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.vectors import as_vec3
from defilade.systems.retake.planning.plan import Way
from defilade.systems.retake.planning.walks import spread_out, views
from defilade.systems.retake.planning.ways import SiteGround
from defilade.systems.settings.retake import PlanSettings

_REACH = 18.0  # metres of walking from the bomb within which holds lie
_CLEAR_OF_BOMB = 2.0  # metres
_CLEAR_OF_WAY = 1.2  # metres; nobody holds from the middle of a doorway
_APART = 2.5  # metres between holds
_SPARES = 3
_NEW_ANGLE = 40.0  # degrees between two holds, seen from the entrance, beyond which more is no better
_APPROACH_STEPS = 8  # of a way before its entrance, which an aggressive hold likes to see
_COVER_FACING = 0.6  # cosine of the angle between a spot's obstacle and the entrance
_DOOR = 5.0  # metres; a wider opening is not worth watching as a choke
_CHOKE_RANGE = 14.0  # metres of the way before its entrance
_POST_RANGE = 5.0  # metres from the bomb
_POSTS = 64

# What makes a good hold. A metre off the wanted range costs 1.
_SEES_ENTRANCE = 30.0
_IN_SITE = 4.0
_IN_COVER = 4.0
_SEES_APPROACH = 4.0
_SEES_BOMB = 4.0
_FLANKED = 2.0  # for each other entrance that sees it, and again for the approach to it
_OTHER_ANGLE = 8.0
_IN_THE_WAY = 6.0


def find_chokes(ground: SiteGround, way: Way) -> tuple[Vec3, ...]:
    """The entrance, or the door that is there, and the doors just before it."""
    tactical = ground.tactical
    found = {way.entry: way.entrance}
    for choke in sorted(tactical.chokes, key=lambda each: -each.width):
        steps = np.flatnonzero(np.isin(way.cells, choke.cells))
        if choke.width <= _DOOR and len(steps) > 1:
            before = way.remaining[steps[0]] - way.remaining[way.entry]
            if -_APART <= before <= _CHOKE_RANGE:
                found[way.entry if before <= _APART else int(steps[0])] = choke.position
    return tuple(found[step] for step in sorted(found, reverse=True))


class HoldChooser:
    """Gives out the places round a site, none of them twice."""

    def __init__(self, ground: SiteGround, ways: Sequence[Way], settings: PlanSettings) -> None:
        self._ground, self._ways, self._settings = ground, ways, settings
        level, tactical = ground.level, ground.tactical
        near = tactical.usable & (ground.metres <= _REACH)
        near[ground.cell] = True
        cover = level.cover
        spots = np.flatnonzero(cover.active & near[cover.cell] & (cover.weight > 0))
        # A spot is held from where it can be fired from: over its top, or round either side.
        which, sides = np.isfinite(cover.fire[spots, :, 0]).nonzero()
        spots = spots[which]
        self._cells = np.concatenate([np.flatnonzero(near), cover.cell[spots]])
        self._places = np.concatenate([tactical.positions[near], cover.fire[spots, sides]])
        self._obstacles = np.concatenate([np.zeros((near.sum(), 2)), cover.normal[spots]])
        self._weights = np.concatenate([np.zeros(near.sum()), cover.weight[spots]])
        self._sees_bomb = views(level, self._places, ground.bomb)[:, 0]
        self._sees_entrance = views(level, self._places, [way.entrance for way in ways])
        self._sees_approach = np.column_stack([self._view_of_approach(way) for way in ways])
        self._in_the_way = np.any([way.metres_off[self._cells] < _CLEAR_OF_WAY for way in ways], axis=0)
        self._free: Flags = self._range_from(ground.bomb) >= _CLEAR_OF_BOMB

    def reserve(self, place: Vec3) -> None:
        self._free &= self._range_from(place) >= _APART

    def aggressive(self, index: int, choke: Vec3) -> Vec3:
        """Close to the entrance, looking out of it."""
        seen = self._sees_approach[:, index]
        return self._take(self._merit(index, choke, self._settings.aggressive_range) + _SEES_APPROACH * seen)

    def passive(self, index: int, choke: Vec3) -> Vec3:
        """Well back, with the bomb in view."""
        return self._take(
            self._merit(index, choke, self._settings.passive_range) + _SEES_BOMB * self._sees_bomb
        )

    def spares(self, index: int, choke: Vec3, held: Sequence[Vec3]) -> list[Vec3]:
        middle = (self._settings.aggressive_range + self._settings.passive_range) / 2
        merit, places = self._merit(index, choke, middle), list(held)
        bearings = _bearings(self._places, choke)
        for _ in range(_SPARES):
            if not self._free.any():
                break
            apart = np.abs((bearings[:, None] - _bearings(np.array(places), choke) + 180) % 360 - 180).min(
                axis=1
            )
            places.append(self._take(merit + _OTHER_ANGLE * np.minimum(apart / _NEW_ANGLE, 1)))
        return places[len(held) :]

    def posts(self) -> tuple[Vec3, ...]:
        metres = self._ground.metres[self._cells]
        merit = _SEES_BOMB * self._sees_bomb + self._sees_entrance.any(axis=1) * _SEES_APPROACH
        merit = merit + self._weights - np.abs(metres - _POST_RANGE) - self._in_the_way
        merit[self._range_from(self._ground.bomb) < _CLEAR_OF_BOMB] = -np.inf
        best = spread_out(self._places, merit, _APART, _POSTS)
        return tuple(as_vec3(self._places[index]) for index in best) or (self._ground.bomb,)

    def _view_of_approach(self, way: Way) -> Floats:
        """The share of the last steps before an entrance that each place sees."""
        approach = way.points[max(way.entry - _APPROACH_STEPS, 0) : way.entry + 1]
        share: Floats = views(self._ground.level, self._places, approach).mean(axis=1)
        return share

    def _merit(self, index: int, choke: Vec3, wanted_range: float) -> Floats:
        ground = self._ground
        towards = np.subtract(choke, self._places)[:, :2]
        metres = self._range_from(choke)
        covered = (towards * self._obstacles).sum(axis=1) > _COVER_FACING * metres
        beyond = np.maximum(
            ground.metres[self._cells] - self._ways[index].remaining[self._ways[index].entry], 0
        )
        merit: Floats = (
            _SEES_ENTRANCE * views(ground.level, self._places, choke)[:, 0]
            + _IN_SITE * ground.inside[self._cells]
            + _IN_COVER * covered * self._weights
            - _FLANKED * np.delete(self._sees_entrance + self._sees_approach, index, axis=1).sum(axis=1)
            - _IN_THE_WAY * self._in_the_way
            - np.abs(metres - wanted_range)
            - beyond
        )
        return merit

    def _take(self, merit: Floats) -> Vec3:
        """On a site with no room left, a place is shared."""
        place = as_vec3(
            self._places[(np.where(self._free, merit, -np.inf) if self._free.any() else merit).argmax()]
        )
        self.reserve(place)
        return place

    def _range_from(self, point: Vec3) -> Floats:
        metres: Floats = np.linalg.norm(self._places - point, axis=1)
        return metres


def _bearings(places: Floats, origin: Vec3) -> Floats:
    degrees: Floats = np.degrees(np.arctan2(places[:, 1] - origin[1], places[:, 0] - origin[0]))
    return degrees
