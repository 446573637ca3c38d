"""Observations with the actions that followed them, and the file that holds them."""

import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.errors import InputError
from defilade.engine.files import atomic_writer, read_error
from defilade.engine.level import Level
from defilade.engine.overwriting import note_input
from defilade.systems import Bot, Match, Settings
from defilade.systems.policies.layout import CONTROLS, OBSERVATION_VERSION, SIZES, TACTICAL_ACTIONS, Actions
from defilade.systems.recording import Timeline
from defilade.systems.recording.replayer import NotRecomputable
from defilade.systems.settings.teams import ALL
from defilade.tools.learning.learners import agent_name, choose_learners
from defilade.tools.learning.watching import Sample, Watcher
from defilade.tools.playtest.variant import settings_of_match
from defilade.tools.processes import Crew, WorkerLost

DATASET_FORMAT = 1

_AT_ONCE = 4096  # samples that are held as objects

Rows: TypeAlias = dict[str, NDArray[Any]]  # each array has a row for each sample


def rows_of_matches(
    level: Level,
    settings: Settings,
    actions: Actions,
    whose: str,
    seconds: float | None = None,
    rounds: int | None = None,
    *,
    matches: int = 1,
    workers: int = 1,
    progress: Callable[[str, float], None] = lambda stage, share: None,
) -> Rows:
    """Play them as a playtest would. `whose` names teams or bots, as do the learners of an environment."""
    seeds, crew = range(settings.seed, settings.seed + matches), Crew()

    def job(seed: int) -> tuple[Any, ...]:
        return level, settings_of_match(settings, seed, rounds), actions, whose, seconds, rounds

    def play_elsewhere(seed: int) -> Rows | None:
        with suppress(WorkerLost), crew.worker() as worker:
            return worker.call(_rows_of_match, *job(seed))
        return None

    _among(Match(level, settings), whose)  # so that a mistake is reported once, and at once
    played: dict[int, Rows] = {}
    is_shared = min(workers, matches) > 1
    for seed, rows in (
        crew.each(play_elsewhere, seeds, workers) if is_shared else dict.fromkeys(seeds).items()
    ):
        played[seed] = rows or _rows_of_match(*job(seed))  # if it failed elsewhere, its error is seen here
        progress(f"{len(played)} of {matches} played", len(played) / matches)
    return _joined([played[seed] for seed in seeds])


def _rows_of_match(
    level: Level, settings: Settings, actions: Actions, whose: str, seconds: float | None, rounds: int | None
) -> Rows:
    match = Match(level, settings)
    watcher, parts = Watcher(actions, _among(match, whose)), []
    watcher.watch(match)
    for _ in match.play(seconds, rounds):
        if len(watcher.done) > _AT_ONCE:
            parts.append(_rows(watcher.done, actions, settings.seed))
            watcher.done = []
    return _joined([*parts, _rows(watcher.done, actions, settings.seed)])


def rows_of_recording(timeline: Timeline, actions: Actions, whose: str | None) -> tuple[Rows, float]:
    """Play it again, for the person's play unless `whose` names others. Also return the seconds left out.

    Those are the stretches that today's code does not play as they were recorded.
    """
    recording, replayer = timeline.recording, timeline.replayer
    watcher, parts, lost = None, [], 0
    for chunk in recording.chunks:
        try:
            match = replayer.restore(recording, recording.use(chunk))
        except NotRecomputable as obstacle:
            raise InputError(f"{recording.source}: cannot be played again. {obstacle}") from obstacle
        watcher = watcher or Watcher(
            actions, _among(match, whose) if whose else lambda bot: bot.soldier.player
        )
        watcher.watch(match)
        if replayer.advance(match, chunk, chunk.summary.end):
            parts.append(_rows(watcher.done, actions, match.settings.seed))
        else:
            watcher.pending, lost = [], lost + chunk.summary.end - chunk.summary.start
        watcher.done = []
    return _joined([_rows([], actions, 0), *parts]), lost / recording.tick_rate


def _joined(parts: Sequence[Rows]) -> Rows:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def write_dataset(path: Path, rows: Rows, actions: Actions, level: str) -> None:
    header = {
        "format": DATASET_FORMAT,
        "observation_version": OBSERVATION_VERSION,
        "kind": actions,
        "level": level,
    }
    with atomic_writer(path) as stream:
        np.savez_compressed(stream, allow_pickle=False, **{k: np.array(v) for k, v in header.items()}, **rows)


def read_dataset(path: str | Path) -> dict[str, NDArray[Any]]:
    """The file's arrays, once its versions have been checked."""
    note_input(path)
    try:
        with zipfile.ZipFile(path), np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
        version, observed = int(arrays["format"]), int(arrays["observation_version"])
    except OSError as error:
        raise read_error(path, error) from error
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path}: is not a dataset, or is damaged. Write one with defilade dataset."
        ) from error
    if version > DATASET_FORMAT:
        raise InputError(
            f"{path}: is a dataset of format {version}, from a newer Defilade. Upgrade to read it."
        )
    if observed != OBSERVATION_VERSION:
        raise InputError(
            f"{path}: holds observations of version {observed}, and this Defilade gives version "
            f"{OBSERVATION_VERSION}. Write it again with defilade dataset."
        )
    return arrays


def _among(match: Match, whose: str) -> Callable[[Bot], bool]:
    """A team stands also for those who join it later."""
    chosen = set(choose_learners(match, whose, "--of"))
    words = {word.strip().casefold() for word in whose.split(",")}
    return lambda bot: agent_name(bot) in chosen or not words.isdisjoint((ALL, bot.team.casefold()))


def _rows(samples: list[Sample], actions: Actions, seed: int) -> Rows:
    count, chosen = len(samples), [sample.action for sample in samples]
    values = [sample.seen.values[sample.row] for sample in samples]
    rows: Rows = {"observations": np.array(values, np.float16).reshape(count, SIZES[actions])}
    if actions == "tactical":
        masks = [sample.seen.masks[sample.row] for sample in samples]
        rows["action_masks"] = np.array(masks, np.bool_).reshape(count, TACTICAL_ACTIONS)
        rows["actions"] = np.array(chosen, np.int64)
    else:
        rows["actions"] = np.array(chosen, np.float32).reshape(count, len(CONTROLS))
    return rows | {
        "seed": np.full(count, seed),
        "time": np.array([sample.time for sample in samples], np.float64),
        "bot": np.array([sample.bot for sample in samples], np.int64),
        "team": np.array([sample.team for sample in samples], np.str_),
        "person": np.array([sample.is_person for sample in samples], np.bool_),
    }
