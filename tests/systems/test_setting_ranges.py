"""Any value inside a setting's range plays, or is refused with a message."""

import dataclasses
import itertools
import json
import random
import typing
from contextlib import suppress

import pytest

from defilade.engine.errors import DefiladeError, UnplayableLevel
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level, load_level
from defilade.levels import find_level
from defilade.systems import Match, Settings
from defilade.systems.match import match as match_module
from defilade.systems.modes.catalogue import MODES

FIELDED = ("soldier", "rifle", "rifleman", "normal")
BAKED = ("bake.", "tactical.", "bodies.")
# At their least, these start a round on every tick, which is slow and shows nothing of the others.
CLOCKS = ("mission.time", "mission.patience", "assault.time", "bomb.time")


def ends_of(hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated:
        return [arguments[1].least, arguments[1].most]
    return list(itertools.product(*map(ends_of, arguments))) if origin is tuple else []


def ranged(group, prefix=""):
    for name, hint in typing.get_type_hints(type(group), include_extras=True).items():
        value = getattr(group, name)
        if isinstance(value, dict):
            for entry in (entry for entry in FIELDED if entry in value):
                yield from ranged(value[entry], f"{prefix}{name}.{entry}.")
        elif dataclasses.is_dataclass(value):
            yield from ranged(value, f"{prefix}{name}.")
        elif ends := ends_of(hint):
            yield prefix + name, ends


ENDS = dict(ranged(Settings()))
OF_PLAY = [key for key in ENDS if not key.startswith((*BAKED, *CLOCKS)) and not key.endswith(".bots")]


@pytest.fixture(scope="module")
def courtyard():
    return load_level(find_level("courtyard"))


def play(level, values, seconds):
    match = Match(level, {"red.bots": 3, "blue.bots": 2} | values)
    ticks = sum(1 for _ in itertools.islice(match.play(seconds), round(30 * seconds)))
    json.dumps([match.result(), *match.records()], allow_nan=False)
    return ticks


@pytest.mark.parametrize(
    "seed", [*range(5), *(pytest.param(n, marks=pytest.mark.slow) for n in range(5, 30))]
)
def test_a_match_plays_with_many_settings_at_their_ends(courtyard, seed):
    draw = random.Random(seed)
    values = {key: draw.choice(ENDS[key]) for key in draw.sample(OF_PLAY, len(OF_PLAY) // 4)}
    mode = list(MODES)[seed % len(MODES)]
    assert play(courtyard, values | {"seed": seed, "mode": mode, "spawn": "scattered"}, 6) >= 60


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_level_is_baked_or_refused_with_settings_at_their_ends(seed):
    draw = random.Random(seed)
    values = {key: draw.choice(ENDS[key]) for key in draw.sample([k for k in ENDS if k.startswith(BAKED)], 5)}
    scene = Sketch().floor(8, 8).box("Wall", (0, 0), (3, 0.5, 1.1)).scene()
    with suppress(DefiladeError):
        assert play(build_level(scene, Settings().with_values(values).for_level(), cache=False), values, 1)


@pytest.mark.parametrize(
    "values",
    [
        {"squad.ring_radius": 1e6, "habits.swing_reach": 1e6, "habits.peek_reach": 1e6, "mode": "assault"},
        {"aim.damping": 5, "aim.calm_haste": 1e6},
    ],
)
def test_ends_that_leave_the_world_or_overflow(courtyard, values):
    assert play(courtyard, values | {"spawn": "scattered"}, 12) == 360


@pytest.mark.parametrize("mode", ["deathmatch", "assault"])
def test_too_many_bots_are_refused_before_any_is_made(courtyard, monkeypatch, mode):
    monkeypatch.delattr(match_module, "enlist")
    with pytest.raises(UnplayableLevel, match="no room for 1,200 bots"):
        Match(courtyard, {"mode": mode, "red.bots": 600, "blue.bots": 600})
