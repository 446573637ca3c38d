"""Data with no behaviour. Systems read and write it; a saved match holds all of it."""

from defilade.components.areas import Area
from defilade.components.audio import AudioStreamPlayer3D
from defilade.components.awareness import Awareness
from defilade.components.body import Body, Health
from defilade.components.bomb import Bomb
from defilade.components.controls import Controls, Restraints
from defilade.components.cover import NO_SPOT, CoverClaim
from defilade.components.grenades import Grenade, Grenades
from defilade.components.memory import Contact, Memory
from defilade.components.mind import Intent, Mind, Soldier
from defilade.components.orders import Flank, Follow, Hold, Move, Orders, Rush, Search, Throw, Urgency, Use
from defilade.components.pickups import Pickup, Pickups
from defilade.components.props import Door, Drift, Prop
from defilade.components.senses import Company, Hearing, Nerves, Noise, Vision
from defilade.components.steering import Steering
from defilade.components.teams import TEAMS, Team, TeamName
from defilade.components.timers import Timer
from defilade.components.times import NEVER, NOBODY
from defilade.components.weapon import Aim, Inventory, Weapon
from defilade.engine.transform import Transform

__all__ = [
    "NEVER",
    "NOBODY",
    "NO_SPOT",
    "TEAMS",
    "Aim",
    "Area",
    "AudioStreamPlayer3D",
    "Awareness",
    "Body",
    "Bomb",
    "Company",
    "Contact",
    "Controls",
    "CoverClaim",
    "Door",
    "Drift",
    "Flank",
    "Follow",
    "Grenade",
    "Grenades",
    "Health",
    "Hearing",
    "Hold",
    "Intent",
    "Inventory",
    "Memory",
    "Mind",
    "Move",
    "Nerves",
    "Noise",
    "Orders",
    "Pickup",
    "Pickups",
    "Prop",
    "Restraints",
    "Rush",
    "Search",
    "Soldier",
    "Steering",
    "Team",
    "TeamName",
    "Throw",
    "Timer",
    "Transform",
    "Urgency",
    "Use",
    "Vision",
    "Weapon",
]
