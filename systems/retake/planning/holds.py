"""Chooses where defenders stand, what they watch, and where attackers guard a defuser from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Flags, Floats, Vec3
from defilade.engine.behaviour import Candidates, PositionQuery
from defilade.engine.vectors import turn, yaws_towards
from defilade.systems.cover.places import distances, points_as_candidates
from defilade.systems.cover.terms import SQUARELY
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
_DOOR = 5.0  # metres; a wider opening is not worth watching as a choke
_CHOKE_RANGE = 14.0  # metres of the way before its entrance
_POST_RANGE = 5.0  # metres from the bomb
_POSTS = 64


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
        self.ground, self.ways, self._settings = ground, ways, settings
        level, tactical = ground.level, ground.tactical
        near = tactical.usable & (ground.metres <= _REACH)
        near[ground.cell] = True
        cover = level.cover
        spots = np.flatnonzero(cover.active & near[cover.cell] & (cover.weight > 0))
        # A spot is held from where it can be fired from: over its top, or round either side.
        which, sides = np.isfinite(cover.fire[spots, :, 0]).nonzero()
        spots = spots[which]
        self.cells = np.concatenate([np.flatnonzero(near), cover.cell[spots]])
        self.places = np.concatenate([tactical.positions[near], cover.fire[spots, sides]])
        self.obstacles = np.concatenate([np.zeros((near.sum(), 2)), cover.normal[spots]])
        self.weights = np.concatenate([np.zeros(near.sum()), cover.weight[spots]])
        self.sees_bomb = views(level, self.places, ground.bomb)[:, 0]
        self.sees_entrance = views(level, self.places, [way.entrance for way in ways])
        self.sees_approach = np.column_stack([self._view_of_approach(way) for way in ways])
        self.in_the_way = np.any([way.metres_off[self.cells] < _CLEAR_OF_WAY for way in ways], axis=0)
        self.free: Flags = self._range_from(ground.bomb) >= _CLEAR_OF_BOMB

    def reserve(self, place: Vec3) -> None:
        self.free &= self._range_from(place) >= _APART

    def aggressive(self, index: int, choke: Vec3) -> Vec3:
        """Close to the entrance, looking out of it."""
        return self._take(aggressive_hold, HoldSearch(self, index, choke, self._settings.aggressive_range))

    def passive(self, index: int, choke: Vec3) -> Vec3:
        """Well back, with the bomb in view."""
        return self._take(passive_hold, HoldSearch(self, index, choke, self._settings.passive_range))

    def spares(self, index: int, choke: Vec3, held: Sequence[Vec3]) -> list[Vec3]:
        middle = (self._settings.aggressive_range + self._settings.passive_range) / 2
        places = list(held)
        for _ in range(_SPARES):
            if self.free.any():
                places.append(self._take(spare_hold, HoldSearch(self, index, choke, middle, places)))
        return places[len(held) :]

    def posts(self) -> tuple[Vec3, ...]:
        verdicts = guard_post.run(HoldSearch(self, 0, self.ground.bomb, _POST_RANGE)).explain()
        scores = np.array([-np.inf if each.score is None else each.score for each in verdicts])
        best = spread_out(np.array([each.position for each in verdicts]), scores, _APART, _POSTS)
        return tuple(verdicts[index].position for index in best) or (self.ground.bomb,)

    def _view_of_approach(self, way: Way) -> Floats:
        """The share of the last steps before an entrance that each place sees."""
        approach = way.points[max(way.entry - _APPROACH_STEPS, 0) : way.entry + 1]
        share: Floats = views(self.ground.level, self.places, approach).mean(axis=1)
        return share

    def _take(self, query: "PositionQuery[HoldSearch]", search: "HoldSearch") -> Vec3:
        place = query.run(search).position or self.ground.bomb
        self.reserve(place)
        return place

    def _range_from(self, point: Vec3) -> Floats:
        metres: Floats = np.linalg.norm(self.places - point, axis=1)
        return metres


@dataclass(slots=True)
class HoldSearch:
    site: HoldChooser
    index: int  # of the way in
    watched: Vec3  # its choke; for a guard's post, the bomb
    wanted_range: float  # metres from that
    held: Sequence[Vec3] = ()  # the way's other holds


def places_round_the_site(search: HoldSearch) -> Candidates:
    return points_as_candidates(search.site.places)


def not_taken(search: HoldSearch, places: Candidates) -> Flags:
    """On a site with no room left, a place is shared."""
    return np.asarray(search.site.free[places.ids] | ~search.site.free.any())


def clear_of_the_bomb(search: HoldSearch, places: Candidates) -> Flags:
    return distances(places, search.site.ground.bomb) >= _CLEAR_OF_BOMB


def sees_its_choke(search: HoldSearch, places: Candidates) -> Flags:
    return views(search.site.ground.level, places.positions, search.watched)[:, 0]


def sees_its_approach(search: HoldSearch, places: Candidates) -> Floats:
    return np.asarray(search.site.sees_approach[places.ids, search.index])


def sees_an_entrance(search: HoldSearch, places: Candidates) -> Flags:
    return np.asarray(search.site.sees_entrance[places.ids].any(axis=1))


def sees_the_bomb(search: HoldSearch, places: Candidates) -> Flags:
    return search.site.sees_bomb[places.ids]


def in_the_site(search: HoldSearch, places: Candidates) -> Flags:
    return np.asarray(search.site.ground.inside[search.site.cells[places.ids]])


def by_cover(search: HoldSearch, places: Candidates) -> Floats:
    return search.site.weights[places.ids]


def covered_from_its_choke(search: HoldSearch, places: Candidates) -> Floats:
    along = ((search.watched - places.positions)[:, :2] * search.site.obstacles[places.ids]).sum(axis=1)
    return np.asarray((along > SQUARELY * distances(places, search.watched)) * by_cover(search, places))


def hidden_from_other_ways(search: HoldSearch, places: Candidates) -> Floats:
    """Less for each other entrance that sees it, and again for the approach to that."""
    seen = (search.site.sees_entrance + search.site.sees_approach)[places.ids]
    return np.asarray(-np.delete(seen, search.index, axis=1).sum(axis=1))


def out_of_the_way(search: HoldSearch, places: Candidates) -> Flags:
    return np.asarray(~search.site.in_the_way[places.ids])


def at_the_range(search: HoldSearch, places: Candidates) -> Floats:
    return -np.abs(distances(places, search.watched) - search.wanted_range)


def at_that_walk(search: HoldSearch, places: Candidates) -> Floats:
    return np.asarray(-np.abs(search.site.ground.metres[search.site.cells[places.ids]] - search.wanted_range))


def behind_its_entrance(search: HoldSearch, places: Candidates) -> Floats:
    site, way = search.site, search.site.ways[search.index]
    return np.asarray(-np.maximum(site.ground.metres[site.cells[places.ids]] - way.remaining[way.entry], 0))


def at_another_angle(search: HoldSearch, places: Candidates) -> Floats:
    held, own = (yaws_towards(search.watched, np.array(each)) for each in (search.held, places.positions))
    return np.asarray(np.minimum(np.abs(turn(held, own[:, None])).min(axis=1) / _NEW_ANGLE, 1))


# The weights are in metres off the wanted range.
_any_hold = PositionQuery(
    places_round_the_site,
    require=[not_taken],
    prefer={
        sees_its_choke: 30,
        in_the_site: 4,
        covered_from_its_choke: 4,
        hidden_from_other_ways: 2,
        out_of_the_way: 6,
        at_the_range: 1,
        behind_its_entrance: 1,
    },
    name="a hold",
)
aggressive_hold = _any_hold.plus(prefer={sees_its_approach: 4})
passive_hold = _any_hold.plus(prefer={sees_the_bomb: 4})
spare_hold = _any_hold.plus(prefer={at_another_angle: 8})
guard_post = PositionQuery(
    places_round_the_site,
    require=[clear_of_the_bomb],
    prefer={sees_the_bomb: 4, sees_an_entrance: 4, by_cover: 1, at_that_walk: 1, out_of_the_way: 1},
    name="a post to guard the defuser from",
)
