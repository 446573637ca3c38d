"""What is wrong with a level: each problem names the object, the cause and the cure."""

from defilade.engine.level.checks.report import LevelReport, check_level, level_problems

__all__ = ["LevelReport", "check_level", "level_problems"]
