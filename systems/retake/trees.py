"""The team trees of a retake. They assign ways in; `attacking` and `defending` turn those into orders."""

from defilade.components import Bomb
from defilade.engine.behaviour import Node, Sequence, action, condition
from defilade.systems.combat.throw_planner import plan_throws
from defilade.systems.knowledge.possible_positions import keep_track
from defilade.systems.retake.assigning import (
    assign_attackers,
    choose_defuser,
    line_up,
    note_first_sighting,
)
from defilade.systems.retake.holding import assign_defenders
from defilade.systems.retake.throwing import cover_the_entry, hold_up_the_enemy
from defilade.systems.side import Side


@condition
def is_time_to_plan(side: Side) -> bool:
    """On the ticks when the first bots think, so that they have orders from their first think on."""
    now, rate = side.now, side.settings.tick_rate
    return (round(now * rate) - 1) % side.settings.think_period == 0 or now - side.state.began_at < 1.5 / rate


@condition
def plays_as_a_team(side: Side) -> bool:
    bomb = side.objective(Bomb)
    return side.options.teamwork and (bomb.live or not bomb.planted)


@action
def track_the_enemy(side: Side) -> None:
    keep_track(side)


attacking_team: Node[Side] = Sequence(
    is_time_to_plan,
    plays_as_a_team,
    track_the_enemy,
    note_first_sighting,
    assign_attackers,
    line_up,
    choose_defuser,
    cover_the_entry,
    plan_throws,
    name="attack",
)
defending_team: Node[Side] = Sequence(
    is_time_to_plan,
    plays_as_a_team,
    track_the_enemy,
    assign_defenders,
    hold_up_the_enemy,
    plan_throws,
    name="defend",
)
