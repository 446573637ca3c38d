import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from defilade.engine.body_shape import BodyShape
from defilade.engine.importing import Sketch
from defilade.engine.level import LevelSettings, build_level, cache


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DEFILADE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def load(x=2.0, name="yard", **body):
    """The level, and whether it had to be baked."""
    stages = []
    scene = Sketch(name).floor(12, 12).box("Crate", (x, 2, 0), (2.5, 2.5, 1.25), movable=True).scene()
    level = build_level(
        scene, LevelSettings(BodyShape(**body)), progress=lambda *report: stages.append(report)
    )
    return level, bool(stages)


def state(level):
    navmesh = level.navmesh
    arrays = [navmesh.polygons.corners, navmesh.links.start, level.tactical.positions, level.cover.position]
    return [np.asarray(array).tobytes() for array in arrays], navmesh.path((-4, -4, 0), (2, 2, 1.25))


def test_a_warm_load_bakes_nothing_and_gives_the_same_level():
    (cold, baked_first), (warm, baked_again) = load(), load(name="a copy")
    assert (baked_first, baked_again) == (True, False)
    assert state(warm) == state(cold)
    moved = {cold.props[0]: (-1, 0, 0)}
    assert state(warm.changed(moved)) == state(cold.changed(moved))


def test_other_content_or_settings_are_baked_afresh():
    load()
    assert load(x=2.1)[1]
    assert load(radius=0.5)[1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:],
        lambda data: data.replace(b"format 1", b"format 0"),
    ],
    ids=["empty", "cut short", "one bit", "old"],
)
def test_a_damaged_bake_is_replaced_without_a_word(folder, capsys, damage):
    first, _ = load()
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    again, baked = load()
    assert baked and state(again) == state(first)
    assert not load()[1]
    assert capsys.readouterr() == ("", "")


def test_a_cache_that_cannot_be_made_is_done_without(folder):
    folder.write_text("a file is in the way")
    assert load()[1] and load()[1]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_disk_leaves_nothing_behind(folder, monkeypatch, code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(Path, "replace", fail)
    assert load()[1]
    assert not list(folder.iterdir())


def test_an_interrupted_write_leaves_nothing_behind(folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        load()
    assert not list(folder.iterdir())


def test_two_bakes_at_once_leave_one_good_file(folder):
    with ThreadPoolExecutor(2) as pool:
        (one, _), (other, _) = pool.map(load, [2.0, 2.0])
    assert state(one) == state(other)
    assert len(list(folder.iterdir())) == 1
    assert not load()[1]


def test_the_bakes_used_longest_ago_make_room_and_other_files_are_left(folder, monkeypatch):
    load(1)
    load(2)
    for path in folder.iterdir():
        os.utime(path, (0, 0))
    monkeypatch.setattr(cache, "MOST_BYTES", 2.5 * path.stat().st_size)
    (folder / "notes.bake").write_text("mine")
    load(1)
    load(3)
    assert (folder / "notes.bake").exists()
    assert [load(x)[1] for x in (1, 3, 2)] == [False, False, True]
