import pickle

import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Match

YARD = Sketch().floor(24, 24).box("Crate", (0, 0), (1.5, 1.5, 1.5), surface="crate")


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_level_pickles_with_its_bake_and_plays_the_same(monkeypatch, is_changed):
    level = build_level(YARD.scene(), cache=False)
    level = level.changed({level.props[0]: (5, 3, 0)}) if is_changed else level
    monkeypatch.setattr("defilade.engine.level.loading._bake", None)
    copy = pickle.loads(pickle.dumps(level))
    assert (copy.cover.position == level.cover.position).all() and copy.physics.props == level.physics.props
    ours, theirs = Match(level), Match(copy)
    assert [ours.records() for _ in ours.play(2)] == [theirs.records() for _ in theirs.play(2)]


def test_so_does_one_with_no_floor():
    level = build_level(Sketch().box("Post", (0, 0), (0.1, 0.1, 2)).scene(), needs_floor=False)
    assert not pickle.loads(pickle.dumps(level)).has_floor
