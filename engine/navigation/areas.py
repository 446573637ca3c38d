"""Named kinds of ground and of link, and what a metre of each costs a path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from defilade.engine.errors import InputError, UnplayableLevel
from defilade.engine.importing.model import Marker, Part
from defilade.engine.navigation import _native

__all__ = ["BUILT_IN_COSTS", "Areas", "marker_area"]

PLAIN = "ground"
LINK_COSTS = {  # in the order of LinkKind
    "jump_up": 8.0, "drop": 3.0, "gap": 4.0, "link": 1.5,
    "vault": 4.0, "ladder": 3.0, "lift": 6.0, "glass": 14.0,
}  # fmt: skip
BUILT_IN_COSTS = {"crouch": 2.5, **LINK_COSTS}
CHEAPEST = 0.01
DEAREST = 1e4  # also what ground of infinite cost gets: it is crossed only when there is no other way
FORBIDDEN = 1e6  # for crouching or a kind of link; settings cannot say infinity
FERRY_SHARE = 0.4  # of a lift's cost, for one that goes across: its wait is spread over more metres
AREA_IDS = 64
_ALSO_GROUND = {"vault", "ladder", "lift", "glass"}  # a level may give ground these names too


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
        for name, cost in overrides.items():
            if not cost > 0:
                raise InputError(f'The cost of area "{name}" is {cost}. Give a number above 0.')
        given = {name.casefold(): cost for name, cost in overrides.items()}
        own = dict(zip(self.names, self.costs, strict=True))
        # Ground called "glass" or "lift" says nothing of what such links cost.
        costs = BUILT_IN_COSTS | {name: own[name] for name in own.keys() - _ALSO_GROUND} | given
        table = [1.0] * AREA_IDS
        forbidden = _native.CROUCH_FLAG if costs["crouch"] >= FORBIDDEN else 0
        for area, name in enumerate(self.names, _native.PLAIN_AREA):
            table[area] = given.get(name, own[name])
            table[area + _native.CROUCH_OFFSET] = max(table[area], CHEAPEST) * costs["crouch"]
        for kind, name in enumerate(LINK_COSTS):
            table[_native.FIRST_LINK_AREA + kind] = costs[name]
            if costs[name] >= FORBIDDEN:
                forbidden |= _native.FIRST_LINK_FLAG << kind
        table[_native.FERRY_AREA] = max(costs["lift"] * FERRY_SHARE, min(costs["lift"], 1.0))
        table = [min(max(cost, CHEAPEST), DEAREST) for cost in table]
        # Detour's search takes a metre to cost at least 1, and overlooks ground that costs less.
        return _native.Filter([cost / min(table) for cost in table], forbidden)
