"""What is drawn over one map: lines, dots, badges and names. The last two keep out of each other's way."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from defilade.engine.arrays import Floats, Vec3
from defilade.tools.playtest.layout import Layout, floor_cuts
from defilade.tools.playtest.report.colours import team_style
from defilade.tools.playtest.report.floor_plan import FloorPlan
from defilade.tools.playtest.report.markup import Html, tag

Box: TypeAlias = tuple[float, float, float, float]  # its middle, and half its width and height, in pixels

_LETTER, _LINE = 10.0, 20.0  # pixels that a letter of a name takes up
_BADGE = 14  # pixels from its middle to its edge
_LONGEST_NAME = 20  # letters
_MOST_NAMES = 40
_MOST_DERIVED = 14  # names, where the designer has given fewer
_STEPS_ASIDE = [
    (pixels * math.sin(turn), -pixels * math.cos(turn))
    for pixels in (0, 34, 60)
    for turn in np.arange(8 if pixels else 1) * math.pi / 4
]
_STACKED = 0.06  # of the ground; with less than this under other ground, one map from above will do
_PLACES_TRIED = 25  # in a region, for its name


class Marks:
    def __init__(self, plan: FloorPlan, layout: Layout) -> None:
        self.plan, self._layout = plan, layout
        self._under: list[Html] = []
        self._over: list[Html] = []
        self._taken: list[Box] = []
        for site in (site for site in layout.sites if plan.holds(site.position)):
            self.badge(site.position, site.name[:2], "site", f"Site {site.name}")
        for base in (base for base in layout.bases if plan.holds(base.position)):
            x, y = plan.at(base.position)
            style = self.team(layout.settings.team_names[base.team or 0])
            diamond = f"M{x:.0f} {y - 9:.0f}l9 9l-9 9l-9 -9z"
            self._over.append(tag("path", tag("title", base.name), d=diamond, class_="spawn", style=style))
            self._taken.append((x, y, 9, 9))

    def team(self, name: str) -> str:
        return team_style(self._layout.settings, name)

    def add(self, *shapes: Html) -> None:
        self._under += shapes

    def lines(self, lines: Sequence[Any], kind: str, **attributes: object) -> None:
        """Each is a series of points, and is drawn if any of them is on this floor."""
        if path := "".join(self._path(line) for line in lines if len(line) and self.plan.holds(line).any()):
            self.add(tag("path", d=path, class_=f"line {kind}", **attributes))

    def dots(self, points: Any, kind: str, pixels: float, **attributes: object) -> None:
        points = np.reshape(points, (-1, 3))
        here = self.plan.pixels(points[self.plan.holds(points)]).tolist()
        if path := "".join(f"M{x:.0f} {y:.0f}h0" for x, y in here):
            self.add(tag("path", d=path, class_=f"line {kind}", stroke_width=pixels, **attributes))

    def arrow(self, points: Sequence[Vec3], width: float, style: str) -> None:
        if len(points) < 2 or not self.plan.holds(points[-1]):
            return
        tip, tail = self.plan.pixels([points[-1], points[-min(3, len(points))]])
        ahead = (tip - tail) / max(math.dist(tip, tail), 1e-9) * (width + 5)
        aside = ahead[::-1] * (0.75, -0.75)
        head = "M{:.0f} {:.0f} {:.0f} {:.0f} {:.0f} {:.0f}z".format(*tip + ahead, *tip + aside, *tip - aside)
        self.lines([points], "team", stroke_width=width, style=style)
        self.add(tag("path", d=head, class_="head", style=style))
        self.keep_clear(points[::-2], width)

    def keep_clear(self, points: Sequence[Vec3], pixels: float) -> None:
        """Of later badges and names."""
        self._taken += [(x, y, pixels, pixels) for x, y in self.plan.pixels(points).tolist()]

    def badge(
        self,
        point: Vec3 | Floats,
        text: object,
        kind: str,
        hint: str,
        style: str = "",
        *,
        beside: bool = False,
    ) -> None:
        if not self.plan.holds(point):
            return
        half = max(_BADGE, len(str(text)) * _LETTER / 2 + 5)
        px, py = self.plan.at(point)
        x, y = self._room([(px + dx, py + dy) for dx, dy in _STEPS_ASIDE[beside:]], half, _BADGE) or (px, py)
        if (x, y) != (px, py):
            self.add(tag("path", d=f"M{x:.0f} {y:.0f}L{px:.0f} {py:.0f}", class_="line leader"))
        box = tag("rect", x=x - half, y=y - _BADGE, width=2 * half, height=2 * _BADGE, rx=_BADGE)
        parts = [tag("title", hint), box, tag("text", text, x=x, y=y + 6)]
        self._over.append(tag("g", parts, class_=f"badge {kind}", style=style))

    def label(self, points: Any, text: str, kind: str, *, aside: bool = False) -> None:
        """At the first of the points that has room, or beside it."""
        half, pixels = len(text) * _LETTER / 2, self.plan.pixels(np.reshape(points, (-1, 3))).tolist()
        steps = [(0, 0), *[(0, -_LINE), (0, _LINE), (half + 16, 0), (-half - 16, 0)] * aside]
        places = [
            (min(max(x + dx, half), self.plan.width - half), y + dy) for dx, dy in steps for x, y in pixels
        ]
        if at := self._room(places, half, _LINE / 2):
            self._over.insert(0, tag("text", text, x=round(at[0]), y=round(at[1] + 5), class_=kind))

    def figure(self, title: str, caption: str, legend: Sequence[Html] = (), *heat: Any) -> Html:
        """`heat` is a colour and an opacity for each pixel."""
        self._name_regions()
        picture = self.plan.draw(title, *heat, shapes=self._under + self._over)
        heading = tag("h4", title, self.plan.name and tag("small", f" {self.plan.name}"))
        return tag("figure", heading, picture, tag("figcaption", tag("span", caption), list(legend)))

    def _name_regions(self) -> None:
        """The designer's first, and the largest first."""
        tactical, here = self.plan.level.tactical, []
        on_floor = tactical.usable & self.plan.holds(tactical.positions)
        for region in tactical.regions:
            if 3 * len(cells := region.cells[on_floor[region.cells]]) > len(region.cells):
                here.append((region, tactical.positions[cells]))
        here.sort(key=lambda each: (not each[0].marked, -len(each[1])))
        for rank, (region, points) in enumerate(here[:_MOST_NAMES]):
            if region.marked or rank < _MOST_DERIVED:
                points = points[np.linalg.norm(points - region.centre, axis=1).argsort()]
                tried = points[:: len(points) // _PLACES_TRIED + 1]
                self.label(
                    tried, shortened(region.name), "region" if region.marked else "region derived", aside=True
                )

    def _room(self, places: Sequence[tuple[float, float]], *half: float) -> tuple[float, float] | None:
        """Take the first place at which a box of that half size overlaps no other."""
        taken = np.reshape(self._taken, (-1, 4))
        overlaps = (
            (abs(np.array(places)[:, None] - taken[:, :2]) < taken[:, 2:] + half).all(axis=2).any(axis=1)
        )
        if overlaps.all():
            return None
        x, y = places[int(overlaps.argmin())]
        self._taken.append((x, y, half[0], half[1]))
        return x, y

    def _path(self, points: Any) -> str:
        return "M" + " ".join(f"{x:.0f} {y:.0f}" for x, y in self.plan.pixels(points).tolist())


class Atlas:
    """The maps of one level: a plan of each floor, and as few as will show a handful of places."""

    def __init__(self, layout: Layout, framed: Sequence[Vec3] = ()) -> None:
        heights = list(pairwise([-math.inf, *floor_cuts(layout.level), math.inf]))
        numbers = range(1, len(heights) + 1) if len(heights) > 1 else [0]
        floors = [
            FloorPlan(layout.level, *pair, number, framed)
            for pair, number in zip(heights, numbers, strict=True)
        ]
        self.layout, self.floors = layout, floors
        tactical = layout.level.tactical
        cells = tactical.positions[tactical.usable]
        squares = (cells[:, :2] // tactical.cell_size).astype(np.int64)
        on_floors = sum(len(np.unique(squares[plan.holds(cells)], axis=0)) for plan in floors)
        is_flat = len(np.unique(squares, axis=0)) > (1 - _STACKED) * on_floors
        self._fewest = [FloorPlan(layout.level, framed=framed)] if is_flat and len(floors) > 1 else floors

    def by_floor(self) -> list[Marks]:
        return [Marks(plan, self.layout) for plan in self.floors]

    def showing(self, points: Any) -> list[Marks]:
        points = np.reshape(points, (-1, 3))
        plans = [plan for plan in self._fewest if plan.holds(points).any()] or self._fewest[:1]
        return [Marks(plan, self.layout) for plan in plans]


def shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def key(text: str, kind: str, style: str = "") -> Html:
    """An entry of a legend."""
    return tag("span", tag("i", class_=f"key {kind}", style=style), text)


def chip(text: object, kind: str, style: str = "") -> Html:
    """A map's badge, as it stands in the text."""
    return tag("span", text, class_=f"chip {kind}", style=style)
