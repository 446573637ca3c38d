"""Rigged characters, judged by where their vertices end up and by pictures."""

import numpy as np
import pytest
from panda3d.core import NodePath

from defilade.engine import InputError
from defilade.engine.level import load_level
from defilade.systems import Match, Settings
from defilade.systems.recording import Timeline
from defilade.tools.testing import Scenario
from defilade.tools.viewer.app import Viewer
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.characters.cast import Cast, model_problems
from defilade.tools.viewer.characters.naming import guess_animation
from defilade.tools.viewer.moment import Moments

CLOSE = Camera(target=(0, 0, 1), distance=8)


@pytest.fixture(scope="module")
def level(yard_file):
    return load_level(yard_file)


class Actor:
    """One body at the origin, facing +Y, whose kind has that model."""

    def __init__(self, level, model, **kind):
        settings = {f"kinds.rifleman.{key}": value for key, value in {"model": model, **kind}.items()}
        self.scenario = Scenario(level, settings, record=False)
        self.bot = self.scenario.spawn("red", at=(0, 0, 0), facing=0, kind="rifleman")
        self.timeline, self.warnings = Timeline.live(self.scenario.match), []
        self.timeline.take_over(self.bot.id)
        self.cast = Cast(self.warnings.append)

    def play(self, seconds, **controls):
        """Returns the corners of the box round its skin, from its feet; None if it is a plain figure."""
        for _ in range(round(seconds * 30)):
            self.timeline.step({"move": (0, 0), "crouch": False} | controls)
        moment = Moments().at(self.timeline, 1.0, 0)
        root, _ = self.cast.draw(moment.stances, moment, CLOSE, self.timeline.settings)
        self.has_gun = not root.find("**/gun").is_empty()
        root.find_all_matches("**/gun").detach()
        bounds = NodePath(root).get_tight_bounds()
        return bounds and np.array(bounds) - self.bot.position


def test_a_model_is_as_tall_as_its_body_and_aims_the_way_it_faces(level, rig):
    actor = Actor(level, rig(), body="light")
    low, high = actor.play(0.2)
    assert (low[2], high[2]) == pytest.approx((0, 1.7), abs=0.02)
    assert high[1] > 0.5 > -low[1]
    assert actor.has_gun
    low, high = actor.play(0.2, look=(90, 0))
    assert -low[0] > 0.5 > high[0]
    assert actor.play(0.2, look=(90, 55))[1, 2] > 1.72
    assert actor.warnings == []


def test_an_unarmed_one_keeps_its_arms_down(level, rig):
    actor = Actor(level, rig(), weapon="none")
    assert actor.play(0.2)[1, 1] < 0.25
    assert not actor.has_gun


@pytest.mark.parametrize(("move", "along"), [((0, 1), 1), ((0, -1), 1), ((-1, 0), 0), ((0, 0.4), 1)])
def test_one_run_serves_every_way_and_pace_without_leaving_the_body(level, rig, move, along):
    actor = Actor(level, rig(), weapon="none")
    actor.play(0.3, move=move)
    boxes = np.array([actor.play(0.1, move=move) for _ in range(6)])
    strides = np.ptp(boxes, axis=1)[:, :2].max(axis=0)
    assert strides[along] > 1.1 > 0.7 > strides[1 - along]
    assert np.abs(boxes.mean(axis=1)[:, :2]).max() < 0.3


@pytest.mark.parametrize("clips", [{}, {"Idle": {"Head": (0, 4, 0)}}])
def test_it_crouches_and_falls_with_no_animation_for_either(level, rig, clips):
    actor = Actor(level, rig(clips=clips))
    low, high = actor.play(0.4, crouch=True)
    assert (low[2], high[2]) == pytest.approx((0, 1.1), abs=0.05)
    actor.scenario.match.hurt(actor.bot, 1000)
    assert actor.play(1.2)[1, 2] < 0.5


def test_a_death_plays_once_and_rewinds(level, rig):
    actor = Actor(level, rig())
    standing, tick = actor.play(0.2), actor.timeline.tick
    actor.scenario.match.hurt(actor.bot, 1000)
    lying = actor.play(1.2)
    assert np.ptp(lying, axis=0)[1] > 1.7
    assert actor.play(0.6) == pytest.approx(lying, abs=0.02)
    actor.timeline.seek(tick)
    assert actor.play(0) == pytest.approx(standing)


@pytest.mark.parametrize(("role", "control"), [("reload", {"reload": True}), ("throw", {"throw": 0.5})])
def test_an_animation_that_is_named_plays_for_its_action(level, rig, role, control):
    tops = []
    for animations in ({role: "take 001"}, {}):
        actor = Actor(level, rig(), animations=animations)
        actor.play(0.1, fire=True)
        actor.timeline.step(control | {"fire": False})
        tops.append(actor.play(0.5)[1, 2])
    assert tops[0] > 1.95 > tops[1]


def drop_keys(document):
    document["accessors"][document["animations"][1]["samplers"][0]["output"]]["count"] = 1


@pytest.mark.parametrize(
    ("kind", "edit", "words", "is_drawn"),
    [
        ({"model": "nobody.glb"}, None, "nobody.glb: does not exist", False),
        ({"model": __file__}, None, "is not a glTF file", False),
        ({}, lambda document: document["skins"][0]["joints"].pop(), "bone index out of range", False),
        ({}, lambda document: document["nodes"][-1].update(scale=[0, 0, 0]), "has no height", False),
        ({"hidden_meshes": ["body"]}, None, "no mesh left", False),
        ({"animations.die": "Armature|Dyeing"}, None, 'Did you mean "Armature|Dying"', True),
        ({"weapon_mesh": "Bow"}, None, 'no mesh "Bow"', True),
        ({}, drop_keys, '"Armature|Rifle Run" is left out', True),
    ],
)
def test_a_fault_gives_one_message_and_the_match_goes_on(level, rig, kind, edit, words, is_drawn):
    actor = Actor(level, **{"model": rig(edit=edit) if edit else rig()} | kind)
    actor.play(0.1)
    assert (actor.play(0.3, move=(0, 1)) is not None) == is_drawn
    [warning] = actor.warnings
    assert words in warning
    assert "\n" not in warning


def test_an_unknown_role_is_refused_by_name():
    with pytest.raises(InputError, match=r"kinds\.scout\.animations.*reload"):
        Settings().with_values({"kinds.scout.animations.relaod": "Reload"})


def test_a_crowd_is_left_to_plain_figures(level, rig):
    match = Match(level, {"kinds.rifleman.model": rig(), "red.bots": 30, "blue.bots": 30})
    moment = Moments().at(Timeline.live(match), 1.0, 0)
    root, plain = Cast(print).draw(moment.stances, moment, Camera(distance=30), match.settings)
    assert (root.get_num_children(), len(plain)) == (40, 20)


def test_teams_wear_their_colours_and_a_recording_looks_the_same(level, rig, tmp_path, monkeypatch):
    rig()
    (tmp_path / "game.toml").write_text(
        "[kinds.rifleman]\nmodel = '.\\soldier.gltf'\nanimations.use = 'Take 001'"
    )
    monkeypatch.chdir(tmp_path.parent)
    settings = Settings().with_file(f"{tmp_path.name}/game.toml").with_values({"red.bots": 1, "blue.bots": 1})
    timeline = Timeline.live(Match(level, settings))
    for _ in range(20):
        timeline.step()
    timeline.save(tmp_path / "match.dfr")
    pictures = []
    with Viewer(timeline, size=(200, 200), visible=False, quality="fast") as viewer:
        session = viewer.session
        viewer.window.base.pixel2d.hide()
        session.playback.paused, session.overlays = True, set()
        for shown in (timeline, Timeline.open(tmp_path / "match.dfr")):
            session.replace(shown)
            session.seek(15)
            for position in shown.frame().position:
                session.camera.target, session.camera.distance = (*position[:2], 1.0), 3.0
                session.camera.yaw, session.camera.pitch = 90, 0
                pictures.append(viewer.pixels().astype(int))
        assert not session.notices.news
        assert session.timeline.match_now(), session.timeline.notice
    for live, recorded, channel in zip(pictures[:2], pictures[2:], (0, 2), strict=True):
        assert np.abs(live - recorded).mean() < 0.1
        assert live[65:85, 96:104].mean(axis=(0, 1)).argmax() == channel  # its shirt
        assert live[35:45, 97:103].mean(axis=(0, 1)).argmax() == 1  # its head keeps its own green


@pytest.mark.parametrize(
    ("role", "names"),
    [
        ("idle", ["Idle", "2H_Melee_Idle", "Jump_Idle", "Sit_Floor_Idle", "Idle_Gun"]),
        ("run", ["Running_A", "Running_Strafe_Left", "Run_Back", "RunShoot"]),
        ("run", ["Standing Run Forward", "Run To Stop"]),
        ("strafe_left", ["CharacterArmature|Run_Left", "CharacterArmature|Run_Right", "Dodge_Left"]),
        ("aim", ["2H_Ranged_Aiming", "1H_Ranged_Aiming", "Aim_Crouch"]),
        ("crouch_walk", ["Crouch_Fwd_Loop", "Crouch_Idle_Loop", "Walk_Loop"]),
        ("shoot", ["firingRifle", "Spellcast_Shoot"]),
        ("die", ["Death_A", "Death_A_Pose"]),
    ],
)
def test_an_animation_is_guessed_from_its_name(role, names):
    assert guess_animation(role, sorted(names)) == names[0]
    assert guess_animation("climb", names) is None


def test_a_model_of_another_machine_is_found_beside_the_level(rig, tmp_path):
    rig()
    for name in ("soldier.gltf", "/home/else/soldier.gltf", r"C:\Game\soldier.gltf"):
        settings = Settings().with_values({"kinds.rifleman.model": name})
        assert model_problems(settings, [tmp_path / "level.glb"]) == []
        assert "does not exist" in model_problems(settings, [])[0].message


def test_a_bot_that_changes_its_kind_changes_its_model(level, rig):
    actor = Actor(level, rig())
    assert actor.play(0.1) is not None
    actor.bot.soldier.kind = "marksman"
    assert actor.play(0.1) is None
