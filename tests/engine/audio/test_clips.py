import numpy as np
import pytest
from scipy.io import wavfile

from defilade.engine.audio import synthesize
from defilade.engine.audio.clips import load_clip, shipped_sounds
from defilade.engine.errors import InputError

TONE = np.sin(np.arange(4410) * 0.1) / 2


def test_the_shipped_sounds_are_what_the_script_makes():
    made = synthesize.clips()
    assert made.keys() == shipped_sounds().keys()
    for name, clip in made.items():
        np.testing.assert_allclose(load_clip(name).samples, clip.samples, atol=1e-3, err_msg=name)


@pytest.mark.parametrize(
    "samples",
    [np.c_[TONE, TONE].astype("f4"), (TONE * 128 + 128).astype("u1"), (TONE * 2**31).astype("i4")],
    ids=["stereo float", "8 bits", "32 bits"],
)
def test_any_kind_of_wav_gives_the_same_mono_clip(tmp_path, samples):
    (tmp_path / "sfx").mkdir()
    wavfile.write(tmp_path / "sfx" / "Gong é.WAV", 44100, samples)
    clip = load_clip("sfx\\Gong é.WAV", [tmp_path / "level.glb"])
    assert clip.seconds == 0.1
    np.testing.assert_allclose(clip.samples, TONE, atol=0.01)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("alram", None, 'Did you mean "alarm"'),
        ("gone.wav", None, "is not there"),
        ("song.mp3", b"ID3", ".wav or .ogg"),
        ("junk.wav", b"junk" * 50, "cannot be read"),
        ("junk.ogg", b"OggS" * 50, "not Ogg Vorbis"),
        ("cut.wav", load_clip("chime").as_wav()[:30], "cannot be read"),
        ("empty.wav", load_clip("chime").as_wav()[:44], "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_sound_is_refused_by_name_and_nothing_is_printed(tmp_path, capfd, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_clip(name, [tmp_path / "level.glb"])
    assert capfd.readouterr().err == ""
