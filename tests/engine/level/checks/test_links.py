import pytest
from pytest import approx

from defilade.engine.importing import Sketch
from defilade.engine.level.checks import check_level


def problems_of(sketch):
    return check_level(sketch.scene(), explore=False).problems


def crossing(height, **properties):
    sketch = Sketch().floor(14, 14).box("Wall", (0, 0), (0.4, 8, height), **properties)
    return sketch.marker("link_X", (-1, 0), to=(1, 0, 0))


@pytest.mark.parametrize("height", [2.5, 4, 9])
def test_a_link_through_a_wall_names_both(height):
    (problem,) = problems_of(crossing(height))
    assert problem.node == "link_X" and '"Wall"' in problem.message and problem.severity == "warning"
    assert problem.position[:2] == approx((-0.2, 0), abs=0.01)


def test_a_link_may_go_over_a_low_wall_or_through_a_window():
    assert problems_of(crossing(1.8)) == ()
    assert problems_of(crossing(0.9).box("Lintel", (0, 0, 2.3), (0.4, 8, 2))) == ()
    assert problems_of(crossing(3, surface="glass")) == ()


def test_a_link_up_through_a_floor():
    deck = Sketch().floor(30, 30).box("Deck", (0, 0, 3), (8, 8, 0.2))
    (problem,) = problems_of(deck.marker("link_Up", (0, 0), to=(0.5, 0, 3.2)))
    assert '"link_Up"' in problem.message and '"Deck"' in problem.message


def block():
    return Sketch().floor(14, 14).box("Block", (2, 0), (4, 4, 4))


@pytest.mark.parametrize(("x", "named"), [(-0.05, []), (-4, ["Ladder"])])
def test_a_ladder_that_leads_nowhere(x, named):
    problems = problems_of(block().box("Ladder", (x, 0), (0.1, 0.6, 4), surface="ladder"))
    assert [problem.node for problem in problems] == named


@pytest.mark.parametrize(("x", "named"), [(-1, []), (-4, ["Lift"])])
def test_a_lift_that_leads_nowhere(x, named):
    problems = problems_of(block().box("Lift", (x, 0), (2, 2, 0.1), surface="lift", to=(x, 0, 3.9)))
    assert [problem.node for problem in problems] == named
