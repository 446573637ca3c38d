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
    ((problem, ground),) = report.player_only_ground(level)
    monkeypatch.delattr(report, "Comparison")
    ((kept, kept_ground),) = report.player_only_ground(level)
    assert kept == problem and np.array_equal(ground, kept_ground)
