"""The report's maps, floor by floor."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.level import Level
from defilade.systems import Settings
from defilade.tools.playtest.layout import Place, floor_cuts
from defilade.tools.playtest.report.colours import team_rgb, team_style
from defilade.tools.playtest.report.floor_plan import FloorPlan, Rgb
from defilade.tools.playtest.report.markup import Html, joined, tag
from defilade.tools.playtest.results import Results
from defilade.tools.playtest.sightlines import Sightline

_CONTESTED: Rgb = (72, 60, 100)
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


def plans_of(level: Level) -> list[FloorPlan]:
    heights = [-math.inf, *floor_cuts(level), math.inf]
    return [FloorPlan(level, low, high) for low, high in itertools.pairwise(heights)]


def floors(plans: Sequence[FloorPlan], rows: Sequence[Sequence[Html]]) -> Html:
    """`rows` holds each kind of map's figures, one for each floor."""
    parts = []
    for number, (plan, figures) in enumerate(zip(plans, zip(*rows, strict=True), strict=True), 1):
        bottom, top = plan.heights
        heading = tag("h3", f"Floor {number}", tag("small", f" {bottom:.1f} to {top:.1f} m"))
        parts += [len(plans) > 1 and heading, tag("div", list(figures), class_="maps")]
    return joined(parts)


def heat_maps(results: Results, plans: Sequence[FloorPlan], places: Sequence[Place]) -> list[list[Html]]:
    blur = _BLUR * results.variant.level.tactical.cell_size
    settings = results.variant.settings
    names, present = settings.team_names, results.places("presence")[:, 0]
    tints = np.array([team_rgb(settings, team) for team in names])
    shown = [team for index, team in enumerate(names) if team in results.teams or index in present]
    legend = [_key(team, "key team", style=team_style(settings, team)) for team in shown]
    legend.append(_key("both" if len(shown) == 2 else "several", "key contested"))
    maps = []
    for what, (title, caption) in _HEAT.items():
        rows = results.places(what)
        sides = [rows[rows[:, 0] == team] for team in range(len(names))]
        fields = [
            np.array([plan.density(side[:, 1:4], side[:, 4], blur) for side in sides]) for plan in plans
        ]
        peak = _peak([field.sum(0) for field in fields])
        figures = []
        for plan, field in zip(plans, fields, strict=True):
            opacity = np.sqrt(field.sum(0) / peak)
            dots = _dots(plan, rows, settings) if what != "presence" and len(rows) <= _FEW else []
            shapes = dots + _landmarks(plan, places, settings)
            picture = plan.draw(title, _held_by(field, tints), opacity * (0.6 if dots else 1), shapes)
            figures.append(_figure(title, picture, caption, legend))
        maps.append(figures)
    return maps


def cover_map(results: Results, plan: FloorPlan) -> Html:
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


def exposure_map(plan: FloorPlan, exposure: Floats, lines: Sequence[Sightline]) -> Html:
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


def stuck_map(results: Results, plan: FloorPlan) -> Html:
    shapes = []
    for spell in results.stuck[:_MOST_STUCK]:
        if plan.holds(spell["position"]):
            (x, y), hint = plan.at(spell["position"]), tag("title", f"{spell['bot']}, seed {spell['seed']}")
            shapes.append(tag("circle", hint, cx=x, cy=y, r=11, class_="stuck"))
    return _figure("Stuck bots", plan.draw("Stuck bots", shapes=shapes), "Where bots made no headway.", [])


def change_maps(first: Results, second: Results, plans: Sequence[FloorPlan]) -> list[list[Html]]:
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


def _held_by(densities: Floats, tints: Floats) -> Floats:
    """The colour of the team that is densest at each pixel, which darkens as the next comes close to it."""
    second, first = np.sort(densities, axis=0)[-2:]
    contest = (2 * second / np.maximum(first + second, 1e-12))[..., None]
    colours: Floats = tints[densities.argmax(0)] * (1 - contest) + contest * _CONTESTED
    return colours


def _ramp(field: Floats, colours: Floats) -> Floats:
    stops = np.linspace(0, 1, len(colours))
    return np.stack([np.interp(field, stops, channel) for channel in colours.T], axis=-1)


def _peak(fields: Sequence[Floats]) -> float:
    """What gets full colour. The very top is left out, or a spawn or a camper would wash out the rest."""
    values = np.concatenate([field.ravel() for field in fields])
    values = values[values > 0.01 * values.max()]
    return float(np.quantile(values, 0.98)) if len(values) else 1.0


def _dots(plan: FloorPlan, rows: Floats, settings: Settings) -> list[Html]:
    here = rows[plan.holds(rows[:, 1:4])]
    spots = zip(here[:, 0].tolist(), plan.pixels(here[:, 1:4]).tolist(), strict=True)
    styles = [team_style(settings, team) for team in settings.team_names]
    return [
        tag("circle", cx=x, cy=y, r=3.5, class_="dot team", style=styles[int(team)]) for team, (x, y) in spots
    ]


def _landmarks(plan: FloorPlan, places: Sequence[Place], settings: Settings) -> list[Html]:
    shapes = []
    for place in (place for place in places if plan.holds(place.position)):
        x, y = plan.at(place.position)
        if place.team is None:
            shapes.append(_badge(x, y, place.name.removeprefix("Site ")[:2], place.name))
        else:
            diamond = f"M{x:.1f} {y - 8:.1f}l8 8l-8 8l-8 -8z"
            style = team_style(settings, settings.team_names[place.team])
            shapes.append(tag("path", tag("title", place.name), d=diamond, class_="spawn team", style=style))
    return shapes


def _badge(x: float, y: float, text: str, hint: str = "") -> Html:
    parts = [tag("title", hint or text), tag("circle", cx=x, cy=y, r=14), tag("text", text, x=x, y=y + 6)]
    return tag("g", parts, class_="badge")


def _key(text: str, kind: str, **attributes: str) -> Html:
    return tag("span", tag("i", class_=kind, **attributes), text)


def _figure(title: str, picture: Html, caption: str, legend: list[Html]) -> Html:
    return tag("figure", tag("h4", title), picture, tag("figcaption", tag("span", caption), legend))
