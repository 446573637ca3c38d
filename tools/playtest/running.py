"""Plays every variant on every seed."""

from collections.abc import Callable, Sequence
from contextlib import closing

from defilade.engine.cores import usable_cores
from defilade.systems import Match
from defilade.tools.playtest.cluster import play_on_cluster
from defilade.tools.playtest.journal import Journal
from defilade.tools.playtest.observing import Observation
from defilade.tools.playtest.pool import play_in_pool
from defilade.tools.playtest.results import Failure, Results
from defilade.tools.playtest.variant import Variant
from defilade.tools.playtest.worker import MatchOutcome


def playtest(
    variants: Sequence[Variant],
    seeds: Sequence[int],
    *,
    workers: int | None = None,
    cluster: str | None = None,
    resume: bool = True,
    finish: Callable[[list[Results]], object] = lambda results: None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Results]:
    """The results do not depend on who played which match, nor on any interruption.

    `progress` is first called with the number of matches that an interrupted run had finished.
    `finish` is given the results while the run can still be resumed, to write them out.
    """
    # Built here first, so that a mistake is reported once and not by every match.
    respawns = [Match(variant.level, variant.settings).mode.respawns for variant in variants]
    payloads = [variant.payload for variant in variants]
    journals = [Journal(payload.key) for payload in payloads]
    done = [journal.read() if resume else {} for journal in journals]
    jobs = [(index, seed) for seed in seeds for index in range(len(variants)) if seed not in done[index]]
    total = len(variants) * len(seeds)
    progress(total - len(jobs), total)
    if cluster and jobs:
        played = play_on_cluster(payloads, jobs, cluster)
    else:
        played = play_in_pool(payloads, jobs, workers or usable_cores())
    with closing(played):
        for count, ((index, seed), outcome) in enumerate(played, total - len(jobs) + 1):
            done[index][seed] = outcome
            if "error" not in outcome:
                journals[index].add(seed, outcome)
            progress(count, total)
    results = [_results(*each, seeds) for each in zip(variants, respawns, done, strict=True)]
    finish(results)
    for journal in journals:
        journal.discard()
    return results


def _results(
    variant: Variant, respawns: bool, outcomes: dict[int, MatchOutcome], seeds: Sequence[int]
) -> Results:
    failed = [Failure(seed, **outcomes[seed]) for seed in seeds if "error" in outcomes[seed]]
    matches = {seed: Observation(**outcomes[seed]) for seed in seeds if "error" not in outcomes[seed]}
    return Results(variant, respawns, matches, failed)
