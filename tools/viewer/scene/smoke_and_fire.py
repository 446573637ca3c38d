"""Smoke, flames and flashes, as soft shapes that face the camera. Each is a function of its age."""

import numpy as np

from defilade.components.grenades import AreaEffect
from defilade.engine.arrays import Floats
from defilade.engine.level import Level
from defilade.engine.physics import Layer
from defilade.engine.vectors import raised
from defilade.systems.world.areas_of_effect import in_fire
from defilade.systems.world.line_of_sight import SMOKE_HEART, LineOfSight
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.scene.shapes import Shapes, circle, lifted

__all__ = ["SMOKE", "draw_smoke_and_fire"]

SMOKE = (0.57, 0.59, 0.63)
_SMOKE_SHADE = (0.3, 0.32, 0.37)
_PUFFS, _FLAMES = 150, 70
_PUFF = 0.4  # of the cloud's radius
_FLASH_SECONDS = 0.35
_GOLDEN = np.pi * (3 - np.sqrt(5))  # radians between two points of an even spiral
_RIM = np.vstack([(0, 0), circle(10)[:, :2], circle(10)[0, :2]])  # the middle first
_TONGUE = np.array(
    [(0, 0.15), (0, -0.05), (0.8, 0.1), (0.7, 0.4), (0, 1), (-0.7, 0.4), (-0.8, 0.1), (0, -0.05)]
)


def draw_smoke_and_fire(shapes: Shapes, moment: Moment, camera: Camera, level: Level) -> None:
    for fire in moment.frame.fires:
        _fire(shapes, fire, moment.time, camera, level)
    if puffs := [_puffs(smoke, moment.time, level) for smoke in moment.frame.smokes]:
        centres, radii, colours = (np.concatenate(column) for column in zip(*puffs, strict=True))
        order = (-np.linalg.norm(centres - camera.eye, axis=1)).argsort()
        _soft_discs(shapes, centres[order], radii[order], colours[order], camera.axes[::2])
    for age, burst in moment.recent("grenade_burst", _FLASH_SECONDS):
        if burst["effect"] == "flash":
            share = age / _FLASH_SECONDS
            radii, white = np.array([4.5, 2.0, 0.8]) * (0.4 + share**0.5), (1, 1, 0.95, 1 - share)
            _soft_discs(
                shapes, np.tile(burst["pos"], (3, 1)), radii, np.tile(white, (3, 1)), camera.axes[::2]
            )


def _soft_discs(shapes: Shapes, centres: Floats, radii: Floats, colours: Floats, axes: Floats) -> None:
    painted = np.repeat(colours[:, None], len(_RIM), axis=1)
    painted[:, 1:, 3] = 0
    shapes.polygons(centres[:, None] + (_RIM @ axes) * radii[:, None, None], painted)


def _puffs(smoke: AreaEffect, time: float, level: Level) -> tuple[Floats, Floats, Floats]:
    """They roll slowly, and stop at walls, as the smoke does."""
    count, radius, heart = np.arange(_PUFFS), smoke.radius_at(time), raised(smoke.place, SMOKE_HEART)
    up, luck = 1 - 1.45 * (count + 0.5) / _PUFFS, count * 0.7548 % 1
    angles = count * _GOLDEN + (time - smoke.began_at) * (luck - 0.5) * 0.25
    ways = np.stack([np.cos(angles) * np.sqrt(1 - up**2), np.sin(angles) * np.sqrt(1 - up**2), up], axis=1)
    room = level.physics.cast(heart, heart + ways * smoke.radius, Layer.SHOTS).fraction * smoke.radius
    out = np.minimum(
        radius * np.where(count % 4, 0.72 + 0.14 * luck, 0.5 * luck), room * 0.7 + 2 * (room > radius - 0.01)
    )
    radii = np.minimum(
        radius * _PUFF * (0.85 + 0.3 * np.sin(count * 2.1 + time * 0.6) ** 2), room * 0.3 + 0.7
    )
    light = np.clip(0.45 + 0.5 * up + 0.35 * (count * 0.5698 % 1 - 0.5), 0, 1)[:, None]
    colours = np.ones((_PUFFS, 4)) * min(1.5 * radius / smoke.radius, 1.0)
    colours[:, :3] = light * SMOKE + (1 - light) * _SMOKE_SHADE
    return heart + ways * out[:, None], radii, colours


def _fire(shapes: Shapes, fire: AreaEffect, time: float, camera: Camera, level: Level) -> None:
    count = np.arange(_FLAMES)
    spread = np.sqrt((count + 0.5) / _FLAMES) * fire.radius * 0.95
    feet = (
        fire.place
        + np.stack([np.cos(count * _GOLDEN), np.sin(count * _GOLDEN), 0 * spread], 1) * spread[:, None]
    )
    floors = level.physics.cast(lifted(feet, 1.0), lifted(feet, -1.0), Layer.MOVEMENT)
    feet[:, 2] += 1 - 2 * floors.fraction
    burning = in_fire(LineOfSight(level), fire.place, fire.radius_at(time), feet) & (floors.part >= 0)
    feet, count = feet[burning], count[burning]
    glow = np.tile((1.0, 0.38, 0.05, 0.75), (len(feet), 1))
    _soft_discs(shapes, lifted(feet), np.full(len(feet), 0.3 * fire.radius), glow, np.eye(3)[:2])
    life = (time * 1.7 + count * 0.7548) % 1
    heights = (0.6 + 0.9 * (count * 0.5698 % 1)) * (0.35 + np.sin(life * np.pi))
    across = _TONGUE[:, 0] * 0.36 + np.sin(time * 7 + count)[:, None] * 0.2 * _TONGUE[:, 1] ** 2
    corners = feet[:, None] + across[..., None] * camera.axes[0]
    corners[..., 2] += heights[:, None] * _TONGUE[:, 1]
    painted = np.tile((1.0, 0.33, 0.04, 0.35), (len(feet), len(_TONGUE), 1))
    painted[:, 0] = (1.0, 0.93, 0.5, 1.0)
    shapes.polygons(corners, painted)
