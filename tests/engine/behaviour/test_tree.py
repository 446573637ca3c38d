from functools import partial

import pytest

from defilade.engine.behaviour import (
    FAILURE,
    RUNNING,
    SUCCESS,
    Action,
    AlwaysFail,
    AlwaysSucceed,
    Blackboard,
    Condition,
    Cooldown,
    Inverter,
    Key,
    Parallel,
    Repeat,
    Retry,
    Selector,
    Sequence,
    Timeout,
    Tree,
    TreeState,
    Wait,
)
from defilade.engine.plain_data import from_plain, to_plain

LETTERS = {"F": FAILURE, "S": SUCCESS, "R": RUNNING}


class Agent:
    """Ticks ten times a second, with its state saved and restored each time.

    A leaf's script has a letter for each tick, and the last one holds.
    """

    def __init__(self, root):
        self.tree, self.state, self.tick, self.log = Tree(root), TreeState(), 0, []

    def play(self, ticks):
        results = ""
        for _ in range(ticks):
            self.state = from_plain(to_plain(self.state))
            results += self.tree.tick(self, self.state, self.tick / 10).name[0]
            self.tick += 1
        return results

    def reads(self, script):
        return LETTERS[script[min(self.tick, len(script) - 1)]]

    def did(self):
        return " ".join(self.log)


def does(name, script, starts=True):
    def run(agent):
        agent.log.append(name)
        return agent.reads(script)

    on_start = (lambda agent: agent.log.append(f"+{name}")) if starts else None
    return Action(run, name, on_start, lambda agent: agent.log.append(f"-{name}"))


def holds(script):
    return Condition(partial(Agent.reads, script=script))


def test_a_sequence_resumes_without_doing_earlier_actions_again():
    agent = Agent(Sequence(does("a", "S"), does("b", "RS"), does("c", "SRF")))
    assert agent.play(3) == "RRF" and agent.did() == "+a a -a +b b b -b +c c c -c"


def test_a_sequence_stops_when_its_condition_lapses_and_then_starts_over():
    agent = Agent(Sequence(Inverter(Selector(holds("FSF"))), does("a", "S"), does("b", "R")))
    assert agent.play(3) == "RFR" and agent.did() == "+a a -a +b b -b +a a -a +b b"


def test_the_old_action_stops_before_a_higher_priority_starts():
    agent = Agent(Selector(Sequence(holds("FSF"), does("flee", "R")), does("work", "R")))
    agent.play(3)
    assert (
        agent.did() == "+work work -work +flee flee -flee +work work"
        and agent.tree.doing(agent.state) == "work"
    )


def test_a_try_that_keeps_failing_interrupts_nothing():
    agent = Agent(Selector(does("try", "FFFR", starts=False), does("work", "R")))
    agent.play(4)
    assert agent.did() == "try +work work try work try work try -work"
    assert agent.tree.doing(agent.state) == "try"


def test_an_interrupted_tree_stops_everything_once_and_starts_afresh():
    agent = Agent(Sequence(Wait(0.1), Parallel(does("a", "R"), does("b", "R"))))
    agent.play(2)
    for _ in range(2):
        agent.tree.interrupt(agent, agent.state)
    agent.play(1)
    assert agent.did() == "+a a +b b -a -b" and agent.tree.doing(agent.state) == ""


def test_one_node_serves_several_places_and_agents():
    pause = Wait(0.2)
    first, second = Agent(Sequence(pause, pause)), Agent(pause)
    second.tree = first.tree
    assert (first.play(3), second.play(5), first.play(2)) == ("RRR", "RRRRS", "RS")


def test_state_left_by_another_tree_is_dropped():
    agent = Agent(Sequence(holds("S"), does("old", "R")))
    agent.play(1)
    agent.tree = Tree(Selector(Selector(Selector(does("new", "R")))))
    agent.play(1)
    assert agent.tree.doing(agent.state) == "new"


@pytest.mark.parametrize(
    ("node", "results"),
    [
        (Inverter(does("a", "SFR")), "FSR"),
        (AlwaysSucceed(does("a", "SFR")), "SSR"),
        (AlwaysFail(does("a", "SFR")), "FFR"),
        (Repeat(does("a", "SRS"), 3), "RRRSRRS"),
        (Repeat(does("a", "SSSF")), "RRRF"),
        (Retry(does("a", "F"), 2), "RFRF"),
        (Retry(does("a", "FRFS")), "RRRS"),
        (Wait(0.3), "RRRS" * 8),
        (Timeout(does("a", "R"), 0.2), "RRF" * 3),
        (Timeout(does("a", "RSR"), 0.2), "RSRRF"),
        (Cooldown(does("a", "S"), 0.3), "SFF" * 4),
        (Cooldown(does("a", "FFRRS"), 0.3), "FFRRSFFS"),
        (Sequence(holds("SSFS"), Cooldown(does("a", "R"), 0.3)), "RRFFR"),
        (Parallel(Wait(0.2), Wait(0.3)), "RRRS" * 2),
        (Parallel(does("a", "R"), does("b", "RF")), "RF"),
        (Parallel(does("a", "FS"), does("b", "RRF"), needed=1), "RRFS"),
        (Parallel(holds("SSF"), does("a", "R")), "RRF"),
        (Action(lambda _: None), "S"),
        (Action(lambda _: False), "F"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_each_node_reports_what_it_promises(node, results):
    assert Agent(node).play(len(results)) == results


@pytest.mark.parametrize(
    "node",
    [Timeout(does("a", "R"), 0.2), Parallel(does("a", "R"), Wait(0.2), needed=1)],
    ids=["timeout", "parallel"],
)
def test_a_node_that_ends_stops_its_child_before_the_next_starts(node):
    agent = Agent(Parallel(Sequence(AlwaysSucceed(node), does("b", "R"))))
    agent.play(3)
    assert agent.did().endswith("a -a +b b") and agent.log.count("+a") == 1


def test_a_malformed_tree_is_refused():
    with pytest.raises(TypeError, match="@condition"):
        Sequence(lambda _: True)
    with pytest.raises(ValueError, match="cannot need 2"):
        Parallel(Wait(1), needed=2)
    with pytest.raises(ValueError, match="0 times"):
        Repeat(Wait(1), 0)


def test_a_blackboard_falls_back_on_the_default():
    board, count = Blackboard(), Key("count", 0)
    board[count] += 2
    assert count in board and from_plain(to_plain(board))[count] == 2 and Blackboard()[count] == 0
    del board[count], board[count]
    assert count not in board and board[count] == 0


def test_a_built_tree_follows_changes_to_its_nodes():
    agent = Agent(Selector(Sequence(holds("S"), does("a", "S"), does("b", "S")), does("c", "S")))
    branch = agent.tree.root.children[0]
    test, _, second = branch.children
    agent.play(1)
    branch.children = (test, second)
    agent.play(1)
    test.test = lambda _: False
    agent.play(1)
    branch.children = (second,)
    agent.play(1)
    assert agent.did() == "+a a -a +b b -b +b b -b +c c -c +b b -b"


def test_a_tree_copies_a_nodes_slots():
    class Fixed(Wait):
        __slots__ = ("status",)

        def decide(self, agent, state):
            return self.status

    node = Fixed(1)
    node.status = FAILURE
    assert Agent(node).play(1) == "F"


def test_a_new_action_stops_its_rival_first_and_leaves_the_one_beside_it():
    agent = Agent(Parallel(Selector(Sequence(holds("FS"), does("b", "R")), does("a", "R")), does("c", "R")))
    agent.play(2)
    assert agent.did() == "+a a +c c -a +b b c"
