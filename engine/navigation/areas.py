"""Named kinds of ground and of link, and what a metre of each costs a path."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from defilade.engine.errors import InputError, UnplayableLevel
from defilade.engine.importing.model import Marker, Part
from defilade.engine.navigation import _native

__all__ = ["BUILT_IN_COSTS", "Areas", "marker_area"]

PLAIN = "ground"
LINK_AREAS = ("jump_up", "drop", "gap", "link")  # in the order of LinkKind
BUILT_IN_COSTS = {"crouch": 2.5, "jump_up": 8.0, "drop": 3.0, "gap": 4.0, "link": 1.5}
CHEAPEST = 0.01
DEAREST = 1e4  # also what ground of infinite cost gets: it is crossed only when there is no other way
AREA_IDS = 64


def marker_area(marker: Marker) -> str:
    return (marker.label or f"cost {marker.options.get('cost', 1.0):g}").casefold()


@dataclass(frozen=True, slots=True)
class Areas:
    names: tuple[str, ...] = (PLAIN,)
    costs: tuple[float, ...] = (1.0,)  # as the level gives them

    @classmethod
    def of(
        cls, parts: Sequence[Part], markers: Sequence[Marker], given: Mapping[str, float] | None = None
    ) -> "Areas":
        """`given` has the costs that meshes and materials state. A marker's own cost comes first."""
        costs = {part.surface.area.casefold(): 1.0 for part in parts if part.surface.area}
        costs |= {name.casefold(): cost for name, cost in (given or {}).items() if name.casefold() in costs}
        for marker in markers:
            if marker.kind == "area":
                name = marker_area(marker)
                costs[name] = float(marker.options.get("cost", costs.get(name, 1.0)))
        names = (PLAIN, *sorted(costs.keys() - {PLAIN}))
        if len(names) > _native.NAMED_AREAS:
            raise UnplayableLevel(
                f"The level names {len(names) - 1} navigation areas, and the limit is "
                f"{_native.NAMED_AREAS - 1}. Give areas that cost the same one name."
            )
        return cls(names, tuple(costs.get(name, 1.0) for name in names))

    def id_of(self, name: str) -> int:
        return _native.PLAIN_AREA + self.names.index(name.casefold() or PLAIN)

    def filter(self, overrides: Mapping[str, float]) -> _native.Filter:
        """Areas that this level lacks are ignored, so that one kind of bot serves on every level."""
        costs = BUILT_IN_COSTS | dict(zip(self.names, self.costs, strict=True))
        for name, cost in overrides.items():
            if not cost > 0:
                raise InputError(f'The cost of area "{name}" is {cost}. Give a number above 0.')
            costs[name.casefold()] = cost
        table = [1.0] * AREA_IDS
        forbidden = _native.CROUCH_FLAG if math.isinf(costs["crouch"]) else 0
        for area, name in enumerate(self.names, _native.PLAIN_AREA):
            table[area] = costs[name]
            table[area + _native.CROUCH_OFFSET] = max(costs[name], CHEAPEST) * costs["crouch"]
        for kind, name in enumerate(LINK_AREAS):
            table[_native.FIRST_LINK_AREA + kind] = costs[name]
            if math.isinf(costs[name]):
                forbidden |= _native.FIRST_LINK_FLAG << kind
        return _native.Filter([min(max(cost, CHEAPEST), DEAREST) for cost in table], forbidden)
