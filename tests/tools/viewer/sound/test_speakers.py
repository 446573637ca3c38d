"""Listens to what OpenAL mixes. It reads its configuration once, so each test has a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, OpenAL may not be OpenAL Soft")


def play_shots(folder, configuration):
    (folder / "alsoft.conf").write_text(configuration)
    environment = os.environ | {"ALSOFT_CONF": str(folder / "alsoft.conf"), "ALSOFT_DRIVERS": ""}
    command = [sys.executable, "-P", Path(__file__).with_name("play_shots.py")]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.fixture(scope="module")
def shots(tmp_path_factory):
    """Each one's left and right channels."""
    folder = tmp_path_factory.mktemp("heard")
    play_shots(
        folder, f"drivers=wave\nchannels=stereo\nsample-type=float32\n[wave]\nfile={folder / 'out.wav'}\n"
    )
    rate, samples = wavfile.read(folder / "out.wav")
    loud = np.flatnonzero(np.abs(samples).max(axis=1) > 0.003)
    bursts = np.split(loud, np.flatnonzero(np.diff(loud) > 0.2 * rate) + 1)
    assert len(bursts) == 3
    return [samples[burst[0] : burst[0] + rate // 5].T for burst in bursts]


def loudness(samples):
    return np.linalg.norm(samples)


def test_a_shot_from_the_right_is_louder_in_the_right_channel(shots):
    (left, right), (mirrored_left, mirrored_right), _ = shots
    assert loudness(right) > 3 * loudness(left)
    assert loudness(mirrored_left) > 3 * loudness(mirrored_right)


def test_a_wall_makes_a_shot_quieter_and_duller(shots):
    clear, _, walled = (right for _, right in shots)
    assert 0.1 * loudness(clear) < loudness(walled) < 0.7 * loudness(clear)
    assert loudness(np.diff(walled)) / loudness(walled) < 0.6 * loudness(np.diff(clear)) / loudness(clear)


@pytest.mark.slow
def test_with_no_audio_device_the_viewer_runs_and_prints_nothing(tmp_path):
    play_shots(tmp_path, "drivers=alsa\n[alsa]\ndevice=no-such-card\n")
