"""The team tree that runs squads, and the tree of tactics that each squad follows."""

from collections.abc import Callable

from defilade.engine.arrays import Vec3
from defilade.engine.behaviour import RUNNING, Action, Node, Parallel, Selector, Sequence, Status, Tree
from defilade.engine.errors import InputError
from defilade.engine.loading import load_object
from defilade.systems.brains.membership import SQUAD
from defilade.systems.combat.throw_planner import plan_throws
from defilade.systems.side import Side
from defilade.systems.squad.flanking import flank, is_worth_a_plan, is_wrong_footed, take_cover
from defilade.systems.squad.flushing import mind_the_fuse, spare_throwers
from defilade.systems.squad.forming import call_the_roll, enrol, fill_roles, merge, takes_orders
from defilade.systems.squad.holding import hold
from defilade.systems.squad.marching import advance, close_in, is_in_contact
from defilade.systems.squad.planning import advance_plan
from defilade.systems.squad.squad import Squad, squad_period
from defilade.systems.squad.state import Squads, SquadState, squads_of
from defilade.systems.squad.swarming import has_the_upper_hand, swarm
from defilade.systems.squad.sweeping import has_somewhere_to_search, search_in_pairs
from defilade.systems.squad.targeting import update_target

TACTICS: tuple[Node[Squad], ...] = (
    Sequence(has_the_upper_hand, swarm, name="swarm"),
    Sequence(is_wrong_footed, take_cover, name="think again"),
    Sequence(is_worth_a_plan, Parallel(flank, hold, needed=1), name="fire and movement"),
    Sequence(is_in_contact, close_in, name="close in"),
    Sequence(has_somewhere_to_search, search_in_pairs, name="search"),
    advance,
)


def squad_tree(
    side: Side, objective: Callable[[Side], Vec3] | None = None, idle: Node[Squad] = advance
) -> Node[Side] | None:
    """The team tree for that team, unless it has no teamwork. `objective` gives a position to take.

    `idle` is the tactic of a squad that has no enemy to go after.
    """
    own = [_tactic(reference) for reference in side.options.tactics]
    if not side.options.teamwork or side.options.brain.casefold() == "fsm":
        return None
    tactics = Tree(Selector(*own, *TACTICS[:-1], idle, name="tactics"))
    for node in tactics.nodes:
        # So that no tactic of a user's can leave an order behind it.
        if isinstance(node, Action) and node.on_stop is None:
            node.on_stop = Squad.dismiss
    return SquadCommand(tactics, objective)


class SquadCommand(Action[Side]):
    """Squads think in turns, and one takes a step of its planning at a time, so that no tick is long."""

    def __init__(self, tactics: Tree[Squad], objective: Callable[[Side], Vec3] | None) -> None:
        super().__init__(self._command, "run_squads")
        self.tactics, self._objective = tactics, objective

    def _command(self, side: Side) -> Status:
        squads, tick, period = squads_of(side), round(side.now * side.settings.tick_rate), squad_period(side)
        counts = side.state
        if squads.score != (score := counts.kills + counts.deaths):
            squads.score, squads.scored_at = score, side.now
        for bot in side.bots[tick % period :: period]:
            if bot.mind.blackboard[SQUAD] not in squads.by_id and takes_orders(bot):
                enrol(side, squads, bot)
        for state in [state for state in squads.by_id.values() if (state.id - tick) % period == 0]:
            self._think(self._view(side, state), squads)
        if squads.planning and tick % 2 == side.index % 2:
            first = squads.by_id.get(squads.planning[0])
            if first is None or not advance_plan(self._view(side, first)):
                squads.planning.pop(0)
        plan_throws(side)
        return RUNNING

    def _view(self, side: Side, state: SquadState) -> Squad:
        return Squad(side, state, self._objective(side) if self._objective else None)

    def _think(self, squad: Squad, squads: Squads) -> None:
        state = squad.state
        call_the_roll(squad)
        merge(squad, squads)
        if not squad.members:
            del squads.by_id[state.id]
            return
        if state.roles_for != state.members:
            fill_roles(squad)
        update_target(squad)
        mind_the_fuse(squad)
        self.tactics.tick(squad, state.tree, squad.now)
        spare_throwers(squad)


def _tactic(reference: str) -> Node[Squad]:
    found = load_object(reference, "tactic")
    if not isinstance(found, Node):
        raise InputError(
            f'"{reference}" is a {type(found).__name__}, which cannot be a squad tactic. '
            "Name a tree node, such as Sequence(a_condition, an_action)."
        )
    return found
