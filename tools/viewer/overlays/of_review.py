"""Overlays of how a level plays: findings, timing, and a playtest's heat maps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from defilade.engine.debug_draw import ORANGE, SKY, VERMILION, WHITE, YELLOW, Colour
from defilade.engine.vectors import as_vec3, raised
from defilade.tools.playtest.saved import HeatMap
from defilade.tools.viewer.overlays.ground import cell_tiles
from defilade.tools.viewer.palette import ramp
from defilade.tools.viewer.review import Review
from defilade.tools.viewer.scene.shapes import Shapes, lifted

__all__ = ["REVIEW_OVERLAYS", "ReviewOverlay"]

_COLOURS = {"Serious": VERMILION, "Notable": ORANGE, "Minor": YELLOW}
_POLE = 3.0  # metres high
_BESIDE_LINE = (0.0, 2.5, 0.5)  # metres from a front to its label
_MOST_CHOKES = 12
_HOTTEST = 0.98  # the quantile of a heat map from which cells have the brightest colour


@dataclass(frozen=True, slots=True)
class ReviewOverlay:
    name: str
    title: str
    draw: Callable[[Shapes, Review], None]
    legend: Mapping[str, Colour]
    needs_playtest: bool = False


def _findings(shapes: Shapes, review: Review) -> None:
    level = review.layout.level
    for number, finding in enumerate(review.findings, 1):
        colour = _COLOURS[finding.grade.title()]
        if finding.area:
            shapes.discs(lifted(finding.area, 0.14), level.tactical.cell_size / 5, colour, sides=8)
        if len(finding.line) > 1:
            shapes.line(lifted(finding.line, level.settings.body.eye_height), colour, width=4.0)
            shapes.discs(lifted(finding.line, 0.14), 0.4, colour)
        shapes.ring(lifted(finding.position, 0.14), 1.2, colour, width=4.0)
        shapes.line([finding.position, raised(finding.position, _POLE)], colour, width=3.0)
        shapes.label(raised(finding.position, 1.0), review.label(number), colour)


def _timing(shapes: Shapes, review: Review) -> None:
    for front in review.layout.fronts:
        shapes.line(lifted(front.line, 0.14), SKY, width=5.0)
        shapes.label(as_vec3(np.add(front.position, _BESIDE_LINE)), f"{front.seconds:.1f} s", SKY)
    for arrival in review.layout.arrivals[:_MOST_CHOKES]:
        times = (f"{team} {time:.1f} s" for team, time in arrival.seconds.items() if time is not None)
        shapes.discs(lifted(arrival.position, 0.12), 0.35, WHITE, sides=4)
        shapes.label(raised(arrival.position, 1.0), ", ".join(times), WHITE)


def _heat(name: HeatMap, shapes: Shapes, review: Review) -> None:
    """It goes by place, so it can be laid over a level that has been edited since."""
    level = review.layout.level
    if review.playtest and len(rows := review.playtest.heat[name]) and level.has_floor:
        totals = np.bincount(level.tactical.cells_at(rows[:, :3]), rows[:, 3])
        cells = np.flatnonzero(totals)
        shares = np.sqrt(totals[cells] / max(np.quantile(totals[cells], _HOTTEST), totals[cells].min() * 4))
        shapes.polygons(cell_tiles(level)[cells], ramp(1 - shares), 0.85)


def _heat_overlay(name: HeatMap, title: str) -> ReviewOverlay:
    most, least = map(as_vec3, ramp(np.array([0.0, 1.0])))
    return ReviewOverlay(f"heat_{name}", title, partial(_heat, name), {"Most": most, "Least": least}, True)


REVIEW_OVERLAYS = (
    _heat_overlay("presence", "Time spent"),
    _heat_overlay("contacts", "First sightings"),
    _heat_overlay("kills", "Kills"),
    _heat_overlay("deaths", "Deaths"),
    ReviewOverlay("findings", "Findings", _findings, _COLOURS),
    ReviewOverlay("timing", "Timing", _timing, {"The teams first meet": SKY, "Arrival at a choke": WHITE}),
)
