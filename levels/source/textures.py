"""Small tiling patterns. Each returns brightness about 1, to be multiplied by a material's colour."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pattern: TypeAlias = NDArray[np.float64]
SIZE = 256  # pixels a side


def _grid() -> tuple[Pattern, Pattern]:
    across = np.tile((np.arange(SIZE, dtype=np.float64) + 0.5) / SIZE, (SIZE, 1))
    return across, across.T


def noise(width: float, height: float, seed: int = 0) -> Pattern:
    """Blotches of about this many pixels, with a deviation of 1. Blurring by FFT makes them tile."""
    frequency = np.fft.fftfreq(SIZE)
    blur = np.exp(-((frequency[None, :] * width * 2) ** 2) - (frequency[:, None] * height * 2) ** 2)
    white = np.random.default_rng(seed).normal(size=(SIZE, SIZE))
    blotches: Pattern = np.fft.ifft2(np.fft.fft2(white) * blur).real
    blotches -= blotches.mean()
    return blotches / float(blotches.std())


def mottled(strength: float = 0.025) -> Pattern:
    return 1 + strength * (0.8 * noise(24, 24, 1) + 0.6 * noise(6, 6, 2) + 0.6 * noise(1.5, 1.5, 3))


def blocks(columns: int, rows: int, *, bond: float = 0.5, joint: float = 0.74, vary: float = 0.05) -> Pattern:
    """Masonry: each row is shifted by `bond` of a block, and the joints have the brightness `joint`."""
    u, v = _grid()
    row = (v * rows).astype(int)
    along = (u * columns + row * bond) % columns
    shade = np.random.default_rng(columns * rows).normal(1, vary, (rows, columns))[row, along.astype(int)]
    pixels_in = np.minimum(
        (0.5 - np.abs(along % 1 - 0.5)) * SIZE / columns, (0.5 - np.abs(v * rows % 1 - 0.5)) * SIZE / rows
    )
    face = np.clip(pixels_in / 1.8, 0, 1)
    pattern: Pattern = (joint + (shade - joint) * face) * mottled(0.018)
    return pattern


def planks(count: int = 8) -> Pattern:
    return blocks(count, 1, bond=0, joint=0.6) * (1 + 0.04 * noise(1.2, 30, 4))


def roof_tiles() -> Pattern:
    u, v = _grid()
    curve = 0.78 + 0.26 * np.abs(np.sin(u * 8 * np.pi))
    pattern: Pattern = blocks(8, 6, bond=0, vary=0.07) * curve * (1.06 - 0.14 * (v * 6 % 1))
    return pattern


def ribs(count: int = 8) -> Pattern:
    u, _ = _grid()
    pattern: Pattern = (0.94 + 0.09 * np.clip(3 * np.sin(u * count * 2 * np.pi), -1, 1)) * mottled(0.02)
    return pattern


def leaves() -> Pattern:
    return 1 + 0.13 * np.tanh(2 * noise(5, 5, 5)) + 0.05 * noise(20, 20, 6)


def stripes() -> Pattern:
    u, _ = _grid()
    return np.where(u * 4 % 1 < 0.5, 1.0, 0.7) * mottled(0.01)
