"""`--watch`: follows a level, a settings file and a user's behaviours as they are saved."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from defilade.engine.errors import InputError, Problem
from defilade.engine.level import Level, build_level, load_level
from defilade.engine.level.checks import level_problems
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
        self._threads = ThreadPoolExecutor(2, "reload")  # a load does not wait for the last level's checks
        self._loading: Future[Level] | None = None
        self._name, self._began = "", 0.0  # of the file that was last saved, and when
        self._watch_more(self._settings)

    @property
    def is_loading(self) -> bool:
        return self._loading is not None

    def update(self, now: float) -> None:
        """A level loads in a thread, with the old one on screen. A save meanwhile is noticed after it."""
        if self._loading is None:
            saved = self._watch.saved(now)
            if not saved:
                return
            self._unapplied.update(saved)
            self._name, self._began = saved[0].name, time.perf_counter()
            with suppress(Exception):  # `_apply` reads them again, and says what is wrong
                self._start_loading(self._sources.read_settings())
        if self._loading and not self._loading.done():
            self._session.notices.tell(f"Reloading {self._name}")
        else:
            self._apply()

    def _start_loading(self, settings: Settings) -> None:
        level = self._session.timeline.level
        if self._unapplied & self._level_files or settings.for_level() != level.settings:
            self._loading = self._threads.submit(self._load, settings, level)

    def _load(self, settings: Settings, previous: Level) -> Level:
        path, scale = self._sources.level, self._sources.scale
        return load_level(
            path, settings.for_level(), scale=scale, previous=previous, needs_floor=previous.has_floor
        )

    def _apply(self) -> None:
        notices, modules = self._session.notices, dict(sys.modules)
        loading, self._loading = self._loading, None
        try:
            outcome = self._reload(loading)
        except Exception as error:  # a user's half-written code can raise anything
            sys.modules.update(modules)
            notices.fail(f"{describe(error)}\nStill showing the last good version. Save again to retry.")
        else:
            self._unapplied.clear()
            notices.error = ""
            notices.tell(f"Reloaded {self._name} in {time.perf_counter() - self._began:.1f} s; {outcome}.")

    def _reload(self, loading: Future[Level] | None) -> str:
        session, sources = self._session, self._sources
        if self._unapplied - self._level_files - {sources.settings_file}:
            for reference in _references(self._settings):
                forget(reference)
        settings = sources.read_settings()
        self._watch_more(settings)
        level = loading.result() if loading else session.timeline.level
        # The settings may have been saved again since, or have been unreadable without the new code.
        if settings.for_level() != level.settings or (self._unapplied & self._level_files and not loading):
            level = self._load(settings, level)
        carries_on = level is session.timeline.level and self._carry_on(settings)
        if not carries_on:
            session.replace(Timeline.live(Match(level, settings)), self._threads.submit(_problems_of, level))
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


def _problems_of(level: Level) -> tuple[Problem, ...]:
    """It checks a copy, since the level's colliders are built on first use and the match is using them."""
    return level_problems(build_level(level.imported, level.settings, previous=level, needs_floor=False))


def _references(settings: Settings) -> list[str]:
    """To the user's own code."""
    values = [value for key, value in named_code(settings).items() if key != "blender"]
    references = [name for value in values for name in ([value] if isinstance(value, str) else value)]
    return [reference for reference in references if not reference.startswith("defilade.")]
