"""The weapon and arms of the body whose eyes the camera has. Their pose follows from the moment alone."""

import math

import numpy as np
from panda3d.core import NodePath

from defilade.engine.arrays import Vec3
from defilade.engine.debug_draw import Colour
from defilade.engine.vectors import as_vec3, between
from defilade.systems.settings import Settings
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.palette import with_alpha
from defilade.tools.viewer.scene.figure_model import TUBE, Solid, ball
from defilade.tools.viewer.scene.gun_model import SCOPE_ZOOM, gun_of, spec_of
from defilade.tools.viewer.scene.meshes import mesh_node

__all__ = ["is_scoped", "magnification", "view_model"]

_SHRUNK = 0.3  # towards the eye, where it looks the same but cannot poke through a wall
_SCOPE_AT = 0.7  # of the way to the eye, at which a scope fills the view
_GLOVE: Colour = (0.2, 0.2, 0.21)
_BALL = ball(10)

# Metres to the right of, ahead of and above the eye.
_AT_THE_HIP = (0.16, 0.05, -0.075)  # from where it is when aimed
_ELBOWS = ((-0.24, 0.2, -0.42), (0.27, 0.08, -0.4))
_POUCH = (-0.12, 0.3, -0.5)
_THROW = ((-0.3, 0.3, 0.08), (-0.12, 0.62, -0.02), (-0.2, 0.4, -0.5))  # the hand's way

_KICK_SECONDS, _THROW_SECONDS, _TILT_SECONDS = 0.16, 0.55, 0.3
_STRIDE_RATE = 8.0  # radians a second
_BOB = 0.007  # metres, at a run
_RUN = 5.0  # m/s


def magnification(moment: Moment, row: int, settings: Settings) -> float:
    zoom = spec_of(settings, moment.frame.weapons[row]).zoom
    return float(zoom ** _smooth(moment.sights[row]))


def is_scoped(moment: Moment, row: int, settings: Settings) -> bool:
    zoom = spec_of(settings, moment.frame.weapons[row]).zoom
    return zoom >= SCOPE_ZOOM and bool(moment.sights[row] > _SCOPE_AT)


def view_model(moment: Moment, row: int, camera: Camera, settings: Settings) -> tuple[NodePath, Vec3]:
    """Also returns where its muzzle seems to be in the world."""
    stances, bot, weapon = moment.stances, moment.frame.roster.ids[row], moment.frame.weapons[row]
    gun, spec, loose = gun_of(settings, weapon), spec_of(settings, weapon), 1 - _smooth(moment.sights[row])
    kick = max(1 - moment.since("shot", bot) / _KICK_SECONDS, 0) ** 2 * min(0.5 + spec.recoil, 3)
    thrown = float(stances.since_throw[row]) / _THROW_SECONDS
    reloaded = min(moment.since("reload_started", bot), spec.reload_time) if stances.reloading[row] else 0.0
    tilt = _smooth(min(reloaded, spec.reload_time - reloaded) / _TILT_SECONDS)
    undrawn = 1 - _smooth(moment.since("weapon_switched", bot) / max(spec.draw_time, 1e-3))
    lowered = max(
        stances.climb[row], stances.vault[row], undrawn, 0.35 * _smooth(4 * min(thrown, 1 - thrown))
    )
    bob = _BOB * min(math.hypot(*moment.travel[row, :2]) / _RUN, 1) * (0.15 + loose)
    phase = moment.time * _STRIDE_RATE

    root = NodePath("view model")
    held = gun.node()
    held.reparent_to(root)
    place = np.array((0, gun.reach, -gun.sight_height)) + np.multiply(_AT_THE_HIP, loose)
    place += (bob * math.sin(phase), -0.016 * kick, -bob * abs(math.cos(phase)) - 0.16 * lowered)
    angles = 3 * loose + 24 * tilt, kick * (0.3 + 1.6 * loose) + 16 * tilt - 38 * lowered, 22 * tilt
    held.set_pos_hpr(as_vec3(place), angles)

    support = as_vec3(root.get_relative_point(held, gun.support))
    fetching = math.sin(math.pi * reloaded / max(spec.reload_time, 1e-3)) ** 4
    left = between(support, _POUCH, fetching)
    if thrown < 1:
        way = np.array([*_THROW, support])
        left = as_vec3([np.interp(thrown, (0, 0.3, 0.7, 1), along) for along in way.T])
    sleeve = as_vec3(stances.colour[row] * 0.6 + 0.08)
    for elbow, hand in zip(_ELBOWS, (left, as_vec3(place - (0, 0.005, 0.012))), strict=True):
        _arm(elbow, hand, sleeve).reparent_to(root)

    # Sights magnify the world, and not what is held.
    spread = np.array((1 / camera.magnification, 1, 1 / camera.magnification))
    muzzle = camera.eye + (np.array(root.get_relative_point(held, gun.muzzle)) * spread) @ camera.axes
    root.set_pos_hpr_scale(camera.eye, (camera.yaw, camera.pitch, 0), as_vec3(spread * _SHRUNK))
    if is_scoped(moment, row, settings):
        root.hide()
    return root, as_vec3(muzzle)


def _arm(elbow: Vec3, hand: Vec3, sleeve: Colour) -> NodePath:
    arm, length = NodePath("arm"), math.dist(elbow, hand)
    for solid, along, half, colour in (
        (_BALL, 0.0, (0.032, 0.038, 0.05), _GLOVE),
        (TUBE, 0.06, (0.025, 0.027, 0.035), _GLOVE),
        (TUBE, 0.085 + length / 2, (0.034, 0.037, length / 2), sleeve),
    ):
        _solid(solid, along, half, colour).reparent_to(arm)
    arm.set_pos(hand)
    arm.look_at(elbow)
    arm.set_p(arm, -90)  # solids run along Z
    return arm


def _solid(solid: Solid, along: float, half: Vec3, colour: Colour) -> NodePath:
    vertices = solid.vertices * half + np.array((0, 0, along))
    return mesh_node("solid", vertices, solid.faces, with_alpha(colour), solid.normals)


def _smooth(share: float) -> float:
    share = min(max(float(share), 0.0), 1.0)
    return share * share * (3 - 2 * share)
