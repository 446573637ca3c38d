import numpy as np
import pytest

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.level import LevelSettings, build_level


def town(seed, edit=None):
    random = np.random.default_rng(seed)
    sketch = Sketch().floor(36, 30)
    for _ in range(14):
        height = random.choice([1.0, 1.25, 2.4, 3.5])
        sketch.box("Block", (*random.uniform(-14, 14, 2), 0), (*random.uniform(0.5, 6, 2), height))
    return (edit(sketch) if edit else sketch).scene()


def baked(level):
    links = level.all_links
    arrays = [links.start, links.end, links.kind, level.navmesh.keep, level.navmesh.polygons.corners]
    arrays += [*level.tactical.to_arrays().values(), *level.cover.to_arrays().values()]
    return [array.tobytes() for array in arrays]


EDITS = [
    lambda sketch: sketch.box("Crate", (9, 7, 0), (1.5, 1.5, 1.2)),
    lambda sketch: sketch.box("Wall", (-9, -3, 0), (0.4, 7, 3)),
    lambda sketch: sketch.box("Deck", (3, 9, 0), (5, 5, 1.2)),
    lambda sketch: sketch.box("Deck-navmesh", (3, 9, 0), (5, 5, 1.2)),
    lambda sketch: sketch.box("Wing", (22, 0, -1), (8, 8, 1)),
    lambda sketch: sketch.marker("bounds", (0, 0, 0), size=(24, 24, 12)),
    None,
    lambda sketch: sketch.box("Bush", (2, -3, 0), (9, 1, 2), surface="foliage"),
    lambda sketch: sketch.box("Bush", (2, -3, 0), (9, 1, 2), surface="foliage", concealment=0.3),
    lambda sketch: sketch.box("Sign", (-4, 4, 1.5), (12, 0.1, 1), yaw=30, solid=False, concealment=1),
    lambda sketch: sketch.box("Gate", (5, 5, 0), (4, 0.1, 2.2), surface="door"),
    lambda sketch: sketch.box("Gate", (5, 5, 0), (4, 0.1, 2.2), surface="door", locked=True),
]


@pytest.mark.parametrize("seed", [1, 2])
def test_each_reload_in_a_run_of_edits_equals_a_cold_bake(seed):
    level = build_level(town(seed), cache=False)
    for edit in EDITS:
        level = build_level(town(seed, edit), previous=level, cache=False)
        assert baked(level) == baked(build_level(town(seed, edit), cache=False))


def test_a_reload_for_another_body_equals_a_cold_bake():
    settings = LevelSettings(BodyShape(radius=0.5, height=2.3, jump_height=0.7))
    level = build_level(town(3), settings, previous=build_level(town(3), cache=False), cache=False)
    assert baked(level) == baked(build_level(town(3), settings, cache=False))


def test_jumps_cover_and_sightlines_are_looked_for_again_only_round_an_edit():
    first = build_level(town(1), cache=False)
    second = build_level(town(1, EDITS[0]), previous=first, cache=False)
    cold = build_level(town(1, EDITS[0]), cache=False)
    assert second.physics.rays_cast < 0.6 * cold.physics.rays_cast
