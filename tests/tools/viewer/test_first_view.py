from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.first_view import best_cut
from defilade.tools.viewer.picking import spot_at


def hall(*, roofed):
    sketch = Sketch().floor(24, 24).marker("spawn_red", (0, 0, 0))
    if roofed:
        sketch.box("Roof", (0, 0, 4), (24, 24, 0.3))
    return build_level(sketch.scene(), cache=False)


def test_only_a_roofed_level_is_cut_and_the_cut_is_under_the_roof():
    height, needed = best_cut(hall(roofed=True), Camera())
    assert needed
    assert 2 <= height < 4
    assert not best_cut(hall(roofed=False), Camera())[1]


def test_a_click_goes_through_what_has_been_cut_away():
    level, camera = hall(roofed=True), Camera("top")
    names = [node.name for node in level.imported.scene.nodes]
    assert names[spot_at(level.physics, camera, (650, 370), None).node] == "Roof"
    assert abs(spot_at(level.physics, camera, (650, 370), 3.0).point[2]) < 0.01
