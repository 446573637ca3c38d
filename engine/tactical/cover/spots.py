"""The cover spots of a level, and how they follow props."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.engine.affine import IN_PLACE, as_affine, inverse, is_upright, times
from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.physics import Layer
from defilade.engine.physics.colliders import Props
from defilade.engine.tactical.batches import raised
from defilade.engine.tactical.cover.probe import Probe, Stances
from defilade.engine.tactical.layers import TACTICAL_FORMAT, check_format
from defilade.engine.tactical.point_index import PointIndex
from defilade.engine.tactical.props import disturbed_boxes
from defilade.engine.tactical.tactical_map import TacticalMap

__all__ = ["COLUMNS", "CoverSpots"]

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
    props: Props = field(default_factory=dict)  # as these spots have them

    def __len__(self) -> int:
        return len(self.position)

    def near(self, point: Vec3 | Floats, radius: float) -> Ints:
        """The active spots within a straight distance, in rising order."""
        return self._index.near(point, radius)

    def shifted(self, props: Props) -> "CoverSpots":
        """Carry the spots of moved props along, without casting a ray.

        Those of props that are destroyed, tipped or scaled are closed. Placements count from the level as
        built. `cell` is left as it is, and a closed spot stays closed.
        """
        position, fire, normal = self.position.copy(), self.fire.copy(), self.normal.copy()
        active, carried, steps = self.active.copy(), [], []
        for node in {**self.props, **props}:
            was, now = self.props.get(node, IN_PLACE), props.get(node, IN_PLACE)
            if was is None or (now is not None and tuple(now) == tuple(was)):
                continue
            step = now and as_affine(now)
            step = step and (step if was is IN_PLACE else times(step, inverse(as_affine(was))))
            if step and is_upright(step):
                carried.append(self._spots_of(node))
                steps.append(step)
            else:
                active[self._spots_of(node)] = False
        if carried:
            spots = np.concatenate(carried)
            step_of = np.array(steps).reshape(-1, 3, 4).repeat(list(map(len, carried)), axis=0)
            turns, offsets = step_of[:, :, :3].transpose(0, 2, 1), step_of[:, None, :, 3]
            position[spots] = (position[spots, None] @ turns + offsets)[:, 0]
            fire[spots] = fire[spots] @ turns + offsets
            normal[spots] = (normal[spots, None] @ turns[:, :2, :2])[:, 0]
        return replace(self, position=position, fire=fire, normal=normal, active=active, props=dict(props))

    def in_motion(self, built: "CoverSpots", tactical: TacticalMap, props: Props) -> "CoverSpots":
        """As `shifted`, with their new cells. A prop that was left out of the bake has its `built` spots."""
        spots = self
        if absent := [
            node for node, at in self.props.items() if at is None and props.get(node, ()) is not None
        ]:
            rows = np.isin(built.node, absent).nonzero()[0]
            columns = {name: getattr(self, name).copy() for name in COLUMNS}
            for name, column in columns.items():
                column[rows] = getattr(built, name)[rows]
            spots = CoverSpots(**columns, props={n: at for n, at in self.props.items() if n not in absent})
        spots = spots.shifted(props)
        rows = np.concatenate(
            [self.node[:0], *(self._spots_of(n) for n in props if props[n] != self.props.get(n))]
        )
        cell, under = spots.cell.copy(), tactical.locator.cells_under(spots.position[rows])
        cell[rows] = np.where(under < 0, cell[rows], under)
        return replace(spots, cell=cell)

    def changed(self, tactical: TacticalMap, props: Props) -> "CoverSpots":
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

    @cached_property
    def _by_node(self) -> dict[int, Ints]:
        return {}

    def _spots_of(self, node: int) -> Ints:
        if node not in self._by_node:
            self._by_node[node] = (self.node == node).nonzero()[0]
        return self._by_node[node]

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
