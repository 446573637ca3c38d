import json

import pytest

from defilade.engine.errors import InputError
from defilade.tools.viewer.preferences import Preferences


def test_a_rebound_key_survives_a_restart(tmp_path):
    path = tmp_path / "new" / "viewer.json"
    preferences = Preferences.load(path)
    preferences.bind("jump", "j")
    preferences.invert_mouse = True
    preferences.save(path)
    again = Preferences.load(path)
    assert again.keys.bindings["jump"] == ("j",)
    assert again.invert_mouse
    assert json.loads(path.read_text())["format"] == 1


def test_a_key_is_taken_only_from_actions_that_work_at_the_same_time():
    preferences = Preferences()
    assert preferences.bind("jump", "w") == ["forward"]
    assert preferences.keys.actions_of("w") == ["jump"]
    assert preferences.bind("reload", "t") == []
    assert preferences.keys.actions_of("t") == ["threat", "reload"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"format": 2}',
        '{"format": 1, "keys": {"jmup": ["j"]}}',
        '{"format": 1, "keys": {"jump": 3}}',
    ],
)
def test_a_damaged_file_is_named(tmp_path, text):
    path = tmp_path / "viewer.json"
    path.write_text(text)
    with pytest.raises(InputError, match=r"viewer\.json: cannot be used"):
        Preferences.load(path)
