"""A bot that guards the gate. It fights and takes cover as any other does; only its duty is new."""

from defilade.engine.behaviour import RUNNING, Status, action
from defilade.engine.vectors import raised
from defilade.systems import Bot, Brain
from defilade.systems.brains import soldier_priorities

GATE = (0.0, 0.0, 0.0)  # metres, Z up, as Blender shows them
POSTS = [(0.0, 9.0, 0.0), (-4.0, 9.0, 0.0), (4.0, 9.0, 0.0), (-11.0, 13.0, 0.0), (11.0, 13.0, 0.0)]


@action
def guard_the_gate(bot: Bot) -> Status:
    bot.walk_to(POSTS[bot.soldier.number % len(POSTS)])
    bot.watch(raised(GATE, bot.standing_eye_height))
    return RUNNING


brain = Brain(priority=soldier_priorities(duty=guard_the_gate))
