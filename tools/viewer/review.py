"""What the viewer knows of how a level plays: its timing and findings, and any saved playtest."""

from functools import cached_property

from defilade.engine.level import Level
from defilade.systems import Settings
from defilade.tools.playtest.findings import Finding, level_findings
from defilade.tools.playtest.layout import Layout
from defilade.tools.playtest.saved import SavedPlaytest

__all__ = ["Review"]


class Review:
    def __init__(self, level: Level, settings: Settings, playtest: SavedPlaytest | None = None) -> None:
        self.layout, self.playtest = Layout(level, settings), playtest

    @cached_property
    def findings(self) -> list[Finding]:
        """The playtest's; or else those that need neither a match nor an exploration."""
        return self.playtest.findings if self.playtest else level_findings(self.layout)

    def label(self, number: int) -> str:
        """Of a finding, from 1. Only a playtest's are numbered, since only they are in its report's order."""
        return f"{number}. " * (self.playtest is not None) + self.findings[number - 1].title
