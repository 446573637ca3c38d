from functools import partial

import numpy as np
import pytest

from defilade.engine import InputError
from defilade.engine.behaviour import Candidates, PositionQuery, costly


def line(_):
    return Candidates(np.arange(10), np.arange(10.0)[:, None] * (1, 0, 0))


def even(_, spots):
    return spots.ids % 2 == 0


def far(_, spots):
    return spots.ids / 10


def below(_, spots, limit):
    return spots.ids < limit


@costly
def clear(tested, spots):
    tested.extend(spots.ids.tolist())
    spots.notes["double"] = spots.ids * 2
    return spots.ids < 5


def test_costly_tests_meet_only_the_best_and_every_verdict_has_its_reason():
    result = PositionQuery(line, [clear, even], {far: 2}, batch=2).run(tested := [])
    assert tested == [8, 6, 4, 2] and result.position == (4, 0, 0) and result.notes == {"double": 8}
    verdicts = result.explain()
    assert [(verdict.id, verdict.outcome) for verdict in verdicts[:6]] == [
        (4, "chosen"),
        (2, "outscored"),
        (0, "not tested"),
        (8, "failed clear"),
        (6, "failed clear"),
        (1, "failed even"),
    ]
    assert verdicts[0].terms == {"far": 0.8} and verdicts[-1].score is None


def test_a_query_falls_back_once_its_allowance_is_spent():
    strict = PositionQuery(line, [clear], {far: 1}, PositionQuery(line, name="any"), most_tested=3)
    result = strict.plus(require=[even], prefer={far: -1}).run([])
    assert result.id == 0 and result.earlier is None
    result = strict.plus(prefer={far: 5}).run(tested := [])
    assert (result.name, result.id, len(tested)) == ("any", 9, 3) and not result.earlier.found


def test_no_candidates_is_no_answer():
    result = PositionQuery(lambda _: line(_).take(np.arange(0)), [clear], {far: 1}).run([])
    assert (result.found, result.id, result.position, result.explain()) == (False, None, None, [])


def test_terms_may_be_partials_lambdas_or_the_same_for_all():
    terms = {far: 1, (lambda _, spots: 1): 2, (lambda _, spots: even(_, spots)): 4}
    result = PositionQuery(line, [partial(below, limit=6), lambda _, spots: True], terms).run(None)
    best = result.explain()[0]
    assert best.id == 4 and best.score == pytest.approx(6.4) == result.score and result.tests[0] == "below"


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"require": [lambda _, spots: [True, False]]}, "10 candidates"),
        ({"prefer": {lambda _, spots: spots.positions: 1}}, "10 candidates"),
        ({"prefer": {lambda _, spots: np.where(spots.ids == 3, np.nan, 1): 1}}, "NaN"),
    ],
)
def test_a_faulty_term_is_named(more, message):
    with pytest.raises(InputError, match=f"<lambda>.*{message}"):
        PositionQuery(line).plus(**more).run(None)
