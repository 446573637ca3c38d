"""Findings about who dies where: spawn kills, and holds that are never beaten."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from defilade.components.teams import ATTACKERS
from defilade.engine.wording import counted
from defilade.systems import Mission
from defilade.systems.modes.catalogue import find_mode
from defilade.tools.playtest.findings.evidence import is_surely_over
from defilade.tools.playtest.findings.finding import Example, Finding
from defilade.tools.playtest.findings.places import area_of, graded, object_at, region_at, rounded
from defilade.tools.playtest.layout import Layout
from defilade.tools.playtest.records import Death, Hold
from defilade.tools.playtest.tallying import clusters

_FRESH = 5.0  # seconds since spawning
_AT_SPAWN = 10.0  # metres from where it did
_TOLERATED = 0.1  # of a team's deaths
_FEWEST_DEATHS = 6
_ONE_PLACE = 5.0  # metres
_FEWEST_ROUNDS = 8
_STRONG = 0.6  # of its fights that a good hold wins, which an unbeaten one is surely over
_UNBEATEN = 0.9  # of its fights
_WINNING = 0.8  # of its rounds, some of which are lost elsewhere
_DEADLY = 0.5  # kills a round, under which it is not what wins them
_MOST_HOLDS = 3


def spawn_kills(layout: Layout, deaths: Sequence[Death]) -> Iterator[Finding]:
    """One for each team that often dies before it has left its spawn, where that happens most.

    Given starts are not the level's spawns, and may be meant to open in a fight.
    """
    level, is_mission = layout.level, issubclass(find_mode(layout.settings.mode), Mission)
    for team in () if layout.settings.starts else layout.settings.team_names:
        lost = [death for death in deaths if death.team == team and death.by_another_team]
        early = [d for d in lost if d.age <= _FRESH and math.dist(d.position, d.spawn) <= _AT_SPAWN]
        if is_mission and team != ATTACKERS:  # guards who are there from the start have not just come
            early = [death for death in early if death.time > _FRESH]
        if len(early) < _FEWEST_DEATHS or not is_surely_over(len(early), len(lost), _TOLERATED):
            continue
        worst = [early[row] for row in next(clusters(np.array([d.spawn for d in early]), _ONE_PLACE))]
        typical = worst[next(clusters(np.array([d.killer_position for d in worst]), _ONE_PLACE))[0]]
        killer, share = typical.killer_position or typical.position, len(early) / len(lost)
        markers = layout.spawn_markers.get(team, ())
        marker = min(markers, key=lambda each: math.dist(each.position, typical.spawn), default=None)
        yield Finding(
            "spawn_kills",
            f"{team.title()} is killed within {_FRESH:g} s of spawning in {len(early):,} of its "
            f"{len(lost):,} deaths ({share:.0%}), most often in {region_at(level, typical.spawn)}, "
            f"by a shot from {math.dist(killer, typical.position):.0f} m away in {region_at(level, killer)}.",
            "Screen the spawn from there, give it a second way out, or move it further from the fight."
            if marker
            else f'It has no spawn marker. Add a "spawn_{team}", screened from there, far from the fight.',
            rounded(typical.spawn),
            graded(share, _TOLERATED, 0.5, (0.6, 0.95)),
            marker.path if marker else object_at(level, typical.spawn),
            (rounded(killer), rounded(typical.position)),
            area_of(np.array([death.position for death in early])),
            Example(typical.seed, typical.time, typical.position),
        )


def unbeaten_holds(layout: Layout, holds: Sequence[Hold]) -> list[Finding]:
    """Those whose holder wins nearly every fight, and whose team most rounds."""
    tried = [hold for hold in holds if hold.rounds >= _FEWEST_ROUNDS]
    unbeaten = [
        hold
        for hold in tried
        if hold.wins >= _WINNING * hold.rounds
        and hold.kills >= _DEADLY * hold.rounds
        and hold.kills >= _UNBEATEN * (hold.kills + hold.deaths)
        and is_surely_over(hold.kills, hold.kills + hold.deaths, _STRONG, len(tried))
    ]
    return [
        Finding(
            "unbeaten_hold",
            f"{hold.team.title()}'s hold in {region_at(layout.level, hold.position)}, at site {hold.site}, "
            f"is {'hardly ever' if hold.deaths else 'never'} beaten: {counted(hold.kills, 'kill')} from it, "
            f"{hold.deaths or 'none'} on it, and {hold.wins} of its {counted(hold.rounds, 'round')} won.",
            "Open it to a second angle or to a grenade, lower its cover, or give attackers cover from it.",
            rounded(hold.position),
            graded(hold.kills / hold.rounds, _DEADLY, 3, (0.55, 0.8)),
            object_at(layout.level, hold.position),
            example=Example(hold.seed, hold.time, hold.position),
        )
        for hold in unbeaten[:_MOST_HOLDS]
    ]
