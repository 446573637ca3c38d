"""Works out how to throw smoke, a flash or fire from a place: straight, over a wall or off one.

A fan of throws is flown in one batch, and each is judged by what its burst would do.
"""

from dataclasses import dataclass

import numpy as np

from defilade.components.orders import Arc
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.level import Level
from defilade.engine.vectors import between, directions, flat_distance, raised, yaw_towards
from defilade.systems.combat.effects import blindness
from defilade.systems.combat.flight import foresee, foresee_many, launch_velocity, lobs
from defilade.systems.settings.squad import GrenadeSettings
from defilade.systems.world.anatomy import CROUCHED_CHEST
from defilade.systems.world.line_of_sight import SMOKE_HEART, LineOfSight, every_pair

# Degrees off the way to the target, degrees of pitch, and strength.
_FAN = np.stack(
    np.meshgrid([-50.0, -28, -12, 0, 12, 28, 50], [4.0, 18, 34, 52, 70], [0.4, 0.6, 0.8, 1.0]), -1
)
_LOBS = np.array([5.0, 15, 25, 35, 45, 55, 65, 73])  # degrees, for throws that are aimed at a point
_ALONG_SIGHTLINE = (0.15, 0.35, 0.55, 0.7)  # of the way from the target to the place that it watches
_CONFIRMED = 3  # of the best, that are flown again exactly
_SHORTLIST = 16  # flashes whose flight is looked at from the target
_NEAR_ENOUGH = 0.65  # of the radius of smoke or fire
_ELBOW_ROOM = 1.5  # metres between smoke and the place that it screens
_DAZZLING = 0.3  # of the longest blindness; a flash that does less is not worth throwing
_OFF_THE_FRONT = 0.015  # less merit for each metre between a flash and the place being watched
_NOTICED = 0.75  # the cosine of the angle off its look within which the target would notice a grenade
_TELEGRAPHED = 0.7  # less merit for a flash that is in the target's view for all of its flight
_FRIENDLY_FLASH = 0.5  # seconds of blindness that a friend who cannot look away may be given


@dataclass(frozen=True, slots=True)
class Purpose:
    """What a throw is to do, and to whom it is to do nothing."""

    kind: GrenadeSettings
    target: Vec3  # on the ground
    front: Vec3 | None = None  # the ground that someone at the target would be watching
    friends: tuple[Vec3, ...] = ()  # their feet
    looks: tuple[tuple[Vec3, Vec3], ...] = ()  # the eye and the direction of those who cannot look away


def find_lineup(level: Level, sight: LineOfSight, eye: Vec3, purpose: Purpose) -> Arc | None:
    kind, throws = purpose.kind, _throws(eye, purpose)
    ways = directions(throws[:, 0], throws[:, 1])
    courses = foresee_many(level.physics, eye, ways * throws[:, 2:] * kind.speed, kind)
    merits = merit(level, sight, eye, purpose, courses[:, -1])
    rows = (-merits).argsort(kind="stable")[: min(_SHORTLIST, np.count_nonzero(merits > 0))]
    if kind.effect == "flash" and len(rows):
        seen = _share_seen(sight, *_watcher(level, eye, purpose), courses[rows])
        rows = rows[(_TELEGRAPHED * seen - merits[rows]).argsort(kind="stable")]
    for yaw, pitch, strength in throws[rows[:_CONFIRMED]].tolist():
        points = foresee(level.physics, eye, launch_velocity(yaw, pitch, strength, kind), kind)
        if merit(level, sight, eye, purpose, np.array(points[-1:]))[0] > 0:
            return Arc(yaw, pitch, strength, points)
    return None


def merit(level: Level, sight: LineOfSight, eye: Vec3, purpose: Purpose, bursts: Floats) -> Floats:
    """How well each burst would serve, for a throw from `eye`. At 0 or less it would not."""
    kind = purpose.kind
    if kind.effect == "flash":
        return _flash_merit(sight, *_watcher(level, eye, purpose), purpose, bursts)
    if kind.effect == "smoke" and purpose.front:
        return _screen_merit(level, sight, purpose, purpose.front, bursts)
    merits: Floats = _NEAR_ENOUGH - np.linalg.norm(bursts - purpose.target, axis=1) / kind.radius
    if len(near := (merits > 0).nonzero()[0]):
        lifted = bursts[near] + np.array([0, 0, CROUCHED_CHEST])
        merits[near] *= ~sight.shielded(lifted, raised(purpose.target, CROUCHED_CHEST))
    for friend in purpose.friends if kind.effect == "fire" else ():
        merits *= np.linalg.norm(bursts - friend, axis=1) > kind.reach
    return merits


def _throws(eye: Vec3, purpose: Purpose) -> Floats:
    """Rows of yaw, pitch and strength: lobs that would come down on the mark, and then the fan."""
    target, front, kind = purpose.target, purpose.front, purpose.kind
    marks = [target]
    if front and kind.effect != "fire":
        marks = [between(target, front, share) for share in _ALONG_SIGHTLINE]
    throws, angles = [], np.radians(_LOBS)
    for mark in marks:
        across = max(flat_distance(eye, mark), 1e-3)
        _, strengths = lobs(across, across * np.tan(angles) + eye[2] - mark[2], angles, kind)
        throws.append(np.stack([0 * angles + yaw_towards(eye, mark), _LOBS, strengths], 1)[strengths <= 1])
    for mark in (target, front) if front else (target,):
        throws.append(_FAN.reshape(-1, 3) + np.array([yaw_towards(eye, mark), 0, 0]))
    return np.concatenate(throws)


def _screen_merit(level: Level, sight: LineOfSight, purpose: Purpose, front: Vec3, bursts: Floats) -> Floats:
    """Smoke must cut the line, and is better at the target's end, where it hides more of the crossing."""
    radius, start = purpose.kind.radius, np.array(raised(purpose.target, level.settings.body.eye_height))
    middles, line = bursts + np.array([0, 0, SMOKE_HEART]), np.subtract(front, purpose.target)
    along = np.clip((middles - start) @ line / max(line @ line, 1e-6), 0, 1)
    nearest = start + along[:, None] * line
    off = np.linalg.norm(middles - nearest, axis=1) / radius
    cuts = (off < _NEAR_ENOUGH) & (np.linalg.norm(bursts - front, axis=1) > radius + _ELBOW_ROOM)
    if cuts.any():
        cuts[cuts] = ~sight.shielded(middles[cuts], nearest[cuts])
    return np.asarray(cuts * (2 - off - along))


def _watcher(level: Level, thrower: Vec3, purpose: Purpose) -> tuple[Floats, Floats]:
    """The eye of someone at the target, and the way that it would be looking."""
    height = level.settings.body.eye_height
    eye = np.array(raised(purpose.target, height))
    look = (raised(purpose.front, height) if purpose.front else thrower) - eye
    return eye, look / max(np.linalg.norm(look), 1e-6)


def _flash_merit(sight: LineOfSight, eye: Floats, look: Floats, purpose: Purpose, bursts: Floats) -> Floats:
    """It is better by the place that is being watched, where every watcher would see it."""
    kind = purpose.kind
    merits = blindness(kind, bursts - eye, look) / max(kind.lasts, 1e-6)
    good = merits > _DAZZLING
    if good.any():
        good[good] = ~sight.hidden(eye, bursts[good])
    for friend, way in purpose.looks:
        dazzled = good & (blindness(kind, bursts - friend, np.array(way)) > _FRIENDLY_FLASH)
        if dazzled.any():
            good[dazzled] = sight.hidden(friend, bursts[dazzled])
    if purpose.front:
        merits = np.maximum(merits - _OFF_THE_FRONT * np.linalg.norm(bursts - purpose.front, axis=1), 1e-3)
    return np.asarray(merits * good)


def _share_seen(sight: LineOfSight, eye: Floats, look: Floats, courses: Floats) -> Floats:
    offsets = courses - eye
    ahead = offsets @ look > _NOTICED * np.linalg.norm(offsets, axis=2)
    return np.asarray((ahead & ~sight.hidden(*every_pair(eye, courses)).reshape(ahead.shape)).mean(axis=1))
