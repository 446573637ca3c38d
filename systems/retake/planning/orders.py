"""Puts a site's orders together from its ways in and from the designer's overrides."""

import dataclasses
import math
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.errors import InputError, suggestion
from defilade.engine.level import Level
from defilade.engine.vectors import as_vec3
from defilade.systems.retake.planning.holds import HoldChooser, find_chokes
from defilade.systems.retake.planning.overrides import OrderOverride, SiteOverride
from defilade.systems.retake.planning.plan import Approach, Site, Way
from defilade.systems.retake.planning.sites import choose_start
from defilade.systems.retake.planning.walks import search, views
from defilade.systems.retake.planning.ways import SiteGround, as_way, find_paths, reversed_graph, way_through
from defilade.systems.settings.retake import PlanSettings

_START_RANGE = (7.0, 26.0)  # metres before the entrance at which first entries may wait
_SEEN_FROM_A_HOLD = 100.0  # metres further back that a start is worth, to be hidden from one more hold
_SAME_ENTRANCE = 4.0  # metres
_BLIND = 15.0  # metres further away that an entrance counts as, for a marked hold that cannot see it


def plan_site(level: Level, site: SiteOverride, settings: PlanSettings) -> Site:
    ground = SiteGround(level, site.position, choose_start(level, site.position, settings), settings)
    ways, overrides = _ways_and_overrides(ground, site, settings)
    _place_loose_chokes(ground, ways, overrides, site.chokes)
    spares = _place_loose_holds(level, ways, overrides, site.holds, settings)
    chokes = [
        tuple(override.chokes) or find_chokes(ground, way)
        for way, override in zip(ways, overrides, strict=True)
    ]

    chooser = HoldChooser(ground, ways, settings)
    for override, extra in zip(overrides, spares, strict=True):
        for place in filter(None, (override.aggressive, override.passive, *extra)):
            chooser.reserve(place)
    forward = [
        override.aggressive or chooser.aggressive(i, chokes[i][0]) for i, override in enumerate(overrides)
    ]
    back = [override.passive or chooser.passive(i, chokes[i][0]) for i, override in enumerate(overrides)]
    orders = tuple(
        Approach(
            overrides[i].name,
            tuple(level.tactical.regions[region].name for region in _regions(ground, way)),
            way,
            _start_of(level, way, [site.position, *forward, *back]),
            _metres_to_regions(ground, way, ways),
            chokes[i],
            forward[i],
            back[i],
            (*spares[i], *chooser.spares(i, chokes[i][0], [forward[i], back[i], *spares[i]])),
        )
        for i, way in enumerate(ways)
    )
    start = as_vec3(level.tactical.positions[ground.start])
    return Site(site.name, site.position, site.marked, start, ground.metres, orders, chooser.posts())


def _ways_and_overrides(
    ground: SiteGround, site: SiteOverride, settings: PlanSettings
) -> tuple[list[Way], list[OrderOverride]]:
    """The designer's ways replace the derived ones, unless those are kept. A later one wins."""
    overrides = list(
        {override.name.casefold(): override for override in site.orders if override.stops}.values()
    )
    ways = [way_through(ground, _outside(ground, override.stops)) for override in overrides]
    if site.keep_derived or not ways:
        derived = [as_way(ground, path) for path in find_paths(ground, settings)]
        derived = [
            way
            for way in derived
            if all(math.dist(way.entrance, own.entrance) > _SAME_ENTRANCE for own in ways)
        ]
        for way in derived:
            overrides.append(
                OrderOverride(_name(ground, way, derived, [override.name for override in overrides]), "")
            )
        ways += derived
    for amendment in (override for override in site.orders if not override.stops):
        names = [override.name for override in overrides]
        folded = [name.casefold() for name in names]
        if amendment.name.replace("_", " ").casefold() not in folded:
            raise InputError(
                f"{amendment.source} is not an order of that site.{suggestion(amendment.name, names)} "
                f"Give it regions, or name one of: {', '.join(names)}."
            )
        index = folded.index(amendment.name.replace("_", " ").casefold())
        overrides[index] = dataclasses.replace(amendment, name=names[index])
    return ways, overrides


def _outside(ground: SiteGround, stops: list[int]) -> list[int]:
    """A last stop that only names the site's own region would be a detour on the way to the bomb."""
    region = ground.tactical.regions[ground.tactical.region_of[ground.cell]]
    return stops[:-1] if stops[-1] == ground.tactical.cell_at(region.centre) else stops


def _regions(ground: SiteGround, way: Way) -> list[int]:
    """In order, leaving out those whose corner it only clips, and any that it steps into and back out of."""
    runs = [
        (region, len(list(run))) for region, run in groupby(ground.tactical.region_of[way.cells].tolist())
    ]
    kept = (region for i, (region, steps) in enumerate(runs) if steps > 1 or i in (0, len(runs) - 1))
    regions: list[int] = []
    for region in kept:
        regions = regions[: regions.index(region) + 1] if region in regions else [*regions, region]
    return regions


def _name(ground: SiteGround, way: Way, ways: Sequence[Way], taken: Sequence[str]) -> str:
    """After the last region before the site that no other way passes, or else the last."""
    passes = Counter(region for each in ways for region in set(_regions(ground, each)))
    regions = _regions(ground, way)
    region = min(regions[-2::-1] or regions, key=lambda each: passes[each])
    name = stem = ground.tactical.regions[region].name
    copies = 1
    while name.casefold() in map(str.casefold, taken):
        copies += 1
        name = f"{stem} {copies}"
    return name


def _metres_to_regions(ground: SiteGround, way: Way, ways: Sequence[Way]) -> Floats:
    tactical = ground.tactical
    common = set.intersection(*(set(_regions(ground, each)) for each in ways))
    own = [tactical.regions[region].cells for region in _regions(ground, way) if region not in common]
    return search(reversed_graph(tactical), np.concatenate(own) if own else way.cells[way.entry])[0]


def _start_of(level: Level, way: Way, holds: Sequence[Vec3]) -> int:
    before = way.remaining - way.remaining[way.entry]
    steps = np.flatnonzero((before >= _START_RANGE[0]) & (before <= _START_RANGE[1]))
    if not len(steps):
        return 0
    # A bot stops only roughly on its step, so the next must be hidden too.
    seen = views(level, way.points[steps], holds) | views(level, way.points[steps + 1], holds)
    return int(steps[(before[steps] + _SEEN_FROM_A_HOLD * seen.sum(axis=1)).argmin()])


def _place_loose_chokes(
    ground: SiteGround, ways: Sequence[Way], overrides: Sequence[OrderOverride], chokes: Sequence[Vec3]
) -> None:
    written = [bool(override.chokes) for override in overrides]
    cell_at = ground.tactical.cell_at
    for choke in sorted(chokes, key=lambda place: ground.metres[cell_at(place)]):
        nearest = int(np.argmin([way.metres_off[cell_at(choke)] for way in ways]))
        if not written[nearest]:
            overrides[nearest].chokes.append(choke)


def _place_loose_holds(
    level: Level,
    ways: Sequence[Way],
    overrides: Sequence[OrderOverride],
    holds: Sequence[tuple[Vec3, str]],
    settings: PlanSettings,
) -> list[list[Vec3]]:
    """Give each marked hold to the nearest entrance that it sees. Return each order's that were left over."""
    spares: list[list[Vec3]] = [[] for _ in ways]
    entrances = np.array([way.entrance for way in ways])
    for place, style in sorted(holds, key=lambda hold: not hold[1]):
        metres = np.linalg.norm(entrances - place, axis=1)
        index = int((metres + _BLIND * ~views(level, place, entrances)[0]).argmin())
        is_close = metres[index] < (settings.aggressive_range + settings.passive_range) / 2
        slot = style or ("aggressive" if is_close else "passive")
        if getattr(overrides[index], slot) is None:
            setattr(overrides[index], slot, place)
        else:
            spares[index].append(place)
    return spares
