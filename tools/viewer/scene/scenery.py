"""The 3D picture: a lit level, a cut through it, and named slots for whatever is drawn on top."""

from collections.abc import Collection, Sequence
from typing import Literal, TypeAlias

import numpy as np
from panda3d.core import (
    AntialiasAttrib,
    BitMask32,
    LPlane,
    NodePath,
    OrthographicLens,
    PerspectiveLens,
    PlaneNode,
    RenderState,
    ScissorAttrib,
)

from defilade.engine.arrays import Floats
from defilade.engine.importing.model import Part
from defilade.engine.physics.colliders import Props
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.palette import PANEL
from defilade.tools.viewer.scene.level_view import LevelView
from defilade.tools.viewer.scene.lighting import SKY_CAMERA, SUN_CAMERA, Lighting
from defilade.tools.viewer.scene.shapes import Shapes
from defilade.tools.viewer.window import Window

__all__ = ["Scenery"]

# Lit and shadowed; flat on the ground and cut with the level; flat and never cut; in front of everything.
Shelf: TypeAlias = Literal["lit", "ground", "marks", "front"]

_NEAR_SHARE = 0.02  # of the distance to the target
_NEAREST = 0.03  # metres


class Scenery:
    def __init__(self, window: Window) -> None:
        self.window = window
        render: NodePath = window.base.render
        self.lighting = Lighting(window)
        self.level = LevelView(self.lighting.root)
        self.cut: float | None = None
        self.extent = np.array([(-10.0, -10, 0), (10, 10, 3)])
        self._play_area = self.extent
        self._shelves = {"lit": self.lighting.root.attach_new_node("moving")}
        self._keep_out_of_still_shadows(self._shelves["lit"])
        for order, name in enumerate(("ground", "marks", "front")):
            self._shelves[name] = render.attach_new_node(name)
            self._shelves[name].set_bin("unsorted" if order < 2 else "gui-popup", order)
        self._shelves["front"].set_depth_test(False, 1)
        self._shadows_lag = False
        self._slots: dict[str, NodePath] = {}
        self._plane = render.attach_new_node(PlaneNode("cut"))
        self._lenses = PerspectiveLens(), OrthographicLens()
        if window.quality == "full":
            render.set_antialias(AntialiasAttrib.M_multisample)

    def show_level(
        self, parts: Sequence[Part], props: Collection[int], posed: Collection[int], play_area: Floats
    ) -> None:
        """`props` and `posed` are as for `LevelView.show`."""
        self.level.show(parts, props, posed)
        for node in self.level.posed.values():
            self._keep_out_of_still_shadows(node)
        drawn = [part.vertices for part in parts if len(part.faces)]
        points = np.concatenate([play_area, *drawn])
        self.extent = np.array([points.min(0), points.max(0)])
        self._play_area = play_area
        self._outline_cut()
        self._light_level()

    def place_props(self, placements: Props, *, hurried: bool) -> None:
        """In a hurry, the shadows of those that changed wait for a calmer frame."""
        batched = self.level.times_split
        if self.level.place_props(placements):
            self._shadows_lag |= not self.lighting.figures_cast_shadows
            for node in self.level.posed.values():
                self._keep_out_of_still_shadows(node)
        if self.level.times_split != batched:  # a wall or a roof, which shades the sky as well as the sun
            self._outline_cut()
            self._light_level()
        if self._shadows_lag and not hurried:
            self._shadows_lag = False
            self.lighting.invalidate()

    def set_cut(self, height: float | None) -> None:
        """Hide everything above a height."""
        if height == self.cut:
            return
        self.cut = height
        for node in (self.level.root, self._shelves["ground"]):
            node.clear_clip_plane()
            if height is not None:
                self._plane.node().set_plane(LPlane((0, 0, -1), (0, 0, height)))
                node.set_clip_plane(self._plane)
        self._outline_cut()
        self._light_level()

    def put(self, name: str, node: NodePath | None, shelf: Shelf = "ground", order: int = 0) -> None:
        """Fill a slot, in place of what was in it. A greater `order` is drawn later."""
        if name in self._slots:
            self._slots.pop(name).remove_node()
        if node is not None:
            for lines in node.get_children() if self.window.scale != 1 else ():
                if lines.has_render_mode():
                    lines.set_render_mode_thickness(lines.get_render_mode_thickness() * self.window.scale)
            node.reparent_to(self._shelves[shelf], order)
            self._slots[name] = node

    def confine(self, left: float, top: float, right: float, bottom: float) -> None:
        """Spend no time on the pixels outside these, which panels cover."""
        width, height = self.window.size
        frame = ScissorAttrib.make(left / width, right / width, 1 - bottom / height, 1 - top / height)
        self.window.base.cam.node().set_initial_state(RenderState.make(frame))

    def look_through(self, camera: Camera) -> None:
        base = self.window.base
        camera.size = width, height = self.window.size
        camera.ceiling = float(self.extent[1, 2]) + 10
        eye = camera.eye
        far = 2.0 * float(np.linalg.norm(np.abs(self.extent - eye).max(0))) + 200
        perspective, flat = self._lenses
        if camera.is_map:
            metres = float(camera.pixel_sizes(np.zeros((1, 3)))[0])
            flat.set_film_size(width * metres, height * metres)
            flat.set_near_far(0.1, far)
        else:
            perspective.set_film_size(width / height, 1)
            perspective.set_focal_length(0.5 / np.tan(np.radians(camera.field_of_view) / 2))
            near = camera.distance * _NEAR_SHARE if camera.mode != "fly" else 0.15
            perspective.set_near_far(max(near, _NEAREST), far)
        base.cam.node().set_lens(flat if camera.is_map else perspective)
        base.camera.set_pos_hpr(eye, (*camera.angles, camera.roll))
        (self.lighting.sky.hide if camera.is_map else self.lighting.sky.show)()
        is_cut = self.cut is not None
        self.level.show_insides(at_all=is_cut, filled=self.cut is not None and eye[2] > self.cut)
        self.lighting.update(eye, camera.target, camera.distance, far)

    def _keep_out_of_still_shadows(self, node: NodePath) -> None:
        """What is always on the move casts a shadow only where shadows are drawn afresh for each frame."""
        node.hide(SKY_CAMERA | (BitMask32() if self.lighting.figures_cast_shadows else SUN_CAMERA))

    def _outline_cut(self) -> None:
        shapes = Shapes()
        for part in self.level.still_parts if self.cut is not None else ():
            shapes.segments(_section(part, self.cut or 0.0), PANEL, width=1.5)
        self.put("cut", shapes.node(through_walls=False), "marks", -1)

    def _light_level(self) -> None:
        low, high = self._play_area[:, 2]
        top = min(float(self.extent[1, 2]), high + 60, np.inf if self.cut is None else self.cut + 2)
        bottom = max(float(self.extent[0, 2]), low - 20)
        self.lighting.cover(self._play_area, (bottom, max(top, bottom + 1)))


def _section(part: Part, height: float) -> Floats:
    """The line segments in which a level plane meets a part."""
    above = part.vertices[:, 2] > height
    if above.all() or not above.any():
        return np.zeros((0, 2, 3))
    starts, ends = part.faces, np.roll(part.faces, 1, axis=1)
    crossing = above[starts] != above[ends]  # two edges of a triangle, or none
    a, b = part.vertices[starts[crossing]], part.vertices[ends[crossing]]
    points: Floats = a + (b - a) * (height - a[:, 2:]) / (b[:, 2:] - a[:, 2:])
    return points.reshape(-1, 2, 3)
