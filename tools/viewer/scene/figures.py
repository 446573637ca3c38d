"""All the bodies of a match, with the marks that let team, facing and health be read from afar."""

import numpy as np
from panda3d.core import NodePath

from defilade.engine.arrays import Flags, Floats
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.palette import ACCENT, PANEL, with_alpha
from defilade.tools.viewer.scene.figure_model import DETAILED, DISTANT, dress
from defilade.tools.viewer.scene.figure_pose import BodyStates, skeletons
from defilade.tools.viewer.scene.shapes import Shapes, circle, lifted

__all__ = ["figure_bodies", "ground_marks", "health_bars", "is_seen_in_detail", "on_screen"]

_MOST_DETAILED = 40  # the nearest figures; the rest are a few blocks each
_LEAST_DETAILED_PIXELS = 9.0  # of height
_CROWD = 80  # with more than this on screen, marks shrink and only the hurt have a health bar
_MARK_RADIUS = 0.5  # metres
_LEAST_MARK_PIXELS = 7.0
_BAR_PIXELS = (26.0, 4.0)


def on_screen(stances: BodyStates, camera: Camera) -> BodyStates:
    """Those that could be in the picture, nearest first."""
    middles = lifted(stances.position, 0.9)
    sizes = camera.pixel_sizes(middles)
    margin = 2.5 / np.maximum(sizes, 1e-6) + 30
    outside = np.abs(camera.project(middles) - np.divide(camera.size, 2)) - np.divide(camera.size, 2)
    beside = np.linalg.norm(middles - camera.eye, axis=1) < 4
    rows = np.flatnonzero(beside | (outside.max(1) < margin))
    return stances.take(rows[np.argsort(sizes[rows], kind="stable")])


def is_seen_in_detail(stances: BodyStates, camera: Camera) -> Flags:
    """For bodies that come nearest first."""
    detailed = stances.height > _LEAST_DETAILED_PIXELS * camera.pixel_sizes(stances.position)
    detailed[_MOST_DETAILED:] = False
    return detailed


def figure_bodies(stances: BodyStates, time: float, camera: Camera) -> NodePath:
    root = NodePath("bodies")
    if not len(stances):
        return root
    detailed = is_seen_in_detail(stances, camera)
    joints, right = skeletons(stances, time)
    for outfit, rows in ((DETAILED, detailed), (DISTANT, ~detailed)):
        if rows.any():
            dress(outfit, stances.take(rows), joints[rows], right[rows]).reparent_to(root)
    return root


def ground_marks(shapes: Shapes, living: BodyStates, camera: Camera, selected: int | None) -> None:
    """A pointer under each body, which never shrinks out of sight: square, round or diamond, by team."""
    crowded = len(living) > _CROWD
    pixels = camera.pixel_sizes(living.position) * _LEAST_MARK_PIXELS * (0.5 if crowded else 1)
    radii = np.maximum(_MARK_RADIUS, pixels)[:, None, None]
    feet, colours = lifted(living.position)[:, None], living.colour
    pointers = _pointers(3 if crowded else 16)
    outlines = _turned(pointers[living.team % len(pointers)], living.yaw) * radii
    if crowded:
        shapes.polygons(feet + outlines, colours)
    else:
        close = np.clip(pixels / _MARK_RADIUS, 0.3, 1)[:, None]
        shapes.polygons(feet + outlines, np.hstack([colours, close]))
        rims = np.stack([outlines, np.roll(outlines, 1, axis=1)], axis=2) + feet[:, None]
        edge = living.light_colour * 0.6 + 0.4
        shapes.segments(rims, edge.repeat(outlines.shape[1], 0), width=1.5)
    for row in np.flatnonzero(living.ids == selected):
        shapes.ring(feet[row], float(radii[row, 0, 0]) * 2.0, ACCENT, width=3.0)


def health_bars(shapes: Shapes, living: BodyStates, camera: Camera) -> None:
    if len(living) > _CROWD:
        living = living.take(living.health < 1)
    living = living.take(camera.pixel_sizes(living.tops) > 0)
    right, _, up = camera.axes
    pixel = camera.pixel_sizes(living.tops)[:, None, None]
    above = np.maximum(0.12 + 8 * pixel, 16 * pixel if camera.is_map else 0)
    width, height = _BAR_PIXELS
    origin = living.tops[:, None] + up * above - right * pixel * width / 2
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    across, upward = square[:, :1] * right, square[:, 1:] * up
    frame = across * (width + 2) + upward * (height + 2) - right - up
    shapes.polygons(origin + frame * pixel, with_alpha(PANEL, 0.85))
    filled = across * width * np.clip(living.health, 0.04, 1)[:, None, None] + upward * height
    shapes.polygons(origin + filled * pixel, living.light_colour)


def _pointers(sides: int) -> Floats:
    if sides == 3:
        return np.array([[(0, 1.8, 0), (-1, -1, 0), (1, -1, 0)]], float)
    rounded = circle(sides)
    squared = rounded / np.abs(rounded).max(1, keepdims=True) * 0.85
    diamond = rounded / np.abs(rounded).sum(1, keepdims=True) * 1.2
    pointers = np.stack([squared, rounded, diamond])
    pointers[:, 0, 1] = 1.75
    pointers[:, [1, -1], 1] = 1.22
    return pointers


def _turned(outlines: Floats, yaw: Floats) -> Floats:
    cos, sin = np.cos(np.radians(yaw))[:, None], np.sin(np.radians(yaw))[:, None]
    x, y, z = outlines[..., 0], outlines[..., 1], outlines[..., 2]
    return np.stack([x * cos - y * sin, x * sin + y * cos, z], axis=-1)
