import json

import numpy as np
import pytest

from defilade.engine import InputError
from defilade.systems import Match
from defilade.systems.recording import Recorder
from defilade.tools.learning import CONTROLS, PLACES, TACTICAL_SHAPE, Stance, named_fields, read_dataset
from defilade.tools.learning.watching import Watcher


def test_bots_actions_are_allowed_ones_and_say_what_they_did(defilade):
    status, out, _ = defilade(
        "dataset", "courtyard", "--seconds", 20, "--of", "red", "--out", "a.npz", "--json"
    )
    data = read_dataset("a.npz")
    assert (status, json.loads(out)["samples"], set(data["team"])) == (0, len(data["actions"]), {"red"})
    assert data["action_masks"][np.arange(len(data["actions"])), data["actions"]].all()
    places = np.array(PLACES)[np.unravel_index(data["actions"], TACTICAL_SHAPE)[0]]
    fields = named_fields(data["observations"])
    assert (places[fields["tactics"]["hidden"] > 0] == "its cover").mean() > 0.8
    assert (places[fields["enemies"]["present"][:, 0] == 0] == "its order").mean() > 0.8


def test_workers_change_nothing(defilade, yard):
    for workers in (1, 2):
        defilade(
            "dataset", yard, "--seconds", 2, "--matches", 3, "--workers", workers, "--out", f"{workers}.npz"
        )
    one, two = read_dataset("1.npz"), read_dataset("2.npz")
    assert all((one[name] == two[name]).all() for name in one) and set(one["seed"]) == {1, 2, 3}


@pytest.mark.parametrize("mode", ["deathmatch", "bomb"])
def test_nor_does_being_watched(mode):
    plain, watched = (Match("foundry", {"mode": mode, "spawn": "scattered"}) for _ in range(2))
    Watcher("tactical", lambda bot: True).watch(watched)
    assert [plain.records() for _ in plain.play(8)] == [watched.records() for _ in watched.play(8)]


@pytest.fixture
def played(yard, tmp_path):
    """A person runs to the left, then turns on the spot while firing, and then crouches."""
    match = Match(yard, {"red.bots": 2, "blue.bots": 0})
    person = match.spawn("red", (8, -6, 0), 0)
    match.take_over(person)
    with Recorder(match, tmp_path / "played") as recorder:
        for tick in range(270):
            yaw = 9 * min(max(tick - 59, 0), 60)
            person.drive(move=(-(tick < 60), 0), look=(yaw, 0), fire=60 <= tick < 90, crouch=tick >= 150)
            recorder.step()
    return tmp_path / "played"


def test_a_persons_controls_are_read_from_a_recording(defilade, played):
    assert defilade("dataset", played, "--actions", "controls", "--out", "a.npz")[0] == 0
    data = read_dataset("a.npz")
    assert data["person"].all() and len(data["actions"]) == 89  # all but the tick of its spawning
    running, turning, down = (dict(zip(CONTROLS, data["actions"][row], strict=True)) for row in (5, 25, 70))
    assert [running[name] for name in ("ahead", "left", "turn", "fire")] == pytest.approx(
        [0, 1, 0, -1], abs=1e-6
    )
    assert (turning["turn"], turning["fire"], turning["crouch"], down["crouch"]) == (0.5, 1, -1, 1)


def test_and_so_are_the_places_that_they_went_to(defilade, played):
    defilade("dataset", played, "--out", "a.npz")
    chosen = np.transpose(np.unravel_index(read_dataset("a.npz")["actions"][[5, 25, 70]], TACTICAL_SHAPE))
    assert [(PLACES[place], stance) for place, stance, _ in chosen] == [
        ("left", Stance.RUN),
        ("here", Stance.RUN),
        ("here", Stance.CROUCH),
    ]


def test_a_recording_of_bots_gives_what_the_match_would_have(defilade, yard):
    defilade("run", yard, "--seconds", 7, "--record", "bots")
    assert "nobody played" in defilade("dataset", "bots", "--out", "a.npz")[2]
    defilade("dataset", yard, "--seconds", 7, "--out", "b.npz")
    recorded, live = read_dataset("a.npz"), read_dataset("b.npz")
    assert all((recorded[name] == live[name]).all() for name in live)


def test_mistakes_are_named_and_no_input_is_replaced(defilade, yard, played):
    for arguments, message in (
        ((yard, "--of", "rde", "--out", "a.npz"), "rde"),
        ((yard, "--actions", "keys", "--out", "a.npz"), "tactical"),
        ((yard, "--seconds", 0, "--out", "a.npz"), "gave no samples"),
        ((played, "--bots", "2v2", "--out", "a.npz"), "--bots is of no use with a recording"),
        ((played, "--out", played), "is given as both"),
        ((yard, "--set", "red.brain=a.onnx", "--out", "a.onnx"), "is given as both"),
    ):
        status, _, error = defilade("dataset", *arguments)
        assert status == 2 and message in error


def test_a_file_of_another_version_is_refused(tmp_path):
    for header, message in (((2, 1), "format 2"), ((1, 2), "observations of version 2")):
        np.savez(tmp_path / "a.npz", format=header[0], observation_version=header[1])
        with pytest.raises(InputError, match=message):
            read_dataset(tmp_path / "a.npz")
    (tmp_path / "a.npz").write_text("hello")
    with pytest.raises(InputError, match="is not a dataset"):
        read_dataset(tmp_path / "a.npz")
