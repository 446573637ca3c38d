"""Puts a site's orders together from its ways in and from the designer's overrides."""

import dataclasses
import math
from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.errors import InputError, suggestion
from defilade.engine.level import Level
from defilade.engine.vectors import as_vec3
from defilade.systems.retake.planning.entrances import find_doors, share_edge
from defilade.systems.retake.planning.holds import HoldChooser, find_chokes
from defilade.systems.retake.planning.overrides import OrderOverride, SiteOverride
from defilade.systems.retake.planning.plan import Approach, Site, Way
from defilade.systems.retake.planning.sites import choose_start
from defilade.systems.retake.planning.walks import reversed_graph, search, views
from defilade.systems.retake.planning.ways import SiteGround, joining, start_of, way_through, ways_by
from defilade.systems.settings.retake import PlanSettings

_NAMING_RANGE = 20.0  # metres before its entrance, within which a region can give an order its name
_COMPASS = ("East", "North", "West", "South")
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
    for i, override in enumerate(overrides):
        if not (override.aggressive or override.passive):  # in a cramped corner, the second may be the nearer
            forward[i], back[i] = sorted((forward[i], back[i]), key=partial(math.dist, chokes[i][0]))
    entrances = share_edge(ground, [way.cells.item(way.entry) for way in ways])
    orders = tuple(
        Approach(
            overrides[i].name,
            tuple(level.tactical.regions[region].name for region in _regions(ground, way)),
            way,
            start_of(level, way, [site.position, *forward, *back], ground.exposure),
            _metres_to_regions(ground, way, ways),
            chokes[i],
            forward[i],
            back[i],
            (*spares[i], *chooser.spares(i, chokes[i][0], [forward[i], back[i], *spares[i]])),
            entrances[i],
            tuple(map(as_vec3, level.tactical.positions[entrances[i]])),
            *joining(ground, way),
            marked=tuple(filter(None, (overrides[i].aggressive, overrides[i].passive, *spares[i]))),
        )
        for i, way in enumerate(ways)
    )
    start = as_vec3(level.tactical.positions[ground.start])
    return Site(
        site.name,
        site.position,
        site.marked,
        start,
        ground.metres,
        orders,
        chooser.posts(),
        ground.inside,
        ground.exposure,
    )


def _ways_and_overrides(
    ground: SiteGround, site: SiteOverride, settings: PlanSettings
) -> tuple[list[Way], list[OrderOverride]]:
    """The designer's ways replace the derived ones, unless those are kept. A later one wins."""
    overrides = list(
        {override.name.casefold(): override for override in site.orders if override.stops}.values()
    )
    ways = [way_through(ground, _outside(ground, override.stops)) for override in overrides]
    if site.keep_derived or not ways:
        derived = ways_by(ground, find_doors(ground, settings))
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


def _last_regions(ground: SiteGround, way: Way) -> list[int]:
    """Those just before the entrance, and then any between it and the bomb's, the nearest to it first."""
    region_of = ground.tactical.region_of
    passed = set(_regions(ground, way)) - {region_of[ground.cell]}
    near = way.remaining[: way.entry + 1] <= way.remaining[way.entry] + _NAMING_RANGE
    cells = np.append(way.cells[: way.entry + 1][near][::-1], way.cells[way.entry :])
    regions = [region for region in dict.fromkeys(region_of[cells].tolist()) if region in passed]
    return regions or [region_of.item(way.cells[way.entry])]


def _name(ground: SiteGround, way: Way, ways: Sequence[Way], taken: Sequence[str]) -> str:
    """After the region that it enters from. If others do too, one that is its own, or else with its side."""
    own, others = (
        _last_regions(ground, way),
        [_last_regions(ground, each) for each in ways if each is not way],
    )
    rivals = {regions[0] for regions in others}
    region = own[0]
    if region in rivals:
        region = next((each for each in own if not any(each in regions for regions in others)), region)
    name = stem = ground.tactical.regions[region].name
    if name.casefold() in map(str.casefold, taken):
        x, y, _ = np.subtract(way.entrance, ground.bomb)
        name = stem = f"{stem} {_COMPASS[round(math.atan2(y, x) / (math.pi / 2))]}"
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
