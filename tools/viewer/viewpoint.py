"""The camera's modes, and the cut that lets it see indoors."""

from collections.abc import Callable

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.level import Level
from defilade.engine.physics import Layer, Physics
from defilade.engine.vectors import as_vec3, direction
from defilade.systems.recording.frame import CameraView
from defilade.tools.viewer.camera import Camera, CameraMode
from defilade.tools.viewer.first_view import best_cut, best_view_of, play_area_points
from defilade.tools.viewer.hud.canvas import Rect
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.scene.shapes import lifted
from defilade.tools.viewer.walker import Walker

__all__ = ["Viewpoint"]

_FILL, _MAP_FILL = (0.99, 0.86), (0.94, 0.84)  # of the width and height; slanted, only corners are lost
_BELOW_SCORE = 20  # pixels
_FOLLOW_DISTANCE = 6.0  # metres
_FOLLOW_PITCH = -22.0
_MOURNING_PITCH, _STEEPEST = -40.0, -85.0
_RISES = (0.0, 15.0, 30.0, 45.0)  # degrees by which a following camera may climb
_RISE_RATE = 3.0  # a second
_ROOM_ENOUGH = 0.7  # of the following distance
_CLOSE_LOOK = 14.0  # metres, on leaving the first person or flying to something small
_SURROUNDINGS = 7.0  # metres round a place that is looked at
_WALL_GAP = 0.3  # metres that a following camera keeps from a wall
_FLIGHT_RATE = 7.0  # a second


class Viewpoint:
    def __init__(self, level: Level, size: tuple[int, int]) -> None:
        self.level = level
        self.camera = Camera(size=size)
        self.scene_camera: Camera | None = None  # it takes the place of `camera` while there is one
        self._left_camera: int | None = (
            None  # the entity of a scene camera that the user has looked away from
        )
        self.room: Rect | None = None  # the part of the picture that no panel covers
        self.walker: Walker | None = None
        self.follow_distance = _FOLLOW_DISTANCE
        self._rise = 0.0
        self._flight: tuple[Vec3, float] | None = None
        self.frame_level()
        self.cut_height, self.is_cutting = best_cut(level, self.camera)

    @property
    def cut(self) -> float | None:
        """The height above which nothing is drawn. A camera among the bodies needs no cut."""
        mode = (self.scene_camera or self.camera).mode
        return self.cut_height if self.is_cutting and mode in ("orbit", "fly", "top") else None

    def follow_scene(self, view: CameraView | None, *, is_playing: bool) -> None:
        """A player has no choice. Anyone else may have left this camera, until another becomes current."""
        self.scene_camera = None
        if view and (is_playing or view.entity != self._left_camera):
            yaw, pitch, roll = view.angles
            size = self.camera.size
            self.scene_camera = Camera(
                "scene", view.position, yaw, pitch, 0.0, size, roll=roll, lens=view.fov
            )
        if view is None or view.entity != self._left_camera:
            self._left_camera = None

    def leave_scene(self, view: CameraView | None) -> None:
        self.scene_camera, self._left_camera = None, view.entity if view else None

    def frame_level(self) -> None:
        if self.camera.mode not in ("orbit", "fly", "top"):
            self.switch("orbit")
        self._flight = None
        self._frame(self.camera.overview, play_area_points(self.level))

    def _frame(self, fit: Callable[[Floats, tuple[float, float]], None], points: Floats) -> None:
        camera, (width, height) = self.camera, self.camera.size
        room = self.room or Rect(0, 0, width, height)
        fill = _MAP_FILL if camera.is_map else _FILL
        fit(points, (fill[0] * room.width / width, fill[1] * room.height / height))
        camera.pan(room.middle - width / 2, (room.top + room.bottom - height) / 2 + _BELOW_SCORE)

    def fly_to(self, points: Floats) -> None:
        if self.camera.mode not in ("orbit", "top"):
            self.switch("orbit")
        size = float(np.linalg.norm(np.ptp(points, axis=0)))
        self._flight = as_vec3((points.min(0) + points.max(0)) / 2), max(size * 1.6, _CLOSE_LOOK)

    def look_at(self, places: Floats) -> None:
        """Frame some places on the ground at once, from where they can be seen."""
        self.switch("orbit")
        self._flight, camera = None, self.camera
        camera.yaw, camera.pitch, cut = best_view_of(self.level, places)
        self.cut_height, self.is_cutting = (self.cut_height, False) if cut is None else (cut, True)
        round_them = places[:, None] + _SURROUNDINGS * np.array(
            [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
        )
        self._frame(camera.frame, round_them.reshape(-1, 3))

    def stop_flying(self) -> None:
        self._flight = None

    def switch(self, mode: CameraMode, facing: float | None = None) -> None:
        """`facing` is the yaw of the body that is to be followed."""
        camera = self.camera
        if mode == camera.mode:
            return
        self._flight = None
        self.walker = Walker(self.level, self._ground_near(camera.target)) if mode == "walk" else None
        if camera.is_first_person or camera.mode == "follow":
            camera.distance, camera.pitch = _CLOSE_LOOK, -45.0
        camera.mode, self._rise = mode, 0.0
        if mode == "follow":
            camera.yaw, camera.pitch = camera.yaw if facing is None else facing, _FOLLOW_PITCH
        elif camera.is_first_person:
            camera.distance, camera.pitch = 0.0, 0.0

    def update(self, seconds: float, moment: Moment, row: int | None) -> None:
        """`row` is the selected body's, if there is one."""
        camera = self.camera
        if self.walker:
            camera.target = self.walker.eye
        elif camera.mode in ("follow", "eyes") and row is None:
            self.switch("orbit")
        elif camera.mode == "eyes" and row is not None and moment.stances.alive[row]:
            camera.target, camera.distance = as_vec3(moment.eyes[row]), 0.0
            camera.yaw, camera.pitch = float(moment.stances.yaw[row]), float(moment.stances.pitch[row])
        elif camera.mode in ("follow", "eyes") and row is not None:
            if camera.mode == "eyes":  # it has died: look down on it
                camera.pitch = _MOURNING_PITCH - self._rise
            self._trail(as_vec3(lifted(moment.stances.position[row], 1.4)), moment, seconds)
        elif self._flight:
            (target, distance), share = self._flight, min(seconds * _FLIGHT_RATE, 1.0)
            camera.move(np.subtract(target, camera.target) * share)
            camera.distance += (distance - camera.distance) * share
            if np.allclose((*camera.target, camera.distance), (*target, distance), atol=0.02):
                self._flight = None

    def _trail(self, target: Vec3, moment: Moment, seconds: float) -> None:
        """Stay behind a body. Where a wall is in the way, rise over it, or else come closer."""
        camera, physics = self.camera, self.level.physics.posed(moment.poses)
        wished = camera.pitch + self._rise
        rooms = self._room_behind(physics, target, [wished - rise for rise in _RISES])
        rise = _RISES[int(np.minimum(rooms, _ROOM_ENOUGH).argmax())]
        self._rise += (rise - self._rise) * (min(seconds * _RISE_RATE, 1.0) if seconds else 1.0)
        camera.pitch = max(wished - self._rise, _STEEPEST)
        self._rise = wished - camera.pitch
        room = float(self._room_behind(physics, target, [camera.pitch])[0]) * self.follow_distance
        camera.target, camera.distance = target, max(room - _WALL_GAP, _WALL_GAP)

    def _room_behind(self, physics: Physics, target: Vec3, pitches: list[float]) -> Floats:
        ways = np.array([direction(self.camera.yaw, max(pitch, _STEEPEST)) for pitch in pitches])
        return physics.cast(target, target - ways * self.follow_distance, Layer.SIGHT).fraction

    def _ground_near(self, point: Vec3) -> Vec3:
        places = self.level.tactical.positions[self.level.tactical.usable]
        return as_vec3(places[np.linalg.norm(places - point, axis=1).argmin()])
