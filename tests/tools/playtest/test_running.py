import threading

import pytest

from defilade.engine.errors import InputError
from defilade.engine.level.checks.exploration.explorer import MOST_TICKS
from defilade.engine.level.checks.report import PlayerOnly
from defilade.tools.playtest import exploring, playtest, pool
from defilade.tools.playtest.journal import Journal
from defilade.tools.playtest.report import console_summary

TROUBLE = """
import os
from pathlib import Path

def plugin(match):
    def trouble(world):
        once = Path(__file__).with_name("died once")
        if world.tick == 10 and world.seed == 2 and not once.exists():
            once.touch()
            os._exit(9)
        if world.tick == 10 and world.seed == 3:
            raise ValueError("no such luck")
        if world.tick == 10 and world.seed == 9:
            os._exit(9)
    match.add_system(trouble)
"""
HANGS = """
import re, time

def plugin(match):
    def hang(world):
        while world.seed == 3:
            pass
        if world.seed == 4:
            re.match("(a+)+b", "a" * 99)  # a native call that keeps the interpreter's lock
    time.sleep(600 * (match.settings.seed == 1))
    match.add_system(hang)
"""
TALLY = """
from pathlib import Path

def plugin(match):
    def tally(world):
        if world.tick == 60:
            with Path(__file__).with_name("played").open("a") as file:
                print(world.seed, file=file)
    match.add_system(tally)
"""


def outcomes(results):
    return [match.result for match in results.matches.values()]


def test_results_are_the_same_for_any_workers_and_outlast_a_death_or_an_error(variant, plain_run, tmp_path):
    troubled = variant(trouble=TROUBLE)
    (two,) = playtest([troubled], range(1, 6), workers=2)
    assert (tmp_path / "died once").exists()
    (one,) = playtest([troubled], range(1, 6), workers=1)
    assert list(two.matches) == [1, 2, 4, 5] and two.matches == one.matches
    assert outcomes(two) == [plain_run(troubled, seed) for seed in (1, 2, 4, 5)]
    assert len({str(match) for match in two.matches.values()}) == 4
    (failure,) = two.failures
    assert (failure.seed, failure.error) == (
        3,
        "ValueError: no such luck",
    ) and "trouble.py" in failure.traceback


def test_a_match_that_always_kills_its_worker_is_reported(variant, monkeypatch):
    monkeypatch.setattr(pool, "MOST_ATTEMPTS", 2)
    (results,) = playtest([variant(trouble=TROUBLE)], [10, 9], workers=1)
    assert list(results.matches) == [10] and "ended its worker" in results.failures[0].error


def test_hung_matches_are_stopped_even_the_first_as_it_is_built(variant, plain_run):
    hanging = variant(seconds=0.2, hangs=HANGS)
    (results,) = playtest([hanging], range(1, 6), workers=3, timeout=4)
    assert [(failure.seed, "after 4 s" in failure.error) for failure in results.failures] == [
        (seed, True) for seed in (1, 3, 4)
    ]
    assert outcomes(results) == [plain_run(hanging, seed) for seed in (2, 5)]


def test_there_is_a_limit_by_default(variant, monkeypatch):
    monkeypatch.setattr("defilade.tools.playtest.running._SETTING_UP", 2.0)
    (results,) = playtest([variant(None, {"seed": 2}, seconds=1, hangs=HANGS)], [3], workers=1)
    assert "after 3 s" in results.failures[0].error


def test_an_interrupted_run_resumes(variant, plain_run, tmp_path):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    tallied, counts = variant(tally=TALLY), []
    with pytest.raises(KeyboardInterrupt):
        playtest([tallied], range(1, 6), workers=1, progress=interrupt)
    journal = Journal(tallied.payload.key)
    journal.path.write_bytes(journal.path.read_bytes()[:-9])  # as if the power had gone during the third
    (tmp_path / "played").unlink()

    (results,) = playtest([tallied], range(1, 6), workers=1, progress=lambda done, _: counts.append(done))
    assert counts == [2, 3, 4, 5] and (tmp_path / "played").read_text().split() == ["3", "4", "5"]
    assert outcomes(results) == [plain_run(tallied, seed) for seed in range(1, 6)]
    assert not journal.path.exists()


def test_a_run_resumes_only_what_would_give_the_same_results(variant, yard):
    def key(*arguments, **options):
        made = variant(*arguments, **options)
        playtest([made], [])
        return made.payload.key

    others = [key(yard(fair=False)), key(None, {"red.cover": False}), key(seconds=3), key(tally=TALLY)]
    assert key() == key(None, {"seed": 7}, name="renamed.glb")
    assert len({key(), *others, key(tally=TALLY + "# changed")}) == 6


def test_exploring_goes_on_while_matches_play_and_is_bounded_by_how_much_is_played(variant, monkeypatch):
    limits, began = [], threading.Event()

    def explore(level, limit, progress):
        began.set()
        limits.append(limit)
        return PlayerOnly((), finished=False)

    def progress(done, total):
        assert not done or began.wait(30)

    monkeypatch.setattr(exploring, "player_only_ground", explore)
    (results,) = playtest([variant(seconds=0.2)], [1], workers=1, progress=progress, explore=True)
    assert "only partly explored" in console_summary([results])
    for matches in (4, 100):
        exploring.explore(variant(seconds=None), matches)
    assert limits == [MOST_TICKS // 8, MOST_TICKS // 4, MOST_TICKS]


def test_a_mistake_is_reported_once_before_any_match(variant):
    with pytest.raises(InputError, match="nowhere"):
        playtest([variant(None, {"red.brain": "nowhere:brain"})], range(100))
