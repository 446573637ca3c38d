import sys

import pytest

from defilade.engine.errors import InputError
from defilade.engine.loading import forget
from defilade.systems import Settings
from defilade.systems.recording import Recorder, Timeline
from defilade.systems.recording.code import harmless_settings, named_code

BRAIN = """
from pathlib import Path
from defilade.engine.behaviour import RUNNING, action

Path(__file__).with_suffix(".ran").touch()

@action
def stroll(bot):
    bot.because("it is fine out")
    bot.walk_to(({x}, -3.0, 0.0))
    return RUNNING
"""


@pytest.fixture
def strolled(new_match, tmp_path, monkeypatch):
    """A recording of a user's brain, whose module is then unloaded."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    file = tmp_path / "strolling.py"
    file.write_text(BRAIN.format(x=5.0))
    reference = f"{file}:stroll"
    with Recorder(new_match({"red.brain": reference, "blue.bots": 0}), tmp_path / "r") as recorder:
        list(recorder.play(2))
    forget(reference)
    file.with_suffix(".ran").unlink()
    yield tmp_path / "r", file, {"red.brain": reference}
    forget(reference)


def test_code_that_a_recording_names_runs_only_if_passed_again(strolled):
    path, file, allow = strolled
    timeline = Timeline.open(path)
    timeline.seek(40)
    why = timeline.explain(3)
    assert (why.state, why.reason, why.trees["priority"][0].name) == ("stroll", "it is fine out", "stroll")
    assert "pass it again: --set" in timeline.notice and "red.brain=" in timeline.notice
    assert not timeline.layers and not timeline.components(3) and timeline.settings.red.brain == "tree"
    with pytest.raises(InputError, match="not allowed to load"):
        timeline.branch()
    assert not file.with_suffix(".ran").exists()

    allowed = Timeline.open(path, allow=allow)
    allowed.seek(40)
    assert allowed.match_now() and file.with_suffix(".ran").exists()


def test_after_the_code_changes_it_plays_as_it_was_and_branches_as_it_is(strolled):
    path, file, allow = strolled
    file.write_text(BRAIN.format(x=-5.0))
    timeline = Timeline.open(path, allow=allow)
    timeline.seek(50)
    assert timeline.frame().position[:, 0].mean() > 2 and timeline.explain(3).reason == "it is fine out"
    assert "code is not what it was" in timeline.notice

    timeline.branch()
    assert timeline.tick == 0  # the new code never comes to tick 50 as it was
    for _ in range(50):
        timeline.step()
    assert timeline.frame().position[:, 0].mean() < -2


@pytest.mark.parametrize(
    "recorded",
    [
        {"plugins": ["evil.py"]},
        {"PLUGINS": "evil"},
        {"mode": "evil:Mode"},
        {"Blue": {"Action Tree": "evil:tree"}},
        {"red.tactics": ["evil"]},
        {"blender": "/bin/evil"},
        {"gone_since": 1, "red.brain": "evil:brain"},
    ],
)
def test_no_way_of_naming_code_survives(recorded):
    settings, _ = harmless_settings(recorded | {"red.difficulty": "hard"})
    assert settings.changes() == {"red.difficulty": "hard"}


def test_choices_from_a_list_are_not_code():
    chosen = {"mode": "assault", "red.brain": "fsm", "spawn": "scattered", "blue.kinds": "scout,marksman"}
    assert named_code(Settings().with_values(chosen | {"red.without": "hearing"})) == {}
