"""The viewer's colours. Meanings use Okabe and Ito's set, which colour-blind people can tell apart."""

from typing import TypeAlias

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.debug_draw import PALETTE, Colour

Rgba: TypeAlias = tuple[float, float, float, float]

INK: Colour = (0.95, 0.96, 0.98)
FAINT: Colour = (0.64, 0.68, 0.74)
PANEL: Colour = (0.07, 0.085, 0.11)
ACCENT: Colour = (1.0, 0.80, 0.28)
GOOD: Colour = (0.25, 0.82, 0.64)
BAD: Colour = (1.0, 0.50, 0.28)
CATEGORIES: tuple[Colour, ...] = PALETTE

# From light to dark, so that the order survives any kind of colour blindness.
_RAMP = np.array(
    [(0.99, 0.91, 0.15), (0.37, 0.79, 0.38), (0.13, 0.57, 0.55), (0.23, 0.32, 0.55), (0.27, 0.0, 0.33)]
)
_LUMA = (0.30, 0.59, 0.11)  # how bright red, green and blue look
_LEAST_TEXT_LUMA = 0.66


def lightened(colour: Colour) -> Colour:
    """A team's colour, with enough white in it to be read on a dark panel."""
    luma = sum(share * weight for share, weight in zip(colour, _LUMA, strict=True))
    kept = (1 - _LEAST_TEXT_LUMA) / max(1 - luma, 1 - _LEAST_TEXT_LUMA)
    red, green, blue = (1 - (1 - share) * kept for share in colour)
    return red, green, blue


def with_alpha(colour: Colour, alpha: float = 1.0) -> Rgba:
    return colour[0], colour[1], colour[2], alpha


def ramp(shares: Floats) -> Floats:
    """A colour for each share from 0 (light) to 1 (dark)."""
    stops = np.linspace(0, 1, len(_RAMP))
    return np.stack([np.interp(shares, stops, channel) for channel in _RAMP.T], axis=-1)
