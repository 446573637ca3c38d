import io

import numpy as np
import pytest

from defilade.engine.errors import InputError
from defilade.engine.importing import Sketch
from defilade.engine.tactical import CoverSpots, TacticalMap, build_tactical


def through_a_file(arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    file.seek(0)
    return dict(np.load(file, allow_pickle=False))


def same(a, b):
    return a.keys() == b.keys() and all(a[name].tobytes() == b[name].tobytes() for name in a)


def upheaval(level, seed):
    random = np.random.default_rng(seed)
    return {
        node: None if random.random() < 0.4 else (*random.uniform(-3, 3, 2), 0.0) for node in level.props[:5]
    }


def test_a_changed_map_equals_one_baked_afresh(town):
    level = town.changed(upheaval(town, 0))
    changed, built = level.tactical, town.tactical
    fresh, _ = build_tactical(
        level.navmesh, level.physics, town.imported.parts, (), built.body, built.settings
    )
    cells = changed.cells_at(fresh.positions[fresh.open])
    assert sorted(cells) == np.flatnonzero(changed.open).tolist()
    assert changed.positions[cells] == pytest.approx(fresh.positions[fresh.open])
    assert changed.sightlines[cells] == pytest.approx(fresh.sightlines[fresh.open])
    assert abs(changed.graph[cells][:, cells] - fresh.graph[: len(cells), : len(cells)]).max() < 1e-6

    assert len(changed) == len(built)
    assert (changed.open != built.open).any()
    both = changed.open & built.open
    assert np.linalg.norm((changed.positions - built.positions)[both], axis=1).max() < 1.5 * built.cell_size
    assert (changed.region_of == built.region_of)[both].all()
    assert [region.name for region in changed.regions] == [region.name for region in built.regions]


def test_a_change_depends_only_on_the_props(town):
    before = through_a_file(town.tactical.to_arrays()), through_a_file(town.cover.to_arrays())
    first = town.changed(upheaval(town, 1))
    again = town.changed(upheaval(town, 2)).changed(dict(reversed(upheaval(town, 1).items())))
    assert same(first.tactical.to_arrays(), again.tactical.to_arrays())
    assert same(first.cover.to_arrays(), again.cover.to_arrays())
    assert same(before[0], town.tactical.to_arrays())
    assert same(before[1], town.cover.to_arrays())


def test_a_destroyed_wall_opens_the_way_and_the_view(bake):
    level = bake(Sketch().floor(20, 20).box("Wall", (0, 0, 0), (3, 14, 3), destructible=True))
    west, east = level.tactical.cells_at([(-4, 0, 0), (4, 0, 0)])
    for tactical, gone in ((level.tactical, False), (level.changed({level.props[0]: None}).tactical, True)):
        assert (tactical.distance(west, east) < 10) == gone
        assert (east in tactical.visibility.seen_from(west)) == gone
        assert (tactical.sightlines[west, 12] > 10) == gone
        assert (len(tactical.danger(west)) == 0) == gone
        assert (abs(tactical.positions[tactical.cell_at((0.2, 0, 0)), 0]) < 1) == gone


def test_a_stored_map_gives_the_same_answers(town):
    built = town.tactical
    arrays = through_a_file(built.to_arrays())
    stored = TacticalMap.from_arrays(arrays, town.navmesh, town.physics, built.body, built.settings)
    assert same(stored.to_arrays(), built.to_arrays())
    assert same(
        CoverSpots.from_arrays(through_a_file(town.cover.to_arrays())).to_arrays(), town.cover.to_arrays()
    )
    assert [choke.position for choke in stored.chokes] == [choke.position for choke in built.chokes]
    trip = {"start": (-8, 0, 0), "goal": (0, 2, 3), "threats": [(8, -8, 1.6)]}
    assert stored.route(**trip).points == built.route(**trip).points


def test_another_version_is_refused(two_rooms):
    with pytest.raises(InputError, match="another version"):
        CoverSpots.from_arrays({**two_rooms.cover.to_arrays(), "format": np.array(0)})


def test_every_point_keeps_a_cell_when_the_only_floor_is_destroyed(bake):
    level = bake(Sketch().floor(10, 10, destructible=True))
    tactical = level.changed({level.props[0]: None}).tactical
    assert tactical.cell_at((1, 1, 0)) == level.tactical.cell_at((1, 1, 0))
