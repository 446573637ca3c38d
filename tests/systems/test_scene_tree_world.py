"""Whatever is done to a mesh in the scene tree, the world follows."""

import json
import math

import numpy as np
import pytest

from defilade.components import Door, Drift, Prop, Transform
from defilade.engine import InputError
from defilade.engine.importing import GlbNode, Sketch, import_scene, write_glb
from defilade.engine.importing.placing import unit_box
from defilade.engine.level import build_level, load_scene, model
from defilade.engine.physics import Layer
from defilade.systems import Match, Mode
from defilade.systems.recording import Timeline
from defilade.systems.signals import DoorOpened
from defilade.tools.viewer.session import Session

EMPTY = {"red.bots": 0, "blue.bots": 0}


class Brief(Mode):
    """Each round ends at once, and the next resets the level."""

    respawns = False

    def round_seconds(self):
        return 0.0


def box(name, at, size, **more):
    corners = (unit_box().vertices + np.array([0, 0, 1])) * np.array(size) / 2
    return GlbNode(name, corners, unit_box().faces, at, **more)


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "yard.glb"
    wheel = box("Wheel", (1, 0, 0), (0.4, 0.4, 0.4))
    nodes = [
        box("Floor", (0, 0, -0.5), (40, 40, 0.5)),
        GlbNode("Group", position=(0, 6, 0), children=[box("Wall", (0, 4, 0), (5, 0.6, 3))]),
        box("Crate", (-12, -12, 0), (1.5, 1.5, 1.3), properties={"destructible": True, "group": "loot"}),
        box("Cart", (12, -12, 0), (2, 1, 1), properties={"movable": True}, children=[wheel]),
        box("Door", (-12, 12, 0), (1.2, 0.1, 2.1), properties={"surface": "door"}),
        GlbNode("spawn_red", position=(0, -16, 0)),
        GlbNode("spawn_blue", position=(0, 16, 0)),
    ]
    write_glb(path, nodes)
    return build_level(import_scene(path))


@pytest.fixture
def match(yard):
    return Match(yard, EMPTY)


def is_solid(match, x, y, z=1.0):
    """Whether single rays, batches and sweeps meet something within half a metre; they must all agree."""
    physics, start, end = match.level.physics, (x, y, 9.0), (x, y, z)
    answers = {physics.ray(start, end, layer) is not None for layer in Layer}
    answers |= {bool(physics.blocked([start], [end], Layer.SIGHT)[0])}
    answers |= {bool(physics.cast([start], [end], Layer.SHOTS).part[0] >= 0)}
    answers |= {physics.sweep(start, end, 0.05, 0.2) is not None}
    (answer,) = answers
    return answer


def is_walkable(match, x, y):
    return match.level.navmesh.raycast((x - 0.1, y - 1.5, 0), (x, y, 0)) >= 1 and bool(
        match.level.navmesh.nearest((x, y, 0), 0.05, 0.3)
    )


def has_cover(match, x, y):
    return len(match.level.cover.near((x, y, 0), 2.0)) > 0


def stands_at(match, x, y):
    (answer,) = {is_solid(match, x, y), not is_walkable(match, x, y), has_cover(match, x, y)}
    return answer


def node(match, path="Group/Wall"):
    return match.tree.get_node(f"Level/{path}")


def turn(field, value, path="Group/Wall"):
    return lambda match: setattr(node(match, path).get(Transform), field, value)


def copy_to_the_east(match):
    match.tree.instantiate(match.tree.pack(node(match, "Group")))[0].move_to((9, -4, 0))


def hand_to_the_crate(match):
    node(match).reparent(node(match, "Crate"))
    node(match, "Crate").move_to((-3, -22, 0))


CHANGES = {  # where the wall then stands, and where it does not
    "moved": (lambda match: node(match).move_to((9, 0, 0)), [(9, 0)], [(0, 10)]),
    "its parent moved": (lambda match: node(match, "Group").move_to((9, -4, 0)), [(9, 0)], [(0, 10)]),
    "its parent turned": (turn("yaw", 90, "Group"), [(-4, 6), (-4, 8)], [(0, 10)]),
    "scaled": (turn("scale", (3, 1, 1)), [(0, 10), (6, 10)], [(12, 10)]),
    "mirrored": (turn("scale", (1, -1, 1), "Group"), [(0, 2)], [(0, 10)]),
    "reparented": (hand_to_the_crate, [(9, 0)], [(0, 10)]),
    "hidden": (lambda match: node(match).hide(), [], [(0, 10)]),
    "its parent hidden": (lambda match: setattr(node(match, "Group"), "visible", False), [], [(0, 10)]),
    "its parent freed": (lambda match: node(match, "Group").queue_free(), [], [(0, 10)]),
    "shrunk to nothing": (turn("scale", (0, 0, 0)), [], [(0, 10)]),
    "instantiated": (copy_to_the_east, [(0, 10), (9, 0)], []),
}


@pytest.mark.parametrize("name", CHANGES)
def test_rays_paths_and_cover_follow_a_change_live_restored_and_until_a_new_round(yard, name):
    change, there, gone = CHANGES[name]
    match = Match(yard, EMPTY | {"round_break": 0.7}, mode=Brief)
    change(match)
    match.step()
    assert all(is_solid(match, *at) for at in there) and not any(is_solid(match, *at) for at in gone)
    match.run(seconds=0.5)
    for each in (match, Match.restore(json.loads(json.dumps(match.save())), yard)):
        assert all(stands_at(each, *at) for at in there) and not any(stands_at(each, *at) for at in gone)
    match.run(seconds=0.3)
    assert stands_at(match, 0, 10) and not stands_at(match, 9, 0) and not match.level.physics.props
    assert node(match).global_position == pytest.approx((0, 10, 0))


def test_a_tipped_mesh_is_met_at_the_same_place_moving_and_at_rest(match):
    transform = node(match).get(Transform)
    transform.pitch, transform.yaw, transform.scale = 30, 20, (1, 2, 1.5)
    answers = []
    for seconds in (0.04, 0.5):
        match.run(seconds=seconds)
        physics, ends = match.level.physics, ((0.5, 2, 1), (0.5, 14, 1))
        hit, hits = physics.ray(*ends, Layer.SHOTS), physics.cast(*ends, Layer.SHOTS)
        touch = physics.sweep(*ends, 0.3, 1.8)
        assert hits.normal[0] == pytest.approx(hit.normal, abs=1e-4) and not hits.from_behind[0]
        answers.append((*hit.point, *hit.normal, hits.fraction[0], touch.fraction))
    assert answers[0] == pytest.approx(answers[1], abs=1e-3)


def test_a_wall_that_never_stops_is_walked_round_and_bakes_once(match):
    match.add_system(lambda world: node(match).move_to((math.sin(world.time) / 2, 0, 0)), "input")
    bot = match.spawn("red", (0, -5, 0))
    bot.restraints.mind = True
    bot.walk_to((0, 10, 0))
    navmeshes, widest = set(), 0.0
    for _ in match.play(seconds=6):
        navmeshes.add(match.level.navmesh)
        widest = max(widest, abs(bot.position[0]))
    assert bot.distance_to((0, 10, 0)) < 0.5 and widest > 2.2 and len(navmeshes) == 2
    assert has_cover(match, 0, 0) and not has_cover(match, 0, 10)


def test_a_mesh_under_a_bot_goes_with_it_and_does_not_push_it(match):
    bot = match.spawn("red", (0, -5, 0))
    bot.restraints.mind = True
    node(match, "Crate").move_to((0, -5, 0))
    node(match, "Crate").reparent(match.tree.node(bot.id))
    bot.walk_to((6, -5, 0))
    match.run(seconds=3)
    assert bot.distance_to((6, -5, 0)) < 0.3
    assert match.level.physics.ray((6, -5, 5), (6, -5, 1), Layer.SHOTS)


def test_a_match_that_changes_nothing_reads_no_node(yard, monkeypatch):
    match = Match(yard, {"red.bots": 1, "blue.bots": 1})
    monkeypatch.setattr(model.Model, "placement", None)
    match.run(seconds=1)
    assert match.level is yard


@pytest.fixture
def hut(tmp_path):
    sketch = Sketch().box("West", (-3.35, 0, 0), (5.3, 0.3, 3)).box("East", (3.35, 0, 0), (5.3, 0.3, 3))
    sketch.box("Door", (0, 0, 0), (1.4, 0.1, 2.2), surface="door")
    return sketch.box("Keg", (4, 4, 0), (1, 1, 1.2), destructible=True, health=30).save(tmp_path / "hut.glb")


def test_the_door_and_the_keg_of_another_file_work_where_it_is_put(match, hut):
    top = match.tree.instantiate(load_scene(hut))[0]
    top.move_to((0, -3, 0))
    top.get(Transform).yaw = 90
    opened = []
    match.connect(DoorOpened, opened.append)
    match.run(seconds=0.3)
    assert is_solid(match, 0, -3) and is_solid(match, -4, 1) and top.get_node("Keg").get(Prop).health == 30
    bot = match.spawn("red", (4, -3, 0))
    bot.restraints.mind = True
    bot.walk_to((-4, -3, 0))
    match.destroy("hut/Keg")
    match.run(seconds=4)
    assert [signal.node for signal in opened] == ["hut/Door"] and bot.arrived and not is_solid(match, -4, 1)
    top.get_node("Door").get(Door).locked = True
    match.run(seconds=1.5)
    assert match.level.navmesh.path((4, -3, 0), (-4, -3, 0)).length > 13


def test_what_cannot_follow_is_refused_by_name(match, tmp_path):
    tree, before = match.tree, match.save()
    (tmp_path / "broken.glb").write_bytes(b"glTF\x02\0\0\0 and no more")
    lift = Sketch().box("Hoist", (0, 0, 0), (2, 2, 0.2), surface="lift", to=[0, 0, 3])
    attempts = {
        "nothing.glb": lambda: load_scene(tmp_path / "nothing.glb"),
        "broken.glb": lambda: load_scene(tmp_path / "broken.glb"),
        '"Hoist" is a lift': lambda: load_scene(lift.save(tmp_path / "lift.glb")),
        '"site_A" is a marker': lambda: load_scene(
            Sketch().marker("site_A", (0, 0)).save(tmp_path / "a.glb")
        ),
        'spawn_red" is a marker.*moved': lambda: node(match, "spawn_red").move_to((1, 2, 0)),
        'spawn_red" is a marker.*instantiated': lambda: tree.instantiate(tree.pack(tree.get_node("Level"))),
        'Wheel" is a piece of "Cart".*hidden': lambda: node(match, "Cart/Wheel").hide(),
        'Wheel" is a piece of "Cart".*freed': lambda: node(match, "Cart/Wheel").queue_free(),
        "not a point": lambda: node(match).move_to((math.nan, 0, 0)),
        "Transform.yaw": lambda: turn("yaw", math.inf)(match),
    }
    for message, attempt in attempts.items():
        with pytest.raises(InputError, match=message):
            attempt()
    assert match.save() == before


def test_a_saved_match_goes_on_without_a_file_that_is_lost(match, yard, hut):
    match.tree.instantiate(load_scene(hut))
    match.run(seconds=0.3)
    model._loaded.clear()
    hut.unlink()
    with pytest.warns(UserWarning, match="hut.glb is not there") as said:
        twin = Match.restore(match.save(), yard)
        twin.run(seconds=0.5)
    assert len(said) == 1 and not is_solid(twin, 3, 0)


def test_a_new_round_puts_back_doors_props_groups_and_components(yard):
    match = Match(yard, EMPTY | {"round_break": 0.3}, mode=Brief)
    for _ in range(2):
        node(match, "Door").queue_free()
        node(match, "Crate").remove_from_group("loot")
        match.destroy("Level/Crate")
        match.world.add(node(match, "Cart").entity, Drift((1, 0, 0)))
        node(match).create_tween().set_loops().tween_property(node(match), "yaw", 90, 1)
        match.run(seconds=0.4)
        assert node(match, "Door").get(Door) and len(match.level.doors) == 1
        assert match.tree.in_group("loot") == [node(match, "Crate")] and not match.level.physics.props


def meddle(match):
    """Something of every kind, from within ticks."""

    def system(world):
        if world.tick == 5:
            copy_to_the_east(match)
            node(match, "Group").create_tween().tween_property(node(match, "Group"), "yaw", 170, 2.5)
        if world.tick == 30:
            node(match, "Crate").queue_free()
            match.tree.get_node("Group/Wall").get(Transform).roll = 25
        if 20 < world.tick < 70:
            node(match, "Cart").move_to((12 - world.time * 4, -12 + world.time * 5, 0))

    match.add_system(system, "resolve")


def test_such_a_match_is_restored_rewound_and_replayed_exactly(yard, hut, tmp_path):
    match = Match(yard, {"red.bots": 3, "blue.bots": 3}, plugins=[meddle])
    timeline, saves = Timeline.live(match, plugins=[meddle]), {}
    for tick in range(1, 111):
        if tick == 12:
            top = match.tree.instantiate(load_scene(hut))[0]
        if 12 <= tick < 50:
            top.move_to((-8, tick / 10, 0))
        timeline.step()
        saves[tick] = tick in (50, 110) and json.dumps(match.save())
    twin = Match.restore(json.loads(saves[50]), yard, plugins=[meddle])
    twin.run(seconds=2)
    assert twin.save() == json.loads(saves[110])
    timeline.save(tmp_path / "match.dfr")
    opened = Timeline.open(tmp_path / "match.dfr", plugins=[meddle])
    assert len(opened.recording.chunks) == 2  # a mesh that is moved between ticks needs no snapshot
    opened.seek(45)
    assert opened.match_now().level.physics.props == opened.frame().props == timeline.frame(45).props
    assert opened.level_now().physics.ray((-11, 4.5, 9), (-11, 4.5, 1), Layer.SIGHT)


def test_a_new_match_and_the_viewers_restart_begin_with_the_level_as_built(yard, match):
    session = Session(Timeline.live(match), (640, 480))
    node(match).queue_free()
    copy_to_the_east(match)
    for _ in range(10):
        session.timeline.step()
    session.restart({})
    for fresh in (session.timeline.match, Match(match.level, EMPTY)):
        assert fresh.level is yard and node(fresh).visible and len(fresh.tree.roots()) == 3
    assert not session.moment.props and not session.moment.frame.copies
