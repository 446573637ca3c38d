"""Which team an entity is on. The settings say which teams there are."""

from typing import TypeAlias

from defilade.engine.columns import ColumnComponent, DerivedColumn
from defilade.engine.importing.markup.names import TEAMS as TEAMS
from defilade.engine.importing.markup.names import USUAL_TEAMS as USUAL_TEAMS
from defilade.engine.plain_data import saved_as

TeamName: TypeAlias = str
ATTACKERS, DEFENDERS = TEAMS  # of a position or a site


@saved_as("Team")
class Team(ColumnComponent):
    __slots__ = ("names",)
    names: tuple[TeamName, ...]  # of its match's teams, once it is in one
    index = DerivedColumn(0, "Free the bot, and spawn another on that team")  # into the settings' teams

    @property
    def name(self) -> TeamName:
        return getattr(self, "names", USUAL_TEAMS)[self.index]
