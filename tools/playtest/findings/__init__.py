"""Flaws in how a level plays, each with its place and what might cure it."""

from defilade.tools.playtest.findings.finding import Example, Finding
from defilade.tools.playtest.findings.gathering import level_findings, playtest_findings

__all__ = ["Example", "Finding", "level_findings", "playtest_findings"]
