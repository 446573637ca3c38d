"""The smallest upright box round some points, turned about Z to fit them."""

from math import hypot
from typing import NamedTuple

import numpy as np

from defilade.engine.affine import Placement
from defilade.engine.arrays import Floats, Vec3

__all__ = ["UprightBox"]


class UprightBox(NamedTuple):
    """Its length runs along `axis`, and its width to the left of that. The length is the greater."""

    x: float
    y: float
    axis_x: float
    axis_y: float
    half_length: float
    half_width: float
    bottom: float
    top: float

    @classmethod
    def round(cls, points: Floats) -> "UprightBox":
        from scipy.spatial import ConvexHull  # slow to import, and most levels never need it

        flat = np.unique(points[:, :2], axis=0)
        # The tightest box lies along a side of the hull. The extra points give a sheet or a post a hull.
        padded = np.concatenate([flat, flat[0] + 1e-5 * np.eye(2)])
        hull = padded[ConvexHull(padded - flat[0], qhull_options="QJ").vertices]
        sides = np.roll(hull, 1, axis=0) - hull
        sides = sides[sides.any(axis=1)]
        axes = sides / np.linalg.norm(sides, axis=1, keepdims=True)
        axes = np.concatenate([axes, axes[:, ::-1] * (-1, 1)])
        lengths = np.ptp(hull @ axes.T, axis=0)
        widths = np.roll(lengths, len(sides))
        areas = np.where(lengths >= widths, (lengths + 0.01) * (widths + 0.01), np.inf)
        axis = axes[areas.argmin()]
        axis = axis if axis @ (1, 0.01) > 0 else -axis
        frame = np.array([axis, (-axis[1], axis[0])])
        low, high = (flat @ frame.T).min(axis=0), (flat @ frame.T).max(axis=0)
        values = (*(low + high) / 2 @ frame, *axis, *(high - low) / 2, points[:, 2].min(), points[:, 2].max())
        return cls(*map(float, values))

    def at(self, along: float, across: float, z: float) -> Vec3:
        """The point that far from the middle, along the length and to its left."""
        x, y, axis_x, axis_y = self[:4]
        return x + along * axis_x - across * axis_y, y + along * axis_y + across * axis_x, z

    def local(self, point: Vec3) -> tuple[float, float]:
        """The reverse of `at`."""
        x, y = point[0] - self.x, point[1] - self.y
        return x * self.axis_x + y * self.axis_y, y * self.axis_x - x * self.axis_y

    def gap_to(self, point: Vec3) -> float:
        """Metres from its sides, as seen from above; 0 inside."""
        along, across = self.local(point)
        beyond = max(abs(along) - self.half_length, 0.0), max(abs(across) - self.half_width, 0.0)
        return float((beyond[0] ** 2 + beyond[1] ** 2) ** 0.5)

    def moved(self, offset: Vec3) -> "UprightBox":
        return self.placed(offset)

    def placed(self, placement: Placement) -> "UprightBox":
        """An upright box round this one, once it has been moved, turned or scaled."""
        x, y, u, v, length, width, bottom, top = self
        if len(placement) == 3:
            dx, dy, dz = placement
            return UprightBox(x + dx, y + dy, u, v, length, width, bottom + dz, top + dz)
        a, b, c, dx, d, e, f, dy, g, h, i, dz = placement
        if (
            hypot(c, f, g, h, a - e, b + d) < 1e-6 < min(i, hypot(a, b))
        ):  # it is only turned about Z, or grown
            size = hypot(a, b)
            x, y, u, v = (
                a * x + b * y + dx,
                d * x + e * y + dy,
                (a * u + b * v) / size,
                (d * u + e * v) / size,
            )
            return UprightBox(x, y, u, v, length * size, width * size, bottom * i + dz, top * i + dz)
        z, rise = (bottom + top) / 2, (top - bottom) / 2
        # Its three half edges, as seen from above. The new box lies along the longest.
        px, py = (a * u + b * v) * length, (d * u + e * v) * length
        qx, qy, rx, ry = (b * u - a * v) * width, (e * u - d * v) * width, c * rise, f * rise
        rise = abs(g * u + h * v) * length + abs(h * u - g * v) * width + abs(i) * rise
        longest, u, v = max((hypot(px, py) + 1e-9, px, py), (hypot(qx, qy), qx, qy), (hypot(rx, ry), rx, ry))
        u, v = (u / longest, v / longest) if u or v else (1.0, 0.0)
        length = abs(px * u + py * v) + abs(qx * u + qy * v) + abs(rx * u + ry * v)
        width = abs(py * u - px * v) + abs(qy * u - qx * v) + abs(ry * u - rx * v)
        x, y, z = a * x + b * y + c * z + dx, d * x + e * y + f * z + dy, g * x + h * y + i * z + dz
        return UprightBox(x, y, u, v, length, width, z - rise, z + rise)

    def faces(self) -> list[tuple[Floats, Floats, float]]:
        """For each upright face: the middle of its foot, the unit vector out of it, and half its width."""
        middle, axis = np.array([self.x, self.y, self.bottom]), np.array([self.axis_x, self.axis_y, 0])
        left = np.array([-self.axis_y, self.axis_x, 0])
        sides = (left, self.half_width, self.half_length), (axis, self.half_length, self.half_width)
        return [
            (middle + out * sign * depth, out * sign, half) for out, depth, half in sides for sign in (1, -1)
        ]
