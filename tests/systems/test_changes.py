"""A change through the public API takes effect or is refused by name; it never shows only after a restore."""

import json
import math

import pytest

from defilade.components import Health, Mind, Team, Vision, Weapon
from defilade.engine import InputError, UnplayableLevel
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.physics import Layer
from defilade.engine.plain_data import fields_of
from defilade.systems import Match
from defilade.systems.recording import Timeline
from defilade.systems.signals import Died

EMPTY = {"red.bots": 0, "blue.bots": 0}


@pytest.fixture(scope="module")
def yard():
    sketch = Sketch().floor(24, 50).box("Pillar", (0, 8, 0), (2, 2, 3)).marker("site_A", (0, 15))
    return build_level(sketch.marker("spawn_red", (0, -20)).marker("spawn_blue", (0, 20)).scene())


@pytest.fixture
def match(yard):
    return Match(yard, EMPTY)


def test_each_number_and_flag_of_a_bot_is_the_same_live_and_restored(yard):
    match = Match(yard, {"red.bots": 1, "blue.bots": 0})
    match.run(seconds=0.2)
    start, entity, refused = match.save(), match.bots[0].id, set()
    twin = Match.restore(start, yard)
    for held in match.world.components(entity):
        for name, value in fields_of(held).items():
            if type(value) not in (bool, int) or name in ("parent", "handed_over", "team"):
                continue
            match.load(start)
            try:
                setattr(
                    match.world.get(entity, type(held)), name, not value if type(value) is bool else value + 1
                )
                changed = match.save()
                match.run(seconds=0.1)
                assert match.bot(entity).gun
            except InputError:
                refused.add(f"{type(held).__name__}.{name}")
                continue
            twin.load(changed)
            twin.run(seconds=0.1)
            assert twin.save() == match.save(), name
    assert {"Team.index", "Body.shape", "Body.free", "Steering.costs"} <= refused


def test_a_new_kind_brings_its_gun_its_health_and_its_body(yard):
    heavy = {"bodies.big.height": 2.2, "kinds.heavy": {"weapon": "marksman", "health": 300, "body": "big"}}
    match = Match(yard, EMPTY | heavy)
    bot = match.spawn("red", (0, 0, 0))
    bot.health.current, bot.soldier.kind = 50, "heavy"
    restored = Match.restore(match.save(), yard)
    for each in (match, restored):
        each.step()
        bot = each.bots[0]
        assert bot.gun is each.settings.weapons["marksman"] and bot.body.eye_height > 2
        assert bot.health.current == pytest.approx(150, abs=1)
    bot.soldier.kind = "haevy"
    with pytest.raises(InputError, match=r'Red 1.*"haevy"'):
        restored.step()
    restored.step()


def test_a_bot_is_moved_turned_and_killed_by_its_components(match):
    bot, deaths = match.spawn("red", (0, 0, 0)), []
    match.connect(Died, deaths.append)
    bot.soldier.player = True
    bot.transform.position, bot.transform.yaw = (5, -5, 0), 70
    match.run(seconds=0.3)
    assert bot.body.free and bot.distance_to((5, -5, 0)) < 0.1 and bot.transform.yaw == 70
    bot.health.current = 0
    match.step()
    assert not bot.alive and len(deaths) == 1


def test_what_would_not_take_effect_is_refused_by_name(match):
    bot, nan = match.spawn("red", (0, 0, 0)), math.nan
    before = match.save()
    attempts = {
        "bot.kind.*soldier.kind": lambda: setattr(bot, "kind", "scout"),
        "bot.team": lambda: setattr(bot, "team", "blue"),
        "bot.health.*current": lambda: setattr(bot, "health", 5),
        "bot.position": lambda: setattr(bot, "position", (1, 1, 0)),
        "scale of Red 1": lambda: setattr(bot.transform, "scale", (2, 2, 2)),
        "Red 1.*cannot be hidden": lambda: match.tree.get_node("Red").hide(),
        "Red 1.*is a body": lambda: match.tree.node(bot.id).reparent(match.tree.get_node("Level/Pillar")),
        "Controls.look": lambda: bot.drive(look=(nan, 0)),
        "Controls.throw": lambda: bot.drive(throw=math.inf),
        "Health.current": lambda: setattr(bot.health, "current", nan),
        "Transform.position": lambda: setattr(bot.transform, "position", (0, nan, 0)),
        "Vision.range": lambda: Vision(range=nan),
        "not a point": lambda: match.spawn("red", (nan, 0, 0)),
        "yaw": lambda: match.spawn("red", (1, 0, 0), nan),
        "goal": lambda: bot.walk_to((nan, 0, 0)),
    }
    for message, attempt in attempts.items():
        with pytest.raises(InputError, match=message):
            attempt()
        assert match.save() == before, message
    match.world.add(bot.id, Team(1))
    with pytest.raises(InputError, match="another Team"):
        match.step()


def test_being_hurt_by_someone_unseen_is_noticed_and_any_damage_can_be_traced(match):
    bot, player = match.spawn("blue", (0, -10, 0), 180), match.spawn("red", (0, 0, 0), 180)
    bot.vision.range = 0
    match.take_over(player)
    match.hurt(bot, 20, by=player)
    match.run(seconds=0.6)
    assert bot.under_fire and bot.threats
    match.hurt(bot, math.inf)
    match.step()
    assert not bot.alive and json.dumps(match.records(), allow_nan=False)


@pytest.mark.parametrize("mode", ["deathmatch", "assault", "retake", "bomb", "mission"])
def test_bots_and_extras_can_be_freed_while_a_match_is_recorded(yard, mode):
    match = Match(yard, {"mode": mode, "red.bots": 2, "blue.bots": 2})
    timeline = Timeline.live(match)
    doomed = [
        match.add("Turret", "red", (3, 0, 0), Health(900), Vision(), Weapon(), Mind()),
        match.spawn("blue", (3, 6, 0), 180),
        *match.bots[:2],
    ]
    for bot in doomed:
        for _ in range(12):
            timeline.step()
        match.tree.node(bot.id).queue_free()
        timeline.step()
        assert not bot.alive and bot not in match.bots and timeline.frame().row(bot.id) is None
    timeline.seek(20)
    assert timeline.match_now().bot(doomed[1].id).name == doomed[1].name


def test_a_scene_with_no_floor_opens_with_no_bots_and_its_meshes_can_be_moved(tmp_path):
    path = Sketch().box("Wall", (0, 0), (20, 0.1, 3)).save(tmp_path / "wall.glb")
    match = Match(path)
    timeline = Timeline.live(match)
    match.tree.get_node("Level/Wall").move_to((0, 5, 0))
    for _ in range(20):
        timeline.step()
    timeline.save(tmp_path / "wall.dfr")
    opened = Timeline.open(tmp_path / "wall.dfr")
    opened.seek(20)
    for level in (match.level, opened.level_now(), Match.restore(match.save(), path).level):
        assert level.physics.ray((0, -1, 1), (0, 9, 1), Layer.SIGHT).point[1] == pytest.approx(4.95)
    assert not match.bots and "has no floor" in match.level.problems[-1].message
    with pytest.raises(InputError, match="no floor"):
        match.spawn("red")
    with pytest.raises(UnplayableLevel, match="no floor"):
        Match(path, {"mode": "retake"})
