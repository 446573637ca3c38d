"""Chooses bomb sites and the attackers' start, on a level that does not mark them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from defilade.components.teams import ATTACKERS, DEFENDERS
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.level import Level
from defilade.engine.vectors import as_vec3
from defilade.systems.retake.planning.entrances import find_doors
from defilade.systems.retake.planning.walks import search, spread_out, views
from defilade.systems.retake.planning.ways import SiteGround
from defilade.systems.settings.retake import PlanSettings

_CANDIDATES = (5, 14)  # sites that are looked at closely: each look costs more on a larger level
_CELLS_SEARCHED = 120_000  # by all the looks together
_STARTS = 4  # for each of them
_ROOM = 3.0  # metres of free view all round that a bomb or a spawn area likes
_COVER_RANGE = 9.0  # metres
_ENOUGH_COVER = 16  # spots
_FAR_SHARE = 0.8  # of the longest walk to a site, at which attackers start on a small level
_TOWARDS_BLUE = 0.8  # of the walk between two bases, at which the sites of a whole round lie from red's
_SITES_APART = 0.5  # of the approach
_PACKING = 0.7  # of the spacing at which the candidates would cover the level evenly
_ENOUGH_WAYS = 3
_FAIR_DETOUR = 45.0  # metres, with exposure counted in, beyond the shortest way, at which a way is no use
_LOOKOUTS = 12  # cells of a site, from which a start should be hidden

# What makes a good site, beside 1 for each fair way in.
_HIDDEN_START = 4.0
_FULL_APPROACH = 4.0
_COVERED = 1.0
_DEFENDERS_FIRST = 6.0


def marked_start(level: Level, team: str) -> int | None:
    """The cell of the team's most central spawn marker."""
    spawns = (m.position for m in level.markers if m.kind == "spawn" and m.team == team)
    places = np.array([ground for place in spawns if (ground := level.navmesh.nearest(place))])
    if not len(places):
        return None
    return level.tactical.cell_at(places[np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()])


def choose_start(level: Level, bomb: Vec3, settings: PlanSettings) -> int:
    return _best_start(level, bomb, marked_start(level, ATTACKERS), settings)[1]


def choose_sites(level: Level, settings: PlanSettings, bases: tuple[int, int] | None = None) -> list[Vec3]:
    """Places with room for a bomb, cover round them and several ways in, a fair walk from the attackers."""
    tactical = level.tactical
    red, blue = bases or (marked_start(level, ATTACKERS), marked_start(level, DEFENDERS))
    if bases and math.isfinite(apart := tactical.distance(*bases)):
        settings = replace(settings, approach=max(_TOWARDS_BLUE * apart, 1.0))
    usable = np.flatnonzero(tactical.usable)
    promise = _roominess(level)[usable]
    if red is not None:
        walk = tactical.distances_from(red)[usable]
        promise += _FULL_APPROACH * _near(walk, _approach(walk, settings))
    if blue is not None:
        walk = tactical.distances_from(blue)[usable]
        promise -= _DEFENDERS_FIRST * np.minimum(walk / settings.approach, 1)
    # On a vast and mostly empty level, only the built-up part is worth a close look.
    furnished = search(tactical.graph, level.cover.cell, _COVER_RANGE)[0] if len(level.cover) else np.inf
    promise += _COVERED * np.broadcast_to(np.isfinite(furnished), len(tactical))[usable]
    count = max(int(np.clip(_CELLS_SEARCHED // len(usable), *_CANDIDATES)), settings.sites)
    apart = min(np.sqrt(tactical.areas[usable].sum() / count) * _PACKING, settings.approach * _SITES_APART)
    cells = usable[spread_out(tactical.positions[usable], promise, apart, count)]
    places = tactical.positions[cells]
    merit = np.array([_site_merit(level, as_vec3(place), red, blue, settings) for place in places])
    width = float(np.linalg.norm(np.ptp(places, axis=0)))
    best = spread_out(
        places, merit, _SITES_APART * min(settings.approach, width * _FAR_SHARE), settings.sites
    )
    return sorted(as_vec3(places[index]) for index in best)


def _site_merit(level: Level, bomb: Vec3, red: int | None, blue: int | None, settings: PlanSettings) -> float:
    merit, start = _best_start(level, bomb, red, settings)
    merit += _COVERED * min(len(level.cover.near(bomb, _COVER_RANGE)) / _ENOUGH_COVER, 1)
    if blue is not None:
        metres = level.tactical.distances_to(level.tactical.cell_at(bomb))
        if np.isfinite(metres[[blue, start]]).any():
            merit -= _DEFENDERS_FIRST * float(min(metres[blue] / max(metres[start], 1.0), 1))
    return merit


def _best_start(level: Level, bomb: Vec3, marked: int | None, settings: PlanSettings) -> tuple[float, int]:
    tactical = level.tactical
    starts: Sequence[int] = [] if marked is None else [marked]
    if not starts:
        usable = np.flatnonzero(tactical.usable)
        walk = tactical.distances_to(tactical.cell_at(bomb))[usable]
        wanted = _approach(walk, settings)
        promise = _FULL_APPROACH * _near(walk, wanted) + _roominess(level)[usable] / _FULL_APPROACH
        starts = usable[spread_out(tactical.positions[usable], promise, wanted / 4, _STARTS)].tolist()
    return max((_start_merit(SiteGround(level, bomb, start, settings), settings), start) for start in starts)


def _start_merit(ground: SiteGround, settings: PlanSettings) -> float:
    tactical = ground.tactical
    lengths = np.array(list(find_doors(ground, settings).values()))
    if np.isinf(lengths).all():  # no way leads from that start
        return 0.0
    fair = np.maximum(1 - (np.sort(lengths)[:_ENOUGH_WAYS] - lengths.min()) / _FAIR_DETOUR, 0)
    site = tactical.positions[ground.inside]
    lookouts = site[:: max(len(site) // _LOOKOUTS, 1)]
    area = tactical.positions[tactical.cells_near(tactical.positions[ground.start], _ROOM)]
    seen = views(ground.level, lookouts, area).any(axis=0).mean()
    approach = min(float(ground.metres[ground.start]) / settings.approach, 1)
    return float(np.sqrt(fair).sum() + _HIDDEN_START * (1 - seen) + _FULL_APPROACH * approach)


def _approach(walks: Floats, settings: PlanSettings) -> float:
    return max(min(settings.approach, _FAR_SHARE * float(walks[np.isfinite(walks)].max(initial=0))), 1.0)


def _near(metres: Floats, wanted: float) -> Floats:
    """1 at the wanted distance, falling to 0 at none and at twice as far."""
    return np.maximum(1 - np.abs(metres - wanted) / wanted, 0)


def _roominess(level: Level) -> Floats:
    """Of every cell, from 0 to 2: free view all round, and ground all round."""
    tactical = level.tactical
    view = np.minimum(tactical.sightlines, _ROOM).mean(axis=1) / _ROOM
    ground = np.asarray(tactical.graph.astype(np.bool_) @ tactical.areas) / (8 * tactical.cell_size**2)
    roominess: Floats = view + np.minimum(ground, 1)
    return roominess
