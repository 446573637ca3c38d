"""All of a level's findings, worst first."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from defilade.engine.level.checks.exploration.places import GroundProblem
from defilade.tools.playtest.findings.access import player_only, single_entrances
from defilade.tools.playtest.findings.fights import spawn_kills, unbeaten_holds
from defilade.tools.playtest.findings.finding import Example, Finding
from defilade.tools.playtest.findings.lanes import unused_lanes
from defilade.tools.playtest.findings.views import long_sightlines, spawn_sightlines
from defilade.tools.playtest.layout import Layout
from defilade.tools.playtest.observing import Observation
from defilade.tools.playtest.records import Death, Hold

_NEAR = 10.0  # metres from a finding within which a death is an example of it
LEAD_IN = 2.0  # seconds before a death at which its example begins


def level_findings(layout: Layout, explored: Sequence[GroundProblem] = ()) -> list[Finding]:
    """Those that need no match. `explored` has the ground that only the player reaches."""
    if not layout.level.has_floor:
        return []
    found = [*spawn_sightlines(layout), *long_sightlines(layout), *single_entrances(layout)]
    return _worst_first([*found, *player_only(explored)])


def playtest_findings(
    layout: Layout,
    explored: Sequence[GroundProblem],
    matches: Mapping[int, Observation],
    deaths: Sequence[Death],
    holds: Sequence[Hold],
) -> list[Finding]:
    found = level_findings(layout, explored)
    if matches:
        found += [
            *unused_lanes(layout, matches),
            *spawn_kills(layout, deaths),
            *unbeaten_holds(layout, holds),
        ]
        found = [replace(each, example=_example(each, deaths, min(matches))) for each in found]
    return _worst_first(found)


def _example(finding: Finding, deaths: Sequence[Death], first_seed: int) -> Example:
    """Its own; or a kill along its line or at its place; or else the start of the first match."""

    def distance(death: Death) -> float:
        if not (death.killer_position and death.by_another_team):
            return math.inf
        if not finding.line:
            return math.dist(death.position, finding.position)
        ends = (death.position, death.killer_position)
        return min(
            max(map(math.dist, way, (finding.line[0], finding.line[-1]))) for way in (ends, ends[::-1])
        )

    example = finding.example
    if not example and (death := min(deaths, key=distance, default=None)) and distance(death) < _NEAR:
        example = Example(death.seed, death.time, death.position)
    example = example or Example(first_seed, 0.0, finding.position)
    return replace(example, time=round(max(example.time - LEAD_IN, 0.0), 2))


def _worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.severity)
