"""Plays every variant on every seed."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import filterfalse

from defilade.engine.cores import usable_cores
from defilade.engine.errors import BadValue
from defilade.engine.loading import is_a_model, load_object
from defilade.systems import Match
from defilade.systems.modes.catalogue import find_mode
from defilade.systems.modes.clock import Rounds
from defilade.systems.recording.code import references, runnable
from defilade.systems.world.spawn_areas import team_sizes
from defilade.tools.playtest.cluster import play_on_cluster
from defilade.tools.playtest.exploring import exploring
from defilade.tools.playtest.journal import Journal
from defilade.tools.playtest.observing import Observation
from defilade.tools.playtest.pool import play_in_pool, sets_up_within
from defilade.tools.playtest.results import Failure, Results
from defilade.tools.playtest.user_code import UserCode
from defilade.tools.playtest.variant import Variant
from defilade.tools.playtest.worker import MatchOutcome

_SETTING_UP = (
    60.0  # seconds that a match is allowed by default, on top of as long as it would last if watched
)
_LONGEST_PLAY = 1e6  # seconds; a mode's round may have no end
_USUAL_LOAD = 50 * 30  # bots times ticks a second, beyond which that is stretched in proportion


def playtest(
    variants: Sequence[Variant],
    seeds: Sequence[int],
    *,
    workers: int | None = None,
    cluster: str | None = None,
    resume: bool = True,
    finish: Callable[[list[Results]], object] = lambda results: None,
    progress: Callable[[int, int], object] = lambda done, total: None,
    timeout: float | None = None,
    explore: bool = False,
) -> list[Results]:
    """The results do not depend on who played which match, nor on any interruption.

    `progress` is first called with the number of matches that an interrupted run had finished.
    `finish` is given the results while the run can still be resumed, to write them out.
    A match that takes more than `timeout` seconds fails; by default, the limit follows its size and length.
    With `explore`, the levels are explored while the matches play, not when their findings are read.
    """
    if timeout is not None and not timeout > 0:
        raise BadValue(f"--timeout cannot be {timeout:g}. Give a number of seconds above 0.")
    workers = workers or usable_cores()
    crowding = 1.0 if cluster else max(1.0, min(workers, len(variants) * len(seeds)) / usable_cores())
    lengths = [_rehearse(variant, timeout or _default_timeout(variant, 0.0)) for variant in variants]
    timeouts = [
        timeout or round(crowding * _default_timeout(*each)) for each in zip(variants, lengths, strict=True)
    ]
    respawns = [find_mode(variant.settings.mode).respawns for variant in variants]
    payloads = [variant.payload for variant in variants]
    journals = [Journal(payload.key) for payload in payloads]
    done = [journal.read() if resume else {} for journal in journals]
    jobs = [(index, seed) for seed in seeds for index in range(len(variants)) if seed not in done[index]]
    total = len(variants) * len(seeds)
    progress(total - len(jobs), total)
    if cluster and jobs:
        played = play_on_cluster(payloads, jobs, cluster, timeouts)
    else:
        played = play_in_pool(payloads, jobs, workers, timeouts)
    with exploring(variants if explore else (), len(seeds)) as explored, closing(played):
        for count, ((index, seed), outcome) in enumerate(played, total - len(jobs) + 1):
            done[index][seed] = outcome
            if "error" not in outcome:
                journals[index].add(seed, outcome)
            progress(count, total)
        results = [_results(*each, seeds) for each in zip(variants, respawns, done, strict=True)]
        for index, future in enumerate(explored):
            results[index] = replace(results[index], explored=future.result())
    finish(results)
    for journal in journals:
        journal.discard()
    return results


def _rehearse(variant: Variant, timeout: float) -> float:
    """Build a match here, which loads the user's code and reports a mistake once, not for every seed.

    Nothing could stop that code here, so a worker tries it first. Returns the most seconds of play.
    """
    settings, round_length = variant.settings, variant.settings.deathmatch_time
    code = references(runnable(settings))
    if not code or sets_up_within(variant.payload_with(UserCode({}, {})), timeout):
        round_length = Match(variant.level, settings).world.resource(Rounds).ends_at
    else:
        for reference in filterfalse(is_a_model, code):
            load_object(reference, "__name__")
    length = (round_length + settings.round_break) * (variant.rounds or 1)
    return length if variant.seconds is None else variant.seconds


def _default_timeout(variant: Variant, seconds: float) -> float:
    load = sum(team_sizes(variant.settings).values()) * variant.settings.tick_rate
    return (_SETTING_UP + min(seconds, _LONGEST_PLAY)) * max(1.0, load / _USUAL_LOAD)


def _results(
    variant: Variant, respawns: bool, outcomes: dict[int, MatchOutcome], seeds: Sequence[int]
) -> Results:
    failed = [Failure(seed, **outcomes[seed]) for seed in seeds if "error" in outcomes[seed]]
    matches = {seed: Observation(**outcomes[seed]) for seed in seeds if "error" not in outcomes[seed]}
    return Results(variant, respawns, matches, failed)
