"""Matches between bots, and all that a behaviour, a mode or a plugin is written against."""

from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.combat.bullets import fire_bullet
from defilade.systems.combat.damage import deal_damage
from defilade.systems.combat.throw_requests import request_throw
from defilade.systems.cover.queries import CoverQueries
from defilade.systems.cover.search import CoverSearch
from defilade.systems.knowledge.possible_positions import possible_cells
from defilade.systems.knowledge.reports import team_reports
from defilade.systems.match.match import Match
from defilade.systems.modes.mission.mode import Mission
from defilade.systems.modes.mode import Mode, Outcome
from defilade.systems.perception.custom import add_evidence
from defilade.systems.perception.hearing import make_noise
from defilade.systems.settings import Settings
from defilade.systems.settings.plugins import has_settings
from defilade.systems.side import Side
from defilade.systems.world.crowd_mover import CrowdMover
from defilade.systems.world.hud import HudBar, HudMarker, HudPointer, HudText
from defilade.systems.world.mover import Mover

__all__ = [
    "Bot",
    "Brain",
    "CoverQueries",
    "CoverSearch",
    "CrowdMover",
    "HudBar",
    "HudMarker",
    "HudPointer",
    "HudText",
    "Match",
    "Mission",
    "Mode",
    "Mover",
    "Outcome",
    "Settings",
    "Side",
    "add_evidence",
    "deal_damage",
    "fire_bullet",
    "has_settings",
    "make_noise",
    "possible_cells",
    "request_throw",
    "team_reports",
]
