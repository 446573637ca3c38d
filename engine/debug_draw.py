"""Debug drawing as plain data. A layer is a function that draws the world as it is, only when asked."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from defilade.engine.arrays import Vec3
from defilade.engine.vectors import as_vec3

Colour: TypeAlias = tuple[float, float, float]

# Okabe and Ito's palette, which colour-blind people can tell apart.
ORANGE: Colour = (0.90, 0.62, 0.0)
SKY: Colour = (0.34, 0.71, 0.91)
GREEN: Colour = (0.0, 0.62, 0.45)
YELLOW: Colour = (0.94, 0.89, 0.26)
BLUE: Colour = (0.0, 0.45, 0.70)
VERMILION: Colour = (0.84, 0.37, 0.0)
PURPLE: Colour = (0.80, 0.47, 0.65)
WHITE: Colour = (1.0, 1.0, 1.0)
GREY: Colour = (0.55, 0.55, 0.55)
PALETTE = (ORANGE, SKY, GREEN, YELLOW, BLUE, VERMILION, PURPLE)  # for telling categories apart

_CIRCLE_SEGMENTS = 24


@dataclass(slots=True)
class DebugDraw:
    focus: int | None = None  # the selected entity; a busy layer draws only what concerns it
    lines: list[tuple[list[Vec3], Colour]] = field(default_factory=list)
    dots: list[tuple[list[Vec3], Colour, float]] = field(default_factory=list)  # with a width in metres
    labels: list[tuple[Vec3, str, Colour]] = field(default_factory=list)

    def line(self, points: Iterable[object], colour: Colour = WHITE) -> None:
        self.lines.append(([as_vec3(point) for point in points], colour))

    def points(self, points: Iterable[object], colour: Colour = WHITE, size: float = 0.3) -> None:
        self.dots.append(([as_vec3(point) for point in points], colour, size))

    def circle(self, centre: Vec3, radius: float, colour: Colour = WHITE) -> None:
        x, y, z = centre
        angles = (math.tau * step / _CIRCLE_SEGMENTS for step in range(_CIRCLE_SEGMENTS + 1))
        self.line(((x + radius * math.cos(a), y + radius * math.sin(a), z) for a in angles), colour)

    def label(self, position: object, text: str, colour: Colour = WHITE) -> None:
        self.labels.append((as_vec3(position), text, colour))


@dataclass(frozen=True, slots=True)
class DebugLayer:
    """`draw` must change nothing: looking at a match never alters it."""

    name: str
    title: str
    draw: Callable[[DebugDraw], object]
    legend: Mapping[str, Colour] = field(default_factory=dict)
