"""Derives all tactical knowledge from a level's geometry."""

from collections.abc import Sequence

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing.model import Marker, Part
from defilade.engine.navigation import NavMesh
from defilade.engine.physics import Physics
from defilade.engine.tactical.cover import CoverSpots, find_cover
from defilade.engine.tactical.layers import bake_layers
from defilade.engine.tactical.reuse import Reuse, reuse_after_edit
from defilade.engine.tactical.settings import TacticalSettings
from defilade.engine.tactical.tactical_map import TacticalMap

__all__ = ["build_tactical"]


def build_tactical(
    navmesh: NavMesh,
    physics: Physics,
    parts: Sequence[Part],
    markers: Sequence[Marker],
    body: BodyShape,
    settings: TacticalSettings,
    previous: TacticalMap | None = None,
) -> tuple[TacticalMap, CoverSpots]:
    """`previous` is the map of an earlier version of the level, as built. It only saves time."""
    known = previous.known_shadows(body) if previous else None
    reuse = Reuse()
    if previous and (previous.body, previous.settings) == (body, settings):
        reuse = reuse_after_edit(previous.answers, previous.navmesh, previous.physics, navmesh, physics)
    layers = bake_layers(navmesh, physics, parts, markers, body, settings, known, reuse)
    tactical = TacticalMap(layers, navmesh, physics, body, settings)
    cover = find_cover(tactical, markers, reuse)
    tactical.answers = reuse.answers
    return tactical, cover
