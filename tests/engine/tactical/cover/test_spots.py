import numpy as np
import pytest

from defilade.engine.importing import Sketch


@pytest.fixture(scope="module")
def level(bake):
    sketch = Sketch().floor(24, 24).box("Cart", (0, 0, 0), (3, 2, 1.6), movable=True, destructible=True)
    return bake(sketch.box("Wall", (0, 7, 0), (10, 0.4, 2.5)))


def test_near_finds_the_active_spots_in_order(level):
    cover = level.cover
    expected = np.flatnonzero(np.linalg.norm(cover.position - (1, 3, 0), axis=1) <= 4)
    assert 0 < len(expected) < len(cover)
    assert cover.near((1, 3, 0), 4).tolist() == expected.tolist()


def test_a_destroyed_prop_takes_only_its_own_spots(level):
    (cart,) = level.props
    for cover in (level.changed({cart: None}).cover, level.cover.shifted({cart: None})):
        assert (cover.active == (level.cover.node != cart)).all()
        assert len(cover.near((0, 0, 0), 3)) == 0
    assert level.cover.active.all()


def test_spots_move_with_their_prop(level):
    (cart,) = level.props
    offset = (4.0, -3.0, 0.0)
    moves = np.outer(level.cover.node == cart, offset)
    changed = level.changed({cart: offset})
    for cover in (changed.cover, level.cover.shifted({cart: offset})):
        assert cover.active.all()
        assert cover.position == pytest.approx(level.cover.position + moves, abs=0.15)
        assert np.nanmax(np.abs(cover.fire - level.cover.fire - moves[:, None])) < 0.5
        assert len(cover.near(offset, 3)) == (cover.node == cart).sum()
    assert (changed.cover.cell == changed.tactical.cells_at(changed.cover.position)).all()


def test_shifting_counts_from_the_level_as_built(level):
    (cart,) = level.props
    baked = level.changed({cart: (4.0, -3.0, 0.0)}).cover
    for props in ({cart: (5.0, -3.0, 0.0)}, {}):
        assert baked.shifted(props).position == pytest.approx(level.cover.shifted(props).position, abs=0.15)


def test_a_prop_pushed_against_a_wall_buries_the_spots_between_them(level):
    (cart,) = level.props
    cover = level.changed({cart: (0.0, 5.7, 0.0)}).cover
    x, y, _ = cover.position.T
    between = (abs(x) < 1.5) & (y > 5) & (y < 7.3)
    assert set(cover.node[between].tolist()) == set(cover.node.tolist())
    assert not cover.active[between].any()
    assert cover.active[(abs(x) > 3) | (y < 4.5) | (y > 7.4)].all()
