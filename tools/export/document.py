"""A baked level as plain data. docs/export.md describes every field."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from defilade.engine.importing.fixtures import Doorway, Lift
from defilade.engine.level import Level
from defilade.engine.navigation import LinkKind, NavMesh
from defilade.engine.plain_data import fields_of
from defilade.engine.tactical import FireSide, TacticalMap
from defilade.engine.triangles import face_normals
from defilade.engine.upright_box import UprightBox
from defilade.systems.retake.planning import RetakePlan
from defilade.systems.retake.planning.throws import listed_throws
from defilade.systems.settings.squad import UtilitySettings

EXPORT_FORMAT = 1
_DECIMALS = 3  # millimetres


def describe_level(
    level: Level, plan: RetakePlan | None = None, utility: UtilitySettings | None = None
) -> dict[str, Any]:
    """The sites and their orders come from `plan`, which `plan_retake(level)` makes."""
    fixtures = level.imported.fixtures
    return {
        "format": EXPORT_FORMAT,
        "level": {"name": level.name, "scale": level.imported.scale, "bounds": _rounded(level.bounds)},
        "body": fields_of(level.settings.body),
        "navmesh": _navmesh(level.navmesh),
        "doors": [_door(door) for door in fixtures.doors],
        "ladders": [{"node": ladder.path, **_box(ladder.box)} for ladder in fixtures.ladders],
        "lifts": [_lift(lift) for lift in fixtures.lifts],
        "cover_spots": _cover_spots(level),
        "regions": _regions(level.tactical),
        "chokes": _chokes(level.tactical),
        "sites": _sites(level, plan, utility or UtilitySettings()) if plan else [],
    }


def _sites(level: Level, plan: RetakePlan, utility: UtilitySettings) -> list[dict[str, Any]]:
    sites: list[dict[str, Any]] = plan.as_data()["sites"]
    for site, described in zip(plan.sites.values(), sites, strict=True):
        for order, entry in zip(site.orders, described["orders"], strict=True):
            entry["throws"] = listed_throws(level, site, order, utility)
    return sites


def _rounded(numbers: ArrayLike) -> Any:
    """A float, or nested lists of them."""
    return (np.round(np.asarray(numbers, np.float64), _DECIMALS) + 0.0).tolist()  # adding 0 mends -0.0


def _navmesh(navmesh: NavMesh) -> dict[str, Any]:
    corners, owners = navmesh.triangles()
    vertices, indices = np.unique(np.reshape(_rounded(corners), (-1, 3)), axis=0, return_inverse=True)
    triangles = indices.reshape(-1, 3)
    upward = face_normals(vertices[triangles])[:, 2]
    triangles[upward < 0] = triangles[upward < 0, ::-1]
    kept = upward != 0  # rounding flattens slivers
    links, polygons, owners = navmesh.links, navmesh.polygons, owners[kept]
    ends = zip(_rounded(links.start), _rounded(links.end), links.kind.tolist(), strict=True)
    return {
        "vertices": vertices.tolist(),
        "triangles": triangles[kept].tolist(),
        "crouch": polygons.crouch[owners].tolist(),
        "area": polygons.area[owners].tolist(),
        "area_names": list(navmesh.areas.names),
        "links": [{"start": a, "end": b, "kind": LinkKind(kind).name.lower()} for a, b, kind in ends],
    }


def _box(box: UprightBox) -> dict[str, Any]:
    return {
        "position": _rounded(box.at(0, 0, box.bottom)),
        "normal": _rounded([-box.axis_y, box.axis_x, 0]),
        "size": _rounded([2 * box.half_length, 2 * box.half_width, box.top - box.bottom]),
    }


def _door(door: Doorway) -> dict[str, Any]:
    return {
        "node": door.path,
        **_box(door.leaf),
        "hinge": None if door.slide else _rounded(door.hinge),
        "slide": _rounded(door.slide) if door.slide else None,
        "locked": door.locked,
    }


def _lift(lift: Lift) -> dict[str, Any]:
    floor = np.array(lift.box.at(0, 0, lift.deck))
    return {
        "node": lift.path,
        **_box(lift.box),
        "stops": [_rounded(floor + stop) for stop in lift.stops],
        "times": _rounded(lift.times),
        "path": _rounded(floor + lift.offsets),
    }


def _cover_spots(level: Level) -> list[dict[str, Any]]:
    cover, paths = level.cover, level.imported.scene.paths()
    return [
        {
            "id": spot,
            "position": _rounded(cover.position[spot]),
            "normal": _rounded([*cover.normal[spot], 0.0]),
            "high": bool(cover.high[spot]),
            "weight": _rounded(cover.weight[spot]),
            "protection": _rounded(cover.protection[spot]),
            "concealment": _rounded(cover.concealment[spot]),
            "fire": _fire_positions(cover.fire[spot]),
            "region": int(level.tactical.region_of[cover.cell[spot]]),
            "obstacle": paths[cover.node[spot]] if cover.node[spot] >= 0 else None,
        }
        for spot in np.flatnonzero(cover.active).tolist()
    ]


def _fire_positions(feet: ArrayLike) -> dict[str, Any]:
    places = zip(FireSide, np.asarray(feet), strict=True)
    return {side.name.lower(): _rounded(place) for side, place in places if np.isfinite(place).all()}


def _regions(tactical: TacticalMap) -> list[dict[str, Any]]:
    return [
        {
            "id": index,
            "name": region.name,
            "kind": region.kind,
            "marked": bool(region.marked),
            "centre": _rounded(region.centre),
            "size": _rounded(tactical.areas[region.cells].sum()),
            "neighbours": [int(other) for other in region.neighbours],
            "points": _rounded(tactical.positions[region.cells]),
        }
        for index, region in enumerate(tactical.regions)
    ]


def _chokes(tactical: TacticalMap) -> list[dict[str, Any]]:
    return [
        {
            "regions": [int(region) for region in choke.regions],
            "position": _rounded(choke.position),
            "width": _rounded(choke.width),
            "one_way": bool(choke.one_way),
            "link": bool(choke.link),
        }
        for choke in tactical.chokes
    ]
