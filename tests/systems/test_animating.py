"""Tweens and animation players."""

import base64
import json
import math

import numpy as np
import pytest

from defilade.components import Door, Transform
from defilade.engine import AnimationPlayer, InputError, Tween
from defilade.engine.importing import Sketch, import_scene
from defilade.engine.importing.placing import unit_box
from defilade.engine.level import build_level, load_scene
from defilade.engine.physics import Layer
from defilade.systems import Match
from defilade.systems.signals import AnimationFinished, TweenFinished

EMPTY = {"red.bots": 0, "blue.bots": 0}
HALF = math.sqrt(0.5)


@pytest.fixture(scope="module")
def yard():
    return build_level(Sketch().floor(30, 30).box("Gate", (0, 0, 0), (4, 0.3, 3)).scene())


@pytest.fixture
def match(yard):
    return Match(yard, EMPTY)


def test_a_tween_runs_its_steps_in_turn_and_together_and_takes_the_mesh_along(match, yard):
    gate, finished = match.tree.get_node("Level/Gate"), []
    match.connect(TweenFinished, finished.append)
    tween = gate.create_tween()
    tween.tween_property(gate, "position:x", 6, 1.0)
    tween.parallel().tween_property(gate, "yaw", 90, 1.0).set_trans(Tween.TRANS_QUAD).set_ease(Tween.EASE_IN)
    tween.tween_interval(0.5)
    tween.tween_property(gate, "position", (0, 2, 0), 0.5).as_relative()
    match.run(seconds=0.5)
    assert (*gate.global_position, gate.get(Transform).yaw) == pytest.approx((3, 0, 0, 22.5))
    twin = Match.restore(json.loads(json.dumps(match.save())), yard)
    match.run(seconds=1.6), twin.run(seconds=1.6)
    assert gate.global_position == pytest.approx((6, 2, 0)) and twin.save() == match.save()
    assert match.level.physics.ray((3, 3.5, 1), (9, 3.5, 1), Layer.SIGHT).point[0] == pytest.approx(5.85)
    assert [signal.node for signal in finished] == ["Level/Gate"] and not match.world.query(Tween)


@pytest.mark.parametrize("trans", [value for name, value in vars(Tween).items() if name.startswith("TRANS_")])
def test_every_transition_sets_out_from_its_start_and_arrives(match, trans):
    node = match.tree.add("Dial")
    for ease in ("in", "out", "in_out", "out_in"):
        tweener = (
            node.create_tween().tween_property(node, "yaw", 1, 1).from_(0).set_trans(trans).set_ease(ease)
        )
        values = []
        for time in np.linspace(0, 1, 2001).tolist():
            tweener.show(match.world, time)
            values.append(node.get(Transform).yaw)
        assert (values[0], values[-1]) == pytest.approx((0, 1)) and np.abs(np.diff(values)).max() < 0.04


def test_a_tween_loops_pauses_and_ends_with_its_node(match):
    dial = match.tree.add("Dial")
    thrice, endless = dial.create_tween().set_loops(3), dial.create_tween().set_loops()
    thrice.tween_property(dial, "yaw", 10, 0.2).as_relative()
    endless.tween_property(dial, "pitch", 1, 0).as_relative()
    match.run(seconds=1)
    endless.pause()
    match.run(seconds=1)
    assert (dial.get(Transform).yaw, dial.get(Transform).pitch) == pytest.approx((30, 30))
    dial.queue_free()
    match.run(seconds=0.1)
    assert not match.world.query(Tween)


def test_a_tween_refuses_what_it_cannot_do_by_name(match):
    gate = match.tree.get_node("Level/Gate")
    match.world.add(gate.entity, Door(0))
    for arguments, message in (
        (("positon", (1, 2, 3), 1), 'Did you mean "position"'),
        (("position", 1, 1), "3 numbers"),
        (("yaw", math.nan, 1), "finite"),
        (("yaw", 1, -1), "-1 seconds"),
        (("Door.open", 1, 1), "Tween a float"),
        (("Lamp.glow", 1, 1), "Lamp"),
    ):
        with pytest.raises(InputError, match=message):
            gate.create_tween().tween_property(gate, *arguments)


def write_mill(path, extras=None, rise=((0, 1, 0), (0, 3, 0))):
    """A floor, and a bar that animations turn, lift and lengthen. The numbers are glTF's, Y up."""
    arrays = [
        unit_box().vertices.astype("f4"),
        unit_box().faces.astype("u4").reshape(-1, 1),
        np.array([[0], [1]], "f4"),
        np.array([(0, 0, 0, 1), (0, HALF, 0, HALF)], "f4"),
        np.array(rise, "f4"),
        np.array([(0, 0, 0), (2, 0.2, 0.2), (0, 0, 0), (0, 0, 0), (4, 0.2, 0.2), (0, 0, 0)], "f4"),
    ]
    starts, data = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist(), b"".join(map(bytes, arrays))
    clips = ("Turn", "rotation", "LINEAR"), ("Rise", "translation", "STEP"), ("Grow", "scale", "CUBICSPLINE")
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [
            {"name": "Floor", "mesh": 0, "translation": [0, -0.2, 0], "scale": [9, 0.2, 9]},
            {
                "name": "Bar",
                "mesh": 0,
                "translation": [0, 1, 0],
                "scale": [2, 0.2, 0.2],
                "extras": extras or {},
            },
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": at, "byteLength": a.nbytes}
            for at, a in zip(starts, arrays, strict=False)
        ],
        "accessors": [
            {
                "bufferView": view,
                "componentType": 5126 if array.dtype.kind == "f" else 5125,
                "count": len(array),
                "type": f"VEC{array.shape[1]}".replace("VEC1", "SCALAR"),
            }
            for view, array in enumerate(arrays)
        ],
        "animations": [
            {
                "name": name,
                "samplers": [{"input": 2, "output": output, "interpolation": how}],
                "channels": [{"sampler": 0, "target": {"node": 1, "path": target}}],
            }
            for output, (name, target, how) in enumerate(clips, 3)
        ],
    }
    path.write_text(json.dumps(document))
    return path


def test_a_files_animations_move_its_meshes_and_rewind_exactly(match, yard, tmp_path):
    top, _, bar = match.tree.instantiate(load_scene(write_mill(tmp_path / "mill.gltf")))
    top.move_to((0, 8, 0))
    player, transform, finished = top.get(AnimationPlayer), bar.get(Transform), []
    match.connect(AnimationFinished, finished.append)
    player.play()
    match.run(seconds=0.3)
    assert (transform.yaw, transform.position[2], transform.scale[0]) == pytest.approx((27, 1, 2.432))
    twin = Match.restore(json.loads(json.dumps(match.save())), yard)
    match.run(seconds=1), twin.run(seconds=1)
    assert twin.save() == match.save() and len(finished) == 1 and not player.is_playing()
    assert match.level.physics.ray((0, 11.5, 9), (0, 11.5, 0), Layer.SHOTS).point[2] == pytest.approx(3.2)
    player.play_backwards("turn")
    match.run(seconds=0.5)
    assert (transform.yaw, transform.position[2]) == pytest.approx((45, 3))
    player.stop()
    match.step()
    assert transform.yaw == pytest.approx(0)


def test_a_level_starts_its_own_animation_with_no_python(tmp_path):
    markup = {"AnimationPlayer.autoplay": "Turn", "AnimationPlayer.loop": True}
    level = build_level(import_scene(write_mill(tmp_path / "mill.gltf", markup), scale=2))
    match = Match(level, EMPTY)
    match.run(seconds=1.5)
    assert match.tree.get_node("Level/Bar").get(Transform).yaw == pytest.approx(45)
    assert not any("animated" in problem.message for problem in level.problems)
    match.tree.get_node("Level").get(AnimationPlayer).play("Rise")
    match.run(seconds=1)
    assert match.tree.get_node("Level/Bar").global_position == pytest.approx((0, 0, 6))


def test_a_missing_animation_gives_one_message_and_the_match_goes_on(match, tmp_path):
    top = match.tree.instantiate(load_scene(write_mill(tmp_path / "mill.gltf")))[0]
    top.get(AnimationPlayer).play("Trun", loop=True)
    with pytest.warns(UserWarning, match='"mill" has no animation "Trun". Did you mean "Turn"') as said:
        match.run(seconds=0.5)
    assert len(said) == 1 and not top.get(AnimationPlayer).is_playing()


def test_a_broken_animation_gives_one_message_and_the_others_play(match, tmp_path):
    with pytest.warns(UserWarning, match='mill.gltf: The animation "Rise" is broken') as said:
        scene = load_scene(write_mill(tmp_path / "mill.gltf", rise=((0, 1, 0), (0, math.nan, 0))))
    top, _, bar = match.tree.instantiate(scene)
    top.get(AnimationPlayer).play()
    match.run(seconds=1)
    assert len(said) == 1 and (bar.get(Transform).yaw, bar.global_position[2]) == pytest.approx((90, 1))


def test_so_does_one_whose_keys_cannot_be_read(tmp_path):
    file = write_mill(tmp_path / "mill.gltf")
    document = json.loads(file.read_text())
    rise = next(animation for animation in document["animations"] if animation["name"] == "Rise")
    document["accessors"][rise["samplers"][0]["output"]]["count"] = 10_000
    file.write_text(json.dumps(document))
    assert sum('"Rise" is broken' in problem.message for problem in import_scene(file).problems) == 1
