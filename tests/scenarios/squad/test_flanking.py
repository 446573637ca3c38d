"""Flanks: where they are planned, how they get there, and when they go in."""

import math

import numpy as np
import pytest

from defilade.components import Flank
from defilade.engine.physics import Layer
from defilade.engine.vectors import raised, turn, yaw_towards
from defilade.systems.perception.hearing import feel_shot
from defilade.systems.signals import CalledOut, CoverClaimed, Shot
from defilade.systems.squad import force_role
from defilade.systems.squad.ring import cast_ring
from defilade.systems.squad.signals import FlankAssigned, FlankGo, FlankReady
from defilade.systems.squad.state import squads_of
from defilade.tools.testing import Sketch

pytestmark = pytest.mark.seeds(2)

# Hits on a target that cannot be hurt would otherwise be believed, and end each plan in a swarm.
PATIENT = {"squad.badly_hurt": 1.0, "weapons.rifle.damage": 0, "kinds.rifleman.grenades": 0}


def planned(s, within=5):
    s.eventually(lambda: s.events(FlankAssigned), within)
    assigned = s.events(FlankAssigned)
    return assigned, [s.match.arena.bots[each.bot] for each in assigned]


def bearing(point):
    """Round the origin, from the south: east is positive."""
    return turn(180, yaw_towards((0, 0, 0), point))


@pytest.mark.control({"red.teamwork": False})
@pytest.mark.control({"red.without": "flanking"})
def test_two_of_four_come_round_on_opposite_sides_and_go_in_together(scenario, field, attack):
    s = scenario(field, PATIENT)
    squad, enemy = attack(s)
    assigned, flankers = planned(s)
    assert len(flankers) == 2
    assert all(math.dist(each.around, enemy.position) < 1 for each in assigned)
    went = s.eventually(lambda: s.events(FlankGo), within=16)
    assert s.times(FlankGo) == [went, went]
    assert len(s.events(FlankReady)) == 2
    assert not any(s.can_see(enemy, bot) for bot in flankers if bot.body.crouched)
    s.eventually(lambda: all(s.events(Shot, since=went, bot=bot) for bot in flankers), within=4)
    west, east = sorted(bearing(bot.position) for bot in flankers)
    assert west < -60
    assert east > 60
    assert all(abs(bearing(bot.position)) < 45 for bot in squad if bot not in flankers)


def test_a_flanker_goes_the_way_that_it_calls_and_holders_claim_afterwards(scenario, field, attack):
    s = scenario(field, PATIENT)
    squad, _ = attack(s)
    _, flankers = planned(s)
    s.run(5)
    for bot in flankers:
        (call,) = s.events(CalledOut, bot=bot, kind="flanking")
        assert call.text == ("Flanking left" if bot.position[0] < 0 else "Flanking right")
    claims = [s.times(CoverClaimed, bot=bot) for bot in squad if bot not in flankers]
    assert all(times and times[0] > s.times(FlankAssigned)[0] for times in claims)


@pytest.mark.seeds(1)
def test_the_ring_keeps_only_posts_that_are_clear_reachable_and_have_a_shot(scenario):
    level = Sketch().floor(40, 40).box("Screen", (0, 3, 0), (8, 0.5, 3)).box("Pillar", (12, 0, 0), (2, 2, 3))
    s = scenario(level.box("Tower", (-11, 0, 0), (5, 5, 3.5)))
    ring = cast_ring(s.level, s.match.settings.squad, (0, 0, 0))
    posts = ring.points[ring.posts]
    assert len(posts) > 12
    assert np.linalg.norm(posts, axis=1).min() >= 4
    assert posts[:, 2].max() < 0.5
    assert not s.level.physics.blocked(np.add(posts, (0, 0, 1.65)), (0, 0, 1.65), Layer.SIGHT).any()
    assert not ((np.abs(posts[:, 0] - 12) < 1.2) & (np.abs(posts[:, 1]) < 1.2)).any()


def test_the_ring_is_cast_again_only_when_the_target_leaves_its_area(scenario, field, attack):
    s = scenario(field, PATIENT)
    squad, enemy = attack(s)
    (first, _), _ = planned(s)
    (state,) = squads_of(squad[0].side).by_id.values()
    ring = state.ring
    s.teleport(enemy, (2, 2))
    s.always(lambda: state.ring is ring, seconds=2)
    s.teleport(enemy, (-5, 9))
    s.eventually(lambda: state.ring is not None and math.dist(state.ring.centre, first.around) > 5, within=8)


@pytest.mark.control({"red.without": "going_round"})
def test_no_flanker_slips_through_a_wide_opening_beside_the_holders(scenario, attack):
    """Beyond the opening a screen hides a short cut, which passes just by the target."""
    level = Sketch().floor(48, 56, at=(0, -8, 0))
    for side in (-1, 1):
        level.box("Wall", (side * 10, -5, 0), (10, 0.5, 2.6)).box(
            "Screen", (side * 2.5, -6, 0), (0.4, 13, 2.6)
        )
    s = scenario(level, PATIENT)
    attack(s, at=(0, -24))
    _, flankers = planned(s)
    s.eventually(lambda: s.events(FlankGo), within=18)
    assert len(flankers) == 2
    assert min(math.hypot(*point[:2]) for bot in flankers for point in s.trails[bot.id]) > 7.5


@pytest.mark.control({"red.without": "going_round"})
def test_the_flank_is_made_even_when_the_only_other_way_is_watched(scenario, attack):
    """The west is open ground in full view; the east is a hidden lane that leads behind the target."""
    level = Sketch().floor(36, 56, at=(0, -8, 0)).box("Lane", (9, -10, 0), (0.5, 22, 2.6))
    s = scenario(level.box("Back", (1, 5, 0), (10, 0.5, 2.6)), PATIENT | {"squad.exposure_cost": 12})
    attack(s, at=(2, -26))
    _, flankers = planned(s)
    s.eventually(lambda: s.events(FlankGo), within=18)
    halfway = [min(s.trails[bot.id], key=lambda point: abs(point[1] + 6))[0] for bot in flankers]
    assert min(halfway) < -5
    assert max(halfway) > 5


@pytest.mark.control({"red.without": "swarming,searching,crossfire"})
def test_with_one_way_in_the_squad_pins_the_target_and_then_storms_it(scenario, attack):
    s = scenario(Sketch().floor(7, 34, at=(0, -14, 0)).box("Barrier", (0, -14, 0), (4, 0.5, 1.25)), PATIENT)
    squad, enemy = attack(s, at=(0, -24))
    s.eventually(lambda: sum(s.distance(bot, enemy) < 5 for bot in squad) >= 3, within=22)
    assert not s.events(FlankAssigned)


def lopsided(s, attack):
    """One flanker is held up at the start."""
    attack(s)
    _, (quick, slow) = planned(s)
    s.freeze(slow, "movement")
    s.eventually(lambda: s.events(FlankReady, bot=quick), within=14)
    return quick, slow


@pytest.mark.control({"red.without": "waiting_for_flankers"})
def test_a_flanker_waits_hidden_for_the_other_until_it_times_out(scenario, field, attack):
    s = scenario(field, PATIENT)
    quick, _ = lopsided(s, attack)
    s.run(0.6)
    s.never(lambda: s.events(FlankGo) or quick.has_line(quick.eye, (0, 0, 1.65)), seconds=3)
    s.eventually(lambda: s.events(FlankGo, bot=quick), within=4)


def test_a_death_releases_the_flanker_that_is_waiting(scenario, field, attack):
    s = scenario(field, PATIENT)
    quick, slow = lopsided(s, attack)
    s.never(lambda: s.events(FlankGo), seconds=1)
    slow.health.invulnerable = False
    s.match.hurt(slow, 1000)
    s.eventually(lambda: s.events(FlankGo, bot=quick), within=0.6)


@pytest.mark.control({"red.without": "ducking"})
def test_a_flanker_that_is_shot_at_ducks_into_cover_and_then_goes_on(scenario, field, attack):
    s = scenario(field, PATIENT)
    _, enemy = attack(s)
    _, (flanker, _) = planned(s)
    s.run(0.5)

    def hides_under_fire():
        feel_shot(s.match.arena, flanker, enemy.id, enemy.eye)
        return flanker.claim.arrived

    s.eventually(hides_under_fire, within=3)
    staging = flanker.order.staging
    s.eventually(lambda: s.distance(flanker, staging) < 1.5, within=14)


@pytest.mark.control({"red.without": "replanning"})
@pytest.mark.parametrize("to", [(-7, 5), (0, -5.5)], ids=["relocates", "charges"])
def test_the_squad_takes_cover_and_plans_again_when_the_target_moves(scenario, field, attack, to):
    s = scenario(field, PATIENT)
    squad, enemy = attack(s)
    (first, _), flankers = planned(s)
    s.send(enemy, to)
    s.eventually(lambda: not any(isinstance(bot.order, Flank) for bot in flankers), within=3.5)
    s.eventually(lambda: sum(bot.claim.spot >= 0 for bot in squad) >= 3, within=1.5)
    s.eventually(lambda: s.events(FlankAssigned)[-1].plan != first.plan, within=6)
    assert s.distance(s.events(FlankAssigned)[-1].around, enemy) < 2


def test_a_role_can_be_forced(scenario, field, attack):
    s = scenario(field, PATIENT)
    squad, _ = attack(s)
    for bot in squad[:3]:
        force_role(bot, "holder")
    assert planned(s)[1] == [squad[3]]
    assert s.level.physics.ray(raised(squad[3].order.post, 1.65), (0, 0, 1.65), Layer.SIGHT) is None
