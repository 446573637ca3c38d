"""Dresses skeletons: each piece of a figure is a simple solid stretched between two joints."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import NodePath

from defilade.engine.arrays import Floats
from defilade.engine.triangles import face_normals
from defilade.tools.viewer.scene.figure_pose import STANDARD_HEIGHT, BodyStates
from defilade.tools.viewer.scene.figure_pose import Joint as J
from defilade.tools.viewer.scene.meshes import mesh_node, repeated_faces, unit

__all__ = ["BOX", "DETAILED", "DISTANT", "TUBE", "Outfit", "Solid", "ball", "dress"]


@dataclass(frozen=True, slots=True, eq=False)
class Solid:
    """Spans -1 to 1 on each axis; Z runs along the bone."""

    vertices: Floats
    normals: Floats
    faces: NDArray[Any]


def _lathe(rings: list[tuple[float, float, float]], sides: int) -> Solid:
    """Turn a profile of (height, radius, how far its normal points up) about Z."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    spokes = np.stack([np.cos(angles), np.sin(angles)], axis=1) / np.cos(np.pi / sides)
    vertices = [(*(spoke * radius), z) for z, radius, _ in rings for spoke in spokes]
    normals = [(*(spoke * np.sqrt(1 - up * up)), up) for *_, up in rings for spoke in spokes]
    top = (len(rings) - 1) * sides
    faces = [(0, side + 1, side) for side in range(1, sides - 1)]
    faces += [(top, top + side, top + side + 1) for side in range(1, sides - 1)]
    for ring, side in itertools.product(range(len(rings) - 1), range(sides)):
        a, b = ring * sides + side, ring * sides + (side + 1) % sides
        faces += [(a, b, a + sides), (b, b + sides, a + sides)]
    return Solid(np.array(vertices), unit(np.array(normals)), np.array(faces))


def _faceted(solid: Solid) -> Solid:
    corners = solid.vertices[solid.faces]
    normals = unit(face_normals(corners))
    return Solid(corners.reshape(-1, 3), normals.repeat(3, 0), np.arange(solid.faces.size).reshape(-1, 3))


def ball(sides: int = 8) -> Solid:
    return _lathe([(z, np.sqrt(1 - z * z), z) for z in (-0.96, -0.62, 0.0, 0.62, 0.96)], sides)


_BALL = ball()
_LIMB = _lathe([(-1, 0.6, -0.8), (-0.75, 1, -0.1), (0.8, 0.8, 0.1), (1, 0.5, 0.8)], 6)
_TRUNK = _lathe([(-1, 0.75, -0.6), (-0.4, 0.82, 0), (0.62, 1, 0.1), (1, 0.62, 0.85)], 8)
_BLOCK = _lathe([(-1, 1, -0.2), (1, 1, 0.6)], 4)
BOX = _faceted(_BLOCK)
TUBE = _lathe([(-1, 1, -1), (-1, 1, 0), (1, 1, 0), (1, 1, 1)], 12)

# A paint is a share of the team's colour, plus a colour of its own.
_TEAM, _SLEEVE = (1.0, (0, 0, 0)), (0.8, (0.03, 0.03, 0.03))
_TROUSERS, _WEBBING = (0.3, (0.15, 0.15, 0.16)), (0.16, (0.13, 0.13, 0.14))
_BLACK, _STEEL, _SKIN = (0.0, (0.11, 0.11, 0.13)), (0.0, (0.27, 0.28, 0.31)), (0.0, (0.80, 0.62, 0.50))
_Paint = tuple[float, tuple[float, float, float]]


@dataclass(frozen=True, slots=True)
class _FigurePiece:
    start: J
    end: J
    width: float  # metres, from the middle to the side
    depth: float
    paint: _Paint
    span: tuple[float, float] = (-0.08, 1.08)  # of the way from start to end
    shift: float = 0.0  # metres in the direction of depth: backwards on the trunk, up on the weapon


Outfit = tuple[tuple[Solid, tuple[_FigurePiece, ...]], ...]


def _pair(start: J, end: J, *rest: Any) -> tuple[_FigurePiece, _FigurePiece]:
    step = J.HIP_R - J.HIP_L
    return _FigurePiece(start, end, *rest), _FigurePiece(J(start + step), J(end + step), *rest)


_RIFLE = (
    _FigurePiece(J.BUTT, J.MUZZLE, 0.02, 0.05, _BLACK, (0.0, 0.2), -0.015),
    _FigurePiece(J.BUTT, J.MUZZLE, 0.025, 0.036, _STEEL, (0.2, 0.52)),
    _FigurePiece(J.BUTT, J.MUZZLE, 0.022, 0.027, _BLACK, (0.52, 0.78)),
    _FigurePiece(J.BUTT, J.MUZZLE, 0.01, 0.01, _STEEL, (0.78, 1.0), 0.005),
    _FigurePiece(J.BUTT, J.MUZZLE, 0.016, 0.07, _BLACK, (0.38, 0.46), -0.1),
    _FigurePiece(J.BUTT, J.MUZZLE, 0.009, 0.008, _BLACK, (0.27, 0.5), 0.042),
    _FigurePiece(J.BUTT, J.MUZZLE, 0.004, 0.02, _BLACK, (0.8, 0.82), 0.03),
)
_FOREARMS = _pair(J.ELBOW_L, J.HAND_L, 0.055, 0.055, _SLEEVE, (-0.1, 0.88))
_GLOVES = _pair(J.ELBOW_L, J.HAND_L, 0.045, 0.045, _WEBBING, (0.8, 1.2))

DETAILED: Outfit = (
    (_TRUNK, (_FigurePiece(J.HIPS, J.NECK, 0.22, 0.145, _TEAM, (0.05, 1.03)),)),
    (
        _LIMB,
        (
            *_pair(J.HIP_L, J.KNEE_L, 0.1, 0.105, _TROUSERS, (-0.2, 1.1)),
            *_pair(J.KNEE_L, J.FOOT_L, 0.078, 0.082, _TROUSERS),
            *_pair(J.FOOT_L, J.TOE_L, 0.062, 0.066, _BLACK, (-0.45, 1.0)),
            *_pair(J.SHOULDER_L, J.ELBOW_L, 0.072, 0.072, _TEAM, (-0.22, 1.1)),
            *_FOREARMS,
            *_GLOVES,
        ),
    ),
    (
        _BALL,
        (
            _FigurePiece(J.NECK, J.HEAD, 0.092, 0.098, _SKIN, (0.05, 1.45), -0.008),
            _FigurePiece(J.NECK, J.HEAD, 0.128, 0.132, _TEAM, (0.5, 1.95), 0.028),
        ),
    ),
    (
        BOX,
        (
            _FigurePiece(J.HEAD, J.BROW, 0.088, 0.03, _BLACK, (0.3, 0.85)),
            _FigurePiece(J.HIPS, J.NECK, 0.14, 0.06, _WEBBING, (0.3, 0.85), 0.18),
            _FigurePiece(J.HIPS, J.NECK, 0.13, 0.035, _WEBBING, (0.25, 0.55), -0.14),
            _FigurePiece(J.HIPS, J.NECK, 0.18, 0.125, _WEBBING, (0.0, 0.14)),
            *_RIFLE,
        ),
    ),
)
DISTANT: Outfit = (
    (
        _BLOCK,
        (
            _FigurePiece(J.HIPS, J.HEAD, 0.22, 0.15, _TEAM, (0.0, 1.18)),
            _FigurePiece(J.HIPS, J.FOOT_L, 0.18, 0.12, _TROUSERS),
        ),
    ),
)


def dress(outfit: Outfit, stances: BodyStates, joints: Floats, right: Floats) -> NodePath:
    """One node that holds all of these figures."""
    figures = NodePath("figures")
    tint = stances.tint
    for solid, pieces in outfit:
        centres, axes, sizes = _placed(pieces, joints, right, stances.height / STANDARD_HEIGHT)
        sizes[np.outer(~stances.armed, [piece.start is J.BUTT for piece in pieces])] = 0
        vertices = centres[..., None, :] + solid.vertices @ (axes * sizes[..., None])
        colours = np.ones((len(stances), len(pieces), 4), np.float32)
        colours[..., :3] = tint[:, None] * np.array([[piece.paint[0]] for piece in pieces])
        colours[..., :3] += np.array([piece.paint[1] for piece in pieces])
        each = len(solid.vertices)
        mesh_node(
            "pieces",
            vertices,
            repeated_faces(solid.faces, each, len(stances) * len(pieces)),
            colours.reshape(-1, 4).repeat(each, 0),
            (solid.normals @ axes).reshape(-1, 3),
        ).reparent_to(figures)
    return figures


def _placed(
    pieces: tuple[_FigurePiece, ...], joints: Floats, right: Floats, scale: Floats
) -> tuple[Floats, Floats, Floats]:
    """The centre, three unit axes and half sizes of each piece of each body."""
    starts = joints[:, [piece.start for piece in pieces]]
    bones = joints[:, [piece.end for piece in pieces]] - starts
    along = unit(bones)
    weapon_up = joints[:, J.GUN_UP] - joints[:, J.BUTT]
    is_weapon = np.array([[piece.start is J.BUTT] for piece in pieces])
    deep = unit(np.where(is_weapon, weapon_up[:, None], np.cross(right[:, None], along)))
    axes = np.stack([np.cross(deep, along), deep, along], axis=2)
    width, depth, low, high, shift = np.array([(p.width, p.depth, *p.span, p.shift) for p in pieces]).T
    centres = starts + bones * ((low + high) / 2)[:, None] + deep * np.outer(scale, shift)[..., None]
    lengths = np.linalg.norm(bones, axis=2) * (high - low) / 2
    return centres, axes, np.stack([np.outer(scale, width), np.outer(scale, depth), lengths], axis=2)
