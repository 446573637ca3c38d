import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.navigation import LinkKind, PathStatus

SOUTH, NORTH = (0, -5, 0), (0, 5, 0)


def yard():
    """Two halves with a doorway at the east end, a breakable panel in the middle, and a cart."""
    sketch = Sketch().floor(30, 16)
    sketch.box("Wall", (-8, 0, 0), (14, 0.4, 3)).box("Wall", (7, 0, 0), (12, 0.4, 3))
    sketch.box("Panel", (0, 0, 0), (2, 0.4, 3), destructible=True)
    sketch.box("Cart", (8, -4, 0), (3, 3, 3), movable=True)
    sketch.box("Crate", (-8, 4, 0), (2.5, 2.5, 1), movable=True)
    return build_level(sketch.scene(), cache=False)


@pytest.fixture(scope="module")
def level():
    return yard()


def state(level):
    links = level.navmesh.links
    return level.navmesh.polygons.corners.tolist(), links.start.tolist(), level.tactical.open.tolist()


def test_destroying_a_wall_opens_a_way_and_leaves_the_built_level_alone(level):
    panel, _, _ = level.props
    breached = level.changed({panel: None})
    assert breached.navmesh.path(SOUTH, NORTH).length == pytest.approx(10)
    assert level.navmesh.path(SOUTH, NORTH).length > 25
    pairs = zip(level.navmesh.tiles.in_order(), breached.navmesh.tiles.in_order(), strict=True)
    assert 0 < sum(old is not new for old, new in pairs) <= 4


def test_a_cart_in_the_doorway_closes_it_and_both_halves_stay_in_play(level):
    _, cart, _ = level.props
    navmesh = level.changed({cart: (6, 4, 0)}).navmesh
    assert navmesh.path(SOUTH, NORTH).status is navmesh.path(NORTH, SOUTH).status is PathStatus.PARTIAL
    assert navmesh.nearest((8, -4, 0), reach=0.1)
    assert navmesh.nearest((14, 0.9, 0), reach=0.3) is None


def test_links_follow_a_crate(level):
    _, _, crate = level.props
    navmesh = level.changed({crate: (14, 0, 0)}).navmesh
    assert LinkKind.JUMP_UP in navmesh.path(NORTH, (6, 4, 1)).links
    assert np.abs(navmesh.links.start[:, 0] - 6).max() < 3


def test_the_result_depends_on_the_props_and_not_on_their_history(level):
    panel, cart, crate = level.props
    props = {panel: None, cart: (-3, 0, 0)}
    roundabout = level.changed({crate: None}).changed({cart: (1, 0, 0)}).changed(props)
    assert state(roundabout) == state(yard().changed(dict(reversed(props.items()))))
    assert roundabout.changed({}) is level


def test_a_breach_brings_into_play_ground_that_runs_far_from_it():
    sketch = Sketch().floor(70, 6).marker("spawn_red", (-33, 0, 0))
    level = build_level(sketch.box("Panel", (-25, 0, 0), (0.4, 7, 3), destructible=True).scene(), cache=False)
    assert level.navmesh.nearest((33, 0, 0)) is None
    breached = level.changed({level.props[0]: None})
    assert breached.navmesh.path((-33, 0, 0), (33, 0, 0)).status is PathStatus.COMPLETE
    assert breached.tactical.distance(*breached.tactical.cells_at([(-33, 0, 0), (33, 0, 0)])) > 60


def test_links_far_from_a_change_are_kept():
    sketch = Sketch().floor(70, 12).box("Crate", (-30, 0, 0), (1, 1, 2), destructible=True)
    sketch.box("Roof", (30, 0, 0), (6, 6, 3)).marker("link", (26, 0, 0), to=(28, 0, 3))
    sketch.box("Step", (12, 0, 0), (4, 4, 1)).box(
        "Bush", (9, 0, 0), (1, 1, 1), solid=False, destructible=True
    )
    level = build_level(sketch.scene(), cache=False)
    before, after = level.navmesh.links, level.changed(dict.fromkeys(level.props)).navmesh.links
    assert {LinkKind.MARKED, LinkKind.JUMP_UP} <= set(before.kind.tolist())
    assert sorted(after.start.tolist()) == sorted(before.start.tolist())


def test_a_prop_may_leave_the_level(level):
    _, cart, _ = level.props
    assert level.changed({cart: (500, 0, 0)}).navmesh.nearest((8, -4, 0), reach=0.1)


def test_the_only_floor_may_be_destroyed():
    level = build_level(Sketch().floor(8, 8, destructible=True).scene(), cache=False)
    assert level.changed({level.props[0]: None}).navmesh.nearest((0, 0, 0)) is None
