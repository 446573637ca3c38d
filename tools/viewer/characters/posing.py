"""Poses characters from what their bodies are doing. Nothing is remembered, so a pose rewinds too."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from defilade.engine.arrays import Flags, Floats
from defilade.engine.importing.gltf.rig import Rig
from defilade.engine.vectors import turn
from defilade.tools.viewer.characters.clips import Clip, blend
from defilade.tools.viewer.characters.naming import Skeleton
from defilade.tools.viewer.scene.figure_pose import CLIMB_STRIDE, THROW_SECONDS, BodyStates, envelope

__all__ = ["Animator", "Doings"]

_STARTS_WALKING, _STARTS_RUNNING = (0.1, 0.7), (2.9, 3.7)  # m/s, between which one blends into the next
_TURN_BAND = 16.0  # degrees of heading in which one direction's animation blends into the next
_RATHER_FORWARDS = 44.0  # degrees, so that a plain sidestep is not half forwards and half backwards
# Each gait's animations, by the heading that they travel in: degrees to the left of ahead.
_GAITS = (
    {0: "walk", 180: "walk_back"},
    {0: "run", 180: "run_back", 90: "strafe_left", -90: "strafe_right"},
    {0: "crouch_walk", 180: ""},
)
_STAND_INS = {"walk": ("run",), "run": ("walk",), "crouch": ("idle",), "crouch_walk": ("walk", "run")}
_STAND_INS |= {"climb": ("walk", "run"), "vault": ("jump",), "idle": ("aim",)}
_SHOT_SECONDS, _HIT_SECONDS, _USE_SECONDS, _DEATH_BLEND = 0.45, 0.45, 0.7, 0.15
_RELEASE = 0.35  # of a throw's animation, which has passed when the grenade leaves
_FLINCH = 0.6  # of a hit's animation that shows, since the body goes on aiming
_SQUAT = 70.0  # degrees by which thighs swing forward, in a rig that has no crouch of its own
_BACK_SHARE = 0.45  # of a look up or down, which the back bends by; the arms and the head do the rest
_LEAN, _STEEPEST = 20.0, 60.0  # degrees


@dataclass(frozen=True, slots=True)
class Doings:
    """What `BodyStates` does not say. Times are seconds since, infinite if it has not happened."""

    travel: Floats  # m/s
    leap: Floats  # 0 to 1, as it leaves the ground
    since_shot: Floats
    since_hit: Floats
    reloaded: Floats  # the share of a reload that has passed; 0 if there is none


class Animator:
    def __init__(self, rig: Rig, skeleton: Skeleton, clips: Mapping[str, Clip]) -> None:
        self._rig, self._skeleton, self._own = rig, skeleton, clips
        stand_ins = {
            role: clips[each] for role, those in _STAND_INS.items() for each in those[::-1] if each in clips
        }
        self._clips = {"idle": Clip(np.stack([rig.rest] * 2), 1.0)} | stand_ins | dict(clips)
        if "aim" in clips:
            aim = self._clips["aim"] = clips["aim"].held()
            if "shoot" in clips:
                self._clips["shoot"] = clips["shoot"].starting_near(aim.poses[0])
        self.can_die = "die" in clips

    def still(self, role: str = "idle", *, crouched: bool = False) -> Floats:
        """Each node's matrix, at the start of an animation."""
        worlds = self._rig.matrices(self._clips.get(role, self._clips["idle"]).poses[:1])
        self._squat(worlds, np.array([float(crouched)]))
        return np.asarray(worlds[0])

    def matrices(self, bodies: BodyStates, doings: Doings, time: float) -> Floats:
        """Of each body's each node, in the rig's space, in which it faces +Y."""
        clocks = np.where(bodies.alive, time, time - np.minimum(bodies.since_death, time)) + bodies.ids * 0.37
        speed = np.hypot(*doings.travel[:, :2].T) * bodies.alive
        moving = _ramp(speed, _STARTS_WALKING)
        legs, twist = self._stride(bodies, doings, clocks, speed, moving)
        halfway = np.full(len(bodies), 0.5)
        self._play(legs, "jump", halfway, doings.leap * (1 - bodies.crouch))
        self._play(legs, "vault", halfway, bodies.vault)
        self._play(legs, "climb", bodies.position[:, 2] / CLIMB_STRIDE % 1, bodies.climb)
        dying = np.where(bodies.alive, 0, np.minimum(bodies.since_death / _DEATH_BLEND, 1))
        self._play(legs, "die", bodies.since_death / self._seconds("die"), dying)
        free = (1 - dying) * (1 - np.maximum(bodies.climb, bodies.vault))
        arms = self._work(legs.copy(), bodies, doings, free)
        spine = self._skeleton.spine
        if spine is None:
            return self._rig.matrices(blend(legs, arms, 1 - moving))
        worlds, upper = np.split(self._rig.matrices(np.concatenate([legs, arms])), 2)
        self._squat(worlds, bodies.crouch * free)
        _turn(
            worlds,
            np.ones(len(self._rig.names), bool),
            np.zeros((len(bodies), 3)),
            "z",
            twist[:, None] * free[:, None],
        )
        above = self._skeleton.below[spine]
        upper[..., :3, 3] += (worlds - upper)[:, None, spine, :3, 3]
        worlds[:, above] = upper[:, above]
        pitch = np.clip(bodies.pitch, -_STEEPEST, _STEEPEST) * free
        if limbs := self._skeleton.limbs:
            shoulders, turned = (
                worlds[:, limbs][..., :3, 3].mean(axis=1),
                self._skeleton.under(limbs),
            )
            _turn(worlds, turned, shoulders, "x", (1 - _BACK_SHARE) * pitch[:, None])
            pitch *= _BACK_SHARE
        _turn(
            worlds, above, worlds[:, spine, :3, 3], "xy", np.column_stack([pitch, _LEAN * bodies.lean * free])
        )
        return worlds

    def _stride(
        self, bodies: BodyStates, doings: Doings, clocks: Floats, speed: Floats, moving: Floats
    ) -> tuple[Floats, Floats]:
        """The pose of standing or travelling, and the degrees by which the hips turn to the way it goes."""
        heading = np.degrees(np.arctan2(-doings.travel[:, 0], doings.travel[:, 1])) - bodies.yaw
        running, crouch = _ramp(speed, _STARTS_RUNNING), bodies.crouch
        poses = self._clips["idle"].at(clocks / self._seconds("idle") % 1)
        self._play(poses, "crouch", clocks / self._seconds("crouch") % 1, crouch)
        total, twist = 1 - moving, np.zeros(len(bodies))
        for gait, share in zip(
            _GAITS, ((1 - running) * (1 - crouch), running * (1 - crouch), crouch), strict=True
        ):
            ways = [way for way, role in gait.items() if way in (0, 180) or role in self._clips]
            off = turn(np.array(ways), heading[:, None])
            costs = np.abs(off) + np.equal(ways, 180) * _RATHER_FORWARDS * (len(ways) == 2)
            weights = np.maximum(1 - (costs - costs.min(axis=1, keepdims=True)) / _TURN_BAND, 0)
            weights *= (share * moving / weights.sum(axis=1))[:, None]
            twist += (weights * off).sum(axis=1)
            for way, weight in zip(ways, weights.T, strict=True):
                role, sense = (gait[way], 1) if gait[way] in self._clips else (gait[0], -1)
                total = total + weight
                self._play(
                    poses, role, sense * clocks / self._seconds(role) % 1, weight / np.maximum(total, 1e-9)
                )
        return poses, twist

    def _work(self, poses: Floats, bodies: BodyStates, doings: Doings, free: Floats) -> Floats:
        """What the arms do, over those poses."""
        self._play(poses, "aim", np.zeros(len(bodies)), bodies.armed * free)
        shot, hit = doings.since_shot / _SHOT_SECONDS, doings.since_hit / _HIT_SECONDS
        used, thrown = bodies.since_reach / _USE_SECONDS, bodies.since_throw / THROW_SECONDS
        for role, share, weight in (
            ("shoot", doings.since_shot / self._seconds("shoot"), np.clip(3 * (1 - shot), 0, 1)),
            ("reload", doings.reloaded, envelope(doings.reloaded)),
            ("use", used, envelope(used)),
            ("throw", _RELEASE + (1 - _RELEASE) * thrown, envelope(thrown)),
            ("hit", hit, _FLINCH * envelope(hit)),
        ):
            self._play(poses, role, share, weight * free)
        return poses

    def _play(self, poses: Floats, role: str, shares: Floats, weights: Floats) -> None:
        if role in self._clips and (rows := np.flatnonzero(weights > 0)).size:
            poses[rows] = blend(poses[rows], self._clips[role].at(shares[rows]), weights[rows])

    def _seconds(self, role: str) -> float:
        return self._clips[role].seconds if role in self._clips else 1.0

    def _squat(self, worlds: Floats, crouch: Floats) -> None:
        """Bend the legs, and sink until the feet are down again."""
        if "crouch" in self._own or not crouch.any() or not self._skeleton.legs:
            return
        feet = [shin if foot is None else foot for _, shin, foot in self._skeleton.legs]
        before = worlds[:, feet, 2, 3].min(axis=1)
        for leg in self._skeleton.legs:
            for node, bend in zip(leg, (1, -2, 1), strict=True):
                if node is not None:
                    angles = (bend * _SQUAT * crouch)[:, None]
                    _turn(worlds, self._skeleton.below[node], worlds[:, node, :3, 3], "x", angles)
        worlds[..., 2, 3] -= (worlds[:, feet, 2, 3].min(axis=1) - before)[:, None]


def _turn(worlds: Floats, nodes: Flags, pivots: Floats, axes: str, degrees: Floats) -> None:
    turns = np.tile(np.eye(4), (len(worlds), 1, 1))
    turns[:, :3, :3] = Rotation.from_euler(axes, degrees, degrees=True).as_matrix()
    turns[:, :3, 3] = pivots - np.einsum("nij,nj->ni", turns[:, :3, :3], pivots)
    worlds[:, nodes] = turns[:, None] @ worlds[:, nodes]


def _ramp(values: Floats, ends: tuple[float, float]) -> Floats:
    return np.asarray(np.interp(values, ends, (0, 1)))
