"""Data with no behaviour. Systems read and write it; a saved match holds all of it."""

from defilade.components.body import TEAMS, Body, Health, Team, TeamName
from defilade.components.bomb import Bomb
from defilade.components.controls import Controls, Restraints
from defilade.components.cover import NO_SPOT, CoverClaim
from defilade.components.grenades import Grenade, Grenades
from defilade.components.memory import Contact, Memory
from defilade.components.mind import Intent, Mind, Soldier
from defilade.components.pickups import Pickup, Pickups
from defilade.components.props import Drift, Prop
from defilade.components.senses import Company, Hearing, Nerves, Noise, Vision
from defilade.components.steering import Steering
from defilade.components.times import NEVER, NOBODY
from defilade.components.weapon import Aim, Weapon
from defilade.engine.transform import Transform

__all__ = [
    "NEVER",
    "NOBODY",
    "NO_SPOT",
    "TEAMS",
    "Aim",
    "Body",
    "Bomb",
    "Company",
    "Contact",
    "Controls",
    "CoverClaim",
    "Drift",
    "Grenade",
    "Grenades",
    "Health",
    "Hearing",
    "Intent",
    "Memory",
    "Mind",
    "Nerves",
    "Noise",
    "Pickup",
    "Pickups",
    "Prop",
    "Restraints",
    "Soldier",
    "Steering",
    "Team",
    "TeamName",
    "Transform",
    "Vision",
    "Weapon",
]
