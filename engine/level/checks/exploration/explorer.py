"""The search: from the play area outwards, try every move that is in doubt, and go on from where it ends.

The inside of an island of the navmesh is taken as walkable. Nothing is taken from the bake's jumps and drops.
"""

import math
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.level.checks.exploration.bot_ground import BotGround
from defilade.engine.level.checks.exploration.footings import NO_ISLAND, Footings
from defilade.engine.level.checks.exploration.moves import Player, Trail
from defilade.engine.level.checks.exploration.outside import Outside
from defilade.engine.level.checks.exploration.reach import Exit, Reach, Way
from defilade.engine.level.checks.exploration.scouting import ground_below, has_way_ahead, jump_targets
from defilade.engine.level.checks.territory import Territory
from defilade.engine.navigation import LinkKind, PathStatus
from defilade.engine.navigation.bake.recast import Report
from defilade.engine.navigation.links.flight import UP
from defilade.engine.vectors import flat_distance

MOST_TICKS = 800_000  # of the mover, after which the exploration stops
_STAGE = "Exploring as the player"
_RIM_SPACING = 0.6  # metres between the starts along an edge of the navmesh
_MOST_RIM_STARTS = 8_000  # on the play area; a larger one is sampled more thinly
_SLANT = math.radians(40)  # to either side of straight out from an edge
_COMPASS = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.arange(16) * math.pi / 8])
_RIM_WALK, _CELL_WALK = 1.3, 0.7  # metres
_DIAGONAL = np.array([0.8, 0.6, 0.0])  # tells the two sides of a wall apart
ALIKE = 2.0  # metres within which two moves between the same places are alike
_TRIES = 3  # of jumps that are alike, until one lands
_ON_TARGET = 0.6  # metres
_STARTS_AT_ONCE = 1500  # bounds the memory of their rays
# The player uses these as bots do.
_SHARED_LINKS = (LinkKind.MARKED, LinkKind.LADDER, LinkKind.LIFT, LinkKind.GLASS)


class _Starts(NamedTuple):
    """Places to try moves from, one row for each heading."""

    footing: Ints
    point: Floats  # (n, 3)
    heading: Floats  # (n, 3), level and of unit length
    walk: Floats  # metres to walk


class Explorer:
    def __init__(self, territory: Territory, bots: BotGround, progress: Report, most_ticks: int) -> None:
        self._most_ticks = most_ticks
        self._territory, self._bots, self._progress = territory, bots, progress
        self._body, self._ground, self._physics = territory.body, territory.ground, territory.physics
        self._walking = self._ground.with_links(self._ground.links[np.zeros(0, np.int64)])
        self._outside = Outside(territory, bots.islands)
        self._player = Player(self._physics, self._body, self._outside.abyss)
        self._footings = Footings(self._body.step)
        self._exits: list[Exit] = []
        self._opened = self._outside.islands.copy()  # islands whose edges need no more tries
        self._tries: Counter[tuple[int, ...]] = Counter()
        self._done = self._due = 0  # starts
        self._shown = 0.0
        edges = territory.level.navmesh.polygons.boundary
        length = float(np.linalg.norm(edges.end - edges.start, axis=1).sum())
        self._spacing = max(_RIM_SPACING, length / _MOST_RIM_STARTS)

    def explore(self) -> Reach:
        homes = [self._footings.at(point, island) for point, island in self._bots.homes]
        links = self._shared_links()
        seen, searched = 0, set[int]()
        while not self._is_spent:
            for start, end in links:
                if self._opened[start[1]] and not self._outside.islands[[start[1], end[1]]].any():
                    self._footings.moves.add((self._footings.at(*start), self._footings.at(*end)))
            if fresh := range(seen, len(self._footings)):
                seen = fresh.stop
                self._try(self._starts_from(fresh), thorough=False)
                continue
            # A place is called a trap only when every move from it has been tried.
            trapped = set(np.flatnonzero(self._reach(homes).trapped).tolist()) - searched
            if not trapped:
                break
            searched |= trapped
            astray = {footing for footing in trapped if self._footings.islands[footing] == NO_ISLAND}
            self._try(self._all_round(sorted(astray), _COMPASS), thorough=True)
            self._try(self._all_round(sorted(trapped - astray), _COMPASS[::2]), thorough=False)
        self._progress(_STAGE, 1.0)
        return self._reach(homes)

    @property
    def _is_spent(self) -> bool:
        return self._player.ticks >= self._most_ticks

    def _reach(self, homes: list[int]) -> Reach:
        return Reach(self._footings, homes, self._exits, self._outside, self._spacing, not self._is_spent)

    def _shared_links(self) -> list[tuple[tuple[Vec3, int], tuple[Vec3, int]]]:
        links = self._territory.level.all_links
        links = links[np.isin(links.kind, _SHARED_LINKS)]
        starts, ends = (
            zip(_points(p), self._islands_at(p).tolist(), strict=True) for p in (links.start, links.end)
        )
        return [(a, b) for a, b in zip(starts, ends, strict=True) if NO_ISLAND not in (a[1], b[1])]

    def _islands_at(self, points: Floats) -> Ints:
        polygons = self._ground.locate(points, self._bots.reach, self._territory.rise)[1]
        return np.where(polygons >= 0, self._ground.polygons.island[polygons], NO_ISLAND)

    def _starts_from(self, fresh: range) -> list[_Starts]:
        """Round each new footing that is off the navmesh, and along the edges of each new island."""
        islands = np.array(self._footings.islands[fresh.start : fresh.stop])
        new = np.zeros_like(self._opened)
        new[islands[islands != NO_ISLAND]] = True
        new &= ~self._opened
        self._opened |= new
        starts = self._all_round((np.flatnonzero(islands == NO_ISLAND) + fresh.start).tolist(), _COMPASS[::2])
        if not new.any():
            return starts
        rim = self._territory.rim_of(new[self._ground.polygons.island], self._spacing)
        islands = self._ground.polygons.island[rim.polygon]
        footings = np.array(list(map(self._footings.at, _points(rim.point), islands.tolist())), np.int64)
        turns = np.where(np.arange(len(footings)) % 2, _SLANT, -_SLANT)[:, None]
        slanted = rim.outward * np.cos(turns) + np.cross(UP, rim.outward) * np.sin(turns)
        walk = np.full(len(footings), _RIM_WALK)
        return [
            _Starts(footings, rim.point, rim.outward, walk),
            _Starts(footings, rim.point, slanted, walk),
            *starts,
        ]

    def _all_round(self, footings: list[int], headings: Floats) -> list[_Starts]:
        rows = np.repeat(np.array(footings, np.int64), len(headings))
        points = np.array([self._footings.points[row] for row in rows.tolist()]).reshape(-1, 3)
        return [_Starts(rows, points, np.tile(headings, (len(footings), 1)), np.full(len(rows), _CELL_WALK))]

    def _try(self, groups: list[_Starts], *, thorough: bool) -> None:
        self._due += sum(len(group.footing) for group in groups)
        for group in groups:
            for first in range(0, len(group.footing), _STARTS_AT_ONCE):
                if self._is_spent:
                    return
                rows = slice(first, first + _STARTS_AT_ONCE)
                starts = _Starts._make(column[rows] for column in group)
                self._record(self._walks(starts, thorough), jumped=False)
                self._record(self._jumps(starts, thorough), jumped=True)
                self._done += len(starts.footing)
                # How much is left is not known until it is found, so some of the bar is kept for it.
                self._shown = max(self._shown, self._done / (self._due + self._done / 2))
                self._progress(_STAGE, self._shown)

    def _walks(self, starts: _Starts, thorough: bool) -> list[tuple[int, Trail]]:
        """Every walk is made, but of the drops that are alike only one."""
        targets = starts.point + starts.heading * starts.walk[:, None]
        is_plain = self._walking.raycast_many(starts.point, targets) == 1
        is_plain &= self._islands_of(starts.footing) != NO_ISLAND
        rows = has_way_ahead(self._physics, self._body, starts.point, starts.heading) & ~is_plain
        footings, points, targets = starts.footing[rows], starts.point[rows], targets[rows]
        landings = ground_below(self._physics, targets + self._territory.waist)
        there = self._islands_at(landings)
        sides = starts.heading[rows] @ _DIAGONAL
        keys = _keys(self._islands_of(footings), there, points / ALIKE, landings[:, 2] / ALIKE, sides)
        trails = []
        for footing, start, target, key in zip(
            footings.tolist(), _points(points), _points(targets), keys, strict=True
        ):
            if not self._is_spent:
                trail = self._player.walk(start, target, drop=thorough or not self._tries[key])
                self._tries[key] += trail.flew
                trails.append((footing, trail))
        return trails

    def _jumps(self, starts: _Starts, thorough: bool) -> list[tuple[int, Trail]]:
        """Of the jumps that are alike, the shortest few are made until one lands."""
        rows, targets, is_ground = jump_targets(self._physics, self._body, starts.point, starts.heading)
        footings, points = starts.footing[rows], starts.point[rows]
        here, there = self._islands_of(footings), self._islands_at(targets)
        wanted = np.ones(len(rows), np.bool_)
        same = (here == there) & (here != NO_ISLAND)
        wanted[same] = self._saves_a_walk(points[same], targets[same])
        keys = _keys(here, there, points / ALIKE, targets / ALIKE)
        spans = np.linalg.norm((targets - points)[:, :2], axis=1)
        order = np.argsort(spans, kind="stable")
        astray = ((here == NO_ISLAND) | ~self._bots.islands[here]).tolist()
        ends, trails = list(zip(_points(points), _points(targets), strict=True)), []
        for row in order[wanted[order]].tolist():
            (start, target), key = ends[row], keys[row]
            if astray[row] and not thorough and self._is_known(target, int(there[row])):
                # From ground that is the player's alone, a jump to a known place matters only as a short cut.
                if there[row] == NO_ISLAND or not self._bots.islands[there[row]]:
                    continue
                key = (int(there[row]), *(math.floor(value / ALIKE / 2) for value in (*start, *target)))
            if self._is_spent or (self._tries[key] >= _TRIES and not thorough):
                continue
            trail = self._player.jump(start, target, onto=bool(is_ground[row]))
            landed = trail.flew and (
                trail.fell_out or _is_at(trail.footings[-1], target, bool(is_ground[row]))
            )
            self._tries[key] += _TRIES if landed else 1
            trails.append((int(footings[row]), trail))
        return trails

    def _islands_of(self, footings: Ints) -> Ints:
        return np.array([self._footings.islands[footing] for footing in footings.tolist()], np.int64)

    def _is_known(self, point: Vec3, island: int) -> bool:
        return self._footings.find(point) is not None if island == NO_ISLAND else bool(self._opened[island])

    def _saves_a_walk(self, starts: Floats, ends: Floats) -> Flags:
        walks = self._walking.paths(starts, ends)
        least = np.linalg.norm(ends - starts, axis=1) + self._territory.level.settings.bake.link_detour
        return np.asarray((walks.status != PathStatus.COMPLETE) | (walks.length > least))

    def _record(self, trails: list[tuple[int, Trail]], *, jumped: bool) -> None:
        """A trail is followed until it leaves the level."""
        points = np.array([point for _, trail in trails for point in trail.footings]).reshape(-1, 3)
        islands = self._islands_at(points)
        beyond = self._outside.beyond_bounds(points).tolist()
        outside = ((islands != NO_ISLAND) & self._outside.islands[islands]).tolist()
        island_list, first = islands.tolist(), 0
        for footing, trail in trails:
            way, how = [footing], Way.FALL if trail.fell_out else None
            for row, point in enumerate(trail.footings, first):
                if beyond[row] or outside[row]:
                    how = Way.BOUNDS if beyond[row] else Way.GROUND
                    break
                way.append(self._footings.at(point, island_list[row]))
            first += len(trail.footings)
            self._footings.moves.update((a, b) for a, b in pairwise(way) if a != b)
            if how:
                self._exits.append(Exit(how, way[-1], footing, trail.target, jumped))


def _points(array: Floats) -> list[Vec3]:
    return [(x, y, z) for x, y, z in array.tolist()]


def _keys(*columns: Ints | Floats) -> list[tuple[int, ...]]:
    return list(map(tuple, np.floor(np.column_stack(columns)).astype(np.int64).tolist()))


def _is_at(feet: Vec3, target: Vec3, is_ground: bool) -> bool:
    return (math.dist if is_ground else flat_distance)(feet, target) < _ON_TARGET
