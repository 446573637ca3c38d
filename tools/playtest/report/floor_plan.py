"""One floor of a level from above: a picture of its ground, coloured by data, with shapes drawn over it."""

import base64
import io
import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import KDTree

from defilade.engine.arrays import Flags, Floats, Vec3, box_round
from defilade.engine.level import Level
from defilade.tools.playtest.report.markup import Html, tag

Rgb: TypeAlias = tuple[int, int, int]

_PIXELS = 720  # along the longer side
_MARGIN = 0.04  # of that side
_SOLID: Rgb = (44, 50, 62)
_GROUND: Rgb = (228, 229, 226)
_HIGH_GROUND: Rgb = (255, 254, 250)
_OTHER_FLOORS: Rgb = (70, 77, 91)
_STEP = 6  # between two shades of heat, out of 255; a coarse picture packs far smaller
_LEAST_RELIEF = 2.0  # metres from the darkest ground to the palest
_SCALE_BARS = (1, 2, 5, 10, 20, 50, 100, 200, 500)  # metres


class FloorPlan:
    """The ground with heights from `low` up to `high`. North, which is +Y, is up.

    It also takes in the points of `framed`.
    """

    def __init__(
        self,
        level: Level,
        low: float = -math.inf,
        high: float = math.inf,
        number: int = 0,
        framed: Sequence[Vec3] = (),
    ) -> None:
        self.level, self.low, self.high, self._number = level, low, high, number
        (west, south, _), (east, north, _) = box_round(np.array([*level.bounds, *framed])).tolist()
        margin = _MARGIN * max(east - west, north - south)
        self.scale = _PIXELS / (max(east - west, north - south) + 2 * margin)  # pixels a metre
        self._corner = np.array([west - margin, north + margin])
        self.width = math.ceil((east - west + 2 * margin) * self.scale)
        self.height = math.ceil((north - south + 2.6 * margin) * self.scale)

    @property
    def heights(self) -> tuple[float, float]:
        return max(self.low, self.level.bounds[0][2]), min(self.high, self.level.bounds[1][2])

    @property
    def name(self) -> str:
        """Empty unless the level has other floors."""
        return "floor {}, {:.1f} to {:.1f} m".format(self._number, *self.heights) if self._number else ""

    def holds(self, points: Any) -> Flags:
        heights = np.asarray(points, float)[..., 2]
        return np.logical_and(self.low <= heights, heights < self.high)

    def pixels(self, points: Any) -> Floats:
        offsets = np.asarray(points, float)[..., :2] - self._corner
        return np.asarray(offsets * (self.scale, -self.scale), float)

    def at(self, point: Vec3 | Floats) -> tuple[float, float]:
        x, y = self.pixels(point).tolist()
        return x, y

    def density(self, points: Floats, weights: Floats, blur: float) -> Floats:
        """The weights on this floor, each spread over about `blur` metres."""
        here = self.holds(points)
        x, y = self.pixels(points[here]).T
        spread = max(blur * self.scale, 1.5)  # pixels
        coarse = max(1.0, spread / 3)  # a wide blur is as good, and far quicker, on fewer pixels
        bins = (math.ceil(self.height / coarse), math.ceil(self.width / coarse))
        sums = np.histogram2d(y, x, bins, [(0, self.height), (0, self.width)], weights=weights[here])[0]
        blurred = Image.fromarray(ndimage.gaussian_filter(sums, spread / coarse).astype(np.float32))
        return np.asarray(blurred.resize((self.width, self.height), Image.Resampling.BILINEAR), float)

    def by_cell(self, values: Floats) -> Floats:
        """Each pixel takes the value of the nearest cell on this floor."""
        tactical = self.level.tactical
        cells = np.flatnonzero(tactical.usable & self.holds(tactical.positions))
        field = np.zeros(self._shape)
        if len(cells):
            rows, columns = self._ground[1].nonzero()
            nearest = KDTree(self.pixels(tactical.positions[cells])).query(np.column_stack((columns, rows)))[
                1
            ]
            field[rows, columns] = values[cells[nearest]]
        return field

    def draw(self, title: str, colours: Any = 0, opacity: Any = None, *, shapes: Sequence[Html] = ()) -> Html:
        """`colours` and `opacity` are for each pixel, and show only on this floor's ground."""
        picture, is_ground = self._ground
        if opacity is None:
            source = self._bare
        else:
            share = (np.clip(opacity, 0, 1) * is_ground)[..., None]
            source = _encoded(picture + ((colours - picture) * share / _STEP).round() * _STEP)
        size = {"width": self.width, "height": self.height}
        content = [tag("image", href=source, **size), *shapes, self._scale_bar()]
        return tag("svg", content, viewBox=f"0 0 {self.width} {self.height}", role="img", aria_label=title)

    @property
    def _shape(self) -> tuple[int, int]:
        return self.height, self.width

    @cached_property
    def _bare(self) -> str:
        return _encoded(self._ground[0])

    @cached_property
    def _ground(self) -> tuple[Floats, Flags]:
        triangles = self.level.navmesh.triangles()[0]
        triangles = triangles[np.argsort(triangles[:, :, 2].mean(axis=1), kind="stable")]
        image, mask = Image.new("RGB", self._shape[::-1], _SOLID), Image.new("1", self._shape[::-1])
        pen, mask_pen = ImageDraw.Draw(image), ImageDraw.Draw(mask)
        for outline in self.pixels(triangles).reshape(-1, 6).tolist():
            pen.polygon(outline, _OTHER_FLOORS)
        bottom, top = self.heights
        for corners in triangles.tolist():
            if piece := _cut(_cut(corners, self.low, 1), self.high, -1):
                rise = (sum(z for *_, z in piece) / len(piece) - bottom) / max(top - bottom, _LEAST_RELIEF)
                outline, shades = self.pixels(piece).ravel().tolist(), zip(_GROUND, _HIGH_GROUND, strict=True)
                pen.polygon(outline, tuple(round(dark + (pale - dark) * rise) for dark, pale in shades))
                mask_pen.polygon(outline, 1)
        return np.asarray(image, float), np.asarray(mask, bool)

    def _scale_bar(self) -> Html:
        metres = max(m for m in _SCALE_BARS if m == 1 or m * self.scale < self.width / 4)
        x, y, end = 28, self.height - 18, 28 + metres * self.scale
        line = tag("path", d=f"M{x} {y - 5}v5H{end:.1f}v-5")
        return tag("g", line, tag("text", f"{metres} m", x=end + 8, y=y + 2), class_="scale")


def _encoded(picture: Floats) -> str:
    image, encoded = Image.fromarray(picture.clip(0, 255).astype(np.uint8)), io.BytesIO()
    image.save(encoded, "PNG")
    return "data:image/png;base64," + base64.b64encode(encoded.getvalue()).decode()


def _cut(corners: list[list[float]], height: float, side: int) -> list[list[float]]:
    """The part of a polygon above `height`, for a `side` of 1, or below it."""
    kept = []
    for a, b in itertools.pairwise(corners + corners[:1]):
        has_a, has_b = side * (a[2] - height) >= 0, side * (b[2] - height) >= 0
        kept += [a] * has_a
        if has_a != has_b:
            along = (height - a[2]) / (b[2] - a[2])
            kept.append([start + (end - start) * along for start, end in zip(a, b, strict=True)])
    return kept
