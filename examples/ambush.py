"""Your own behaviour: crouch and hold fire until the enemy is close, and otherwise be an ordinary soldier.

python examples/ambush.py
defilade view courtyard --set blue.brain=examples/ambush.py:brain
"""

from defilade.engine.behaviour import RUNNING, Selector, Sequence, Status, action, condition
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import Bot, Brain, Match
from defilade.systems.brains import deathmatch_duty, soldier_priorities
from defilade.systems.signals import Shot

KILLING_RANGE = 12.0  # metres


@condition
def is_undisturbed(bot: Bot) -> bool:
    return not bot.under_fire and bot.health.current == bot.health.maximum


@condition
def enemy_is_still_far(bot: Bot) -> bool:
    """`threat` is what the bot believes, from what it has seen and heard."""
    return bot.threat is not None and bot.distance_to(bot.threat.position) > KILLING_RANGE


@action
def lie_in_wait(bot: Bot) -> Status:
    bot.stop(crouch=True)
    bot.mind.intent.hold_fire = True
    bot.because("letting the enemy come closer")
    return RUNNING


ambush = Sequence(is_undisturbed, enemy_is_still_far, lie_in_wait, name="ambush")
brain = Brain(priority=Selector(ambush, soldier_priorities(deathmatch_duty)))


def main() -> None:
    level = build_level(Sketch().floor(20, 50).scene())
    match = Match(level, {"red.bots": 0, "blue.bots": 0}, brains={"blue": brain})
    ambusher, walker = match.spawn("blue", at=(0, -20, 0), yaw=0), match.spawn("red", at=(0, 20, 0))
    walker.restraints.mind = True
    walker.walk_to((0, -15, 0))
    for _ in match.play(seconds=10):
        if any(isinstance(signal, Shot) for signal in match.world.signals.delivered):
            print(f"The first shot was fired from {ambusher.distance_to(walker.position):.0f} m.")
            break


if __name__ == "__main__":
    main()
