import math

import numpy as np
import pytest

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.navigation import BakeSettings, LinkKind, PathStatus, bake
from defilade.engine.navigation.crowd import Bodies, Crowd, Progress
from defilade.engine.navigation.links.marked import marked_links
from defilade.engine.physics import Layer, Physics


def baked(sketch, links=True, **body):
    scene = sketch.scene()
    return bake(scene.parts, BodyShape(**body), BakeSettings(links=links), scene.markers)


def taken(navmesh, start, end, costs=None):
    """The links on the way, or None if there is no way."""
    path = navmesh.path(start, end, costs)
    return [kind for kind in path.links if kind is not None] if path.status is PathStatus.COMPLETE else None


def terrace(height):
    return Sketch().floor(8, 12).box("Terrace", (0, 4, 0), (8, 4, height))


def chasm(width):
    return Sketch().floor(6, 4, at=(0, -2 - width / 2, 0)).floor(6, 4, at=(0, 2 + width / 2, 0))


@pytest.mark.parametrize(
    ("height", "up", "down"),
    [
        (0.3, [], []),
        (0.9, [LinkKind.JUMP_UP], [LinkKind.DROP]),
        (1.3, [LinkKind.JUMP_UP], [LinkKind.DROP]),
        (1.55, [LinkKind.JUMP_UP], [LinkKind.DROP]),
        (1.7, None, [LinkKind.DROP]),
        (4.5, None, [LinkKind.DROP]),
        (BodyShape().safe_drop + 0.5, None, None),
    ],
)
def test_a_ledge_is_linked_only_the_ways_that_a_body_can_go(height, up, down):
    navmesh = baked(terrace(height))
    assert taken(navmesh, (0, -3, 0), (0, 4, height)) == up
    assert taken(navmesh, (0, 4, height), (0, -3, 0)) == down


def test_a_high_ledge_needs_a_tuck_a_jump_and_links():
    ends = (0, -3, 0), (0, 4, 1.3)
    assert taken(baked(terrace(1.3), tuck=0), *ends) is None
    assert taken(baked(terrace(1.3), jump_height=0), *ends) is None
    assert taken(baked(terrace(1.3), links=False), *ends) is None
    assert taken(baked(terrace(1.3)), *ends, {"jump_up": math.inf}) is None


@pytest.mark.parametrize(
    ("width", "links"),
    [(0.3, []), (0.8, [LinkKind.GAP]), (2.5, [LinkKind.GAP]), (4, [LinkKind.GAP]), (4.8, None)],
)
def test_a_gap_is_jumped_if_it_is_narrow_enough(width, links):
    assert taken(baked(chasm(width)), (0, -3, 0), (0, 3, 0)) == links


def test_nothing_is_linked_through_a_pane_or_under_a_low_roof():
    assert taken(baked(chasm(2).box("Pane", (0, 0, -1), (9, 0.01, 6))), (0, -3, 0), (0, 3, 0)) is None
    assert taken(baked(chasm(2).box("Roof", (0, 0, 2), (9, 12, 0.2))), (0, -3, 0), (0, 3, 0)) is None


@pytest.mark.parametrize(("height", "links"), [(3, [LinkKind.VAULT]), (7.5, None)])
def test_a_railing_is_vaulted_unless_the_fall_from_its_top_is_too_long(height, links):
    railed = terrace(height).box("Rail", (0, 2.05, height), (8, 0.1, 1))
    assert taken(baked(railed), (0, 4, height), (0, -3, 0)) == links


def test_a_crate_is_walked_round_though_it_can_be_climbed():
    navmesh = baked(Sketch().floor(12, 12).box("Crate", (0, 0, 0), (3, 2, 1)))
    assert taken(navmesh, (0, -2, 0), (0, 2, 0)) == []
    assert taken(navmesh, (0, -2, 0), (0, 0, 1)) == [LinkKind.JUMP_UP]
    assert len(navmesh.links) <= 8


def test_a_marked_link_joins_what_no_jump_could():
    ends = (0, 1, 0), (0, 3, 12)
    both = baked(terrace(12).marker("link", ends[0], to=ends[1]))
    one = baked(terrace(12).marker("link", ends[0], to=ends[1], one_way=True))
    assert taken(both, *ends) == taken(both, *ends[::-1]) == taken(one, *ends) == [LinkKind.MARKED]
    assert taken(one, *ends[::-1]) is None


def test_a_marked_link_may_be_longer_than_the_usual_tile():
    ends = (0, -16, 0), (0, 16, 0)
    assert taken(baked(chasm(30).marker("link", ends[0], to=ends[1])), *ends) == [LinkKind.MARKED]


@pytest.mark.parametrize(("end", "cure"), [((0, 0, 9), "onto floors"), ((29, 0, 0), "Shorten")])
def test_a_link_that_cannot_be_made_is_reported(end, cure):
    sketch = Sketch().floor(60, 4).marker("link", (-14, 0, 0), to=end)
    links, (problem,) = marked_links(baked(sketch), sketch.scene().markers, Physics(sketch.scene().parts))
    assert not len(links)
    assert problem.node and cure in problem.message


@pytest.mark.parametrize("seed", range(3))
def test_a_body_can_really_fly_every_link(seed):
    random = np.random.default_rng(seed)
    sketch = Sketch().floor(16, 16)
    for _ in range(10):
        size = (*random.uniform(1.5, 4, 2), random.choice([0.7, 1.3, 2.2, 3.2]))
        sketch.box("Block", random.uniform(-6, 6, 2), size, yaw=random.uniform(0, 90))
    navmesh, physics = baked(sketch), Physics(sketch.scene().parts)
    crowd = Crowd(navmesh, physics, [BodyShape()], [{"jump_up": 1, "drop": 1, "gap": 1}])
    links = navmesh.links
    assert set(links.kind) >= {LinkKind.JUMP_UP, LinkKind.DROP, LinkKind.GAP}
    for start, end in list(zip(links.start, links.end, strict=True))[::2]:
        body = Bodies.blank(1)
        body.active[:], body.steered[:], body.pace[:] = True, True, 1
        crowd.place(body, 0, tuple(start))
        crowd.walk(body, 0, tuple(end))
        trail = [start]
        while len(trail) < 120 and body.progress[0] == Progress.MOVING:
            crowd.steer(body, 1 / 30)
            crowd.move(body, 1 / 30)
            trail.append(body.position[0].copy())
        waists = np.add(trail, (0, 0, 0.8))
        assert math.dist(trail[-1], end) < 0.2, (start, end)
        assert not physics.blocked(waists[:-1], waists[1:], Layer.MOVEMENT).any()
