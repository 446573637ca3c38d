"""An instant between two ticks, as it is drawn. It is read from recorded frames, and never from the match."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from defilade.engine.affine import IN_PLACE, as_affine
from defilade.engine.arrays import Flags, Floats, Ints
from defilade.engine.debug_draw import Colour
from defilade.engine.level import Level
from defilade.engine.navigation import LinkKind
from defilade.engine.navigation.crowd import Using
from defilade.engine.physics.colliders import Props
from defilade.engine.physics.pose import AS_BUILT, Pose
from defilade.engine.vectors import as_vec3, between, turn, yaw_towards
from defilade.systems.recording import Frame, RecordedEvent, Timeline
from defilade.systems.recording.frame import CameraView, TeamView
from defilade.tools.viewer.palette import INK, lightened
from defilade.tools.viewer.scene.figure_pose import BodyStates
from defilade.tools.viewer.scene_camera import view_between

__all__ = ["Moment", "Moments"]

_REMEMBERED = 6.0  # seconds of events
_EASING_TICKS = 5  # over which a body is seen to crouch, lean, or take hold of a ladder
_DOOR_EVENTS = ("door_opened", "door_shut", "door_locked")
_TELEPORT = 3.0  # metres in a tick; so long a step is a respawn, and is not smoothed
_SUDDEN_TURN = 0.4  # radians in a tick, likewise


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    frame: Frame
    time: float
    tick_rate: int
    stances: BodyStates  # in the frame's rows
    eyes: Floats
    poses: dict[int, Pose | None]  # as in `Frame.poses`
    events: dict[str, list[RecordedEvent]]  # of the last few seconds, by name
    camera: CameraView | None
    sights: Floats  # for each row, from 0 to 1 as its weapon comes up to its eye
    travel: Floats  # m/s, over the last few ticks
    leap: Floats  # from 0 to 1 as it leaves the ground
    props: Props = field(default_factory=dict)  # as in `Frame.props`

    def recent(self, name: str, seconds: float) -> Iterator[tuple[float, dict[str, Any]]]:
        """The age and fields of each such event, newest first."""
        for event in reversed(self.events.get(name, ())):
            age = max(self.time - event.tick / self.tick_rate, 0.0)
            if age > seconds:
                return
            yield age, event.fields

    def since(self, name: str, bot: int) -> float:
        """Seconds since the last such event of that bot's; infinite if there has been none lately."""
        return next((age for age, fields in self.recent(name, math.inf) if fields["bot"] == bot), math.inf)

    def team_of(self, bot: int | None) -> int | None:
        row = self.frame.row(bot)
        return None if row is None else self.frame.roster.teams[row]

    @property
    def sides(self) -> tuple[TeamView, ...]:
        return self.frame.roster.sides

    def team_named(self, name: str | None) -> int | None:
        return next((team for team, side in enumerate(self.sides) if side.name == name), None)

    def text_colour(self, team: int | None) -> Colour:
        """For words about a team, or about something that is on none."""
        return INK if team is None else lightened(self.sides[team].colour)

    def friends_of(self, team: int) -> list[int]:
        """That team, and those with no hostility either way."""
        sides = enumerate(self.sides)
        return [
            other
            for other, side in sides
            if team not in side.enemies and other not in self.sides[team].enemies
        ]

    @property
    def present(self) -> Flags:
        """For each row, whether it takes part in this round, alive or dead."""
        return ~np.isin(self.frame.ids, self.frame.roster.absent)

    def members(self, team: int) -> Ints:
        """The rows of a team's bots, without its extras or those who sit the round out."""
        frame = self.frame
        return np.flatnonzero(
            (frame.team == team) & ~np.isin(frame.ids, frame.roster.extras + frame.roster.absent)
        )


class Moments:
    """Gives the same object for as long as nothing has changed, so that drawings can be kept."""

    def __init__(self) -> None:
        self._tick: tuple[object, _Tick] | None = None
        self._last: tuple[float, Moment] | None = None

    def at(self, timeline: Timeline, blend: float, edits: int) -> Moment:
        """`blend` runs from the tick before the cursor (0) to the cursor (1)."""
        key = (timeline, timeline.tick, edits)
        if self._tick is None or self._tick[0] != key:
            self._tick, self._last = (key, _Tick(timeline)), None
        if self._last is None or self._last[0] != blend:
            self._last = blend, self._tick[1].moment(blend)
        return self._last[1]


class _Tick:
    """What all the instants of one tick share."""

    def __init__(self, timeline: Timeline) -> None:
        self._frame = frame = timeline.frame()
        self._tick_rate, tick = timeline.tick_rate, timeline.tick
        earlier = (timeline.frame(t) for t in range(max(tick - _EASING_TICKS, timeline.first_tick), tick))
        frames = [*(other for other in earlier if other.roster.ids == frame.roster.ids), frame]
        self._before = frames[max(len(frames) - 2, 0)]
        self._postures = np.array(list(map(_posture, frames)))
        # From positions, which a recording keeps more exactly than velocities.
        steps = np.diff([each.position for each in (frames[0], *frames)], axis=0)[len(frames) > 1 :]
        self._velocities = steps * (np.abs(steps).max(2, keepdims=True) < _TELEPORT) * self._tick_rate
        self._ladder_yaw = frame.yaw.copy()
        for row in np.flatnonzero(np.any([f.using == Using.LADDER for f in frames], axis=0)).tolist():
            self._ladder_yaw[row] = _facing_ladder(timeline.level, frame.position[row], frame.yaw[row])
        colours = [(side.colour, lightened(side.colour)) for side in frame.roster.sides]
        self._colours = np.array(colours)[frame.team]
        self._armed = np.array(list(map(bool, frame.weapons)), bool)
        self._events: dict[str, list[RecordedEvent]] = {}
        for event in timeline.events_between(tick - round(_REMEMBERED * self._tick_rate), tick):
            self._events.setdefault(event.name, []).append(event)
        self._reached_at = np.full(len(frame), -np.inf)
        for event in (event for name in _DOOR_EVENTS for event in self._events.get(name, ())):
            if (user := frame.row(event.fields.get("bot"))) is not None:
                self._reached_at[user] = max(self._reached_at[user], (event.tick - 1) / self._tick_rate)

    def moment(self, blend: float) -> Moment:
        frame, before = self._frame, self._before
        step = frame.position - before.position
        lag = (1 - blend) * (np.abs(step).max(1, initial=0) < _TELEPORT)
        crouch, lean, climb, vault, sights, leap, eye_height = _eased(self._postures, blend)
        sights = sights * self._armed
        time = (frame.tick - 1 + blend) / self._tick_rate
        stances = BodyStates(
            ids=frame.ids,
            team=frame.team,
            colour=self._colours[:, 0],
            light_colour=self._colours[:, 1],
            armed=self._armed,
            position=frame.position - step * lag[:, None],
            velocity=frame.velocity,
            yaw=frame.yaw - turn(before.yaw, frame.yaw) * lag,
            pitch=frame.pitch - (frame.pitch - before.pitch) * lag,
            height=frame.height,
            crouch=crouch,
            lean=lean,
            climb=climb,
            ladder_yaw=self._ladder_yaw,
            vault=vault,
            health=frame.health / np.maximum(frame.full_health, 1e-6),
            airborne=frame.airborne,
            reloading=frame.reloading,
            since_throw=frame.since_throw,
            since_wave=frame.since_wave,
            since_reach=np.maximum(time - self._reached_at, 0),
            since_death=frame.since_death,
        )
        eyes = stances.position + np.outer(eye_height, (0, 0, 1))
        poses = _poses_between(before.poses, frame.poses, blend)
        props = _props_between(before, frame, blend)
        camera = view_between(before.camera, frame.camera, blend)
        travel = _eased(self._velocities, blend)
        return Moment(
            frame,
            time,
            self._tick_rate,
            stances,
            eyes,
            poses,
            self._events,
            camera,
            sights,
            travel,
            leap,
            props,
        )


def _posture(frame: Frame) -> tuple[Floats | Flags, ...]:
    climbs, vaults = frame.using == Using.LADDER, frame.using == Using.VAULT
    sights = frame.sights & frame.alive & ~(frame.reloading | climbs | vaults)
    return (
        frame.crouched,
        frame.lean,
        climbs,
        vaults,
        sights,
        frame.airborne,
        frame.eye_z - frame.position[:, 2],
    )


def _facing_ladder(level: Level, feet: Floats, otherwise: float) -> float:
    """The yaw from the foot of the nearest ladder, or of a link that is climbed like one, to its top."""
    links = level.navmesh.links
    links = links[np.isin(links.kind, (LinkKind.LADDER, LinkKind.MARKED))]
    if not len(links):
        return otherwise
    low, high = np.minimum(links.start, links.end), np.maximum(links.start, links.end)
    nearest = np.linalg.norm(feet - np.clip(feet, low, high), axis=1).argmin()
    foot, top = sorted(map(as_vec3, (links.start[nearest], links.end[nearest])), key=lambda end: end[2])
    return yaw_towards(foot, top)


def _props_between(before: Frame, frame: Frame, blend: float) -> Props:
    props = dict(frame.props) if frame.moving and blend < 1 else frame.props
    for node in frame.moving if blend < 1 else ():
        start, end = (
            before.props.get(node, None if node in frame.copies else IN_PLACE),
            props.get(node, IN_PLACE),
        )
        if start and end and start != end:
            first, last = np.array(as_affine(start)), np.array(as_affine(end))
            change = np.abs(last - first).reshape(3, 4)
            if change[:, :3].max() < _SUDDEN_TURN and (change[:, :3].any() or change[:, 3].max() < _TELEPORT):
                props[node] = tuple((first + (last - first) * blend).tolist())
    return props


def _poses_between(
    before: Mapping[int, Pose | None], now: Mapping[int, Pose | None], blend: float
) -> dict[int, Pose | None]:
    poses: dict[int, Pose | None] = {}
    for node in before.keys() | now.keys():
        start, end = before.get(node, AS_BUILT), now.get(node, AS_BUILT)
        if start is None or end is None:
            poses[node] = end
            continue
        share = blend if math.dist(start.offset, end.offset) < _TELEPORT else 1.0
        offset, yaw = between(start.offset, end.offset, share), start.yaw + (end.yaw - start.yaw) * share
        poses[node] = Pose(offset, yaw, (end if end.yaw else start).pivot, end.ready)
    return poses


def _eased(values: Floats, blend: float) -> Floats:
    """The mean over a window of ticks that slides smoothly from one to the next."""
    ends = values[0] * blend + values[-1] * (1 - blend)
    eased: Floats = (values.sum(0) - ends) / (len(values) - 1) if len(values) > 1 else ends
    return eased
