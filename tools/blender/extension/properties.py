"""The markup that the panel writes. It is all plain custom properties, which read the same in any export."""

from dataclasses import dataclass
from typing import Any

NO_LIMIT = 1e6


@dataclass(frozen=True)
class Property:
    default: bool | int | float | str
    description: str
    limits: tuple[float, float] | None = None
    names_objects: bool = False  # the panel offers the scene's objects for it


def _names(description: str) -> Property:
    return Property("", description, names_objects=True)


TRIGGER_PROPERTIES = {
    "by": Property("player", "Who sets it off: player, a team, any, or none if it needs nobody in its box"),
    "prompt": Property("Use", "It waits for the Use key, and shows these words meanwhile"),
    "after": _names("Triggers that must have fired first, parted by commas"),
    "unless": _names("Triggers that call it off"),
    "cleared": _names("Spawn markers, or their shared label, whose bots must all be dead"),
    "delay": Property(1.0, "Seconds from being set off to firing", (0, NO_LIMIT)),
    "repeat": Property(True, "It fires each time, and not just once"),
    "open": _names("Doors to unlock and open"),
    "lock": _names("Doors to shut and lock"),
    "unlock": _names("Doors to unlock"),
    "remove": _names("Objects to take out of the level"),
    "spawn": _names("Spawn markers, or their shared label. Their bots are absent until it fires"),
    "send": _names("The object that the wave attacks. Empty: this box. none: it guards its markers"),
    "objective": Property("", "What the player is to do next"),
    "goal": _names("The object that the objective points to"),
    "text": Property("", "A line to show"),
    "checkpoint": Property(True, "Saves the game for a retry"),
    "win": Property(True, "Ends the mission as won"),
    "lose": Property(True, "Ends the mission as lost"),
}
PROPERTIES = {
    "solid": Property(True, "Stops bodies"),
    "concealment": Property(1.0, "The share of sight that it stops", (0, 1)),
    "protection": Property(1.0, "The share of a shot's damage that it stops", (0, 1)),
    "destructible": Property(True, "Can be shot to pieces"),
    "health": Property(100.0, "The damage that destroys it", (1, NO_LIMIT)),
    "explosive": Property(True, "Explodes when destroyed"),
    "movable": Property(True, "Can be pushed or driven"),
    "area": Property("", "The name of the navigation area that its walkable faces belong to"),
    "cost": Property(2.0, "How many times longer a walk across it seems", (0.01, NO_LIMIT)),
    "groups": Property("", "Groups that it belongs to, parted by commas"),
    "slide": Property("", "How a door slides open: sideways, up or down. Empty: it swings"),
    "locked": Property(False, "Nobody can open this door until the game unlocks it"),
    "to": Property("", "The name of an Empty at a lift's other stop. Empty: it follows its animation"),
    "speed": Property(2.0, "Metres a second at which a lift moves between its two stops", (0.1, 20)),
    "kind": Property("", "The kind of bot that spawns here. Empty: any"),
    "weight": Property(1.0, "How safe this cover is: 0 is never used", (0, 1)),
    "wait": Property(0.0, "Seconds to wait at a stop", (0, NO_LIMIT)),
    "site": Property("", "The bomb site that it belongs to. Empty: the nearest"),
    "style": Property("aggressive", "aggressive or passive"),
    "one_way": Property(False, "Only from the link to its end"),
    "rounds": Property(90, "Rounds of ammunition", (1, int(NO_LIMIT))),
    **TRIGGER_PROPERTIES,
}


def add_property(owner: Any, key: str) -> None:
    """Give an object or a material a property, with its tooltip and the range of its slider."""
    known = PROPERTIES[key]
    owner[key] = known.default
    limits = dict(zip(("min", "max"), known.limits, strict=True)) if known.limits else {}
    owner.id_properties_ui(key).update(description=known.description, **limits)
