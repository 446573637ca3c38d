"""The report's heat maps, floor by floor."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from defilade.engine.arrays import Floats
from defilade.tools.playtest.report.colours import team_rgb, team_style
from defilade.tools.playtest.report.floor_plan import Rgb
from defilade.tools.playtest.report.marks import Atlas, Marks, key
from defilade.tools.playtest.report.markup import Html, joined, tag
from defilade.tools.playtest.results import Results

_CONTESTED: Rgb = (72, 60, 100)
_MORE: Rgb = (0, 140, 100)
_LESS: Rgb = (150, 60, 150)
_BLUR = 0.65  # of a cell
_FEW = 300  # places; up to this many are drawn one by one as well
_MOST_STUCK = 200  # drawn
_HEAT: dict[Literal["presence", "deaths", "kills", "contacts"], tuple[str, str]] = {
    "presence": ("Presence", "Where each side spent its time."),
    "contacts": ("First contact", "Where both stood at each round's first sighting."),
    "kills": ("Kills", "Where the killer stood."),
    "deaths": ("Deaths", "Where each side's bots fell."),
}


def floor_by_floor(results: Results, atlas: Atlas) -> Html:
    figures = [*_heat_maps(results, atlas), *(_cover_map(results, marks) for marks in atlas.by_floor())]
    if results.stuck:
        places = [spell["position"] for spell in results.stuck[:_MOST_STUCK]]
        figures += [_stuck_map(results, marks) for marks in atlas.showing(places)]
    return joined([tag("h2", "Heat maps"), tag("div", figures, class_="maps")])


def change_maps(
    first: Results, second: Results, name: str, atlas: Atlas, mark: Callable[[Marks], None]
) -> list[Html]:
    """On the ground of the second, which is called `name`. `mark` draws on each."""
    blur = 1.5 * _BLUR * second.variant.level.tactical.cell_size
    legend, figures = [key("more", "green"), key("less", "purple")], []
    ground = second.variant.level.tactical.positions
    for what in ("presence", "deaths"):
        sheets = atlas.showing(ground)
        both = [(each.places(what), max(len(each.matches), 1)) for each in (first, second)]
        fields = [[m.plan.density(rows[:, 1:4], rows[:, 4] / n, blur) for rows, n in both] for m in sheets]
        # Measured against the thing itself, so that a small change looks small.
        peak = _peak([np.maximum(before, after) for before, after in fields])
        for marks, (before, after) in zip(sheets, fields, strict=True):
            mark(marks)
            heat = np.where((after > before)[..., None], _MORE, _LESS), abs(after - before) / peak
            figures.append(marks.figure(f"Change in {what}", f"In {name}. Some is noise.", legend, *heat))
    return figures


def _heat_maps(results: Results, atlas: Atlas) -> list[Html]:
    blur = _BLUR * results.variant.level.tactical.cell_size
    settings = results.variant.settings
    names, present = settings.team_names, results.places("presence")[:, 0]
    tints = np.array([team_rgb(settings, team) for team in names])
    shown = [team for index, team in enumerate(names) if team in results.teams or index in present]
    legend = [key(team, "team", team_style(settings, team)) for team in shown]
    legend.append(key("both" if len(shown) == 2 else "several", "contested"))
    figures = []
    for what, (title, caption) in _HEAT.items():
        rows = results.places(what)
        sides = [rows[rows[:, 0] == team] for team in range(len(names))]
        fields = [
            np.array([p.density(side[:, 1:4], side[:, 4], blur) for side in sides]) for p in atlas.floors
        ]
        peak, is_dotted = _peak([field.sum(0) for field in fields]), what != "presence" and len(rows) <= _FEW
        for marks, field in zip(atlas.by_floor(), fields, strict=True):
            for team, side in zip(names, sides, strict=True) if is_dotted else ():
                marks.dots(side[:, 1:4], "team", 6, style=marks.team(team))
            opacity = np.sqrt(field.sum(0) / peak) * (0.6 if is_dotted else 1)
            figures.append(marks.figure(title, caption, legend, _held_by(field, tints), opacity))
    return figures


def _cover_map(results: Results, marks: Marks) -> Html:
    plan, cover, seconds = marks.plan, results.variant.level.cover, results.cover_seconds
    spots = np.flatnonzero(cover.active & plan.holds(cover.position))
    small = min(max(0.22 * plan.scale, 1.0), 4.0)
    marks.dots(cover.position[spots[seconds[spots] == 0]], "unused", 2 * small)
    for spot in sorted((s for s in spots.tolist() if seconds[s]), key=lambda s: -seconds[s]):
        (x, y), radius = plan.at(cover.position[spot]), small + 11 * math.sqrt(seconds[spot] / seconds.max())
        hint = tag("title", f"Spot {spot}: {seconds[spot]:.0f} s")
        marks.add(tag("circle", hint, cx=x, cy=y, r=float(radius), class_="used"))
    legend = [key("used, larger for longer", "green"), key("never used", "grey")]
    return marks.figure("Cover", "Where bots took cover.", legend)


def _stuck_map(results: Results, marks: Marks) -> Html:
    for spell in results.stuck[:_MOST_STUCK]:
        if marks.plan.holds(spell["position"]):
            x, y = marks.plan.at(spell["position"])
            hint = tag("title", f"{spell['bot']}, seed {spell['seed']}")
            marks.add(tag("circle", hint, cx=x, cy=y, r=11, class_="stuck"))
    return marks.figure("Stuck bots", "Where bots made no headway.")


def _held_by(densities: Floats, tints: Floats) -> Floats:
    """The colour of the team that is densest at each pixel, which darkens as the next comes close to it."""
    second, first = np.sort(densities, axis=0)[-2:]
    contest = (2 * second / np.maximum(first + second, 1e-12))[..., None]
    colours: Floats = tints[densities.argmax(0)] * (1 - contest) + contest * _CONTESTED
    return colours


def ramp(field: Floats, colours: Floats) -> Floats:
    stops = np.linspace(0, 1, len(colours))
    return np.stack([np.interp(field, stops, channel) for channel in colours.T], axis=-1)


def _peak(fields: Sequence[Floats]) -> float:
    """What gets full colour. The very top is left out, or a spawn or a camper would wash out the rest."""
    values = np.concatenate([field.ravel() for field in fields])
    values = values[values > 0.01 * values.max()]
    return float(np.quantile(values, 0.98)) if len(values) else 1.0
