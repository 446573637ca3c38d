"""The cover spots of a level, and how they follow props."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.physics import Layer
from defilade.engine.tactical.batches import raised
from defilade.engine.tactical.cover.probe import Probe, Stances
from defilade.engine.tactical.layers import TACTICAL_FORMAT, check_format
from defilade.engine.tactical.point_index import PointIndex
from defilade.engine.tactical.props import disturbed_boxes
from defilade.engine.tactical.tactical_map import TacticalMap

__all__ = ["COLUMNS", "CoverSpots"]

IN_PLACE = (0.0, 0.0, 0.0)
NUDGE = 0.2  # metres that a spot may move to stay on a navmesh that has been baked again


@dataclass(frozen=True, eq=False)
class CoverSpots:
    """Parallel arrays, to be treated as read-only. A spot's index is its id, whatever happens to props."""

    position: Floats  # (n, 3): feet, on the navmesh
    normal: Floats  # (n, 2): of length 1, from the spot towards the obstacle
    gap: Floats  # metres from there to the obstacle
    high: Flags  # hides a standing body, not only a crouched one
    fire: (
        Floats  # (n, 3, 3): feet to fire from, standing, for each FireSide; NaN where there is no such place
    )
    weight: Floats  # from 0, never to be used, to 1, safe
    protection: Floats  # share of a shot that is stopped
    concealment: Floats  # share of sight that is stopped
    node: Ints  # of the obstacle, or -1
    marked: Flags  # placed by a marker
    active: Flags
    cell: Ints
    props: Mapping[int, Vec3 | None] = field(default_factory=dict)  # as these spots have them

    def __len__(self) -> int:
        return len(self.position)

    def near(self, point: Vec3 | Floats, radius: float) -> Ints:
        """The active spots within a straight distance, in rising order."""
        return self._index.near(point, radius)

    def shifted(self, props: Mapping[int, Vec3 | None]) -> "CoverSpots":
        """Move the spots of moved props and close those of destroyed ones, without casting a ray.

        Offsets count from the level as built. `cell` is left as it is, and a closed spot stays closed.
        """
        position, fire, active = self.position.copy(), self.fire.copy(), self.active.copy()
        for node in {**self.props, **props}:
            was, now = self.props.get(node, IN_PLACE), props.get(node, IN_PLACE)
            if was is not None and (now is None or tuple(now) != tuple(was)):
                spots = (self.node == node).nonzero()[0]
                if now is None:
                    active[spots] = False
                else:
                    position[spots] += np.subtract(now, was)
                    fire[spots] += np.subtract(now, was)
        return replace(self, position=position, fire=fire, active=active, props=dict(props))

    def changed(self, tactical: TacticalMap, props: Mapping[int, Vec3 | None]) -> "CoverSpots":
        """These spots, which must be as built, on the map that `props` have changed."""
        spots = self.shifted(props)
        spots = replace(spots, high=spots.high.copy(), cell=spots.cell.copy())
        probe = Probe(tactical)
        reach = probe.settings.peek_step + probe.settings.fire_clearance + spots.gap.max(initial=0)
        touched = np.zeros(len(self), np.bool_)
        for low, high in disturbed_boxes(tactical.physics, props):
            touched |= ((spots.position > low - reach) & (spots.position < high + reach)).all(axis=1)
        # A tile is baked again as a whole, so its outline can shift a little far from any prop.
        cells = tactical.locator.cells_under(spots.position)
        touched |= cells != spots.cell
        chosen = np.flatnonzero(touched & spots.active)
        spots._check_again(chosen, probe)
        spots.cell[touched] = tactical.cells_at(spots.position[touched])
        return spots

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {"format": np.array(TACTICAL_FORMAT), **{name: getattr(self, name) for name in COLUMNS}}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "CoverSpots":
        check_format(arrays)
        return cls(**{name: arrays[name] for name in COLUMNS}, props={})

    @cached_property
    def _index(self) -> PointIndex:
        return PointIndex(self.position, self.active)

    def _check_again(self, chosen: Ints, probe: Probe) -> None:
        feet, standing = probe.navmesh.nearest_many(self.position[chosen], NUDGE, probe.body.step)
        # A prop that is only a shell can stand over a spot and leave the ground there walkable.
        standing &= ~probe.physics.blocked(
            raised(feet, probe.chest), raised(feet, probe.crouched_eye), Layer.MOVEMENT
        )
        at = Stances(feet, np.pad(self.normal[chosen], ((0, 0), (0, 1))), self.gap[chosen])
        concealment, protection = self.concealment[chosen], self.protection[chosen]
        hidden = probe.hides_crouched(at, (concealment > 0) & (concealment < 1))
        self.active[chosen] = standing & (hidden | self.marked[chosen])
        self.position[chosen] = feet
        self.high[chosen] &= probe.hides_standing(at, concealment, protection)
        self.fire[chosen] = probe.fire_positions(at)


COLUMNS = tuple(column.name for column in fields(CoverSpots) if column.name != "props")
