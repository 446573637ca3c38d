import numpy as np
import pytest
from scipy.spatial import cKDTree

from defilade.engine.importing import Sketch
from defilade.engine.physics import Layer
from defilade.engine.tactical import FireSide

UP = np.array([0.0, 0.0, 1.0])


def yard():
    return Sketch().floor(20, 20)


def facing_north(cover):
    """From west to east."""
    spots = np.flatnonzero(cover.normal[:, 1] > 0.9)
    return spots[cover.position[spots, 0].argsort()]


def can_fire(cover, side):
    return ~np.isnan(cover.fire[:, side, 0])


def test_spots_hide_a_body_from_a_threat_in_front(town):
    cover = town.cover
    assert 50 < cover.high.sum() < len(cover) - 20
    assert town.navmesh.nearest_many(cover.position, 0.01, 0.05)[1].all()
    assert (cover.cell == town.tactical.cells_at(cover.position)).all()
    threats = cover.position + 15 * np.pad(cover.normal, ((0, 0), (0, 1))) + 1.65 * UP
    walls = cover.gap < 1
    for height in (0.95, 0.665):
        assert town.physics.blocked(threats, cover.position + height * UP, Layer.SIGHT)[walls].mean() > 0.98
    for height in (1.65, 1.155):
        assert town.physics.blocked(threats, cover.position + height * UP, Layer.SHOTS)[cover.high].all()
    assert cKDTree(cover.position).query(cover.position, k=2)[0][:, 1].min() >= 0.7


def test_places_to_fire_from_are_a_short_straight_walk_to_the_right_side(town):
    cover = town.cover
    for side, sign in ((FireSide.LEFT, 1), (FireSide.RIGHT, -1)):
        has = can_fire(cover, side)
        steps, normal = (cover.fire[:, side] - cover.position)[has], cover.normal[has]
        assert has.sum() > 30
        assert (town.navmesh.raycast_many(cover.position[has], cover.fire[has, side]) == 1).all()
        aside = sign * (normal[:, 0] * steps[:, 1] - normal[:, 1] * steps[:, 0])
        assert ((aside > 0.4) & (aside < 2)).all()
    assert not can_fire(cover, FireSide.OVER)[cover.high].any()


@pytest.mark.parametrize(("height", "kind"), [(0.7, None), (1.0, "low"), (1.4, "low"), (2.2, "high")])
def test_a_walls_height_decides_its_spots(bake, height, kind):
    level = bake(yard().box("Wall", (0, 0, 0), (9, 0.4, height)))
    cover, spots = level.cover, facing_north(level.cover)
    if kind is None:
        assert len(cover) == 0
        return
    x, y, _ = cover.position[spots].T
    assert (cover.high[spots] == (kind == "high")).all()
    assert (can_fire(cover, FireSide.OVER)[spots] == (kind == "low")).all()
    assert y == pytest.approx(-0.65, abs=0.15)
    assert 1 <= np.diff(x).mean() <= 1.6
    assert x[[0, -1]] == pytest.approx((-3.9, 3.9), abs=0.3)
    assert cover.fire[spots[0], FireSide.LEFT, 0] < -4.7
    assert cover.fire[spots[-1], FireSide.RIGHT, 0] > 4.7
    assert np.isnan(cover.fire[spots[len(spots) // 2], 1:]).all()


def test_a_blunt_corner_has_a_place_to_fire_from(bake):
    sketch = Sketch().floor(30, 30).box("Wall", (-4, 0.2, 0), (8, 0.4, 3))
    level = bake(sketch.box("Slant", (2.69, 2.97, 0), (8, 0.4, 3), yaw=45))
    corner = facing_north(level.cover)[-1]
    assert level.cover.fire[corner, FireSide.RIGHT, 0] > 0.2


@pytest.mark.parametrize("solid", [True, False])
@pytest.mark.parametrize(
    ("material", "weight"),
    [
        ({}, 1),
        ({"protection": 0.0}, 0.2),
        ({"protection": 0.5, "concealment": 0.5}, 0.55),
        ({"concealment": 0.0}, 1),
        ({"explosive": True}, 0.05),
    ],
)
def test_the_material_gives_the_weight(bake, material, weight, solid):
    material = {"concealment": 1.0, "protection": 1.0, **material}
    level = bake(yard().box("Thing", (0, 0, 0), (2, 2, 1.3), solid=solid, **material))
    cover = level.cover
    assert len(facing_north(cover)) >= 1
    assert cover.weight == pytest.approx(weight)
    assert cover.protection == pytest.approx(material["protection"])
    assert (cover.node == level.imported.parts[1].node).all()
    assert np.abs(cover.position[:, :2]).max(axis=1) == pytest.approx(1.42, abs=0.15)


@pytest.mark.parametrize("yaw", [0, 20, 45])
def test_something_no_wider_than_a_body_is_cover(bake, yaw):
    assert len(bake(yard().box("Barrel", (0.3, 0.2, 0), (0.62, 0.62, 1.1), yaw=yaw)).cover) >= 3
    assert len(bake(yard().box("Post", (0.3, 0.2, 0), (0.3, 0.3, 3), yaw=yaw)).cover) == 0


def test_a_crest_is_cover(bake):
    sketch = yard().ramp("South", (0, -2, 0), (12, 4, 1.5)).ramp("North", (0, 2, 0), (12, 4, 1.5), yaw=180)
    level = bake(sketch)
    spots = facing_north(level.cover)
    feet = level.cover.position[spots]
    assert len(spots) >= 5
    assert level.physics.blocked((0, 9, 1.65), feet + 0.95 * UP, Layer.SIGHT).all()
    assert not level.physics.blocked(feet + np.array([0, 9, 1.65]), feet + 1.65 * UP, Layer.SIGHT).any()


def test_the_wall_round_a_level_is_no_cover(bake):
    assert len(facing_north(bake(yard().box("Edge", (0, 10, 0), (20, 0.5, 4))).cover)) == 0


def test_a_marker_adds_a_spot_where_geometry_gives_none(bake):
    cover = bake(yard().marker("cover", (3, 4, 0), yaw=90, weight=0.6)).cover
    assert cover.position == pytest.approx(np.array([[3, 4, 0]]), abs=0.01)
    assert cover.normal == pytest.approx(np.array([[-1, 0]]))
    assert (cover.weight.tolist(), cover.marked.tolist()) == ([0.6], [True])


def test_a_marker_overrides_the_spots_on_its_own_side(bake):
    cover = bake(
        yard().box("Wall", (0, 0, 0), (10, 0.1, 1.2)).marker("cover", (0, -0.5, 0), weight=0.3)
    ).cover
    near = (np.linalg.norm(cover.position - (0, -0.5, 0), axis=1) <= 1.5) & (cover.position[:, 1] < 0)
    assert (cover.weight == np.where(near, 0.3, 1)).all()
    assert cover.normal[cover.marked] == pytest.approx(np.array([[0, 1]]), abs=1e-3)


def test_weight_zero_on_an_obstacle_bans_every_side(bake):
    sketch = yard().box("Crate", (0, 0, 0), (1.4, 1.4, 1.2)).box("Other", (6, 0, 0), (1.4, 1.4, 1.2))
    cover = bake(sketch.marker("cover", (0, 0, 0.6), weight=0)).cover
    assert len(cover.near((0, 0, 0), 3)) == 0
    assert len(cover.near((6, 0, 0), 3)) >= 4
