"""The trees of a bomb round. After the plant they are the retake's, with red holding and blue retaking."""

from typing import Any

from defilade.components import Bomb
from defilade.engine.behaviour import (
    Action,
    AlwaysFail,
    Key,
    Node,
    Selector,
    Sequence,
    Status,
    Tree,
    TreeState,
    condition,
)
from defilade.engine.errors import InputError
from defilade.engine.loading import load_object
from defilade.engine.settings import named
from defilade.systems.bomb.errands import ERRAND
from defilade.systems.bomb.planting import plant_the_bomb
from defilade.systems.bomb.reading import placed_enemies
from defilade.systems.bomb.rotating import bar_the_ways_in, hold_the_sites, rotate, spread_out
from defilade.systems.bomb.saving import cannot_retake, save
from defilade.systems.bomb.signals import TacticChosen
from defilade.systems.bomb.tactics import TACTICS, UNDER_WAY, go_in, site_forced_on
from defilade.systems.bot import Bot
from defilade.systems.combat.throw_planner import plan_throws
from defilade.systems.retake import trees
from defilade.systems.retake.assigning import assign_attackers, line_up, note_first_sighting
from defilade.systems.retake.attacking import retake_the_site
from defilade.systems.retake.briefing import CHOSEN_SITE
from defilade.systems.retake.defending import defend_the_site
from defilade.systems.retake.directing import directing, gives
from defilade.systems.retake.throwing import cover_the_entry
from defilade.systems.side import Side

_TACTIC = Key[tuple[int, TreeState] | None](
    "@tactic", None
)  # its place in the settings, and how far it has got


@condition
def is_planted(agent: Any) -> bool:
    """For a team's tree or a bot's."""
    side: Side = agent if isinstance(agent, Side) else agent.side
    return side.objective(Bomb).planted


@condition
def is_not_planted(agent: Any) -> bool:
    return not is_planted(agent)


def planting_team(side: Side) -> Node[Side]:
    names = side.settings.bomb.tactics or ("",)
    tactics = [Tree(_tactic(name)) for name in names]

    def follow_the_tactic(side: Side) -> bool:
        """It succeeds once the team is going in. A tactic that stops short of that ends in an entry."""
        board = side.blackboard
        placed_enemies(side)
        if _is_overruled(side) or (board[_TACTIC] and not board[UNDER_WAY]):
            return True
        if (drawn := board[_TACTIC]) is None:
            drawn = board[_TACTIC] = side.random.below(len(tactics)), TreeState()
            side.emit(TacticChosen(None, names[drawn[0]]))
        board[UNDER_WAY] = tactics[drawn[0] % len(tactics)].tick(side, drawn[1], side.now) is Status.RUNNING
        if board[UNDER_WAY]:
            return False
        if not board[CHOSEN_SITE] or any(bot.blackboard[ERRAND] for bot in side.living):
            go_in()(side)
        return True

    entering = Sequence(
        Action(follow_the_tactic), note_first_sighting, assign_attackers, line_up, cover_the_entry
    )
    return _team(AlwaysFail(entering), trees.defending_team, "plant")


def _is_overruled(side: Side) -> bool:
    board, name = side.blackboard, site_forced_on(side)
    if name and (board[UNDER_WAY] or name != board[CHOSEN_SITE]):
        board[CHOSEN_SITE], board[UNDER_WAY] = name, False
        go_in()(side)
    return bool(name)


def guarding_team(side: Side) -> Node[Side]:
    return _team(Sequence(spread_out, rotate, bar_the_ways_in), trees.attacking_team, "guard the sites")


def _team(before: Node[Side], after: Node[Side], name: str) -> Node[Side]:
    planning = Sequence(
        trees.plays_as_a_team, trees.track_the_enemy, Selector(AlwaysFail(before), plan_throws)
    )
    phases = Selector(Sequence(is_not_planted, planning, name=name), Sequence(is_planted, after))
    return Sequence(trees.is_time_to_plan, phases, name="bomb round")


def _tactic(name: str) -> Node[Side]:
    found = load_object(name, "tactic") if ":" in name else named(TACTICS, name, "bomb.tactics")
    if not isinstance(found, Node):
        raise InputError(
            f'"{name}" is a {type(found).__name__}, which cannot be a bomb tactic. '
            "Name a tree node, such as Sequence(choose_site, go_in())."
        )
    return found


def _by_phase(before: Node[Bot], after: Node[Bot], name: str) -> Node[Bot]:
    phases = (
        Sequence(is_planted, after, name="after the plant"),
        Sequence(is_not_planted, before, name="before it"),
    )
    return directing(Selector(*phases, name=name))


red_orders = _by_phase(plant_the_bomb, defend_the_site, "red's orders")
blue_orders = _by_phase(
    hold_the_sites, Selector(Sequence(cannot_retake, gives(save)), retake_the_site), "blue's orders"
)
