import math

import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.systems import Match
from defilade.systems.retake.signals import OrderGiven
from defilade.tools.playtest import Results
from defilade.tools.playtest.fighting import death_clusters, kills_by_region
from defilade.tools.playtest.observing import Observation, observe
from defilade.tools.playtest.records import Death
from defilade.tools.playtest.report import report_html
from defilade.tools.playtest.report.wording import why_it_holds
from defilade.tools.playtest.tallying import clusters


def test_a_retake_s_routes_are_the_orders_that_red_was_given(variant):
    sketch = Sketch().floor(24, 36).box("Block", (0, -2), (16, 16, 3)).box("Crate", (4, 12), (2, 2, 1.2))
    sketch.marker("site_A", (0, 12)).marker("spawn_red", (0, -15))
    made = variant(sketch, {"mode": "retake", "red.bots": 3})
    match, given = Match(made.level, made.settings), set()

    def listen(world):
        orders = (signal for signal in world.signals.delivered if isinstance(signal, OrderGiven))
        given.update(each.order for each in orders if match.arena.bots[each.bot].side.name == "red")

    match.add_system(listen)
    results = Results(made, False, {1: observe(match, None, 1)}, [])
    (played,), told = results.rounds, results.to_json()
    assert len(given) > 1 and sorted(told["routes"], key=lambda route: route["order"]) == [
        {"site": played["site"], "order": order, "rounds": 1, "wins": int(played["winner"] == "red")}
        for order in sorted(given)
    ]
    assert results.holds and {hold.team for hold in results.holds} == {"blue"} and not told["retake_routes"]
    for team, totals in match.result()["teams"].items():
        assert sum(d.killer_team == team and d.by_another_team for d in results.deaths) == totals["kills"]
    assert sum(hold.kills for hold in results.holds) == sum(bool(d.killer_hold) for d in results.deaths)
    assert "Why a site holds" in report_html([results])


def played(winner, order, at, kills):
    common = {"round": 0, "time": 1.0, "site": "A", "order": order}
    return Observation(
        {},
        [{"winner": winner, "reason": "", "site": "A", "seconds": 9}],
        routes=[common | {"team": "red", "path": []}, common | {"team": "red", "path": [], "round": 1}],
        holds=[common | {"team": "blue", "at": at, "kills": [5.0] * kills, "deaths": int(winner == "red")}],
    )


def test_wins_add_up_by_route_and_by_hold_and_an_unfinished_round_counts_for_nothing(variant):
    matches = [played("blue", "Long", [n / 20, 8, 0], 2) for n in range(12)]
    matches += [played("red", "Short", [6, 0, 0], 0) for _ in range(9)]
    results = Results(variant(), False, dict(enumerate(matches)), [])
    assert [(r.order, r.rounds, r.wins) for r in results.routes] == [("Long", 12, 0), ("Short", 9, 9)]
    assert [(h.rounds, h.wins, h.kills, h.deaths) for h in results.holds] == [(12, 12, 24, 0), (9, 0, 0, 9)]
    told = why_it_holds(results, "red", "A")
    assert "best by Short (9 of 9 won) and worst by Long (0 of 12 won)" in told and "24 kills for 0" in told


def test_clusters_hold_every_point_once_with_the_densest_first():
    random = np.random.default_rng(1)
    points = np.concatenate([random.uniform(-30, 30, (60, 3)), random.normal((9, 9, 0), 0.5, (40, 3))])
    groups = list(clusters(points, 3.0))
    assert sorted(np.concatenate(groups).tolist()) == list(range(100))
    assert len(groups[0]) >= 40 and math.dist(points[groups[0][0]], (9, 9, 0)) < 2


def test_kills_are_told_by_the_designer_s_regions(variant, yard):
    sketch = (
        yard()
        .marker("region_North", (0, 6), size=(16, 12, 4))
        .marker("region_South", (0, -6), size=(16, 12, 4))
    )
    level = variant(sketch).level
    shot = [Death(n, 4.0, "red", (n / 9, -5, 0), 4, (0, 0, 0), None, "blue", (0, 5, 0)) for n in range(5)]
    fell = Death(9, 4.0, "blue", (0, -5, 0), 4, (0, 0, 0), None)
    assert kills_by_region(level, [*shot, fell]) == {("North", "South"): 5}
    (cluster,) = death_clusters(level, [*shot, fell])
    assert (cluster.region, cluster.killers_region, cluster.deaths) == ("South", "North", {"red": 5})
    assert cluster.position == pytest.approx((0, -5, 0), abs=0.5) and cluster.example in shot
