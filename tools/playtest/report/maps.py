"""The report's maps, floor by floor."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from defilade.components import TEAMS
from defilade.engine.arrays import Floats
from defilade.engine.level import Level
from defilade.tools.playtest.layout import Place, Sightline, floor_cuts
from defilade.tools.playtest.report.markup import Markup, joined, tag
from defilade.tools.playtest.report.plan import Plan, Rgb
from defilade.tools.playtest.results import Results

_SIDES = np.array([(0, 114, 178), (112, 66, 140), (213, 94, 0)])  # blue, both, red
_MORE: Rgb = (0, 140, 100)
_LESS: Rgb = (150, 60, 150)
_EXPOSURE = np.array([(255, 250, 215), (247, 200, 100), (222, 110, 80), (140, 45, 110), (60, 20, 90)])
_BLUR = 0.65  # of a cell
_FEW = 300  # places; up to this many are drawn one by one as well
_MOST_STUCK = 200  # drawn
_HEAT: dict[Literal["presence", "deaths", "kills", "contacts"], tuple[str, str]] = {
    "presence": ("Presence", "Where each side spent its time."),
    "contacts": ("First contact", "Where both stood at each round's first sighting."),
    "kills": ("Kills", "Where the killer stood."),
    "deaths": ("Deaths", "Where each side's bots fell."),
}


def plans_of(level: Level) -> list[Plan]:
    heights = [-math.inf, *floor_cuts(level), math.inf]
    return [Plan(level, low, high) for low, high in itertools.pairwise(heights)]


def floors(plans: Sequence[Plan], rows: Sequence[Sequence[Markup]]) -> Markup:
    """`rows` holds each kind of map's figures, one for each floor."""
    parts = []
    for number, (plan, figures) in enumerate(zip(plans, zip(*rows, strict=True), strict=True), 1):
        bottom, top = plan.heights
        heading = tag("h3", f"Floor {number}", tag("small", f" {bottom:.1f} to {top:.1f} m"))
        parts += [len(plans) > 1 and heading, tag("div", list(figures), class_="maps")]
    return joined(parts)


def heat_maps(results: Results, plans: Sequence[Plan], places: Sequence[Place]) -> list[list[Markup]]:
    blur = _BLUR * results.variant.level.tactical.cell_size
    legend = [_key(side, f"key {side}") for side in (*TEAMS, "both")]
    maps = []
    for what, (title, caption) in _HEAT.items():
        rows = results.places(what)
        sides = [rows[rows[:, 0] == team] for team in (0, 1)]
        fields = [[plan.density(side[:, 1:4], side[:, 4], blur) for side in sides] for plan in plans]
        peak = _peak([red + blue for red, blue in fields])
        figures = []
        for plan, (red, blue) in zip(plans, fields, strict=True):
            colours = _ramp(red / np.maximum(red + blue, 1e-12), _SIDES)
            opacity = np.sqrt((red + blue) / peak)
            dots = _dots(plan, rows) if what != "presence" and len(rows) <= _FEW else []
            picture = plan.draw(
                title, colours, opacity * (0.6 if dots else 1), dots + _landmarks(plan, places)
            )
            figures.append(_figure(title, picture, caption, legend))
        maps.append(figures)
    return maps


def cover_map(results: Results, plan: Plan) -> Markup:
    cover, seconds = results.variant.level.cover, results.cover_seconds
    spots = np.flatnonzero(cover.active & plan.holds(cover.position))
    small = min(max(0.22 * plan.scale, 1.0), 4.0)
    unused = "".join("M{:.0f} {:.0f}h0".format(*plan.at(cover.position[s])) for s in spots if not seconds[s])
    shapes = [tag("path", d=unused, class_="unused", stroke_width=2 * small)]
    for spot in sorted((s for s in spots.tolist() if seconds[s]), key=lambda s: -seconds[s]):
        (x, y), radius = plan.at(cover.position[spot]), small + 11 * math.sqrt(seconds[spot] / seconds.max())
        hint = tag("title", f"Spot {spot}: {seconds[spot]:.0f} s")
        shapes.append(tag("circle", hint, cx=x, cy=y, r=float(radius), class_="used"))
    legend = [_key("used, larger for longer", "key green"), _key("never used", "key grey")]
    return _figure("Cover", plan.draw("Cover", shapes=shapes), "Where bots took cover.", legend)


def exposure_map(plan: Plan, exposure: Floats, lines: Sequence[Sightline]) -> Markup:
    most = max(float(exposure[plan.level.tactical.usable].max()), 1.0)
    colours = _ramp(plan.by_cell(exposure / most), _EXPOSURE)
    strokes, numbers = [], []
    for number, line in enumerate(lines, 1):
        if plan.holds([line.start, line.end]).any():
            (x1, y1), (x2, y2) = plan.at(line.start), plan.at(line.end)
            strokes += [tag("line", x1=x1, y1=y1, x2=x2, y2=y2, class_=kind) for kind in ("halo", "sight")]
            along = 0.1 + 0.06 * number  # so that crossing lines do not share a place for their numbers
            numbers.append(_badge(x1 + (x2 - x1) * along, y1 + (y2 - y1) * along, str(number)))
    picture = plan.draw("Exposure", colours, 1, strokes + numbers)
    legend = [tag("span", "0", tag("i", class_="ramp"), f"{most:,.0f} m²")]
    return _figure("Exposure and sightlines", picture, "How much ground each place is seen from.", legend)


def stuck_map(results: Results, plan: Plan) -> Markup:
    shapes = []
    for spell in results.stuck[:_MOST_STUCK]:
        if plan.holds(spell["position"]):
            (x, y), hint = plan.at(spell["position"]), tag("title", f"{spell['bot']}, seed {spell['seed']}")
            shapes.append(tag("circle", hint, cx=x, cy=y, r=11, class_="stuck"))
    return _figure("Stuck bots", plan.draw("Stuck bots", shapes=shapes), "Where bots made no headway.", [])


def change_maps(first: Results, second: Results, plans: Sequence[Plan]) -> list[list[Markup]]:
    blur = 1.5 * _BLUR * second.variant.level.tactical.cell_size
    legend = [_key("more in B", "key green"), _key("less in B", "key purple")]
    maps = []
    for what in ("presence", "deaths"):
        both = [(each.places(what), max(len(each.matches), 1)) for each in (first, second)]
        fields = [[p.density(rows[:, 1:4], rows[:, 4] / count, blur) for rows, count in both] for p in plans]
        # Measured against the thing itself, so that a small change looks small.
        peak = _peak([np.maximum(before, after) for before, after in fields])
        title, figures = f"Change in {what}", []
        for plan, (before, after) in zip(plans, fields, strict=True):
            colours = np.where((after > before)[..., None], _MORE, _LESS)
            picture = plan.draw(title, colours, abs(after - before) / peak)
            figures.append(_figure(title, picture, "On B's ground. Some of it is noise.", legend))
        maps.append(figures)
    return maps


def _ramp(field: Floats, colours: Floats) -> Floats:
    stops = np.linspace(0, 1, len(colours))
    return np.stack([np.interp(field, stops, channel) for channel in colours.T], axis=-1)


def _peak(fields: Sequence[Floats]) -> float:
    """What gets full colour. The very top is left out, or a spawn or a camper would wash out the rest."""
    values = np.concatenate([field.ravel() for field in fields])
    values = values[values > 0.01 * values.max()]
    return float(np.quantile(values, 0.98)) if len(values) else 1.0


def _dots(plan: Plan, rows: Floats) -> list[Markup]:
    here = rows[plan.holds(rows[:, 1:4])]
    spots = zip(here[:, 0].tolist(), plan.pixels(here[:, 1:4]).tolist(), strict=True)
    return [tag("circle", cx=x, cy=y, r=3.5, class_=f"dot {TEAMS[int(team)]}") for team, (x, y) in spots]


def _landmarks(plan: Plan, places: Sequence[Place]) -> list[Markup]:
    shapes = []
    for place in (place for place in places if plan.holds(place.position)):
        x, y = plan.at(place.position)
        if place.team is None:
            shapes.append(_badge(x, y, place.name.removeprefix("Site ")[:2], place.name))
        else:
            diamond = f"M{x:.1f} {y - 8:.1f}l8 8l-8 8l-8 -8z"
            shapes.append(
                tag("path", tag("title", place.name), d=diamond, class_=f"spawn {TEAMS[place.team]}")
            )
    return shapes


def _badge(x: float, y: float, text: str, hint: str = "") -> Markup:
    parts = [tag("title", hint or text), tag("circle", cx=x, cy=y, r=14), tag("text", text, x=x, y=y + 6)]
    return tag("g", parts, class_="badge")


def _key(text: str, kind: str) -> Markup:
    return tag("span", tag("i", class_=kind), text)


def _figure(title: str, picture: Markup, caption: str, legend: list[Markup]) -> Markup:
    return tag("figure", tag("h4", title), picture, tag("figcaption", tag("span", caption), legend))
