"""Ways to decide: behaviour trees, state machines and position queries."""

from defilade.engine.behaviour.blackboard import Blackboard, Key
from defilade.engine.behaviour.composites import Parallel, Selector, Sequence
from defilade.engine.behaviour.decorators import (
    AlwaysFail,
    AlwaysSucceed,
    Cooldown,
    Decorator,
    Inverter,
    Repeat,
    Retry,
    Timeout,
    Wait,
)
from defilade.engine.behaviour.position_query import Candidates, PositionQuery, QueryResult, Verdict, costly
from defilade.engine.behaviour.state_machine import MachineState, State, StateMachine, Transition
from defilade.engine.behaviour.tree import (
    FAILURE,
    RUNNING,
    SUCCESS,
    Action,
    Condition,
    Node,
    Status,
    Tree,
    TreeState,
    action,
    condition,
)

__all__ = [
    "FAILURE",
    "RUNNING",
    "SUCCESS",
    "Action",
    "AlwaysFail",
    "AlwaysSucceed",
    "Blackboard",
    "Candidates",
    "Condition",
    "Cooldown",
    "Decorator",
    "Inverter",
    "Key",
    "MachineState",
    "Node",
    "Parallel",
    "PositionQuery",
    "QueryResult",
    "Repeat",
    "Retry",
    "Selector",
    "Sequence",
    "State",
    "StateMachine",
    "Status",
    "Timeout",
    "Transition",
    "Tree",
    "TreeState",
    "Verdict",
    "Wait",
    "action",
    "condition",
    "costly",
]
