"""Plays clips through Panda3D's OpenAL, which pans them. Their gain is decided before they get here."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from panda3d.core import AudioManager, AudioSound, VirtualFileMountRamdisk, VirtualFileSystem
from scipy import fft

from defilade.engine.arrays import Vec3
from defilade.engine.audio.clips import Clip

__all__ = ["Speakers", "Voice"]

_WALL_CUTOFF = 700.0  # hertz
_PROMPT = 0.2  # seconds late within which a sound is still played from its start
_MOST_CACHED = 256  # clips
_MOUNTS = itertools.count()


@dataclass(frozen=True, slots=True)
class Voice:
    clip: Clip
    offset: float  # seconds into the clip
    loop: bool
    gain: float
    muffled: bool
    rate: float
    bearing: Vec3  # to the listener's right, ahead and up


class Speakers:
    def __init__(self, device: AudioManager) -> None:
        self._device = device
        self._playing: dict[
            object, tuple[AudioSound, bool, Clip]
        ] = {}  # the sound, and what it was made from
        self._files: dict[tuple[Clip, bool], str] = {}
        self._folder = f"/defilade-sounds-{next(_MOUNTS)}"
        VirtualFileSystem.get_global_ptr().mount(VirtualFileMountRamdisk(), self._folder, 0)
        device.set_cache_limit(_MOST_CACHED)
        device.audio_3d_set_drop_off_factor(0)
        device.audio_3d_set_listener_attributes(0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1)

    @property
    def work(self) -> bool:
        return self._device.is_valid()

    def play(self, voices: Mapping[object, Voice]) -> None:
        """Start, adjust and stop sounds, so that just these are playing."""
        before, self._playing = self._playing, {}
        for key, voice in voices.items():
            is_new = key not in before or before[key][1:] != (voice.muffled, voice.clip)
            if is_new:
                file = self._file(voice.clip, voice.muffled)
                offset = voice.offset if key in before or voice.offset > _PROMPT else 0.0
                sound = self._device.get_sound(file, True, AudioManager.SM_sample)
                sound.set_loop(voice.loop)
                sound.set_time(offset % voice.clip.seconds)
            else:
                sound = before.pop(key)[0]
            sound.set_volume(voice.gain)
            sound.set_play_rate(voice.rate)
            sound.set_3d_attributes(*voice.bearing, 0, 0, 0)
            if is_new:
                sound.play()
            self._playing[key] = sound, voice.muffled, voice.clip
        for sound, _, _ in before.values():
            sound.stop()

    def close(self) -> None:
        self.play({})
        VirtualFileSystem.get_global_ptr().unmount_point(self._folder)

    def _file(self, clip: Clip, muffled: bool) -> str:
        """OpenAL pans only mono sounds, and Panda3D gives it no filters, so it is handed copies."""
        if (clip, muffled) not in self._files:
            file = self._files[clip, muffled] = f"{self._folder}/{len(self._files)}.wav"
            wav = (_through_a_wall(clip) if muffled else clip).as_wav()
            VirtualFileSystem.get_global_ptr().write_file(file, wav, False)
        return self._files[clip, muffled]


def _through_a_wall(clip: Clip) -> Clip:
    """One pole, so that a high sound is dulled and can still be heard."""
    count = len(clip.samples)
    spectrum = fft.rfft(clip.samples) / (1 + 1j * fft.rfftfreq(count, 1 / clip.rate) / _WALL_CUTOFF)
    return Clip(fft.irfft(spectrum, count).astype(np.float32), clip.rate)
