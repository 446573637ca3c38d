"""A team's settings: who is in it, how they think, and who its enemies are."""

import re
from dataclasses import dataclass
from typing import Annotated

from defilade.components.teams import USUAL_TEAMS
from defilade.engine.debug_draw import Colour
from defilade.engine.limits import Limits
from defilade.systems.settings.behaviours import Behaviour

ALL, NONE = "all", "none"
_USUAL_COLOURS = ("#ed5421", "#218ff5", "#1fb86b", "#f2d433", "#c266d9", "#40d9d9", "#e6e6e6", "#9c6b3d")
COLOURS = dict(zip(USUAL_TEAMS, _USUAL_COLOURS, strict=True))


@dataclass(frozen=True, slots=True)
class TeamSettings:
    bots: Annotated[int, Limits(0, 5000)] = 5
    kinds: tuple[str, ...] = ("rifleman",)  # dealt out in turn
    difficulty: str = "normal"
    cover: bool = True
    cover_from_sight: bool | None = None  # unset, the difficulty decides
    teamwork: bool = True
    brain: str = "tree"  # tree, fsm, learned, module:name or a policy's FILE.onnx
    team_tree: str = ""  # module:name, to replace one of the brain's three trees
    priority_tree: str = ""
    action_tree: str = ""
    tactics: tuple[str, ...] = ()  # module:name of squad tactics, tried before the built-in ones
    without: tuple[Behaviour, ...] = ()
    enemies: tuple[str, ...] = (ALL,)  # team names, or "none"; "all" spares those who leave this team out
    colour: str = ""  # such as "#80ff00" or "green"; unset, that of its name or else of its place in order
    unaware: bool | None = None  # its bots notice gradually until they are alerted; unset, the mode decides
    companions: bool | None = None  # its bots take commands from its player; unset, the mode decides


def parse_colour(text: str) -> Colour | None:
    """sRGB, each from 0 to 1."""
    text = text.strip().casefold()
    digits = re.fullmatch(r"#?([0-9a-f]{6})", COLOURS.get(text, text))
    if digits is None:
        return None
    red, green, blue = (round(byte / 255, 3) for byte in bytes.fromhex(digits[1]))
    return red, green, blue
