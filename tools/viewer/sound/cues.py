"""What sounds in a frame, and how far it carries: as far as the settings say that bots hear it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.audio.clips import shipped_sounds
from defilade.engine.body_shape import GRAVITY
from defilade.engine.level import Level
from defilade.engine.navigation.crowd import Using
from defilade.engine.settings import named
from defilade.engine.vectors import as_vec3, raised
from defilade.systems import Settings
from defilade.systems.perception.hearing import quiet_speed
from defilade.systems.recording import Frame
from defilade.tools.viewer.objective import bomb_of

__all__ = ["HISTORY", "Cue", "Cues"]

HISTORY = 4  # frames that it takes to tell a bounce

_HANDLING = 8.0  # metres that a reload, a draw or a throw carries; bots take no notice of these
_STRIDE = 0.32  # seconds between two steps or rungs
_BEEPS = (0.15, 1.0)  # seconds between the bomb's beeps, as it bursts and long before
_BEEP_RAMP = 30.0  # seconds left at which they start to quicken
_DEFUSE_CLICKS = 0.7  # seconds between two
_JOLT = 1.2  # m/s by which a grenade's velocity changes in a bounce
_ROUNDED_SPEED = 0.4  # m/s that a recording's velocity may be short by
_VARIETY = 0.06  # of the pitch, either way, between one step or shot and the next
_OFF_THE_GROUND = 0.6  # metres
_THICKNESS = 0.4  # metres round a door's or a pane's middle within which nothing muffles it
_BY_HAND = {"reload_started": "reload", "weapon_switched": "draw", "grenade_thrown": "throw"}
_OF_DOORS = {"door_opened": "door_open", "door_shut": "door_shut", "door_locked": "door_locked"}
_OF_BURSTS = {"smoke": "smoke", "flash": "flash", "fire": "ignite"}


@dataclass(frozen=True, slots=True)
class Cue:
    name: str  # of a shipped sound, or a file
    place: Vec3
    reach: float  # metres, in the open
    began: float  # match seconds
    maker: int | None = None  # the body that makes it
    loop: bool = False
    volume: float = 1.0
    pitch: float = 1.0
    size: float = 0.0  # metres round `place` within which nothing muffles it


class Cues:
    def __init__(self, level: Level, settings: Settings) -> None:
        self._settings, self._dt = settings, 1 / settings.tick_rate
        paths = level.imported.scene.paths()
        self._panes = {
            f"Level/{paths[part.node]}": as_vec3(part.vertices.mean(axis=0))
            for part in level.imported.parts
            if part.surface.is_pane and len(part.vertices)
        }
        self._quiet = {
            name: quiet_speed(settings, named(settings.bodies, kind.body))
            for name, kind in settings.kinds.items()
        }

    def starting(self, frames: Sequence[Frame]) -> Iterator[Cue]:
        """The short sounds that start in the last of up to `HISTORY` frames in a row."""
        frame = frames[-1]
        weapons = frame.weapons if frame.events else []
        for event in frame.events:
            if cue := self._of_event(frame, event.name, event.fields, weapons):
                yield cue
        yield from _noises(frames)
        if len(frames) > 1 and frames[-2].roster.ids == frame.roster.ids:
            yield from self._steps(frames[-2], frame)
        yield from self._bounces(frames)
        yield from self._bomb(frame)

    def lasting(self, frame: Frame) -> dict[object, Cue]:
        """Those that go on for as long as frames hold them, each under a key that stays the same."""
        cues: dict[object, Cue] = {}
        for sound in frame.sounds:
            cues[sound.entity, sound.began, sound.stream, sound.loop] = Cue(
                *(sound.stream, sound.position, sound.max_distance, sound.began * self._dt),
                loop=sound.loop,
                volume=10 ** (min(sound.volume_db, 0) / 20),
                pitch=sound.pitch_scale,
            )
        for fire in frame.fires:
            place, reach = raised(fire.place, _OFF_THE_GROUND), max(self._clatter(fire.kind), fire.radius)
            volume = fire.radius_at(frame.time) / fire.radius
            cues[fire] = Cue("fire", place, reach, fire.began_at, loop=True, volume=volume)
        for row in np.flatnonzero(frame.alive & (frame.using == Using.LIFT)).tolist():
            bot, reach = frame.roster.ids[row], self._settings.traversal.lift_noise
            cues[bot] = Cue("hum", _mouth(frame, row), reach, 0.0, bot, loop=True)
        return cues

    def _of_event(self, frame: Frame, name: str, fields: dict[str, Any], weapons: list[str]) -> Cue | None:
        settings, now, row = self._settings, frame.time, frame.row(fields.get("bot"))
        by_body: tuple[str, float] | None = None
        if name == "shot":
            weapon = "rifle" if row is None else weapons[row]
            gun, own = settings.weapons.get(weapon, settings.weapons["rifle"]), f"shot_{weapon}"
            sound = own if own in settings.sounds or own in shipped_sounds() else "shot"
            pitch = _varied(frame.tick, row or 0)
            return Cue(sound, as_vec3(fields["from"]), gun.loudness, now, fields["bot"], pitch=pitch)
        if name == "exploded":
            return Cue(
                "blast", as_vec3(fields["pos"]), settings.combat.blast_loudness, now, size=_THICKNESS / 4
            )
        if name == "grenade_burst" and fields["effect"] in _OF_BURSTS:
            is_flash = fields["effect"] == "flash"
            reach = max(fields["radius"], 0 if is_flash else self._clatter(fields["kind"]))
            place = raised(as_vec3(fields["pos"]), 0 if is_flash else _OFF_THE_GROUND)
            return Cue(_OF_BURSTS[fields["effect"]], place, reach, now)
        if name == "prop_destroyed" and fields["node"] in self._panes:
            return Cue(
                "glass", self._panes[fields["node"]], settings.traversal.glass_noise, now, size=_THICKNESS
            )
        if name in _OF_DOORS and row is None:
            place = raised(as_vec3(fields["pos"]), _OFF_THE_GROUND)
            return Cue(_OF_DOORS[name], place, settings.traversal.door_noise, now, size=_THICKNESS)
        if name in _OF_DOORS:
            by_body = _OF_DOORS[name], _HANDLING if name == "door_locked" else settings.traversal.door_noise
        elif name in _BY_HAND:
            by_body = _BY_HAND[name], _HANDLING
        elif name == "hurt" and fields["damage"] > 0:
            by_body = "hit", 0.0  # only its maker hears it
        elif name == "glass_struck":
            by_body = "bounce", settings.traversal.glass_noise
        elif name == "plant_started":
            by_body = "bomb_plant", settings.bomb.plant_loudness
        elif name == "bomb_defused":
            by_body = "bomb_defused", settings.retake.defuse_loudness
        return None if by_body is None or row is None else _by(frame, row, *by_body)

    def _steps(self, before: Frame, frame: Frame) -> Iterator[Cue]:
        """Speed is taken from the positions, which a recording keeps exactly. A push or a lift is no step."""
        senses, traversal = self._settings.senses, self._settings.traversal
        moved = frame.position - before.position
        speed = np.minimum(
            np.hypot(*moved.T[:2]) / self._dt, np.hypot(*frame.velocity.T[:2]) + _ROUNDED_SPEED
        )
        on_the_beat = (frame.tick + 3 * frame.ids) % max(round(_STRIDE / self._dt), 1) == 0
        treads = (on_the_beat | before.airborne) & ~frame.airborne & (speed > min(self._quiet.values()))
        climbs = on_the_beat & (frame.using == Using.LADDER) & moved.any(axis=1)
        vaults = (frame.using == Using.VAULT) & (before.using != Using.VAULT)
        for row in np.flatnonzero(frame.alive & before.alive & (treads | climbs | vaults)).tolist():
            if climbs[row]:
                yield _by(frame, row, "ladder", traversal.ladder_noise)
            elif vaults[row]:
                yield _by(frame, row, "step", traversal.vault_noise)
            elif speed[row] > self._quiet.get(frame.roster.kinds[row], 0.0):
                yield _by(frame, row, "step", senses.footsteps)

    def _bounces(self, frames: Sequence[Frame]) -> Iterator[Cue]:
        """A bounce upsets a grenade's fall over two ticks, and sounds on the first."""
        frame, dt = frames[-1], self._dt
        flying = [each.grenades for each in frames]
        if len(frames) < HISTORY or not flying[0] or len(set(map(len, flying))) > 1:
            return
        velocities = np.diff(np.array(flying), axis=0) / dt
        jolts = np.linalg.norm(np.diff(velocities, axis=0) + np.array([0, 0, GRAVITY * dt]), axis=2) > _JOLT
        kinds = {kind.effect: kind for kind in reversed(self._settings.all_throwables.values())}
        for index in np.flatnonzero(jolts[1] & ~jolts[0] & velocities[1].any(axis=1)).tolist():
            reach = kinds.get(frame.grenade_effects[index], self._settings.grenades).clatter  # type: ignore[call-overload]
            yield Cue("bounce", flying[-1][index], reach, frame.time, pitch=_varied(frame.tick, index))

    def _bomb(self, frame: Frame) -> Iterator[Cue]:
        bomb, reach = bomb_of(frame), self._settings.retake.defuse_loudness
        if bomb is None or frame.round_seconds_left is None or bomb.defused >= 1 or not bomb.seconds_left:
            return
        if int(_beeps_left(bomb.seconds_left)) != int(_beeps_left(bomb.seconds_left + self._dt)):
            yield Cue("bomb_beep", raised(bomb.position, _OFF_THE_GROUND), reach, frame.time)
        row = frame.row(bomb.defuser)
        starts = any(event.name == "defuse_started" for event in frame.events)
        if row is not None and (starts or frame.tick % max(round(_DEFUSE_CLICKS / self._dt), 1) == 0):
            yield _by(frame, row, "bomb_defuse", reach)

    def _clatter(self, throwable: str) -> float:
        return self._settings.all_throwables.get(throwable, self._settings.grenades).clatter


def _noises(frames: Sequence[Frame]) -> Iterator[Cue]:
    """One that is made on every tick sounds only as it starts."""
    *before, now = ([e.fields for e in frame.events if e.name == "noise_made"] for frame in frames[-2:])
    going_on = {(noise["bot"], noise["stream"]) for noises in before for noise in noises}
    for noise in now:
        if noise["stream"] and (noise["bot"], noise["stream"]) not in going_on:
            yield Cue(noise["stream"], as_vec3(noise["pos"]), noise["reach"], frames[-1].time, noise["bot"])


def _by(frame: Frame, row: int, name: str, reach: float) -> Cue:
    pitch = _varied(frame.tick, row) if name in ("step", "ladder", "hit") else 1.0
    return Cue(name, _mouth(frame, row), reach, frame.time, frame.roster.ids[row], pitch=pitch)


def _mouth(frame: Frame, row: int) -> Vec3:
    """Bots hear a body from the height of its eyes."""
    x, y, _ = frame.position[row].tolist()
    return x, y, float(frame.eye_z[row])


def _varied(tick: int, row: int) -> float:
    return 1 + _VARIETY * math.sin(tick * tick + 7 * row)


def _beeps_left(seconds: float) -> float:
    """The integral of a rate whose interval shortens evenly over the last `_BEEP_RAMP` seconds."""
    (fastest, slowest), ramp = _BEEPS, min(seconds, _BEEP_RAMP)
    slope = (slowest - fastest) / _BEEP_RAMP
    return math.log1p(slope * ramp / fastest) / slope + (seconds - ramp) / slowest
