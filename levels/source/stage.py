"""Puts shapes and markers into the Blender scene."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
from mathutils import Matrix

from .shape import Place, Point, Shape, Span


@dataclass(frozen=True, slots=True)
class Stage:
    """Building the same half on a stage and on one turned by 180° makes a level fair to both teams."""

    turn: float = 0.0  # degrees about the origin

    def put(self, name: str, shape: Shape, at: Place | Point = (0, 0), yaw: float = 0, **markup: Any) -> Any:
        """Add a mesh object. `name` is "Group/Object"; `markup` becomes its custom properties."""
        return self._link(name, shape.to_mesh(name.rpartition("/")[2]), at, yaw, markup)

    def marker(self, name: str, at: Place | Point, yaw: float = 0, **markup: Any) -> None:
        self._link(f"Markers/{name}", None, at, yaw, markup).empty_display_type = "ARROWS"

    def volume(self, name: str, x: Span, y: Span, z: Span = (-0.5, 2.5), **markup: Any) -> None:
        """Add a marker that has a size: a cube Empty, which reaches one unit each way before scaling."""
        centre = (sum(x) / 2, sum(y) / 2, sum(z) / 2)
        empty = self._link(f"Markers/{name}", None, centre, 0, markup)
        empty.empty_display_type = "CUBE"
        empty.scale = [(high - low) / 2 for low, high in (x, y, z)]

    def _link(self, path: str, data: Any, at: Place | Point, yaw: float, markup: dict[str, Any]) -> Any:
        group, _, name = path.rpartition("/")
        made = _new_object(name, data)
        made.parent = bpy.data.objects.get(group) or _new_object(group, None)
        turn = Matrix.Rotation(math.radians(self.turn), 4, "Z")
        made.matrix_basis = (
            turn @ Matrix.Translation((*at, 0)[:3]) @ Matrix.Rotation(math.radians(yaw), 4, "Z")
        )
        for key, value in markup.items():
            made[key] = value
        return made


def _new_object(name: str, data: Any) -> Any:
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made
