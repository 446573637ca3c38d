"""The guns that are seen in the first person and in characters' hands, made of boxes and tubes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from panda3d.core import NodePath

from defilade.engine.arrays import Vec3
from defilade.engine.debug_draw import Colour
from defilade.systems.settings import Settings, WeaponSpec
from defilade.tools.viewer.palette import with_alpha
from defilade.tools.viewer.scene.figure_model import BOX, TUBE, Solid
from defilade.tools.viewer.scene.meshes import mesh_node

__all__ = ["SCOPE_ZOOM", "Gun", "gun_of", "spec_of"]

SCOPE_ZOOM = 3.0  # a weapon that magnifies this much is aimed through a scope

_BLACK, _STEEL, _GREY = (0.15, 0.15, 0.17), (0.3, 0.31, 0.34), (0.44, 0.45, 0.48)
_WOOD, _OLIVE, _TAN = (0.45, 0.29, 0.17), (0.31, 0.35, 0.24), (0.56, 0.49, 0.36)
_BEAD, _GLASS = (1.0, 0.8, 0.28), (0.16, 0.3, 0.42)


@dataclass(frozen=True, slots=True)
class _Piece:
    """In metres from the firing hand, with the barrel along +Y."""

    back: float
    front: float
    z: float
    width: float
    height: float
    colour: Colour
    x: float = 0.0
    rake: float = 0.0  # metres forward for each metre up
    solid: Solid = BOX


@dataclass(frozen=True, slots=True, eq=False)
class Gun:
    pieces: tuple[_Piece, ...]
    muzzle: Vec3
    support: Vec3  # where the other hand goes
    sight_height: float  # of the line of its sights
    reach: float = 0.33  # metres from the eye to the firing hand, when aimed

    def node(self) -> NodePath:
        return _built(self.pieces).copy_to(NodePath())


def _tube(back: float, front: float, z: float, across: float, colour: Colour) -> _Piece:
    return _Piece(back, front, z, across, across, colour, solid=TUBE)


def _open_sights(rear: float, front: float, base: float, top: float) -> tuple[_Piece, ...]:
    """A notch, and a post whose tip is at `top`."""
    return (
        _Piece(rear, rear + 0.01, (base + top - 0.008) / 2, 0.024, top - 0.008 - base, _BLACK),
        *(_Piece(rear, rear + 0.01, top - 0.004, 0.006, 0.008, _BLACK, x) for x in (-0.009, 0.009)),
        _Piece(front, front + 0.01, (base + top - 0.004) / 2, 0.005, top - 0.004 - base, _BLACK),
        _Piece(front - 0.001, front + 0.01, top - 0.002, 0.004, 0.004, _BEAD),
    )


def _reflex_sight(at: float, base: float, middle: float) -> tuple[_Piece, ...]:
    """An open frame that is looked through."""
    half, bar = 0.019, 0.004
    return (
        _Piece(at - 0.02, at + 0.04, (base + middle - half) / 2, 0.032, middle - half - base, _BLACK),
        *(_Piece(at, at + 0.02, middle, bar, 2 * half, _BLACK, x) for x in (-half, half)),
        *(_Piece(at, at + 0.02, middle + z, 2 * half + bar, bar, _BLACK) for z in (-half, half)),
        _Piece(at + 0.01, at + 0.011, middle, 0.002, 0.002, (1.0, 0.2, 0.1)),
    )


def _stock(colour: Colour) -> tuple[_Piece, ...]:
    return _Piece(-0.2, -0.04, 0.042, 0.034, 0.04, colour), _Piece(-0.3, -0.2, 0.012, 0.038, 0.1, colour)


_GRIP = (
    _Piece(-0.022, 0.022, 0.0, 0.03, 0.1, _BLACK, rake=0.3),
    _Piece(0.02, 0.08, 0.012, 0.01, 0.005, _BLACK),
)
_GUNS = {
    "rifle": Gun(
        (
            *_GRIP,
            _Piece(-0.06, 0.2, 0.068, 0.04, 0.062, _STEEL),
            _Piece(-0.03, 0.2, 0.102, 0.02, 0.007, _BLACK),
            _Piece(0.05, 0.12, 0.078, 0.042, 0.016, _BLACK),
            _Piece(0.11, 0.175, -0.03, 0.026, 0.15, _BLACK, rake=-0.2),
            _tube(0.2, 0.42, 0.072, 0.048, _BLACK),
            _tube(0.42, 0.58, 0.075, 0.016, _GREY),
            _tube(0.56, 0.61, 0.075, 0.024, _BLACK),
            *_open_sights(-0.03, 0.4, 0.094, 0.128),
            *_stock(_BLACK),
        ),
        (0, 0.62, 0.075),
        (0, 0.3, 0.035),
        0.128,
    ),
    "smg": Gun(
        (
            *_GRIP,
            _Piece(-0.06, 0.23, 0.068, 0.044, 0.056, _BLACK),
            _tube(-0.05, 0.27, 0.09, 0.028, _STEEL),
            _Piece(0.09, 0.125, -0.05, 0.022, 0.2, _STEEL),
            _Piece(0.19, 0.225, 0.0, 0.028, 0.09, _BLACK),
            _tube(0.23, 0.38, 0.066, 0.032, _GREY),
            *_open_sights(-0.03, 0.25, 0.1, 0.126),
            _Piece(-0.24, -0.06, 0.05, 0.018, 0.018, _STEEL),
            _Piece(-0.26, -0.24, 0.015, 0.03, 0.09, _BLACK),
        ),
        (0, 0.39, 0.066),
        (0, 0.205, -0.005),
        0.126,
    ),
    "pistol": Gun(
        (
            *_GRIP,
            _Piece(-0.02, 0.15, 0.045, 0.027, 0.02, _BLACK),
            _Piece(-0.025, 0.17, 0.068, 0.028, 0.028, _GREY),
            _tube(0.17, 0.18, 0.068, 0.013, _BLACK),
            *_open_sights(-0.02, 0.155, 0.082, 0.093),
        ),
        (0, 0.19, 0.068),
        (-0.02, 0.005, -0.02),
        0.093,
        0.42,
    ),
    "shotgun": Gun(
        (
            _Piece(-0.03, 0.02, 0.0, 0.032, 0.1, _WOOD, rake=0.5),
            _Piece(-0.04, 0.19, 0.06, 0.042, 0.06, _BLACK),
            _tube(0.19, 0.66, 0.078, 0.024, _GREY),
            _tube(0.19, 0.58, 0.048, 0.022, _STEEL),
            _tube(0.26, 0.44, 0.046, 0.052, _WOOD),
            *_open_sights(0.0, 0.63, 0.088, 0.108),
            *_stock(_WOOD),
        ),
        (0, 0.67, 0.078),
        (0, 0.33, 0.012),
        0.108,
    ),
    "marksman": Gun(
        (
            *_GRIP,
            _Piece(-0.06, 0.22, 0.066, 0.042, 0.062, _TAN),
            _Piece(0.1, 0.18, 0.0, 0.028, 0.09, _BLACK),
            _Piece(0.22, 0.5, 0.07, 0.038, 0.044, _TAN),
            _Piece(-0.03, 0.48, 0.098, 0.018, 0.008, _BLACK),
            _tube(0.5, 0.72, 0.074, 0.018, _STEEL),
            _tube(0.69, 0.75, 0.074, 0.026, _BLACK),
            *_reflex_sight(-0.02, 0.1, 0.135),
            *_stock(_TAN),
        ),
        (0, 0.76, 0.074),
        (0, 0.32, 0.03),
        0.135,
    ),
    "scoped_rifle": Gun(
        (
            *_GRIP,
            _Piece(-0.06, 0.46, 0.05, 0.046, 0.05, _OLIVE),
            _Piece(0.1, 0.18, 0.01, 0.028, 0.05, _BLACK),
            _tube(-0.05, 0.2, 0.08, 0.032, _STEEL),
            _Piece(0.0, 0.012, 0.082, 0.06, 0.01, _GREY, 0.03),
            _tube(0.2, 0.8, 0.08, 0.02, _STEEL),
            _tube(0.78, 0.85, 0.08, 0.03, _BLACK),
            *(_Piece(at, at + 0.02, 0.108, 0.02, 0.03, _STEEL) for at in (0.03, 0.14)),
            _tube(0.0, 0.2, 0.135, 0.028, _BLACK),
            _tube(-0.05, 0.0, 0.135, 0.04, _BLACK),
            _tube(-0.051, -0.05, 0.135, 0.032, _GLASS),
            _tube(0.2, 0.28, 0.135, 0.05, _BLACK),
            *_stock(_OLIVE),
        ),
        (0, 0.86, 0.08),
        (0, 0.3, 0.012),
        0.135,
    ),
}
_SHORT_RANGE, _SLOW, _SMALL_MAGAZINE = 12.0, 3.0, 20  # metres, rounds a second, and rounds


def spec_of(settings: Settings, weapon: str) -> WeaponSpec:
    """A recording may name a weapon that its settings no longer have."""
    return settings.weapons.get(weapon) or WeaponSpec()


def gun_of(settings: Settings, weapon: str) -> Gun:
    """The gun of that name, or else the one that the weapon's numbers suggest."""
    spec = spec_of(settings, weapon)
    if spec.zoom >= SCOPE_ZOOM:
        return _GUNS["scoped_rifle"]
    if weapon in _GUNS:
        return _GUNS["marksman" if weapon == "scoped_rifle" else weapon]
    if spec.pellets > 1:
        return _GUNS["shotgun"]
    if spec.best_range < _SHORT_RANGE:
        return _GUNS["pistol" if spec.magazine < _SMALL_MAGAZINE else "smg"]
    return _GUNS["marksman" if spec.rate < _SLOW else "rifle"]


@cache
def _built(pieces: tuple[_Piece, ...]) -> NodePath:
    root = NodePath("gun")
    along_y = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])  # a solid runs along Z
    for piece in pieces:
        half = piece.width / 2, (piece.front - piece.back) / 2, piece.height / 2
        vertices = piece.solid.vertices @ along_y * half
        vertices[:, 1] += vertices[:, 2] * piece.rake
        vertices += (piece.x, (piece.back + piece.front) / 2, piece.z)
        normals = piece.solid.normals @ along_y
        mesh_node("piece", vertices, piece.solid.faces, with_alpha(piece.colour), normals).reparent_to(root)
    root.flatten_strong()
    return root
