import pytest

from defilade.engine.errors import InputError
from defilade.levels import DEFAULT_LEVEL, find_level, shipped_levels


def test_shipped_levels_are_found_by_name():
    assert set(shipped_levels()) == {DEFAULT_LEVEL, "building", "three-lanes", "foundry"}
    assert find_level("Three_Lanes") == shipped_levels()["three-lanes"]


def test_a_folder_does_not_hide_a_shipped_level_but_a_file_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "building").mkdir()
    (tmp_path / "courtyard").touch()
    assert find_level("building") == shipped_levels()["building"]
    assert find_level("courtyard").resolve() == (tmp_path / "courtyard").resolve()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("cortyard", 'cortyard: no such file. Did you mean "courtyard"'),
        ("maps/harbor.glb", 'Did you mean "harbour.glb"'),
        ("maps", "is a folder"),
        ("x" * 5000, "cannot be read|no such file"),
    ],
    ids=["misspelt name", "misspelt file", "folder", "too long"],
)
def test_a_miss_says_what_may_have_been_meant(asked, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/harbour.glb").touch()
    with pytest.raises(InputError, match=message):
        find_level(asked)
