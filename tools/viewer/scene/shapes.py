"""Unlit shapes in the world, gathered as arrays and drawn in a few batches."""

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import DepthTestAttrib, NodePath, RenderAttrib, TransparencyAttrib

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.debug_draw import Colour, DebugDraw
from defilade.tools.viewer.scene.meshes import fan_faces, mesh_node, unit

__all__ = ["LIFT", "Label", "Shapes", "circle", "lifted"]

Label = tuple[Vec3, str, Colour]

LIFT = 0.06  # metres above the ground, so that a drawing does not flicker in it
_HIDDEN_ALPHA = 0.3  # of a line behind a wall
_OUTLINE = (0.05, 0.06, 0.08, 0.75)


def circle(sides: int) -> Floats:
    """Unit vectors on the level, counter-clockwise from +Y."""
    angles = np.arange(sides) * 2 * np.pi / sides
    return np.stack([-np.sin(angles), np.cos(angles), 0 * angles], axis=1)


def lifted(points: ArrayLike, height: float = LIFT) -> Floats:
    return np.add(points, (0.0, 0.0, height), dtype=np.float64)


class Shapes:
    """A colour is RGB or RGBA: one for all, one for each shape, or one for each corner."""

    def __init__(self) -> None:
        self.labels: list[Label] = []
        self._triangles: list[tuple[Floats, Floats]] = []
        self._segments: dict[float, list[tuple[Floats, Floats]]] = {}

    def triangles(self, corners: ArrayLike, colours: ArrayLike, alpha: float = 1.0) -> None:
        self.polygons(np.reshape(corners, (-1, 3, 3)), colours, alpha)

    def polygons(self, corners: Floats, colours: ArrayLike, alpha: float = 1.0) -> None:
        """Flat shapes (shapes, corners, 3), each filled as a fan from its first corner."""
        faces = fan_faces(corners.shape[1])
        painted = _paint(colours, alpha, corners)
        self._triangles.append((corners[:, faces].reshape(-1, 3), painted[:, faces].reshape(-1, 4)))

    def segments(self, ends: ArrayLike, colours: ArrayLike, alpha: float = 1.0, width: float = 2.0) -> None:
        pairs = np.reshape(ends, (-1, 2, 3))
        batch = (pairs.reshape(-1, 3), _paint(colours, alpha, pairs).reshape(-1, 4))
        self._segments.setdefault(width, []).append(batch)

    def line(self, points: ArrayLike, colour: ArrayLike, alpha: float = 1.0, width: float = 2.0) -> None:
        path = np.reshape(points, (-1, 3))
        self.segments(np.stack([path[:-1], path[1:]], axis=1), colour, alpha, width)

    def ring(self, centre: ArrayLike, radius: float, colour: ArrayLike, width: float = 2.0) -> None:
        rim = circle(32) * radius + np.asarray(centre)
        self.line([*rim, rim[0]], colour, width=width)

    def arrows(self, ends: Floats, colours: ArrayLike, head: float = 0.3, width: float = 2.0) -> None:
        self.segments(ends, colours, width=width)
        back = unit(ends[:, 0] - ends[:, 1]) * head
        aside = unit(np.cross(back, (0.01, 0, 1))) * head * 0.45
        self.triangles(ends[:, 1, None] + np.stack([0 * back, back + aside, back - aside], axis=1), colours)

    def discs(self, centres: ArrayLike, radius: ArrayLike, colours: ArrayLike, sides: int = 12) -> None:
        """Lying flat, with a dark rim that sets them off from any floor."""
        middles = np.reshape(centres, (-1, 1, 3))
        rim = circle(sides) * np.reshape(radius, (-1, 1, 1))
        self.polygons(middles + rim * 1.18, _OUTLINE)
        self.polygons(middles + rim, colours)

    def box(self, corners: Floats, colour: ArrayLike, width: float = 2.0) -> None:
        """The edges of a box whose eight corners count in binary."""
        edges = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
        self.segments(corners[np.array(edges)], colour, width=width)

    def label(self, position: Vec3, text: str, colour: Colour) -> None:
        self.labels.append((position, text, colour))

    def add_drawing(self, drawing: DebugDraw, least_radius: float) -> None:
        for points, colour in drawing.lines:
            if len(points) > 1:
                self.line(lifted(points, 2 * LIFT), colour, width=3.0)
        for points, colour, size in drawing.dots:
            if len(points):
                self.discs(lifted(points, 2 * LIFT), max(size / 2, least_radius), colour, sides=8)
        self.labels += drawing.labels

    def node(self, *, through_walls: bool = True) -> NodePath:
        """Hidden lines show faintly, unless that would give something away."""
        root = NodePath("shapes")
        root.set_transparency(TransparencyAttrib.M_alpha)
        root.set_depth_write(False)
        root.set_two_sided(True)
        if self._triangles:
            _batch(self._triangles, 3).reparent_to(root)
        for width, batches in self._segments.items():
            lines = _batch(batches, 2)
            lines.set_render_mode_thickness(width)
            if through_walls:
                hidden = lines.copy_to(root, 1)
                hidden.set_attrib(DepthTestAttrib.make(RenderAttrib.M_greater))
                hidden.set_alpha_scale(_HIDDEN_ALPHA)
            lines.reparent_to(root, 2)
        return root


def _paint(colours: ArrayLike, alpha: float, shapes: Floats) -> Floats:
    given = np.asarray(colours, float)
    painted = np.ones((*shapes.shape[:2], 4))
    if given.size:
        painted[..., : given.shape[-1]] = given[:, None] if given.ndim == 2 else given
    painted[..., 3] *= alpha
    return painted


def _batch(batches: list[tuple[Floats, Floats]], corners: int) -> NodePath:
    vertices, colours = (np.concatenate(column) for column in zip(*batches, strict=True))
    indices = np.arange(len(vertices)).reshape(-1, corners)
    # A user's layer may hold NaN, which would spoil the bounds of the whole batch.
    whole = np.isfinite(vertices).reshape(-1, corners * 3).all(1)
    return mesh_node("batch", np.nan_to_num(vertices, posinf=0, neginf=0), indices[whole], colours)
