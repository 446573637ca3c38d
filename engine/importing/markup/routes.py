"""Markers of several points: patrol routes and links, from curves, child Empties or numbered ones."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.errors import Problem, suggestion
from defilade.engine.importing.markup.names import natural_order, split_copy_number, words_of
from defilade.engine.importing.model import Marker
from defilade.engine.importing.outline import Item

_STOP_NUMBER = re.compile(r"(?:^|[-_. ])(\d+)$")
_LINK_END = re.compile(r"(?:^|[-_. ])(?:(start|from)|(end|to))$|[-_. ](?:(a|1)|(b|2))$", re.IGNORECASE)
_LOST_CURVE = "If it is a curve, export with the Defilade extension: a plain export loses its points."


class Places:
    """Finds the object or the point that a `to` property means."""

    def __init__(self, items: list[Item], scale: float) -> None:
        self._items, self._scale = items, scale
        self.used: set[Item] = set()

    @cached_property
    def _by_name(self) -> dict[str, Item]:
        return {key.casefold(): item for item in self._items for key in (item.name, item.path)}

    def position(self, to: Vec3 | str, asker: Item, problems: list[Problem]) -> Vec3 | None:
        if not isinstance(to, str):
            return _scaled(to, self._scale)
        if (target := self._by_name.get(to.casefold())) is None:
            hint = suggestion(to, (other.name for other in self._items))
            problems.append(asker.warning(f'leads to "{to}", but no object has that name.{hint}'))
            return None
        self.used.add(target)
        return target.position


def join_patrols(markers: dict[Item, Marker], scale: float, problems: list[Problem]) -> list[Marker]:
    routes: list[Marker] = []
    loose: dict[tuple[str, str | None], list[Item]] = {}
    for item, marker in markers.items():
        if points := _drawn_points(item, scale):
            routes.append(_route(item, marker, points, [item] * len(points)))
        elif stops := _child_points(item):
            routes.append(_route(item, marker, [stop.position for stop in stops], stops))
        else:
            loose.setdefault((_folded(_STOP_NUMBER.sub("", marker.label)), marker.team), []).append(item)
    for stops in loose.values():
        stops.sort(key=lambda stop: _stop_order(stop, markers[stop].label))
        first = markers[stops[0]]
        first = replace(first, label=_STOP_NUMBER.sub("", first.label))
        routes.append(_route(stops[0], first, [stop.position for stop in stops], stops))
        if len(stops) == 1 and first.kind == "patrol":
            problems.append(
                stops[0].warning(f"is a patrol of one stop. Duplicate it for more. {_LOST_CURVE}")
            )
    return routes


def join_links(
    markers: dict[Item, Marker], items: list[Item], scale: float, problems: list[Problem]
) -> list[Marker]:
    links: list[Marker] = []
    loose: dict[str, list[Item]] = {}
    places = Places(items, scale)
    for item, marker in markers.items():
        ends = _drawn_points(item, scale) or [child.position for child in _child_points(item)]
        if to := item.markup.values.get("to"):
            if (end := places.position(to, item, problems)) is None:
                continue
            ends = [end]
        if ends:
            links.append(replace(marker, points=(ends[0] if len(ends) > 1 else item.position, ends[-1])))
        else:
            loose.setdefault(_folded(_LINK_END.sub("", marker.label)), []).append(item)
    for group in loose.values():
        links += _paired([item for item in group if item not in places.used], markers, problems)
    return links


def _paired(ends: list[Item], markers: dict[Item, Marker], problems: list[Problem]) -> list[Marker]:
    """Pair "link_x_start" with "link_x_end", or "link_x" with its copy."""
    ends.sort(key=lambda end: (split_copy_number(end.name)[1], _is_far_end(markers[end].label)))
    if len(ends) % 2:
        cure = f"Give it a child Empty at the other end. {_LOST_CURVE}"
        problems.append(ends[-1].warning(f"is a link with only one end, and is ignored. {cure}"))
    return [
        replace(
            markers[start],
            label=_LINK_END.sub("", markers[start].label),
            points=(start.position, end.position),
            options={**markers[end].options, **markers[start].options},
        )
        for start, end in zip(ends[::2], ends[1::2], strict=False)
    ]


def _folded(label: str) -> str:
    return "_".join(words_of(label.casefold()))


def _is_far_end(label: str) -> bool:
    found = _LINK_END.search(label)
    return bool(found and (found[2] or found[4]))


def _route(owner: Item, marker: Marker, points: list[Vec3], stops: list[Item]) -> Marker:
    listed = owner.markup.values.get("waits", ())
    waits = [listed[i] if i < len(listed) else stop.value("wait", 0.0) for i, stop in enumerate(stops)]
    return replace(marker, position=points[0], points=tuple(points), waits=tuple(waits))


def _drawn_points(item: Item, scale: float) -> list[Vec3]:
    values = item.markup.values
    if "defilade_points" in values:
        placed = np.array(values["defilade_points"]) @ item.world[:3, :3].T + item.world[:3, 3]
        return [(x, y, z) for x, y, z in placed.tolist()]
    return [_scaled(point, scale) for point in values.get("points", ())]


def _scaled(point: Vec3, scale: float) -> Vec3:
    return point[0] * scale, point[1] * scale, point[2] * scale


def _child_points(item: Item) -> list[Item]:
    empties = [child for child in item.descendants() if not child.holds_meshes and not child.source.is_device]
    return sorted(empties, key=_child_order)


def _child_order(child: Item) -> tuple[Any, ...]:
    is_last = "end" in words_of(child.name.casefold())  # "end" sorts before "start"
    return _stated_order(child), child.path.count("/"), is_last, natural_order(child.name)


def _stated_order(item: Item) -> float:
    return float(item.markup.values.get("order", np.inf))


def _stop_order(stop: Item, label: str) -> tuple[Any, ...]:
    number = _STOP_NUMBER.search(label)
    return _stated_order(stop), int(number[1]) if number else 0, split_copy_number(stop.name)[1]
