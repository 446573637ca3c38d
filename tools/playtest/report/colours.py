"""The teams' colours, made dark enough for a white page and for pale ground."""

import numpy as np

from defilade.systems import Settings
from defilade.tools.playtest.report.floor_plan import Rgb

_LUMA = (0.30, 0.59, 0.11)  # how bright red, green and blue look
_MOST_LUMA = 0.58


def team_rgb(settings: Settings, team: str) -> Rgb:
    colour = np.array(settings.team_colour(team))
    red, green, blue = (
        (255 * colour * _MOST_LUMA / max(colour @ _LUMA, _MOST_LUMA)).round().astype(int).tolist()
    )
    return red, green, blue


def team_style(settings: Settings, team: str) -> str:
    """The `style` that gives an element of the class `team` its colour."""
    return "--team:#{:02x}{:02x}{:02x}".format(*team_rgb(settings, team))
