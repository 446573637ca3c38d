"""Playtests of more than two teams, and of matches with extras."""

import pytest

from defilade.components import Health, Mind, Vision, Weapon
from defilade.systems import Match
from defilade.tools.playtest import Balance, Results, Thresholds, compare
from defilade.tools.playtest.observing import observe
from defilade.tools.playtest.report import report_html

TEAMS = ("red", "blue", "green")


def rounds(**wins):
    return [{"winner": team if team != "nobody" else None} for team, n in wins.items() for _ in range(n)]


def results_of(variant):
    seen = observe(Match(variant.level, variant.settings), variant.seconds, None)
    return Results(variant, True, {1: seen}, [])


def test_a_third_teams_wins_are_not_draws_and_can_show_a_bias():
    even = Balance.of(rounds(red=11, blue=9, green=10, nobody=2), TEAMS)
    assert (even.verdict, even.draws, even.teams["green"].count) == ("No bias found", 2, 10)
    assert Balance.of(rounds(red=5, blue=5, green=20), TEAMS).favours == "green"
    assert Balance.of(rounds(green=4), TEAMS).p_value == pytest.approx(3 / 3**4)


def test_a_third_team_is_judged_compared_and_drawn_in_its_own_colour(variant):
    wolves = {"bots": 6, "difficulty": "expert", "colour": "#123456"}
    settings = {"red.bots": 1, "blue.bots": 1, "teams.wolves": wolves, "teams.town.bots": 0}
    two, three = results_of(variant()), results_of(variant(settings=settings, seconds=5))
    balance = three.to_json()["balance"]
    assert {team: won["count"] for team, won in balance["teams"].items()} == {
        "red": 0,
        "blue": 0,
        "wolves": 1,
    }
    assert balance["draws"] == 0
    assert Thresholds(max_win_rate=0.6).breaches(three)[0].startswith("Wolves won 100.0%")
    presence = three.places("presence")
    assert presence[presence[:, 0] == 2, 4].sum() > 3 * presence[presence[:, 0] == 0, 4].sum() > 0
    changes = {change.measure: change for change in compare(two, three)}
    assert changes["Wolves's wins (%, a draw shared)"].after == 100
    assert changes["Red's wins (%, a draw shared)"].after == 0
    page = report_html([two, three])
    assert "Wolves wins" in page and "--team:#123456" in page and "Town wins" not in page


def test_extras_are_not_counted_as_players(variant):
    played = variant(settings={"red.bots": 1, "blue.bots": 0})
    match = Match(played.level, played.settings)
    decoy = match.add("Decoy", "blue", (0, -3, 0), Health(current=5))
    match.add("Turret", "red", (0, -6, 0), Vision(), Weapon(), Mind())
    seen = observe(match, 3, None)
    assert not decoy.alive
    assert (seen.deaths, seen.kills, seen.contact_seconds) == ([], [], [])
    assert {team for team, *_ in seen.presence} == {0}
    assert sum(seconds for *_, seconds in seen.presence) == pytest.approx(3, abs=0.1)
