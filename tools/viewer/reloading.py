"""`--watch`: follows a level, a settings file and a user's behaviours as they are saved."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from defilade.engine.errors import InputError
from defilade.engine.level import load_level
from defilade.engine.loading import forget, source_file
from defilade.engine.settings import flattened
from defilade.systems import Match, Settings
from defilade.systems.recording import Timeline
from defilade.systems.recording.code import named_code
from defilade.tools.viewer.notices import describe
from defilade.tools.viewer.session import Session
from defilade.tools.viewer.watch import FileWatch

__all__ = ["Reloader", "Sources"]


@dataclass(frozen=True, slots=True)
class Sources:
    level: Path
    scale: float = 1.0
    settings_file: Path | None = None
    read_settings: Callable[[], Settings] = Settings


class Reloader:
    """Whatever goes wrong, the last good match stays on screen, with the error above it."""

    def __init__(self, session: Session, sources: Sources) -> None:
        self._session, self._sources = session, sources
        self._settings = session.settings  # as last read, without changes made in the viewer
        self._watch = FileWatch([sources.level, *filter(None, [sources.settings_file])])
        self._level_files = {sources.level}
        self._unapplied: set[Path] = set()
        self._watch_more(self._settings)

    def update(self, now: float) -> None:
        saved = self._watch.saved(now)
        if not saved:
            return
        session, began, modules = self._session, time.perf_counter(), dict(sys.modules)
        self._unapplied.update(saved)
        try:
            outcome = self._reload()
        except Exception as error:  # a user's half-written code can raise anything
            sys.modules.update(modules)
            session.notices.fail(
                f"{describe(error)}\nStill showing the last good version. Save again to retry."
            )
        else:
            self._unapplied.clear()
            session.notices.error = ""
            session.notices.tell(
                f"Reloaded {saved[0].name} in {time.perf_counter() - began:.1f} s; {outcome}."
            )

    def _reload(self) -> str:
        session, sources = self._session, self._sources
        if self._unapplied - self._level_files - {sources.settings_file}:
            for reference in _references(self._settings):
                forget(reference)
        settings, level = sources.read_settings(), session.timeline.level
        self._watch_more(settings)
        if self._unapplied & self._level_files or settings.for_level() != level.settings:
            level = load_level(
                sources.level,
                settings.for_level(),
                scale=sources.scale,
                previous=level,
                needs_floor=level.has_floor,
            )
        carries_on = level is session.timeline.level and self._carry_on(settings)
        if not carries_on:
            session.replace(Timeline.live(Match(level, settings)))
        self._settings = settings
        self._watch_more(settings)
        return "the match carries on" if carries_on else "the match starts again"

    def _carry_on(self, settings: Settings) -> bool:
        before = dict(flattened(self._settings))
        changes = {
            key: value for key, value in flattened(settings) if key not in before or before[key] != value
        }
        try:
            self._session.branch(changes)
        except InputError:  # such as another number of bots
            return False
        return True

    def _watch_more(self, settings: Settings) -> None:
        self._level_files.update(self._session.timeline.level.imported.sources)
        self._watch.add(self._level_files)
        self._watch.add(file for reference in _references(settings) if (file := source_file(reference)))


def _references(settings: Settings) -> list[str]:
    """To the user's own code."""
    values = [value for key, value in named_code(settings).items() if key != "blender"]
    references = [name for value in values for name in ([value] if isinstance(value, str) else value)]
    return [reference for reference in references if not reference.startswith("defilade.")]
