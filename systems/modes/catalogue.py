"""Finds a mode by its name."""

from defilade.engine.errors import InputError
from defilade.engine.loading import load_object
from defilade.engine.settings import named
from defilade.systems.modes.assault.mode import Assault
from defilade.systems.modes.bomb import BombRound
from defilade.systems.modes.deathmatch import Deathmatch
from defilade.systems.modes.mission.mode import Mission
from defilade.systems.modes.mode import Mode
from defilade.systems.modes.retake import Retake

MODES: dict[str, type[Mode]] = {
    "deathmatch": Deathmatch,
    "assault": Assault,
    "retake": Retake,
    "bomb": BombRound,
    "mission": Mission,
}


def find_mode(name: str) -> type[Mode]:
    if ":" not in name:
        return named(MODES, name, "mode")
    found = load_object(name)
    if not (isinstance(found, type) and issubclass(found, Mode)):
        raise InputError(f'"{name}" is not a mode. Name a subclass of defilade.systems.Mode.')
    return found
