"""Finds a sound by its name or path, and decodes it."""

import io
import warnings
import wave
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d.core import Datagram, Filename, MovieAudio, Notify, NS_fatal

from defilade.engine.errors import InputError, suggestion
from defilade.engine.files import find_named_file, is_on_a_share
from defilade.engine.overwriting import note_input

SHIPPED = Path(__file__).with_name("shipped")
FULL_SCALE = 32767  # of a 16-bit sample

_SUFFIXES = (".wav", ".ogg")  # Panda3D reads more, but a damaged FLAC file crashes it
_CURE = "Save it again as WAV or Ogg Vorbis."
_RATES = (4000, 384_000)  # samples a second


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    samples: NDArray[np.float32]  # mono, from -1 to 1
    rate: int  # samples a second

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def as_wav(self) -> bytes:
        with wave.open(data := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, self.rate, 0, "NONE", ""))
            file.writeframes((self.samples.clip(-1, 1) * FULL_SCALE).round().astype("<i2").tobytes())
        return data.getvalue()


@cache
def shipped_sounds() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.wav"))}


def load_clip(name: str, level_files: Sequence[str | Path] = ()) -> Clip:
    """A shipped sound, or a file, which may be beside the level."""
    path = shipped_sounds().get(name.casefold()) or _find(name, level_files)
    note_input(path)
    return _decode(path, path.stat().st_mtime_ns)


def _find(name: str, level_files: Sequence[str | Path]) -> Path:
    if is_on_a_share(name):
        raise InputError(f'The sound "{name}" is on a network share. Copy it beside the level.')
    if Path(name).suffix.casefold() not in _SUFFIXES:
        raise InputError(
            f'There is no sound "{name}".{suggestion(name, shipped_sounds())} '
            f"Name a shipped sound, or a file that ends in {' or '.join(_SUFFIXES)}."
        )
    for path in find_named_file(name, level_files):
        return path.resolve()
    raise InputError(f'The sound "{name}" is not there. Put it beside the level, or mend its path.')


@lru_cache(maxsize=128)
def _decode(path: Path, _modified: int) -> Clip:
    try:
        rate, samples = (_read_ogg if path.suffix.casefold() == ".ogg" else _read_wav)(path)
    except Exception as error:  # SciPy meets a damaged file with errors of every class
        raise InputError(f'The sound "{path}" cannot be read ({str(error).rstrip(".")}). {_CURE}') from error
    if not (len(samples) and _RATES[0] <= rate <= _RATES[1]):
        raise InputError(f'The sound "{path}" is empty or damaged. {_CURE}')
    if samples.dtype.kind in "iu":
        limits = np.iinfo(samples.dtype)
        samples = (samples.astype(np.float64) - limits.min) * (2 / (limits.max - limits.min + 1)) - 1
    return Clip(np.nan_to_num(samples.reshape(len(samples), -1).mean(axis=1)).astype(np.float32), rate)


def _read_wav(path: Path) -> tuple[int, NDArray[Any]]:
    from scipy.io import wavfile

    with warnings.catch_warnings(action="ignore"):  # about the tags that editors add
        return wavfile.read(path)


def _read_ogg(path: Path) -> tuple[int, NDArray[Any]]:
    Notify.ptr().get_category(":movies").set_severity(NS_fatal)
    cursor = MovieAudio.get(Filename.from_os_specific(str(path))).open()
    if not cursor:
        raise ValueError("it is not Ogg Vorbis")
    cursor.read_samples(int(cursor.length() * cursor.audio_rate()), data := Datagram())
    return cursor.audio_rate(), np.frombuffer(data.get_message(), "<i2").reshape(-1, cursor.audio_channels())
