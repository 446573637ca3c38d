"""The loops over bodies, weapons and rows each agree with the same rule in plain NumPy."""

import numpy as np
import pytest

from defilade.engine import kernels
from defilade.engine.upright_box import UprightBox

ROWS = 300


@pytest.fixture(params=range(4))
def chance(request):
    return np.random.default_rng(request.param)


def flags(chance, count, share=0.7):
    return chance.random((count, ROWS)) < share


def numbers(chance, count):
    """Few enough that some are equal."""
    return chance.integers(-8, 9, (count, ROWS)) / 4


def rows(mask):
    return mask.nonzero()[0].tolist()


def test_rows_are_picked_out(chance):
    (flag,), (values,), whole = flags(chance, 1), numbers(chance, 1), chance.integers(-1, 2, ROWS)
    assert kernels.rows_flagged(flag) == rows(flag)
    assert kernels.rows_unlike(whole, -1) == rows(whole != -1)
    assert kernels.rows_within(values, -np.inf, 0.5, flag, False) == rows((values <= 0.5) & ~flag)
    assert kernels.rows_within(values, 1.0, 1.0, flag, True) == rows((values == 1) & flag)


def test_the_planted_and_the_frozen_have_no_pace(chance):
    (frozen,), (until, wished, pace) = flags(chance, 1, 0.2), numbers(chance, 3)
    kernels.set_paces(0.5, until, frozen, wished, pace)
    assert (pace == wished * ((until < 0.5) & ~frozen)).all()


def test_moves_veer(chance):
    (steered, grounded, free, jump), (veer,) = flags(chance, 4), numbers(chance, 1) * 40
    move, jumped = chance.normal(0, 1, (ROWS, 2)), jump & free
    expected = move @ (1, 1j) * np.exp(1j * np.radians(veer * (steered & grounded))) * free
    kernels.veer_moves(veer, steered, ~grounded, ~free, move, jump)
    np.testing.assert_allclose(move @ (1, 1j), expected, atol=1e-12)
    assert (jump == jumped).all()


def test_bodies_face_their_looks_from_the_height_of_their_stance(chance):
    (alive, controlled, legs, crouched), (yaw, pitch, eyes) = flags(chance, 4), numbers(chance, 3)
    look, heights = chance.normal(0, 90, (ROWS, 2)), chance.random((3, 2))
    shape, turning = chance.integers(0, 3, ROWS), alive & controlled
    expected = [
        np.where(turning, look[:, 0], yaw),
        np.where(turning, look[:, 1].clip(-89, 89), pitch),
        np.where(legs, heights[shape, crouched * 1], eyes),
    ]
    kernels.face_looks(89.0, alive, controlled, look, yaw, pitch)
    kernels.set_eye_heights(heights, legs, shape, crouched, eyes)
    np.testing.assert_array_equal([yaw, pitch, eyes], expected)
    with pytest.raises(IndexError):
        kernels.set_eye_heights(heights, legs, shape + 1, crouched, eyes)


def test_bodies_heal_and_calm_down(chance):
    (alive, mends), (hurt_at, maximum, health, nerves) = flags(chance, 2), numbers(chance, 4)
    healing = alive & mends & (hurt_at <= 1) & (health < maximum)
    expected = np.where(healing, np.minimum(health + 0.6, maximum), health), np.maximum(nerves - 0.3, 0)
    kernels.heal(0.6, 1.0, alive, mends, hurt_at, maximum, health)
    kernels.drain(0.3, nerves)
    np.testing.assert_array_equal([health, nerves], expected)


def test_bodies_near_boxes_are_found(chance):
    feet, turns = chance.normal(0, (8, 8, 2), (ROWS, 3)), chance.uniform(0, 7, 4)
    boxes = [UprightBox(*chance.normal(0, 5, 2), np.cos(a), np.sin(a), 2, 0.2, a - 3, a) for a in turns]
    near = [any(b.gap_to(at) <= 4 and abs(at[2] - b.bottom) <= 1.5 for b in boxes) for at in feet]
    assert kernels.rows_near_boxes(feet, np.array(boxes), 4.0, 1.5) == rows(np.array(near)) != []


def test_triggers_are_released_and_the_ready_are_found(chance):
    (alive, aiming, engaged, free, fire), (next_pull, ready_at) = flags(chance, 5), numbers(chance, 2)
    loaded, held = chance.integers(0, 4, ROWS), fire & ~aiming & free
    ready = kernels.release_triggers(1.0, alive, aiming, engaged, next_pull, ready_at, loaded, ~free, fire)
    assert ready == rows(alive & aiming & engaged & (next_pull <= 1) & (ready_at <= 1) & (loaded > 0))
    assert (fire == held).all()


def test_recoil_fades_and_busy_weapons_are_found(chance):
    (reloading, fire, reload), (ready_at,) = flags(chance, 3, 0.2), numbers(chance, 1)
    weapon, recoil = chance.choice([-1, -1, -1, 0, 1], ROWS), chance.normal(0, 1, (ROWS, 2))
    faded = recoil * 0.9
    busy = kernels.settle_weapons(0.9, 1.0, -1, ready_at, reloading, fire, reload, weapon, recoil)
    assert busy == rows(reload | (weapon != -1) | ((ready_at <= 1) & (reloading | fire)))
    assert (recoil == faded).all()


def entries(start, way, middle, radius, bottom, top):
    """Where a line enters each upright cylinder."""
    to_middle, level = middle[:, :2] - start[:2], way[:2] @ way[:2]
    nearest = to_middle @ way[:2] / level
    inside = radius**2 - ((nearest[:, None] * way[:2] - to_middle) ** 2).sum(axis=1)
    half, (low, high) = np.sqrt(inside.clip(0) / level), np.sort(([bottom, top] - start[2]) / way[2], axis=0)
    enters = np.maximum(nearest - half, low).clip(0)
    return np.where((inside >= 0) & (enters <= np.minimum(nearest + half, high)), enters, np.inf)


def test_lines_meet_the_bodies_along_them(chance):
    feet, (alive,) = chance.normal(0, (5, 5, 0.5), (ROWS, 3)), flags(chance, 1)
    eye_height, shape = chance.uniform(1, 1.7, ROWS), chance.integers(0, 2, ROWS)
    sizes, ways = (
        np.array([(0.3, 0.15, 0.28, 0.15), (0.5, 0.3, 0.4, 0.2)]),
        chance.normal(0, (9, 9, 1), (20, 3)),
    )
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    lines = np.column_stack(
        [chance.normal((0, 0, 1.3), (4, 4, 0.3), (20, 3)), ways, chance.uniform(1, 12, 20)]
    )
    found = kernels.bodies_along(lines, 1.5, sizes, alive, feet, eye_height, shape)
    (torso, head, head_height, crown), eyes = sizes[shape].T, feet + eye_height[:, None] * (0, 0, 1)
    neck = eyes[:, 2] + crown - head_height
    for line, near in zip(lines, found, strict=True):
        start, way, length = line[:3], line[3:6], line[6]
        flat = (feet - start) @ (1, 1j, 0) / np.exp(1j * np.arctan2(way[1], way[0]))
        along = (eyes - start) @ way
        expected = np.column_stack(
            [
                np.arange(ROWS),
                entries(start, way, feet, torso, feet[:, 2], neck),
                entries(start, way, feet, head, neck, neck + head_height),
                along,
                np.linalg.norm(start + along[:, None] * way - eyes, axis=1),
            ]
        )[alive & (abs(flat.imag) < 1.5) & (flat.real > -1.5) & (flat.real < length)]
        np.testing.assert_allclose(np.reshape(near, (-1, 5)), expected, atol=1e-9)
    assert np.isfinite(np.concatenate([near for near in found if near])[:, 1:3]).any(axis=0).all()
    with pytest.raises(IndexError):
        kernels.bodies_along(lines, 1.5, sizes, alive, feet, eye_height, shape + 2)


def test_columns_are_put_side_by_side_as_they_are_at_each_copy(chance):
    points = chance.normal(0, 1, (ROWS, 3))
    columns = [*points.T, *flags(chance, 2), chance.integers(-9, 9, ROWS), points[::-1, 0]]
    together, values = kernels.SideBySide(columns), np.empty((ROWS, len(columns)))
    points += 1
    together.copy_to(values)
    assert (values == np.column_stack(columns)).all()
    for wrong in (np.empty((ROWS + 1, len(columns))), np.empty((ROWS, 2))):
        with pytest.raises(ValueError, match="column"):
            together.copy_to(wrong)
    with pytest.raises(ValueError, match="64 bits"):
        kernels.SideBySide([np.zeros(ROWS, np.float32)])
