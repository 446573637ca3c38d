"""Why a site holds: the wins by each way in, and by each hold."""

from collections.abc import Sequence

from defilade.components.teams import ATTACKERS, DEFENDERS
from defilade.tools.playtest.examples import death_command, view_command
from defilade.tools.playtest.fighting import regions_at
from defilade.tools.playtest.records import Hold, Route
from defilade.tools.playtest.report.colours import team_style
from defilade.tools.playtest.report.marks import Atlas, Marks, chip, key, shortened
from defilade.tools.playtest.report.markup import Html, beside, command, joined, note, table, tag
from defilade.tools.playtest.report.sections import interval
from defilade.tools.playtest.report.wording import holds_against, why_it_holds
from defilade.tools.playtest.results import Results, rate

_MOST_HOLDS = 3  # listed for a site
_ARROW = (2.5, 9.0)  # pixels wide, for the least and the most taken


def why_sites_hold(results: Results, atlas: Atlas) -> Html | None:
    attacking = {route.team for route in results.routes}
    phases = [team for team in (ATTACKERS, DEFENDERS) if team in attacking]
    if not phases:
        return None
    explanation = note(
        "A round counts for every way in that attackers were sent by. It counts for a hold if that was taken "
        "at the site they went for, or saw a kill. A hold takes in the few steps round it. "
        "Bars are 95% intervals."
    )
    return joined([tag("h2", "Why a site holds"), explanation, [_phase(results, atlas, t) for t in phases]])


def _phase(results: Results, atlas: Atlas, attackers: str) -> Html:
    routes = [route for route in results.routes if route.team == attackers]
    holds, parts = list[Hold](), []
    for site in dict.fromkeys(route.site for route in routes):
        own = [hold for hold in holds_against(results, attackers, site)[:_MOST_HOLDS] if hold.kills]
        parts += [
            tag("h4", f"Site {site}"),
            tag("p", why_it_holds(results, attackers, site) or "Too few rounds to say why."),
            _routes(results, [route for route in routes if route.site == site]),
            bool(own) and _holds(results, own, len(holds) + 1),
        ]
        holds += own
    ends = [point for route in routes for point in route.path[-1:]] + [hold.position for hold in holds]
    figures = [_map(marks, routes, holds) for marks in atlas.showing(ends)]
    heading = "Red attacks, and blue holds" if attackers == ATTACKERS else "After the plant: blue retakes"
    return joined([tag("h3", heading), beside(figures, parts)])


def _routes(results: Results, routes: Sequence[Route]) -> Html:
    team = routes[0].team
    style = team_style(results.variant.settings, team)
    rows = [[route.order, route.rounds, interval(rate(route.wins, route.rounds), style)] for route in routes]
    return table(["Way in", "Rounds", f"{team.title()} wins"], rows)


def _holds(results: Results, holds: Sequence[Hold], first: int) -> Html:
    team, regions = holds[0].team, regions_at(results.variant.level, [hold.position for hold in holds])
    style = team_style(results.variant.settings, team)
    rows = [
        [
            [chip(f"H{number}", "team", style), region, tag("small", f" watching {hold.order}")],
            f"{hold.kills:,} : {hold.deaths:,}",
            f"{hold.wins:,} of {hold.rounds:,}",
        ]
        for number, (hold, region) in enumerate(zip(holds, regions, strict=True), first)
    ]
    commands = [
        [note(f"H{number}"), command(_command(results, hold))] for number, hold in enumerate(holds, first)
    ]
    return joined(
        [
            table(["Deadliest holds", "Kills : deaths", f"{team.title()} wins"], rows),
            tag("details", tag("summary", "Watch a kill from each"), commands),
        ]
    )


def _command(results: Results, hold: Hold) -> str:
    then = (death for death in results.deaths if (death.seed, death.time) == (hold.seed, hold.time))
    if death := next((death for death in then if death.killer_hold), None):
        return death_command(results.variant, death)
    return view_command(results.variant, hold.seed, hold.time, [hold.position])


def _map(marks: Marks, routes: Sequence[Route], holds: Sequence[Hold]) -> Html:
    attackers, most = routes[0].team, max(route.rounds for route in routes)
    for route in routes:
        width = _ARROW[0] + (_ARROW[1] - _ARROW[0]) * route.rounds / most
        marks.arrow(route.path, width, marks.team(attackers))
    for number, hold in enumerate(holds, 1):
        marks.badge(hold.position, f"H{number}", "team", f"Watches {hold.order}", marks.team(hold.team))
    for route in sorted(routes, key=lambda route: -route.rounds):
        if route.path and marks.plan.holds(route.path[-1]):
            marks.label(
                route.path, f"{shortened(route.order)} {route.wins}/{route.rounds}", "figure", aside=True
            )
    legend = [key("way in", "team", marks.team(attackers))]
    legend += [key("hold", "team", marks.team(hold.team)) for hold in holds[:1]]
    return marks.figure("Ways in and holds", "Each arrow has its wins out of its rounds.", legend)
