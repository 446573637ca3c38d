"""The team trees and priority trees of a retake. The action tree is the one that every mode uses."""

from defilade.components import Bomb
from defilade.engine.behaviour import AlwaysSucceed, Inverter, Node, Selector, Sequence, condition
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_out_of_ammunition, knows_of_enemy
from defilade.systems.brains.priority import fight_in_the_open
from defilade.systems.brains.searching import resupply
from defilade.systems.brains.taking_cover import back_away, survive, use_cover
from defilade.systems.grenades.dodging import dodge_grenade
from defilade.systems.retake.assigning import assign_attackers, assign_defenders, choose_defuser, line_up
from defilade.systems.retake.attacking import attacker_duty, must_defuse_now, reach_and_defuse
from defilade.systems.retake.clock import has_time_to_spare
from defilade.systems.retake.danger import survey_danger
from defilade.systems.retake.defending import (
    can_afford_to_move,
    contest,
    defender_duty,
    support,
    suspects_a_defuse,
)
from defilade.systems.retake.engaging import (
    Watchful,
    await_enemy,
    close_in,
    expects_enemy,
    has_enemies,
    move_on_report,
    remembers_enemy,
)
from defilade.systems.retake.reports import pool_reports
from defilade.systems.retake.tracking import track_possible_positions
from defilade.systems.side import Side


@condition
def is_time_to_plan(side: Side) -> bool:
    """On the ticks when the first bots think, so that they have orders from their first think on."""
    rate = side.settings.tick_rate
    period = max(1, round(rate / side.settings.senses.think_rate))
    return (round(side.now * rate) - 1) % period == 0 or not side.blackboard.values


@condition
def plays_as_a_team(side: Side) -> bool:
    return side.options.teamwork and side.objective(Bomb).live


@condition
def has_a_radio(side: Side) -> bool:
    return side.may("radio")


share_what_is_known: Node[Side] = AlwaysSucceed(
    Sequence(has_a_radio, pool_reports, track_possible_positions, survey_danger, name="share what is known")
)
attacking_team: Node[Side] = Sequence(
    plays_as_a_team,
    is_time_to_plan,
    share_what_is_known,
    assign_attackers,
    line_up,
    choose_defuser,
    name="attack",
)
defending_team: Node[Side] = Sequence(
    plays_as_a_team, is_time_to_plan, share_what_is_known, assign_defenders, name="defend"
)

_is_armed = Inverter(is_out_of_ammunition)
_cover = Sequence(_is_armed, use_cover)

attacker_priorities: Node[Bot] = Selector(
    Sequence(must_defuse_now, reach_and_defuse, name="beat the clock"),
    dodge_grenade,
    Sequence(has_time_to_spare, has_enemies, Watchful(Selector(survive, _cover)), name="keep alive"),
    Sequence(
        knows_of_enemy,
        _is_armed,
        Selector(fight_in_the_open, Sequence(remembers_enemy, close_in)),
        name="fight",
    ),
    Sequence(has_time_to_spare, expects_enemy, _is_armed, move_on_report, name="act on a report"),
    attacker_duty,
    name="attacker",
)
defender_priorities: Node[Bot] = Selector(
    dodge_grenade,
    Sequence(suspects_a_defuse, _is_armed, Selector(fight_in_the_open, contest), name="contest the defuse"),
    Watchful(Selector(survive, Sequence(can_afford_to_move, _cover), name="keep alive")),
    Sequence(is_out_of_ammunition, Selector(resupply, back_away), name="unarmed"),
    fight_in_the_open,
    Sequence(Inverter(remembers_enemy), support, name="support a teammate"),
    Sequence(Selector(remembers_enemy, expects_enemy), await_enemy, name="expect an enemy"),
    defender_duty,
    name="defender",
)
