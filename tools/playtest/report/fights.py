"""Who kills whom from where, and where grenades land."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from defilade.engine.wording import counted
from defilade.tools.playtest.examples import death_command
from defilade.tools.playtest.fighting import CLUSTER_RADIUS, DeathCluster, kills_by_region, regions_at
from defilade.tools.playtest.records import Burst
from defilade.tools.playtest.report.marks import Atlas, Marks, chip, key
from defilade.tools.playtest.report.markup import Html, beside, command, joined, note, table, tag
from defilade.tools.playtest.results import Results

T = TypeVar("T")

_MOST_DRAWN = 400  # kills, and bursts of one kind
_MOST_REGIONS = 9  # each way
_MOST_LANDINGS = 4  # regions, for each kind of grenade
_EFFECTS = {"smoke": "Smoke", "flash": "Flashes", "fire": "Fire", "blast": "Blasts"}
_BURST = (1.6, 7.0, 16.0)  # metres across, and the fewest and most pixels


def kills(results: Results, atlas: Atlas) -> Html | None:
    every = [death for death in results.deaths if death.by_another_team]
    if not every:
        return None
    drawn, figures = _some(every), []
    which = f"{len(drawn)} of the {len(every):,} kills" if len(drawn) < len(every) else "Each kill"
    for marks in atlas.showing([death.position for death in drawn]):
        opacity = f"stroke-opacity:{min(0.8, 5 / len(drawn) ** 0.5):.2f}"
        for death in drawn:
            style = f"{marks.team(death.killer_team or death.team)};{opacity}"
            marks.lines([(death.killer_position, death.position)], "kill", style=style)
        teams = [t for t in results.variant.settings.team_names if any(d.killer_team == t for d in drawn)]
        for team in teams:
            victims = [death.position for death in drawn if death.killer_team == team]
            marks.dots(victims, "team", 5, style=marks.team(team))
        for number, cluster in enumerate(results.death_clusters, 1):
            marks.badge(cluster.position, f"D{number}", "deaths", counted(cluster.count, "death"))
        legend = [key(f"by {team}", "team", marks.team(team)) for team in teams]
        figures.append(marks.figure("From killer to victim", f"{which}; the dot is the victim.", legend))
    items = [_cluster(results, *each, len(every)) for each in enumerate(results.death_clusters, 1)]
    listed = tag("ol", items, class_="items") if items else tag("p", "No place has more than a death or two.")
    return joined([tag("h2", "Where they die"), beside(figures, [listed]), _region_against_region(results)])


def grenades(results: Results, atlas: Atlas) -> Html | None:
    kinds = {
        name: own
        for effect, name in _EFFECTS.items()
        if (own := [b for b in results.bursts if b.effect == effect])
    }
    if not kinds:
        return None
    figures = [
        _burst_map(results, marks, name, own)
        for name, own in kinds.items()
        for marks in atlas.showing([burst.position for burst in own])
    ]
    return joined([tag("h2", "Where grenades land"), tag("div", figures, class_="maps")])


def _burst_map(results: Results, marks: Marks, name: str, bursts: Sequence[Burst]) -> Html:
    drawn, thrown = _some(bursts), Counter(burst.team for burst in bursts)
    teams = {team: thrown[team] for team in results.variant.settings.team_names if thrown[team]}
    pixels = min(max(_BURST[0] * marks.plan.scale, _BURST[1]), _BURST[2])
    for team in teams:
        places = [burst.position for burst in drawn if burst.team == team]
        marks.dots(places, "team burst", pixels, style=marks.team(team))
    regions = Counter(regions_at(results.variant.level, [burst.position for burst in bursts]))
    most = ", ".join(f"{region} ({count:,})" for region, count in regions.most_common(_MOST_LANDINGS))
    legend = [key(f"{count:,} by {team}", "team", marks.team(team)) for team, count in teams.items()]
    return marks.figure(name, f"Most in {most}.", legend)


def _cluster(results: Results, number: int, cluster: DeathCluster, kills: int) -> Html:
    teams = ", ".join(f"{count:,} {team}" for team, count in cluster.deaths.items())
    return tag(
        "li",
        tag("h4", chip(f"D{number}", "deaths"), cluster.region),
        tag(
            "p",
            f"{cluster.count:,} deaths within {CLUSTER_RADIUS:g} m ({teams}), {cluster.count / kills:.0%} of "
            f"all kills. The killer was in {cluster.killers_region} for {cluster.from_there:,} of them.",
        ),
        command(death_command(results.variant, cluster.example)),
    )


def _region_against_region(results: Results) -> Html:
    pairs = kills_by_region(results.variant.level, results.deaths)
    made, suffered = Counter[str](), Counter[str]()
    for (killer, victim), count in pairs.items():
        made[killer] += count
        suffered[victim] += count
    regions, most = [name for name, _ in (made + suffered).most_common(_MOST_REGIONS)], max(pairs.values())

    def cell(count: int) -> Html:
        shade = f"background:rgb(230 159 0 / {0.8 * count / most:.2f})"
        return tag("span", f"{count:,}" if count else "·", class_="cell", style=shade)

    rows = [
        [
            tag("b", killer),
            f"{made[killer]:,} : {suffered[killer]:,}",
            *(cell(pairs[killer, v]) for v in regions),
        ]
        for killer in regions
    ]
    return joined(
        [
            tag("h3", "Region against region"),
            note(
                "A row is where the killer stood, and a column where the victim did, for the busiest "
                "regions. One with many more kills than deaths is strong ground."
            ),
            tag("div", table(["From", "Kills : deaths", *regions], rows), class_="matrix"),
        ]
    )


def _some(records: Sequence[T]) -> list[T]:
    """Evenly spread over the matches."""
    count = min(len(records), _MOST_DRAWN)
    return [records[index * len(records) // count] for index in range(count)]
