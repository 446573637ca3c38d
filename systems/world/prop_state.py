"""Where each mesh is, and what the navmesh and the cover spots show of that.

A mesh goes by its node's index in the level. One that was instantiated has a number after those.
"""

from dataclasses import dataclass, field
from typing import TypeAlias

from defilade.components import NEVER
from defilade.engine.affine import IN_PLACE, Placement
from defilade.engine.arrays import Vec3
from defilade.engine.importing.model import Surface
from defilade.engine.level.model import FromFile
from defilade.engine.plain_data import saved_as

Placements: TypeAlias = dict[int, Placement | None]  # by node: from where it was built, or None if gone

_CHAIN_PATIENCE = 3.0  # seconds between two bakes, while a chain of barrels lasts


@saved_as("PropRecord")
@dataclass(frozen=True, slots=True)
class PropRecord:
    """A mesh that is marked to break or move, as it was built."""

    entity: int
    surface: Surface
    centre: Vec3  # of its triangles


@saved_as("Props")
@dataclass(slots=True)
class Props:
    entities: dict[int, PropRecord] = field(default_factory=dict)  # by node
    placed: Placements = field(default_factory=dict)  # what rays meet: every copy, and whatever has changed
    baked: Placements = field(default_factory=dict)  # what the navmesh shows
    baked_at: float = NEVER
    bursting: list[tuple[Vec3, int | None]] = field(default_factory=list)  # barrels, and who set them off
    root: int = 0  # the entity of "Level"; those of its nodes follow in order
    count: int = 0  # of those nodes
    revived: dict[int, int] = field(default_factory=dict)  # the new entities of those freed in earlier rounds
    copies: dict[int, FromFile] = field(default_factory=dict)  # by node
    # For each mesh that has yet to be baked at rest: when the navmesh last showed it, and when it last moved.
    moving: dict[int, tuple[float, float]] = field(default_factory=dict)
    carried: list[int] = field(default_factory=list)  # the meshes that are below a body in the tree
    covered: Placements = field(default_factory=dict)  # where the cover spots have the moving ones
    broken: list[int] = field(default_factory=list)  # the entities of the props that have no health left
    rubble: list[int] = field(default_factory=list)  # gone during a chain of blasts, but still in the navmesh

    def entity_of(self, node: int) -> int:
        return node - self.count if node >= self.count else self.revived.get(node, self.root + 1 + node)

    def node_of(self, entity: int) -> int:
        if self.root < entity <= self.root + self.count:
            return entity - self.root - 1
        revived = [node for node, new in self.revived.items() if new == entity] if self.revived else ()
        return revived[0] if revived else entity + self.count

    def in_bake(self, node: int) -> Placement | None:
        return self.baked.get(node, IN_PLACE if node < self.count else None)

    def is_mid_chain(self, now: float) -> bool:
        """Whether barrels are going off so soon after a bake that the next had better wait for them."""
        return bool(self.bursting) and now - self.baked_at < _CHAIN_PATIENCE

    def bake(self, node: int, placement: Placement | None, now: float) -> None:
        if placement == self.in_bake(node):
            return
        self.baked[node], self.baked_at = placement, now
        if placement == (IN_PLACE if node < self.count else None):
            del self.baked[node]
