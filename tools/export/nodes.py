"""An export as glTF nodes. Every position is a node's, so that importers turn it to their own axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from defilade.engine.debug_draw import GREEN, ORANGE, PURPLE, SKY, Colour
from defilade.engine.importing import GlbNode
from defilade.engine.vectors import as_vec3, yaw_towards

_ORIGIN = (0.0, 0.0, 0.0)
_GROUND_OPACITY = 0.6


def scene_nodes(document: Mapping[str, Any]) -> list[GlbNode]:
    navmesh = document["navmesh"]
    groups = {
        "Links": [_link(index, link) for index, link in enumerate(navmesh["links"])],
        "Doors": [_door(index, door) for index, door in enumerate(document["doors"])],
        "Ladders": [_facing(f"Ladder{index}", ladder) for index, ladder in enumerate(document["ladders"])],
        "Lifts": [_lift(index, lift) for index, lift in enumerate(document["lifts"])],
        "CoverSpots": [_spot(spot) for spot in document["cover_spots"]],
        "Regions": [_region(region) for region in document["regions"]],
        "Chokes": [_place(f"Choke{index}", choke) for index, choke in enumerate(document["chokes"])],
        "Sites": [_site(index, site) for index, site in enumerate(document["sites"])],
    }
    # Godot makes a navigation mesh of a node whose name has this ending.
    ground = GlbNode(
        "Ground-navmesh", navmesh["vertices"], navmesh["triangles"], colour=(*SKY, _GROUND_OPACITY)
    )
    return [ground, *(GlbNode(name, children=nodes) for name, nodes in groups.items())]


def _link(index: int, link: Mapping[str, Any]) -> GlbNode:
    start, end = link["start"], link["end"]
    return _line(f"Link{index}", [start, end], ORANGE, _only(link, "kind"), _empties(Start=start, End=end))


def _door(index: int, door: Mapping[str, Any]) -> GlbNode:
    places = {"Open": np.add(door["position"], door["slide"])} if door["slide"] else {"Hinge": door["hinge"]}
    return _facing(f"Door{index}", _without(door, "hinge", "slide"), **places)


def _lift(index: int, lift: Mapping[str, Any]) -> GlbNode:
    places = _numbered("Stop", lift["stops"]) | _numbered("Step", lift["path"])
    return _facing(f"Lift{index}", _without(lift, "stops", "path"), **places)


def _spot(spot: Mapping[str, Any]) -> GlbNode:
    places = {f"Fire{side.title()}": feet for side, feet in spot["fire"].items()}
    return _facing(f"Spot{spot['id']}", _without(spot, "fire"), **places)


def _facing(name: str, entry: Mapping[str, Any], **places: Any) -> GlbNode:
    """An empty at the entry's position that faces along its normal, with a child at each of `places`."""
    nx, ny, _ = normal = as_vec3(entry["normal"])
    to_local = np.array([[ny, nx, 0], [-nx, ny, 0], [0, 0, 1]])
    local = {child: np.subtract(place, entry["position"]) @ to_local for child, place in places.items()}
    return GlbNode(
        name,
        position=as_vec3(entry["position"]),
        yaw=yaw_towards(_ORIGIN, normal),
        properties=_without(entry, "position", "normal"),
        children=_empties(**local),
    )


def _region(region: Mapping[str, Any]) -> GlbNode:
    points = np.reshape(region["points"], (-1, 3)) - region["centre"]
    return GlbNode(
        f"Region{region['id']}",
        points,
        np.arange(len(points))[:, None],
        as_vec3(region["centre"]),
        colour=(*GREEN, 1.0),
        properties=_without(region, "centre", "points"),
    )


def _site(index: int, site: Mapping[str, Any]) -> GlbNode:
    # Numbered, not named: importers act on endings such as "-col", and refuse some characters.
    places = _empties(Bomb=site["position"], AttackersStart=site["attackers_start"])
    orders = [_order(number, order) for number, order in enumerate(site["orders"])]
    return GlbNode(f"Site{index}", properties=_only(site, "name", "marked"), children=[*places, *orders])


def _order(index: int, order: Mapping[str, Any]) -> GlbNode:
    places = {key.title(): order[key] for key in ("start", "entrance", "aggressive", "passive")}
    for key, name in (("chokes", "Choke"), ("spares", "Spare"), ("path", "Step")):
        places |= _numbered(name, order[key])
    properties = _only(order, "name", "regions", "length")
    throws = [_throw(number, throw) for number, throw in enumerate(order["throws"])]
    return _line(f"Order{index}", order["path"], PURPLE, properties, [*_empties(**places), *throws])


def _throw(index: int, throw: Mapping[str, Any]) -> GlbNode:
    ends = _empties(From=throw["from"], To=throw["to"])
    return GlbNode(f"Throw{index}", properties=_without(throw, "from", "to"), children=ends)


def _numbered(name: str, points: Sequence[Any]) -> dict[str, Any]:
    return {f"{name}{number}": point for number, point in enumerate(points)}


def _empties(**places: Any) -> list[GlbNode]:
    return [GlbNode(name, position=as_vec3(place)) for name, place in places.items()]


def _only(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: entry[key] for key in keys}


def _place(name: str, entry: Mapping[str, Any]) -> GlbNode:
    return GlbNode(name, position=as_vec3(entry["position"]), properties=_without(entry, "position"))


def _line(
    name: str,
    points: Sequence[Any],
    colour: Colour,
    properties: Mapping[str, Any],
    children: Sequence[GlbNode],
) -> GlbNode:
    segments = [(index, index + 1) for index in range(len(points) - 1)]
    return GlbNode(name, points, segments, colour=(*colour, 1.0), properties=properties, children=children)


def _without(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys and value is not None}
