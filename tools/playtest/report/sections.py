"""The report's tables."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from defilade.engine.arrays import Vec3
from defilade.engine.level import Level
from defilade.engine.vectors import as_vec3
from defilade.engine.wording import counted
from defilade.systems import Settings
from defilade.tools.playtest.examples import view_command
from defilade.tools.playtest.fighting import regions_at
from defilade.tools.playtest.observing import STUCK_RULES
from defilade.tools.playtest.report.colours import team_style
from defilade.tools.playtest.report.markup import Html, command, joined, note, table, tag
from defilade.tools.playtest.results import Balance, Rate, Results

_MOST_ROWS = 12
_MOST_COLUMNS = 3  # of teams' win rates


def _headline(results: Results) -> Html:
    balance, contact, cover = results.balance, results.first_contact, results.cover_used
    cards = [
        (balance.verdict, f"rounds played: {len(results.rounds):,}", balance.favours),
        (*_wins_card(balance), None),
        ("Never" if contact is None else f"{contact:.1f} s", "to first contact, median", None),
        (f"{cover.share:.0%}", f"of {counted(cover.of, 'cover spot')} used", None),
        (f"{len(results.stuck):,}", "stuck bots", None),
    ]
    shown = [tag("div", _bold(big, side, results.variant.settings), small) for big, small, side in cards]
    return tag("div", shown, class_="cards")


def win_rates(results: Results) -> Html:
    groups = {"All rounds": results.balance} | {f"Site {s}": b for s, b in results.balance_by_site.items()}
    settings = results.variant.settings
    wins = {
        name: {team: _interval(each, team, settings) for team in each.teams} for name, each in groups.items()
    }
    if len(results.teams) > _MOST_COLUMNS:  # the teams go down the page, and not across it
        teams = [[team.title(), *(wins[name][team] for name in groups)] for team in results.teams]
        tables = [table(["Wins", *groups], teams)]
        wins = {name: {} for name in groups}
    else:
        tables = []
    rows = [
        [name, each.red.of, *wins[name].values(), each.draws, _verdict(each, settings)]
        for name, each in groups.items()
    ]
    headings = [f"{team.title()} wins" for team in wins["All rounds"]]
    endings = Counter((played["winner"] or "a draw", played["reason"]) for played in results.rounds)
    told = "; ".join(f"{winner} ({reason}) {count:,}" for (winner, reason), count in endings.most_common())
    totals = [match.result["teams"] for match in results.matches.values()]
    kills = ", ".join(f"{team} {sum(each[team]['kills'] for each in totals):,}" for team in results.teams)
    return joined(
        [
            tag("h2", "Who wins"),
            _headline(results),
            table(["", "Rounds", *headings, "Draws", "Verdict"], rows, wraps=True),
            tables,
            note(
                "Each bar is a 95% confidence interval, and the tick is an even split of the rounds that "
                "had a winner. “No bias found” does not prove that there is none: the true rate may be "
                "anywhere in the bar.",
                not results.respawns and " In this mode the sides have different jobs, which counts too.",
            ),
            note(told and f"Outcomes: {told}. ", f"Kills: {kills}."),
        ]
    )


def cover(results: Results) -> Html:
    level, seconds = results.variant.level, results.cover_seconds
    paths, spots = level.imported.scene.paths(), level.cover
    rows = []
    for node in np.unique(spots.node[spots.active & (spots.node >= 0)]).tolist():
        own = spots.active & (spots.node == node)
        rows.append((paths[node], int(own.sum()), int((seconds[own] > 0).sum()), float(seconds[own].sum())))
    used = sorted((row for row in rows if row[3]), key=lambda row: -row[3])[:_MOST_ROWS]
    unused = sorted((row for row in rows if not row[3]), key=lambda row: -row[1])
    count = max(len(results.matches), 1)
    busiest = [[path, f"{taken} of {offered}", total / count] for path, offered, taken, total in used]
    columns = [
        table(["Most used", "Spots used", "Seconds a match"], busiest),
        table(
            [f"Never used ({len(unused)})", "Spots"],
            [row[:2] for row in unused[:_MOST_ROWS]],
        ),
    ]
    return joined([tag("h2", "Cover"), tag("div", columns, class_="columns")])


def stuck(results: Results) -> Html:
    rules = " or ".join(f"within {metres:g} m for {seconds:g} s" for seconds, metres in STUCK_RULES)
    rows = [
        [
            s["seed"],
            f"{s['time']:g} s",
            s["bot"],
            *(_in_region(results.variant.level, s[end]) for end in ("position", "goal")),
        ]
        for s in results.stuck[: 2 * _MOST_ROWS]
    ]
    commands = [
        command(view_command(results.variant, s["seed"], s["time"], [s["position"]]))
        for s in results.stuck[: len(rows)]
    ]
    return joined(
        [
            tag("h2", "Stuck bots"),
            table(["Seed", "From", "Bot", "At", "Heading for"], rows)
            if rows
            else tag("p", "No bot got stuck."),
            note(
                f"A bot is stuck when it wants to be elsewhere and stays {rules}.",
                bool(rows) and f" These are {len(rows)} of {len(results.stuck):,}.",
            ),
            bool(rows) and tag("details", tag("summary", "Watch each, in that order"), commands),
        ]
    )


def failures(results: Results) -> Html | None:
    if not results.failures:
        return None
    shown = [
        tag("details", tag("summary", f"Seed {each.seed}: {each.error}"), tag("pre", each.traceback))
        for each in results.failures
    ]
    title = f"{len(shown)} of {counted(len(shown) + len(results.matches), 'match')} failed"
    return tag("div", tag("b", title), shown, class_="alarm")


def _wins_card(balance: Balance) -> tuple[str, str]:
    if len(balance.teams) == 2:
        shares = (f"{won.share:.0%}" for won in balance.teams.values())
        return " : ".join(shares), "{}'s wins to {}'s".format(*balance.teams)
    most = max(won.share for won in balance.teams.values())
    leaders = [team for team, won in balance.teams.items() if won.share == most]
    who = leaders[0] if len(leaders) == 1 else f"each of {len(leaders)} teams"
    return f"{most:.0%}", f"the most wins, by {who}"


def interval(won: Rate, style: str, even: float | None = None) -> Html:
    """A share and its bar, with a tick at `even`."""
    low, high, share = (f"{100 * value:.1f}%" for value in (won.low, won.high - won.low, won.share))
    marks = [
        tag("i", class_="team", style=f"{style};left:{low};width:{high}"),
        tag("u", class_="team", style=f"{style};left:{share}"),
        even is not None and tag("s", style=f"left:{100 * even:.1f}%"),
    ]
    text = [tag("b", f"{won.share:.0%}"), tag("small", f" {won.low:.0%} to {won.high:.0%}")]
    return joined([text, tag("div", marks, class_="interval")])


def _interval(balance: Balance, team: str, settings: Settings) -> Html:
    even = (1 - balance.draws / max(balance.red.of, 1)) / len(balance.teams)
    return interval(balance.teams[team], team_style(settings, team), even)


def _bold(text: str, team: str | None, settings: Settings) -> Html:
    return tag("b", text, class_="team", style=team_style(settings, team)) if team else tag("b", text)


def _verdict(balance: Balance, settings: Settings) -> Html:
    verdict = _bold(balance.verdict, balance.favours, settings) if balance.favours else balance.verdict
    return joined([verdict, tag("small", f" p = {balance.p_value:.2g}")])


def _in_region(level: Level, point: Sequence[float]) -> Html:
    return located(regions_at(level, [as_vec3(point)])[0], as_vec3(point))


def located(region: str, point: Vec3) -> Html:
    return joined([region, tag("small", " {:.1f}, {:.1f}, {:.1f}".format(*point), class_="place")])
