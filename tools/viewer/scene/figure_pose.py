"""Poses a whole crowd's skeletons at once. A pose follows from the state alone, so it rewinds too."""

import dataclasses
import enum
from dataclasses import dataclass
from typing import Any

import numpy as np

from defilade.engine.arrays import Flags, Floats, Ints, Vec3
from defilade.engine.vectors import turn
from defilade.tools.viewer.scene.meshes import unit

__all__ = [
    "CLIMB_STRIDE",
    "CROUCH_DROP",
    "FALL_SECONDS",
    "STANDARD_HEIGHT",
    "THROW_SECONDS",
    "BodyStates",
    "Joint",
    "envelope",
    "skeletons",
]

STANDARD_HEIGHT = 1.8  # metres; the numbers below are for a body this tall, facing +Y
FALL_SECONDS = 0.7
_REACH_SECONDS = 0.5
THROW_SECONDS = 0.7
_WAVE_SECONDS = 1.3
_STRIDE_RATE = 2.6 * np.pi  # radians a second
CROUCH_DROP = 0.39  # of its height, by which a body's head sinks
CLIMB_STRIDE = 1.2  # metres of ladder in which each hand and foot moves once
_THIGH, _UPPER_ARM = 0.44, 0.30  # metres; the shin and forearm match them
_IDLE_HAND = np.array((0.27, 0.04, -0.1))  # metres from the hips, with no weapon in it


class Joint(enum.IntEnum):
    HIPS, NECK, HEAD, BROW, BUTT, MUZZLE, GUN_UP = range(7)
    HIP_L, KNEE_L, FOOT_L, TOE_L, SHOULDER_L, ELBOW_L, HAND_L = range(7, 14)
    HIP_R, KNEE_R, FOOT_R, TOE_R, SHOULDER_R, ELBOW_R, HAND_R = range(14, 21)


_WEAPON = [Joint.BUTT, Joint.MUZZLE, Joint.GUN_UP]
_RIGHT = Joint.HIP_R - Joint.HIP_L


@dataclass(slots=True)
class BodyStates:
    """What can be seen of each body. Times are seconds since the thing began, infinite if it has not."""

    ids: Ints
    team: Ints
    colour: Floats  # its team's
    light_colour: Floats  # the same, for a dark background
    armed: Flags
    position: Floats
    velocity: Floats
    yaw: Floats
    pitch: Floats
    height: Floats  # standing
    crouch: Floats  # 0 to 1
    lean: Floats  # -1 (left) to 1
    climb: Floats  # 0 to 1, as it takes hold of a ladder
    ladder_yaw: Floats  # the way that it faces while it climbs, wherever it looks
    vault: Floats  # 0 to 1
    health: Floats  # 0 to 1
    airborne: Flags
    reloading: Flags
    since_throw: Floats
    since_wave: Floats
    since_reach: Floats  # for a door
    since_death: Floats

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def alive(self) -> Flags:
        return np.isinf(self.since_death)

    @property
    def tops(self) -> Floats:
        """The top of each head."""
        return self.position + np.outer(self.height * (1 - CROUCH_DROP * self.crouch), (0, 0, 1))

    @property
    def facing(self) -> Floats:
        """The yaw of each body, which turns to a ladder."""
        return np.asarray(self.yaw + turn(self.yaw, self.ladder_yaw) * self.climb)

    @property
    def tint(self) -> Floats:
        """Its team's colour, which fades in death."""
        return np.where(self.alive[:, None], self.colour, self.colour * 0.45 + 0.16)

    def take(self, rows: Ints | Flags) -> "BodyStates":
        return BodyStates(*(getattr(self, field.name)[rows] for field in dataclasses.fields(self)))


def skeletons(stances: BodyStates, time: float) -> tuple[Floats, Floats]:
    """Every joint in the world (bodies, joints, 3), and each body's direction to its right."""
    yaw = np.radians(stances.facing)
    right = _vectors(np.cos(yaw), np.sin(yaw), 0)
    axes = np.stack([right, _vectors(-np.sin(yaw), np.cos(yaw), 0), _vectors(0 * yaw, 0, 1)], axis=1)
    joints = np.zeros((len(stances), len(Joint), 3))
    travel = np.einsum("nij,nj->ni", axes, stances.velocity) * (1, 1, 0) * stances.alive[:, None]
    _pose_legs(joints, stances, travel, time)
    _pose_trunk(joints, stances, travel)
    _pose_arms(joints, stances, time)
    for share, pose in ((stances.climb, _climb), (stances.vault, _vault)):
        if (rows := np.flatnonzero(share * stances.alive)).size:
            joints[rows] = _mix(joints[rows], pose(stances.take(rows)), share[rows])
    if not stances.alive.all():
        _fall(joints, stances)
    scale = (stances.height / STANDARD_HEIGHT)[:, None, None]
    return stances.position[:, None] + joints * scale @ axes, right


def _pose_legs(joints: Floats, stances: BodyStates, travel: Floats, time: float) -> None:
    crouch = np.maximum(stances.crouch * stances.alive, 0)
    pace = np.minimum(np.linalg.norm(travel, axis=1) / 4, 1) ** 0.5
    phase = time * _STRIDE_RATE + stances.ids * 1.7
    bob = 0.05 * pace * (1 - crouch) * (1 + np.sin(phase) ** 2)
    joints[:, Joint.HIPS] = _vectors(0.06 * stances.lean, -0.17 * crouch, 0.93 - 0.55 * crouch - bob)
    for side, offset in ((-1, 0), (1, _RIGHT)):
        swing = side * np.sin(phase) * pace * (0.46 - 0.2 * crouch)
        lift = np.maximum(side * np.cos(phase), 0) * pace * (0.24 - 0.17 * crouch)
        lift = np.where(stances.airborne, (0.25 + 0.1 * side) * (1 - crouch), lift)
        joints[:, Joint.HIP_L + offset] = joints[:, Joint.HIPS] + (0.1 * side, 0, 0)
        foot = _vectors(0.14 * side, -0.13 * side * (1 - pace), 0.08 + lift) + unit(travel) * swing[:, None]
        _place_foot(joints, side, foot)


def _pose_trunk(joints: Floats, stances: BodyStates, travel: Floats) -> None:
    crouch, pitch = stances.crouch * stances.alive, np.radians(stances.pitch) * stances.alive
    stoop = 0.06 + 0.62 * crouch + 0.03 * travel[:, 1] - 0.15 * pitch
    spine = unit(_vectors(0.45 * stances.lean, stoop, 1))
    neck = joints[:, Joint.NECK] = joints[:, Joint.HIPS] + spine * (0.56 - 0.03 * crouch[:, None])
    head = joints[:, Joint.HEAD] = neck + _vectors(0.05 * stances.lean, 0.03, 0.16 - 0.03 * crouch)
    joints[:, Joint.BROW] = head + 0.15 * _vectors(0, np.cos(pitch), np.sin(pitch))
    joints[:, Joint.SHOULDER_L] = neck - 0.07 * spine + (-0.21, 0.07, 0)
    joints[:, Joint.SHOULDER_R] = neck - 0.07 * spine + (0.21, -0.04, 0)


def _pose_arms(joints: Floats, stances: BodyStates, time: float) -> None:
    reloading = stances.reloading & stances.alive
    pitch = np.where(reloading, 0.7, np.radians(stances.pitch))
    aim = unit(_vectors(-0.04 - 0.5 * reloading, np.cos(pitch), np.sin(pitch)))
    up = _vectors(0, -np.sin(pitch), np.cos(pitch))
    butt = joints[:, Joint.SHOULDER_R] + _vectors(-0.08, 0.07, 0.02 - 0.3 * reloading)
    joints[:, _WEAPON] = np.stack([butt, butt + 0.86 * aim, butt + up], axis=1)
    left, right = butt + 0.47 * aim - 0.06 * up, butt + 0.22 * aim - 0.09 * up
    left = _mix(left, joints[:, Joint.HIPS] + (-0.12, 0.2, 0.08), reloading * (0.5 + 0.5 * np.sin(time * 7)))
    hips, is_idle = joints[:, Joint.HIPS], np.where(stances.armed, 0.0, 1.0)
    left, right = _mix(left, hips + _IDLE_HAND * (-1, 1, 1), is_idle), _mix(right, hips + _IDLE_HAND, is_idle)
    # Waving the squad on: the free arm sweeps overhead, from behind to ahead.
    sweep = 0.75 * np.sin(np.minimum(stances.since_wave, _WAVE_SECONDS) * 11) + 0.25
    overhead = joints[:, Joint.SHOULDER_L] + 0.58 * _vectors(-0.25, np.sin(sweep), np.cos(sweep))
    left = _mix(left, overhead, envelope(stances.since_wave / _WAVE_SECONDS))
    handle = joints[:, Joint.SHOULDER_L] + (-0.08, 0.53, -0.25)
    left = _mix(left, handle, envelope(stances.since_reach / _REACH_SECONDS))
    arc = np.minimum(stances.since_throw / THROW_SECONDS, 1) * 3 - 1.1
    overarm = joints[:, Joint.SHOULDER_R] + 0.58 * _vectors(0.25, np.sin(arc), np.cos(arc))
    right = _mix(right, overarm, envelope(stances.since_throw / THROW_SECONDS))
    _place_hand(joints, -1, left)
    _place_hand(joints, 1, right)


def _climb(stances: BodyStates) -> Floats:
    """Hand over hand, with the weapon slung on the back. The limbs keep time with the height."""
    joints = _upper_body(len(stances), hips=(0, -0.1, 0.85), spine=(0, 0.15, 1))
    joints[:, _WEAPON] = (0.24, -0.38, 0.85), (-0.26, -0.3, 1.55), (0.24, -1.38, 0.85)
    phase = stances.position[:, 2] / CLIMB_STRIDE * 2 * np.pi
    for side in (-1, 1):
        reach = side * np.sin(phase)
        hand, foot = (0.24 * side, 0.33, 1.55 + 0.24 * reach), (0.14 * side, 0.16, 0.28 - 0.2 * reach)
        _place_limbs(joints, side, _vectors(*hand), _vectors(*foot))
    return joints


def _vault(stances: BodyStates) -> Floats:
    """Over the left hand, with the legs swung up to the right and the weapon held clear."""
    joints = _upper_body(len(stances), hips=(0.08, -0.12, 0.36), spine=(-0.65, 0.55, 0.7))
    joints[:, _WEAPON] = (0.12, 0.05, 0.72), (0.42, 0.67, 1.24), (0.12, -0.59, 1.49)
    _place_limbs(joints, -1, np.array((-0.42, 0.3, 0.08)), np.array((0.28, 0.3, 0.12)))
    _place_limbs(joints, 1, np.array((0.2, 0.26, 0.78)), np.array((0.46, 0.36, 0.26)))
    return joints


def _upper_body(count: int, hips: Vec3, spine: Vec3) -> Floats:
    """Skeletons with only the trunk and the head in place."""
    joints, up = np.zeros((count, len(Joint), 3)), unit(np.array(spine, float))
    neck, right = hips + 0.56 * up, unit(np.cross((0, 1, 0), up))
    joints[:, [Joint.HIPS, Joint.NECK]] = hips, neck
    joints[:, [Joint.HEAD, Joint.BROW]] = neck + np.array([(0, 0.03, 0.16), (0, 0.18, 0.16)])
    joints[:, [Joint.HIP_L, Joint.HIP_R]] = hips + np.outer((-0.1, 0.1), right)
    joints[:, [Joint.SHOULDER_L, Joint.SHOULDER_R]] = neck - 0.07 * up + np.outer((-0.21, 0.21), right)
    return joints


def _place_limbs(joints: Floats, side: int, hand: Floats, foot: Floats) -> None:
    """`side` is -1 for the left, and 1 for the right."""
    _place_hand(joints, side, hand)
    _place_foot(joints, side, foot)


def _place_hand(joints: Floats, side: int, hand: Floats) -> None:
    offset = _RIGHT * (side > 0)
    joints[:, Joint.HAND_L + offset] = hand
    shoulder = joints[:, Joint.SHOULDER_L + offset]
    joints[:, Joint.ELBOW_L + offset] = _bend(shoulder, hand, _UPPER_ARM, (0.7 * side, -0.2, -1))


def _place_foot(joints: Floats, side: int, foot: Floats) -> None:
    offset = _RIGHT * (side > 0)
    joints[:, Joint.KNEE_L + offset] = _bend(
        joints[:, Joint.HIP_L + offset], foot, _THIGH, (0.25 * side, 1, 0.2)
    )
    joints[:, Joint.FOOT_L + offset] = foot
    joints[:, Joint.TOE_L + offset] = foot + (0.02 * side, 0.19, -0.02)  # noqa: RUF005


def _fall(joints: Floats, stances: BodyStates) -> None:
    """Topple backwards with the arms flung out, while the weapon drops to one side."""
    rows = np.flatnonzero(~stances.alive)
    share = np.minimum(stances.since_death[rows] / FALL_SECONDS, 1) ** 2
    body = joints[rows]
    weapon = _mix(
        body[:, _WEAPON], np.array([(0.45, 0.35, 0.04), (1.15, 0.85, 0.04), (1.03, -0.46, 0.04)]), share
    )
    for side, offset in ((-1, 0), (1, _RIGHT)):
        for joint, rest in ((Joint.ELBOW_L, (0.45, 0, 1.3)), (Joint.HAND_L, (0.66, 0, 1.4 + 0.16 * side))):
            body[:, joint + offset] = _mix(body[:, joint + offset], np.multiply(rest, (side, 1, 1)), share)
    angle = (share * np.pi / 2)[:, None]
    y, z = body[..., 1].copy(), body[..., 2].copy()
    body[..., 1] = y * np.cos(angle) - z * np.sin(angle) + 0.75 * share[:, None]
    body[..., 2] = np.maximum(y * np.sin(angle) + z * np.cos(angle), 0) + 0.09 * share[:, None]
    body[:, _WEAPON] = weapon
    joints[rows] = body


def _bend(start: Floats, end: Floats, bone: float, towards: tuple[float, float, float]) -> Floats:
    """The middle joint of a limb of two equal bones."""
    half = (end - start) / 2
    along = unit(half)
    outwards = unit(towards - along * (along @ towards)[:, None])
    slack = np.sqrt(np.maximum(bone**2 - (half**2).sum(1), 0))
    middle: Floats = start + half + outwards * slack[:, None]
    return middle


def envelope(share: Floats) -> Floats:
    """Rises quickly from 0 to 1, and is back at 0 once `share` reaches 1."""
    weight: Floats = np.clip(np.minimum(share, 1 - share) * 7, 0, 1)
    return weight


def _mix(a: Floats, b: Floats, share: Floats) -> Floats:
    mixed: Floats = a + (b - a) * share.reshape(-1, *[1] * (a.ndim - 1))
    return mixed


def _vectors(x: Any, y: Any, z: Any) -> Floats:
    vectors = np.empty((*np.broadcast(x, y, z).shape, 3))
    vectors[..., 0], vectors[..., 1], vectors[..., 2] = x, y, z
    return vectors
