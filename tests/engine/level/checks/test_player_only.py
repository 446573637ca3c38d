import numpy as np
import pytest

from defilade.engine.importing import Sketch
from defilade.engine.level import LevelSettings, build_level
from defilade.engine.level.checks import report
from defilade.engine.navigation import BakeSettings


@pytest.mark.slow
def test_a_level_is_explored_once(monkeypatch):
    scene = Sketch().floor(14, 14).box("Stage", (0, 0), (4, 4, 1)).marker("spawn", (5, 5)).scene()
    level = build_level(scene, LevelSettings(bake=BakeSettings(links=False)))
    assert not report.player_only_ground(level, 100, print).finished
    ((problem, ground),), finished = report.player_only_ground(level, 100_000, print)
    monkeypatch.delattr(report, "Comparison")
    ((kept, kept_ground),), kept_finished = report.player_only_ground(level, 100_000, print)
    assert finished and kept_finished and kept == problem and np.array_equal(ground, kept_ground)
