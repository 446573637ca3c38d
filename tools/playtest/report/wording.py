"""Sentences that the page, the Markdown and the console share."""

from collections.abc import Iterator

from defilade.engine.wording import counted
from defilade.systems import Settings
from defilade.systems.recording.code import defaults_for
from defilade.systems.world.spawn_areas import team_sizes
from defilade.tools.playtest.findings.lanes import is_confined
from defilade.tools.playtest.findings.places import region_at
from defilade.tools.playtest.records import Hold, Route
from defilade.tools.playtest.results import Rate, Results, rate

_FEWEST_ROUNDS, _FEWEST_KILLS = 5, 3  # fewer say nothing of a route, or of a hold
BY_CHANCE = "An unused lane, spawn kills or an unbeaten hold can also come or go by chance, in few matches."
_PLAIN = ("mode", "seed", "blender", "starts")  # said in words, or of no account


def title(results: list[Results]) -> str:
    return "Playtest of " + " and ".join(dict.fromkeys(each.variant.level.name for each in results))


def nothing_found(results: Results) -> str:
    """It claims only what was looked for."""
    layout, rounds = results.layout, counted(len(results.rounds), "round")
    is_marked = all(layout.spawn_markers.values())
    by_shape = {
        "sightline between spawns": is_marked,
        "long sightline without cover": True,
        "site with one entrance": layout.sites,
        "ground that only the player reaches": results.player_only.finished,
    }
    by_play = {
        "unused lane": not is_confined(layout.settings),
        "spawn kills": not layout.settings.starts,
        "hold that is never beaten": results.holds,
    }
    shape, play = (", ".join(f"no {flaw}" for flaw in flaws if flaws[flaw]) for flaws in (by_shape, by_play))
    told = f"No findings: {shape}."
    if not results.matches:
        told += " No match finished, so the rest could not be looked for."
    elif play:
        told += f" In {rounds}: {play}. Such flaws take a few dozen rounds to show."
    return told + " Give every team a spawn marker to have its sightlines judged." * (not is_marked)


def unexplored(results: Results) -> str:
    if results.player_only.finished:
        return ""
    return (
        "The level was only partly explored for ground that only the player reaches. "
        'A longer playtest, or "defilade check", goes as far as it can.'
    )


def precision(results: Results) -> str:
    if not results.rounds:
        return "No round was finished."
    even = rate(len(results.rounds) // 2, len(results.rounds))
    rounds, points = counted(even.of, "round"), 50 * (even.high - even.low)
    less_well = ", and that of one route less well" * bool(results.routes)
    return f"With {rounds}, a win rate is known to about ±{points:.0f} points{less_well}."


def why_it_holds(results: Results, attackers: str, site: str) -> str:
    """Which ways into a site work for that team and which do not, and what kills it there."""
    routes = [
        r for r in results.routes if (r.team, r.site) == (attackers, site) and r.rounds >= _FEWEST_ROUNDS
    ]
    routes.sort(key=lambda route: route.wins / route.rounds)
    told = []
    if len(routes) > 1:
        worst, best = _record(routes[0]), _record(routes[-1])
        told.append(
            f"{attackers.title()} does best by {best} and worst by {worst}."
            if _wins(routes[0]).high < _wins(routes[-1]).low
            else f"No way in is clearly better for {attackers}: {best} against {worst}."
        )
    elif routes:
        told.append(f"{attackers.title()} mostly comes by {_record(routes[0])}.")
    for hold in holds_against(results, attackers, site)[:1]:
        if hold.kills >= _FEWEST_KILLS:
            region = region_at(results.variant.level, hold.position)
            told.append(
                f"{hold.team.title()}'s deadliest hold is in {region}, "
                f"with {hold.kills:,} kills for {counted(hold.deaths, 'death')}."
            )
    return " ".join(told)


def holds_against(results: Results, attackers: str, site: str) -> list[Hold]:
    return [hold for hold in results.holds if hold.team != attackers and hold.site == site]


def conditions(results: Results) -> str:
    variant, settings = results.variant, results.variant.settings
    seeds = sorted([*results.matches, *(failure.seed for failure in results.failures)])
    limits = [
        *([counted(variant.rounds, "round")] if variant.rounds else []),
        *([f"{variant.seconds:g} s"] if variant.seconds is not None else []),
    ]
    parts = [
        f"{counted(len(seeds), 'match')} of {' or '.join(limits) or 'one round'}",
        settings.mode,
        f"{settings.rules} rules",
        _sizes(settings),
        *([f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"] if seeds else []),
        *([f"scale {variant.level.imported.scale:g}"] if variant.level.imported.scale != 1 else []),
        *_other_settings(settings),
    ]
    return " · ".join(parts)


def _other_settings(settings: Settings) -> Iterator[str]:
    defaults = defaults_for(settings)
    for key, value in settings.changes().items():
        if (
            key not in (*_PLAIN, "rules")
            and not key.endswith(".bots")
            and (key, value) not in defaults.items()
        ):
            yield f"{key}={', '.join(map(str, value)) if isinstance(value, tuple) else value}"


def _sizes(settings: Settings) -> str:
    if settings.starts:
        return f"the starts of {settings.given_starts.source}"
    if not settings.teams:
        return f"{settings.red.bots}v{settings.blue.bots}"
    return ", ".join(f"{size} {team}" for team, size in team_sizes(settings).items() if size)


def _wins(route: Route) -> Rate:
    return rate(route.wins, route.rounds)


def _record(route: Route) -> str:
    return f"{route.order} ({route.wins:,} of {route.rounds:,} won)"
