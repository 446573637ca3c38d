"""Each native loop agrees with the same rule in plain NumPy."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from defilade.engine.kernels import (
    bar_nodes,
    follow_marks,
    grid_steps,
    label_components,
    measure_misses,
    spread_times,
)

SHAPES = {
    "position": 3, "velocity": 3, "eye_height": 0, "lag": 0, "mark": 3, "mark_velocity": 3, "mark_time": 0,
    "lead": 0, "error": 2, "recoil": 2, "recoil_control": 0, "gains": 5, "look": 2, "last_wanted": 2,
    "turn_rate": 2,
}  # fmt: skip


def columns(seed, rows=200):
    chance = np.random.default_rng(seed)
    made = {name: chance.normal(0, 3, (rows, width) if width else rows) for name, width in SHAPES.items()}
    made["look"], made["last_wanted"] = made["look"] * 80, made["last_wanted"] * 80
    alive, aiming, free = chance.random((3, rows)) < 0.9
    return {"alive": alive, "aiming": aiming, "restrained": ~free, **made}


def short_way(degrees):
    return (degrees + 180) % 360 - 180


def followed(now, c):
    mark = c["mark"] + c["mark_velocity"] * (now - c["mark_time"] + c["lead"])[:, None]
    x, y, z = (mark - c["position"] - c["velocity"] * c["lag"][:, None]).T
    wanted = np.degrees([np.arctan2(-x, y), np.arctan2(z - c["eye_height"], np.hypot(x, y))]).T
    wanted += c["error"] - c["recoil"] * c["recoil_control"][:, None]
    miss, gains = short_way(c["look"] - wanted), c["gains"].T[:, :, None]
    turning = (c["alive"] & c["aiming"] & ~c["restrained"])[:, None]
    rate = c["turn_rate"] + gains[4] * (short_way(c["look"] - c["last_wanted"]) - miss)
    return {
        "look": np.where(turning, short_way(wanted + gains[0] * miss + gains[1] * rate), c["look"]),
        "last_wanted": np.where(turning, wanted, c["look"]),
        "turn_rate": (gains[2] * miss + gains[3] * rate) * turning,
    }


@pytest.mark.parametrize("seed", range(5))
def test_marks_are_followed_as_the_rule_says(seed):
    given = columns(seed)
    expected = followed(2.5, given)
    follow_marks(2.5, *given.values())
    for name, values in expected.items():
        np.testing.assert_allclose(given[name], values, atol=1e-7)


def measured(now, rows, c):
    names = "position eye_height lag mark mark_velocity mark_time lead error recoil recoil_control look"
    return measure_misses(now, rows, *(c[name] for name in names.split()))


@pytest.mark.parametrize("seed", range(5))
def test_misses_are_measured_as_the_rule_says(seed):
    c = columns(seed)
    eye = c["position"] + c["eye_height"][:, None] * (0, 0, 1)
    mark = c["mark"] + c["mark_velocity"] * (2.5 - c["mark_time"])[:, None]
    (x, y, z), distance = (mark - eye).T, np.linalg.norm(mark - eye, axis=1)
    wanted = np.degrees([np.arctan2(-x, y), np.arctan2(z, np.hypot(x, y))]).T + c["error"]
    yaw, pitch = (wanted - c["look"] - c["recoil"] * c["recoil_control"][:, None]).T
    slip = np.degrees(np.arctan2(np.hypot(*c["mark_velocity"].T[:2]) * (c["lag"] - c["lead"]), distance))
    rows = c["alive"].nonzero()[0].tolist()
    expected = eye, mark, distance, np.hypot(short_way(yaw), pitch), slip
    for found, values in zip(zip(*measured(2.5, rows, c), strict=True), expected, strict=True):
        np.testing.assert_allclose(found, values[rows], atol=1e-7)


def test_a_row_to_measure_must_be_one_of_the_rows():
    for row in (-1, 200):
        with pytest.raises(IndexError):
            measured(0.0, [row], columns(0))
    with pytest.raises((TypeError, RuntimeError)):
        measured(0.0, ["one"], columns(0))


def test_columns_of_another_length_or_type_are_refused():
    with pytest.raises(ValueError, match="differ in length"):
        follow_marks(0.0, *(columns(0) | {"lag": np.zeros(3)}).values())
    with pytest.raises(TypeError):
        follow_marks(0.0, *(columns(0) | {"look": np.zeros((200, 2), np.float32)}).values())


def test_a_column_that_is_read_may_be_strided_or_of_another_type():
    plain, odd = columns(0), columns(0)
    plain["lag"] = plain["lag"].round()
    odd |= {"lag": plain["lag"].astype(np.int32), "mark": np.asfortranarray(odd["mark"])}
    odd |= {"lead": odd["lead"].repeat(2)[::2]}
    follow_marks(2.5, *plain.values())
    follow_marks(2.5, *odd.values())
    assert (odd["look"] == plain["look"]).all()


def test_a_column_that_is_written_must_be_writable_contiguous_and_of_its_width():
    frozen = np.zeros((200, 2))
    frozen.flags.writeable = False
    for look in (frozen, np.zeros((200, 4))[:, ::2], np.zeros((200, 3)), np.zeros(200), None):
        with pytest.raises(TypeError):
            follow_marks(0.0, *(columns(0) | {"look": look}).values())


def random_graph(seed, nodes=60):
    chance = np.random.default_rng(seed)
    seconds = chance.uniform(0.1, 1, (nodes, nodes)) * (chance.random((nodes, nodes)) < 0.08)
    graph = csr_array(seconds)
    return seconds, (graph.indptr, graph.indices, graph.data), chance.random(nodes) < 0.15


@pytest.mark.parametrize("seed", range(5))
def test_times_spread_as_dijkstra_says_as_far_as_they_are_asked_to(seed):
    seconds, graph, barred = random_graph(seed)
    times = np.full((2, 60), np.inf)
    times[0, 3] = times[1, 7] = 0.0
    spread_times(times, np.array([3, 67]), *graph, barred, -np.inf, 0.5, 1.0)
    expected = dijkstra(csr_array(seconds * ~barred), indices=[3, 7])
    np.testing.assert_allclose(times[expected <= 1], expected[expected <= 1])
    assert (times >= expected - 1e-9).all() and np.isinf(times[expected > 2]).all()


@pytest.mark.parametrize("seed", range(5))
def test_barring_nodes_clears_them_and_finds_the_ways_into_those_reopened(seed):
    seconds, (offsets, sources, _), was_barred = random_graph(seed)
    chance = np.random.default_rng(seed)
    times, barred = chance.random((3, 60)), chance.random(60) < 0.3
    expected = np.where(barred, np.inf, times)
    beside = (seconds[was_barred & ~barred] > 0).any(axis=0)
    starts = bar_nodes(times, was_barred, barred, offsets, sources, 0.6)
    assert sorted(starts) == np.flatnonzero(beside & (expected <= 0.6)).tolist() != []
    assert (times == expected).all()


def test_a_start_or_an_edge_outside_the_graph_is_refused():
    _, (offsets, targets, seconds), barred = random_graph(0)
    for starts, edges in (([60], targets), ([-1], targets), (range(60), targets + 60)):
        with pytest.raises(IndexError):
            spread_times(np.zeros((1, 60)), np.array(starts), offsets, edges, seconds, barred, 0.0, 0.0, 1.0)


@pytest.mark.parametrize("seed", range(5))
def test_components_are_labelled_as_scipy_labels_them(seed):
    a, b = np.random.default_rng(seed).integers(0, 200, (2, 40 * seed))
    label_components(a, b, labels := np.empty(200, np.int64))
    joins = csr_array((np.ones(len(a)), (a, b)), shape=(200, 200))
    assert labels.tolist() == connected_components(joins, directed=False)[1].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_grid_steps_cross_sides_and_the_corners_that_are_free_both_ways(seed):
    chance = np.random.default_rng(seed)
    joins, cell_of = chance.integers(0, 40, (50 * seed, 2)), chance.integers(0, 35, 40)
    eastward = chance.random(len(joins)) < 0.5
    east, north = np.zeros((2, 40, 40), np.bool_)
    east[*joins[eastward].T] = north[*joins[~eastward].T] = True
    touch = east | north | (east @ north & north @ east) | (east @ north.T & north.T @ east)
    steps = np.zeros((35, 35), np.bool_)
    steps[*cell_of[np.array((touch | touch.T).nonzero())]] = True
    np.fill_diagonal(steps, False)
    assert grid_steps(joins, eastward, cell_of).tolist() == np.array(steps.nonzero()).tolist()


@pytest.mark.parametrize("wrong", [-1, 2, 2**62])
def test_the_graph_loops_refuse_an_index_out_of_range(wrong):
    with pytest.raises(IndexError):
        label_components(np.array([0]), np.array([wrong]), np.empty(2, np.int64))
    with pytest.raises(IndexError):
        grid_steps(np.array([[0, wrong]]), np.array([True]), np.array([0, 1]))
