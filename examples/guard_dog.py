"""Your own sense, with its settings, a key and a line on the HUD: guards who can smell an intruder.

    python examples/guard_dog.py
    defilade view foundry --play --plugin examples/guard_dog.py --set blue.unaware=true

Press B to mask your scent for a while. `--set plugin.smell.reach=15` gives the guards better noses.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated

from defilade.engine import Limits, World
from defilade.engine.importing import Sketch
from defilade.engine.level import build_level
from defilade.systems import HudBar, HudText, Match, add_evidence, has_settings
from defilade.systems.signals import ActionPressed, Alerted, Suspected


@dataclass(frozen=True)
class Smell:
    reach: Annotated[float, Limits(0, 50)] = 8.0  # metres, through walls
    notice_time: Annotated[float, Limits(0.1, 60)] = 4.0  # seconds to fill a guard's meter
    mask_time: Annotated[float, Limits(0.1, 60)] = 5.0  # seconds


@dataclass
class Masks:
    until: dict[int, float] = field(default_factory=dict)  # by bot


@has_settings("smell", Smell)
def plugin(match: Match) -> None:
    smell = match.world.service(Smell)

    def masked_for(bot: int) -> float:
        return match.world.resource(Masks).until.get(bot, 0.0) - match.time

    def sniff(world: World) -> None:
        living = [bot for bot in match.bots if bot.alive]
        for dog in (bot for bot in living if bot.team == "blue"):
            for other in (bot for bot in living if bot.team != "blue" and masked_for(bot.id) <= 0):
                if dog.distance_to(other.position) < smell.reach:
                    add_evidence(
                        world, dog, other, sense="smell", error=1.5, strength=world.dt / smell.notice_time
                    )

    def mask(pressed: ActionPressed) -> None:
        if pressed.action == "mask" and pressed.bot:
            match.world.resource(Masks).until[pressed.bot] = match.time + smell.mask_time

    def show(world: World) -> Iterator[HudBar | HudText]:
        for player in (bot for bot in match.bots if bot.soldier.player):
            left = masked_for(player.id) / smell.mask_time
            yield HudBar("Masked", left) if left > 0 else HudText("Mask your scent", "bottom", action="mask")

    match.add_system(sniff, "sense")
    match.add_action("mask", "b", title="Mask your scent")
    match.connect(ActionPressed, mask)
    match.add_hud(show)


def main() -> None:
    level = build_level(Sketch().floor(40, 40).box("Wall", (0, 0, 0), (30, 0.5, 3)).scene())
    match = Match(level, {"red.bots": 0, "blue.bots": 0, "blue.unaware": True}, plugins=[plugin])
    match.connect(Suspected, lambda event: print(f"{match.time:.1f} s: suspicious of a {event.cause}"))
    match.connect(Alerted, lambda event: print(f"{match.time:.1f} s: alerted by {event.cause}"))
    match.spawn("blue", at=(0, 2, 0)).restraints.movement = True
    player = match.spawn("red", at=(0, -2, 0))
    match.take_over(player)
    player.drive(mask=True)
    match.run(seconds=10)


if __name__ == "__main__":
    main()
