"""The priority tree: what matters most to a soldier, first. Every mode uses it."""

from defilade.engine.behaviour import RUNNING, Node, Selector, Sequence, Status, action, condition
from defilade.systems.bot import Bot
from defilade.systems.brains.conditions import (
    is_armed,
    is_out_of_ammunition,
    knows_of_enemy,
    looks_after_itself,
    sees_enemy,
)
from defilade.systems.brains.dodging import dodge_grenade, leave_fire
from defilade.systems.brains.fighting import fight, hunt
from defilade.systems.brains.guarding import keep_watch
from defilade.systems.brains.obeying import (
    follow_routine_orders,
    has_orders,
    mind_the_player,
    obey_at_any_cost,
    play_a_role,
)
from defilade.systems.brains.patrolling import patrol
from defilade.systems.brains.searching import investigate, resupply
from defilade.systems.brains.stacking import stack_at_a_door
from defilade.systems.brains.supporting import lend_a_hand, mind_the_squads_state
from defilade.systems.brains.swinging import swing_out
from defilade.systems.brains.taking_cover import back_away, survive, use_cover
from defilade.systems.brains.throwing import flush_out


@condition
def carries_a_weapon(bot: Bot) -> bool:
    return bool(bot.inventory.weapons)


@action
def stand_by(bot: Bot) -> Status:
    bot.stop()
    return RUNNING


reflexes = Selector(obey_at_any_cost, dodge_grenade, leave_fire, flush_out, name="reflexes")
unarmed = Sequence(
    is_out_of_ammunition,
    Selector(resupply, back_away, follow_routine_orders, Sequence(carries_a_weapon, patrol)),
    name="unarmed",
)
fight_in_the_open = Sequence(sees_enemy, is_armed, fight, name="fight in the open")
follow_orders = Sequence(
    has_orders, Selector(Sequence(looks_after_itself, resupply), follow_routine_orders), name="orders"
)
deathmatch_duty = Selector(Sequence(knows_of_enemy, hunt), resupply, investigate, patrol, name="duty")


def soldier_priorities(duty: Node[Bot]) -> Node[Bot]:
    return Selector(
        reflexes,
        keep_watch,
        mind_the_player,
        Sequence(looks_after_itself, Selector(mind_the_squads_state, survive, unarmed), name="keep alive"),
        stack_at_a_door,
        play_a_role,
        Sequence(looks_after_itself, Selector(lend_a_hand, use_cover), name="fight with care"),
        swing_out,
        fight_in_the_open,
        follow_orders,
        duty,
        name="soldier",
    )
