from defilade.tools.viewer.watch import FileWatch


def test_a_save_is_reported_once_and_only_when_the_writing_has_stopped(tmp_path):
    path = tmp_path / "level.glb"
    path.write_text("a")
    watch = FileWatch([path])
    assert watch.saved(1) == watch.saved(2) == []
    path.write_text("ab")
    assert watch.saved(3) == []
    path.write_text("abc")
    assert watch.saved(4) == []
    assert watch.saved(5) == [path]
    assert watch.saved(6) == []
