"""Puts the report together."""

from collections.abc import Sequence
from importlib import resources

from defilade.engine.vectors import as_vec3
from defilade.systems import Settings
from defilade.systems.recording.code import defaults_for
from defilade.systems.world.spawn_areas import team_sizes
from defilade.tools.playtest import layout
from defilade.tools.playtest.comparing import compare, labels
from defilade.tools.playtest.report import maps, sections
from defilade.tools.playtest.report.markup import Html, joined, note, tag
from defilade.tools.playtest.results import Results

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_CAVEAT = (
    "Bots' results are evidence about a layout, not about human balance. People aim, talk and learn "
    "differently. Use this to decide where to look, then test with players."
)
_PLAIN = ("mode", "seed", "blender", "starts")  # said in words, or of no account


def report_html(results: Sequence[Results], breaches: Sequence[str] = ()) -> str:
    """The report on one variant, or on two that were played on the same seeds."""
    names = labels(list(results))
    title = "Playtest of " + " and ".join(dict.fromkeys(each.variant.level.name for each in results))
    body: list[object] = [tag("h1", title), tag("p", _CAVEAT, class_="caveat")]
    if breaches:
        listed = tag("ul", [tag("li", breach) for breach in breaches])
        body.append(tag("div", tag("b", "Thresholds were not met"), listed, class_="alarm"))
    if len(results) == 2:
        first, second = results
        plans = maps.plans_of(second.variant.level)
        body.append(sections.comparison(compare(first, second), names))
        body.append(maps.floors(plans, maps.change_maps(first, second, plans)))
    for name, each in zip(names, results, strict=True):
        body.append(tag("section", len(results) > 1 and tag("h1", name, class_="variant"), _variant(each)))
    style = Html(resources.files(__package__).joinpath("report.css").read_text(encoding="utf-8"))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', title)}{tag('style', style)}</head>{tag('body', tag('main', body))}</html>\n"
    )


def _variant(results: Results) -> Html:
    level = results.variant.level
    spawns, sites = layout.spawns(level, results.variant.settings), _sites(results)
    plans, exposure, lines = maps.plans_of(level), layout.exposure(level), layout.longest_sightlines(level)
    figures = [
        *maps.heat_maps(results, plans, [*spawns, *sites]),
        [maps.cover_map(results, plan) for plan in plans],
        [maps.exposure_map(plan, exposure, lines) for plan in plans],
        *([[maps.stuck_map(results, plan) for plan in plans]] if results.stuck else []),
    ]
    return joined(
        [
            tag("p", _conditions(results), class_="conditions"),
            sections.failures(results),
            sections.headline(results),
            sections.win_rates(results),
            tag("h2", "Maps"),
            note("Pale ground is walkable, and +Y is up. Diamonds are spawns, and lettered discs are sites."),
            maps.floors(plans, figures),
            sections.walks(level, results.variant.settings, spawns, sites),
            sections.sightlines(lines),
            sections.cover(results),
            sections.stuck(results),
        ]
    )


def _sites(results: Results) -> list[layout.Place]:
    """Those that are marked, and any that the mode chose by itself."""
    played = {each["site"]: as_vec3(each["at"]) for each in reversed(results.rounds) if each.get("at")}
    marked = {m.label: m.position for m in results.variant.level.markers if m.kind == "site"}
    return [layout.Place(f"Site {name}", at) for name, at in sorted((played | marked).items())]


def _sizes(settings: Settings) -> str:
    if settings.starts:
        return f"the starts of {settings.given_starts.source}"
    if not settings.teams:
        return f"{settings.red.bots}v{settings.blue.bots}"
    return ", ".join(f"{size} {team}" for team, size in team_sizes(settings).items() if size)


def _conditions(results: Results) -> str:
    variant, settings = results.variant, results.variant.settings
    seeds = sorted([*results.matches, *(failure.seed for failure in results.failures)])
    limits = [
        *([f"{variant.rounds} round{'s' * (variant.rounds > 1)}"] if variant.rounds else []),
        *([f"{variant.seconds:g} s"] if variant.seconds is not None else []),
    ]
    defaults = defaults_for(settings)
    changes = [
        (key, value) for key, value in settings.changes().items() if (key, value) not in defaults.items()
    ]
    parts = [
        f"{len(seeds):,} matches of {' or '.join(limits) or 'one round'}",
        settings.mode,
        _sizes(settings),
        *([f"seeds {seeds[0]} to {seeds[-1]}"] if seeds else []),
        *([f"scale {variant.level.imported.scale:g}"] if variant.level.imported.scale != 1 else []),
        *(f"{key}={value}" for key, value in changes if key not in _PLAIN and not key.endswith(".bots")),
    ]
    return " · ".join(parts)
