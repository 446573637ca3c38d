import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.navigation import PathStatus
from defilade.engine.physics import Layer
from defilade.engine.tactical.batches import along

START, GOAL, WATCHER = (-14.0, 2.0, 0.0), (14.0, 2.0, 0.0), (0.0, 11.0, 1.65)


@pytest.fixture(scope="module")
def screen(bake):
    """The straight way passes north of a long wall; the longer way south of it is hidden."""
    return bake(Sketch().floor(36, 24).box("Wall", (0, -1, 0), (22, 0.4, 3)))


def walked(level, start, route):
    """Points 0.1 m apart along the navmesh's own paths from each waypoint to the next."""
    stops = np.array([start, *route.points])
    paths = level.navmesh.paths(stops[:-1], stops[1:])
    assert (paths.status == PathStatus.COMPLETE).all()
    return along(paths.points[:-1], paths.points[1:], 0.1)[1]


def metres_seen(level, points, eye):
    return 0.1 * (~level.physics.blocked(eye, points + np.array([0, 0, 1.65]), Layer.SIGHT)).sum()


def test_a_route_goes_round_a_threat_and_its_legs_stay_hidden(screen):
    careful = screen.tactical.route(START, GOAL, threats=[WATCHER])
    careless = screen.tactical.route(START, GOAL, threats=[WATCHER], exposure_cost=0)
    assert careless.exposure == pytest.approx(careless.length) == pytest.approx(28, abs=0.5)
    assert metres_seen(screen, walked(screen, START, careful), WATCHER) < 11
    assert careful.exposure < 11
    assert careful.points[-1] == pytest.approx(GOAL, abs=0.01)
    assert careful.exposed[0]
    assert not careful.exposed[len(careful.cells) // 2]


def test_a_second_route_keeps_away_from_the_first(screen):
    first = [START, *screen.tactical.route(START, GOAL).points]
    for cost, apart in ((3, True), (0, False)):
        points = walked(screen, START, screen.tactical.route(START, GOAL, avoid=[first], crowding_cost=cost))
        assert (abs(points[len(points) // 2, 1] - 2) > 4) == apart


def test_a_route_keeps_out_of_a_place_but_can_leave_it(screen):
    points = walked(screen, START, screen.tactical.route(START, GOAL, keep_out=[((0, 2, 0), 5)]))
    assert np.linalg.norm(points - (0, 2, 0), axis=1).min() > 4.2
    assert screen.tactical.route(START, GOAL, keep_out=[(START, 5)]) is not None


def test_forbidden_cells_are_never_entered(screen):
    tactical = screen.tactical
    x, y, _ = tactical.positions.T
    north = (abs(x) < 2) & (y > -1)
    for forbidden in (north, np.flatnonzero(north)):
        assert not north[tactical.route(START, GOAL, forbidden=forbidden).cells].any()
    assert tactical.route(START, GOAL, forbidden=abs(x) < 2) is None


def test_the_search_widens_when_the_way_round_is_long(bake):
    level = bake(Sketch().floor(8, 70).box("Wall", (0, -3, 0), (0.3, 64, 3)))
    route = level.tactical.route((-2, -30, 0), (2, -30, 0))
    assert route.length == pytest.approx(level.navmesh.path((-2, -30, 0), (2, -30, 0)).length, rel=0.04)


def test_a_route_within_one_cell_is_its_goal(screen):
    start = screen.tactical.positions[screen.tactical.cell_at(START)]
    assert len(screen.tactical.route(start, start + np.array([0.1, 0, 0])).points) == 1


def test_a_negative_cost_is_refused(screen):
    with pytest.raises(ValueError, match="at least 0"):
        screen.tactical.route(START, GOAL, exposure_cost=-2)


def test_a_winding_route_has_no_more_waypoints_than_a_body_takes(bake):
    sketch = Sketch().floor(50, 8)
    for index in range(16):
        sketch.box(f"Baffle{index}", (3 * index - 22.5, (-1) ** index, 0), (0.3, 6, 3))
    level = bake(sketch)
    route = level.tactical.route((-24, 0, 0), (24, 0, 0))
    assert len(route.points) == 24
    assert walked(level, (-24, 0, 0), route)[-1] == pytest.approx((24, 0, 0), abs=0.1)


def test_routes_through_a_town_are_seen_less_than_paths(town, scatter):
    careful = direct = 0
    places = scatter(town.navmesh, 150)
    for start, goal, threat in places[town.tactical.usable[town.tactical.cells_at(places)]][:60].reshape(
        -1, 3, 3
    ):
        eye = threat + np.array([0, 0, 1.65])
        careful += metres_seen(
            town, walked(town, start, town.tactical.route(start, goal, threats=[eye])), eye
        )
        direct += metres_seen(town, walked(town, start, town.tactical.route(start, goal)), eye)
    assert careful < 0.8 * direct
