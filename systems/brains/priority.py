"""The priority tree: what matters most to a soldier, first."""

from defilade.engine.behaviour import Node, Selector, Sequence
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import is_out_of_ammunition, knows_of_enemy, sees_enemy
from defilade.systems.brains.fighting import fight, hunt
from defilade.systems.brains.patrolling import patrol
from defilade.systems.brains.searching import investigate, resupply
from defilade.systems.brains.taking_cover import back_away, survive, use_cover
from defilade.systems.grenades.dodging import dodge_grenade
from defilade.systems.squad.obeying import flush_out, move_with_the_squad, play_a_role
from defilade.systems.squad.supporting import (
    all_round_defence,
    lend_a_hand,
    recover_under_cover,
    stand_together,
)

unarmed = Sequence(is_out_of_ammunition, Selector(resupply, back_away, patrol), name="unarmed")
fight_in_the_open = Sequence(sees_enemy, fight, name="fight in the open")
deathmatch_duty = Selector(Sequence(knows_of_enemy, hunt), resupply, investigate, patrol, name="duty")


def soldier_priorities(duty: Node[Bot]) -> Node[Bot]:
    return Selector(
        dodge_grenade,
        flush_out,
        all_round_defence,
        recover_under_cover,
        survive,
        unarmed,
        play_a_role,
        stand_together,
        lend_a_hand,
        use_cover,
        fight_in_the_open,
        move_with_the_squad,
        duty,
        name="soldier",
    )
