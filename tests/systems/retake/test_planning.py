"""Sites, ways in and holds, as derived from a level and overridden by markers."""

import json
import math
from itertools import combinations

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level, load_level
from defilade.levels import find_level
from defilade.systems.retake.planning import plan_retake
from defilade.systems.retake.planning.walks import views, weighted
from defilade.systems.retake.planning.ways import walk_from
from defilade.systems.settings.retake import PlanSettings, RetakeSettings

DOORS = {"west": (-6, 0), "east": (6, 0), "north": (0, 6), "south": (0, -6)}


def house(*doors):
    """A room in a field, with a door in the middle of each of those walls."""
    level = Sketch().floor(40, 60, (0, -12, 0))
    for name, (x, y) in DOORS.items():
        along = (0, 1) if x else (1, 0)
        for offset, length in ((-3.6, 5.2), (3.6, 5.2)) if name in doors else ((0, 12.4),):
            at = (x + along[0] * offset, y + along[1] * offset, 0)
            level.box(f"{name}{offset}", at, (0.4, length, 4) if x else (length, 0.4, 4))
    return level.marker("site_A", (0, 0)).marker("spawn_red", (0, -38))


def site_of(sketch):
    return plan_retake(build_level(sketch.scene())).sites["A"]


@pytest.mark.filterwarnings("error")
def test_sites_are_chosen_where_some_ground_is_cut_off_from_the_attackers():
    sketch = Sketch().floor(24, 24).floor(12, 12, (18, 0, -3.5), "Pit").box("Crate", (0, 0), (2, 2, 1.2))
    level = build_level(sketch.marker("spawn_red", (20, 0, -3.5)).marker("spawn_blue", (0, 8)).scene())
    assert plan_retake(level).sites


def door_of(order):
    return min(DOORS, key=lambda name: min(math.dist(DOORS[name], point[:2]) for point in order.way.points))


@pytest.mark.parametrize("doors", [["north"], ["east", "west"], ["east", "north", "south"]])
def test_there_is_one_order_for_each_door(doors):
    site = site_of(house(*doors))
    assert sorted(door_of(order) for order in site.orders) == doors
    assert len({order.name for order in site.orders}) == len(doors)


def blocks(seed):
    """A field strewn with walls, crates and platforms."""
    level, random = Sketch().floor(60, 60), np.random.default_rng(seed)
    for index in range(30):
        size = (*random.uniform(0.5, 11, 2), random.choice([0.9, 1.8, 4, 4]))
        level.box(f"Block{index}", (*random.uniform(-28, 28, 2), 0), size)
    return build_level(level.scene())


def level_called(name):
    return blocks(name) if isinstance(name, int) else load_level(find_level(name))


@pytest.mark.parametrize("plan", [PlanSettings(), PlanSettings(ways=1, detour=0)], ids=["default", "capped"])
@pytest.mark.parametrize("name", ["foundry", "three-lanes", "courtyard", "building", 1, 2])
def test_closing_the_entrances_seals_the_site(name, plan):
    level = level_called(name)
    tactical = level.tactical
    for site in plan_retake(level, RetakeSettings(plan=plan)).sites.values():
        assert len(site.orders) <= plan.ways
        costs = np.ones(len(tactical))
        for order in site.as_data()["orders"]:
            costs[tactical.cells_at(order["entrance_cells"])] = np.inf
        outside = np.flatnonzero(tactical.usable & ~site.inside & (costs == 1))
        walks = dijkstra(weighted(tactical.graph, costs), indices=outside, min_only=True)
        assert site.inside[tactical.cell_at(site.position)] and tactical.cell_at(site.start) in outside
        assert np.isinf(walks[site.inside]).all()


@pytest.mark.parametrize("name", ["foundry", "three-lanes", 1, 2])
def test_no_two_orders_share_their_last_stretch(name):
    for site in plan_retake(level_called(name)).sites.values():
        stretches = [set(order.way.cells[: order.way.entry + 1][-4:]) for order in site.orders]
        assert not any(one & other for one, other in combinations(stretches, 2))


def test_a_door_is_found_however_long_the_way_round_to_it():
    sketch = house("south", "north").floor(10, 160, (25, 40, 0)).floor(40, 10, (0, 115, 0))
    sketch.floor(10, 100, (0, 65, 0))
    sketch.box("West", (-13, 0, 0), (14, 1, 4)).box("East", (13, 0, 0), (14, 1, 4))
    sketch.box("Wall", (20, 9, 0), (1, 19, 4))
    south, north = site_of(sketch).orders
    assert (door_of(south), door_of(north)) == ("south", "north")
    assert north.way.length > south.way.length + 200


def test_the_steps_of_a_platform_are_not_entrances():
    sketch = house("east", "west").box("Platform", (0, 0, 0), (5, 5, 1))
    assert all(abs(order.way.entrance[0]) > 5 for order in site_of(sketch).orders)


def test_a_walk_from_anywhere_goes_round_the_site_and_waits_out_of_its_sight():
    level = build_level(house("east", "west").scene())
    site = plan_retake(level).sites["A"]
    (west,) = (order for order in site.orders if door_of(order) == "west")
    cell = level.tactical.cell_at((12, 0, 0))
    walk = walk_from(level, site, west, cell)
    assert walk.cells[0] == cell and walk.entrance == west.way.entrance
    assert not site.inside[walk.cells[: walk.entry + 1]].any() and walk.length == pytest.approx(
        west.metres[cell], abs=1
    )
    assert not views(level, site.position, walk.point(walk.start)).any()


def test_a_way_keeps_to_the_lane_that_names_it_and_out_of_a_vent():
    site = plan_retake(level_called("foundry")).sites["A"]
    assert site.orders[site.order_named("Long")].regions[-3:] == ("Rail Yard", "Long", "A Site")


def test_one_wide_lane_is_one_way():
    lane = Sketch().floor(12, 70).marker("site_A", (0, 30)).marker("spawn_red", (0, -30))
    assert len(site_of(lane).orders) == 1


def test_the_shipped_map_has_its_lanes():
    sites = plan_retake(load_level(find_level("three-lanes"))).sites
    assert {"Long", "Short"} <= {order.name for order in sites["A"].orders}
    assert {"Market", "Arches"} <= {order.name for order in sites["B"].orders}
    assert sites["A"].orders[sites["A"].order_named("long")].regions == ("Red Base", "Long", "A Site")


@pytest.mark.parametrize("name", ["three-lanes", "courtyard", "building"])
def test_holds_see_their_chokes_and_stand_apart(name):
    level = load_level(find_level(name))
    for site in plan_retake(level).sites.values():
        holds = [hold for order in site.orders for hold in (order.aggressive, order.passive)]
        assert all(math.dist(a, b) >= 2 for a, b in combinations(holds, 2))
        for order in site.orders:
            assert views(level, [order.aggressive, order.passive], order.chokes[0]).all()
            assert math.dist(order.aggressive, order.chokes[0]) < math.dist(order.passive, order.chokes[0])


def test_unmarked_sites_are_apart_and_hidden_from_the_attackers_start():
    sketch = Sketch().floor(60, 60)
    for x, y in ((-15, -15), (15, -15), (-15, 15), (15, 15)):
        sketch.box(f"Block{x}{y}", (x, y, 0), (20, 20, 4))
    level = build_level(sketch.scene())
    first, second = plan_retake(level).sites.values()
    assert math.dist(first.position, second.position) > 20
    for site in (first, second):
        assert not site.marked and len(site.orders) > 1
        assert min(order.way.length for order in site.orders) > 35
        assert not views(level, site.position, site.start).any()


def test_unmarked_sites_are_nearer_to_marked_defenders():
    sketch = Sketch().floor(20, 80).marker("spawn_red", (0, -36)).marker("spawn_blue", (0, 36))
    assert all(site.position[1] > 0 for site in plan_retake(build_level(sketch.scene())).sites.values())


def test_a_tiny_level_still_has_a_plan():
    sites = plan_retake(build_level(Sketch().floor(4, 4).scene())).sites
    assert sites and all(site.orders and site.posts for site in sites.values())


def test_markers_set_an_orders_way_holds_and_chokes():
    sketch = house("east", "west").marker("order_Wide_1", (17, -20)).marker("order_Wide_2", (17, 10))
    sketch.marker("hold_1", (4, 4), style="aggressive").marker("hold_2", (-4, -4), style="passive")
    (order,) = site_of(sketch.marker("hold_3", (2, -4)).marker("choke_Gate", (12, 3))).orders
    assert order.name == "Wide" and door_of(order) == "east"
    assert min(math.dist(point, (17, 10, 0)) for point in order.way.points) < 1.5
    found = [order.aggressive, order.passive, order.spares[0], *order.chokes]
    assert [(round(x), round(y)) for x, y, _ in found] == [(4, 4), (-4, -4), (2, -4), (12, 3)]


def test_a_site_marked_inside_a_box_is_moved_to_the_ground():
    sketch = Sketch().floor(30, 30).box("Rock", (0, 0, 0), (8, 8, 3)).marker("site_A", (1, 0))
    assert 4 < site_of(sketch).position[0] < 6


def test_the_plan_is_plain_data():
    data = json.loads(json.dumps(plan_retake(build_level(house("south").scene())).as_data()))
    ((order,),) = (site["orders"] for site in data["sites"])
    assert data["format"] == 1 and order["path"][-1] == data["sites"][0]["position"]
