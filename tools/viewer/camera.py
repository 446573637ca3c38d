"""Where the viewer looks from: plain sums, with no graphics."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.vectors import as_vec3, direction

__all__ = ["CAMERA_MODES", "Camera", "CameraMode"]

CameraMode: TypeAlias = Literal["orbit", "fly", "top", "follow", "eyes", "walk", "scene"]
CAMERA_MODES: tuple[CameraMode, ...] = ("orbit", "fly", "top", "follow", "eyes", "walk")

_OVERVIEW_ANGLES = (24.0, -48.0)  # yaw and pitch
_DISTANCES = (1.0, 5000.0)  # metres
_FIELDS_OF_VIEW = {"eyes": 66.0, "walk": 66.0, "fly": 55.0, "follow": 48.0}  # degrees, top to bottom
_OVERVIEW_FIELD = 40.0


@dataclass(slots=True)
class Camera:
    """Looks at `target` from `distance` away. The top-down map is the same, without perspective."""

    mode: CameraMode = "orbit"
    target: Vec3 = (0.0, 0.0, 0.0)
    yaw: float = _OVERVIEW_ANGLES[0]
    pitch: float = _OVERVIEW_ANGLES[1]
    distance: float = 30.0  # metres; 0 in the first person
    size: tuple[int, int] = (1280, 720)  # pixels
    ceiling: float = 100.0  # metres; the map looks down from this height
    roll: float = 0.0  # degrees
    lens: float = _OVERVIEW_FIELD  # degrees, top to bottom, of a camera in the scene
    magnification: float = 1.0  # by a weapon's sights

    @property
    def is_map(self) -> bool:
        return self.mode == "top"

    @property
    def is_first_person(self) -> bool:
        return self.mode in ("eyes", "walk", "scene")

    @property
    def field_of_view(self) -> float:
        half = math.radians(_FIELDS_OF_VIEW.get(self.mode, self.lens)) / 2
        return 2 * math.degrees(math.atan(math.tan(half) / self.magnification))

    @property
    def angles(self) -> tuple[float, float]:
        return (0.0, -90.0) if self.is_map else (self.yaw, self.pitch)

    @property
    def axes(self) -> Floats:
        """Unit vectors to the right, ahead and up."""
        yaw, pitch = self.angles
        axes = np.array([direction(yaw - 90, 0), direction(yaw, pitch), direction(yaw, pitch + 90)])
        if self.roll:
            cos, sin = math.cos(math.radians(self.roll)), math.sin(math.radians(self.roll))
            axes[::2] = np.array([(cos, -sin), (sin, cos)]) @ axes[::2]
        return axes

    @property
    def eye(self) -> Vec3:
        if self.is_map:
            return self.target[0], self.target[1], self.ceiling
        return as_vec3(self.target - np.multiply(direction(self.yaw, self.pitch), self.distance))

    def pixel_sizes(self, points: Floats) -> Floats:
        """The metres that one pixel spans at each point; negative behind the camera."""
        depths = np.full(len(points), self.distance) if self.is_map else (points - self.eye) @ self.axes[1]
        sizes: Floats = depths * self._pixel_angle
        return sizes

    def project(self, points: Floats) -> Floats:
        """Pixels from the top left; NaN for a point behind the camera."""
        sizes = self.pixel_sizes(points)
        across = (points - self.eye) @ self.axes[::2].T / np.where(sizes > 0, sizes, np.nan)[:, None]
        pixels: Floats = across * (1, -1) + np.divide(self.size, 2)
        return pixels

    def ray(self, pixel: tuple[float, float]) -> tuple[Floats, Floats]:
        """The origin and unit direction of what a pixel shows."""
        right, ahead, up = self.axes
        aside = (
            right * (pixel[0] - self.size[0] / 2) - up * (pixel[1] - self.size[1] / 2)
        ) * self._pixel_angle
        if self.is_map:
            return self.eye + aside * self.distance, ahead
        return np.array(self.eye), (ahead + aside) / np.linalg.norm(ahead + aside)

    def orbit(self, yaw: float, pitch: float) -> None:
        self.yaw, self.pitch = (self.yaw + yaw) % 360, min(max(self.pitch + pitch, -89.0), 89.0)

    def look(self, yaw: float, pitch: float) -> None:
        """Turn on the spot."""
        eye = self.eye
        self.orbit(yaw, pitch)
        self.move(np.subtract(eye, self.eye))

    def move(self, offset: Floats) -> None:
        self.target = as_vec3(self.target + offset)

    def pan(self, across: float, down: float) -> None:
        """Drag the ground by so many pixels."""
        yaw, pitch = self.angles
        ahead = np.divide(direction(yaw, 0), max(abs(math.sin(math.radians(pitch))), 0.4))
        self.move((ahead * down - self.axes[0] * across) * self.distance * self._pixel_angle)

    def zoom(self, factor: float, towards: Vec3 | None = None) -> None:
        distance = min(max(self.distance * factor, _DISTANCES[0]), _DISTANCES[1])
        if towards is not None and self.distance:
            self.move(np.subtract(towards, self.target) * (1 - distance / self.distance))
        self.distance = distance

    def frame(self, points: Floats, fill: tuple[float, float] = (0.94, 0.8)) -> None:
        """Fit the points into that share of the picture's width and height."""
        self.target = as_vec3((points.min(0) + points.max(0)) / 2)
        room = np.multiply(self.size, fill) / 2
        for _ in range(4):  # perspective shifts the middle, so it takes a few goes
            local = (points - self.target) @ self.axes.T
            needed = (np.abs(local[:, ::2]) / (room * self._pixel_angle)).max(1)
            self.distance = max(float((needed - (0 if self.is_map else local[:, 1])).max()), 6.0)
            pixels = self.project(points)
            if np.isfinite(pixels).all():
                self.pan(*(np.divide(self.size, 2) - (pixels.min(0) + pixels.max(0)) / 2))

    def overview(self, points: Floats, fill: tuple[float, float] = (0.94, 0.8)) -> None:
        """Frame the points from above and aside, with their longer side across the picture."""
        width, depth, _ = np.ptp(points, axis=0)
        self.yaw, self.pitch = _OVERVIEW_ANGLES
        if depth > 1.3 * width:
            self.yaw = 90 - self.yaw
        self.frame(points, fill)

    @property
    def _pixel_angle(self) -> float:
        return 2 * math.tan(math.radians(self.field_of_view) / 2) / self.size[1]
