"""Matches between bots, and all that a behaviour, a mode or a plugin is written against."""

from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.cover.queries import CoverQueries
from defilade.systems.cover.search import CoverSearch
from defilade.systems.match import Match
from defilade.systems.modes.mode import Mode, Outcome
from defilade.systems.settings import Settings
from defilade.systems.side import Side

__all__ = ["Bot", "Brain", "CoverQueries", "CoverSearch", "Match", "Mode", "Outcome", "Settings", "Side"]
