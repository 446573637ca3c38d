"""What a bot's squad has told it of its place there. The squad writes these on its blackboard."""

from typing import Literal, TypeAlias

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import Key

Role: TypeAlias = Literal["flanker", "holder"]

SQUAD = Key("@squad", 0)  # its squad's id, or 0
ROLE = Key[Role | None]("@role", None)  # None while it is on its own
RELIEF = Key("@another is fit to fight", False)
BASE = Key[Vec3 | None]("@base", None)  # where its team respawns
SURROUNDED = Key("@surrounded", False)
RESTING = Key("@resting", False)  # the bot writes this one: it has left the fight to the others
