"""Your own squad tactic: when outnumbered, fall back together and wait in cover.

python examples/squad_tactic.py
defilade view courtyard --bots 3v5 --set red.tactics=examples/squad_tactic.py
"""

from defilade.engine.behaviour import RUNNING, Sequence, Status, action, condition
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.engine.vectors import stepped, yaw_towards
from defilade.systems import Match
from defilade.systems.squad import Hold, Squad

RETREAT = 12.0  # metres


@condition
def is_outnumbered(squad: Squad) -> bool:
    """`enemies` counts those that the members know of; a squad never sees the real ones."""
    return squad.target is not None and squad.enemies > len(squad.members)


@action
def fall_back(squad: Squad) -> Status:
    """Orders stand until the tactic ends, so each bot is told once."""
    target, told = squad.target, [bot for bot, _ in squad.under(Hold)]
    for bot in squad.members:
        if target and bot not in told:
            rear = stepped(bot.position, yaw_towards(target.position, bot.position), RETREAT)
            squad.order(bot, Hold(squad.ground(rear), target.eye))
            bot.call_out("fall_back", "Too many, fall back")
    return RUNNING


tactic = Sequence(is_outnumbered, fall_back, name="fall back")


def main() -> None:
    sketch = Sketch().floor(30, 70).box("Wall", at=(0, -11, 0), size=(8, 0.5, 1.25))
    settings = {"red.bots": 0, "blue.bots": 0, "red.tactics": __file__, "weapons.rifle.damage": 0}
    match = Match(build_level(sketch.scene()), settings)
    pair = [match.spawn("red", at=(x, 0, 0), yaw=0) for x in (-2, 2)]
    for x in (-4, 0, 4):
        match.spawn("blue", at=(x, 25, 0)).restraints.mind = True
    match.run(seconds=12)
    for bot in pair:
        print(f"{bot.name} has fallen back {-bot.position[1]:.0f} m, and is doing: {bot.mind.state}.")


if __name__ == "__main__":
    main()
